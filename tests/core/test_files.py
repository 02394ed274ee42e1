import os
import resource
import stat

import pytest

from lassoproof.files import check_writable, write_text


def test_a_failed_write_keeps_the_earlier_file_and_names_it(tmp_path):
    (path := tmp_path / "result.csv").write_text("earlier")
    (link := tmp_path / "latest.csv").symlink_to(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for name in (path, link):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))  # as a full disk would
        try:
            with pytest.raises(OSError, match=f"cannot write {name}: File too large"):
                write_text(name, "x" * (10**7 + 1))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [link, path]


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    (path := tmp_path / "result.csv").touch(0o600)
    (link := tmp_path / "latest.csv").symlink_to(path)
    write_text(link, "λ")
    assert (link.is_symlink(), path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (True, "λ".encode(), 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    end = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write_text(path, "text")
    assert os.read(end, 10) == b"text"
    os.close(end)


def test_a_destination_is_checked_before_the_work(tmp_path, monkeypatch):
    check_writable(tmp_path / "new.csv", "--csv")
    for path in (tmp_path, tmp_path / "absent" / "new.csv"):
        with pytest.raises(ValueError, match="must name a file in a folder that exists"):
            check_writable(path, "--csv")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    with pytest.raises(ValueError, match=f"no permission to write to {tmp_path}"):
        check_writable(tmp_path / "new.csv", "--csv")

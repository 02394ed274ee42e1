import argparse
import io
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from lassoproof import TooLargeError
from lassoproof.cli.readers import reader
from lassoproof.cli.readers import table as read_table

CLEAN = """\
dose,site,age,y
0.5,north,31,1.25
-1.5,south,45,2.5
2.25,north,52,-3
4,Zürich,38,4.5
8.5,south,60,0.125
1,Zürich,27,7
"""
NAMES = ["dose", "site=south", "site=Zürich", "age"]
X = np.array([[0.5, 0, 0, 31], [-1.5, 1, 0, 45], [2.25, 0, 0, 52], [4, 0, 1, 38], [8.5, 1, 0, 60], [1, 0, 1, 27]])
Y = np.array([1.25, 2.5, -3, 4.5, 0.125, 7])
FRAME = pd.read_csv(io.StringIO(CLEAN))


def read(path, *options):
    parser = argparse.ArgumentParser()
    reader.add_arguments(parser, roles=reader.ROLES)
    return reader.read(path, parser.parse_args([str(option) for option in options]))


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, *options, encoding="utf-8"):
        (tmp_path / "data.CSV").write_bytes(text.encode(encoding))
        return read(tmp_path / "data.CSV", "--target", "y", *options)

    return read_text


def assert_clean(data):
    assert [name.lower() for name in data.names] == [name.lower() for name in NAMES]
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.y, Y)
    assert data.groups.tolist() == [0, 1, 1, 2]


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "capitals": CLEAN.replace("dose,site,age,y", "Dose,SITE,Age,Y"),
    "title": "A trial, in one table, of doses, by site, in 2024\n\ntarget,y\n" + CLEAN,
    "empty rows": CLEAN.replace("2.5\n", "2.5\n\n   \n,,,\n") + ",,,\n",
    "empty columns": re.sub(r".+", r",\g<0>,", CLEAN),
    "minus sign": CLEAN.replace("-", "−"),
    "one decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "row labels": FRAME.to_csv(),
    "a constant remark": re.sub(r"(?m)\d$", r"\g<0>,ok", CLEAN).replace(",y", ",y,remark"),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_of_a_file_read_alike(read_text, form):
    assert_clean(read_text(SAME[form]))


def long_table(header, row):
    return "\n".join([header, *(row(i) for i in range(12))]) + "\n"


REFUSED = {
    "column 'age' has an empty cell in row 3: a missing": CLEAN.replace("45", ""),
    "column 'site' has 'NA' in row 3: a missing": CLEAN.replace("south", "NA", 1),
    "column 'age' has '#DIV/0!' in row 3: a missing": CLEAN.replace("45", "#DIV/0!"),
    "column 'age' has '4S' in row 5: not a number": "Title\n\n" + CLEAN.replace("45", "4S"),
    "column 'age' has 'inf' in row 3: not a finite": CLEAN.replace("45", "inf"),
    "column 'y' has an empty cell in row 7": CLEAN.removesuffix(",7\n"),
    "column 'site' has '0' in row 3 (and 1 more of its 6 rows): a number among words": CLEAN.replace("south", "0"),
    "column 'site' has 'North' in row 2: spell it 'north'": CLEAN.replace("north", "North", 1).replace(
        "Zürich", "north"
    ),
    "column 'share' has '0%' in row 2": long_table("share,y", lambda i: f"{i % 2}%,{i * i}"),
    "column 'day' has '2024-01-10' in row 2": long_table("day,y", lambda i: f"2024-01-1{i % 2},{i * i}"),
    "column 'who' looks like an identifier or free text": long_table("who,y", lambda i: f"p{i},{i * i}"),
    "column 'case' looks like an identifier": long_table("case,y", lambda i: f"{100 - i},{i * i}"),
    "column 'patient_id' looks like an identifier": CLEAN.replace("age", "patient_id"),
    "row 14 is the total": long_table("x,y", lambda i: f"{i % 2},{i}") + "6,66\n",
    "row 2 has no numbers ('mg', 'years', 'kg')": CLEAN.replace(",y\n", ",y\nmg,,years,kg\n"),
    "row 1 looks like data": "1,north,2,3\n" + CLEAN,
    "column 5 has '2.5' in row 3 but no name": CLEAN.replace("-1.5", "-1,5"),
    "Expected 4 fields in line 68, saw 5": CLEAN + "1,north,2,3\n" * 60 + "1,north,2,3,4\n",
    "stray quote": CLEAN.replace("south", '"south', 1),
    "two columns are named 'dose'": CLEAN.replace("age", "dose"),
    "'1.250' in row 2 could be a fraction or thousands": "x;y\n1.250;3\n980;4\n",
    "there is no column 'y'; there are 'dose', 'site', 'age', 'out'": CLEAN.replace(",y", ",out"),
    "add a row of names": "1,2\n3,4\n",
    "no rows of data": "x,y\n",
    "no column is left": "x,y\na,1\na,2\n",
    "no columns separated": "x:y\n1:2\n",
    "the file is empty": "",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_their_cause(read_text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        read_text(REFUSED[cause])


def test_the_remedies_work(read_text):
    assert read_text("x;y\n1.250;3\n980;4\n", "--decimal", ".").X[0, 0] == 1.25
    assert read_text(CLEAN.replace("45", ""), "--drop", "AGE").names == NAMES[:3]
    assert read_text(CLEAN.replace("age", "id"), "--numeric", "id").names[-1] == "id"
    assert read_text("n,y\n10,1\n2,2\n\n3,4\n", "--categorical", "n").names == ["n=3", "n=10"]
    assert read_text("g,y\nAA,1\nAa,2\naa,4\n", "--categorical", "g").names == ["g=Aa", "g=aa"]
    with pytest.raises(ValueError, match="--encoding"):
        read_text(CLEAN, encoding="cp1252")
    assert_clean(read_text(CLEAN, "--encoding", "utf-16", encoding="utf-16"))


def test_none_is_a_category(read_text):
    assert read_text(CLEAN.replace("south", "None")).names[1:3] == ["site=north", "site=Zürich"]


def test_centred_data_does_not_end_in_a_total(read_text, rng):
    values = rng.standard_normal((50_000, 2))
    assert (
        len(read_text(pd.DataFrame(values - values.mean(axis=0), columns=["x", "y"]).to_csv(index=False)).y) == 50_000
    )


def test_groups_go_by_name_and_pattern(read_text):
    data = read_text(CLEAN, "--group", "size=d*, Age")
    assert (data.groups.tolist(), data.group_names) == ([0, 1, 1, 0], ["size", "site", "site", "size"])
    assert read_text(CLEAN, "--drop", "site").groups is None
    for options, cause in [
        (["--group", "a=dose,agee"], "no predictor 'agee'; did you mean 'age'"),
        (["--group", "a=dose,age", "--group", "b=age"], "'age' is in two groups"),
        (["--group", "site=dose,age"], "outside it has that name"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read_text(CLEAN, *options)


def test_columns_with_a_role_are_no_predictors(read_text, tmp_path):
    data = read_text(CLEAN, "--cluster", "Site", "--sample-weight", "age", "--unpenalised", "dose")
    assert (data.names, data.clusters.tolist()) == (["dose"], [0, 1, 0, 2, 1, 2])
    assert (data.sample_weight.tolist(), data.unpenalised.tolist()) == (X[:, 3].tolist(), [True])
    data = read_text(CLEAN, "--unpenalised", "site")
    assert (data.clusters, data.baselines) == (None, {"site": "north"})
    assert data.unpenalised.tolist() == [False, True, True, False]
    with pytest.raises(ValueError, match="only part of the group 'size'"):
        read_text(CLEAN, "--group", "size=dose,age", "--unpenalised", "age")
    np.savez(tmp_path / "data.npz", X=X, y=Y, who=list("bbaacc"), time=-Y)
    data = read(tmp_path / "data.npz", "--cluster", "who", "--offset", "time")
    assert (data.clusters.tolist(), data.offset.tolist()) == ([1, 1, 0, 0, 2, 2], (-Y).tolist())


def test_excel(tmp_path):
    path = tmp_path / "data.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="First", index=False, startrow=2, startcol=1)
    assert_clean(read(path, "--target", "y"))
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME.replace({"age": {45: None}}).to_excel(book, sheet_name="Second", index=False)
    with pytest.raises(ValueError, match="--sheet: 'Notes', 'First', 'Second'"):
        read(path, "--target", "y")
    assert_clean(read(path, "--target", "y", "--sheet", "first"))
    with pytest.raises(ValueError, match="'age' has an empty cell in row 3"):
        read(path, "--target", "y", "--sheet", "Second")


def test_parquet(tmp_path):
    path = tmp_path / "data.parquet"
    FRAME.convert_dtypes().to_parquet(path)
    assert_clean(read(path, "--target", "y"))
    FRAME.astype({"site": pd.CategoricalDtype(["south", "unused", "north", "Zürich"])}).to_parquet(path)
    assert read(path, "--target", "y").names[1:3] == ["site=north", "site=Zürich"]


@pytest.mark.parametrize(
    ("suffix", "module", "extra"), [("xlsx", "openpyxl", "excel"), ("parquet", "pyarrow.parquet", "parquet")]
)
def test_a_missing_extra_gives_the_install_command(tmp_path, monkeypatch, suffix, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / f"data.{suffix}").write_text("x")
    with pytest.raises(ImportError, match=re.escape(f"pip install 'lassoproof[{extra}]'")):
        read(tmp_path / f"data.{suffix}", "--target", "y")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "npz", "mtx", "sav"])
def test_a_file_of_the_wrong_kind_is_refused(tmp_path, suffix):
    (path := tmp_path / f"data.{suffix}").write_text(CLEAN)
    with pytest.raises(ValueError, match=f"data.{suffix}: "):
        read(path, "--target", path)


def test_npz_needs_no_target(tmp_path):
    np.savez(tmp_path / "data.npz", X=X, y=Y, names=NAMES, groups=[7, 3, 3, 5], z=-Y)
    assert_clean(read(tmp_path / "data.npz"))
    data = read(tmp_path / "data.npz", "--target", "z", "--drop", "site*")
    assert (data.names, data.y.tolist(), data.X.tolist()) == (["dose", "age"], (-Y).tolist(), X[:, [0, 3]].tolist())


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": X, "y": Y, "names": np.array(NAMES, object)}, "names holds Python objects"),
        ({"A": X, "y": Y}, "needs arrays named X and y"),
        ({"X": X, "y": Y[1:]}, "one value for each of the 6 rows"),
        ({"X": X, "y": Y, "groups": [0]}, "groups must have one entry for each of the 4"),
        ({"X": X * 1j, "y": Y}, "real numbers"),
        ({"X": np.where(X == 45, np.nan, X), "y": Y}, "column 'x3' has nan in row 2"),
    ],
)
def test_npz_refusals(tmp_path, arrays, cause):
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(ValueError, match=cause):
        read(tmp_path / "data.npz")


def test_matrix_market_stays_sparse(tmp_path):
    scipy.io.mmwrite(tmp_path / "X.mtx", sp.coo_array(X))
    scipy.io.mmwrite(tmp_path / "y.mtx", Y[:, None])
    np.savetxt(tmp_path / "y.txt", Y)
    for target in ["y.mtx", "y.txt"]:
        data = read(tmp_path / "X.mtx", "--target", tmp_path / target)
        assert (data.X.toarray().tolist(), data.y.tolist()) == (X.tolist(), Y.tolist())
    with pytest.raises(ValueError, match="give --target a file with y"):
        read(tmp_path / "X.mtx")


def test_dummies_count_towards_the_limit(read_text, monkeypatch):
    monkeypatch.setattr(read_table, "MAX_CELLS", 100)
    with pytest.raises(TooLargeError, match="132 cells"):
        read_text(long_table("who,y", lambda i: f"p{i},{i * i}"), "--categorical", "who")


def write_oversized(folder):
    """Small or hollow files that would each need gigabytes once read."""
    with (folder / "bytes.csv").open("wb") as file:
        file.truncate(10**10)
    (folder / "cells.csv").write_text("x," * 9_999 + "y\n" + "1\n" * 100_000)
    (folder / "columns.csv").write_text("x," * 1_000_000 + "y\n")
    (folder / "side.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2000000000 1\n1 1 1\n")
    with zipfile.ZipFile(folder / "values.npz", "w") as archive:
        for name in ["X.npy", "y.npy"]:
            with archive.open(name, "w") as file:
                np.lib.format.write_array_header_1_0(
                    file, {"descr": "<f8", "fortran_order": False, "shape": (10**5,) * 2}
                )
    with pd.ExcelWriter(folder / "corner.xlsx") as book:
        FRAME.to_excel(book, index=False)
        book.sheets["Sheet1"]["XFD1048576"] = 1
    pd.DataFrame({"x": np.zeros(13_000_000, bool), "y": False}).to_parquet(folder / "rows.parquet")


CAPPED = """
import argparse, pathlib, resource, sys
import pyarrow.parquet
from lassoproof import TooLargeError
from lassoproof.cli.readers import reader

in_use = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300 * 2**20,) * 2)
reader.add_arguments(parser := argparse.ArgumentParser())
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        reader.read(path, parser.parse_args(["--target", str(path) if path.suffix == ".mtx" else "y"]))
    except TooLargeError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    write_oversized(tmp_path)
    run = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert sorted(line.split(":")[0] for line in run.stdout.splitlines()) == sorted(p.name for p in tmp_path.iterdir())
    assert run.stdout.count("lassoproof.inference") == 7

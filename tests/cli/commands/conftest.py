import json

import pandas as pd
import pytest

from lassoproof.cli import main


@pytest.fixture
def frame(rng):
    frame = pd.DataFrame(rng.standard_normal((60, 4)) * [1, 10, 0.1, 1] + 5, columns=["a", "b", "c", "d"])
    frame["site"] = rng.choice(["east", "north", "west"], 60)
    frame["y"] = 3 + frame.a - 0.1 * frame.b + 2 * (frame.site == "west") + 0.5 * rng.standard_normal(60)
    return frame


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command on a table, in an empty folder, and return its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(command, frame, *options, target="y"):
        frame.to_csv("data.csv", index=False)
        assert main([command, "data.csv", "--target", target, "--json", "out.json", "--jobs", "1", *options]) == 0
        return json.loads((tmp_path / "out.json").read_text("utf-8"), parse_constant=pytest.fail)

    return run


@pytest.fixture
def design(frame):
    """The columns that the reader makes of `frame`."""
    return pd.get_dummies(frame.drop(columns="y"), prefix_sep="=", drop_first=True, dtype=float)

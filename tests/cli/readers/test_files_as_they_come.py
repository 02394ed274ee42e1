"""Tables as R, Fortran and spreadsheets save them. Each is read rightly, or refused with its cause."""

import argparse
import csv
import re

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from lassoproof.cli.readers import reader

TABLE = pd.DataFrame(
    {
        "y": [839.63, 4121.04, -3472.5, 1234567.25, 0.5, 12],
        "a": [1250, 980, -2500, 17, 3000000, 4],
        "site": ["east", "far north", "east", "far north", "east", "east"],
    }
)
EXPECTED = np.c_[TABLE.y, TABLE.a, TABLE.site == "far north"].tolist()
NAMED = TABLE.set_axis([f"unit {i}" for i in range(6)])
R = {"index_label": False, "quoting": csv.QUOTE_NONNUMERIC}


@pytest.fixture
def read(tmp_path):
    def read(content, *options, name="data.txt"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode())
        reader.add_arguments(parser := argparse.ArgumentParser())
        return reader.read(tmp_path / name, parser.parse_args(["--target", "y", *map(str, options)]))

    return read


def formatted(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return TABLE.assign(**{name: [f"{value:,}".translate(marks) for value in TABLE[name]] for name in "ya"})


ALIGNED = "".join(f"{y:>12} {a:>9}\t {site:>12}  \n" for y, a, site in [TABLE, *TABLE.map(repr).to_numpy()])
FORMS = {
    "write.table": NAMED.to_csv(sep=" ", **R),
    "write.table, tabs": NAMED.to_csv(sep="\t", **R),
    "write.table, commas": NAMED.to_csv(**R),
    "write.table, shuffled rows": TABLE.set_axis(list("312654")).to_csv(**R),
    "write.table, unquoted": TABLE.set_axis([1, 2, 4, 7, 8, 9]).to_csv(sep="\t", index_label=False),
    "write.table, decimal comma": NAMED.to_csv(sep=" ", decimal=",", index_label=False),
    "aligned": ALIGNED.replace("'", '"'),
    "numpy.savetxt": "# " + TABLE.to_csv(sep=" ", index=False),
    "aligned, with a title and gaps": "Prices, by site\n\n" + ALIGNED.replace("'", '"').replace("\n", "\r\n  \r\n"),
    "a separator after each row": TABLE.to_csv(index=False).replace("\n", ",\n").replace("site,", "site"),
    "1,234.5": formatted(",", ".").to_csv(index=False),
    "1.234,5": formatted(".", ",").to_csv(index=False, sep=";"),
    "1.234,5 between commas": formatted(".", ",").to_csv(index=False),
    "1 234,5": formatted("\u202f", ",").to_csv(index=False, sep=";"),
    "1'234.5": formatted("'", ".").to_csv(index=False, sep=";"),
    "12,34,567.25": formatted(",", ".").to_csv(index=False).replace("1,234,567", "12,34,567"),
    "1.2D+03": TABLE.to_csv(index=False, float_format="%.8E").replace("E", "D"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_alike(read, form):
    data = read(FORMS[form])
    assert data.names == ["a", "site=far north"]
    assert np.c_[data.y, data.X].tolist() == EXPECTED


@pytest.mark.parametrize("name", ["prostate.data", "table.dat", "table"])
def test_a_text_table_may_have_any_extension(read, name):
    assert read(TABLE.to_csv(index=False), name=name).y.tolist() == TABLE.y.tolist()


def test_numbers_stored_as_text_in_a_workbook(read, tmp_path):
    formatted(".", ",").assign(a=TABLE.a / 8).to_excel(tmp_path / "data.xlsx", index=False)
    data = read(None, name="data.xlsx")
    assert (np.c_[data.y, data.X] * [1, 8, 1]).tolist() == EXPECTED
    pd.DataFrame({"y": [1.5, 2], "a": ["1,250", "980"]}).to_excel(tmp_path / "data.xlsx", index=False)
    with pytest.raises(ValueError, match="'1,250' in row 2 could be a fraction or thousands"):
        read(None, name="data.xlsx")


REFUSED = {
    "'1,250' in row 2 could be a fraction or thousands": 'a,y\n"1,250",3\n980,4\n',
    "'1.250' in row 62 could be a fraction or thousands": "a;y\n" + "1;2\n" * 60 + "1.250;3\n",
    "'2,500' in row 3 could be a fraction or thousands": "a;b;y\n0.5;1,5;3\n1;2,500;4\n",
    "column 'a' has '12,34' in row 3: not a number": 'a,y\n0.5,1.5\n"12,34",2.5\n',
    "row 3 has 2 cells between spaces, where 3 are expected": "y a b\n1 2 3\n4   6\n7 8 9\n",
    "row 2 has no numbers ('10^9/L')": "a,y\n10^9/L,-\n1,2\n3,5\n",
    "column 'g' has 'a\\u200b' in row 3: spell it 'a'": "g,y\na,1\na\u200b,2\na,4\n",
    "if the names stand one column too far left": "a,y,\nAnn,2,5\nBob,3,7\n",
    "its rows have 3 cells under 2 names": "a,y\n1,2,5\n2,3,75\n",
    "name the first or the last column": "y\ta\n7\t2\t5\n3\t3\t7\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_ambiguous_is_refused(read, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        read(REFUSED[cause])


def test_only_columns_of_numbers_settle_the_decimal_mark(read):
    assert read("a\tlist\ty\n1.250\t1,2\t3\n2.500\t3,4\t4\n", "--drop", "list").X[:, 0].tolist() == [1.25, 2.5]
    assert read("a;y\n1.250;2\n" + "1;2\n" * 60 + "1;0,5\n").X[0, 0] == 1250


def test_declared_categories_are_kept_as_typed(read):
    data = read("fence,y\nwood,1\nNA,2\nbrick,3\n", "--categorical", "fence")
    assert data.names == ["fence=NA", "fence=wood"]
    assert "'NA' counts as a category" in data.notes[0]
    assert read("code,y\n250.1,1\n250.10,2\n9,3\n9.0,4\n", "--categorical", "code").names == [
        "code=250.1",
        "code=250.10",
    ]
    with pytest.raises(ValueError, match="an empty cell in row 3: a missing value"):
        read("fence,y\nwood,1\n,2\n", "--categorical", "fence")


def test_every_column_with_a_problem_is_reported_at_once(read):
    with pytest.raises(ValueError, match="4 columns have a problem") as caught:
        read("y,a,fence,b,patient_id,c\n1,,wood,3 kg,1,1\n2,1,NA,4,2,2\n4,1,wood,4,3,0\n")
    assert re.findall(r"\n  column '(\w+)'", str(caught.value)) == ["a", "fence", "b", "patient_id"]
    assert "if 'NA' is a category, give the column to --categorical" in str(caught.value)


def test_incomplete_rows_are_dropped_and_counted(read, tmp_path):
    text = "y,a,site,remark\n1,2,east,\n2,NA,south,x\n,3,east,x\n4,5,west,\n5,6,?,x\n6,1,east,x\nSource: a survey\n"
    data = read(text, "--drop-incomplete", "--drop", "remark")
    assert (data.names, np.c_[data.y, data.X].tolist()) == (["a", "site=west"], [[1, 2, 0], [4, 5, 1], [6, 1, 0]])
    assert data.notes[0] == "Left out 4 of 7 rows for a missing value, in 'y', 'a', 'site'."
    with pytest.raises(ValueError, match="every row has a missing value, in 'a'"):
        read("y,a\n1,\n2,NA\n", "--drop-incomplete")
    with pytest.raises(ValueError, match="'case' looks like an identifier"):
        read("case,y\n" + "".join(f"{i},{i * i if i != 5 else ''}\n" for i in range(20)), "--drop-incomplete")

    np.savez(tmp_path / "data.npz", X=[[1, 2], [np.nan, 3], [4, np.nan], [5, 6]], y=[1, 2, 3, np.nan])
    assert read(None, "--drop-incomplete", "--drop", "x1", name="data.npz").X.tolist() == [[1], [4]]
    with pytest.raises(ValueError, match=r"'x0' has nan in row 2 \(counting from 1\), and so have 'x1', 'target'"):
        read(None, name="data.npz")


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_leading_zeros_cost_no_digits(read, separator, decimal):
    data = read(f"a{separator}y\n0{decimal}0000000000000006095693{separator}1\n2{separator}3\n")
    assert data.X[0, 0] == 6.095693e-16


def test_a_parquet_categorical_of_integers_holds_categories(read, tmp_path):
    pd.DataFrame({"ward": pd.Categorical([10, 2, 3, 10]), "y": [1.0, 2, 3, 5]}).to_parquet(tmp_path / "data.parquet")
    assert read(None, name="data.parquet").names == ["ward=3", "ward=10"]


@pytest.fixture
def read_mtx(read, tmp_path):
    (tmp_path / "y.txt").write_text("3.0D+03\n-2\n")
    return lambda text: read(text, "--target", tmp_path / "y.txt", name="X.mtx")


@pytest.mark.parametrize("field", ["real", "integer"])
@pytest.mark.parametrize("value", ["1.5D+03", "1.5d3", "+1500.", "1.5E+03 \r"])
def test_matrix_market_numbers_are_read_whole(read_mtx, field, value):
    data = read_mtx(f"%%MatrixMarket matrix coordinate {field} general\n% D\n2 2 2\n2 2 -1\n1 1 {value}")
    assert (data.X.toarray().tolist(), data.y.tolist()) == ([[1500, 0], [0, -1]], [3000, -2])


@pytest.mark.parametrize("value", ["1,5", "1.5x", "1.5 7", "1.5+03", "0x10", "1.5.2"])
@pytest.mark.parametrize(("layout", "start"), [("coordinate", "2 1 2\n2 1 1\n1 1 "), ("array", "2 1\n1\n")])
def test_matrix_market_numbers_are_never_cut_short(read_mtx, value, layout, start):
    with pytest.raises(ValueError, match=f"line 4 is '.*{re.escape(value)}'"):
        read_mtx(f"%%MatrixMarket matrix {layout} real general\n{start}{value}\n")


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (np.array([[1, 2], [2, 0]]), {"symmetry": "symmetric"}),
        (sp.coo_array([[0, -2.5], [2.5, 0]]), {"symmetry": "skew-symmetric"}),
        (sp.coo_array([[1, 0], [1, 1]]), {"field": "pattern"}),
    ],
)
def test_every_kind_of_matrix_market_file(read_mtx, tmp_path, matrix, options):
    scipy.io.mmwrite(tmp_path / "X.mtx", matrix, **options)
    assert not (matrix != read_mtx(None).X).sum()

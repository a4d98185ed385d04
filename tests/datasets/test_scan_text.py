import numpy as np
import pytest

from ohda.datasets.scan_files import read_scan, text
from ohda.runtime.errors import OhdaError

POINTS = np.random.default_rng(0).integers(-3_000_000, 3_000_000, (400, 3)) / 1000


def rows(form, comma=False):
    lines = "".join(form.format(x=x, y=y, z=z, n=n + 1) + "\n" for n, (x, y, z) in enumerate(POINTS))
    return lines.translate(str.maketrans(".,", ",.")) if comma else lines


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_CHUNK_BYTES", 1000)

    def read(content, encoding="utf-8"):
        (tmp_path / "SCAN.TXT").write_bytes(content.encode(encoding))
        return read_scan(tmp_path / "SCAN.TXT")

    return read


@pytest.mark.parametrize("separator", [" ", "   ", "\t", ",", ", ", ";", "|"])
@pytest.mark.parametrize("header", ["", "x y z red", "//X Y Z R", "X(m) Y(m) Z(m) Intensität"])
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "cp1252")])
def test_separators_headers_line_ends_and_encodings(read, separator, header, end, encoding):
    content = (header and f"{header}\n") + rows("{x} {y} {z} 255")
    assert np.array_equal(read(content.replace(" ", separator).replace("\n", end), encoding), POINTS)


FORMS = {
    "decimal commas": rows("{x};{y};{z}", comma=True),
    "decimal commas and spaces": rows("{x} {y} {z}", comma=True),
    "quoted decimal commas": rows('"{x}"."{y}"."{z}"', comma=True),
    "thousands": rows("{x:,}\t{y:,}\t{z:,}"),
    "thousands and decimal commas": rows("{x:,};{y:,};{z:,}", comma=True),
    "exponents": rows("{x:.9E} {y:+.9e} {z:e}"),
    "a title": "Survey 3, 12 May 2024\nfloor 1 of 2 rev 7\n\nx,y,z\n" + rows("{x},{y},{z}"),
    "a dated title and no header": "Office 3 - 4 Jan 2027\n" + rows("{x} {y} {z}"),
    "a dated title as wide as the rows": "Office 3 - 4 Jan 2027\n" + rows("{x} {y} {z} 1 2 3"),
    "a row of units": "x,y,z\nm,m,m\n" + rows("{x},{y},{z}"),
    "empty rows": "x;y;z\n;;\n" + rows("{x};{y};{z}\n") + ";;\n;;\n",
    "comments": "# 1 2 3\n" + rows("{x} {y} {z}") + "# the end\n",
    "other columns first": "nx,normal_y,Z,red,Position X,y [m]\n" + rows("0,1,{z},9,{x},{y}"),
    "surveyors' names": "Point,Northing,Easting,Elevation,Code\n" + rows("P{n},{y},{x},{z},wall"),
    "row numbers": rows("{n} {x} {y} {z}"),
    "pandas": ",x,y,z\n" + rows("{n},{x},{y},{z}"),
    "pandas without names": ",0,1,2\n" + rows("{n},{x},{y},{z}"),
    "R": '"x" "y" "z"\n' + rows('"{n}" {x} {y} {z}'),
    "a trailing separator": rows("{x},{y},{z},"),
    "missing values": "x,y,z,red\n,,,0\n" + rows("{x},{y},{z},0") + "NA,NA,NA,0\nnan,1,1,0\n",
    "pts": "400\n" + rows("{x} {y} {z} -12 1 2 3"),
    "pts of two stations": "399\n"
    + rows("{x} {y} {z}").replace(f"\n{POINTS[-1, 0]}", f"\n1\n{POINTS[-1, 0]}"),
    "files joined": "x y z\n"
    + rows("{x} {y} {z}").replace(f"\n{POINTS[-1, 0]}", f"\nx y z\n{POINTS[-1, 0]}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_people_export(read, form):
    assert np.array_equal(read(FORMS[form]), POINTS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rows("{x} {y} {z} 255 255 255")[:-14], "line 400 is not a whole row"),
        ("x y z\n" + rows("{x} {y} {z}") + "1 two 3\n", "line 402 .*'1 two 3'"),
        ("x,y,z\n1,two,3\n" + rows("{x},{y},{z}"), "line 2 .*'1,two,3'"),
        ("900\n" + rows("{x} {y} {z}"), "400 points, and declares 900"),
        (rows("{x:,.0f};{y:,.0f};{z:,.0f}"), "decimals or thousands"),
        (rows("{x:,.0f};{y:,.0f};{z:,.0f}", comma=True), "decimals or thousands"),
        (rows("{x} {y}"), "no line has three numbers"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(read, content, message):
    with pytest.raises(OhdaError, match=f"SCAN.TXT.*{message}"):
        read(content)

"""Delimited text, as scanners, CloudCompare and spreadsheets write it."""

import csv
import io
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self, TextIO

import numpy as np

from ohda.runtime.errors import OhdaError

_HEAD_LINES = 300
_CHUNK_BYTES = 2**20
_SEPARATORS = (";", "\t", "|", None, ",")  # None is any run of spaces
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d+)*\.?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_COMMENT = ("#", "//", "%")
_MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
_AXIS_NAMES = (
    re.compile(r"(.*[ _.:])?x([ _.].*)?|east(ing)?|points[:_]0"),
    re.compile(r"(.*[ _.:])?y([ _.].*)?|north(ing)?|points[:_]1"),
    re.compile(r"(.*[ _.:])?z([ _.].*)?|elev(ation)?|height|altitude|points[:_]2"),
)


def as_text(content: bytes) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), errors="replace")


def check_count(found: int, declared: int) -> None:
    if found != declared:
        raise ValueError(f"it has {found:,} points, and declares {declared:,}")


def counted_rows(
    text: TextIO, names: list[str], count: int, wanted: Sequence[str] = ("x", "y", "z")
) -> np.ndarray:
    """The `wanted` columns of the next `count` rows, for formats whose header gives their `names`."""
    if missing := [name for name in wanted if name not in names]:
        raise KeyError(missing[0])
    columns = [*map(names.index, wanted), len(names) - 1]  # the last shows whether a row is whole
    rows = _loaded(islice(filter(str.strip, text), count), None, columns)
    check_count(len(rows), count)
    return rows[:, :-1]


def text_points(content: bytes) -> np.ndarray:
    """The columns named x, y and z, or else the first three that hold numbers other than a row count."""
    text = as_text(content)
    head = list(islice(text, _HEAD_LINES))
    start, table = Table.recognise(head)
    # PTS gives each station's count of points on a line of its own.
    counts = [int(line) for line in head[:start][-1:] if line.strip().isdecimal()]
    parts, lines, number = [], head[start:], start + 1
    while lines:
        parts.append(table.points(lines, number, counts))
        number += len(lines)
        lines = text.readlines(_CHUNK_BYTES)
    points = np.concatenate(parts)
    if len(points) < sum(counts):
        check_count(len(points), sum(counts))
    return points


@dataclass(frozen=True)
class Table:
    separator: str | None
    columns: list[int]  # of x, y and z
    width: int  # the cells in the shortest of the first rows
    decimal_comma: bool
    grouped: bool  # the other mark separates thousands
    header: str

    @classmethod
    def recognise(cls, head: list[str]) -> tuple[int, Self]:
        """The index of the first row of points, and the table's form."""
        # The separator is the one that makes rows of most lines: a title may hold numbers too.
        rows_by = {separator: _numeric_rows(head, separator) for separator in _SEPARATORS}
        separator, rows = max(rows_by.items(), key=lambda item: len(item[1]))
        if not rows:
            raise OhdaError("no line has three numbers. Export it with a row of x, y and z for each point.")
        start = _first_after_titles(rows)
        if len(rows) > 1 and [cell for cell in rows[start] if cell][:3] == ["0", "1", "2"]:
            start = start if len(set(rows[start])) < len(rows[start]) else start + 1  # pandas's bare header
        rows = {index: cells for index, cells in rows.items() if index >= start}
        header = next((line for line in reversed(head[:start]) if _named_columns(line, separator)), "")
        leading = _leading_columns(list(rows.values()))
        columns = _named_columns(header, separator) or leading
        if header and leading[0] > 0 and len(_names(header, separator)) == len(rows[start]) - 1:
            columns = [column + 1 for column in columns]  # R gives its row numbers no name
        coordinates = [cells[column] for cells in rows.values() for column in columns if column < len(cells)]
        width = max(min(map(len, list(rows.values())[:-1]), default=0), max(columns) + 1)
        # A title may come before the header, but a spoilt first row must not pass for one.
        for index in reversed(range(head.index(header) + 1, start) if header else ()):
            cells = _cells(head[index], separator)
            if len(cells) >= width and any(_NUMBER.fullmatch(cells[column]) for column in columns):
                start = index
        return start, cls(separator, columns, width, *_marks(coordinates), header)

    def points(self, lines: list[str], number: int, counts: list[int]) -> np.ndarray:
        """Of `lines`, the first of which is line `number`. Adds to `counts` those that it meets."""
        if len(_cells(lines[-1], self.separator)) >= self.width and not self.grouped:
            if self.decimal_comma and self.separator != ",":
                plain = "".join(lines).replace(",", ".").splitlines()
            else:
                plain = lines
            try:
                return _loaded(plain, self.separator, self.columns)
            except ValueError:
                pass  # some line is not a plain row, so go through them one by one
        rows = (self._point(line, number + offset, counts) for offset, line in enumerate(lines))
        return np.array([row for row in rows if row]).reshape(-1, 3)

    def _point(self, line: str, number: int, counts: list[int]) -> list[float]:
        cells = _cells(line, self.separator)
        if not any(cells) or _is_comment(line) or line.lstrip("\ufeff") == self.header:
            return []
        if counts and line.strip().isdecimal():
            counts.append(int(line))
            return []
        if len(cells) >= self.width:
            try:
                return [self._number(cells[column]) for column in self.columns]
            except ValueError:
                pass
        raise OhdaError(
            f"line {number:,} is not a whole row of x, y and z: {line.strip()[:80]!r}."
            " Remove it or, if the file was cut short, copy it again."
        )

    def _number(self, cell: str) -> float:
        if cell.lower() in _MISSING:
            return np.nan
        if self.grouped:
            cell = cell.replace("." if self.decimal_comma else ",", "")
        return float(cell.replace(",", ".") if self.decimal_comma else cell)


def _loaded(lines: Iterable[str], separator: str | None, columns: list[int]) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # that there is no row
        rows = np.loadtxt(lines, delimiter=separator, usecols=columns, quotechar='"', ndmin=2, comments=None)
    return rows.reshape(-1, len(columns))


def _cells(line: str, separator: str | None) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-")
    if separator is None:
        return line.replace('"', "").split()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT) and not line.lower().startswith("#n/a")


def _numeric_rows(lines: list[str], separator: str | None) -> dict[int, list[str]]:
    rows = {index: _cells(line, separator) for index, line in enumerate(lines) if not _is_comment(line)}
    return {
        index: cells for index, cells in rows.items() if sum(map(bool, map(_NUMBER.fullmatch, cells))) >= 3
    }


def _first_after_titles(rows: dict[int, list[str]]) -> int:
    """A title with a date has three numbers too. A line with one odd cell is a spoilt row, and no title."""
    usual = list(rows.values())[len(rows) // 2]

    def is_title(cells: list[str]) -> bool:
        pairs = zip(cells, usual, strict=False)
        words = [cell for cell, other in pairs if _NUMBER.fullmatch(other) and not _NUMBER.fullmatch(cell)]
        return sum(word.lower() not in _MISSING for word in words) + (len(cells) != len(usual)) > 1

    return next(index for index, cells in rows.items() if not is_title(cells))


def _names(line: str, separator: str | None) -> list[str]:
    """Without a comment sign, and without units in brackets."""
    return _cells(re.sub(r"^[#/% ]+| *[(\[].*?[)\]]", "", line.lower()), separator)


def _named_columns(line: str, separator: str | None) -> list[int]:
    """Empty unless the line names all three axes. Normals, such as `normal_x`, are not them."""
    names = _names(line, separator)
    columns = []
    for axis, pattern in zip("xyz", _AXIS_NAMES, strict=True):
        fitting = [name for name in names if pattern.fullmatch(name) and not re.search(r"norm|^n[ _.]", name)]
        if not fitting:
            return []
        columns.append(names.index(axis if axis in fitting else fitting[0]))
    return columns if len(set(columns)) == 3 else []


def _leading_columns(rows: list[list[str]]) -> list[int]:
    columns = [column for column, cell in enumerate(rows[0]) if _NUMBER.fullmatch(cell)]
    ids = [int(cells[columns[0]]) for cells in rows if cells[columns[0]].isdecimal()]
    numbered = len(columns) > 3 and len(ids) == len(rows) > 2 and (np.diff(ids) > 0).all()
    return columns[1:4] if numbered else columns[:3]


def _marks(numbers: list[str]) -> tuple[bool, bool]:
    """Whether the decimal mark is a comma, and whether the other mark separates thousands."""
    commas = [number for number in numbers if "," in number]
    if both := next((number for number in commas if "." in number), None):
        return both.rindex(",") > both.rindex("."), True
    plain = [number for number in numbers if number.lstrip("+-").isdecimal()]
    marked = commas or [number for number in numbers if "." in number]
    if marked and all(map(_GROUPED.fullmatch, marked)) and len(plain) > len(numbers) / 20:
        raise OhdaError(
            f"the {'comma' if commas else 'point'} in {marked[0]} may mark decimals or thousands."
            " Export it with no thousands separators, and with four decimals."
        )
    return bool(commas), False

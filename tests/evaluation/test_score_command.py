import json

import pytest
from rich.console import Console

from ohda.cli.score import score
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import write_boxes
from ohda.report.table import ap_table


@pytest.fixture
def files(tmp_path):
    labelled = Boxes.of([0, 0, 0, 1, 1, 1, 0], ["[/old] chair"])
    write_boxes(tmp_path / "found.json", {"a": labelled})
    write_boxes(tmp_path / "labels.json", {"a": labelled, "b": labelled})
    return tmp_path / "found.json", tmp_path / "labels.json"


def test_json_is_alone_on_standard_output(files, capsys):
    score(*files, as_json=True)
    printed = capsys.readouterr()
    assert json.loads(printed.out)["map25"] == 50
    assert "missed" in printed.err


def test_class_names_are_not_markup(files, capsys):
    score(*files)
    assert "[/old] chair 50.0 50.0" in " ".join(capsys.readouterr().out.split())


def test_results_stand_side_by_side_even_if_one_is_empty(capsys):
    result = {"map25": 40, "map50": 20, "classes": {"bed": {"ap25": 40, "ap50": 20}}}
    Console().print(ap_table({"source only": result, "adapted": {}}))
    printed = " ".join(capsys.readouterr().out.split())
    assert "bed 40.0 20.0 - -" in printed
    assert "mean 40.0 20.0 - -" in printed

import csv
import shutil
from pathlib import Path
from statistics import fmean

import pytest

from ohda.params.load import check_params
from ohda.params.presets import apply_preset, preset_summaries
from ohda.runtime.errors import OhdaError
from ohda.tables.paper import paper_figures
from ohda.tables.printing import Line, as_text, lines_of
from ohda.tables.rows import OHDA, TABLES, chosen_tables, runs_of

WHOLE = {"source": 580, "target": 312}


def changed(params, section, **changes):
    return params.model_copy(update={section: getattr(params, section).model_copy(update=changes)})


def printed(form, seeds=(10, 20, 30), paper=None):
    halves = [
        {"map25": x, "map50": 5, "classes": {"bed": {"ap25": x + 1}, "sofa": {"ap25": x - 1}}} for x in seeds
    ]
    lines = list(lines_of(TABLES, {OHDA: [{"adapted": half} for half in halves]}, paper or {}))
    return as_text(lines, ["sofa", "door", "bed"], form, "A caption.")


def test_the_three_formats_give_means_and_sample_deviations():
    markdown = " ".join(printed("markdown").split())
    assert "| Methods | sofa | bed | mAP25 | mAP50 |" in markdown
    assert "| OHDA | 19.0 | 21.0 | 20.0 ± 10.0 | 5.0 ± 0.0 |" in markdown
    assert r"OHDA & 19.0 & 21.0 & 20.0 $\pm$ 10.0 & 5.0 $\pm$ 0.0 \\" in " ".join(printed("latex").split())
    first, second = csv.DictReader(printed("csv").splitlines())
    assert (first["row"], first["bed"], first["mAP25 deviation"], second["section"]) == (
        "OHDA",
        "21.00",
        "10.00",
        "Ablations",
    )
    assert first["caption"] == "A caption."
    assert "±" not in printed("markdown", seeds=[10])


def test_the_caption_names_the_classes_that_the_means_leave_out(
    ohda_command, smoke_file, params, monkeypatch
):
    scores = {"map25": 1, "map50": 1, "classes": {name: {"ap25": 1} for name in params.classes[1:]}}
    results = {OHDA: [{"adapted": scores}]}, {"validation_scenes": WHOLE, "transductive": True}, []
    monkeypatch.setattr("ohda.tables.running.run_tables", lambda *_: results)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(smoke_file.parent)
    status, out, _ = ohda_command("tables", "--only", "ohda")
    assert status == 0 and f"The means leave out {params.classes[0]}, of which" in out
    assert "Transductive" in out


@pytest.mark.parametrize("preset", preset_summaries())
def test_every_preset_has_tables_whose_titles_are_true(smoke_file, tmp_path, preset):
    params = apply_preset(preset, Path(shutil.copy(smoke_file, tmp_path)))
    methods = chosen_tables(params)["Methods"]
    assert ("Source only, OAA + VSS" in methods) == params.oaa.local.enabled
    assert methods["Source only, VSS"].run.source == ("scanned" if params.oaa.local.enabled else "augmented")


def test_no_class_shares_its_heading_with_another_column(params):
    line = Line("Methods", "OHDA", {name: [1.0] for name in (*params.classes, "mAP25", "mAP50")})
    headings = next(csv.reader(as_text([line], params.classes, "csv", "").splitlines()))
    assert len(set(headings)) == len(headings) == 27


@pytest.fixture
def papers(params):
    return changed(changed(params, "source", dataset="front3d", val_share=0.05), "target", dataset="scannet")


def test_the_papers_figures_stand_only_beside_the_papers_data(papers):
    assert "OHDA (paper) | 80.2 | 58.8 | 42.9 | 27.6 |" in " ".join(
        printed("markdown", paper=paper_figures(papers, WHOLE)).split()
    )
    for params, scenes in (
        (papers, WHOLE | {"target": 18}),
        (papers, WHOLE | {"source": 3}),
        (changed(papers, "source", dataset="generated"), WHOLE),
        (changed(papers, "target", dataset="simulated"), WHOLE),
        (changed(papers, "target", val="all"), WHOLE),
        (papers.model_copy(update={"classes": ["bed"]}), WHOLE),
    ):
        assert paper_figures(params, scenes) == {}


def test_the_papers_classes_average_to_its_means(papers):
    classes = ["bed", "table", "sofa", "chair", "desk", "nightstand", "bookshelf"]
    sunrgbd = changed(papers, "target", dataset="sunrgbd").model_copy(update={"classes": classes})
    for params in (papers, sunrgbd):
        figures = paper_figures(params, WHOLE | {"target": 5050})
        assert len(figures) == 11 and figures.keys() <= TABLES["Methods"].keys() | TABLES["Ablations"].keys()
        for row in figures.values():  # as printed, ST3D's classes on ScanNet average 36.6, against 36.3
            assert fmean(row[name] for name in params.classes) == pytest.approx(row["mAP25"], abs=0.35)


def test_every_run_differs_and_the_oracle_needs_held_out_scans(params):
    runs = runs_of(chosen_tables(params))
    assert len({str(run.changes(0)) for run in runs}) == len({run.name for run in runs}) == 13
    transductive = changed(params, "target", val="all")
    assert [run.name for run in set(runs) - set(runs_of(chosen_tables(transductive)))] == ["oracle"]
    with pytest.raises(OhdaError, match="labels it trained on"):
        chosen_tables(transductive, ["oracle"])


def test_tables_and_runs_can_be_chosen(params):
    assert chosen_tables(params, ["Ablations"]) == {"Methods": {}, "Ablations": TABLES["Ablations"]}
    chosen = chosen_tables(params, ["ST3D, batch_norm", "cla"])
    assert {table: list(rows) for table, rows in chosen.items()} == {
        "Methods": ["Source only, OAA + VSS", "BatchNorm statistics", "ST3D"],
        "Ablations": ["CLA"],
    }


@pytest.mark.parametrize("name", ["=1+1", "a|b", r"\input{x}"])
def test_no_formula_or_markup_can_become_a_heading(params, name):
    """Headings are the classes of params.yaml. Were those free text, `as_text` would have to escape them."""
    with pytest.raises(OhdaError, match="classes"):
        check_params(params.model_dump() | {"classes": [name]}, "params.yaml")

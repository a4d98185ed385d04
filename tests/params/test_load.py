import pytest
from ruamel.yaml import YAML

from ohda.detector.decoding import VOTENET_PROTOCOL
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.runtime.errors import OhdaError


@pytest.fixture
def edited(tmp_path):
    def edit(changes):
        yaml, path = YAML(typ="safe"), tmp_path / "params.yaml"
        content = yaml.load(SHIPPED_PARAMS)
        for key, value in changes.items():
            *sections, name = key.split(".")
            section = content
            for each in sections:
                section = section[each]
            if value is None:
                del section[name]
            else:
                section[name] = value
        yaml.dump(content, path)
        return path

    return edit


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"pcat.alpha": 180}, "pcat.alpha is 180, but should be less than or equal to 100"),
        ({"pcat.alpha": "8O"}, "pcat.alpha is '8O', but should be a valid number"),
        ({"pcat.alpha": None, "pcat.alpah": 70}, "pcat.alpah is not a known key. Did you mean pcat.alpha?"),
        ({"sede": 1}, "sede is not a known key. Did you mean seed?"),
        ({"mpr.colour": 1}, "mpr.colour is not a known key. Remove it."),
        ({"mpr.passes": None}, "mpr.passes is missing"),
        ({"mpr.enabled": "no"}, "mpr.enabled is 'no', but should be a valid boolean"),
        ({"mpr": 3}, "mpr should hold keys"),
        ({"seed": True}, "seed is True"),
        ({"pretrain.steps": 2.5}, "pretrain.steps is 2.5"),
        ({"pretrain.learning_rate": float("inf")}, "pretrain.learning_rate is inf"),
        ({"pcat.clamps.iou": [0.8, 0.2]}, "pcat.clamps.iou is [0.8, 0.2], but should be [low, high]"),
        ({"classes": ["bed", "bed"]}, "should name each class once"),
        ({"classes": ["couch"]}, "classes.0 is 'couch', but should be 'cabinet'"),
        (
            {"source.front3d.categories.nigthstand": []},
            "categories.nigthstand is 'nigthstand', but should be",
        ),
        ({"model.proposals": 100_000}, "model.proposals should not exceed the seeds"),
        ({"model.points": 16}, "nor exceed model.points"),
        ({"target.stored.centres": 16}, "target.stored.centres should be at least"),
        ({"target.dataset": "scannet", "boxes": "oriented"}, "Set boxes: aligned"),
        ({"adapt.method": "oracle", "target.val": "all"}, "scored on the labels it trained on"),
        ({"model.detect_views": 4, "pretrain.view.quarter_turns": False}, "Lower it to 2"),
        ({"model.detect_density": 4}, "times model.detect_density"),
        ({"model.iou_points": 64}, "Set one of them to 0"),
        ({"adapt.method": "ohda", "model.iou_grid": 0}, "needs the IoU head"),
    ],
)
def test_one_mistake_gets_one_line(edited, changes, complaint):
    path = edited(changes)
    with pytest.raises(OhdaError) as error:
        load_params(path)
    (line,) = str(error.value).splitlines()
    assert line.startswith(str(path)) and complaint in line


@pytest.mark.parametrize("spelling", ["1e-5", "1e-05", "0.00001", "1.0E-5"])
def test_small_numbers_are_floats_however_spelt(edited, spelling):
    path = edited({"adapt.learning_rate": "HERE"})
    path.write_text(path.read_text().replace("HERE", spelling))
    assert load_params(path).adapt.learning_rate == 1e-5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "params.yaml").write_text(SHIPPED_PARAMS.read_text("utf-8"), encoding, newline="\r\n")
    assert load_params(tmp_path / "params.yaml") == load_params(SHIPPED_PARAMS)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [("", "should hold keys"), ("seed: [", "not valid YAML"), ("seed: 1\nseed: 2", "duplicate key")],
)
def test_a_broken_file(tmp_path, content, complaint):
    (tmp_path / "params.yaml").write_text(content)
    with pytest.raises(OhdaError, match=complaint):
        load_params(tmp_path / "params.yaml")


def test_the_pipeline_and_the_detect_command_share_one_protocol():
    assert load_params(SHIPPED_PARAMS).evaluate == VOTENET_PROTOCOL

"""The pages in a real browser."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ohda.evaluation.average_precision import areas, precision_curves, precision_envelopes
from ohda.evaluation.health import health
from ohda.geometry.boxes import Boxes
from ohda.report.curves import Point
from ohda.report.page.run import Evaluated, Run, report_page
from ohda.report.page.turnable import view_page
from ohda.report.picture import Picture
from ohda.shards.parquet import Labelling, Shard, write_shard

NAMES = ["</script><b id=bold>é</b>", '=1+1" <a href="x">&amp; %{x} {{ 7 * 7 }}']
FIRST, THIRD = (
    f"document.querySelectorAll('.turnable')[{index}]._fullLayout.scene._scene.getCamera().eye"
    for index in (0, 2)
)
FOLLOWS = f"[...'xyz'].every((axis) => Math.abs({FIRST}[axis] - {THIRD}[axis]) < 0.005)"


@pytest.fixture
def run(scans, tmp_path):
    """The adapted model finds every label of two scans, and the source-only one just those of the first."""
    named = [
        replace(scan, id=id, boxes=Boxes.of(scan.boxes.array, np.resize(["bed", *NAMES], len(scan.boxes))))
        for scan, id in zip(scans, NAMES, strict=False)
    ]
    named = [scan.select_points(np.arange(0, len(scan.points), 5)) for scan in named]
    write_shard(tmp_path / "scans.parquet", named, Labelling([], "aligned"))
    labels = {scan.id: scan.boxes for scan in named}
    perfect = {id: replace(boxes, score=np.full(len(boxes), 0.9)) for id, boxes in labels.items()}
    models = []
    for found in (perfect | {NAMES[1]: Boxes.of(score=())}, perfect):
        envelopes = precision_envelopes(found, labels)
        signs = {"min_score": 0.5, "target": health(found), "source_labels": health(labels)}
        models.append(Evaluated(found, areas(envelopes), {}, precision_curves(envelopes), {"health": signs}))
    curves = [Point(step, name, step) for name in NAMES for step in (1, 2)]
    return Run(
        source="generated",
        target="scans",
        method="ohda",
        details={
            "transductive": True,
            "validation_scenes": {"target": 2},
            "domain_probe": {"source_only": 91.5, "adapted": None},
            "source_map25": {"source_only": 40.0, "adapted": 41.0},
        },
        models=models,
        charts={"pretrain": {"loss": curves}, "adapt": {"pseudo_labels": curves}},
        example_room=[named[0], named[1], named[1].select_points(np.arange(0))],
        scans=[Shard(tmp_path / "scans.parquet")],
        labels=labels,
    )


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB")).astype(int)


def pink_share(image):
    red, green, blue = np.moveaxis(image, 2, 0)
    return np.mean((red > blue + 30) & (blue > green + 20))


def test_a_labelled_run(open_page, run):
    page = open_page(report_page(run))
    before = run.models[0].on_target["map25"]
    assert f"{before:.1f} → 100.0 +{100 - round(before, 1):.1f}" in page.locator(".tile").first.inner_text()
    assert "Transductive" in page.inner_text("header")
    assert page.locator("#precision .scatterlayer .trace").count() == 3 * 4

    for where in ("#classes tbody th", "#health tbody th", "#precision figcaption b"):
        assert page.locator(where).all_inner_texts() == [*NAMES, "bed"]
    for where in (".tabs button", "#training .legendtext"):
        assert page.locator(where).all_text_contents() == NAMES
    assert page.locator("#bold, a").count() == 0

    pictures = page.locator("#scans .turnable:visible")
    assert pictures.count() == 3
    start = pixels(pictures.last)
    assert pink_share(start) > 0.001
    pictures.first.hover()
    place, before = pictures.first.bounding_box(), page.evaluate(FIRST)
    page.mouse.down()
    # How far Plotly turns and zooms depends on when its frames fall, so each move gets its own.
    for share in (0.4, 0.3, 0.2, 0.1):
        page.mouse.move(place["x"] + share * place["width"], place["y"] + place["height"] / 2)
        page.wait_for_timeout(100)
    page.mouse.up()
    page.wait_for_function(f"{FOLLOWS} && {THIRD}.y > {before['y'] + 0.1}")
    assert np.mean(np.abs(pixels(pictures.last) - start) > 20) > 0.02
    closer = 0.9 * page.evaluate(f"{FIRST}.z")
    for _ in range(20):
        page.mouse.wheel(0, -200)
        page.wait_for_timeout(300)
        if page.evaluate(f"{FIRST}.z") < closer:
            break
    page.wait_for_function(f"{FOLLOWS} && {THIRD}.z < {closer}")

    # More pictures than a browser keeps WebGL contexts for.
    for number in (1, 0, 1, 0, 1):
        page.locator(".tabs button").nth(number).click()
    page.evaluate("drawn")
    assert pink_share(pixels(pictures.first)) == 0 < pink_share(pixels(pictures.last))
    assert pink_share(pixels(page.locator("#room .turnable").first)) > 0.001


def test_an_unlabelled_run_shows_detections_and_health_but_no_map(open_page, run):
    models = [model._replace(on_target={}, precision={}) for model in reversed(run.models)]
    page = open_page(report_page(replace(run, models=models, labels={})))
    text = page.inner_text("body")
    assert "no labels" in text and "mAP" not in text and "recall" not in text
    assert page.locator("#scans figcaption:visible").all_inner_texts() == ["Source only", "Adapted"]
    assert page.locator("#health details code").all_text_contents() == NAMES[1:]
    assert "91.5 → –" in page.inner_text("#health")  # noqa: RUF001


def test_the_page_of_one_scan(open_page, scans):
    boxes = Boxes.of(scans[0].boxes.array[:1], NAMES[1:], [0.75])
    page = open_page(view_page(NAMES[0], Picture.of(scans[0].points, 2000).with_boxes(boxes)))
    assert page.title() == page.inner_text("h1") == NAMES[0]
    assert page.locator(".annotation-text").all_text_contents() == [f"{NAMES[1]} 0.75"]
    assert page.locator("#bold, a").count() == 0


def test_a_run_gives_the_same_bytes_each_time_and_no_name_becomes_markup(run):
    page = report_page(run)
    assert page == report_page(run)
    assert "<b id=bold>" not in page and '<a href="x">' not in page
    assert "&lt;/script&gt;&lt;b id=bold&gt;é" in page

import copy
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from ohda.adaptation import adaptation
from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.adaptation.methods import METHODS
from ohda.adaptation.settings import Settings
from ohda.detector.losses import WEIGHTS
from ohda.params.adapt import Teacher
from ohda.params.pcat import Fixed
from ohda.shards.feed import Feed
from ohda.training.loop import train

UNSUPERVISED = ["ohda", "mean_teacher", "st3d", "global_dat"]


def changed(settings, section, **changes):
    return replace(settings, **{section: getattr(settings, section).model_copy(update=changes)})


@pytest.fixture
def settings(params):
    settings = Settings(params.adapt, params.cla, params.hla, params.pcat, params.mpr, params.st3d, seed=0)
    settings = changed(settings, "pcat", alpha=20, min_steps=1)
    settings = changed(settings, "pcat", fixed=Fixed(objectness=0.1, classification=0, iou=0))
    settings = changed(settings, "st3d", epochs=1)
    teacher = Teacher(enabled=True, horizon=0.8)
    return changed(settings, "adapt", steps=4, source_batch=2, target_batch=3, teacher=teacher)


@pytest.fixture
def make(feed, make_network):
    # With real statistics, even an untrained network's scores differ from box to box.
    start = reestimate_batch_norm(make_network(), feed, 6)
    start.output.weight.data[2:5] = start.output.bias.data[2:5] = 0  # boxes stay on their clusters, and match

    def make(settings, target=feed):
        torch.manual_seed(0)
        return METHODS[settings.adapt.method](copy.deepcopy(start), feed, target, settings)

    return make


def adapted(objective):
    train(objective, objective.settings.adapt, "adapt", lambda step, means: None)
    return torch.nn.utils.parameters_to_vector(objective.result().parameters())


def first_step(objective):
    return {name: value.item() for name, value in objective.train()(*next(objective.batches())).items()}


def test_eq_9_adds_the_three_losses(make, settings):
    curves = first_step(make(changed(changed(settings, "hla", weight=0.5), "cla", weight=3)))
    supervised = sum(weight * curves.get(f"loss/{name}", 0) for name, weight in WEIGHTS.items())
    assert curves["loss/domain"] > 0 and curves["loss/cla"] > 0
    assert curves["loss/total"] == pytest.approx(
        supervised + 0.5 * curves["loss/domain"] + 3 * curves["loss/cla"]
    )


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        *((part, {"enabled": False}) for part in ("cla", "hla", "pcat", "mpr")),
        ("adapt", {"teacher": Teacher(enabled=False, horizon=0.8)}),
        ("adapt", {"keep": "student"}),
        ("adapt", {"statistics": "target"}),
        # These draw the same random numbers as the default, so only their effect can tell them apart.
        ("cla", {"weight": 5}),
        ("hla", {"reversal": 0}),
        ("mpr", {"weight": 0}),
    ],
)
def test_each_switch_changes_the_model(make, settings, section, changes):
    assert not torch.equal(adapted(make(settings)), adapted(make(changed(settings, section, **changes))))


@pytest.mark.parametrize("method", UNSUPERVISED[1:])
def test_each_baseline_changes_the_model_through_its_own_loss(make, settings, method):
    settings = changed(settings, "adapt", method=method)
    weightless = changed(changed(settings, "cla", weight=0), "hla", weight=0)
    assert not torch.equal(adapted(make(settings)), adapted(make(weightless)))


def test_the_oracle_changes_the_model(make, settings):
    oracle = make(changed(settings, "adapt", method="oracle"))
    before = torch.nn.utils.parameters_to_vector(oracle.result().parameters())
    train(oracle, settings.adapt, "adapt", lambda step, means: None)
    assert not torch.equal(torch.nn.utils.parameters_to_vector(oracle.result().parameters()), before)


@pytest.mark.usefixtures("fp32")
def test_st3d_teaches_each_scan_its_own_boxes_and_labels_them_again(make, settings, feed):
    objective = make(changed(settings, "adapt", method="st3d"))
    ((_, batch),) = feed.in_order(6)
    found = objective.teacher.candidates(batch.clouds, settings.pcat)
    pick = next(feed.shuffled(3, np.random.default_rng(0)))
    taught = objective.memory(objective.extra_input(pick))
    for array, valid, row in zip(taught.array, taught.valid, pick.rows, strict=True):
        assert sorted(array[valid].tolist()) == sorted(found.array[row][found.valid[row]].tolist()) != []
    before = objective.state_dict()["memory.array"].clone()
    adapted(objective)
    assert not torch.equal(objective.state_dict()["memory.array"], before)


def test_a_higher_percentile_gives_fewer_pseudo_labels(make, settings):
    counts = [
        first_step(make(changed(settings, "pcat", alpha=alpha)))["pseudo_labels/all"] for alpha in (10, 50)
    ]
    assert counts[0] > counts[1] > 0


def test_no_pseudo_label_is_no_fault(make, settings):
    curves = first_step(make(changed(settings, "pcat", min_objectness=1.0)))
    assert curves["pseudo_labels/all"] == curves["loss/cla"] == 0 < curves["loss/total"] < 1e3


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_labels_in_the_target_feed_are_never_used(make, settings, shards, scans, params, method):
    settings = changed(settings, "adapt", method=method, steps=2)
    other_labels = Feed(
        shards, params.model, torch.device("cpu"), {scan.id: scans[0].boxes for scan in scans}
    )
    assert torch.equal(adapted(make(settings)), adapted(make(settings, other_labels)))


@pytest.mark.parametrize("statistics", ["shared", "target"])
def test_with_enough_scans_the_source_moves_only_shared_statistics(make, settings, statistics, monkeypatch):
    monkeypatch.setattr(adaptation, "_ENOUGH_SCANS", 6)
    means = []
    for stretch in (1, 2):
        objective = make(changed(settings, "adapt", statistics=statistics)).train()
        norm = objective.student.head[0].norm
        before, (source, *rest) = norm.running_mean.clone(), next(objective.batches())
        objective(
            source._replace(clouds=source.clouds._replace(points=stretch * source.clouds.points)), *rest
        )
        means.append(norm.running_mean)
        assert not torch.equal(before, norm.running_mean)
    assert torch.equal(*means) == (statistics == "target")


@pytest.mark.usefixtures("fp32")
def test_six_scans_give_their_share_of_the_statistics(make_network, feed, settings):
    network, means = make_network(), []
    norm = network.backbone.down[0].net.first.norm
    measured = reestimate_batch_norm(copy.deepcopy(network), feed, 3).backbone.down[0].net.first.norm
    objective = adaptation.Adaptation(network, feed, feed, changed(settings, "adapt", statistics="target"))
    start = norm.running_mean.clone()
    torch.testing.assert_close(start, 6 / 32 * measured.running_mean)
    norm.register_forward_pre_hook(lambda module, given: means.append(given[0].flatten(0, -2).mean(dim=0)))
    first_step(objective)
    source, target = means
    expected = start.lerp(source, 0.1 * 26 / 32).lerp(target, 0.1 * 6 / 32)
    torch.testing.assert_close(norm.running_mean, expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("method", "statistics"), [("ohda", "target"), *product(UNSUPERVISED, ["shared"])])
def test_a_step_is_one_graph_that_never_reads_a_tensor_on_the_host(make, settings, method, statistics):
    objective, graphs = make(changed(settings, "adapt", method=method, statistics=statistics)).train(), []
    compiled = torch.compile(
        objective, fullgraph=True, backend=lambda graph, _: graphs.append(graph) or graph
    )
    for step, batches in zip((1, 2, 3), objective.batches(), strict=False):
        compiled(*batches)["loss/total"].backward()
        objective.after_step(step)
    assert len(graphs) == 1
    assert not {"item", "tolist", "nonzero"} & {node.target for node in graphs[0].graph.nodes}


@pytest.mark.usefixtures("fp32")
def test_batch_norm_measures_the_target_and_learns_nothing(make_network, feed):
    network, seen = make_network(), []
    before = copy.deepcopy(network.state_dict())
    first = network.backbone.down[0].net.first
    first.norm.register_forward_pre_hook(lambda module, given: seen.append(given[0].flatten(0, -2)))
    reestimate_batch_norm(network, feed, 4)  # a batch of four, then one of two
    torch.testing.assert_close(first.norm.running_mean, torch.cat(seen).mean(dim=0), rtol=1e-3, atol=1e-4)
    moved = {name for name, value in network.state_dict().items() if not torch.equal(value, before[name])}
    assert moved == {name for name in before if "running_" in name}

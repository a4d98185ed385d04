"""Each of the paper's equations on a case small enough to work out on paper."""

import math

import pytest
import torch

from ohda.adaptation.cla import class_level_loss, pseudo_vote_loss
from ohda.adaptation.hla import Adversary, ramp
from ohda.adaptation.memory import Memory
from ohda.adaptation.mpr import consistency_weights
from ohda.adaptation.pcat import Epoch, Thresholds
from ohda.adaptation.teacher import Candidates, Teacher, decay_for
from ohda.detector.prediction import Prediction
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.detector.votenet_heads import SCANNET
from ohda.params.hla import Hla
from ohda.params.pcat import Clamps, Fixed
from ohda.params.st3d import St3d
from ohda.shards.batch import PaddedBoxes

LN2 = math.log(2)


def cubes(*scenes):
    """Unit cubes of class 0 at these x. None is padding, which sits at the origin."""
    array = torch.tensor([[[x or 0.0, 0, 0, 1, 1, 1, 0] for x in scene] for scene in scenes])
    valid = torch.tensor([[x is not None for x in scene] for scene in scenes])
    return PaddedBoxes(array, torch.zeros_like(valid, dtype=torch.long), valid)


def student(clusters, centers):
    """Proposals on the x axis, each the size of its template and undecided between two classes."""
    count = len(clusters)
    on_axis = torch.tensor([[[[x, 0.0, 0] for x in xs]] for xs in (clusters, centers)])
    return Prediction(*[None] * len(Prediction._fields))._replace(
        clusters=on_axis[0],
        center=on_axis[1],
        heading_logits=torch.zeros(1, count, 1),
        size_logits=torch.zeros(1, count, 2),
        size_residuals=torch.zeros(1, count, 2, 3),
        class_logits=torch.zeros(1, count, 2),
    )


def network(template=1.0, overlap_loss=False):
    shape = SCANNET.network.model_copy(update={"overlap_loss": overlap_loss})
    return VoteNet(
        Spec(classes=["bed", "sofa"], size_templates=[[template] * 3] * 2, boxes="aligned", network=shape)
    )


def test_eq_1_and_2_only_proposals_within_30_cm_get_box_and_class_losses():
    proposals = student(clusters=[0.29, 0.31], centers=[0.1, 0.4])
    loss = class_level_loss(proposals, cubes([0.0]), torch.ones(1, 1), network(template=2.0))
    center, size_residual = 10 * 0.1**2, 10 * 0.5**2 / 2  # the cube is half its template
    assert loss.item() == pytest.approx(center + size_residual + LN2 + LN2, rel=1e-5)


def test_the_overlap_loss_adds_ten_times_what_the_iou_lacks():
    given = student(clusters=[0.0], centers=[0.5]), cubes([0.0]), torch.ones(1, 1)
    added = class_level_loss(*given, network(overlap_loss=True)) - class_level_loss(*given, network())
    assert added.item() == pytest.approx(10 * (1 - 1 / 3), rel=1e-5)


def test_eq_8_is_a_weighted_mean_over_matched_proposals():
    proposals = student(clusters=[0, 0.1, 5], centers=[0.1, 0.2, 5.3])
    loss = class_level_loss(proposals, cubes([0.0, 5.0]), torch.tensor([[1.0, 2.0]]), network())
    assert loss.item() == pytest.approx((0.1 + 0.4 + 2 * 0.9) / (1 + 1 + 2) + 2 * LN2, rel=1e-5)


def test_eq_8_is_zero_without_pseudo_labels():
    assert class_level_loss(student([0.0], [0.1]), cubes([None]), torch.ones(1, 1), network()) == 0


def test_only_seeds_inside_a_pseudo_label_vote_and_for_the_nearest_centre():
    pseudo = cubes([2.0, 2.6, None])
    pseudo.array[0, 0, 3:] = torch.tensor([3, 1, 1, math.pi / 4])
    # In the turned box alone, in both, beside the turned box, and in the padding.
    seeds = torch.tensor([[[1.2, -0.8, 0], [2.4, 0, 0], [1.2, 0.8, 0], [0, 0, 0]]])
    proposals = student([0.0], [0.0])._replace(seeds=seeds, votes=seeds)
    assert pseudo_vote_loss(proposals, pseudo).item() == pytest.approx((1.6 + 0.2) / 2, rel=1e-5)


def test_eq_3_is_a_cross_entropy_that_the_discriminator_lowers_and_the_features_raise():
    discriminator = Adversary(1, Hla(enabled=True, weight=1, reversal=0.5, width=1))
    discriminator.layers = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.ones_(discriminator.layers.weight)
    # D is 3/4 on the one source proposal, which is wrong, and on both target ones, which is right.
    source, target = (torch.full((count, 1, 1), math.log(3), requires_grad=True) for count in (1, 2))
    loss, accuracy = discriminator(source, target, progress=torch.tensor(math.inf)).values()
    loss.backward()
    assert loss.item() == pytest.approx(-math.log(1 / 4) - math.log(3 / 4))
    assert accuracy == 0.5
    assert discriminator.layers.weight.grad.item() == pytest.approx((3 / 4 - 1 / 4) * math.log(3))
    assert source.grad.item() == pytest.approx(-0.5 * 3 / 4)
    assert target.grad.sum().item() == pytest.approx(-0.5 * -1 / 4)


def test_the_reversal_ramps_from_nothing_to_full():
    assert ramp(torch.tensor([0, 0.1, 1])).tolist() == pytest.approx(
        [0, 2 / (1 + 1 / math.e) - 1, 1], abs=1e-4
    )


def candidates(*rows):
    """From rows of class, objectness, class score and IoU. Class -1 did not survive NMS."""
    table = torch.tensor([rows])
    label = table[..., 0].long()
    return Candidates(torch.zeros(1, len(rows), 7), label.clamp(min=0), label >= 0, table[..., 1:])


@pytest.fixture
def pcat(params):
    clamps = Clamps(objectness=[0.5, 0.9], classification=[0.3, 0.8], iou=[0.2, 0.6])
    return params.pcat.model_copy(update={"alpha": 75, "beta": 0.9, "clamps": clamps})


FIRST_EPOCH = candidates(
    (0, 0.6, 0.9, 0.1), (0, 0.7, 1, 0.1), (0, 0.9, 1, 0.1), (1, 0.6, 0.5, 0.4), (-1, 1, 1, 1)
)


def test_eq_5_is_a_clamped_percentile_per_class_and_score(pcat):
    thresholds = Thresholds(pcat, classes=3)
    thresholds.start([FIRST_EPOCH])
    # Class 0: halfway from 0.7 to 0.9, the high clamp, the low clamp. Class 2 has no box.
    expected = [[0.8, 0.8, 0.2], [0.6, 0.5, 0.4], [0.5, 0.3, 0.2]]
    torch.testing.assert_close(thresholds.values, torch.tensor(expected))
    assert thresholds.on_clamp() == 5


def test_eq_6_moves_a_tenth_of_the_way_and_spares_absent_classes(pcat):
    thresholds = Thresholds(pcat, classes=2)
    thresholds.start([FIRST_EPOCH])
    thresholds.advance([candidates((0, 0.6, 0.1, 0.5))])
    torch.testing.assert_close(thresholds.values, torch.tensor([[0.78, 0.75, 0.23], [0.6, 0.5, 0.4]]))


def test_eq_4_a_box_must_pass_all_three_thresholds_of_its_own_class(pcat):
    thresholds = Thresholds(pcat, classes=2)
    thresholds.start([FIRST_EPOCH])
    rows = (
        (1, 0.7, 0.6, 0.5),
        (0, 0.7, 0.6, 0.5),
        (1, 0.5, 1, 1),
        (1, 1, 0.4, 1),
        (1, 1, 1, 0.3),
        (-1, 1, 1, 1),
    )
    assert thresholds(candidates(*rows)).valid.tolist() == [[True] + [False] * 5]


def test_without_pcat_thresholds_stay_fixed(pcat):
    fixed = Fixed(objectness=0.9, classification=0.8, iou=0.25)
    thresholds = Thresholds(pcat.model_copy(update={"enabled": False, "fixed": fixed}), classes=2)
    thresholds.start([FIRST_EPOCH])
    thresholds.advance([FIRST_EPOCH])
    torch.testing.assert_close(thresholds.values, torch.tensor([[0.9, 0.8, 0.25]] * 2))


def test_an_epoch_remembers_only_its_own_steps():
    epoch = Epoch(steps=2, scenes=1, boxes=1)
    for label in range(4):
        epoch.record(candidates((label, 1.0, 1, 1)))
    assert epoch.candidates().label.flatten().tolist() == [2, 3]


def test_eq_7_is_one_plus_the_mean_over_passes_of_the_best_overlap():
    pseudo = cubes([0.0, 5.0], [0.0, None])
    first_pass, second_pass = ([0.0, 0.5], [None, None]), ([0.5, None], [None, None])
    weights = consistency_weights(pseudo, cubes(*first_pass, *second_pass), weight=3)
    # Half a cube's shift gives an IoU of 1/3. With no box near, or none at all, the best IoU is 0.
    assert weights[pseudo.valid].tolist() == pytest.approx([1 + 3 * (1 + 1 / 3) / 2, 1, 1])


def test_st3d_keeps_the_better_of_two_matching_boxes_and_forgets_what_it_stops_finding():
    settings = St3d(epochs=2, min_score=0.2, positive=0.6, match_iou=0.1, ignore_after=2, remove_after=3)
    memory, row = Memory(settings, scans=2, boxes=4), torch.tensor([1])

    def taught_after(*boxes):
        """From each new box's x, class and predicted IoU."""
        found = candidates(*((label, 1, 1, iou) for _, label, iou in boxes))
        memory.update(row, found._replace(array=cubes([x for x, _, _ in boxes]).array))
        pseudo = memory(row)
        return sorted(pseudo.array[pseudo.valid][:, 0].tolist())

    assert taught_after((1.0, 0, 0.7), (5.0, 0, 0.9), (9.0, 0, 0.5), (12.0, 0, 0.1)) == [1, 5]
    assert taught_after((1.25, 0, 0.8), (5.25, 0, 0.7), (9.25, 0, 0.65)) == [1.25, 5, 9.25]
    assert taught_after((1.5, 1, 0.7), (5.0, 0, 0.3)) == [1.25, 1.5, 5, 9.25]  # another class is another box
    assert taught_after((5.0, 0, 0.3), (9.0, 0, 0.1)) == [1.5, 5]  # missed twice: ignored
    assert taught_after((1.0, 0, 0.3)) == [1.25, 5]  # found again in time
    assert taught_after((9.0, 0, 0.6)) == [1.25, 9]  # too late for 9.25, which scored higher
    assert not memory(torch.tensor([0])).valid.any()


def test_the_teacher_averages_weights_and_statistics(make_network):
    network = make_network()
    teacher = Teacher(network, decay=0.9).train()
    norm = network.head[0].norm
    torch.nn.init.constant_(norm.weight, 3)
    norm.running_mean.fill_(5)
    teacher.follow(network)
    followed = teacher.network.head[0].norm
    assert (followed.weight[0].item(), followed.running_mean[0].item()) == pytest.approx((1.2, 0.5))
    assert not followed.training and not followed.weight.requires_grad
    assert (decay_for(1 / 15, 15_000), decay_for(0.1, 5)) == pytest.approx((0.999, 0))

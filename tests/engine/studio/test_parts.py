import torch

from wsolstudio.engine.studio.bank import MOST_CHANNELS, Bank, Standard
from wsolstudio.engine.studio.candidates import Candidates, gather_candidates
from wsolstudio.engine.studio.crowds import waived_cues
from wsolstudio.engine.studio.fixes import Taste
from wsolstudio.engine.studio.judging import SIGN_WEIGHTS, calibrate
from wsolstudio.engine.studio.non_objects import non_objects, tag_symptoms
from wsolstudio.engine.studio.selection import pick_objects
from wsolstudio.extensions.proposals import Proposals
from wsolstudio.extensions.tensors import rect_masks


def picked(heat, patches, rects, scores):
    proposals = Proposals(rects, scores, rect_masks(rects, 16, 16))
    candidates = gather_candidates(torch.tensor([0]), heat[None], patches, patches, proposals)
    picks = pick_objects(candidates, Taste.default(1).priors(candidates), most=5, reach=4)
    return sorted(candidates.rects[0, picks.index[picks.valid]].tolist())


def scene(right_half_looks):
    heat, patches = torch.zeros(16, 16), torch.zeros(16, 16, 4)
    heat[4:12, 4:12] = 1
    patches[4:8, 4:8, 0] = patches[8:12, 4:8, 1] = 5
    patches[4:8, 8:12, right_half_looks[0]] = patches[8:12, 8:12, right_half_looks[1]] = 5
    return heat, patches


LEFT, RIGHT, BOTH = [0.25, 0.25, 0.5, 0.75], [0.5, 0.25, 0.75, 0.75], [0.25, 0.25, 0.75, 0.75]


def test_halves_that_look_alike_are_neighbours_and_halves_that_differ_are_parts():
    rects, scores = torch.tensor([LEFT, RIGHT, BOTH]), torch.tensor([0.95, 0.95, 0.8])
    assert picked(*scene((0, 1)), rects, scores) == [LEFT, RIGHT]
    assert picked(*scene((2, 3)), rects, scores) == [BOTH]


def test_a_tag_whose_pieces_look_alike_in_many_photos_comes_in_crowds():
    def bag(tag, right_half_looks):
        (heat, patches), rects = scene(right_half_looks), torch.tensor([LEFT, RIGHT, BOTH])
        proposals = Proposals(rects, torch.tensor([0.95, 0.95, 0.8]), rect_masks(rects, 16, 16))
        return gather_candidates(torch.tensor([tag]), heat[None], patches, patches, proposals)

    waived = waived_cues(Candidates.joined([bag(0, (0, 1))] * 20 + [bag(1, (2, 3))] * 20 + [bag(2, (0, 1))]), 4)
    assert waived.sum(1).tolist() == [3, 0, 0, 0]


def test_own_looks_are_every_channel_in_the_mask_and_none_round_it():
    (heat, patches), rects = scene((2, 3)), torch.tensor([BOTH])
    proposals = Proposals(rects, torch.ones(1), rect_masks(rects, 16, 16))
    candidates = gather_candidates(torch.tensor([0]), heat[None], patches, patches[..., :1], proposals)
    assert candidates.own_looks()[0, 0].tolist() == [1.25] * 4


def test_a_wide_backbones_channels_come_out_about_equally_strong():
    generator = torch.Generator().manual_seed(0)
    sources = torch.randn(4000, 500, generator=generator) / torch.arange(1, 501).sqrt()
    patches = sources @ torch.randn(500, 2 * MOST_CHANNELS, generator=generator)
    strengths = Standard.fit(patches)(patches[None])[0].std(0)
    assert strengths.shape == (MOST_CHANNELS,)
    assert 0.7 < strengths.min() < strengths.max() < 1.7


def test_without_proposals_the_heat_gives_the_box():
    [rect] = picked(*scene((0, 1)), torch.zeros(0, 4), torch.zeros(0))
    assert torch.allclose(torch.tensor(rect), torch.tensor(BOTH), atol=0.02)


def test_scores_move_toward_a_persons_verdicts_as_these_come_in():
    signs = torch.zeros(400, len(SIGN_WEIGHTS))
    signs[:, 0] = 1
    signs[:, 1] = -4
    correct = torch.arange(400) % 2 == 0
    none, few, many = (float((signs[0] @ calibrate(signs[:n], correct[:n])).sigmoid()) for n in (0, 10, 400))
    assert none > few > many
    assert abs(many - 0.5) < 0.06


def test_a_tag_of_chance_or_of_scenery_is_no_object():
    generator = torch.Generator().manual_seed(0)
    tagged = (torch.rand(300, 4, generator=generator) < 0.4).float()
    patches = torch.randn(300, 64, 8, generator=generator)
    behind = torch.where(torch.arange(64) < 32, 0.2, 1.5).expand(300, 64)
    patches[:, :32, :2] += 4 * tagged[:, None, :2]
    patches[:, 32:, 2] += 4 * tagged[:, None, 2]
    everywhere = torch.ones(300, 64, dtype=torch.bool)
    symptoms = tag_symptoms(
        Bank(patches.bfloat16(), everywhere, everywhere, tagged, torch.float32), behind, torch.eye(4, 8)
    )
    found = non_objects(["cat", "dog", "beach", "2019"], symptoms)
    assert found.keys() == {"beach", "2019"}
    assert "background" in found["beach"]

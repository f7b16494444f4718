import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wsolstudio.engine.ml_locnet.views import OUTLOOKS
from wsolstudio.engine.regions.pooling import GRID_CHANNELS, MOST_PROPOSALS, Pools
from wsolstudio.engine.regions.projection import CHANNELS, Projection
from wsolstudio.extensions.proposals import Proposals

MIDDLE = torch.tensor([[1 / 3, 1 / 3, 2 / 3, 2 / 3]])


def test_each_pool_is_the_mean_of_its_own_patches():
    patches = torch.randn(9, 9, CHANNELS)
    mask = torch.zeros(1, 9, 9)
    mask[0, 3:6, 3] = mask[0, 5, 3:6] = 1
    pools, inside = Pools(patches, Proposals(MIDDLE, torch.ones(1), mask)), mask[0] > 0
    frame = (patches[1:8, 1:8].sum((0, 1)) - patches[3:6, 3:6].sum((0, 1))) / 40
    assert torch.allclose(pools.inside[0], patches[inside].mean(0), atol=1e-5)
    assert torch.allclose(pools.rest[0], patches[~inside].mean(0), atol=1e-5)
    assert torch.allclose(pools.in_rect[0], patches[3:6, 3:6].mean((0, 1)), atol=1e-5)
    assert torch.allclose(pools.frame[0], frame, atol=1e-5)
    assert torch.allclose(pools.grid[0], patches[3:6, 3:6, :GRID_CHANNELS].flatten(), atol=1e-4)


def test_the_ring_holds_only_what_is_next_to_the_mask():
    patches = torch.full((9, 9, 1), 100.0)
    patches[1:8, 1:8], patches[3:6, 3:6] = 1, -100
    assert Pools(patches, Proposals(MIDDLE, torch.ones(1))).ring.item() == pytest.approx(1, abs=1e-3)


def test_what_looks_like_the_border_is_not_salient():
    patches = torch.tensor([1.0, 0]).repeat(9, 9, 1)
    patches[4, 4] = torch.tensor([0, 1.0])
    [[backdrop, thing]] = Pools(patches, Proposals(MIDDLE, torch.ones(1))).salient.tolist()
    assert backdrop == 0
    assert thing > 1


def test_of_too_many_proposals_the_surest_are_kept():
    scores = torch.linspace(0, 1, MOST_PROPOSALS + 5)
    pools = Pools(torch.zeros(4, 4, 1), Proposals(MIDDLE.expand(len(scores), 4), scores))
    assert pools.scores.tolist() == scores[5:].flip(0).tolist()


@given(st.floats(0, 0.99), st.floats(1e-6, 1), st.sampled_from([0.0, 1.0]), st.booleans())
def test_no_proposal_gives_nan(start, side, level, empty_mask):
    rects = torch.tensor([[start, start, start + side, start + side]]).clamp(max=1)
    proposals = Proposals(rects, torch.tensor([level]), torch.zeros(1, 4, 7) if empty_mask else None)
    pools = Pools(torch.full((4, 7, CHANNELS), level), proposals)
    assert pools.objectness.isfinite().all()
    for outlook in OUTLOOKS:
        assert outlook.describe(pools).isfinite().sum() == outlook.channels


@pytest.mark.parametrize("channels", [3, 500])
def test_any_backbone_is_projected_to_one_width_with_uncorrelated_channels(channels):
    torch.manual_seed(0)
    patches = torch.randn(900, channels) @ torch.randn(channels, channels) + 7
    projected = Projection.fit(patches)(patches)
    assert projected.shape == (900, CHANNELS)
    assert torch.allclose(projected[:, :3].T.corrcoef(), torch.eye(3), atol=1e-3)
    assert projected.mean(0).abs().max() < 1e-3


def test_features_that_never_vary_are_projected_to_zero():
    patches = torch.ones(50, 8)
    assert not Projection.fit(patches)(patches).any()

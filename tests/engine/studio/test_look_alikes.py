from dataclasses import fields

import pytest
import torch

from wsolstudio.core.picture import Picture
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.studio.candidates import LAYOUT_CELLS, Candidates
from wsolstudio.engine.studio.look_alikes import FOLDS, fold_of, learn_look_alikes

KING, QUEEN = torch.eye(16)[:2] * 3
PHOTO = Picture("a photo", None, 9, 9)


def costs_of_a_king_and_a_queen(counts, together, swapped_in_own_fold=False):
    """(tags, candidates) in a photo with both."""
    tags = torch.tensor([0] * counts[0] + [1] * counts[1])
    folds = torch.arange(len(tags)) % FOLDS
    looks = torch.stack([KING, QUEEN])[tags] + 0.3 * torch.randn(len(tags), 16, generator=torch.manual_seed(0))
    weights = torch.ones(len(tags))
    if swapped_in_own_fold:
        own = folds == fold_of(PHOTO)
        tags, weights = torch.where(own, 1 - tags, tags), weights + 100 * own
    tagged = torch.eye(2, dtype=torch.bool)[tags] | torch.tensor([together, False])
    alikes = learn_look_alikes(Objects.located(tags, tags, looks[:, :4], weights), looks, folds, tagged)
    parts = dict.fromkeys(field.name for field in fields(Candidates))
    both = {"tags": torch.arange(2), "looks": torch.stack([KING, QUEEN]).repeat(2, 1, 2)}
    return alikes.costs(PHOTO, Candidates(**parts | both | {"layout": torch.zeros(2, 2, 16 * LAYOUT_CELLS**2)}))


@pytest.mark.parametrize("swapped", [False, True])
def test_each_tag_pays_for_the_others_object_whatever_was_located_in_this_photo(swapped):
    costs = costs_of_a_king_and_a_queen((20, 20), together=False, swapped_in_own_fold=swapped)
    assert costs.diagonal().max() < 0.1
    assert costs.flip(1).diagonal().min() > 5


@pytest.mark.parametrize(("counts", "together"), [((20, 3), False), ((20, 20), True)])
def test_a_rare_tag_or_one_that_always_comes_with_another_has_no_rival(counts, together):
    assert not costs_of_a_king_and_a_queen(counts, together).any()

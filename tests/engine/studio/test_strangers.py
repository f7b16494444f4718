from dataclasses import fields

import pytest
import torch
import torch.nn.functional as F

from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.studio.candidates import LAYOUT_CELLS, Candidates
from wsolstudio.engine.studio.strangers import MOST_COST, learn_strangers

RACCOON, CAT = torch.eye(16)[:2] * 3


def costs(in_photo, raccoons=60, share_of_photos=1.0, boxed_cats=0, rejected=()):
    """Learned from that many raccoons, with a few cats taken for them. A second tag has no object."""
    looks = torch.stack([RACCOON] * raccoons + [CAT] * 3)
    looks += 0.3 * torch.randn(looks.shape, generator=torch.manual_seed(0))
    tags = torch.zeros(len(looks), dtype=torch.long)
    tagged = torch.stack([torch.arange(100) < 100 * share_of_photos, torch.ones(100, dtype=torch.bool)], 1)
    objects = Objects.located(tags, tags, looks[:, :4], torch.ones(len(tags)))
    boxed = raccoons + torch.arange(boxed_cats)
    strangers = learn_strangers(objects, looks, objects[boxed], looks[boxed], tagged)
    parts = dict.fromkeys(field.name for field in fields(Candidates)) | {
        "tags": torch.arange(2),
        "present": torch.ones(2, len(in_photo), dtype=torch.bool),
        "looks": F.pad(torch.stack(in_photo), (0, 1)).repeat(2, 1, 1),
        "layout": torch.zeros(2, len(in_photo), LAYOUT_CELLS**2),
    }
    barred = torch.tensor([place in rejected for place in range(len(in_photo))])
    own, other = strangers.costs(Candidates(**parts), barred).tolist()
    assert not any(other)
    return own


def test_a_cat_beside_a_raccoon_pays():
    assert costs([RACCOON, CAT]) == [0, MOST_COST]


def test_a_photos_only_object_is_believed_however_unusual():
    assert costs([CAT, CAT]) == [0, 0]
    assert costs([RACCOON, CAT], rejected=[0]) == [0, 0]


def test_one_box_on_a_cat_shows_that_cats_count():
    assert costs([RACCOON, CAT], boxed_cats=1) == [0, 0]


@pytest.mark.parametrize("collection", [{"raccoons": 10}, {"share_of_photos": 0.5}])
def test_nothing_is_strange_to_a_tag_with_few_objects_or_with_photos_that_lack_it(collection):
    assert costs([RACCOON, CAT], **collection) == [0, 0]

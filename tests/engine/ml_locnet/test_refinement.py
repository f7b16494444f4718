import torch

from wsolstudio.engine.cotraining.bags import Bags
from wsolstudio.engine.ml_locnet.refinement import schedule_for


def steps(photos, tags):
    present = torch.ones(photos, 1, dtype=torch.bool)
    return schedule_for(Bags((), torch.zeros(photos, 1, 4), present, present.expand(photos, tags))).steps


def test_many_tags_on_few_photos_are_trained_about_as_long_as_on_many():
    """With steps for the photos alone, phase two ends far below its own seeds."""
    assert steps(300, 20) >= 0.9 * steps(1500, 20) > steps(300, 3)

import torch

from wsolstudio.core.progress import Monitor
from wsolstudio.engine.studio.bank import Bank
from wsolstudio.engine.studio.telling import patch_logits, train_telling


def test_a_rare_tag_on_small_objects_is_learned():
    torch.manual_seed(0)
    photos, patches, channels, having = 600, 96, 64, 18
    features, tagged = torch.randn(photos, patches, channels), torch.zeros(photos, 1)
    features[:having, 0] += 0.7
    tagged[: having + 3] = 1
    real = torch.ones(photos, patches, dtype=torch.bool)
    bank = Bank(features.bfloat16(), real, real, tagged, torch.float32)
    head = train_telling(bank, (torch.arange(patches) > patches / 2).float().expand(photos, -1), Monitor())
    assert (patch_logits(bank, slice(having), *head)[:, 0].argmax(1) == 0).float().mean() > 0.9

"""`--method attention`: learning (section 3.2), localization, and detection (section 4.1)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from wsolstudio.engine.attention.network import AttentionNetwork, guidance_loss, logistic_loss
from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.cotraining.lesson import POSITIVE_IOU, prepare_lesson
from wsolstudio.engine.cotraining.rects import overlaps
from wsolstudio.engine.descent import descend
from wsolstudio.engine.regions.findings import Judgement
from wsolstudio.engine.regions.method import RegionMethod
from wsolstudio.engine.regions.pooling import Pools
from wsolstudio.engine.regions.projection import CHANNELS
from wsolstudio.engine.regions.sample import Sample

MOST_STEPS = 600
PHOTOS_A_STEP = 32
RATE = 1e-2
DECAY = 0.05
SCENE_SHARE = 0.4
RING_SHARE = 0.1


class Attention(RegionMethod):
    training_seconds = 20.0
    heads: AttentionNetwork

    def describe(self, pools: Pools) -> Sequence[Tensor]:
        """x: what sets the proposal apart from its surroundings, since a tag's usual scene predicts it too."""
        return [(pools.inside - RING_SHARE * pools.ring - SCENE_SHARE * pools.patches.mean((0, 1))) * pools.size]

    def new_heads(self) -> AttentionNetwork:
        return AttentionNetwork(CHANNELS, len(self.tags))

    def fit(self, sample: Sample, given: Objects) -> AttentionNetwork:
        network = self.new_heads().to(self.workshop.device)
        network.log_odds.copy_(sample.tag_shares.logit())
        [features] = sample.bags.inputs
        given_tags = prepare_lesson(sample.bags, given).labels
        numbers = torch.arange(len(self.tags), device=features.device)[:, None]

        def loss() -> Tensor:
            photos, objectness, tags = sample.draw(PHOTOS_A_STEP)
            attention, scores = network(features[photos], objectness)
            value = logistic_loss(scores, tags, sample.tag_shares)
            if len(given):
                on_object = (given_tags[photos, None] == numbers) & tags[..., None]
                value = value + guidance_loss(attention, on_object, sample.tag_shares)
            return value

        stage = "Training the attention network"
        descend(network, loss, sample.steps(MOST_STEPS), RATE, DECAY, self.workshop.monitor, stage)
        return network

    def judge(self, photo: Sample, with_rounds: bool) -> Judgement:
        [attention], [scores] = self.heads(photo.bags.inputs[0], photo.objectness)
        attention, presence = attention.T.cpu(), (scores + self.heads.log_odds).sigmoid().cpu()
        rects = photo.bags.rects[0].cpu()
        # Near-copies of one box split its attention, so its chance is theirs together.
        chances = (overlaps(rects[:, None], rects) >= POSITIVE_IOU).float() @ attention
        return Judgement(rects, attention * presence, chances.clamp(max=1), presence)

    def classify(self, patches: Tensor) -> Tensor:
        return self.heads.classifier(patches).sigmoid()

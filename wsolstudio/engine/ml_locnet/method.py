"""`--method ml-locnet`: algorithm 1."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from torch import Tensor, nn

from wsolstudio.engine.cotraining.bags import Objects
from wsolstudio.engine.cotraining.rounds import Schedule
from wsolstudio.engine.cotraining.view import Outputs, look, mean_outputs
from wsolstudio.engine.ml_locnet.refinement import as_one_view, new_retrained, new_views, refine, retrain, schedule_for
from wsolstudio.engine.ml_locnet.seeds import find_seeds
from wsolstudio.engine.ml_locnet.two_stream import TwoStream, class_shares, train_two_stream
from wsolstudio.engine.ml_locnet.views import OUTLOOKS
from wsolstudio.engine.reader import Links
from wsolstudio.engine.regions.findings import Judgement
from wsolstudio.engine.regions.method import RegionMethod
from wsolstudio.engine.regions.pooling import Pools
from wsolstudio.engine.regions.sample import Sample


class Heads(nn.Module):
    def __init__(self, tags: int, retrained: bool) -> None:
        super().__init__()
        self.two_stream = TwoStream(OUTLOOKS, tags)
        self.rounds = nn.ModuleList(new_views(OUTLOOKS, tags) for _ in range(Schedule.rounds))
        """The views after each round. The earlier ones are kept to show how they came to agree."""
        self.retrained = new_retrained(OUTLOOKS, tags) if retrained else None


class MlLocNet(RegionMethod):
    links_by_quality: ClassVar[Mapping[str, Sequence[Links]]] = {
        **RegionMethod.links_by_quality,
        "best": [Links("dinov2-s", "sam", patches) for patches in (768, 384, 1280)],
    }
    training_seconds = 50.0
    further_objects = 0.5
    heads: Heads

    def describe(self, pools: Pools) -> Sequence[Tensor]:
        return [outlook.describe(pools) for outlook in OUTLOOKS]

    def new_heads(self) -> Heads:
        return Heads(len(self.tags), retrained=self.settings.quality == "best")

    def fit(self, sample: Sample, given: Objects) -> Heads:
        heads, bags, monitor = self.new_heads(), sample.bags, self.workshop.monitor
        train_two_stream(heads.two_stream, sample, region_dropout=True, monitor=monitor)
        seeds = Objects.joined([find_seeds(heads.two_stream, sample, monitor), given])
        heads.rounds = refine(new_views(OUTLOOKS, len(self.tags)), bags, seeds, schedule_for(bags), monitor)
        if heads.retrained is not None:
            retrain(heads.retrained, list(heads.rounds[-1].children()), bags, given, monitor)
        return heads

    def judge(self, photo: Sample, with_rounds: bool) -> Judgement:
        heads = self.heads
        kept = heads.rounds if with_rounds else heads.rounds[-1:]
        rounds = [[_alone(outputs) for outputs in look(list(views.children()), photo.bags)] for views in kept]
        if heads.retrained is None:
            result = mean_outputs(rounds[-1])
        else:
            result = _alone(*look(heads.retrained, as_one_view(photo.bags)))
        presence = heads.two_stream.score(photo.bags.inputs, photo.objectness)[0].sum(1).clamp(max=1).cpu()
        return Judgement(result.rects, result.scores, result.scores, presence, rounds)

    def classify(self, patches: Tensor) -> Tensor:
        classes, _ = self.heads.two_stream([patches] * len(OUTLOOKS))
        return class_shares(classes).mT


def _alone(outputs: Outputs) -> Outputs:
    return Outputs(outputs.scores[0].cpu(), outputs.rects[0].cpu())

"""Heat from the tags, proposals prompted by the heat, cues and three views to choose among them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor

from wsolstudio.core.errors import StudioError
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example, Finding
from wsolstudio.core.wording import some_of
from wsolstudio.engine.cotraining.rects import overlaps
from wsolstudio.engine.method import Method
from wsolstudio.engine.reader import NOTHING_READABLE, Links
from wsolstudio.engine.regions.sample import as_shares, given_objects
from wsolstudio.engine.studio import findings
from wsolstudio.engine.studio.bank import joined_features
from wsolstudio.engine.studio.candidates import CUE_WEIGHTS, Candidates, gather_candidates
from wsolstudio.engine.studio.crowds import waived_cues
from wsolstudio.engine.studio.fixes import Taste, as_bags, corrected_contrast, learn_taste
from wsolstudio.engine.studio.heat import compete, relative
from wsolstudio.engine.studio.judging import SIGN_WEIGHTS, Judgement, calibrate, judge
from wsolstudio.engine.studio.look_alikes import fold_of, learn_look_alikes
from wsolstudio.engine.studio.non_objects import non_objects
from wsolstudio.engine.studio.phase_one import PhaseOne, learn_phase_one
from wsolstudio.engine.studio.strangers import learn_strangers
from wsolstudio.engine.studio.views import new_views, opinions, sure_objects, train_views, usual_best, verdict

SEEMS_PRESENT = 0.5
WORTH_A_LOOK = 0.01
WORTH_A_HINT = 0.2
MOST_GUESSES = 6
MOST_TRAINING_BAGS = 4000
REJECTED_IOU = 0.6


@dataclass(frozen=True)
class Glance:
    """What the features alone say of a photo."""

    patches: Tensor
    presence: Tensor
    tags: Tensor
    """Those that it has or, if it is untagged, may have."""
    heat: Tensor
    hints: Tensor


@dataclass(frozen=True)
class Sight:
    """A glance and the candidates that it leads to, without the patches, so that thousands fit in memory."""

    presence: Tensor
    heat: Tensor
    candidates: Candidates | None
    """None for an empty photo."""
    said: Tensor | None = None
    """The views' `opinions` of the candidates, once they are trained."""


class Studio(Method):
    links_by_quality: ClassVar[Mapping[str, Sequence[Links]]] = {
        "fast": [Links("dinov2-s", "segments")],
        "balanced": [Links("dinov2-s", "sam")],
        "best": [Links("dinov2-s", "sam"), Links("dinov2-b", "sam", patches=1024)],
    }
    gives_hints = True
    training_seconds = 50.0

    def __getstate__(self) -> dict[str, object]:
        """Another process sees its photos again, sooner than be sent every sight."""
        return vars(self) | {"_seen": {}}

    def train(self, examples: Sequence[Example]) -> None:
        tagged = torch.tensor([[tag in (example.tags or ()) for tag in self.tags] for example in examples])
        pictures = [example.picture for example in examples]
        self.phase_one = learn_phase_one(self.readers, pictures, tagged.float(), self.settings.seed)
        torch.manual_seed(self.settings.seed)  # Whether or not phase one came from the cache.
        self.non_objects = non_objects(self.tags, self.phase_one.tensors["symptoms"])
        given = given_objects(examples, self.tags, torch.device("cpu"))
        self._twins = _twins(self.tags, tagged, taught=set(given.tags.tolist()))
        if self._twins:
            self.workshop.monitor.note(
                "These tags are on exactly the photos of another, so their boxes may be swapped: "
                f"{some_of(list(self._twins))}. Box each on a photo, and localize again."
            )
        contrast = corrected_contrast(self.phase_one.contrast, given, lambda photo: self._patches(pictures[photo]))
        self.heat_weight, self.heat_bias = contrast.filters()

        self._seen = self._see_sample(examples)
        photos = [photo for photo, picture in enumerate(pictures) if picture.key in self._seen]
        parts = [part for photo in photos if (part := self._seen[pictures[photo].key].candidates)]
        bag_photos = [photo for photo, part in zip(photos, parts, strict=True) for _ in range(len(part))]
        candidates = Candidates.joined(parts)
        given = as_bags(given, bag_photos, candidates.tags)
        self.taste = learn_taste(candidates, given, len(self.tags))
        priors = self.taste.priors(candidates).masked_fill(
            torch.cat([self._barred(examples[photo], part) for photo, part in zip(photos, parts, strict=True)]), -50
        )
        self.rounds = train_views(
            candidates, priors, tagged[bag_photos], given, self.workshop.device, self.workshop.monitor
        )
        # Only now: views that were taught with these waived would take a card's pips for a crowd.
        self.taste = replace(self.taste, waived=waived_cues(candidates, len(self.tags)))
        # Asked of the whole sample at once, the views take a fraction of the time.
        said = opinions(self.rounds, candidates)
        scores = priors + verdict(said[-1])
        objects, index = sure_objects(candidates, scores, usual_best(candidates, scores))
        folds = torch.tensor([fold_of(pictures[photo]) for photo in bag_photos])[objects.photos]
        looks = candidates.own_looks(objects.photos, index)
        self.look_alikes = learn_look_alikes(objects, looks, folds, tagged)
        on_given = overlaps(candidates.rects[given.photos], given.rects[:, None]).argmax(1)
        self.strangers = learn_strangers(objects, looks, given, candidates.own_looks(given.photos, on_given), tagged)
        for photo, some in zip(photos, said.split([len(part) for part in parts], 2), strict=True):
            self._seen[pictures[photo].key] = replace(self._seen[pictures[photo].key], said=some)
        self.sign_weights = calibrate(*self._verdicts([examples[photo] for photo in photos]))

    def needs_proposals(self, example: Example) -> bool:
        return example.tags != frozenset()

    def hints(self, example: Example) -> Tensor:
        return self._glance(example).hints

    def locate(self, example: Example) -> Finding:
        sight = self._seen.pop(example.picture.key, None) or self._see(example)
        faults = findings.tag_faults(example, self.tags, sight.presence)
        if sight.candidates is None:
            return findings.unboxed(example, faults)
        candidates, heat = sight.candidates, sight.heat
        said = opinions(self.rounds, candidates) if sight.said is None else sight.said
        if example.tags is None:
            likely = sight.presence[candidates.tags] > SEEMS_PRESENT
            if not likely.any():
                return findings.unboxed(example, faults)
            candidates, heat, said = candidates[likely], heat[likely], said[:, :, likely]
        barred = self._barred(example, candidates)
        judgement = judge(candidates, self.taste, said, barred, self._costs(example.picture, candidates, barred))
        chances = judgement.chances(self.sign_weights)
        if example.tags is None:
            chances = chances * sight.presence[candidates.tags, None]
        evidence = findings.evidence_for(example.picture, self.tags, judgement, candidates.rects, heat)
        return findings.located(example, self.tags, judgement, chances, evidence, faults, self._twins)

    def detect(self, picture: Picture) -> Finding:
        sight = self._see(Example(picture, None))
        assert sight.candidates
        judgement = self._judge_freely(sight.candidates)
        chances = judgement.chances(self.sign_weights) * sight.presence[judgement.tags, None]
        rects = self.taste.adjusted(sight.candidates.rects, judgement.tags)
        return findings.detected(picture, self.tags, judgement, chances, rects)

    def tag_heat(self, picture: Picture) -> Tensor:
        return self._heat(self._patches(picture), slice(None)).clamp(0, 1)

    def state(self) -> dict[str, Tensor]:
        parts = {"phase one": self.phase_one.tensors, "taste": vars(self.taste), "views": self.rounds[-1].state_dict()}
        own = {"heat_weight": self.heat_weight, "heat_bias": self.heat_bias, "sign_weights": self.sign_weights}
        return own | {f"{part}/{name}": tensor for part, some in parts.items() for name, tensor in some.items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        def part(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): tensor for name, tensor in state.items() if name.startswith(prefix)}

        self.phase_one = PhaseOne(part("phase one/"))
        # Heads saved by 0.1.0 waive nothing, and have a weight for one more cue, which earned nothing.
        taste = replace(Taste.default(len(self.tags)), **part("taste/"))
        self.taste = replace(taste, cue_weights=taste.cue_weights[:, : len(CUE_WEIGHTS)])
        self.heat_weight, self.heat_bias = state["heat_weight"], state["heat_bias"]
        self.sign_weights = state["sign_weights"]
        views = new_views([state[f"views/{view}.body.1.weight"].shape[1] for view in range(3)], len(self.tags))
        views.load_state_dict(part("views/"))
        self.rounds = [views]

    def _patches(self, picture: Picture) -> Tensor:
        return self.phase_one.standard(joined_features(self.readers, picture))

    def _heat(self, patches: Tensor, tags: Tensor | slice) -> Tensor:
        return F.linear(patches, self.heat_weight[tags], self.heat_bias[tags]).permute(2, 0, 1)

    def _glance(self, example: Example) -> Glance:
        patches = self._patches(example.picture)
        presence = self.phase_one.presence(patches)
        if example.tags is None:
            tags = presence.argsort(descending=True)[: min(max(int((presence > WORTH_A_LOOK).sum()), 1), MOST_GUESSES)]
            trusted = presence[tags] >= presence.max().clamp(max=WORTH_A_HINT)
        else:
            tags = torch.tensor([tag in example.tags for tag in self.tags]).nonzero()[:, 0]
            trusted = torch.ones_like(tags, dtype=torch.bool)
        heat = self._heat(patches, tags)
        return Glance(patches, presence, tags, compete(heat, trusted), relative(heat[trusted]))

    def _see(self, example: Example) -> Sight:
        if example.tags == frozenset():
            return Sight(self.phase_one.presence(self._patches(example.picture)), torch.zeros(0), None)
        glance = self._glance(example)
        proposals = self.reader.proposals(example.picture, glance.hints)
        summary = self.phase_one.summary(glance.patches)
        candidates = gather_candidates(glance.tags, glance.heat, glance.patches, summary, proposals)
        return Sight(glance.presence, glance.heat, candidates)

    def _see_sample(self, examples: Sequence[Example]) -> dict[str, Sight]:
        """The photos that the views learn from, kept for when their boxes are chosen."""
        usable = sorted((example for example in examples if example.tags), key=lambda example: not example.decisions)
        bags = accumulate(len(example.tags or ()) for example in usable)
        usable = [example for example, count in zip(usable, bags, strict=True) if count <= MOST_TRAINING_BAGS]
        on_boxes = self.workshop.monitor.on_boxes
        # A run that finds its proposals cached is soon over, and until then the last run's boxes are the better ones.
        new = set(self.reader.lacking_proposals([example.picture for example in usable], hinted=True))
        seen = {}
        for example, sight in self.go_through(usable, self._see, "Finding proposals"):
            seen[example.picture.key] = sight
            if on_boxes and sight.candidates and example.picture in new:
                on_boxes(example.picture.key, findings.first_guesses(example.picture, self.tags, sight.candidates))
        if not seen:
            raise StudioError(NOTHING_READABLE)
        return seen

    def _decided(self, example: Example, candidates: Candidates, rects: Tensor, rejected: bool) -> Tensor:
        """(bags, n): how far each of (bags, n, 4) rects overlaps a box of its tag that was rejected, or confirmed."""
        most = torch.zeros(rects.shape[:2])
        for box in example.decisions:
            if box.tag in self.tags and box.state.confirmed != rejected:
                mine = candidates.tags == self.tags.index(box.tag)
                most = most.maximum(overlaps(rects, as_shares([box.rect], example.picture)) * mine[:, None])
        return most

    def _barred(self, example: Example, candidates: Candidates) -> Tensor:
        return self._decided(example, candidates, candidates.rects, rejected=True) > REJECTED_IOU

    def _costs(self, picture: Picture, candidates: Candidates, barred: Tensor) -> Tensor:
        return self.look_alikes.costs(picture, candidates) + self.strangers.costs(candidates, barred)

    def _judge_freely(self, candidates: Candidates, costs: Tensor | float = 0.0) -> Judgement:
        said = opinions(self.rounds[-1:], candidates)
        return judge(candidates, self.taste, said, torch.zeros_like(candidates.present), costs)

    def _verdicts(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The signs of the boxes that a person's decisions show to be right or wrong, and which they are."""
        signs, correct = [torch.zeros(0, len(SIGN_WEIGHTS))], [torch.zeros(0, dtype=torch.bool)]
        for example in examples:
            if example.decisions and (candidates := self._seen[example.picture.key].candidates):
                costs = self._costs(example.picture, candidates, self._barred(example, candidates))
                judgement = self._judge_freely(candidates, costs)
                on_object, on_rejected = (
                    self._decided(example, candidates, judgement.rects, no) for no in (False, True)
                )
                boxed = {box.tag for box in example.decisions if box.state.confirmed}
                settled = torch.tensor([example.reviewed and self.tags[tag] in boxed for tag in candidates.tags])
                known = judgement.valid & (settled[:, None] | (on_object >= MATCH_IOU) | (on_rejected > REJECTED_IOU))
                signs.append(judgement.signs[known])
                correct.append(on_object[known] >= MATCH_IOU)
        return torch.cat(signs), torch.cat(correct)


def _twins(tags: Sequence[str], tagged: Tensor, taught: set[int]) -> dict[str, str]:
    """For each tag that is on exactly the photos of another, that other. Only a person's boxes can tell them apart."""
    groups = defaultdict(list)
    for number, tag in enumerate(tags):
        if number not in taught:
            groups[tagged[:, number].numpy().tobytes()].append(tag)
    return {tag: group[place - 1] for group in groups.values() if len(group) > 1 for place, tag in enumerate(group)}

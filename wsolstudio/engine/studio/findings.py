"""From a judgement to what the person sees: boxes, the evidence for them, and the doubt in words."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torchvision.ops import nms

from wsolstudio.core.box import Box
from wsolstudio.core.geometry import ious
from wsolstudio.core.metrics import MATCH_IOU
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Evidence, Example, Finding
from wsolstudio.engine.cotraining.rects import in_pixels, mean_overlap, overlaps
from wsolstudio.engine.studio.candidates import Candidates
from wsolstudio.engine.studio.fixes import Taste
from wsolstudio.engine.studio.heat import relative
from wsolstudio.engine.studio.judging import Judgement
from wsolstudio.engine.studio.selection import pick_objects

FOUND = 0.05
"""A tag whose best box scores less is not found."""
FURTHER = 0.3
"""The score that a tag's other boxes need. At about half the usual F1, one more box neither gains nor loses."""
FAINT = 0.25
"""Nor is a tag found if its best box is this cool, where its usual object has 1."""
DETECTED = 0.002
RUNNER_UP = 0.3
"""The most that a candidate which was not picked can score, beside its tag's best box."""
RUNNER_UP_IOU = 0.4
FURTHER_RISK = 0.1
TAGGING_ERRORS = 0.1
TAG_FAULT = 0.3
PROPOSALS_SHOWN = 30
LEAST_SHOWN_PEAK = 0.6
"""So that the heat of a photo without its object looks faint, and not like bright noise."""
MOST_GUESSES = 8
GUESS_REACH = 2.0


def located(
    example: Example,
    tags: Sequence[str],
    judgement: Judgement,
    chances: Tensor,
    evidence: Sequence[Evidence],
    faults: Mapping[str, float],
    twins: Mapping[str, str],
) -> Finding:
    boxes, reasons, certainty = [], [], 1.0
    for bag, number in enumerate(judgement.tags.tolist()):
        tag, scores = tags[number], chances[bag].tolist()
        best = max(range(len(scores)), key=scores.__getitem__)
        found = scores[best] >= FOUND and float(judgement.sign("strength")[bag, best].exp()) >= FAINT
        kept = [pick for pick, score in enumerate(scores) if found and (pick == best or score >= FURTHER)]
        mine = [_box(example.picture, tag, judgement.rects[bag, pick], scores[pick]) for pick in kept]
        boxes += mine
        if confirmed := [box.rect for box in example.decisions if box.tag == tag and box.state.confirmed]:
            further = [box.score for box in mine if ious(box.rect, confirmed).max() < MATCH_IOU]
            if further and not example.reviewed:
                certainty *= min(further)
                reasons.append(f"There may be more of “{tag}” than you have boxed.")
            continue
        unsure = [min(score, 1 - score) for pick, score in enumerate(scores) if pick != best]
        certainty *= scores[best] * found * (1 - FURTHER_RISK * min(sum(unsure), 1)) * (0.5 if tag in twins else 1)
        reasons += _reasons(tag, judgement, bag, best, scores) if found else [f"“{tag}” was not found."]
        if tag in twins:
            reasons.append(f"“{tag}” and “{twins[tag]}” are on the same photos, so their boxes may be swapped.")
    reasons += unboxed(example, faults).reasons
    boxes.sort(key=lambda box: -box.score)
    return Finding(example.picture.key, tuple(boxes), tuple(evidence), 1 - certainty, tuple(reasons), faults)


def unboxed(example: Example, faults: Mapping[str, float]) -> Finding:
    """Of a photo that is said to be empty, or is untagged and seems so."""
    missing = {tag: fault for tag, fault in faults.items() if tag not in (example.tags or ())}
    reasons = tuple(f"It seems to show “{tag}”, which it is not tagged with." for tag in missing)
    return Finding(example.picture.key, (), (), max(missing.values(), default=0), reasons, faults)


def detected(picture: Picture, tags: Sequence[str], judgement: Judgement, chances: Tensor, rects: Tensor) -> Finding:
    """The picks and, with low scores, the wholes and parts that lost to them. `rects` are the candidates'."""
    boxes = []
    for bag, number in enumerate(judgement.tags.tolist()):
        scores, picked = judgement.scores[bag], judgement.rects[bag, judgement.valid[bag]]
        apart = (overlaps(rects[bag, :, None], picked) < MATCH_IOU).all(1)
        losers = RUNNER_UP * chances[bag].max() * ((scores - scores.max()) / 3).exp() * apart
        distinct = nms(rects[bag], losers, RUNNER_UP_IOU)
        found = zip([*judgement.rects[bag], *rects[bag, distinct]], [*chances[bag], *losers[distinct]], strict=True)
        boxes += [_box(picture, tags[number], rect, float(score)) for rect, score in found if score > DETECTED]
    return Finding(picture.key, tuple(sorted(boxes, key=lambda box: -box.score)))


def first_guesses(picture: Picture, tags: Sequence[str], candidates: Candidates) -> list[Box]:
    """The boxes that the cues alone choose, to be shown while the views are still to be trained."""
    picks = pick_objects(candidates, Taste.default(len(tags)).priors(candidates), MOST_GUESSES, GUESS_REACH)
    return [
        _box(picture, tags[int(candidates.tags[bag])], candidates.rects[bag, picks.index[bag, pick]], float(share))
        for (bag, pick), share in zip(picks.valid.nonzero(), _as_share(picks.merit[picks.valid]), strict=True)
    ]


def tag_faults(example: Example, tags: Sequence[str], presence: Tensor) -> dict[str, float]:
    if example.tags is None:
        return {}
    settled = {box.tag for box in example.decisions if box.state.confirmed}
    against = (torch.tensor([tag in example.tags for tag in tags]).float() - presence).abs()
    # Bayes' rule: the model must be sure to outweigh the person who tagged the photo.
    faults = against * TAGGING_ERRORS / (against * TAGGING_ERRORS + (1 - against) * (1 - TAGGING_ERRORS))
    return {
        tag: odds for tag, odds in zip(tags, faults.tolist(), strict=True) if odds > TAG_FAULT and tag not in settled
    }


def evidence_for(
    picture: Picture, tags: Sequence[str], judgement: Judgement, rects: Tensor, heat: Tensor
) -> list[Evidence]:
    """`rects` are the candidates'."""
    pixels = rects * in_pixels(picture)
    maps = (255 * relative(heat, LEAST_SHOWN_PEAK)).round().to(torch.uint8).numpy()
    shown = []
    for bag, number in enumerate(judgement.tags.tolist()):
        scores, order = judgement.scores[bag].topk(min(PROPOSALS_SHOWN, int(judgement.scores[bag].isfinite().sum())))
        view_scores, view_choices = judgement.view_scores[:, :, bag].max(2)
        views = torch.cat([pixels[bag, view_choices], _as_share(view_scores)[..., None]], 2)
        proposals = torch.cat([pixels[bag, order], _as_share(scores)[:, None]], 1)
        agreement = float(mean_overlap(views[-1, :, :4]))
        shown.append(Evidence(tags[number], maps[bag], proposals.numpy(), views.numpy(), agreement))
    return shown


def _reasons(tag: str, judgement: Judgement, bag: int, best: int, scores: Sequence[float]) -> list[str]:
    def sign(name: str) -> float:
        return float(judgement.sign(name)[bag, best])

    unsure_others = any(pick != best and 0.15 < score < 0.6 for pick, score in enumerate(scores))
    reasons = {
        f"The views disagree on where “{tag}” is.": sign("agreement") < 0.6,
        f"A larger or smaller box for “{tag}” scores nearly as well.": math.exp(sign("lead")) < 0.55,
        f"The box for “{tag}” looks less like it than usual.": math.exp(sign("strength")) < 0.5,
        f"Another tag claims the box for “{tag}”.": sign("claimed") > 0.3,
        f"It is unclear how many of “{tag}” there are.": unsure_others,
    }
    named = [reason for reason, holds in reasons.items() if holds]
    return named or [f"No proposal fits “{tag}” well."] * (scores[best] < 0.6)


def _as_share(logarithms: Tensor) -> Tensor:
    """A score is the product of many shares; its root spreads over 0 to 1 as one share does."""
    return (logarithms / 6).exp().clamp(max=1)


def _box(picture: Picture, tag: str, shares: Tensor, score: float) -> Box:
    x0, y0, x1, y1 = (shares * in_pixels(picture)).tolist()
    return Box(tag, (x0, y0, x1, y1), score)

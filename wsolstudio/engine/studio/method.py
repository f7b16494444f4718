"""Heat from the tags, masks prompted by the heat, and the masks that explain it."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from wsolstudio.core.box import Box
from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Evidence, Example, Finding
from wsolstudio.engine.method import Method
from wsolstudio.engine.reader import Links
from wsolstudio.engine.studio.bank import load_bank
from wsolstudio.engine.studio.heat import TOP_PATCHES, HeatHead, train_heat


class Studio(Method):
    links_by_quality: ClassVar[Mapping[str, Links]] = {
        "fast": Links("dinov2-s", "segments"),
        "balanced": Links("dinov2-s", "sam"),
        "best": Links("dinov2-b", "sam"),
    }
    gives_hints = True
    training_seconds = 15.0

    def train(self, examples: Sequence[Example]) -> None:
        self.heat = train_heat(load_bank(self.reader, examples, self.tags), self.workshop)

    def prepare(self, examples: Sequence[Example]) -> list[Picture]:
        by_key = {example.picture.key: example for example in examples}
        wanted = [example.picture for example in examples if example.tags != frozenset()]
        found = self.reader.cache_proposals(wanted, lambda picture: self._hints(by_key[picture.key])[1])
        return found + [example.picture for example in examples if example.tags == frozenset()]

    def _hints(self, example: Example) -> tuple[list[int], Tensor, Tensor]:
        logits = self.heat(self.reader.features(example.picture)).flatten(1)
        likely = logits.topk(TOP_PATCHES).values.mean(1).sigmoid()
        tags = [i for i, tag in enumerate(self.tags) if (tag in example.tags if example.tags else likely[i] > 0.5)]
        tags = tags or [int(likely.argmax())]
        heat = self.heat(self.reader.features(example.picture))[tags]
        heat = heat - heat.amin((1, 2), keepdim=True)
        return tags, (heat / heat.amax((1, 2), keepdim=True).clamp(min=1e-6) - 0.3).clamp(min=0) / 0.7, likely

    def locate(self, example: Example) -> Finding:
        picture = example.picture
        if example.tags == frozenset():
            return Finding(picture.key, ())
        tags, hints, likely = self._hints(example)
        proposals = self.reader.proposals(picture, hints)
        assert proposals.masks is not None
        rects = proposals.rects * torch.tensor([picture.width, picture.height] * 2)
        boxes, evidence = [], []
        for tag, hint in zip(tags, hints, strict=True):
            hot = ((hint - 0.2) / 0.4).clamp(0, 1)
            inside = (proposals.masks * hot).sum((1, 2))
            scores = inside**2 / (proposals.masks.sum((1, 2)) * hot.sum()).clamp(min=1e-6) * proposals.scores
            ranked = torch.cat([rects, scores[:, None]], 1)[scores.argsort(descending=True)[:40]].numpy()
            boxes += [Box(self.tags[tag], tuple(row[:4].tolist()), float(row[4] * likely[tag])) for row in ranked[:1]]
            evidence.append(
                Evidence(self.tags[tag], (hint * 255).byte().numpy(), ranked, np.zeros((0, 3, 5), np.float32), 1)
            )
        boxes.sort(key=lambda box: -box.score)
        return Finding(picture.key, tuple(boxes), tuple(evidence), 1 - min((box.score for box in boxes), default=0))

    def detect(self, picture: Picture) -> Finding:
        return self.locate(Example(picture, None))

    def tag_heat(self, picture: Picture) -> Tensor:
        return self.heat(self.reader.features(picture)).sigmoid()

    def state(self) -> dict[str, Tensor]:
        return dict(self.heat.state_dict())

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.heat = HeatHead(state["weight"], state["bias"])

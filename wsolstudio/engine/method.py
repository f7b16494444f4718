"""What a method is: a choice of links, and heads that are trained on what those links give."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

from torch import Tensor

from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example, Finding, Settings
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.engine.workshop import Workshop
from wsolstudio.extensions.model import Model


class Method(ABC):
    """`locate`, `detect` and `tag_heat` are called from several threads at once, without gradients."""

    links_by_quality: ClassVar[Mapping[str, Sequence[Links]]]
    """The first gives the grid of patches and the proposals. Any others only add their features."""
    gives_hints: ClassVar[bool] = False
    """Whether it tells the proposal source where it expects the objects."""
    training_seconds: ClassVar[float] = 60.0
    """About what the heads take on one core for the largest training sample, for the estimate before a run."""

    def __init__(
        self, workshop: Workshop, settings: Settings, tags: Sequence[str], links: Sequence[Links] = ()
    ) -> None:
        """`links` take the place of the quality's own, for heads that were trained on them."""
        self.workshop = workshop
        self.settings = settings
        self.tags = list(tags)
        self.readers = [
            Reader(workshop, Links(settings.backbone or one.backbone, settings.proposals or one.proposals, one.patches))
            for one in links or self.links_by_quality[settings.quality]
        ]
        self.reader = self.readers[0]
        self.non_objects: dict[str, str] = {}
        """As `Outcome.non_objects`, once trained."""

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> None:
        """Train on a sample of bounded size, whose features are cached and whose tags are known.

        Torch's generator has been seeded.
        """

    def cache_features(self, pictures: Sequence[Picture]) -> Sequence[Picture]:
        """Returns the photos that could be read."""
        for reader in self.readers:
            pictures = reader.cache_features(pictures)
        return pictures

    def go_through[R](
        self, examples: Sequence[Example], work: Callable[[Example], R], stage: str
    ) -> Iterator[tuple[Example, R]]:
        """`work` on each photo that can be read, once the cache holds its features and proposals.

        `work` may be sent to other processes, and the method with it.
        """
        return self.workshop.go_through(examples, self.models_for(examples), self._fill, work, stage)

    def models_for(self, examples: Sequence[Example]) -> list[type[Model]]:
        """Those that some photo has yet to go through. What is cached is kept from eviction from here on."""
        examples = [example for example in examples if self.workshop.is_readable(example.picture)]
        pictures = [example.picture for example in examples]
        lacking: list[tuple[type[Model], list[Picture]]] = [
            *((reader.backbone, reader.lacking_features(pictures)) for reader in self.readers),
            (self.reader.source, self.reader.lacking_proposals(self._searched(examples), self.gives_hints)),
        ]
        return list(dict.fromkeys(kind for kind, photos in lacking if photos))

    def needs_proposals(self, example: Example) -> bool:
        return True

    def hints(self, example: Example) -> Tensor:
        """If it `gives_hints`: (tags, rows, columns) from 0 to 1."""
        raise NotImplementedError

    @abstractmethod
    def locate(self, example: Example) -> Finding:
        """The boxes of a photo's own tags; for an untagged photo, of the tags that it seems to show."""

    @abstractmethod
    def detect(self, picture: Picture) -> Finding:
        """Every box that counts toward AP, low scores too."""

    @abstractmethod
    def tag_heat(self, picture: Picture) -> Tensor:
        """(tags, rows, columns) from 0 to 1: how much each patch looks like each tag. Needs only the features."""

    @abstractmethod
    def state(self) -> dict[str, Tensor]:
        """The trained heads."""

    @abstractmethod
    def restore(self, state: Mapping[str, Tensor]) -> None:
        """Take up heads that `state` gave."""

    def _searched(self, examples: Sequence[Example]) -> list[Picture]:
        return [example.picture for example in examples if self.needs_proposals(example)]

    def _fill(self, batch: Sequence[Example]) -> None:
        by_picture = {example.picture: example for example in batch}
        for reader in self.readers:
            reader.fill_features(list(by_picture))
        hinter = (lambda picture: self.hints(by_picture[picture])) if self.gives_hints else None
        self.reader.fill_proposals(self._searched(batch), hinter)

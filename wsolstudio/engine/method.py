"""What a method is: a choice of links, and heads that are trained on what those links give."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from torch import Tensor

from wsolstudio.core.picture import Picture
from wsolstudio.core.run import Example, Finding, Settings
from wsolstudio.engine.reader import Links, Reader
from wsolstudio.engine.workshop import Workshop


class Method(ABC):
    """`locate`, `detect` and `tag_heat` are called from several threads at once, without gradients."""

    links_by_quality: ClassVar[Mapping[str, Links]]
    gives_hints: ClassVar[bool] = False
    """Whether it tells the proposal source where it expects the objects."""
    training_seconds: ClassVar[float] = 60.0
    """About what the heads take on one core for the largest training sample, for the estimate before a run."""

    def __init__(self, workshop: Workshop, settings: Settings, tags: Sequence[str]) -> None:
        self.workshop = workshop
        self.settings = settings
        self.tags = list(tags)
        links = self.links_by_quality[settings.quality]
        self.reader = Reader(
            workshop, Links(settings.backbone or links.backbone, settings.proposals or links.proposals, links.patches)
        )
        self.non_objects: dict[str, str] = {}
        """As `Outcome.non_objects`, once trained."""

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> None:
        """Train on a sample of bounded size, whose features are cached and whose tags are known.

        Torch's generator has been seeded.
        """

    def prepare(self, examples: Sequence[Example]) -> list[Picture]:
        """Cache what `locate` and `detect` need beyond the features. Returns the photos that could be read."""
        return self.reader.cache_proposals([example.picture for example in examples])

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

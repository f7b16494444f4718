"""What the backbones that come from timm share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.backbone import Backbone
from wsolstudio.extensions.model import Pixels
from wsolstudio.extensions.tensors import model_input


class TimmBackbone(Backbone):
    options: ClassVar[dict[str, Any]] = {}
    stride: ClassVar[int]
    """The side of a patch, in pixels."""

    def __init__(self, device: torch.device, dtype: torch.dtype, monitor: Monitor) -> None:
        import timm

        super().__init__(device, dtype, monitor)
        [weights] = self.weights
        try:
            state = load_file(weights.fetch(monitor) / "model.safetensors")
        except SafetensorError as error:
            raise weights.unreadable(error) from error
        # On the meta device no time goes into random weights that are about to be replaced.
        with torch.device("meta"):
            network = timm.create_model(weights.repo.removeprefix("timm/"), **self.options)
        network.load_state_dict(state, assign=True)
        self.network = self.trim(network).eval().to(device, dtype)

    def encode(self, pixels: Pixels, rows: int, columns: int) -> Tensor:
        return self.encode_batch([pixels], rows, columns)[0]

    def encode_batch(self, photos: Sequence[Pixels], rows: int, columns: int) -> Tensor:
        images = model_input(photos, columns * self.stride, rows * self.stride, self.device, self.dtype)
        return self.forward(images).reshape(len(photos), rows, columns, -1)

    @abstractmethod
    def forward(self, images: Tensor) -> Tensor:
        """Each image's patches, row by row, with the channels last."""

    def trim(self, network: Any) -> Any:
        """The part of the network that is used."""
        return network

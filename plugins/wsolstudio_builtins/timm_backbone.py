"""What the backbones that come from timm share."""

from typing import Any, ClassVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from wsolstudio.core.progress import Monitor
from wsolstudio.extensions.backbone import Backbone


class TimmBackbone(Backbone):
    options: ClassVar[dict[str, Any]] = {}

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

    def trim(self, network: Any) -> Any:
        """The part of the network that is used."""
        return network

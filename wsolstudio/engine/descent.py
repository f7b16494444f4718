"""The loop that trains a head."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from wsolstudio.core.progress import Monitor

WARM_UP = 0.1
PLOT_EVERY = 10


def descend(
    head: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, decay: float, monitor: Monitor, stage: str
) -> None:
    """AdamW on a new mini-batch's `loss` at each step, at a rate that rises to `rate` and falls to nothing.

    Leaves the head in evaluation mode.
    """
    optimizer = torch.optim.AdamW(head.parameters(), rate, weight_decay=decay, fused=True)
    recent = []
    head.train()
    for step in monitor.track(range(steps), stage, steps):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / (WARM_UP * steps), 1 - step / steps)
        with torch.enable_grad():
            value = loss()
            value.backward()
        optimizer.step()
        optimizer.zero_grad()
        recent.append(value.detach())
        if len(recent) == PLOT_EVERY:
            monitor.plot(loss=float(torch.stack(recent).mean()))
            recent.clear()
    head.eval()

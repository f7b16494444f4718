"""Fits a handful of numbers to convergence."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

ITERATIONS = 40


def fit(parameters: Sequence[Tensor], loss: Callable[[], Tensor]) -> None:
    optimizer = torch.optim.LBFGS(parameters, max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        value = loss()
        value.backward()
        return value

    optimizer.step(step)

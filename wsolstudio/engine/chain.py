"""Runs any method from photos to findings."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from wsolstudio.core.errors import StudioError
from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Example, Finding, Outcome, Settings
from wsolstudio.engine import cache
from wsolstudio.engine.devices import memory_explained
from wsolstudio.engine.heads_file import load_heads, method_class, save_heads
from wsolstudio.engine.method import Method
from wsolstudio.engine.reader import NOTHING_READABLE
from wsolstudio.engine.sampling import training_sample
from wsolstudio.engine.signature import signature
from wsolstudio.engine.workshop import Workshop


def localize(
    examples: Sequence[Example], settings: Settings, heads: Path, project_id: str, monitor: Monitor
) -> Outcome:
    """Train on the tags, write the heads, and find each photo's boxes as the findings are read."""
    tags = sorted({tag for example in examples for tag in example.tags or ()})
    if not tags:
        raise StudioError("No photo has an object tag, so there is nothing to look for. Tag some photos first.")
    method = method_class(settings)(Workshop(settings.device, monitor, project_id), settings, tags)

    def steps() -> Generator[Finding | None]:
        with _working(method, len(examples)):
            sample = training_sample(examples, settings.seed)
            readable = set(method.cache_features([example.picture for example in sample]))
            sample = [example for example in sample if example.picture in readable]
            if not any(example.tags for example in sample):
                raise StudioError(NOTHING_READABLE)
            method.workshop.expect(method.models_for(sample))
            torch.manual_seed(settings.seed)
            method.train(sample)
            save_heads(method, heads)
            yield None
            yield from _findings(method, examples, method.locate)

    # One generator holds the cache from the first photo to the last finding; its first step is the training.
    findings = steps()
    next(findings)
    return Outcome((finding for finding in findings if finding), method.non_objects)


def detect(pictures: Sequence[Picture], heads: Path, device: str, monitor: Monitor) -> Iterator[Finding]:
    method = load_heads(heads, device, monitor)
    with _working(method, len(pictures)):
        yield from _findings(method, [Example(picture, None) for picture in pictures], partial(_detect, method))


@contextmanager
def _working(method: Method, photos: int) -> Iterator[None]:
    with cache.in_use(), memory_explained(), method.workshop.crewed(photos):
        yield


def _findings(method: Method, examples: Sequence[Example], find: Callable[[Example], Finding]) -> Iterator[Finding]:
    on_boxes = method.workshop.monitor.on_boxes
    for _, finding in method.go_through(examples, partial(_signed, method, find), "Finding the boxes"):
        if on_boxes:
            on_boxes(finding.key, finding.boxes)
        yield finding


def _detect(method: Method, example: Example) -> Finding:
    return method.detect(example.picture)


def _signed(method: Method, find: Callable[[Example], Finding], example: Example) -> Finding:
    return replace(find(example), signature=signature(method.reader.features(example.picture)))

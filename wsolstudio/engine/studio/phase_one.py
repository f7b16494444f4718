"""All that is learned from the tags alone. It is cached, so that a run after some fixes need not learn it again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wsolstudio.core.picture import Picture
from wsolstudio.core.progress import Monitor
from wsolstudio.engine import cache
from wsolstudio.engine.reader import Reader
from wsolstudio.engine.studio.background import backgroundness
from wsolstudio.engine.studio.bank import Bank, Standard, load_bank
from wsolstudio.engine.studio.fitting import fit
from wsolstudio.engine.studio.heat import Contrast, measure_contrast
from wsolstudio.engine.studio.non_objects import tag_symptoms
from wsolstudio.engine.studio.telling import patch_logits, top_means, train_telling

VERSION = 8
"""Part of the cache's key: raise it with any change to what is learned here."""
SUMMARY_CHANNELS = 32
PRESENCE_PULL = 1.0


@dataclass(frozen=True)
class PhaseOne:
    """Plain tensors on the CPU, under the names in which they are cached and saved."""

    tensors: Mapping[str, Tensor]

    @property
    def standard(self) -> Standard:
        return Standard(*(self.tensors[name] for name in ("mean", "scale", "axes")))

    @property
    def contrast(self) -> Contrast:
        return Contrast(*(self.tensors[name] for name in ("objects", "surroundings", "covariance")))

    def summary(self, patches: Tensor) -> Tensor:
        """The few channels that vary most, for the views that look at layout."""
        return patches @ self.tensors["summary_axes"]

    def presence(self, patches: Tensor) -> Tensor:
        """(tags,): how likely the photo is to show each."""
        maps = F.linear(patches.flatten(0, 1), self.tensors["probe_weight"], self.tensors["probe_bias"])
        signs = _signs(*maps.T.chunk(2))
        return (signs @ self.tensors["presence_weight"] + self.tensors["presence_bias"]).sigmoid()


def learn_phase_one(readers: Sequence[Reader], pictures: Sequence[Picture], tagged: Tensor, seed: int) -> PhaseOne:
    photos = VERSION, seed, [reader.features_path(picture).name for reader in readers for picture in pictures]

    def learn() -> dict[str, Tensor]:
        monitor = readers[0].workshop.monitor
        bank, standard = load_bank(readers, pictures, tagged)
        monitor.report("Learning the background")
        # It owes nothing to the tags, so it outlasts a change to them.
        behind = _cached(lambda: {"behind": backgroundness(bank)}, "studio background", photos)["behind"]
        torch.manual_seed(seed)  # Whether or not that came from the cache.
        return vars(standard) | _learn_tags(bank, behind.to(bank.patches.device), monitor)

    return PhaseOne(_cached(learn, "studio phase one", photos, tagged.shape, tagged.nonzero().tolist()))


def _cached(learn: Callable[[], Mapping[str, Tensor]], *depends_on: object) -> dict[str, Tensor]:
    path = cache.entry_path(*depends_on)
    arrays = cache.read(path) if cache.claim(path) else None
    if arrays is None:
        arrays = {name: tensor.cpu().contiguous().numpy() for name, tensor in learn().items()}
        cache.write(path, arrays)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _learn_tags(bank: Bank, behind: Tensor, monitor: Monitor) -> dict[str, Tensor]:
    telling = train_telling(bank, behind, monitor)
    monitor.report("Spreading the heat")
    contrast = measure_contrast(bank, behind, *telling)
    weight, bias = (torch.cat([a, b.to(a.device)]) for a, b in zip(telling, contrast.filters(), strict=True))
    presence_weight, presence_bias = _learn_presence(bank, weight, bias)
    variances, axes = (part[..., -SUMMARY_CHANNELS:] for part in torch.linalg.eigh(contrast.covariance))
    return {
        **vars(contrast),
        "summary_axes": axes / variances.clamp(min=1e-3) ** 0.25,
        "probe_weight": weight,
        "probe_bias": bias,
        "presence_weight": presence_weight,
        "presence_bias": presence_bias,
        "symptoms": tag_symptoms(bank, behind, weight.chunk(2)[0]),
    }


def _signs(logits: Tensor, heat: Tensor) -> Tensor:
    """(..., tags, 6) from (..., tags, patches) maps."""
    return torch.cat([top_means(logits), 4 * top_means(heat)], -1)


def _learn_presence(bank: Bank, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    """A logistic regression that all tags share, but for a bias: too small to learn a wrong tag by heart."""
    signs = bank.per_photo(lambda some: _signs(*patch_logits(bank, some, weight, bias).chunk(2, 1))).cpu()
    tagged = bank.tagged.cpu()
    usual = torch.tensor([0.3] * 3 + [0.0] * 3)
    mix, shift, shifts = nn.Parameter(usual.clone()), nn.Parameter(torch.zeros(1)), nn.Parameter(tagged[0] * 0)

    def loss() -> Tensor:
        misfit = F.binary_cross_entropy_with_logits(signs @ mix + shift + shifts, tagged, reduction="sum")
        return misfit + PRESENCE_PULL * (
            10 * (mix - usual).square().sum() + shifts.square().sum() + shift.square().sum() / 10
        )

    fit([mix, shift, shifts], loss)
    return mix.detach(), (shift + shifts).detach()

"""Brings every mode and colour profile to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageCms

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)


def to_srgb(image: Image.Image, samples: ArrayLike | None = None) -> Image.Image:
    """`samples` are its colours in more than 8 bits, if they are to be used in place of its own."""
    profile = colour_profile(image)
    if samples is not None or image.mode.startswith(("I", "F")):
        image = _to_eight_bits(np.asarray(image) if samples is None else samples, image.mode == "F")
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def colour_profile(image: Image.Image) -> bytes:
    """Empty if the colours are sRGB already, or the profile is of no use."""
    profile = image.info.get("icc_profile")
    return profile if isinstance(profile, bytes) and _needs_converting(profile) else b""


@lru_cache(maxsize=16)
def _needs_converting(profile: bytes) -> bool:
    try:
        description = ImageCms.getProfileDescription(io.BytesIO(profile)).lower()
    except ImageCms.PyCMSError:
        return False
    return "srgb" not in description or "linear" in description


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        # Without its one-pixel cache, a transform can be shared between threads.
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except ImageCms.PyCMSError:  # A profile for another mode, as is left behind by a conversion to grey.
        return None


def _to_eight_bits(samples: ArrayLike, floating: bool) -> Image.Image:
    """Sensors put 10, 12 or 14 bits into 16, so white is the top of the least depth that holds every value."""
    values = np.nan_to_num(np.asarray(samples, dtype=np.float32), posinf=0, neginf=0)
    black, brightest = min(float(values.min()), 0.0), float(values.max())
    depths = (1, *_SENSOR_DEPTHS) if floating else _SENSOR_DEPTHS
    white = next((2**bits - 1 for bits in depths if brightest < 2**bits), brightest)
    return Image.fromarray(((values - black) * (255 / (white - black))).clip(0, 255).round().astype(np.uint8))

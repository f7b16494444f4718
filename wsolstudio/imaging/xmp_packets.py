"""XMP where Pillow does not look for it, at the places that part 3 of the XMP specification gives."""

from pathlib import Path

from wsolstudio.imaging.iso_boxes import spans

MAX_XMP_BYTES = 32 * 2**20

_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_GIF_START, _GIF_END = b"!\xff\x0bXMP DataXMP", b"\x01\xff\xfe"


def xmp_in_blocks(path: Path) -> bytes:
    """Of an MP4, MOV, CR3 or JPEG 2000 file. Empty for any other."""
    with path.open("rb") as file:

        def read(start: int, end: int) -> bytes:
            file.seek(start)
            return file.read(min(end - start, MAX_XMP_BYTES + 1))

        blocks = list(spans(read, 0, path.stat().st_size))
        for name, start, end in blocks:
            if name == b"uuid" and end - start >= len(_UUID) and read(start, start + len(_UUID)) == _UUID:
                return read(start + len(_UUID), end)
        for parent in (b"moov", b"udta"):  # QuickTime's own place.
            blocks = [child for name, start, end in blocks if name == parent for child in spans(read, start, end)]
        return next((read(start, end) for name, start, end in blocks if name == b"XMP_"), b"")


def xmp_in_gif(path: Path) -> bytes:
    return path.read_bytes().partition(_GIF_START)[2].partition(_GIF_END)[0]

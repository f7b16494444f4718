"""The coded pictures in a HEIC or AVIF file, found without decoding them.

Decoding takes a second a photo, and its result may change with the decoder's version, so neither suits a key.
The layout is that of ISO/IEC 14496-12: `iinf` lists the items, `iloc` says where they are, and `ipco` how to show them.
"""

import io
from collections.abc import Iterator

from wsolstudio.imaging.iso_boxes import spans

_CODED = (b"hvc1", b"av01", b"grid")
_GEOMETRY = (b"irot", b"imir", b"clap")


def coded_parts(data: bytes) -> list[memoryview]:
    """Empty if the file holds no still picture of a known kind. Raises ValueError if it is cut short."""
    view = memoryview(data)
    meta = dict(_boxes(dict(_boxes(view)).get(b"meta", view[:0])[4:]))
    if not {b"iinf", b"iloc", b"iprp"} <= meta.keys():
        return []
    coded = set(_coded_items(meta[b"iinf"]))
    parts, total = [], 0
    for item, inline, start, length in sorted(_extents(meta[b"iloc"]), key=lambda extent: extent[0]):
        if item in coded:
            store = meta.get(b"idat", view[:0]) if inline else view
            total += length or len(store)
            if start + length > len(store) or total > 2 * len(data):
                raise ValueError("it is cut short")
            parts.append(store[start : start + length if length else None])
    properties = _boxes(dict(_boxes(meta[b"iprp"])).get(b"ipco", view[:0]))
    return parts and parts + [memoryview(kind + body) for kind, body in properties if kind in _GEOMETRY]


def _boxes(view: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    for kind, start, end in spans(lambda start, end: bytes(view[start:end]), 0, len(view)):
        yield kind, view[start:end]


def _coded_items(iinf: memoryview) -> Iterator[int]:
    for _, entry in _boxes(iinf[8 if iinf[0] else 6 :]):
        end = 8 if entry[0] > 2 else 6
        if entry[end + 2 : end + 6] in _CODED:
            yield int.from_bytes(entry[4:end])


def _extents(iloc: memoryview) -> Iterator[tuple[int, bool, int, int]]:
    """The item, whether it lies in `idat`, its start and its length."""
    stream = io.BytesIO(iloc)

    def take(size: int) -> int:
        if len(field := stream.read(size)) < size:
            raise ValueError("its list of items is cut short")
        return int.from_bytes(field)

    version = take(4) >> 24
    offset_size, length_size = divmod(take(1), 16)
    base_size, index_size = divmod(take(1), 16)
    id_size = 4 if version == 2 else 2
    for _ in range(take(id_size)):
        item, method = take(id_size), take(2) % 16 if version else 0
        take(2)
        base, count = take(base_size), take(2)
        for _ in range(count if length_size else 1):
            take(index_size if version else 0)
            yield item, method == 1, base + take(offset_size), take(length_size)

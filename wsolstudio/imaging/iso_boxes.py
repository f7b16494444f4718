"""The nested, named blocks that HEIC, AVIF, MP4, MOV, CR3 and JPEG 2000 files are made of (ISO/IEC 14496-12)."""

from collections.abc import Callable, Iterator

Read = Callable[[int, int], bytes]
"""Gives a file's bytes from a start up to an end."""


def spans(read: Read, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each block's name, and where its content starts and ends. Only the headers are read."""
    while end - start >= 8:
        header = read(start, min(start + 16, end))
        size, content = int.from_bytes(header[:4]) or end - start, start + 8
        if size == 1:
            size, content = int.from_bytes(header[8:]), start + 16
        following = max(start + size, content)
        yield header[4:8], min(content, end), min(following, end)
        start = following

"""Counts, lists and names, as they are written in messages."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def some_of(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def readable(text: str) -> str:
    """Without the lone surrogates that stand for a file name's stray bytes, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()

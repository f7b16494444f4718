"""Turns errors into messages."""

import logging

from wsolstudio.core.errors import StudioError


def explain(error: BaseException) -> str:
    """What to tell the user. An error that is not theirs to fix is also logged, with its traceback."""
    if isinstance(error, StudioError | OSError):
        return str(error)
    logging.getLogger("wsolstudio").error("Unexpected error", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). Your edits are saved."

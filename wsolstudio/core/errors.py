"""The two ways in which a job ends early without it being a bug."""


class StudioError(Exception):
    """A problem that the user can fix. Its text is shown as it is, so it names the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the job."""

"""The next useful step, if there is a clear one."""

from dataclasses import dataclass

from wsolstudio.core.photo import PhotoState
from wsolstudio.core.tag import Role
from wsolstudio.core.wording import counted, some_of
from wsolstudio.project import Project


@dataclass(frozen=True)
class Advice:
    text: str
    button: str = ""
    command: str = ""
    """The name of a page or of a command."""

    @property
    def to_localize(self) -> bool:
        return self.command in ("Localize", "Runs")


def advise(project: Project, counts: dict[PhotoState, int]) -> Advice | None:
    run = project.runs.current()
    missing = counts[PhotoState.MISSING]
    find_them = Advice(f"Missing: {counted(missing, 'photo')}.", "Find the folder", "Find moved photos…")
    if 2 * missing > len(project.photos):  # A few were more likely deleted on purpose.
        return find_them
    if not project.tags.names(Role.OBJECT):
        return Advice("Select some photos, and type a tag for what is in them.")
    if run is None:
        return Advice("Localize finds the boxes.", "See how long it takes", "Runs")
    if run.trial:
        return Advice("That was a trial on a sample.", "Localize all", "Localize")
    if audit := project.audit():  # Its verdicts count as fixes, but a run would end it.
        if audit.pending:
            return Advice(f"The sample has {counted(len(audit.pending), 'box', 'boxes')} left.", "Go on", "Finish")
        return Advice("The sample is checked.", "Export", "Export…")
    if project.worth_another_run():
        return Advice("A run would now learn from your fixes.", "Localize again", "Localize")
    if doubtful_tags := list(project.review.non_objects()):
        return Advice(f"No object seems to go with: {some_of(doubtful_tags, 3)}.", "See the tags", "Tags")
    if not counts[PhotoState.TO_REVIEW]:
        if new := project.review.awaiting_a_run():
            return Advice(f"Not localized yet: {counted(new, 'photo')}.", "Localize again", "Localize")
        if unboxed := counts[PhotoState.UNBOXED]:
            return Advice(
                f"A tag has no box on {counted(unboxed, 'photo')}.", "Show them", "Show photos that lack a box"
            )
        return Advice("Every photo is reviewed.", "Export", "Export…")
    if not counts[PhotoState.REVIEWED]:
        return Advice("The most doubtful photos come first.", "Start reviewing", "Review")
    return find_them if missing else None

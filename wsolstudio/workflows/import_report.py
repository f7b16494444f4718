"""What an import did, in words."""

from dataclasses import dataclass

from wsolstudio.core.records import Recorded
from wsolstudio.core.wording import counted, some_of
from wsolstudio.workflows.import_plan import ImportPlan, PlannedTag


@dataclass(frozen=True)
class ImportReport:
    plan: ImportPlan
    """As it was carried out."""
    recorded: Recorded
    proposed: tuple[PlannedTag, ...]
    """New tags that were given another role than object."""
    boxed: int
    """Photos that took a person's boxes."""

    def lines(self) -> list[str]:
        """Sentences for the user. Skipped files and notes went to the monitor."""
        plan, recorded = self.plan, self.recorded
        known = f" ({recorded.added:,} new)" if recorded.known else ""
        lines = [f"Imported {counted(len(plan.photos), 'photo')}{known} with {counted(len(plan.tags), 'tag')}."]
        lines.append(plan.description)
        lines += [f"The tag {tag.name!r} has the role {tag.role}: {tag.reason}." for tag in self.proposed[:20]]
        if rest := self.proposed[20:]:
            lines.append(f"Other tags that are not objects: {some_of([tag.name for tag in rest])}.")
        unlisted = not all(photo.listed for photo in plan.photos)
        if untagged := sum(not photo.tags and photo.boxes is None for photo in plan.photos):
            kept = " Those that have tags already keep them." if recorded.known and unlisted else ""
            lines.append(f"This import has no tag for {counted(untagged, 'photo')}.{kept}")
        if plan.options.boxes:
            left = sum(photo.boxes is not None for photo in plan.photos) - self.boxed
            kept = f"; {left:,} more had them already, or were edited here and stay so" if left else ""
            lines.append(f"Took a person's boxes for {counted(self.boxed, 'photo')}{kept}.")
        if recorded.changed:
            files = f"{counted(len(recorded.changed), 'file')} changed, and came in without the old boxes"
            lines.append(f"The pixels of {files}: {some_of(recorded.changed)}.")
        if recorded.missing:
            files = counted(len(recorded.missing), "file")
            lines.append(f"Missing, with their tags and boxes kept: {files} ({some_of(recorded.missing)}).")
        if plan.skipped:
            lines.append(f"Skipped {counted(len(plan.skipped), 'file')}.")
        return lines

"""The library's face. The window and the command line are thin layers over it.

The workflows are imported where they are used, so that opening a project loads no image or model library.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from wsolstudio.core.audit import SAMPLE_SIZE, Audit
from wsolstudio.core.errors import StudioError
from wsolstudio.core.photo import Photo, PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.run import Estimate, Finding, Settings
from wsolstudio.store import Store, removed_on_failure
from wsolstudio.workflows.outlining import outline_boxes
from wsolstudio.workflows.pointing import Pointing

if TYPE_CHECKING:
    from wsolstudio.core.picture import Picture
    from wsolstudio.core.records import Run, Source
    from wsolstudio.workflows.evaluate import Evaluation
    from wsolstudio.workflows.export_plan import ExportOptions, ExportPlan
    from wsolstudio.workflows.import_plan import ImportOptions, ImportPlan
    from wsolstudio.workflows.import_report import ImportReport


class Project:
    """A folder of tags, runs and decisions about photos that stay where they are.

    Each edit is committed as it is made, and can be undone. Any thread may call any method. A long job takes a
    `Monitor`, for progress and cancelling. Whatever a user can put right raises `StudioError`.
    """

    def __init__(self, folder: str | Path, create: bool = False) -> None:
        self._store = store = Store(Path(folder), create)
        self.folder = store.folder
        self.photos = store.photos
        self.tags = store.tags
        self.boxes = store.boxes
        self.review = store.review
        self.runs = store.runs
        self.history = store.history
        self.known = store.known

    @staticmethod
    def exists(folder: str | Path) -> bool:
        return Store.exists(Path(folder))

    @classmethod
    @contextmanager
    def creating(cls, folder: str | Path) -> Iterator[Self]:
        """A new project, of which nothing is left if the block fails. It is closed at the end."""
        with removed_on_failure(Path(folder).expanduser().resolve()), cls(folder, create=True) as project:
            yield project

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @staticmethod
    def scan(source: str | Path, options: ImportOptions | None = None, monitor: Monitor | None = None) -> ImportPlan:
        """Preview an import. It needs no project."""
        from wsolstudio.workflows.scanning import scan

        return scan(Path(source), options, monitor)

    @staticmethod
    def replan(plan: ImportPlan, options: ImportOptions, monitor: Monitor | None = None) -> ImportPlan:
        """The preview under other options, without reading the photos again."""
        from wsolstudio.workflows.scanning import replan

        return replan(plan, options, monitor)

    def as_before(self, plan: ImportPlan, monitor: Monitor | None = None) -> ImportPlan:
        """The preview as this project will import it: a known folder is read as it was last time."""
        from wsolstudio.workflows.importing import as_before

        return as_before(self._store, plan, monitor or Monitor())

    def plan_import(
        self, source: str | Path, options: ImportOptions | None = None, monitor: Monitor | None = None
    ) -> ImportPlan:
        """What `import_photos` would bring in."""
        from wsolstudio.workflows.importing import plan_import

        return plan_import(self._store, Path(source), options, monitor)

    def import_plan(self, plan: ImportPlan, monitor: Monitor | None = None) -> ImportReport:
        from wsolstudio.workflows.importing import apply_plan

        return apply_plan(self._store, plan, monitor or Monitor())

    def import_photos(
        self, source: str | Path, options: ImportOptions | None = None, monitor: Monitor | None = None
    ) -> ImportReport:
        """Files that the project knows, and that are untouched since, are not decoded again."""
        from wsolstudio.workflows.importing import import_photos

        return import_photos(self._store, Path(source), options, monitor)

    def import_again(self, monitor: Monitor | None = None) -> list[ImportReport]:
        """Read each of the project's folders as it was last read."""
        from wsolstudio.workflows.importing import import_again

        return import_again(self._store, monitor)

    def sources(self) -> list[Source]:
        return self._store.imports.sources()

    def relocate(self, source_id: int, root: str | Path) -> None:
        """Say where a folder of photos has gone. Importing the new folder does the same, but reads every photo."""
        self._store.imports.relocate(source_id, Path(root).expanduser())

    def localize(
        self,
        settings: Settings | None = None,
        monitor: Monitor | None = None,
        sample: int | None = None,
        photo_ids: Iterable[int] | None = None,
    ) -> Run:
        """Learn from the tags and decisions, and suggest boxes. With `sample` or `photo_ids` it is a trial on those."""
        from wsolstudio.workflows.localize import localize

        return localize(self._store, settings or Settings(), monitor or Monitor(), sample, photo_ids)

    def estimate(
        self, settings: Settings | None = None, sample: int | None = None, photo_ids: Iterable[int] | None = None
    ) -> Estimate:
        from wsolstudio.workflows.localize import estimate

        return estimate(self._store, settings or Settings(), sample, photo_ids)

    def worth_another_run(self) -> bool:
        from wsolstudio.workflows.localize import worth_another_run

        return worth_another_run(self._store)

    def detect(
        self, source: str | Path, device: str = "auto", monitor: Monitor | None = None
    ) -> Iterator[tuple[Picture, Finding]]:
        """Every box on new photos, low scores too."""
        from wsolstudio.workflows.detect import detect

        return detect(self._store, Path(source), device, monitor or Monitor())

    def pointer(self, device: str = "auto") -> Pointing:
        return Pointing(self._store, device)

    def outline(
        self, box_ids: Iterable[int], method: str = "sam", monitor: Monitor | None = None, device: str = "auto"
    ) -> int:
        """Give boxes masks, by "sam" or "grabcut"."""
        return outline_boxes(self._store, box_ids, method, device, monitor or Monitor())

    def start_audit(self, size: int = SAMPLE_SIZE, seed: int = 0) -> Audit:
        """Draw suggestions at random. Accept, reject or edit each, and `audit` then says how many are correct."""
        return self._store.audits.start(size, seed)

    def audit(self) -> Audit | None:
        return self._store.audits.current()

    def write_report(self, path: str | Path) -> None:
        from wsolstudio.workflows.audit_report import write_report

        if not (audit := self.audit()):
            raise StudioError("There is no audit to report on. Draw a sample and check it first.")
        write_report(audit, Path(path).expanduser())

    def near_duplicates(self, monitor: Monitor | None = None) -> list[list[Photo]]:
        from wsolstudio.workflows.near_duplicates import near_duplicates

        return near_duplicates(list(self.photos), monitor or Monitor())

    def evaluate(self, truth: str | Path, monitor: Monitor | None = None, encoding: str | None = None) -> Evaluation:
        """Score the boxes against VOC, COCO or YOLO annotations."""
        from wsolstudio.workflows.evaluate import evaluate

        return evaluate(list(self.photos), Path(truth), monitor or Monitor(), self.tags.imported_names(), encoding)

    def load_known(self, truth: str | Path, monitor: Monitor | None = None, encoding: str | None = None) -> int:
        """Keep true boxes to be shown beside the project's own. Returns how many. They never reach training."""
        from wsolstudio.workflows.evaluate import known_boxes

        boxes = known_boxes(list(self.photos), Path(truth), monitor or Monitor(), self.tags.imported_names(), encoding)
        self.known.replace(boxes)
        return sum(map(len, boxes.values()))

    @staticmethod
    def check_export(out: str | Path, options: ExportOptions | None = None) -> None:
        """Raises StudioError at once if such an export cannot go there."""
        from wsolstudio.workflows.export import checked_exporter
        from wsolstudio.workflows.export_plan import ExportOptions

        checked_exporter(Path(out), options or ExportOptions())

    def plan_export(self, options: ExportOptions | None = None, monitor: Monitor | None = None) -> ExportPlan:
        """What would go out and what would be left out. Nothing is written."""
        from wsolstudio.workflows.export_plan import ExportOptions, plan_export

        monitor = monitor or Monitor()
        return plan_export(self._checked_photos(monitor), self.tags.all(), options or ExportOptions(), monitor)

    def export(
        self, out: str | Path, options: ExportOptions | None = None, monitor: Monitor | None = None
    ) -> ExportPlan:
        from wsolstudio.workflows.export import export
        from wsolstudio.workflows.export_plan import ExportOptions

        monitor = monitor or Monitor()
        photos = self._checked_photos(monitor)
        return export(photos, self.tags.all(), Path(out), options or ExportOptions(), monitor, self.audit())

    def _checked_photos(self, monitor: Monitor) -> list[Photo]:
        from wsolstudio.workflows.freshness import changed_photos

        ids = self.photos.ids()
        changed = changed_photos(self._store, ids, monitor)
        return [
            replace(photo, states=photo.states | {PhotoState.CHANGED}) if photo.id in changed else photo
            for photo in self.photos.each(ids)
        ]

"""What an export would hold, and what it would leave out and why. Nothing is written and no picture is decoded."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from wsolstudio.core.box import Box
from wsolstudio.core.errors import StudioError
from wsolstudio.core.geometry import clip
from wsolstudio.core.photo import Photo, PhotoState
from wsolstudio.core.progress import Monitor
from wsolstudio.core.tag import Role, Tag
from wsolstudio.core.wording import counted, some_of
from wsolstudio.extensions.exporter import Dataset, ExportedPhoto
from wsolstudio.formats.file_names import photo_ids
from wsolstudio.imaging.clean_copy import MAX_JPEG_SIDE
from wsolstudio.workflows.outlining import check_mask_source
from wsolstudio.workflows.splitting import split_photos


@dataclass(frozen=True)
class ExportOptions:
    format: str = "voc"
    accepted_only: bool = False
    """Leave out, whole, every photo that is not fully reviewed."""
    validation_share: float = 0.2
    keep_folders: bool = False
    """Keep each folder on one side of the split."""
    masks: str | None = None
    """Export masks, and make the missing ones with this of `outlining.MASK_SOURCES`."""
    device: str = "auto"
    """Where SAM runs."""

    def __post_init__(self) -> None:
        if not 0 <= self.validation_share < 1:
            raise StudioError(f"The validation share is {self.validation_share}. Give one from 0 to below 1, as 0.2.")
        if self.masks is not None:
            check_mask_source(self.masks)


class LeftOut(StrEnum):
    UNTAGGED = "no object tag, and not marked as empty"
    UNBOXED = "a tag has no box"
    UNREVIEWED = "not fully reviewed"
    MISSING = "the file is missing"
    UNREADABLE = "the file is damaged or has changed"
    UNFIT = f"a side is under 2 or over {MAX_JPEG_SIDE:,} pixels"


@dataclass(frozen=True)
class ExportPlan:
    dataset: Dataset
    sources: Mapping[str, Photo]
    """By `ExportedPhoto.id`."""
    left_out: Mapping[LeftOut, Sequence[Photo]]
    validation_wanted: bool = True
    torn_groups: int = 0

    @property
    def photo_count(self) -> int:
        return len(self.dataset.photos)

    @property
    def box_count(self) -> int:
        return sum(len(photo.boxes) for photo in self.dataset.photos)

    @property
    def negative_count(self) -> int:
        return sum(not photo.boxes for photo in self.dataset.photos)

    @property
    def split_counts(self) -> dict[str, int]:
        counts = Counter(photo.split for photo in self.dataset.photos)
        return {split: counts[split] for split in self.dataset.splits}

    @property
    def warnings(self) -> list[str]:
        present: dict[str, set[str]] = defaultdict(set)
        for photo in self.dataset.photos:
            present[photo.split].update(box.tag for box in photo.boxes)
        exported = set().union(*present.values())
        warnings = []
        for split, count in self.split_counts.items():
            missing = [tag for tag in self.dataset.tags if tag in exported - present[split]]
            if missing and count:
                warnings.append(f"The {split} split has no photo of: {some_of(missing)}.")
            elif missing and (split != "val" or self.validation_wanted):
                warnings.append(f"The {split} split has no photos.")
        if self.torn_groups:
            groups = counted(self.torn_groups, "group")
            warnings.append(f"The collection's own split, which is kept, divides {groups} of related photos.")
        return warnings

    def summary(self) -> str:
        sides = ", ".join(f"{count:,} {split}" for split, count in self.split_counts.items())
        left_out = sum(map(len, self.left_out.values()))
        rest = f"; {counted(left_out, 'photo')} left out" if left_out else ""
        return f"{counted(self.photo_count, 'photo')} ({sides}) with {counted(self.box_count, 'box', 'boxes')}{rest}"

    def omissions(self) -> list[str]:
        """A sentence for each reason."""
        return [
            f"Left out {counted(len(photos), 'photo')} ({reason}): {some_of([photo.name for photo in photos])}."
            for reason, photos in self.left_out.items()
        ]

    def without(self, ids: Sequence[str], reason: LeftOut) -> ExportPlan:
        dropped = set(ids)
        kept = tuple(photo for photo in self.dataset.photos if photo.id not in dropped)
        photos = [*self.left_out.get(reason, ()), *(self.sources[id_] for id_ in ids)]
        left_out = {**self.left_out, reason: photos} if photos else self.left_out
        return replace(self, dataset=replace(self.dataset, photos=kept), left_out=left_out)


def plan_export(photos: Sequence[Photo], tags: Sequence[Tag], options: ExportOptions, monitor: Monitor) -> ExportPlan:
    """`tags` are in class order. Ids and sides come from the whole collection, so reviewing does not move them."""
    photos = sorted(photos, key=lambda photo: (photo.name, photo.picture.frame or 0, photo.picture.key))
    split = split_photos(photos, options.validation_share, options.keep_folders, monitor)
    exported, sources, left_out = [], {}, defaultdict(list)
    named = zip(photo_ids([photo.picture for photo in photos]), photos, strict=True)
    for id_, photo in monitor.track(named, "Choosing photos", len(photos)):
        boxes = _boxes_inside(photo)
        if reason := _why_left_out(photo, boxes, options):
            left_out[reason].append(photo)
        else:
            sources[id_] = photo
            exported.append(ExportedPhoto(id_, split.sides[photo.id], photo.picture.width, photo.picture.height, boxes))
    return ExportPlan(
        Dataset(tuple(tag.name for tag in tags if tag.role is Role.OBJECT), tuple(exported)),
        sources,
        {reason: left_out[reason] for reason in LeftOut if reason in left_out},
        options.validation_share > 0,
        split.torn,
    )


def _boxes_inside(photo: Photo) -> tuple[Box, ...]:
    boxes = []
    for box in photo.export_boxes:
        x0, y0, x1, y1 = rect = clip(box.rect, photo.picture.width, photo.picture.height)
        if x0 < x1 and y0 < y1:
            boxes.append(box if rect == box.rect else replace(box, rect=rect))
    return tuple(boxes)


def _why_left_out(photo: Photo, boxes: Sequence[Box], options: ExportOptions) -> LeftOut | None:
    picture = photo.picture
    if not photo.object_tags and not photo.empty:
        return LeftOut.UNTAGGED
    if set(photo.object_tags) - {box.tag for box in boxes}:
        return LeftOut.UNBOXED
    if options.accepted_only and not (photo.reviewed and all(box.state.confirmed for box in boxes)):
        return LeftOut.UNREVIEWED
    if not all(2 <= side <= MAX_JPEG_SIDE for side in (picture.width, picture.height)):
        return LeftOut.UNFIT
    if PhotoState.CHANGED in photo.states:
        return LeftOut.UNREADABLE
    if photo.missing or not picture.path.is_file():
        return LeftOut.MISSING
    return None

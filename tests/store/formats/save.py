"""Saves a small project of the current format for the tests: `python -m tests.store.formats.save`.

Run it once for each new format. The files of released formats must stay as they are.
"""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from tests.store.making import LOW, import_tags, run
from wsolstudio.store import Store, file


def save() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder), create=True)
        import_tags(store)
        run(store)
        first, second = store.photos.find("a.jpg").boxes
        store.boxes.edit(first.id, rect=LOW, mask=b"mask")
        store.boxes.reject([second.id])
        store.tags.rename("cat", "猫")
        store.review.mark_empty([store.photos.find("d.jpg").id])
        store.history.undo()
        store.close()
        with closing(file.connect(store.folder / file.FILE_NAME)) as db:
            db.execute("PRAGMA page_size = 512")
            db.execute("VACUUM")
        shutil.copy(store.folder / file.FILE_NAME, Path(__file__).with_name(f"{file.format_version()}.sqlite"))


if __name__ == "__main__":
    save()

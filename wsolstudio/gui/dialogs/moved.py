"""Asks where a folder of photos has gone."""

from PySide6.QtWidgets import QWidget

from wsolstudio.core.records import Source
from wsolstudio.gui.session import Session
from wsolstudio.gui.widgets.path_field import ask_folder


def find_moved(parent: QWidget, session: Session, source: Source) -> None:
    if root := ask_folder(parent, f"Where is “{source.root.name}” now?"):
        session.edit_many(lambda project: project.relocate(source.id, root), f"The photos are in {root}.")

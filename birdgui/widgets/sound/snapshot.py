"""Saving the spectrogram on screen as an image."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from birdcore.errors import BirdcoreError
from birdcore.files import replacing
from birdgui.session.session import Session
from birdgui.widgets.sound.plot import ClipPlot


def save_image(session: Session, plot: ClipPlot) -> None:
    if not plot.isVisible() or plot.view is None:
        return
    clip, second = plot.view.clip, max(plot.view.clip.start_seconds, plot.area.viewRange()[0][0])
    offer = Path.home() / f"{clip.path.stem}_{round(second)}s.png"
    dialog = QFileDialog(plot, "Save the spectrogram", str(offer), "PNG image (*.png)")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("png")
    dialog.fileSelected.connect(lambda name: _write_image(session, plot, Path(name)))
    dialog.open()


def _write_image(session: Session, plot: ClipPlot, path: Path) -> None:
    try:
        if path.suffix.lower() != ".png":
            raise BirdcoreError("The image's name must end in .png.")
        with replacing(path) as scratch:
            if not plot.grab().save(str(scratch)):
                raise BirdcoreError(f"{path} cannot be written. Choose another folder.")
    except (BirdcoreError, OSError) as error:
        session.jobs.failed.emit("The image was not saved", error)
    else:
        session.say(f"Saved {path}")

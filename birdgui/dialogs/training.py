"""Training for those who want more than the one click."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from birdcore.training.plan import ARCHITECTURES
from birdgui.widgets.messages import named, plain_label

ABOUT = {
    "default": "Small and quick, and made to hold on new recorders. The one to use.",
    "tanh-cnn": "The reference network of the Bird Audio Detection challenge. Slower.",
    "crnn": "The recurrent reference network. Much slower, unless you have a GPU.",
}
MOST_EPOCHS, MOST_FOLDS = 1000, 10


class TrainingOptions(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train with options")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.architecture = named(QComboBox(), "Network")
        self.architecture.addItems(list(ARCHITECTURES))
        about = plain_label(ABOUT["default"], "muted")
        about.setMinimumWidth(max(map(about.fontMetrics().horizontalAdvance, ABOUT.values())))
        self.architecture.currentTextChanged.connect(lambda name: about.setText(ABOUT[name]))
        self.epochs = QSpinBox(maximum=MOST_EPOCHS)
        self.epochs.setSpecialValueText("Automatic")
        self.epochs.setAccessibleName("Epochs")
        self.folds = QSpinBox(minimum=1, maximum=MOST_FOLDS)
        self.folds.setSpecialValueText("None")
        self.folds.setAccessibleName("Cross-validation folds")
        self.from_scratch = QCheckBox("Start from scratch, instead of from a trained model")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.train = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.setContentsMargins(18, 18, 18, 14)
        form.addRow("Network", self.architecture)
        form.addRow("", about)
        form.addRow("Epochs", self.epochs)
        form.addRow("", plain_label("How many times training goes through your labels.", "muted"))
        form.addRow("Folds", self.folds)
        form.addRow("", plain_label("Cross-validation: accuracy and AUC for each fold.", "muted"))
        form.addRow("", self.from_scratch)
        form.addRow(buttons)

    def options(self) -> dict[str, Any]:
        return {
            "architecture": self.architecture.currentText(),
            "epochs": self.epochs.value() or None,
            "folds": self.folds.value() if self.folds.value() > 1 else None,
            "from_scratch": self.from_scratch.isChecked(),
        }

"""A model's card, as text that can be selected and copied."""

from html import escape

from PySide6.QtWidgets import QTextEdit

LONGEST_TEXT = 4000  # a colleague's card could hold anything


class CardView(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Model card")
        self.setReadOnly(True)
        self.setStyleSheet("QTextEdit { border: none; padding: 0; }")

    def show_lines(self, lines: list[tuple[str, str]]) -> None:
        self.setHtml(
            "".join(
                f"<p style='white-space:pre-wrap; margin:0 0 8px'><b>{name}</b><br>"
                f"{escape(text[:LONGEST_TEXT])}</p>"
                for name, text in lines
            )
        )

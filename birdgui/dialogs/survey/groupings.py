"""The other ways to sort a survey into sites, a click each."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from birdcore.wording import counted
from birdcore.workflows.sites.grouping import Grouping
from birdcore.workflows.sites.summary import GROUPING_TITLES
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, plain_label, tooltip

MOST_NAMED = 20


class GroupingButtons(QWidget):
    def __init__(self, choose: Callable[[Grouping], object]) -> None:
        super().__init__()
        self.buttons = {by: button("", partial(choose, by)) for by in Grouping}
        self.setLayout(layout := row(plain_label("Regroup", "muted"), *self.buttons.values(), None))
        layout.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def offer(self, others: Mapping[Grouping, list[str]]) -> None:
        for by, its in self.buttons.items():
            names = others.get(by, [])
            its.setText(f"{GROUPING_TITLES[by]}: {counted(len(names), 'site')}")
            its.setToolTip(tooltip("\n".join(names[:MOST_NAMED])))
            its.setVisible(bool(names))
        self.setVisible(bool(others))

"""Validating species: each one's threshold and precision, and the sample that serves them all."""

from PySide6.QtWidgets import QSpinBox, QVBoxLayout, QWidget

from birdcore.results.community.sightings import Community
from birdcore.results.interval import Interval
from birdcore.results.validation.sample import DETECTIONS_SIZE
from birdcore.workflows.estimate import estimate, threshold_for, threshold_text
from birdcore.workflows.species.evidence import Evidence
from birdcore.workflows.species.validation import Validated, checklist_validation, validated_species
from birdgui.failures import explain
from birdgui.session.session import Session
from birdgui.session.validating import check_detections, check_every_bird
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.tables import RowsModel, row_table
from birdgui.widgets.theme import styled

COLUMNS = {
    "Species": 240,
    "Threshold": 90,
    "Verdicts": 120,
    "Detections that are right": 230,
    "Clips that hold it": 220,
    "Of those, found": 0,
}
WHY = (
    "A score is not a probability, and differs between species. Judge about "
    f"{DETECTIONS_SIZE} of a species' detections blind, then ask for the precision that you need."
)


class ValidationPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, session.jobs.latest_worker("Validation")
        self.model: RowsModel[Validated] = RowsModel(self, COLUMNS, _cells)
        self.table = styled(row_table("Validation", self.model, COLUMNS.values()), "flat")
        self.check = button("Check its detections", self._check)
        self.wanted = named(
            QSpinBox(minimum=1, maximum=100, value=90, suffix="% precision"), "Wanted precision"
        )
        self.aim = button("Set its threshold", self._aim)
        self.every_bird = button("Name every bird in a sample", lambda: check_every_bird(session))
        self.every_bird.setToolTip("One random sample fills the last two columns for all species")
        self.remark = plain_label(WHY, "muted", wrap=True)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addLayout(row(self.check, self.wanted, self.aim, None, self.every_bird))
        rows.addWidget(self.remark)
        rows.addWidget(self.table, 1)
        self.table.activated.connect(self._check)

    def show_evidence(self, evidence: Evidence, community: Community) -> None:
        def work() -> tuple[list[Validated], int]:
            sample = checklist_validation(evidence.index)
            return validated_species(evidence, community, sample), len(sample.waiting)

        self._worker.request(work, self._show)

    def _show(self, found: tuple[list[Validated], int]) -> None:
        table, waiting = found
        chosen = [one.species.name for one in self.model.selected_in(self.table)]
        self.model.show(table)
        self.table.selectRow(
            next((n for n, one in enumerate(table) if one.species.name in chosen), 0)
        )
        self.every_bird.setText(
            "Name every bird in a sample" + f" ({waiting:,} left)" * bool(waiting)
        )
        for one in (self.check, self.aim):
            one.setEnabled(bool(table))

    def _check(self) -> None:
        for one in self.model.selected_in(self.table):
            check_detections(self._session, one.species.name)

    def _aim(self) -> None:
        session, index, wanted = self._session, self._session.index, self.wanted.value() / 100
        [species] = (one.species for one in self.model.selected_in(self.table))

        def work(_: object) -> str:
            estimates = estimate(session.project, index.for_target(species.name))
            session.project.targets.set_threshold(species.name, threshold_for(estimates, wanted))
            return f"{species.title}: {threshold_text(estimates, wanted)} Every result now uses it."

        def done(text: str) -> None:
            self.remark.setText(text)
            session.reload()

        session.jobs.run("Threshold", work, done, lambda error: self.remark.setText(explain(error)))


def _cells(one: Validated) -> tuple[str, ...]:
    def share(interval: Interval | None, otherwise: str = "") -> str:
        return interval.as_percent() if interval else otherwise

    check = one.check
    verdicts = f"{check.verdicts or ''}{f', {check.waiting} left' * bool(check.waiting)}".lstrip(
        ", "
    )
    precision = share(check.precision, "Not validated")
    threshold = f"{one.species.threshold:.2f}"
    return one.species.title, threshold, verdicts, precision, share(one.presence), share(one.recall)

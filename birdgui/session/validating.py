"""Starting the blind reviews that validate species."""

import numpy as np

from birdcore.project.targets import BIRD
from birdcore.workflows.species.thresholds import detections_queue
from birdcore.workflows.species.validation import checklist_queue
from birdgui.session.session import Session


def check_detections(session: Session, target: str) -> None:
    index, title = session.index, session.title_of(target)
    hint = f"Is there a {title} in this clip? B for yes, N for no, U for unsure. Skip none."
    session.jobs.run(
        "Drawing the sample",
        lambda _: detections_queue(index.for_target(target)),
        lambda clip_ids: _review(session, target, clip_ids, f"Validate {title}", hint),
    )


def check_every_bird(session: Session) -> None:
    index, hint = session.index, "Name every bird with C, then press E. N means no bird at all."
    session.jobs.run(
        "Drawing the sample",
        lambda _: checklist_queue(index),
        lambda clip_ids: _review(session, BIRD, clip_ids, "Name every bird", hint),
    )


def _review(session: Session, target: str, clip_ids: np.ndarray, title: str, hint: str) -> None:
    if len(clip_ids):
        session.review_blind(target, clip_ids, title)
    session.say(hint if len(clip_ids) else "Every clip that could be drawn has been judged.")

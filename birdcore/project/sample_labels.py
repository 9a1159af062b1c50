"""Which labels were given for the sake of a validation sample."""

from collections.abc import Iterable

import numpy as np

from birdcore.project.actions import IN_FORCE
from birdcore.project.columns import ID_LIST, id_list
from birdcore.project.project import Project

VALIDATION_QUEUE = "validation"


def labelled_for_sample(project: Project, target: str, sampled: Iterable[int]) -> np.ndarray:
    """The sampled clips that were labelled from the validation queue, or in one step with
    several other sampled clips and few unsampled ones, as when the sample's CSV is imported.
    """
    rows = project.database.rows(
        "WITH inside AS (SELECT clip_id, action_id, queue FROM labels "
        f"WHERE target_id = ? AND NOT opinion AND {IN_FORCE} AND clip_id IN {ID_LIST}) "
        "SELECT clip_id FROM inside WHERE queue = ? OR action_id IN ("
        "SELECT action_id FROM inside GROUP BY action_id HAVING count(*) >= 5 AND count(*) >= 0.9 "
        "* (SELECT count(*) FROM labels WHERE labels.action_id = inside.action_id))",
        *(project.targets.get(target).id, id_list(sampled), VALIDATION_QUEUE),
    )
    return np.array(rows, np.int64).reshape(-1)

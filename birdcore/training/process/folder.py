"""The folder through which a training process gets its work and hands back its results."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from birdcore.training.plan import Plan


@dataclass(frozen=True)
class TrainingFolder:
    """Beside these files lie the examples. Rows are positions among them."""

    folder: Path

    @property
    def parent(self) -> Path:
        """The model to start from, unless training is from scratch."""
        return self.folder / "parent.birdmodel"

    @property
    def result(self) -> Path:
        return self.folder / "result.birdmodel"

    @property
    def fold_probabilities(self) -> Path:
        """Each row's probability, from the fold that did not train on it; NaN if there is none."""
        return self.folder / "folds.npy"

    def write(self, plan: Plan, held: np.ndarray, training: np.ndarray, checkpoints: Path) -> None:
        """`held` and `training` mask the rows of each fold. `checkpoints` outlives the job."""
        request = {"plan": asdict(plan), "checkpoints": str(checkpoints)}
        (self.folder / "plan.json").write_text(json.dumps(request), "utf-8")
        np.savez(self.folder / "rows.npz", held=held, training=training)

    def read(self) -> tuple[Plan, np.ndarray, np.ndarray, Path]:
        request = json.loads((self.folder / "plan.json").read_text("utf-8"))
        plan, checkpoints = Plan(**request["plan"]), Path(request["checkpoints"])
        with np.load(self.folder / "rows.npz") as rows:
            return plan, rows["held"], rows["training"], checkpoints

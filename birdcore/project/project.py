"""A project: one folder with a database, the models and a disposable cache."""

import logging
from contextlib import closing
from pathlib import Path
from typing import Self

import numpy as np

from birdcore.files import replacing
from birdcore.project.annotations.actions import Actions
from birdcore.project.annotations.boxes import Boxes
from birdcore.project.annotations.notes import Notes
from birdcore.project.annotations.suggestions import Suggestions
from birdcore.project.annotations.tags import Tags
from birdcore.project.errors import (
    DamagedProject,
    NotAProject,
    ProjectError,
    explaining_database_errors,
    explaining_file_errors,
)
from birdcore.project.labels import Labels
from birdcore.project.models import Models
from birdcore.project.problems import Problems
from birdcore.project.recording import Clip
from birdcore.project.recordings import Recordings
from birdcore.project.removals import Removals
from birdcore.project.samples import Samples
from birdcore.project.scores import Scores
from birdcore.project.settings import Memos, Settings
from birdcore.project.sites import Sites
from birdcore.project.species.parts import NamedParts
from birdcore.project.species.sounds import Sounds
from birdcore.project.storage import backups, layout, migration, recovery
from birdcore.project.storage.database import Database, connect
from birdcore.project.storage.schema import MIGRATIONS
from birdcore.project.targets import BIRD, Targets
from birdcore.wording import counted

RECOVERED = "The project had lost %s in a crash. All came back from its journal."


class Project:
    """Get one from `open` or `create`. Any thread may use it, and other processes its folder.

    There is no saving: a method that has returned has written to disk. To make several calls all
    or nothing, put them in `with project.database.write():`, or in
    `with project.actions.group(description):` to make them one undo step too.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recovered = 0  # changes that opening brought back from the journal
        self.cache_folder = folder / layout.CACHE
        self.database = database = Database(folder)
        self.settings = Settings(database)
        self.memos = Memos(database)
        self.sites = Sites(database)
        self.recordings = Recordings(database, self.sites)
        self.sounds = Sounds(database)
        self.named = NamedParts(database, self.sounds)
        self.targets = Targets(database, self.sounds)
        self.models = Models(database, self.targets, self.sounds)
        self.scores = Scores(database, self.targets)
        self.samples = Samples(database, self.targets)
        self.actions = Actions(database, self.targets)
        self.removals = Removals(database, self.actions)
        self.problems = Problems(database, self.removals, self.recordings)
        self.labels = Labels(database, self.actions, self.targets)
        self.boxes = Boxes(database, self.actions)
        self.suggestions = Suggestions(database, self.actions, self.sounds)
        self.notes = Notes(database, self.actions)
        self.tags = Tags(database, self.actions)

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        folder = Path(folder).resolve()
        if not layout.is_project(folder):
            raise NotAProject(f"{folder} is not a BirdGUI project: it has no {layout.DATABASE}.")
        layout.refuse_links(folder)
        if not (folder / layout.DATABASE).is_file():
            raise DamagedProject(folder, f"{layout.DATABASE} has gone")
        project = cls(folder)  # first, so that no restore can begin meanwhile
        try:
            project._make_ready()
        except BaseException:
            project.database.close()
            raise
        return project

    def _make_ready(self) -> None:
        folder, path = self.folder, self.folder / layout.DATABASE
        with explaining_database_errors(folder), closing(connect(path)) as connection:
            migration.check_format(connection, folder)
            self.recovered = recovery.catch_up(folder)
            migration.check_paths(connection, folder)
            if migration.format_version(connection) < len(MIGRATIONS):
                backups.back_up(folder)
                migration.migrate(connection)
                self.settings.journal_all()
        if self.recovered:
            logging.getLogger(__name__).warning(RECOVERED, counted(self.recovered, "change"))
        self.actions.deliver_if_free()

    @classmethod
    def create(cls, folder: Path | str, *, exist_ok: bool = False) -> Self:
        """With `exist_ok`, a project that is already there is opened."""
        folder = Path(folder).resolve()
        with explaining_database_errors(folder), explaining_file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            layout.refuse_links(folder)
            # An empty database serves as a lock that works everywhere and dies with its process.
            # It stays: deleting it would fail whoever is waiting for their turn.
            lock = folder / layout.CREATION_LOCK
            with closing(connect(lock, "rwc")) as turn:
                turn.execute("BEGIN EXCLUSIVE")
                if not layout.is_project(folder):
                    with (
                        replacing(folder / layout.DATABASE) as scratch,
                        closing(connect(scratch, "rwc")) as connection,
                    ):
                        migration.initialise(connection)
                elif not exist_ok:
                    raise ProjectError(f"{folder} is already a project.")
        return cls.open(folder)

    @property
    def name(self) -> str:
        return self.settings.get("name", self.folder.name)

    def clip(self, clip_id: int) -> Clip:
        return self.recordings.of_clip(clip_id).clip(clip_id)

    def boxed_clips(self) -> dict[str, np.ndarray]:
        """By target, other than `bird`: the ids of the clips with a box that has its name."""
        found: dict[str, np.ndarray] = {}
        for tag, clip_ids in self.boxes.clips_by_tag().items():
            if (target := self.targets.find(tag)) and target.name != BIRD:
                found[target.name] = np.union1d(found.get(target.name, clip_ids), clip_ids)
        return found

    def revisions(self) -> dict[str, int]:
        """A number per table that rises whenever any thread or process changes it. Cheap."""
        return dict(self.database.rows("SELECT name, value FROM counters"))

    def close(self) -> None:
        """Takes a backup if something was changed and the last one is over an hour old."""
        self.actions.deliver_if_free()
        changed, self.database.has_written = self.database.has_written, False
        self.database.close()
        if changed and backups.backup_is_due(self.folder):
            try:
                backups.back_up(self.folder)
            except ProjectError as error:  # the work itself is saved, and is in the journal
                logging.getLogger(__name__).warning("No backup was made. %s", error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

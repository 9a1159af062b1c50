"""The tables, as the list of migrations that builds them.

A released migration is never edited: to change the format, append one. Rows of every table have
an integer `id`, by which the journal names them. Paths are UTF-8 blobs, as not every file name
is valid text.
"""

APPLICATION_ID = int.from_bytes(b"BIRD")

_ACTION = "action_id INTEGER NOT NULL REFERENCES actions"
_RECORDING = "recording_id INTEGER NOT NULL REFERENCES recordings"
_TARGET = "target_id INTEGER NOT NULL REFERENCES targets"
_AUTHOR = "annotator TEXT NOT NULL, time REAL NOT NULL"
_REGION = "start REAL NOT NULL, stop REAL NOT NULL, low_hz REAL, high_hz REAL"

_FIRST_FORMAT = (
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
    "CREATE TABLE settings (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL)",
    "CREATE TABLE roots (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE)",
    """CREATE TABLE sites (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, latitude REAL, longitude REAL,
        zone TEXT, clock_correction REAL NOT NULL DEFAULT 0, folder BLOB UNIQUE)""",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY, root_id INTEGER NOT NULL REFERENCES roots, path BLOB NOT NULL,
        fingerprint TEXT NOT NULL, size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL,
        rate INTEGER NOT NULL, frames INTEGER NOT NULL, channels INTEGER NOT NULL,
        site_id INTEGER NOT NULL REFERENCES sites, clock REAL, utc_offset INTEGER,
        time_source TEXT, recorder TEXT, latitude REAL, longitude REAL, effort BLOB,
        first_clip INTEGER NOT NULL UNIQUE, clip_count INTEGER NOT NULL, state TEXT NOT NULL)""",
    "CREATE UNIQUE INDEX recordings_path ON recordings (root_id, path) WHERE state != 'changed'",
    "CREATE INDEX recordings_fingerprint ON recordings (fingerprint)",
    """CREATE TABLE problems (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL, kind TEXT NOT NULL, reason TEXT NOT NULL,
        UNIQUE (path, kind))""",
    """CREATE TABLE targets (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        threshold REAL NOT NULL DEFAULT 0.5, model_id INTEGER REFERENCES models)""",
    "INSERT INTO targets (name) VALUES ('bird')",
    f"""CREATE TABLE models (
        id INTEGER PRIMARY KEY, {_TARGET}, name TEXT NOT NULL, content_id TEXT NOT NULL,
        added REAL NOT NULL, note TEXT NOT NULL,
        UNIQUE (target_id, name), UNIQUE (target_id, content_id))""",
    # A replaced row gets a higher id, so readers can fetch only what is new.
    f"""CREATE TABLE scores (
        id INTEGER PRIMARY KEY AUTOINCREMENT, {_TARGET}, {_RECORDING},
        model_id INTEGER NOT NULL REFERENCES models, probabilities BLOB NOT NULL,
        UNIQUE (target_id, recording_id))""",
    f"""CREATE TABLE embeddings (
        id INTEGER PRIMARY KEY, {_TARGET}, {_RECORDING},
        model_id INTEGER NOT NULL REFERENCES models, vectors BLOB NOT NULL,
        UNIQUE (target_id, recording_id))""",
    """CREATE TABLE actions (
        id INTEGER PRIMARY KEY, description TEXT NOT NULL, time REAL NOT NULL,
        state TEXT NOT NULL, revision INTEGER NOT NULL)""",
    "CREATE INDEX actions_state ON actions (state)",
    "CREATE INDEX actions_revision ON actions (revision)",
    f"""CREATE TABLE labels (
        id INTEGER PRIMARY KEY, {_ACTION}, {_TARGET}, clip_id INTEGER NOT NULL,
        label INTEGER NOT NULL CHECK (label BETWEEN -1 AND 2), {_AUTHOR}, queue TEXT NOT NULL,
        opinion INTEGER NOT NULL)""",
    "CREATE INDEX labels_clip ON labels (clip_id)",
    "CREATE INDEX labels_action ON labels (action_id)",
    f"""CREATE TABLE recording_labels (
        id INTEGER PRIMARY KEY, {_ACTION}, {_TARGET}, {_RECORDING},
        label INTEGER NOT NULL CHECK (label BETWEEN -1 AND 2), {_AUTHOR})""",
    "CREATE INDEX recording_labels_recording ON recording_labels (recording_id)",
    f"""CREATE TABLE boxes (
        id INTEGER PRIMARY KEY, {_ACTION}, box_id INTEGER NOT NULL, {_RECORDING}, {_REGION},
        tag TEXT NOT NULL, {_AUTHOR}, deleted INTEGER NOT NULL)""",
    "CREATE INDEX boxes_box ON boxes (box_id)",
    "CREATE INDEX boxes_recording ON boxes (recording_id)",
    f"""CREATE TABLE suggestions (
        id INTEGER PRIMARY KEY, {_ACTION}, {_RECORDING}, {_REGION}, text TEXT NOT NULL,
        confidence REAL, source TEXT NOT NULL)""",
    "CREATE INDEX suggestions_recording ON suggestions (recording_id)",
    f"""CREATE TABLE notes (
        id INTEGER PRIMARY KEY, {_ACTION}, clip_id INTEGER NOT NULL, text TEXT NOT NULL,
        {_AUTHOR})""",
    "CREATE INDEX notes_clip ON notes (clip_id)",
    f"""CREATE TABLE tags (
        id INTEGER PRIMARY KEY, {_ACTION}, clip_id INTEGER NOT NULL, tag TEXT NOT NULL,
        {_AUTHOR}, deleted INTEGER NOT NULL)""",
    "CREATE INDEX tags_clip ON tags (clip_id)",
    f"""CREATE TABLE draws (
        id INTEGER PRIMARY KEY, {_TARGET}, time REAL NOT NULL, design TEXT NOT NULL,
        frame BLOB NOT NULL)""",
    """CREATE TABLE sampled_clips (
        id INTEGER PRIMARY KEY, draw_id INTEGER NOT NULL REFERENCES draws,
        clip_id INTEGER NOT NULL, stratum INTEGER NOT NULL, probability REAL NOT NULL)""",
)

_MEMOS = "key IN ('bookmark', 'large_unusable_files')"
_SECOND_FORMAT = (
    # The model's verdict, agreed to in bulk. Format 1 gave itself away only on a mixed page.
    "ALTER TABLE labels ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0",
    """UPDATE labels SET accepted = 1 WHERE action_id IN
        (SELECT id FROM actions WHERE description GLOB 'Labels on [0-9]* clips')""",
    # Names a step that came through the inbox, so that it is stored only once.
    "ALTER TABLE actions ADD COLUMN token TEXT",
    "CREATE UNIQUE INDEX actions_token ON actions (token) WHERE token IS NOT NULL",
    # Where a tail of zeros begins. NULL until a scan has looked.
    "ALTER TABLE recordings ADD COLUMN sound_frames INTEGER",
    "ALTER TABLE scores ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0",
    "UPDATE scores SET checksum = checksum(probabilities)",
    "ALTER TABLE embeddings ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0",
    "UPDATE embeddings SET checksum = checksum(vectors)",
    "CREATE TABLE memos (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL)",
    f"INSERT INTO memos (key, value) SELECT key, value FROM settings WHERE {_MEMOS}",
    f"DELETE FROM settings WHERE {_MEMOS}",
    # A target that is a species is named by its key.
    # Of a model with a head: its embedder and, if it has a network too, that one's own row.
    "ALTER TABLE models ADD COLUMN embedder TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE models ADD COLUMN network_id INTEGER",
    "ALTER TABLE models ADD COLUMN network_gain REAL NOT NULL DEFAULT 1",
    "ALTER TABLE targets ADD COLUMN common TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE targets ADD COLUMN is_bird INTEGER NOT NULL DEFAULT 0",
    # What has been named here. `place` is among the species model's logits.
    """CREATE TABLE sounds (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, common TEXT NOT NULL,
        is_bird INTEGER NOT NULL, place INTEGER)""",
    # The sound, if any, that each text of a suggestion names. It can be worked out again.
    "CREATE TABLE suggested_sounds (text TEXT PRIMARY KEY, sound_id INTEGER) WITHOUT ROWID",
    "CREATE INDEX suggestions_action ON suggestions (action_id)",
    "CREATE TABLE classifiers (id INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE)",
    # `position` is in the file of embeddings. Those that are damaged there are in `lost_parts`.
    f"""CREATE TABLE named_parts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, {_RECORDING}, part INTEGER NOT NULL,
        position INTEGER NOT NULL, windows INTEGER NOT NULL,
        classifier_id INTEGER NOT NULL REFERENCES classifiers, checksum INTEGER NOT NULL,
        entries BLOB NOT NULL, UNIQUE (recording_id, part))""",
    """CREATE INDEX named_parts_place
        ON named_parts (position, windows, recording_id, part, classifier_id)""",
    "CREATE TABLE lost_parts (position INTEGER PRIMARY KEY)",
)

_THIRD_FORMAT = (
    # The fingerprint of the WAV with the same sound. NULL until the file has been decoded.
    "ALTER TABLE recordings ADD COLUMN sound TEXT",
    "CREATE INDEX recordings_sound ON recordings (sound)",
    # Of a copy. A recording that a person wants counted although it is one has its own id.
    "ALTER TABLE recordings ADD COLUMN original_id INTEGER",
    "ALTER TABLE recordings ADD COLUMN added_by INTEGER NOT NULL DEFAULT 0",  # an action
    "ALTER TABLE recordings ADD COLUMN unset_clock REAL",
    # Keeps a recording's time when it moves to a site with another clock correction.
    "ALTER TABLE recordings ADD COLUMN clock_shift REAL NOT NULL DEFAULT 0",
    "ALTER TABLE recordings ADD COLUMN is_placed INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE recordings ADD COLUMN is_read INTEGER NOT NULL DEFAULT 0",  # by today's rules
    "CREATE INDEX recordings_site ON recordings (site_id)",
    # A person has shaped it, so scans leave its recordings where they are.
    "ALTER TABLE sites ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 0",
    "UPDATE sites SET is_settled = 1",
    # `subject` is a recording, site or target; or the first clip of a stretch that ends at `stop`.
    f"""CREATE TABLE removals (
        id INTEGER PRIMARY KEY, {_ACTION}, kind TEXT NOT NULL, subject INTEGER NOT NULL,
        stop INTEGER NOT NULL, path BLOB, removed INTEGER NOT NULL)""",
    # The probability over time, a byte a step.
    f"""CREATE TABLE curves (
        id INTEGER PRIMARY KEY, {_TARGET}, {_RECORDING},
        model_id INTEGER NOT NULL REFERENCES models, levels BLOB NOT NULL,
        checksum INTEGER NOT NULL, UNIQUE (target_id, recording_id))""",
    "CREATE INDEX removals_subject ON removals (kind, subject)",
    "CREATE INDEX removals_action ON removals (action_id)",
)

# The format version of a database is the number of these that it has been through.
MIGRATIONS: list[tuple[str, ...]] = [_FIRST_FORMAT, _SECOND_FORMAT, _THIRD_FORMAT]

# What cannot be computed again, and so is written to the journal as well.
JOURNALLED_TABLES = (
    "settings",
    "roots",
    "sites",
    "recordings",
    "sounds",
    "targets",
    "models",
    "actions",
    "labels",
    "recording_labels",
    "boxes",
    "suggestions",
    "notes",
    "tags",
    "draws",
    "sampled_clips",
    "removals",
)
WATCHED_TABLES = (*JOURNALLED_TABLES, "scores", "named_parts", "problems")

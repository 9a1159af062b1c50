"""The species models of this user, kept once for all their projects."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from platformdirs import user_data_path

from birdcore.files import replacing
from birdcore.species.model import BadSpeciesModel, NoSpeciesModel, SpeciesModel
from birdcore.tidier import move

MOST_BYTES = 1_000_000_000
MOST_FILES = 2000
_SUFFIXES = (".tflite", ".txt")
_DESCRIPTION, _DEFAULT, _SOURCES = "model.json", "default", "sources"


def models_folder() -> Path:
    return user_data_path("BirdGUI", appauthor=False) / "species"


def species_model(source: Path | str | None = None) -> SpeciesModel:
    """The model in a folder, a zip or a `.tflite` file; by default, the one that the user has."""
    if source is not None:
        return install(Path(source))
    if model := default_model():
        return model
    raise NoSpeciesModel


def default_model() -> SpeciesModel | None:
    with suppress(OSError):
        return installed((models_folder() / _DEFAULT).read_text("ascii", "replace"))
    return None


def make_default(model: SpeciesModel) -> None:
    _write(models_folder() / _DEFAULT, model.about.id)


def installed(model_id: str) -> SpeciesModel | None:
    """None if it is not here, or no longer whole."""
    if not re.fullmatch(r"[0-9a-f]{16}", model_id):
        return None
    folder = models_folder() / model_id
    try:
        state = tuple((one.stat().st_size, one.stat().st_mtime_ns) for one in _contents(folder))
        return _loaded(folder, state)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def all_installed() -> Iterator[SpeciesModel]:
    return filter(None, (installed(path.name) for path in sorted(models_folder().glob("*"))))


def install(source: Path) -> SpeciesModel:
    """Check a model and keep it, ready to run. The user's first becomes their default."""
    files = _read(source)
    digest = hashlib.sha256(repr([(n, len(c), zlib.crc32(c)) for n, c in files.items()]).encode())
    seen = models_folder() / _SOURCES / digest.hexdigest()[:32]
    model = installed(seen.read_text("ascii", "replace")) if seen.is_file() else None
    if model is None:
        model = _prepared(files, str(source))
        _write(seen, model.about.id)
    if default_model() is None:
        make_default(model)
    return model


def _prepared(files: dict[str, bytes], source: str) -> SpeciesModel:
    from birdcore.species.birdnet.prepare import prepare

    models_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=models_folder()) as name:
        (scratch := Path(name, "model")).mkdir()
        description = prepare(files, source, scratch)
        model_id = description["about"]["id"]
        earlier = installed(model_id)
        # A copy of the same model with fewer languages, or no range model, takes nothing away.
        if earlier is None or len(_contents(earlier.folder)) <= len(_contents(scratch)):
            description["checksum"] = _checksum(scratch)
            (scratch / _DESCRIPTION).write_text(json.dumps(description), "ascii")
            shutil.rmtree(models_folder() / model_id, ignore_errors=True)
            with suppress(OSError):  # another program has just installed it
                move(scratch, models_folder() / model_id)
    if model := installed(model_id):
        return model
    raise BadSpeciesModel(f"The species model could not be stored in {models_folder()}.")


@lru_cache(maxsize=2)
def _loaded(folder: Path, _state: tuple) -> SpeciesModel:
    from birdcore.species.birdnet.model import BirdNet

    description = json.loads((folder / _DESCRIPTION).read_bytes())
    if description["checksum"] != _checksum(folder):
        raise ValueError("its files have changed")
    return BirdNet(folder, description)


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.*") if path.name != _DESCRIPTION)


def _checksum(folder: Path) -> list[int]:
    return [zlib.crc32(path.read_bytes()) for path in _contents(folder)]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(text, "ascii")


def _read(source: Path) -> dict[str, bytes]:
    """The files that could be part of a model. Nothing is unpacked to the disk."""
    if not source.exists():
        raise BadSpeciesModel(f"There is no folder or file {source}.")
    if source.is_dir() or source.suffix.lower() == ".tflite":
        folder = source if source.is_dir() else source.parent
        paths = list(islice(_candidates(folder), MOST_FILES + 1))
        if source != folder:  # with the label files and the range model beside it
            from birdcore.species.birdnet.prepare import is_acoustic

            paths = [one for one in paths if one == source or not is_acoustic(one)]
        if source == folder and not paths and len(zips := list(folder.glob("*.zip"))) == 1:
            return _read(zips[0])
        _check_size(source, [path.stat().st_size for path in paths])
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    try:
        with zipfile.ZipFile(source) as archive:
            listed = [one for one in archive.infolist() if _is_candidate(Path(one.filename).name)]
            _check_size(source, [one.file_size for one in listed])
            return {one.filename: archive.read(one) for one in listed}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadSpeciesModel(f"{source.name} is not a zip file, or it is damaged.") from None


def _candidates(folder: Path) -> Iterator[Path]:
    for place, subfolders, names in os.walk(folder):
        deep = len(Path(place).relative_to(folder).parts) >= 3
        subfolders[:] = [] if deep else sorted(subfolders)
        yield from (Path(place, name) for name in sorted(names) if _is_candidate(name))


def _is_candidate(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and not name.startswith(".")


def _check_size(source: Path, sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise BadSpeciesModel(
            f"{source} holds over {MOST_FILES:,} files or {MOST_BYTES // 10**6:,} MB of models and "
            "text. Choose the model's own folder."
        )

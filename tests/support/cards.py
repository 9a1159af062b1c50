"""Recordings as they come off a card."""

import zlib

from typer.testing import CliRunner

from birdcore.cli.app import app
from tests.support.sounds import as_int16, chunk, sound, wav_bytes


def write_card(folder, names, seconds=1.0, **guano):
    """Each file has a sound of its own. `guano` is metadata, with _ for a space."""
    fields = "\n".join(f"{key.replace('_', ' ')}: {value}" for key, value in guano.items())
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = as_int16(sound(seconds, seed=zlib.crc32(f"{path}{guano}".encode())))
        path.write_bytes(wav_bytes(samples, after=chunk(b"guan", fields.encode()) * bool(guano)))
    return folder


def sites_of(project):
    return {one.site.name: one.recordings for one in project.sites.overviews()}


def birdcore(*arguments):
    return CliRunner().invoke(app, [str(word) for word in arguments], catch_exceptions=False)

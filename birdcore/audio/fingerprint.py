"""A short name for a recording's content, which survives moving and renaming.

For WAV only the samples count, so that a program that adds metadata changes nothing. Another
lossless file has two names: that of its bytes, which is quick, and that of the WAV with its sound.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from birdcore.audio.errors import disk_errors
from birdcore.audio.reader import Audio

READ_WHOLE = 4 * 2**20  # bytes; for a file this small, seeking about is no quicker

EXCERPT_OF = "Exported by BirdGUI from "  # in a comment, before the fingerprint
_PROBE = 2048
_FEWEST_PROBES, _MOST_PROBES = 12, 64
_SUMMED = 512

ReadBytes = Callable[[int, int], bytes]  # from an offset, so many


def fingerprint(audio: Audio) -> str:
    """All of a short recording; samples from all along a long one, unless those are silent."""
    with _file_bytes(audio) as (read, size):
        return _name(audio, read, size)


def needs_decoding(audio: Audio) -> bool:
    """Whether `sound_fingerprint` is another one, and slower."""
    return audio.source.payload is None and audio.source.stored.width > 0


def sound_fingerprint(audio: Audio) -> str:
    """The same for a WAV and for its FLAC."""
    with _sound_bytes(audio) as (read, size):
        return _name(audio, read, size)


def whole_digest(audio: Audio) -> bytes:
    """Covers every sample: for making sure that two long recordings really are the same."""
    with _sound_bytes(audio) as (read, size):
        return _whole(read, size)


def _name(audio: Audio, read: ReadBytes, size: int) -> str:
    rate = audio.source.rate // audio.source.expansion
    digest = hashlib.blake2b(f"{rate} {audio.frames}".encode(), digest_size=16)
    probes = _probes(read, size) if size > READ_WHOLE else []
    if probes and sum(map(_is_repetitive, probes)) <= len(probes) // 4:
        digest.update(b"".join(probes))
    else:
        digest.update(_whole(read, size))
    return digest.hexdigest()


@contextmanager
def _file_bytes(audio: Audio) -> Iterator[tuple[ReadBytes, int]]:
    with disk_errors(), audio.path.open("rb", buffering=0) as file:
        start, end = audio.source.payload or (0, audio.path.stat().st_size)

        def read(offset: int, count: int) -> bytes:
            file.seek(start + offset)
            return file.read(count)

        yield read, end - start


@contextmanager
def _sound_bytes(audio: Audio) -> Iterator[tuple[ReadBytes, int]]:
    """The samples as a WAV would hold them."""
    if not needs_decoding(audio):
        with _file_bytes(audio) as opened:
            yield opened
        return
    source = audio.source.stored
    frame = source.width * source.channels

    def read(offset: int, count: int) -> bytes:
        samples = source.read(offset // frame, -(-(offset + count) // frame))
        if source.width == 1:
            samples = (samples * 128 + 128).astype("u1")
        elif source.width == 3:
            samples = (samples * 2**23).astype("<i4").reshape(-1, 1).view("u1")[:, :3]
        return samples.tobytes()[offset % frame :][:count]

    with disk_errors():
        yield read, source.frames * frame


def _probes(read: ReadBytes, size: int) -> list[bytes]:
    count = min(max(size >> 20, _FEWEST_PROBES), _MOST_PROBES)
    return [read((size - _PROBE) * place // (count - 1), _PROBE) for place in range(count)]


def _is_repetitive(probe: bytes) -> bool:
    """Digital silence, in any encoding. A live microphone's hiss does not compress this well."""
    return len(zlib.compress(probe, 1, wbits=9)) < _PROBE // 5


def _whole(read: ReadBytes, size: int) -> bytes:
    """Hashes the sum of every 512 bytes, which is ten times faster than hashing the bytes."""
    digest = hashlib.blake2b()
    for offset in range(0, size, READ_WHOLE):
        raw = read(offset, min(READ_WHOLE, size - offset))
        summed = len(raw) - len(raw) % _SUMMED
        words = np.frombuffer(raw, "<u8", summed // 8).reshape(-1, _SUMMED // 8)
        digest.update(np.einsum("ij->i", words).astype("<u8").tobytes() + raw[summed:])
    return digest.digest()

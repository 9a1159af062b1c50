"""A short name for a recording's content, which survives moving and renaming.

For WAV only the samples count, so that a program that adds metadata changes nothing.
"""

import hashlib
import zlib
from typing import BinaryIO

import numpy as np

from birdcore.audio.errors import disk_errors
from birdcore.audio.reader import Audio

READ_WHOLE = 4 * 2**20  # bytes; for a file this small, seeking about is no quicker

_PROBE = 2048
_FEWEST_PROBES, _MOST_PROBES = 12, 64
_SUMMED = 512


def fingerprint(audio: Audio) -> str:
    """All of a short recording; samples from all along a long one, unless those are silent."""
    digest = hashlib.blake2b(f"{audio.rate} {audio.frames}".encode(), digest_size=16)
    with disk_errors(), audio.path.open("rb") as file:
        start, end = _span(audio)
        probes = _probes(file, start, end) if end - start > READ_WHOLE else []
        if probes and sum(map(_is_repetitive, probes)) <= len(probes) // 4:
            digest.update(b"".join(probes))
        else:
            digest.update(_whole(file, start, end))
    return digest.hexdigest()


def whole_digest(audio: Audio) -> bytes:
    """Covers every sample: for making sure that two long recordings really are the same."""
    with disk_errors(), audio.path.open("rb") as file:
        return _whole(file, *_span(audio))


def _span(audio: Audio) -> tuple[int, int]:
    return audio.source.payload or (0, audio.path.stat().st_size)


def _probes(file: BinaryIO, start: int, end: int) -> list[bytes]:
    count = min(max((end - start) >> 20, _FEWEST_PROBES), _MOST_PROBES)
    probes = []
    for place in range(count):
        file.seek(start + (end - start - _PROBE) * place // (count - 1))
        probes.append(file.read(_PROBE))
    return probes


def _is_repetitive(probe: bytes) -> bool:
    """Digital silence, in any encoding. A live microphone's hiss does not compress this well."""
    return len(zlib.compress(probe, 1, wbits=9)) < _PROBE // 5


def _whole(file: BinaryIO, start: int, end: int) -> bytes:
    """Hashes the sum of every 512 bytes, which is ten times faster than hashing the bytes."""
    digest = hashlib.blake2b()
    file.seek(start)
    for offset in range(start, end, READ_WHOLE):
        raw = file.read(min(READ_WHOLE, end - offset))
        summed = len(raw) - len(raw) % _SUMMED
        words = np.frombuffer(raw, "<u8", summed // 8).reshape(-1, _SUMMED // 8)
        digest.update(np.einsum("ij->i", words).astype("<u8").tobytes() + raw[summed:])
    return digest.digest()

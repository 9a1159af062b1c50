"""Choosing a decoder by what a file holds, whatever its name says."""

import stat
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from birdcore.audio import npy, riff
from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.metadata import time_expansion
from birdcore.audio.missing_rate import recover_rate
from birdcore.audio.pcm import PcmSource, is_pcm
from birdcore.audio.source import SampleSource
from birdcore.audio.triggered import TriggeredSource, is_triggered

_HEAD = 4096
_SNDFILE_MAGIC = (b"OggS", b"FORM", b"RIFX", b".snd")
_DEMUXERS = {
    b"caff": "caf",
    b"wvpk": "wv",
    b"MAC ": "ape",
    b"TTA1": "tta",
    b"#!AM": "amr",
    b"\x30\x26\xb2\x75": "asf",
    b"\x1a\x45\xdf\xa3": "matroska",
}
_KALEIDOSCOPE = "Convert it to WAV with Wildlife Acoustics' Kaleidoscope, which does that for free."
_HOW_TO_CONVERT = {
    ".w4v": _KALEIDOSCOPE,
    ".wac": _KALEIDOSCOPE,
    ".sud": "Convert it to WAV with SoundTrap Host.",
    ".zc": "It holds zero crossings, and no sound. Add the full-spectrum WAV instead.",
    **dict.fromkeys((".dss", ".ds2"), "Convert it to WAV with the recorder's own software."),
}


def open_source(path: Path, rate_hint: int | None) -> SampleSource:
    try:
        source = _open_by_content(path, rate_hint)
    except UnreadableAudio as error:
        if advice := _HOW_TO_CONVERT.get(path.suffix.lower()):
            raise UnreadableAudio(
                f"Only its maker's software reads this format. {advice}"
            ) from error
        raise
    if (source.channels, source.width) == (1, 2) and is_triggered(path, source.tags):
        source = TriggeredSource(source, path)
    source.expand_time(time_expansion(source.tags, source.rate))
    return source


def _open_by_content(path: Path, rate_hint: int | None) -> SampleSource:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableAudio("This is not an ordinary file.")
    if not status.st_size:
        raise UnreadableAudio("The file is empty (0 bytes).")
    with ExitStack() as unless_kept:
        file = unless_kept.enter_context(path.open("rb"))
        head = _after_id3(file)
        if head.startswith(npy.MAGIC):
            return npy.NpySource(path, rate_hint)
        if head.startswith(_SNDFILE_MAGIC):
            return _sndfile(path)
        if head.startswith(b"caff") and head[28:32] == b"lpcm":
            return _sndfile(path)
        if head.startswith(riff.MAGIC):
            layout = riff.read_layout(file, status.st_size)
            if not is_pcm(layout.format):
                return _compressed_wav(path, layout)
            source = _pcm(path, file, layout, rate_hint)
        elif head.startswith(b"fLaC"):
            source = _flac(path, file)
            if not source.lossy:
                return source
        else:
            source = _ffmpeg(file, _demuxer(path, head))
        unless_kept.pop_all()
        return source


def _after_id3(file: BinaryIO) -> bytes:
    head = file.read(_HEAD)
    if not head.startswith(b"ID3"):
        return head
    file.seek(10 + sum((byte & 0x7F) << 7 * place for place, byte in enumerate(head[9:5:-1])))
    return file.read(_HEAD)


def _demuxer(path: Path, head: bytes) -> str:
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        return "mov"
    if head[:4] in _DEMUXERS:
        return _DEMUXERS[head[:4]]
    first = int.from_bytes(head[:2])
    if first & 0xFFF6 == 0xFFF0:
        return "aac"
    if not any(head) and path.suffix.lower() != ".mp3":
        raise UnreadableAudio(
            "The file has only zeros where its header should be: the recorder or the copy failed."
        )
    # An MP3 has no header of its own, and one cut from a stream starts in mid-frame.
    if first & 0xFFE0 == 0xFFE0 or path.suffix.lower() == ".mp3":
        return "mp3"
    raise UnreadableAudio("The file is not audio of a known kind, or its header is damaged.")


def _pcm(path: Path, file: BinaryIO, layout: riff.Layout, rate_hint: int | None) -> SampleSource:
    form = layout.format
    source = PcmSource(file, layout, form.rate or rate_hint or recover_rate(path))
    if not form.rate:
        source.note_repair(f"The header has no sample rate; it is taken as {source.rate:,} Hz.")
    return source


def _compressed_wav(path: Path, layout: riff.Layout) -> SampleSource:
    source = _sndfile(path)
    source.tags = layout.tags
    if layout.repair:
        source.note_repair(layout.repair)
    return source


def _flac(path: Path, file: BinaryIO) -> SampleSource:
    from birdcore.audio.sndfile import SndfileSource

    source = SndfileSource(path)
    if source.ends_as_declared():
        return source
    source.close()
    return _ffmpeg(file, "flac")


# The decoders are loaded on demand: most surveys are all WAV, and start-up time counts.
def _sndfile(path: Path) -> SampleSource:
    from birdcore.audio.sndfile import SndfileSource

    return SndfileSource(path)


def _ffmpeg(file: BinaryIO, demuxer: str) -> SampleSource:
    from birdcore.audio.ffmpeg import FfmpegSource

    return FfmpegSource(file, demuxer)

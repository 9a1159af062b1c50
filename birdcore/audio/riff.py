"""The layout of WAV, RF64 and W64 files, trusting the file's size over its header."""

import re
import struct
from dataclasses import dataclass, field
from typing import BinaryIO

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.source import CUT_SHORT, RECOVERED

MAGIC = (b"RIFF", b"RF64", b"BW64", b"riff")
MOST_CHUNKS = 256
LARGEST_TAG = 65_536

_KEPT = (b"fmt ", b"ds64", b"guan", b"wamd", b"bext", b"LIST")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_METADATA_NAME = re.compile(rb"guan|wamd|LIST|id3 |ID3 |iXML|cue |_PMX")
_EXTENSIBLE = 0xFFFE
# What a recorder writes as the size of the audio before it knows better.
_LARGEST_PLACEHOLDER = 44
_STREAMING_PLACEHOLDERS = (0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF)


@dataclass(frozen=True)
class Format:
    encoding: int
    channels: int
    rate: int
    bytes_a_frame: int


@dataclass
class Layout:
    start: int = 0  # of the samples, in bytes
    size: int = 0
    repair: str | None = None
    tags: dict[bytes, bytes] = field(default_factory=dict)

    @property
    def format(self) -> Format:
        chunk = self.tags.get(b"fmt ", b"")
        if len(chunk) < 16:
            raise UnreadableAudio("The WAV header is damaged: it does not describe the audio.")
        encoding, channels, rate, _, bytes_a_frame = struct.unpack_from("<HHIIH", chunk)
        if encoding == _EXTENSIBLE:
            encoding = int.from_bytes(chunk[24:26], "little")
        return Format(encoding, channels, rate, bytes_a_frame)


def read_layout(file: BinaryIO, file_size: int) -> Layout:
    return _Walker(file, file_size).walk()


class _Walker:
    def __init__(self, file: BinaryIO, file_size: int) -> None:
        self._file = file
        self._end = file_size
        self._layout = Layout()
        self._wide = self._bytes(0, 4) == b"riff"  # W64: 16-byte names, 8-byte sizes

    def walk(self) -> Layout:
        position = 40 if self._wide else 12
        for _ in range(MOST_CHUNKS):
            chunk = self._chunk(position)
            if chunk is None:
                break
            name, start, size = chunk
            if name == b"data" and not self._layout.start:
                size = self._settle_audio(start, size)
            elif name in _KEPT:
                self._keep(name, self._bytes(start, min(size, LARGEST_TAG)))
            position = self._after(start + size)
        if not self._layout.start:
            raise UnreadableAudio("The WAV header is damaged: no audio follows it.")
        return self._layout

    def _bytes(self, start: int, count: int) -> bytes:
        self._file.seek(min(start, self._end))
        return self._file.read(count)

    def _chunk(self, position: int) -> tuple[bytes, int, int] | None:
        """The name, start and declared size of the chunk whose header is at `position`."""
        length = 24 if self._wide else 8
        if position + length > self._end:
            return None
        header = self._bytes(position, length)
        if self._wide:
            size = max(int.from_bytes(header[16:], "little") - length, 0)
        else:
            size = int.from_bytes(header[4:], "little")
        return header[:4], position + length, size

    def _after(self, end: int) -> int:
        if self._wide:
            return end + -end % 8
        # An odd chunk should be followed by a pad byte, but AudioMoth and others write none.
        return end + 1 if end % 2 and not self._bytes(end, 1).isalpha() else end

    def _keep(self, name: bytes, content: bytes) -> None:
        if name != b"LIST":
            self._layout.tags.setdefault(name, content)
            return
        position = 4
        while content.startswith(b"INFO") and position + 8 <= len(content):
            name, size = struct.unpack_from("<4sI", content, position)
            if name in (b"ICMT", b"IART"):
                self._layout.tags[name] = content[position + 8 : position + 8 + size]
            position += 8 + size + size % 2

    def _settle_audio(self, start: int, declared: int) -> int:
        layout = self._layout
        if declared == 0xFFFF_FFFF and b"ds64" in layout.tags:
            declared = int.from_bytes(layout.tags[b"ds64"][8:16], "little")
        layout.start, layout.size = start, declared
        if start + declared > self._end:
            placeholder = declared == self._end or declared in _STREAMING_PLACEHOLDERS
            layout.repair = RECOVERED if placeholder else CUT_SHORT
        elif not self._ends_audio(start + declared, declared > _LARGEST_PLACEHOLDER):
            layout.repair = RECOVERED
        if layout.repair:
            layout.size = self._trailing_metadata(start) - start
        return layout.size

    def _ends_audio(self, end: int, plausible: bool) -> bool:
        """Whether what follows the declared end is something other than more audio."""
        chunk = self._chunk(self._after(end))
        if chunk is None or _METADATA_NAME.fullmatch(chunk[0]):
            return True
        if not plausible:
            return False
        name, start, size = chunk
        if _CHUNK_NAME.fullmatch(name) and start + size <= self._end:
            return True
        if name.startswith((b"ID3", b"TAG", b"APET")):
            return True
        unused = self._bytes(end, 4096) + self._bytes(max(end, self._end - 4096), 4096)
        riff_end = int.from_bytes(self._bytes(4, 4), "little") + 8
        return not any(unused) and riff_end - end in (0, 1)

    def _trailing_metadata(self, start: int) -> int:
        """Where the metadata chunks that close the file begin, or else its end."""
        tail = max(start, self._end - LARGEST_TAG)
        names = list(_METADATA_NAME.finditer(self._bytes(tail, LARGEST_TAG)))
        end = self._end
        for name in reversed(names[-MOST_CHUNKS:]):
            chunk = self._chunk(tail + name.start())
            if chunk and end - chunk[1] - chunk[2] in (0, 1):
                end = tail + name.start()
        return end

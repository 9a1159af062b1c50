"""MP3, M4A, rarer formats, and FLAC with a wrong length, through FFmpeg.

libsndfile stops early in an MP3 without a length header and seeks wrongly in low-rate ones.
Here the sound is placed by its time stamp, so neither can happen.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import BinaryIO

import av
import numpy as np

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.source import CUT_SHORT, SampleSource

DAMAGED = "Part of the audio is damaged, and is heard and scored as silence."

# An MP3 frame may keep its bits in the frames before it: at the lowest rates, up to a second's.
_RUN_UP_SECONDS = 1
_RUN_UP_BYTES = 2048
_LONGEST_PADDING = 3 * 1152
_MADE_AFRESH = ("aac", "aac_fixed", "mp3", "mp3float", "flac")
_PAST_THE_END = 2**60


class FfmpegSource(SampleSource):
    lossy = True

    def __init__(self, file: BinaryIO, demuxer: str) -> None:
        """Naming the demuxer stops FFmpeg from taking the file as a playlist of other files."""
        super().__init__()
        self._file = file
        file.seek(0)
        try:
            self._container = av.open(file, "r", format=demuxer, metadata_errors="replace")
            self._stream = self._container.streams.audio[0]
            codec = self._stream.codec_context
            if codec is None or not codec.sample_rate or not codec.channels:
                raise UnreadableAudio("The file holds no audio that can be decoded.")
            self.rate, self.channels = codec.sample_rate, codec.channels
            self._layout = codec.layout
            self._origin = self._stream.start_time or 0
            self._ticks_a_second = 1 / float(self._stream.time_base or 1)
            self._earliest = next(self._container.demux(self._stream)).pts or 0
            self.frames = self._measure(demuxer)
        except (av.FFmpegError, IndexError, StopIteration) as error:
            raise UnreadableAudio("The file is damaged, or holds no audio.") from error

    def _samples(self, ticks: int) -> int:
        return round(ticks * self.rate / self._ticks_a_second)

    def _packets(self, ticks: int) -> Iterator[av.Packet]:
        """From the last packet at or before `ticks`, for as long as the file makes sense."""
        with suppress(av.FFmpegError):
            self._container.seek(max(ticks, self._earliest), stream=self._stream)
            yield from (p for p in self._container.demux(self._stream) if p.pts is not None)

    def _measure(self, demuxer: str) -> int:
        declared = self._samples(self._stream.duration or 0)
        end = self._end(_PAST_THE_END) or self._end(0)
        found = self._samples(end - self._origin)
        # Without a length header, FFmpeg's figure for MP3 and AAC is a guess from the bit rate.
        if demuxer in ("mp3", "aac") and not self._origin:
            return found
        if 0 <= found - declared <= _LONGEST_PADDING:
            return declared
        if found < declared - _LONGEST_PADDING:
            self.note_repair(CUT_SHORT)
        return found

    def _end(self, ticks: int) -> int:
        return max(((p.pts or 0) + (p.duration or 0) for p in self._packets(ticks)), default=0)

    def _fresh_decoder(self) -> av.AudioCodecContext:
        """AAC makes up noise from a random state, which only a new decoder resets."""
        old = self._stream.codec_context
        if old.name not in _MADE_AFRESH:  # these need facts that only the container's decoder has
            old.flush_buffers()
            return old
        decoder = av.CodecContext.create(old.codec, "r")
        assert isinstance(decoder, av.AudioCodecContext)
        decoder.extradata = old.extradata
        decoder.sample_rate, decoder.layout = self.rate, self._layout
        decoder.thread_count = 1
        decoder.options = {"flags2": "+skip_manual"}  # whole frames: time stamps do the trimming
        return decoder

    def _packets_for(self, start: int, stop: int) -> list[av.Packet]:
        """Those that hold these frames, after a run-up."""
        begin, end = (self._origin + n / self.rate * self._ticks_a_second for n in (start, stop))
        earliest = int(begin - _RUN_UP_SECONDS * self._ticks_a_second)
        packets = list(takewhile(lambda packet: (packet.pts or 0) < end, self._packets(earliest)))
        first = max(bisect_right(packets, begin, key=lambda packet: packet.pts or 0) - 3, 0)
        run_up = 0
        while first and run_up < _RUN_UP_BYTES:
            first -= 1
            run_up += packets[first].size
        return packets[first:]

    def _decoded(self, packets: list[av.Packet]) -> Iterator[tuple[int, av.AudioFifo]]:
        """Each unbroken run of sound, with the time stamp at which it starts."""
        decoder = self._fresh_decoder()
        run, ticks = av.AudioFifo(), 0
        for packet in packets:
            try:
                for frame in decoder.decode(packet):
                    ticks = ticks if run.samples else packet.pts or 0
                    frame.pts = None
                    run.write(frame)
            except (av.FFmpegError, ValueError):  # damage, or a change of layout
                yield ticks, run
                run = av.AudioFifo()
        yield ticks, run

    def read(self, start: int, stop: int) -> np.ndarray:
        planes = np.zeros((self.channels, stop - start), dtype=np.float32)
        filled = 0
        for ticks, run in self._decoded(self._packets_for(start, stop)):
            position = self._samples(ticks - self._origin) - start
            for samples in self._as_floats(run):
                low, high = max(position, 0), min(position + samples.shape[1], stop - start)
                if low < high:
                    planes[:, low:high] = samples[:, low - position : high - position]
                    filled += high - low
                position += samples.shape[1]
        if filled < (stop - start) / 2:
            raise UnreadableAudio(f"The audio is damaged after {start // self.rate:,} s.")
        if filled < stop - start - _LONGEST_PADDING:
            self.note_repair(DAMAGED)
        return planes.T

    def _as_floats(self, run: av.AudioFifo) -> list[np.ndarray]:
        with suppress(av.FFmpegError, ValueError):
            if run.samples:
                converter = av.AudioResampler("fltp", self._layout, self.rate)
                return [frame.to_ndarray() for frame in converter.resample(run.read())]
        return []

    def close(self) -> None:
        self._container.close()
        self._file.close()

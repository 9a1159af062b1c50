"""Audio for the benchmarks: noise with chirps, different in every file."""

from pathlib import Path

import av
import numpy as np
import soundfile


def write_audio(path: Path, seconds: int, rate: int, channels: int = 1, seed: int = 0) -> Path:
    """16-bit WAV, FLAC, or MP3 at 128 kbit/s, by the suffix. `seconds` is a multiple of 10."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clip = _clip(rate, channels, seed)
    if path.suffix == ".mp3":
        _write_mp3(path, clip, rate, seconds // 10)
        return path
    with soundfile.SoundFile(path, "w", rate, channels, "PCM_16") as file:
        for _ in range(seconds // 10):
            file.write(clip)
    return path


def write_clips(folder: Path, count: int, rate: int) -> Path:
    folder.mkdir(parents=True)
    clip = _clip(rate, 1, 0)
    for number in range(count):
        soundfile.write(folder / f"{number:05}.wav", np.roll(clip, 37 * number, axis=0), rate)
    return folder


def _clip(rate: int, channels: int, seed: int) -> np.ndarray:
    time = np.arange(10 * rate)[:, None] / rate % 1
    chirps = 3000 * np.sin(2 * np.pi * (2500 + 6000 * time) * time) * (time < 0.2)
    noise = np.random.default_rng(seed).normal(0, 200, (len(time), channels))
    return (chirps + noise).astype(np.int16)


def _write_mp3(path: Path, clip: np.ndarray, rate: int, repeats: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libmp3lame", rate=rate, layout="mono", bit_rate=128_000)
        frame = av.AudioFrame.from_ndarray(clip.T.copy(), format="s16p", layout="mono")
        frame.sample_rate = rate
        for repeat in range(repeats):
            frame.pts = repeat * len(clip)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))

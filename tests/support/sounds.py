"""Made-up recordings in every container, and recorders' quirks."""

import struct
from pathlib import Path

import numpy as np
import soundfile

RATE = 16_000
TONE_HZ = 3000


def sound(seconds=2.0, rate=RATE, seed=0):
    """Faint noise, with a tone in the second half of every second."""
    time = np.arange(round(seconds * rate)) / rate
    tone = 0.4 * np.sin(2 * np.pi * TONE_HZ * time) * (time % 1 >= 0.5)
    return (tone + np.random.default_rng(seed).normal(0, 0.01, len(time))).astype(np.float32)


def tone_level(samples, rate=RATE):
    """The amplitude of `sound`'s tone in a stretch."""
    wave = np.exp(2j * np.pi * TONE_HZ * np.arange(len(samples)) / rate)
    return 2 * abs(samples @ wave) / len(samples)


def write_recording(path, seconds=2.0, rate=RATE, seed=0, *, samples=None, **options):
    """Each seed gives other content. The suffix, or soundfile's options, choose the format."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = sound(seconds, rate, seed) if samples is None else samples
    if path.suffix in (".m4a", ".mp3", ".aac"):
        _encode(path, samples, rate)
        return path
    channels = 1 if samples.ndim == 1 else samples.shape[1]
    with soundfile.SoundFile(path, "w", rate, channels, **options) as file:
        for start in range(0, len(samples), 65_536):  # libvorbis overflows its stack on more
            file.write(samples[start : start + 65_536])
    return path


def _encode(path, samples, rate):
    import av

    planes = np.ascontiguousarray(np.atleast_2d(samples.T), np.float32)
    layout = "mono" if len(planes) == 1 else "stereo"
    with av.open(str(path), "w") as container:
        codec = "libmp3lame" if path.suffix == ".mp3" else "aac"
        stream = container.add_stream(codec, rate=rate, layout=layout)
        stream.bit_rate = 32_000 * len(planes)
        frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def chunk(name, content, size=None):
    return name + struct.pack("<I", len(content) if size is None else size) + content


def wav_bytes(samples, rate=RATE, *, size=None, before=b"", after=b""):
    """16-bit mono, with any declared size, and other chunks around the audio."""
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16))
    data = chunk(b"data", np.asarray(samples, "<i2").tobytes(), size)
    return chunk(b"RIFF", b"WAVE" + form + before + data + after)


def audiomoth_header(comment):
    """Puts the audio at byte 488, as the recorder does."""
    fields = chunk(b"ICMT", comment.encode().ljust(384, b"\0")) + chunk(b"IART", bytes(32))
    return chunk(b"LIST", b"INFO" + fields)


def silence_marker(blocks):
    bits = [1 if blocks >> place & 1 else -1 for place in range(32)]
    return np.array(bits + [0] * 224, np.int16)


def as_int16(samples):
    return np.round(samples * 32767).astype(np.int16)


def write_survey(folder):
    """Two sites, three recordings, six clips."""
    write_recording(folder / "wood/a.wav", 25, seed=1)
    write_recording(folder / "wood/b.wav", 20, seed=2)
    write_recording(folder / "marsh/c.flac", 3, seed=3)
    return folder


def problems_of(project):
    return {(problem.path.name, problem.kind) for problem in project.problems.all()}


def write_long_recording(path, clips, rate=48_000):
    """Clips that differ: the same noise under a tone of another level in each."""
    tone = sound(10, rate)
    noise = np.random.default_rng(1).normal(0, 0.02, len(tone))
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        for level in np.geomspace(0.01, 1, clips):
            file.write(as_int16(noise + level * tone))
    return path


def stored_scores(project):
    """The probabilities of each scored recording, by file name."""
    rows = project.database.rows("SELECT recording_id, probabilities FROM scores ORDER BY 1")
    return {project.recordings.get(n).path.name: np.frombuffer(raw, "<f4") for n, raw in rows}


def wamd(*fields):
    return b"".join(struct.pack("<HI", key, len(text)) + text for key, text in fields)

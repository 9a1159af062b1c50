"""A first scan, a rescan with nothing new, and a relink, at 100,000 and 1,000,000 clips.

The recordings are AudioMoth triggered files: real ones to the reader, but only 1 kB each.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.table import print_table
from birdcore.project.project import Project
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.relink import relink
from tests.support.sounds import RATE, silence_marker, wav_bytes, write_recording

CLIPS_A_RECORDING = 20
RECORDINGS_A_FOLDER = 1000


def write_survey(folder: Path, recordings: int) -> None:
    rng = np.random.default_rng(0)
    marker = silence_marker(CLIPS_A_RECORDING * 10 * RATE // 256)
    for number in range(recordings):
        site = folder / f"site{number // RECORDINGS_A_FOLDER}"
        site.mkdir(parents=True, exist_ok=True)
        samples = np.concatenate([rng.integers(-99, 99, 234), marker])
        (site / f"{number}_20240501_053000T.WAV").write_bytes(wav_bytes(samples))


def seconds(work: Callable[[], int], expected: int) -> float:
    began = time.perf_counter()
    done = work()
    assert done == expected, (done, expected)
    return time.perf_counter() - began


def measure(clips: int) -> Iterator[tuple[str, str, str]]:
    count = clips // CLIPS_A_RECORDING
    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch, "p")) as project:
        card, drive = Path(scratch, "card"), Path(scratch, "drive")
        write_survey(card, count)
        times = {
            "First scan": seconds(lambda: scan(project, [card]).added, count),
            "Rescan with nothing new": seconds(lambda: scan(project).found, count),
        }
        card.rename(drive)
        times["Relink all"] = seconds(lambda: relink(project, [drive]).relinked, count)
    for work, taken in times.items():
        yield (
            f"{work}, {clips:,} clips in {count:,} files",
            f"{taken:.2f} s ({taken / count * 1e6:.0f} µs a file)",
            "no worse than linear",
        )


def measure_folders(count: int) -> Iterator[tuple[str, str, str]]:
    """Given one by one, and all with the same last names."""
    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch, "p")) as project:
        folders = [Path(scratch, f"site{number}", "SD", "Data") for number in range(count)]
        for number, folder in enumerate(folders):
            write_recording(folder / "20240501_053000.wav", 0.1, seed=number)
        first = seconds(lambda: scan(project, folders).added, count)
        again = seconds(lambda: scan(project).found, count)
    yield f"{count:,} folders: first scan; rescan", f"{first:.2f} s; {again:.2f} s", "linear"


def main() -> None:
    sizes = (10_000, 100_000) if "--quick" in sys.argv else (100_000, 1_000_000)
    rows = sorted(row for clips in sizes for row in measure(clips))
    print_table([*rows, *measure_folders(200), *measure_folders(2000)])


if __name__ == "__main__":
    main()

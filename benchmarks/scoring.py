"""Scoring speed and memory beside BirdNET 2.4 and a plain librosa and Keras pipeline.

Times are of whole processes, start-up included, with the files in the page cache. It needs 8 GB of
free disk and about four minutes.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks import birdnet
from benchmarks.recordings import write_audio, write_clips
from benchmarks.table import print_table
from birdcore.detection.model import shipped_model
from birdcore.project.project import Project
from birdcore.workflows.parallel import default_workers

Row = tuple[str, str, str]

QUICK = "--quick" in sys.argv
SCALE = 30 if QUICK else 1  # quick runs have this many times less audio
REPEATS = 1 if QUICK else 3
HALF_HOUR = 1800 // SCALE
LONG_SECONDS = 12 * HALF_HOUR
SHORT_FILES = 5000 // SCALE
BIRDCORE = shutil.which("birdcore", path=sysconfig.get_path("scripts")) or "birdcore"
THREADS_ONLY = (
    "from birdcore.workflows.score import pools; pools._CLIPS_WORTH_A_PROCESS = 10**9;"
    "from birdcore.cli.app import main; main()"
)
OTHER_KINDS = {
    "48 kHz WAV": ("a.wav", 48_000, 1),
    "FLAC": ("a.flac", 48_000, 1),
    "MP3": ("a.mp3", 48_000, 1),
    "22 kHz WAV": ("a.wav", 22_050, 1),
    "32 kHz WAV": ("a.wav", 32_000, 1),
    "192 kHz WAV": ("a.wav", 192_000, 1),
    "Stereo WAV": ("a.wav", 48_000, 2),
}


def start(*command: object) -> psutil.Popen:
    quiet = subprocess.DEVNULL
    return psutil.Popen([str(word) for word in command], stdout=quiet, stderr=quiet)


def timed(command: list[object]) -> float:
    began = time.perf_counter()
    if start(*command).wait():
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began


def best(*arguments: object) -> float:
    return min(timed([BIRDCORE, *arguments]) for _ in range(REPEATS))


def peak_megabytes(*arguments: object) -> float:
    process, peak = start(BIRDCORE, "score", *arguments), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    return peak / 1e6


def printed(*module_and_arguments: object) -> float:
    command = [sys.executable, "-m", *map(str, module_and_arguments)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def speed(audio_seconds: float, seconds: float) -> str:
    return f"{seconds:.1f} s, {audio_seconds / seconds:,.0f}× real time"


def settle() -> None:
    """Writing the inputs out to disk would otherwise take a core from what is being timed."""
    if hasattr(os, "sync"):
        os.sync()


def long_files(folder: Path) -> Iterator[Row]:
    longest = write_audio(folder / "long.wav", 10 * HALF_HOUR, 48_000)
    halves = [write_audio(folder / f"{n}.wav", HALF_HOUR, 48_000, seed=n) for n in (1, 2)]
    settle()
    name, workers = f"{LONG_SECONDS / 3600:g} h of 48 kHz WAV", default_workers()
    taken = best("score", folder)
    yield f"`score`, {name}", speed(LONG_SECONDS, taken), ""
    if birdnet.is_installed():
        peer = printed("benchmarks.birdnet", 1 if QUICK else 6, workers)
        yield "BirdNET 2.4, network alone", f"{peer:,.0f}× real time", ""
        yield "`score` against BirdNET", f"{LONG_SECONDS / taken / peer:.1f}×", "50×"
    else:
        yield "`score` against BirdNET", "BirdNET is not installed", "50×"
    one = best("score", folder, "--workers", 1)
    two = taken if workers == 2 else best("score", folder, "--workers", 2)
    yield "Two cores against one", f"{one / two:.2f}×", "at least 1.8×"
    command = [sys.executable, "-c", THREADS_ONLY, "score", folder, "--workers", 2]
    threads = min(timed(command) for _ in range(REPEATS))
    yield "The same if both workers were threads", f"{one / threads:.2f}×", ""
    peaks = f"{peak_megabytes(halves[0]):.0f} and {peak_megabytes(longest):.0f} MB"
    minutes = HALF_HOUR // 60
    yield f"Peak memory, files of {minutes} and {10 * minutes} min", peaks, "equal, under 500 MB"
    yield from in_a_project(folder, name, taken)
    window = printed("benchmarks.scoring_window", folder, folder.with_name("window"))
    yield f"Scoring from the open window, {name}", against_score(window, taken), "within 20%"


def against_score(seconds: float, score: float) -> str:
    return f"{seconds:.1f} s, {seconds / score - 1:+.0%} against `score`"


def in_a_project(folder: Path, name: str, score: float) -> Iterator[Row]:
    place, firsts = folder.with_name("project"), []
    for _ in range(REPEATS):
        shutil.rmtree(place, ignore_errors=True)
        settle()
        firsts.append(timed([BIRDCORE, "add", place, folder]))
    yield f"`add`, {name}", against_score(min(firsts), score), "within 20%"
    model, agains = shipped_model(), []
    for repeat in range(1, REPEATS + 1):
        with Project.open(place) as project:
            # Padding makes it another model, which costs what a retrained one does.
            padded = replace(model, network=model.network + bytes(16 * repeat))
            project.models.add(padded, activate=True)
        settle()
        agains.append(timed([BIRDCORE, "add", place, folder]))
    gain = f"{min(agains):.1f} s, {min(firsts) / min(agains):.1f}× a first `add`"
    yield f"Rescoring with features cached, {name}", gain, "at least 3×"


def short_files(folder: Path) -> Iterator[Row]:
    write_clips(folder, SHORT_FILES, 44_100)
    settle()
    name = f"{SHORT_FILES:,} files of 10 s"
    taken = best("score", folder)
    plain = timed([sys.executable, "-m", "benchmarks.plain_pipeline", folder])
    yield f"`score`, {name}", speed(10 * SHORT_FILES, taken), ""
    yield "Plain librosa and Keras, the same files", speed(10 * SHORT_FILES, plain), ""
    yield "`score` against the plain pipeline", f"{plain / taken:.1f}×", "at least 5×"
    yield from in_a_project(folder, name, taken)
    yield "`score`, one clip", f"{best('score', folder / '00000.wav'):.2f} s", "under 1.5 s"
    yield "`birdcore --help`", f"{best('--help'):.2f} s", "under 0.3 s"


def other_kinds(folder: Path) -> Iterator[Row]:
    for name, (file_name, rate, channels) in OTHER_KINDS.items():
        path = write_audio(folder / file_name, HALF_HOUR, rate, channels)
        settle()
        taken = timed([BIRDCORE, "score", path])
        yield f"`score`, {HALF_HOUR // 60} min, {name}", speed(HALF_HOUR, taken), "measured"


def main() -> None:
    rows: list[Row] = []
    for measure in (long_files, short_files, other_kinds):
        with tempfile.TemporaryDirectory() as scratch:
            rows += measure(Path(scratch, "audio"))
    print_table(rows)


if __name__ == "__main__":
    main()

"""What `benchmarks.window` runs, each in a process of its own. Prints rows as lines of JSON."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from benchmarks.window_driver import Driver
from birdcore.project.label import Label, Verdict
from birdcore.review.filters import ClipFilter
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdgui.session.page import Page

READING_SECONDS = 0.1  # a far quicker reviewer than any person


def report(work: str, measured: str, target: str) -> None:
    print(json.dumps([work, measured, target]), flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


def key_to_picture(driver: Driver, work: str, keys: list[Qt.Key], target: str = "50 ms") -> None:
    times = []
    for key in keys:
        driver.pause(READING_SECONDS)
        times.append(driver.timed(partial(driver.press, key), driver.clip_is_drawn))
    report(f"{work}, 95th percentile", milliseconds(np.percentile(times, 95)), target)


def longest_stall(driver: Driver, work: str, start: Callable[[], object]) -> None:
    gaps: list[float] = []
    with driver.arrow_held(gaps):
        start()
        driver.wait(lambda: not driver.session.jobs.running, every_ms=50)
        driver.pause(1)  # in which the window takes in the outcome
    report(f"Longest stall with an arrow key held: {work}", milliseconds(max(gaps)), "100 ms")


def launch(driver: Driver, folder: Path, presses: int) -> None:
    driver.wait(driver.clip_is_drawn)
    print(time.time(), flush=True)


def survey(driver: Driver, folder: Path, presses: int) -> None:
    """The project is empty, with a folder of audio beside it."""
    session, workspace = driver.session, driver.window.workspace
    driver.settle()
    audio = folder.with_name("audio")
    longest_stall(driver, "scan and scoring", partial(session.scoring.scan, [audio]))
    longest_stall(driver, "nothing else running", partial(driver.pause, presses / 30))
    session.cursor.go_to_position(0)
    key_to_picture(driver, "Arrow key to next clip drawn", [Qt.Key.Key_Right] * presses)
    key_to_picture(
        driver, "The same backwards, with nothing made ahead", _backwards(driver, presses)
    )
    session.label_each({clip: Label(clip % 2) for clip in session.queue[::3][:200].tolist()})
    longest_stall(driver, "retraining and rescoring", workspace.retraining.start)
    assert workspace.retraining.compare.isVisible(), workspace.retraining.outcome.text()
    session.cursor.go_to_position(0)
    workspace.show_page(Page.GRID)
    board, times = workspace.grid.board, []

    def filled() -> bool:
        return all(face.picture is not None for face in board.faces)

    for _ in range(min(10, len(session.queue) // board.page_size - 1)):
        driver.settle()
        times.append(driver.timed(partial(driver.press, Qt.Key.Key_PageDown), filled))
    report(f"Next grid page of {board.page_size}, slowest", milliseconds(max(times)), "100 ms")


def _backwards(driver: Driver, presses: int) -> list[Qt.Key]:
    driver.press(Qt.Key.Key_End)
    return [Qt.Key.Key_Left] * presses


def large(driver: Driver, folder: Path, presses: int) -> None:
    import psutil

    from birdcore.workflows.exporting import export
    from birdcore.workflows.importing import import_labels

    session, cursor = driver.session, driver.session.cursor
    size = f"{len(session.index):,} clips"
    driver.wait(driver.clip_is_drawn)
    longest_stall(driver, f"rescan of {size}", lambda: None)  # opening has begun one
    dawn = ClipFilter(site_ids=[1], min_probability=0.5)
    listings = [Listing(order) for order in (Order.UNCERTAIN, Order.LIKELY, Order.RANDOM)]
    listings += [Listing(sort=key) for key in ("time", "site", "probability", "label")]
    slowest = max(
        driver.timed(partial(cursor.show, listing), lambda: not cursor.building)
        for listing in (*listings, Listing(filter=dawn), Listing())
    )
    report(f"Slowest sort, filter or change of queue, {size}", milliseconds(slowest), "200 ms")
    keys = [Qt.Key.Key_B, Qt.Key.Key_N] * (presses // 2)
    key_to_picture(driver, f"Label to next clip drawn, {size}", keys)
    report(f"Memory, {size}", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB", "600 MB")
    for work, job in (
        (f"export of {size}", partial(export, session.project, "csv", folder.with_name("all.csv"))),
        ("import", partial(import_labels, session.project, [folder.with_name("labels.csv")])),
    ):
        run = partial(session.jobs.run, work, lambda progress, job=job: job(progress=progress))
        longest_stall(driver, work, run)


def species(driver: Driver, folder: Path, presses: int) -> None:
    import psutil

    session, page = driver.session, driver.window.workspace.species
    driver.settle()
    opening = driver.timed(partial(session.show_page, Page.SPECIES), lambda: page.model.lines)
    size = f"{len(session.index):,} clips and {len(page.model.lines)} species"
    report(f"Species page, {size}", milliseconds(opening), "300 ms")
    session.cursor.show(Listing(Order.LIKELY))
    session.show_page(Page.REVIEW)
    times = []
    for name in [line.name for line in page.model.lines[::30]]:
        driver.settle()

        def shown(name: str = name) -> bool:
            return session.target == name and not session.cursor.building and driver.clip_is_drawn()

        times.append(driver.timed(partial(session.set_target, name), shown))
    report(
        "Change of species, to its likeliest clip drawn, slowest",
        milliseconds(max(times)),
        "200 ms",
    )
    key_to_picture(
        driver, "Label to next clip drawn", [Qt.Key.Key_B, Qt.Key.Key_N] * (presses // 2)
    )
    similar = driver.timed(
        partial(driver.press, Qt.Key.Key_F), lambda: session.cursor.listing.given is not None
    )
    report(
        f"Find similar, {len(session.index) / 3e5:.1f} million windows",
        milliseconds(similar),
        "1 s",
    )
    report("Memory", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB", "800 MB")
    _retrain_species(driver, [line.name for line in page.model.lines[:50]])


def _retrain_species(driver: Driver, names: list[str]) -> None:
    session, panel, rng = (
        driver.session,
        driver.window.workspace.retraining,
        np.random.default_rng(0),
    )
    clip_ids = rng.choice(session.index.clip_id, (len(names), 40), replace=False).tolist()
    session.project.labels.add_verdicts(
        Verdict(clip_id, Label(place < 15), name)
        for name, own in zip(names, clip_ids, strict=True)
        for place, clip_id in enumerate(own)
    )
    session.cursor.show(Listing())
    session.show_page(Page.REVIEW)
    driver.settle()
    work = f"{len(names)} species from {40 * len(names):,} labels"
    retraining = driver.timed(panel.start, lambda: not panel.job)
    report(f"Retrain {work}", f"{retraining:.1f} s", "5 s")
    driver.settle()
    for name in names:  # so that every one has changed, whether or not its head had won
        other = next(one for one in session.project.models.all(name) if not one.active)
        session.project.models.activate(other.name, name)
    rescoring = driver.timed(session.rescore, lambda: not session.scoring.job)
    report(f"Rescore {len(session.index):,} clips with them", f"{rescoring:.1f} s", "15 s")
    session.project.labels.add([clip_ids[0][0]], Label.ABSENT)  # new for every species
    longest_stall(driver, "retraining and rescoring them", panel.start)


def browsing(driver: Driver, folder: Path, presses: int) -> None:
    import psutil

    session = driver.session
    driver.settle()
    hours = f"{session.clip.recording.duration / 3600:.2g} h"
    opening = driver.timed(
        partial(session.show_page, Page.RECORDINGS),
        lambda: driver.window.workspace.recordings.plot.view,
    )
    plot, times = driver.window.workspace.recordings.plot, []
    report(f"First picture of {hours}", milliseconds(opening), "300 ms; 1 s for 12 h")
    moves = [partial(plot.zoom, 0.88)] * presses + [partial(plot.pan, 1)] * presses
    moves += [partial(plot.zoom, 1 / 0.88), partial(plot.pan, 1), partial(plot.pan, -1)] * presses
    for move in moves:
        driver.pause(0.02)
        times.append(driver.timed(move, lambda: True))
    report(
        f"Pan or zoom in {hours}, 95th percentile", milliseconds(np.percentile(times, 95)), "33 ms"
    )
    report(f"Memory, {hours}", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB", "the same")


def crowded(driver: Driver, folder: Path, presses: int) -> None:
    driver.settle()
    work = "Next clip, among 10,000 boxes and 10,000 suggestions"
    key_to_picture(driver, work, [Qt.Key.Key_Right] * presses, "20 ms")


if __name__ == "__main__":
    scene, project, count = sys.argv[1:]
    opened = Driver(Path(project))
    scenes = {one.__name__: one for one in (launch, survey, large, species, browsing, crowded)}
    scenes[scene](opened, Path(project), int(count))
    opened.window.close()

import threading

import pytest

from birdgui.session.jobs import Jobs


@pytest.fixture
def jobs(qapp):
    made = Jobs()
    yield made
    made.close()


def test_work_runs_elsewhere_and_its_result_arrives_on_the_gui_thread(jobs, qtbot):
    threads = []
    jobs.run(
        "Work",
        lambda _: threading.get_ident(),
        lambda other: threads.extend([other, threading.get_ident()]),
    )
    qtbot.waitUntil(lambda: jobs.idle)
    assert threads[0] != threads[1] == threading.get_ident()


def test_the_newest_request_wins_and_those_between_never_run(jobs, qtbot):
    worker, gate, ran, delivered = jobs.latest_worker("Work"), threading.Event(), [], []
    worker.request(gate.wait, delivered.append)
    for number in range(5):
        worker.request(lambda number=number: ran.append(number) or number, delivered.append)
    gate.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert ran == delivered == [4]


def test_closing_stops_work_and_calls_nobody_back(jobs, qapp):
    def endless(progress):
        while True:
            progress.report("Working")

    called = []
    jobs.run("Endless", endless, called.append, called.append)
    jobs.run("Quick", lambda _: 1, called.append)
    jobs.close()
    qapp.processEvents()
    assert not called and jobs.idle

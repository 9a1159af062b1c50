from itertools import combinations

import numpy as np
import pytest

from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label
from birdgui.pages.recordings.loader import MODEL
from birdgui.widgets.sound.regions import BIRDS, NOT_A_BIRD
from tests.support.keys import choose, come_back_to, drag, press, type_text
from tests.support.species import CETTIS
from tests.support.survey import RATE


def browse(window, qtbot, settle):
    """Opens the page, and returns it with a way to press keys and let it catch up."""
    page = window.workspace.recordings

    def keys(*names):
        for name in names:
            press(name)
            for _ in range(2):
                settle(window.session)
                qtbot.wait(45)
            settle(window.session)

    keys("Ctrl+3")
    return page, keys


@pytest.fixture
def browsing(window, qtbot, settle):
    return browse(window, qtbot, settle)


def shown(page):
    return page.plot.view.clip.recording.path.name


def test_it_opens_on_the_whole_recording_and_zooms_to_half_a_second(browsing):
    page, keys = browsing
    assert shown(page) == "20240501_050000.wav" and page.plot.in_view == (0, 60)
    assert len(page.plot.curve.xData) > 300
    press(*["+"] * 14)
    keys("+")
    start, end = page.plot.in_view
    assert end - start == pytest.approx(0.5) and page.plot.detail.end - page.plot.detail.start < 2
    keys("0")
    assert page.plot.in_view == (0, 60)


def test_a_recording_is_found_by_name_by_time_and_by_key(window, browsing):
    page, keys = browsing
    keys("PgDown")
    assert shown(page) == "20240502_220000.wav"

    keys("Ctrl+G")
    type_text("3 May 2024 12:00:30")
    keys("Return")
    assert shown(page) == "20240503_120000.wav" and "Marsh" in page.title.text()

    keys("/")
    type_text("UNDAT")
    keys("Esc", "End")
    assert shown(page) == "undated.wav"


def test_an_event_is_the_models_until_a_key_accepts_it(window, browsing):
    (page, keys), project = browsing, window.session.project
    keys("E")
    first = page.plot.area.layer.current
    assert first.source == MODEL and 1.5 < first.start < 8
    assert not project.boxes.all() and not project.labels.on_clip(page.plot.view.clip.id)

    keys("A")
    [box] = project.boxes.all()
    assert (box.start, box.end, box.low_hz, box.high_hz) == first[1:5]
    assert project.labels.on_clip(page.plot.view.clip.id)["bird"].label == Label.PRESENT
    assert first not in page.plot.area.layer.regions.suggestions

    keys("Alt+Right")
    assert project.boxes.all()[0].start > box.start
    keys("Ctrl+Z", "Ctrl+Z")
    assert page.isVisible() and not project.boxes.all()
    assert (window.session.index.label == Label.NONE).all()


def test_the_next_event_may_be_in_the_next_recording(browsing):
    page, keys = browsing
    keys("Ctrl+G")
    type_text("2024-05-01 05:00:59")
    keys("Return")
    page.plot.centre_on(57, 4)
    keys("E")
    assert shown(page) == "20240502_220000.wav" and page.plot.area.layer.current.start < 8
    keys("Shift+E")
    assert shown(page) == "20240501_050000.wav" and page.plot.area.layer.current.start > 41


def test_a_key_goes_to_the_next_of_one_species(open_window, named_folder, qtbot, settle):
    window = open_window(named_folder)
    page, keys = browse(window, qtbot, settle)
    choose(page.species, page.species.itemText(page.species.findData(CETTIS)))
    keys("W")
    assert page.plot.area.layer.current.text == "Cetti's Warbler"
    keys("A")
    clip = page.plot.view.clip.id
    assert window.session.project.labels.on_clip(clip)[CETTIS].label == Label.PRESENT


def test_playback_runs_into_the_next_recording_and_the_view_follows(window, browsing, qtbot):
    (page, keys), speaker = browsing, window.session.player.speaker
    page.plot.centre_on(52, 4)
    keys("Space")
    for second in range(1, 14):
        qtbot.waitUntil(lambda s=second: len(speaker.sounds[-1]) > s * speaker.RATE)
        speaker.played = second
        qtbot.wait(40)
    keys("Esc")

    start, end = page.plot.in_view
    assert len(speaker.sounds) == 1 and shown(page) == "20240502_220000.wav"
    assert start <= page.plot.playhead.value() == pytest.approx(3) and end - start == pytest.approx(
        4
    )


def test_a_drawn_box_is_named_by_typing_and_plays_its_own_band(window, browsing):
    (page, keys), session = browsing, window.session
    drag(page.plot, (12, 5000), (18, 3000))
    type_text("Eurasian Wren")
    keys("Return")
    come_back_to(window)
    keys("P")

    assert (
        session.project.labels.on_clip(page.plot.view.clip.id + 1)["Troglodytes troglodytes"].label
        == Label.PRESENT
    )
    assert "dB above background" in page.box.caption.text()
    [sound] = session.player.speaker.sounds
    power, hz = np.abs(np.fft.rfft(sound)) ** 2, np.fft.rfftfreq(len(sound), 1 / 48_000)
    assert power[(hz > 2800) & (hz < 5200)].sum() > 0.98 * power.sum()


def test_crowded_captions_never_overprint_and_birds_stand_out(window, browsing):
    (page, keys), session = browsing, window.session
    names = ["Eurasian Wren", "rain", "European Robin"] * 10
    session.project.boxes.add(
        Box(page.plot.view.clip.recording.id, 10 + at / 3, 12 + at / 3, 3000, 5000, name)
        for at, name in enumerate(names)
    )
    session.annotations_changed.emit()
    keys("0")
    page.plot.grab()

    layer = page.plot.area.layer
    assert len(layer.captions) > 5
    assert not any(one.intersects(other) for one, other in combinations(layer.captions, 2))
    wren, rain, robin = map(layer.colour_of, layer.regions.boxes[:3])
    assert rain == NOT_A_BIRD and wren in BIRDS and robin in BIRDS


def test_a_missing_file_is_explained_and_the_next_still_opens(window, browsing):
    (page, keys), project = browsing, window.session.project
    project.database.change(
        "UPDATE recordings SET path = ? WHERE frames = ? AND site_id = ?",
        b"gone.wav",
        40 * RATE,
        page.loader.recording.site_id,
    )
    keys("PgDown")
    assert page.notice.isVisible()
    keys("PgUp")
    assert page.plot.isVisible()


def test_reviewing_goes_to_the_clip_in_view(window, browsing):
    page, keys = browsing
    page.plot.centre_on(45, 4)
    keys("R")
    assert window.workspace.review.isVisible() and window.session.clip.start_seconds == 40

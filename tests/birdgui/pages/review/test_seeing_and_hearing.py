import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtMultimedia import QAudioDevice, QMediaDevices
from PySide6.QtWidgets import QApplication, QFileDialog

from birdcore.features.settings import DEFAULT
from birdgui.widgets.sound.display_menu import FrequencyRange
from tests.support.keys import click, menu_item, point_at

RATE = 48_000


def test_a_clip_shows_with_context_and_its_curve_zooms_with_it(window, page, keys):
    plot = page.plot
    keys("Right")
    assert plot.area.viewRange()[0] == [8, 22]
    times, _ = plot.curve.getData()
    assert (times[0], times[-1]) == (10, 20)
    assert page.verdict.probability.text() == f"{plot.view.detection.probability:.2f}"

    where = QPointF(point_at(plot, 12, 3000))
    still = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    wheel = QWheelEvent(where, plot.mapToGlobal(where), QPoint(), QPoint(0, 480), *still, False)
    QApplication.sendEvent(plot.viewport(), wheel)
    start, end = plot.area.viewRange()[0]
    assert 8 < start < 12 < end < 18
    assert plot.curve.getViewBox().viewRange()[0] == [start, end]
    keys("+", "0")
    assert plot.area.viewRange()[0] == [8, 22]


def test_the_frequency_axis_is_marked_in_round_kilohertz_at_their_true_height(page):
    axis, picture = page.plot.frequency_axis, page.plot.view.picture
    [(_, heights)] = axis.tickValues(0, 1, 400)
    marks = dict(zip(axis.tickStrings(heights), heights, strict=True))
    assert {"1", "2", "4", "8"} <= marks.keys()
    assert picture.hz_at(marks["4"]) == pytest.approx(4000)


def test_display_choices_apply_at_once_and_are_remembered(window, page, keys, open_window):
    keys("M")
    assert len(page.plot.view.picture.levels) == DEFAULT.bands
    keys("M")
    automatic = page.plot.view.picture
    keys("Shift+Up")
    assert page.plot.view.picture.high_db < automatic.high_db

    for choice in ("Linear", "Black on white", "2,048", "Frequency range…"):
        menu_item(window, choice).trigger()
    dialog = window.findChild(FrequencyRange)
    dialog.low.setValue(2)
    dialog.high.setValue(8)
    dialog.accept()
    window.close()

    again = open_window(page.session.project.folder)
    plot = again.workspace.review.plot
    assert [plot.view.picture.hz_at(height) for height in (0, 0.5, 1)] == pytest.approx(
        [2000, 5000, 8000]
    )
    assert plot.image.lut[0].tolist() == [255, 255, 255]
    assert menu_item(again, "2,048").isChecked()


def test_the_spectrogram_is_saved_as_an_image(window, page, keys, tmp_path):
    keys("Ctrl+Shift+S")
    dialog = page.findChild(QFileDialog)
    dialog.focusWidget().setText(str(tmp_path / "call"))
    dialog.accept()

    assert QImage(str(tmp_path / "call.png")).size() == page.plot.size()


def test_space_plays_pauses_and_goes_on_from_the_playhead(window, page, keys, qtbot):
    speaker, playhead = window.session.player.speaker, page.plot.playhead
    keys("Right", "Space")
    assert len(speaker.sounds[0]) == 10 * RATE
    speaker.played = 4.0
    qtbot.waitUntil(lambda: playhead.value() == 14)

    keys("Space")
    assert speaker.played is None and playhead.isVisible()
    keys("Space")
    assert np.array_equal(speaker.sounds[1], speaker.sounds[0][4 * RATE :])
    speaker.played = None
    qtbot.waitUntil(lambda: not playhead.isVisible())


def test_a_click_plays_from_there_and_a_loop_starts_over(window, page, keys, qtbot):
    speaker = window.session.player.speaker
    click(page.plot.viewport(), point_at(page.plot, 7, 3000))
    keys("L")
    assert len(speaker.sounds[0]) / RATE == pytest.approx(3, abs=0.05)

    speaker.played = None
    qtbot.waitUntil(lambda: len(speaker.sounds) == 2)
    assert len(speaker.sounds[1]) == 10 * RATE
    keys("Right")
    assert speaker.played is None


def test_speed_boost_and_autoplay_change_what_is_heard(window, keys):
    sounds = window.session.player.speaker.sounds
    keys("A", "[", "[", "Right")
    assert len(sounds[-1]) == 20 * RATE
    keys("G")
    assert sounds[-2].std() > 5 * sounds[-1].std()
    keys("A", "Right")
    assert len(sounds) == 2


def test_without_a_sound_device_there_is_a_message(window, keys, monkeypatch):
    monkeypatch.setattr(QMediaDevices, "defaultAudioOutput", QAudioDevice)
    window.session.player.speaker = None
    keys("Space", "B")

    assert "No sound device" in window.status.remark.text()
    assert window.session.player.clip is None and window.session.cursor.position == 1

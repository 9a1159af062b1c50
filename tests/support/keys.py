"""Using the window as a person does."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

LEFT = Qt.MouseButton.LeftButton


def press(*keys):
    """Each key goes to whatever has the focus at that moment."""
    for key in keys:
        focus = QApplication.activePopupWidget() or QApplication.focusWidget()
        QTest.keySequence(focus, QKeySequence(key))


def type_text(text):
    for letter in text:
        QTest.keyClicks(QApplication.activePopupWidget() or QApplication.focusWidget(), letter)


def click(widget, *point):
    QTest.mouseClick(widget, LEFT, Qt.KeyboardModifier.NoModifier, *point)


def choose(combo, text):
    combo.showPopup()
    combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
    QTest.keyClick(combo.view(), Qt.Key.Key_Return)
    come_back_to(combo.window())


def menu_item(window, text):
    menus = [inner for menu in window.menus for inner in (menu, *menu.findChildren(QMenu))]
    return next(a for m in menus for a in m.actions() if a.text().replace("&", "") == text)


def message_boxes(window):
    return [box for box in window.findChildren(QMessageBox) if box.isVisible()]


def come_back_to(window):
    """Without a window manager, nothing gives the focus back after a pop-up."""
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)


def point_at(plot, seconds, hz):
    place = QPointF(seconds, plot.view.picture.height_of(hz))
    return plot.mapFromScene(plot.area.mapViewToScene(place))


def drag(plot, start, end):
    """From one (seconds, Hz) on the spectrogram to another."""
    first, last = point_at(plot, *start), point_at(plot, *end)
    QTest.mouseMove(plot.viewport(), first)
    QTest.mousePress(plot.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, first)
    for point in ((first + last) / 2, last):
        QTest.qWait(15)  # pyqtgraph drops moves that come faster than 100 a second
        QTest.mouseMove(plot.viewport(), point)
    QTest.mouseRelease(plot.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, last)

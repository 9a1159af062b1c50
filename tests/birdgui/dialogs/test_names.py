from birdcore.project.annotations.boxes import Box
from birdgui.dialogs.names import NamesDialog
from tests.support.keys import click, come_back_to, menu_item


def test_names_are_merged_and_one_undo_parts_them(window, keys, settle):
    session = window.session
    session.project.boxes.add([Box(1, 1, 2, None, None, name) for name in ("car", "lorry")])
    menu_item(window, "Rename or merge names…").trigger()
    dialog = window.findChild(NamesDialog)
    settle(session)
    dialog.table.selectAll()
    dialog.name.setText("traffic")
    click(dialog.rename)
    settle(session)
    assert [box.tag for box in session.project.boxes.all()] == ["traffic"] * 2

    click(dialog.confirm)
    come_back_to(window)
    keys("Ctrl+Z")
    assert {box.tag for box in session.project.boxes.all()} == {"car", "lorry"}

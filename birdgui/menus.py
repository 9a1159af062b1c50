"""The menu bar. The Review and Grid pages bring menus of their own."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu

from birdgui import messages
from birdgui.commands import choice, command, list_menu, submenu, switch
from birdgui.dialogs.keys import KeysDialog
from birdgui.recent import recent_projects
from birdgui.review.display_menu import add_display_choices
from birdgui.theme import THEMES
from birdgui.workspace import PAGES, Workspace

if TYPE_CHECKING:
    from birdgui.window import MainWindow


def fill_menu_bar(window: "MainWindow") -> None:
    window.menuBar().clear()
    for menu in window.menus:
        menu.deleteLater()
    window.menus = [_file(window), _view(window), _help(window)]
    if workspace := window.workspace:
        window.menus[1:1] = [_edit(workspace), _project(workspace)]
        window.menus[-1:-1] = [*workspace.review.commands.menus, workspace.grid_menu]
        workspace.open_button.clicked.connect(window.choose_folder)
    for menu in window.menus:
        window.menuBar().addMenu(menu)


def _file(window: "MainWindow") -> QMenu:
    menu = QMenu("&File", window)
    command(menu, "&Open a folder or project…", window.choose_folder, "Ctrl+O")
    recent = {
        Path(project.folder): f"{project.name}  ·  {project.place}"
        for project in recent_projects(window.preferences)
    }
    list_menu(submenu(menu, "Open &recent"), recent, lambda folder: window.open_folders([folder]))
    command(menu, "Open the &demo", window.open_demo)
    if workspace := window.workspace:
        command(menu, "&Close project", window.close_project, "Ctrl+W")
        menu.addSeparator()
        command(menu, "&Import labels…", partial(workspace.run_dialog, "importing"), "Ctrl+I")
        command(menu, "&Export…", workspace.export, "Ctrl+E")
    menu.addSeparator()
    command(menu, "&Quit", window.close, "Ctrl+Q")
    return menu


def _edit(workspace: Workspace) -> QMenu:
    session = workspace.session
    menu = QMenu("&Edit", workspace)
    undo = command(menu, "&Undo", session.undo, "Ctrl+Z")
    redo = command(menu, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
    undo.setIconText("Undo")
    redo.setIconText("Redo")

    def name_steps() -> None:
        actions = session.project.actions
        for item, step in ((undo, actions.next_undo()), (redo, actions.next_redo())):
            what = f": {messages.button_text(step.description)}" if step else ""
            item.setText(f"&{item.iconText()}{what}")

    def ask_name() -> None:
        prompt = "The name that is stored with each of your labels:"
        name, accepted = QInputDialog.getText(
            workspace, "Your name", prompt, text=session.annotator
        )
        if accepted:
            session.preferences.annotator = name.strip()

    menu.aboutToShow.connect(name_steps)
    menu.addSeparator()
    command(menu, "Your &name…", ask_name)
    switch(menu, "&Blind mode", session.preferences, "blind", "Ctrl+B")
    command(menu, "&Second opinion…", partial(workspace.run_dialog, "second_opinion"))
    return menu


def _project(workspace: Workspace) -> QMenu:
    session = workspace.session
    menu = QMenu("&Project", workspace)
    command(menu, "&Add recordings…", workspace.add_recordings)
    command(menu, "&Look for new recordings", session.scoring.scan, "Ctrl+F5")
    command(menu, "Relink &moved audio…", partial(workspace.run_dialog, "relink"))
    command(menu, "&Sites…", partial(workspace.run_dialog, "sites"))
    command(menu, "&Problems…", partial(workspace.run_dialog, "problems"))
    menu.addSeparator()
    command(menu, "&New target…", workspace.targets.add_target, "Ctrl+N")
    command(menu, "&Retrain", workspace.retraining.start, "Ctrl+R")
    command(menu, "&Train with options…", workspace.train_with_options, "Ctrl+Shift+R")
    menu.addSeparator()
    folder = QUrl.fromLocalFile(session.project.folder)
    command(menu, "Show the project's &folder", partial(QDesktopServices.openUrl, folder))
    return menu


def _view(window: "MainWindow") -> QMenu:
    menu = QMenu("&View", window)
    if workspace := window.workspace:
        for number, name in enumerate(PAGES, 1):
            show = partial(workspace.show_page, name)
            command(menu, f"{name.capitalize()} page", show, f"Ctrl+{number}")
        menu.addSeparator()
        add_display_choices(menu, window.preferences, window)
        menu.addSeparator()
    choice(menu, "&Theme", window.preferences, "theme", THEMES)
    return menu


def _help(window: "MainWindow") -> QMenu:
    def show_keys() -> None:
        KeysDialog([menu for menu in window.menus if menu.menuAction().isVisible()], window).open()

    def add_launcher() -> None:
        from birdgui.launcher import install_launcher

        window.status.say(f"Added {install_launcher()}")

    def about() -> None:
        text = (
            f"BirdGUI {version('birdgui')}\n\nFinds, checks and counts bird sound in recordings.\n"
            "The code is under the MIT licence, and the shipped models under CC BY-SA 4.0."
        )
        messages.tell(window, "About BirdGUI", text)

    menu = QMenu("&Help", window)
    command(menu, "&Keys", show_keys, "?", QKeySequence.StandardKey.HelpContents)
    command(menu, "Show the &log", messages.show_log)
    command(menu, "Add BirdGUI to the applications &menu", add_launcher)
    command(menu, "&About BirdGUI", about)
    return menu

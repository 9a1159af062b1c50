"""The menu bar. The Review and Grid pages bring menus of their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QLocale, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from birdcore.species.model import ENGLISH
from birdgui.dialogs.keys import KeysDialog
from birdgui.preferences import Preferences
from birdgui.session.page import Page
from birdgui.shell.recent import MOST_IN_MENU, recent_projects
from birdgui.shell.status import StatusBar
from birdgui.shell.workspace import Workspace
from birdgui.widgets import messages
from birdgui.widgets.commands import Switch, choice, command, list_menu, submenu, switch
from birdgui.widgets.sound.display_menu import add_display_choices
from birdgui.widgets.theme import THEMES


@dataclass(frozen=True)
class ProjectCommands:
    """What the File menu asks of the window."""

    new_project: Callable[[], object]
    list_projects: Callable[[], object]
    choose_folder: Callable[[], object]
    open_folders: Callable[[Sequence[Path]], object]
    open_demo: Callable[[], object]
    close_project: Callable[[], object]


def make_menus(
    window: QWidget,
    projects: ProjectCommands,
    preferences: Preferences,
    status: StatusBar,
    workspace: Workspace | None,
) -> list[QMenu]:
    menus = [_file(window, projects, preferences, workspace), _view(window, preferences, workspace)]
    if workspace:
        menus[1:1] = [_edit(workspace), _project(workspace)]
        menus += workspace.page_menus
    menus.append(_help(window, status, menus))
    return menus


def _file(
    window: QWidget,
    projects: ProjectCommands,
    preferences: Preferences,
    workspace: Workspace | None,
) -> QMenu:
    menu = QMenu("&File", window)
    command(menu, "&New project…", projects.new_project, "Ctrl+Shift+N")
    command(menu, "&Open a folder or project…", projects.choose_folder, "Ctrl+O")
    recent = {
        Path(project.folder): f"{project.name}  ·  {project.place}"
        for project in recent_projects(preferences)[:MOST_IN_MENU]
    }
    list_menu(submenu(menu, "Open &recent"), recent, lambda folder: projects.open_folders([folder]))
    command(menu, "All &projects…", projects.list_projects)
    command(menu, "Open the &demo", projects.open_demo)
    if workspace:
        command(menu, "&Save a copy…", workspace.save_copy)
        command(menu, "&Close project", projects.close_project, "Ctrl+W")
        menu.addSeparator()
        command(menu, "&Import labels…", workspace.import_labels, "Ctrl+I")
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
    command(menu, "Rename or &merge names…", workspace.edit_names)
    command(menu, "Your &name…", ask_name)
    switch(menu, "&Blind mode", session.preferences, "blind", "Ctrl+B")
    command(menu, "&Second opinion…", workspace.second_opinion)
    return menu


def _project(workspace: Workspace) -> QMenu:
    session = workspace.session
    menu = QMenu("&Project", workspace)
    command(menu, "&Add recordings…", workspace.add_recordings)
    command(menu, "&Look for new recordings", session.scoring.scan, "Ctrl+F5")
    command(menu, "Relink &moved audio…", workspace.relink)
    command(menu, "&Sites…", workspace.edit_sites)
    command(menu, "T&imes in file names…", workspace.give_times)
    command(menu, "Remo&ve or bring back…", workspace.remove)
    command(menu, "&Problems…", workspace.show_problems)
    menu.addSeparator()
    command(menu, "Name the s&pecies…", workspace.name_species)
    command(menu, "&Choose the target", workspace.targets.start_search, "Ctrl+T")
    command(menu, "&New target…", workspace.targets.add_target, "Ctrl+N")
    command(menu, "&Retrain", workspace.retraining.start, "Ctrl+R")
    command(menu, "&Train with options…", workspace.train_with_options, "Ctrl+Shift+R")
    menu.addSeparator()
    folder = QUrl.fromLocalFile(session.project.folder)
    command(menu, "Show the project's &folder", partial(QDesktopServices.openUrl, folder))
    return menu


def _view(window: QWidget, preferences: Preferences, workspace: Workspace | None) -> QMenu:
    menu = QMenu("&View", window)
    if workspace:
        for number, page in enumerate(Page, 1):
            show = partial(workspace.show_page, page)
            command(menu, f"{page.capitalize()} page", show, f"Ctrl+{number}")
        menu.addSeparator()
        add_display_choices(menu, preferences, window)
        menu.addMenu(workspace.review.queue_panel.table.columns_menu)
        languages = submenu(menu, "Species names")
        languages.aboutToShow.connect(partial(_list_languages, languages, workspace))
        menu.addSeparator()
    choice(menu, "&Theme", preferences, "theme", THEMES)
    return menu


def _list_languages(menu: QMenu, workspace: Workspace) -> None:
    session = workspace.session
    menu.clear()
    for code in session.summary.languages or [""]:
        locale = QLocale({"en_uk": "en_GB", "in": "id", "no": "nb"}.get(code, code or "en"))
        where = f" ({code[3:].upper()})" if code[3:] else ""
        title = QLocale.languageToString(locale.language()) + where
        Switch(
            menu, title, session.preferences, "species_language", "" if code == ENGLISH else code
        )


def _help(window: QWidget, status: StatusBar, menus: list[QMenu]) -> QMenu:
    def show_keys() -> None:
        KeysDialog([menu for menu in menus if menu.menuAction().isVisible()], window).open()

    def add_launcher() -> None:
        from birdgui.shell.launcher import install_launcher

        status.say(f"Added {install_launcher()}")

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

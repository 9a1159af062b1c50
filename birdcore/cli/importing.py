from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, TargetOption, progress_bar, say
from birdcore.errors import BirdcoreError
from birdcore.formats.meanings import Meaning, verdict_meaning
from birdcore.project.project import Project
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing import ImportPlan, apply_import, plan_import

MOST_LINES = 20


def importing(
    folder: ProjectArgument,
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", help="What to import.")
    ],
    target: TargetOption = "bird",
    label_column: Annotated[str | None, typer.Option(help="The column to read.")] = None,
    meaning: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD=present|absent|unsure|other", help="Correct one; repeatable."),
    ] = None,
    fully_checked: Annotated[
        bool, typer.Option("--fully-checked", help="Label unmarked clips as absent.")
    ] = False,
    annotator: Annotated[str, typer.Option(help="Who labelled, if the files do not say.")] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the files win where labels conflict.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say all that would happen, and change nothing.")
    ] = False,
) -> None:
    """Import labels, as one step that can be undone. The format is recognised from the content.

    Reads Raven, Audacity, AviaNZ, Kaleidoscope and BirdNET files, spreadsheets of files and
    labels, a colleague's history, and recordings sorted into bird and no_bird folders.
    """
    options = ImportOptions(
        target=target,
        annotator=annotator,
        label_column=label_column,
        fully_checked=fully_checked,
        replace=replace,
        meanings=dict(_parse_meaning(one, target) for one in meaning or ()),
    )
    with Project.open(folder) as project:
        with progress_bar() as progress:
            plan = plan_import(project, paths, options, progress=progress)
            if not dry_run:
                plan = apply_import(project, plan, progress=progress)
        _describe(plan, limit=None if dry_run else MOST_LINES)
    if not plan.is_usable:
        raise BirdcoreError("Nothing could be imported.")
    say(f"Nothing was changed. It would give: {plan.summary}" if dry_run else plan.summary)
    if plan.changes.conflicts:
        say("Conflicts keep the project's label. Decide them in the window, or give --replace.")
    if plan.problems or plan.changes.conflicts:
        raise typer.Exit(PARTLY_DONE)


def _parse_meaning(text: str, target: str) -> tuple[str, Meaning]:
    word, equals, value = text.rpartition("=")
    meaning = Meaning.OTHER if value == Meaning.OTHER else verdict_meaning(value, target)
    if not equals or meaning is None:
        raise typer.BadParameter(f"write --meaning like frog=other, not {text}.")
    return word, meaning


def _describe(plan: ImportPlan, limit: int | None) -> None:
    for meaning in Meaning:
        words = [word for word, its in plan.placing.meanings.items() if its is meaning]
        if words and (plan.placing.boxes or limit is None):
            listed = ", ".join(word or "(no text)" for word in words[:limit])
            say(f"Taken as {meaning}: {listed}{', ...' if len(words[:limit]) < len(words) else ''}")
    problems, changes = plan.problems, plan.changes
    lines = [str(problem) for problem in problems[:limit]]
    for conflict in changes.conflicts[:limit]:
        clip, target = plan.clip(conflict.clip_id), conflict.target
        verdicts = f"is {conflict.kept.word(target)}, not {conflict.other.word(target)}"
        where = "as a whole" if conflict.whole_recording else f"at {clip.start_seconds:g} s"
        lines.append(f"Conflict: {clip.path} {where} {verdicts}")
    for line in lines:
        say(line)
    total = len(problems) + len(changes.conflicts)
    if total > len(lines):
        say(f"... and {total - len(lines):,} more. To list them all, add --dry-run.")

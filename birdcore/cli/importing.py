from pathlib import Path
from typing import Annotated, Literal

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, TargetOption, progress_bar, say
from birdcore.errors import BirdcoreError
from birdcore.formats.meanings import Meaning, verdict_meaning
from birdcore.formats.records import MadeBy
from birdcore.formats.roles import Role
from birdcore.project.project import Project
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing import ImportPlan, apply_import, plan_import

MOST_LINES = 20
_UNKNOWN_WORDS = {"bird": Meaning.PRESENT, "other": Meaning.OTHER}


def importing(
    folder: ProjectArgument,
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", help="What to import.")
    ],
    target: TargetOption = "bird",
    label_column: Annotated[str | None, typer.Option(help="It holds verdicts or names.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help=f"Repeatable. Roles: {', '.join(Role)}."),
    ] = None,
    made_by: Annotated[
        MadeBy | None, typer.Option(help="By default, a program if there are scores.")
    ] = None,
    unknown_words: Annotated[
        Literal["bird", "other"] | None,
        typer.Option(help="What all words that are not understood are."),
    ] = None,
    meaning: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORD=SPECIES|present|absent|unsure|other", help="Correct one; repeatable."
        ),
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

    Reads Raven, Audacity and AviaNZ files, any table of boxes, labels or detections, a
    colleague's history, and recordings sorted into bird and no_bird folders.
    """
    options = ImportOptions(
        target=target,
        annotator=annotator,
        label_column=label_column,
        columns=dict(map(_parse_column, column or ())),
        made_by=made_by,
        unknown_words=unknown_words and _UNKNOWN_WORDS[unknown_words],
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
    if plan.unknown_words:
        say(f"Not understood, so they label nothing: {', '.join(plan.unknown_words)}")
        say("Import again with --unknown-words bird or other, or with --meaning WORD=SPECIES.")
    if plan.problems or plan.changes.conflicts or plan.unknown_words:
        raise typer.Exit(PARTLY_DONE)


def _parse_meaning(text: str, target: str) -> tuple[str, Meaning | str]:
    word, equals, value = text.rpartition("=")
    if not equals or not value:
        raise typer.BadParameter(f"write --meaning like frog=other, not {text}.")
    return word, Meaning.OTHER if value == Meaning.OTHER else verdict_meaning(
        value, target
    ) or value


def _parse_column(text: str) -> tuple[str, Role]:
    role, _, name = text.partition("=")
    if not name or role.lower() not in tuple(Role):
        raise typer.BadParameter(f"write --column like start=Onset. The roles: {', '.join(Role)}.")
    return name, Role(role.lower())


def _describe(plan: ImportPlan, limit: int | None) -> None:
    if plan.made_by:
        say(f"Taken to be: {plan.made_by.lower()}.")
    if limit is None or any(problem.row == 0 for problem in plan.unused):
        for columns in dict.fromkeys(tuple(one[:2] for one in file.columns) for file in plan.files):
            if columns:
                roles = ", ".join(f"{role or '(unused)'}={name}" for name, role in columns)
                say(f"Columns, which --column ROLE=NAME changes: {roles}")
    for meaning in Meaning:
        words = [
            word for word, its in plan.placing.words.readings.items() if its.meaning is meaning
        ]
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

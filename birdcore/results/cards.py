"""A model's card as named lines of text, for the window and the report."""

from birdcore.project.models import StoredModel
from birdcore.project.project import Project


def card_lines(stored: StoredModel) -> list[tuple[str, str]]:
    card = stored.load().card
    lines = {
        "Name": stored.name,
        "Note": stored.note,
        "Target": card.target,
        "Network": card.architecture,
        "Created": card.created[:16].replace("T", " ") + " UTC",
        "Started from": card.parent or "",
        "Data": card.data,
        "Accuracy": "\n".join(_named(*pair) for pair in card.metrics.items()),
        "Known failures": "\n".join(card.known_failures),
        "Settings": ", ".join(
            _named(*pair) for pair in card.settings.items() if pair[1] is not None
        ),
        "Random seed": str(card.seed),
        "Credits": "\n".join(card.credits),
        "Licence": card.licence,
        "Identifier": stored.content_id,
    }
    return [(name, text) for name, text in lines.items() if text]


def _named(name: str, value: object) -> str:
    return f"{name.replace('_', ' ')}: {f'{value:.3g}' if isinstance(value, float) else value}"


def species_card(project: Project) -> list[tuple[str, str]]:
    if (about := project.sounds.about()) is None:
        return []
    scoring = (
        f"A clip's score is the highest of its {about.window_seconds} s windows. "
        "Scores rank clips; they are not calibrated, and differ between species."
    )
    lines = {
        "Name": about.name,
        "Scores": scoring,
        "Credits": about.credit,
        "Licence": about.licence,
    }
    return [*lines.items(), ("Identifier", about.id)]

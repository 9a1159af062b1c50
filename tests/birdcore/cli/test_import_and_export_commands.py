import pytest
from typer.testing import CliRunner

from birdcore.cli.app import app
from tests.support.exchange import labels_of, project_of, raven_table, write


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "project") as project:
        yield project


@pytest.fixture
def birdcore(project):
    def birdcore(command, *arguments):
        words = [command, project.folder, *arguments]
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)

    return birdcore


@pytest.mark.parametrize(
    ("rows", "status", "labels", "message"),
    [
        (["dusk,yes"], 0, ".... B .. .", "New labels: 1."),
        (["dusk,yes", "noon,no"], 3, ".... B .. .", "noon is not a recording"),
        (["noon,no"], 1, ".... . .. .", "Nothing could be imported"),
    ],
)
def test_the_status_says_how_much_was_used(
    project, birdcore, tmp_path, rows, status, labels, message
):
    result = birdcore("import", write(tmp_path / "a.csv", "file,label", *rows))
    assert (result.exit_code, labels_of(project), result.stdout) == (status, labels, "")
    assert message in result.stderr


def test_a_conflict_is_named_and_resolved_only_on_request(project, birdcore, tmp_path):
    birdcore("import", write(tmp_path / "a.csv", "dusk.wav,1"))
    result = birdcore("import", write(tmp_path / "a.csv", "dusk.wav,0"))
    assert result.exit_code == 3 and "at 0 s is bird, not no_bird" in result.stderr
    assert "dusk.wav" in birdcore("queue", "--by", "conflicts").stdout
    assert birdcore("import", tmp_path / "a.csv", "--replace").exit_code == 0
    assert labels_of(project) == ".... N .. ."


def test_a_dry_run_shows_meanings_which_can_then_be_corrected(project, birdcore, tmp_path):
    table = raven_table(tmp_path / "dusk.txt", (1, 2, "LASBOR"))
    assert "label nothing: LASBOR" in birdcore("import", table, "--dry-run").stderr
    assert labels_of(project) == ".... . .. ."
    birdcore("import", table, "--meaning", "LASBOR=other", "--fully-checked")
    assert labels_of(project) == ".... N .. ."


def test_an_export_goes_to_standard_output_with_nothing_else(birdcore):
    result = birdcore("export")
    assert result.stdout.startswith("path,start,end,site,recorded_at,probability,model,label,")
    assert (result.exit_code, len(result.stdout.splitlines()), result.stderr) == (0, 9, "")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["export", "--format", "pdf"], 2),
        (["export", "--format", "wav"], 2),
        (["import", "a.csv", "--meaning", "wren"], 2),
        (["import", "absent.csv"], 1),
        (["export", "--target", "frog"], 1),
        (["export", "--output", "no such folder/a.csv"], 1),
        (["export", "--format", "kaggle"], 3),
    ],
)
def test_failures_have_their_status_and_a_message(birdcore, arguments, status):
    result = birdcore(*arguments)
    assert result.exit_code == status and result.stderr

import io
import shutil
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from benchmarks import birdnet
from birdcore.errors import BirdcoreError
from birdcore.progress import Cancelled, Progress
from birdcore.species import store
from birdcore.species.birdnet.graph import Graph
from birdcore.species.birdnet.model import runner
from birdcore.species.download import download
from birdcore.species.model import BadSpeciesModel, NoSpeciesModel


@pytest.fixture(scope="module")
def makers_zip():
    """Laid out as theirs is."""
    english = birdnet.labels_file().read_text(encoding="utf-8")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.write(birdnet.model_file(), "audio-model.tflite")
        archive.write(next(birdnet.folder().glob("*MData*V2*")), "meta-model.tflite")
        archive.writestr("labels/en_us.txt", english)
        archive.writestr("labels/de.txt", english.replace("_Tawny Owl", "_Waldkauz"))
    return content.getvalue()


@pytest.fixture
def serve():
    servers = []

    def start(content, *, cut_at=None, status=200):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                with suppress(ConnectionError):
                    self.wfile.write(content[:cut_at])

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}/model.zip"

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_download_is_kept_for_the_user_with_its_languages(serve, makers_zip):
    updates = []
    download(Progress(updates.append), address=serve(makers_zip))
    model = store.species_model()
    assert (model.about.name, len(model.sounds)) == ("BirdNET 2.4", 6522)
    assert model.names_in("DE")["Strix aluco"] == "Waldkauz"
    assert any(update.total == len(makers_zip) for update in updates)
    with pytest.raises(BirdcoreError, match="It has: de, en_us"):
        model.names_in("fr")


def test_a_failed_download_says_why_and_keeps_nothing(serve, makers_zip):
    for address, words in (
        (serve(makers_zip, cut_at=2_000_000), "line was cut"),
        (serve(b"", status=404), "could not be reached"),
        (serve(b"<html>Sign in to the guest network</html>"), "not BirdNET 2.4"),
    ):
        with pytest.raises(BirdcoreError, match=words):
            download(address=address)
    progress = Progress(lambda update: update.done and progress.cancel())
    with pytest.raises(Cancelled):
        download(progress, address=serve(makers_zip))
    with pytest.raises(NoSpeciesModel):
        store.species_model()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[:20_000_000], "damaged"),
        (lambda content: content[:9_000_000] + bytes(4096) + content[9_004_096:], "damaged"),
        (lambda content: b"not a model", "damaged"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, spoil, words):
    (tmp_path / "model.tflite").write_bytes(spoil(birdnet.model_file().read_bytes()))
    shutil.copy(birdnet.labels_file(), tmp_path)
    with pytest.raises(BadSpeciesModel, match=words):
        store.install(tmp_path)
    assert store.default_model() is None


def test_a_folder_without_the_model_or_its_labels_is_refused(tmp_path):
    with pytest.raises(BadSpeciesModel, match="holds no BirdNET model"):
        store.install(tmp_path)
    shutil.copy(birdnet.model_file(), tmp_path)
    with pytest.raises(BadSpeciesModel, match="not its list of 6,522 labels"):
        store.install(tmp_path)


def test_a_stored_model_that_is_damaged_later_is_not_used(species_model):
    trunk = species_model.folder / "trunk.tflite"
    content = trunk.read_bytes()
    trunk.unlink()
    trunk.write_bytes(content[:-9] + b"scribbled")
    assert store.default_model() is None


def test_a_custom_classifier_gives_its_own_answers(tmp_path):
    graph, rng = Graph(birdnet.model_file().read_bytes()), np.random.default_rng(0)
    last = graph.maker[graph.output]
    graph.set_constant(last.inputs[1], rng.normal(0, 0.05, (2, 1024)).astype(np.float32))
    graph.set_constant(last.inputs[2], np.float32([0.5, -0.5]))
    content = graph.cut(graph.input, graph.output, (1, 144_000))
    (tmp_path / "Ponds.tflite").write_bytes(content)
    (tmp_path / "Ponds_Labels.txt").write_text("Bufo bufo_Common Toad\nSylvia undata_Dartford\n")
    model = store.install(tmp_path / "Ponds.tflite")
    assert model.sounds == [
        ("Bufo bufo", "Common Toad", False),
        ("Curruca undata", "Dartford", True),
    ]
    sound = rng.normal(0, 0.1, 144_000).astype(np.float32)
    logits = model.logits(model.embedder()([sound], 48_000))
    np.testing.assert_allclose(logits, runner(content)(sound[None]), atol=0.005)

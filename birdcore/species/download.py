"""Fetching BirdNET from its makers."""

import tempfile
from pathlib import Path

from birdcore.errors import BirdcoreError
from birdcore.progress import Progress
from birdcore.species.model import BadSpeciesModel, SpeciesModel
from birdcore.species.store import install, make_default

ADDRESS = "https://zenodo.org/records/15050749/files/BirdNET_v2.4_tflite.zip"
MEGABYTES = 77
TERMS = (
    "BirdNET's makers license it for non-commercial use only (CC BY-NC-SA 4.0), which they say "
    "includes research and teaching."
)
_MOST_BYTES = 3 * MEGABYTES * 10**6
_WAIT_SECONDS = 15


def download(progress: Progress | None = None, *, address: str = ADDRESS) -> SpeciesModel:
    """Fetch, check and install it as the user's default. Nothing is kept of a failed download."""
    import requests

    progress = progress or Progress()
    progress.report("Downloading BirdNET")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "BirdNET_v2.4_tflite.zip")
        try:
            with (
                requests.get(address, stream=True, timeout=_WAIT_SECONDS) as response,
                path.open("wb") as file,
            ):
                response.raise_for_status()
                total = int(response.headers.get("Content-Length", 0))
                for piece in response.iter_content(2**16):
                    file.write(piece)
                    if max(total, file.tell()) > _MOST_BYTES:
                        raise BadSpeciesModel(_wrong("it is far too large"))
                    progress.report("Downloading BirdNET", file.tell(), total)
        except requests.RequestException as error:
            raise BirdcoreError(
                f"BirdNET could not be reached, or the line was cut ({type(error).__name__}). "
                f"Try again, or fetch {address} in a browser and choose that file."
            ) from error
        progress.report("Checking BirdNET")
        try:
            model = install(path)
        except BadSpeciesModel as error:
            raise BadSpeciesModel(_wrong(str(error).replace(scratch, "").rstrip("."))) from error
    make_default(model)
    return model


def _wrong(cause: str) -> str:
    return f"What arrived is not BirdNET 2.4: {cause}. A network's sign-in page can do that."

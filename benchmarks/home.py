"""Keeping tests and benchmarks out of the real user's settings and data."""

from pathlib import Path


def private_folders(home: Path) -> dict[str, str]:
    """The environment in which `platformdirs` puts everything under `home`, on any system."""
    folders = {f"XDG_{name}_HOME": home / name.lower() for name in ("DATA", "CONFIG", "STATE")}
    folders |= {f"WIN_PD_OVERRIDE_{name}": home / "data" for name in ("APPDATA", "LOCAL_APPDATA")}
    return {name: str(folder) for name, folder in folders.items()}

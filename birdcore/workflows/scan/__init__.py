"""Finding a project's recordings on the disk, wherever they have moved."""

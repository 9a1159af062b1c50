"""The database, its format, its journal and its backups."""

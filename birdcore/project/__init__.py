"""The project folder: its database, migrations and backups."""

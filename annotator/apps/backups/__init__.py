"""Keeping stored work safe: backups, the copy before a migration, and the trash."""

"""Backing up and restoring a site's store, as the manual says."""

import sqlite3
import subprocess
from contextlib import closing


def back_up(site, request):
    """Returns a function that puts the store back as it is now. No service may run during that."""
    copy = site.folder / "backup"
    if site.store.path:
        _copy(site.store.path, copy)
        return lambda: _copy(copy, site.store.path)
    programs, url = request.getfixturevalue("postgres").programs, site.database.replace("+psycopg", "")
    subprocess.run([programs / "pg_dump", "--format=custom", "--file", copy, url], check=True)

    def restore():
        site.store.engine.dispose()
        subprocess.run([programs / "pg_restore", "--clean", "--dbname", url, copy], check=True)

    return restore


def _copy(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)

"""The keys that an input has had so far."""

import sqlite3


class SeenKeys:
    """A temporary database spills to disk, so memory stays flat over millions of them."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, place TEXT) WITHOUT ROWID")

    def add(self, key: str, place: str) -> str | None:
        """Where the key was first met, if it is not new."""
        if self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, place)).rowcount:
            return None
        return self.place_of(key)

    def place_of(self, key: str) -> str | None:
        row = self._database.execute("SELECT place FROM seen WHERE key = ?", (key,)).fetchone()
        return None if row is None else str(row[0])

    def close(self) -> None:
        self._database.close()

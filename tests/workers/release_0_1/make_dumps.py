"""Writes the two dumps beside this file, by running release 0.1 and killing it in the middle of a queue.

mkdir /tmp/release && git archive bcd9512 | tar -x -C /tmp/release
PYTHONPATH=tests:tests/workers python tests/workers/release_0_1/make_dumps.py /tmp/release
"""

import gzip
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from cluster import STORIES, Cluster
from servers import ENGINES, scratch_database

HERE = Path(__file__).resolve().parent


def fill(cluster, release):
    def dropleaf(*arguments):
        return cluster.start(*arguments).wait()

    cluster.write(STORIES | {"Empty": ""})
    Path("in/broken.pdf").write_text("no PDF")
    Path("model").symlink_to(release / "compress" / "weights")
    dropleaf("run", "in/Alice.txt", "in/Empty.txt", "in/broken.pdf", "--workers", 1)
    dropleaf("run", "in/Alice.txt", "--model", "classic", "--workers", 1)
    dropleaf("submit", "in/Bruno.txt", "in/Clara.txt")
    dropleaf("submit", "in/David.txt", "--keep", "public meeting", "--focus", "cost", "--unit", "edu")
    cluster.hold("syntax")
    worker = cluster.worker("--batch-size", 3, message_words=100)
    cluster.held()
    os.killpg(worker.pid, signal.SIGKILL)
    dropleaf("submit", "in/Elena.txt", "--model", "classic")
    dropleaf("submit", "in/Farid.txt", "--model", "model")


def dump(cluster):
    if cluster.database.is_sqlite:
        return subprocess.check_output(["sqlite3", cluster.database.url.database, ".dump"], text=True)
    script = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", cluster.url], text=True)
    return "".join(line for line in script.splitlines(keepends=True) if not line.startswith("\\"))  # psql's


def main():
    release = Path(sys.argv[1]).resolve()
    for engine in ENGINES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), scratch_database(engine, folder) as url:
            cluster = Cluster(Path(folder), url, release=release)
            try:
                fill(cluster, release)
                (HERE / f"{engine}.sql.gz").write_bytes(gzip.compress(dump(cluster).encode(), mtime=0))
            finally:
                cluster.close()


if __name__ == "__main__":
    main()

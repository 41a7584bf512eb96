"""What the queue's benchmarks share: an archive of a given size, and ways to measure."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import cycle, islice

import psutil
from sqlalchemy import text

from dropleaf.compress.readers import ReadOptions, Record, read_paths

MEGABYTE = 10**6
DROPLEAF = [sys.executable, "-m", "dropleaf"]
ONE_LENGTH = (
    "SELECT text FROM compressions WHERE name = :name AND words <= :words ORDER BY words DESC LIMIT 1"
)


def read_texts(path):
    return [item.document.text for item in read_paths([path], ReadOptions()) if isinstance(item, Record)]


def short_text(choose, sentences=1):
    """Thirteen words a sentence, and hardly ever the same twice."""
    return " ".join(
        f"The {choose.choice(('ferry', 'bus', 'barge'))}, which carried {choose.randrange(2, 10**6)} "
        f"people, {choose.choice(('reached', 'left', 'passed'))} the old harbour on "
        f"{choose.choice(('Monday', 'Friday', 'Sunday'))} morning."
        for _ in range(sentences)
    )


def write_archive(path, texts, count):
    """Texts repeat, under new ids, if there are too few."""
    with path.open("w") as archive:
        for number, body in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"id": number, "text": body}), file=archive)


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float  # of the command and all its descendants
    samples: list[list[float]]  # twice a second: each process's resident megabytes, parents first


def measure(command, stop_when=lambda: False):
    started, samples, stopping = time.perf_counter(), [], False
    process = subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL)
    root, next_sample = psutil.Process(process.pid), 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if time.perf_counter() >= next_sample:
            next_sample = time.perf_counter() + 0.5
            samples.append([resident(member) for member in (root, *root.children(recursive=True))])
            if not stopping and (stopping := stop_when()):
                root.terminate()
        time.sleep(0.05)
    _, process.returncode, used = ended
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Usage(time.perf_counter() - started, used.ru_utime + used.ru_stime, samples)


def server_cpu(server):
    root = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))


def resident(process):
    try:
        return process.memory_info().rss / MEGABYTE
    except psutil.NoSuchProcess:
        return 0


def milliseconds(action, arguments):
    """The median and the 99th percentile."""
    times = []
    for argument in arguments:
        started = time.perf_counter()
        action(argument)
        times.append(1000 * (time.perf_counter() - started))
    return (
        f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=100, method='inclusive')[-1]:.1f}"
    )


def time_one_length(database):
    """For random finished documents, each at a random length."""
    choose = random.Random(0)
    with database.engine.connect() as connection:
        finished = connection.execute(text("SELECT name, source_words FROM summaries ORDER BY name")).all()
        requests = [
            {"name": name, "words": choose.randint(1, words)}
            for name, words in choose.choices(finished, k=300)
        ]
        return milliseconds(lambda request: connection.execute(text(ONE_LENGTH), request).all(), requests)


def print_table(columns):
    """Markdown, from a dictionary of figures for each column."""
    rows = dict.fromkeys(row for figures in columns.values() for row in figures)
    print("| |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for row in rows:
        print("|", row, "|", " | ".join(figures.get(row, "") for figures in columns.values()), "|")

"""An archive through `dropleaf run` against the same in process: time, CPU, memory and storage.

PYTHONPATH=tests python tests/benchmarks/queue_archive.py ARCHIVE [--documents N] [--model NAME] [...]
"""

import argparse
import os
import random
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from queue_meters import (
    DROPLEAF,
    measure,
    print_table,
    read_texts,
    server_cpu,
    time_one_length,
    write_archive,
)
from servers import PrivatePostgresql, PrivateRabbitmq, PrivateRedis, stored_bytes

from dropleaf.schema.database import Database

SERVERS = {"postgresql": PrivatePostgresql, "redis": PrivateRedis, "rabbitmq": PrivateRabbitmq}
LARGE_ARCHIVE = 800 * 10**6  # words
IN_PROCESS = """
import sys
from dropleaf import Compressor
from dropleaf.compress.readers import ReadOptions, read_paths
compressor = Compressor(sys.argv[1])
for record in read_paths(sys.argv[2:], ReadOptions()):
    compressor.compress(record.document.text)  # finds every length, and chooses one
"""


def peak_by_quarter(samples):
    quarters = [samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4] for n in range(4)]
    return ", ".join(f"{max(map(max, quarter)):.0f}" for quarter in quarters)


def count_words(texts):
    return sum(len(text.split()) for text in texts)


def speed(seconds, cpu_seconds, baseline, texts):
    rate = count_words(texts) / cpu_seconds
    return {
        "Seconds": f"{seconds:.1f}",
        "CPU seconds, servers included": f"{cpu_seconds:.1f}",
        "CPU against in process": f"{cpu_seconds / baseline.cpu_seconds:.2f}",
        "Words per CPU-second": f"{rate:,.0f}",
        "A million 800-word documents, core-hours": f"{LARGE_ARCHIVE / rate / 3600:.0f}",
    }


def through_queue(setup, model, archive, texts, baseline):
    names, workers = setup.split(":")
    options = ["--model", model, "--workers", workers]
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(SERVERS[name]()) for name in names.split("+") if name != "sqlite"
        }
        postgresql = servers.get("postgresql")
        file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "benchmark.db"
        url = postgresql.url if postgresql else f"sqlite:///{file}"
        broker = next((server.url for server in servers.values() if server is not postgresql), "")
        before = {name: server_cpu(server) for name, server in servers.items()}
        used = measure([*DROPLEAF, "run", archive, *options, "--db", url, "--broker", broker])
        spent = {name: server_cpu(server) - before[name] for name, server in servers.items()}

        database = Database(url)
        stack.callback(database.close)
        stored = stored_bytes(database)
        figures = {
            **speed(used.seconds, used.cpu_seconds + sum(spent.values()), baseline, texts),
            "Largest process by quarter, MB": peak_by_quarter(used.samples),
            "Worker's main process and pool, MB": f"{max(sum(sample[1:]) for sample in used.samples):.0f}",
            "Stored kB a document": f"{stored / len(texts) / 1000:.1f}",
            "Stored against source bytes": f"{stored / sum(len(text.encode()) for text in texts):.1f}",
            "A million 800-word documents, GB": f"{stored * LARGE_ARCHIVE / count_words(texts) / 1e9:.0f}",
            "One length, median / 99th percentile, ms": time_one_length(database),
        }
    if postgresql:
        figures["PostgreSQL CPU a document, ms"] = f"{1000 * spent['postgresql'] / len(texts):.1f}"
        figures["Worker cores for each PostgreSQL core"] = f"{used.cpu_seconds / spent['postgresql']:.0f}"
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--documents", type=int, help="a random sample of this many")
    parser.add_argument("--model", default="default")
    parser.add_argument(
        "--setups",
        nargs="+",
        default=["sqlite:1", "sqlite:2", "postgresql:2"],
        help="DATABASE[+BROKER]:WORKERS, as in postgresql+redis:2; each server is started privately",
    )
    arguments = parser.parse_args()
    texts = read_texts(arguments.archive)
    if arguments.documents:
        texts = random.Random(0).sample(texts, arguments.documents)
    print(f"{len(texts):,} documents, {count_words(texts):,} words\n")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "archive.jsonl"
        in_process = [sys.executable, "-P", "-c", IN_PROCESS, arguments.model]
        write_archive(archive, texts, 3)
        measure([*in_process, archive])  # so that no measured run compiles the decoder
        write_archive(archive, texts, len(texts))
        baseline = measure([*in_process, archive])
        columns = {"In process": speed(baseline.seconds, baseline.cpu_seconds, baseline, texts)}
        columns["In process"]["Largest process by quarter, MB"] = peak_by_quarter(baseline.samples)
        for setup in arguments.setups:
            columns[setup] = through_queue(setup, arguments.model, archive, texts, baseline)
    print_table(columns)


if __name__ == "__main__":
    main()

"""`dropleaf run`, and that what it stores is what the same model gives in process."""

import json
import os
import shutil
import signal

import psutil
import pytest
from cluster import STORIES, in_process, on
from promises import CASES, EXAMPLES
from servers import until

from dropleaf.compress.options import Options
from dropleaf.compress.readers.plain import read_text


def test_every_case_is_stored_under_both_models(cluster):
    shutil.copytree(CASES, "cases", ignore=shutil.ignore_patterns("*.tsv", "*.csv", ".*"))
    skipped = {"09": "empty", "10": "empty", "13": "not English", "14": "not English"}
    names = sorted(f"cases/{name}" for name in os.listdir("cases"))
    expected = [
        (name, "skipped" if name[6:8] in skipped else "done", skipped.get(name[6:8])) for name in names
    ]
    for model in ("default", "classic"):
        assert cluster.run("cases", "--model", model) == 0
        query = "SELECT name, status, reason FROM document_status WHERE model = :model"
        assert sorted(cluster.rows(query, model=model)) == expected
    for model in ("default", "classic"):
        cluster.assert_as_in_process(*(name for name, status, _ in expected if status == "done"), model=model)
    assert f"{len(names) - len(skipped)} done, 0 failed, 4 skipped" in cluster.log()
    assert "Traceback" not in cluster.log()
    assert cluster.rows("SELECT notes FROM summaries WHERE name LIKE 'cases/08%' AND notes IS NOT NULL")
    assert cluster.rows("SELECT notes FROM summaries WHERE name LIKE 'cases/30%' AND notes LIKE '%struck%'")


@on("sqlite", "postgresql+rabbitmq")
def test_two_workers_and_one_edu_a_job_give_what_compress_prints(cluster):
    shutil.copytree(EXAMPLES, "in")
    assert cluster.run("in", "--workers", 2, "--batch-size", 1, message_words=300) == 0
    assert len(cluster.journal("syntax")) > 10 * len(cluster.journal("decode"))
    cluster.assert_as_in_process()
    for name in os.listdir("in"):
        for budget in ([], ["--max-words", 50], ["--max-words", 10**12]):
            printed = cluster.command("compress", f"in/{name}", *budget)
            assert cluster.command("show", f"./in/{name}", *budget) == printed
            assert printed.status == 0


@on("sqlite")
def test_the_fast_model_is_stored_under_its_own_name(cluster):
    cluster.write()
    assert cluster.run("in", "--model", "fast") == 0
    assert cluster.rows("SELECT DISTINCT model FROM summaries") == [("fast",)]
    cluster.assert_as_in_process(model="fast")


@on("sqlite")
def test_options_reach_the_workers(cluster):
    cluster.write()
    assert cluster.run("in", "--unit", "edu", "--keep", "public meeting", "--focus", "cost of repair") == 0
    cluster.assert_as_in_process(unit="edu", keep=("public meeting",), focus="cost of repair")
    assert all("public meeting" in text.lower() for (text,) in cluster.rows("SELECT text FROM compressions"))


@on("sqlite")
def test_lengths_stores_only_those_and_the_summary(cluster):
    cluster.write()
    assert cluster.run("in", "--lengths", "20,75%") == 0
    for name, story in STORIES.items():
        found = in_process(read_text(story), Options())
        wanted = {found.summary(), found.within(20), found.within(found.source_words * 3 // 4)}
        expected = sorted((result.words, result.log_prob, result.text, result.risk) for result in wanted)
        assert cluster.stored("compressions", f"in/{name}.txt") == expected


@on("sqlite")
def test_a_bad_record_fails_alone_until_it_is_mended(cluster):
    good = json.dumps({"id": "good", "text": STORIES["Alice"]})
    (cluster.folder / "a.jsonl").write_text(f"{good}\n{{broken\n")
    assert cluster.run("a.jsonl") == 1
    assert "1 done, 1 failed, 0 skipped" in cluster.log()
    assert "could not be read" in cluster.command("retry").err
    (cluster.folder / "a.jsonl").write_text(f"{good}\n")
    assert cluster.run("a.jsonl") == 0
    assert cluster.rows("SELECT name, status FROM document_status") == [("a.jsonl#good", "done")]
    assert cluster.stories("decode") == ["Alice"]


@on("sqlite")
@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGKILL), (os.kill, signal.SIGKILL)],
    ids=["ctrl-c", "kill-all", "kill-parent"],
)
def test_an_interrupted_run_resumes_and_repeats_no_finished_document(cluster, send, number):
    cluster.write()
    cluster.hold("decode")
    run = cluster.start("run", "in", "--workers", 1, message_words=1, lease=3600)
    cluster.held()
    cluster.hold("discourse")
    (held,) = cluster.folder.glob("held-*")
    held.unlink()
    cluster.held()
    family = psutil.Process(run.pid).children(recursive=True)
    finished = [name for name, (status, _) in cluster.statuses().items() if status == "done"]
    assert finished

    send(run.pid, number)
    cluster.release()
    assert run.wait(60) == (130 if number == signal.SIGINT else -number)
    until(lambda: all(map(has_ended, family)))
    assert cluster.count("done") < len(STORIES)

    assert cluster.run("in") == 0
    cluster.assert_recovers()
    assert [step.stage for step in cluster.journal() if step.story == finished[0]] == ["discourse", "decode"]
    assert "Traceback" not in cluster.log()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True

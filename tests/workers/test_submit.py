import json
import re

import pytest
from by_hand import commit, complete, fan_out, results, send, take
from cluster import STORIES, on
from promises import EXAMPLES
from servers import free_port, stored_bytes

from dropleaf.compress.options import Options
from dropleaf.schema.errors import DatabaseError
from dropleaf.workers.archive.recipe import Recipe
from dropleaf.workers.settings import Stage


def test_submitting_again_changes_nothing(cluster):
    assert cluster.submit() == "6 documents: 6 queued, 0 unchanged, 0 failed, 0 skipped\n"
    complete(cluster)
    assert cluster.submit() == "6 documents: 0 queued, 6 unchanged, 0 failed, 0 skipped\n"
    assert cluster.count("done") == 6
    assert "6 queued" in cluster.submit("--keep", "ferry")


def test_two_submits_of_one_archive_at_once(cluster):
    records = (json.dumps({"id": n, "text": f"The ferry left pier {n} at noon."}) for n in range(2000))
    (cluster.folder / "a.jsonl").write_text("\n".join(records))
    submits = [cluster.start("submit", "a.jsonl") for _ in range(2)]
    assert [submit.wait(120) for submit in submits] == [0, 0]
    assert sum(int(count.replace(",", "")) for count in re.findall(r"(\S+) queued", cluster.log())) == 2000
    assert cluster.rows("SELECT count(*), count(DISTINCT name) FROM document_status") == [(2000, 2000)]
    assert json.loads(cluster.command("status", "--json").out)["queued"] == 2000


def test_a_changed_text_replaces_its_results_atomically(cluster):
    cluster.submit()
    complete(cluster)
    old = cluster.stored("compressions", "in/Alice.txt")
    assert "1 queued, 5 unchanged" in cluster.submit(stories={"Alice": "The ferry was sold on Monday.\n"})
    assert "earlier results" in cluster.command("show", "in/Alice.txt").err

    fan_out(cluster, parts=0)
    (message,) = send(cluster, Stage.DECODE)
    (job,) = take(cluster, message)
    rows = results(cluster)(job)
    rows.pieces.append(rows.pieces[-1])  # the very last write fails
    with pytest.raises(DatabaseError):
        commit(cluster, message, [job], lambda _: rows)
    assert cluster.stored("compressions", "in/Alice.txt") == old

    commit(cluster, message, [job], results(cluster))
    cluster.assert_as_in_process()


def test_an_unreadable_file_keeps_its_results_and_an_emptied_one_loses_them(cluster):
    cluster.submit()
    complete(cluster)
    cluster.write({"Bruno": ""})
    assert cluster.command("submit", "in", "--max-source-words", 5).status == 1
    assert cluster.statuses()["Alice"][1].endswith("its earlier results are kept")
    assert cluster.stored("summaries", "in/Alice.txt")
    assert cluster.statuses()["Bruno"] == ("skipped", "empty")
    assert cluster.stored("compressions", "in/Bruno.txt") == []


def test_every_length_fits_in_40_times_the_source(cluster):
    texts = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob("*.txt"))] * 30
    cluster.submit(stories=dict(enumerate(texts)))
    complete(cluster)
    source_bytes = len("".join(texts).encode())
    assert source_bytes < stored_bytes(cluster.database) <= 40 * source_bytes


def test_any_record_id_can_be_stored(cluster):
    ids = ["x'; DROP TABLE dropleaf_jobs; --", "tab\tnul\0\\N", "\ud800", "long" * 1000]
    lines = [json.dumps({"id": name, "text": STORIES["Alice"] + "See C:\\N\\t %s :name."}) for name in ids]
    (cluster.folder / "a.jsonl").write_text("\n".join(lines))
    finished = cluster.command("submit", "a.jsonl")
    assert finished.out == "4 documents: 3 queued, 0 unchanged, 1 failed, 0 skipped\n"
    assert "the name is longer than" in finished.err
    complete(cluster)
    assert cluster.command("show", f"a.jsonl#{ids[0]}", "--max-words", 99).out.endswith(
        "C:\\N\\t %s :name.\n"
    )


@on("sqlite")
def test_files_that_are_no_documents_are_reported(cluster):
    cluster.write()
    (cluster.folder / "in" / "photo.png").touch()
    finished = cluster.command("submit", "in", "typo.txt")
    assert finished.status == 1
    assert "6 queued" in finished.out
    assert "typo.txt: no such file" in finished.err
    assert "ignored 1 file, unsupported type .png" in finished.err


@on("sqlite")
def test_documents_are_accepted_while_the_broker_is_down(cluster):
    cluster.write()
    finished = cluster.command("submit", "in", broker=f"redis://:s3cret@127.0.0.1:{free_port()}")
    assert (finished.status, cluster.count("queued")) == (0, 6)
    assert finished.err.startswith("dropleaf: cannot reach the broker redis://127.0.0.1:")


@on("sqlite")
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("submit typo", 1, "typo: no such file"),
        ("submit in --lengths 50,half", 2, "not 'half'"),
        ("submit in --lengths 101%", 2, "not '101%'"),
        ("submit in --max-risk 2", 2, "must be from 0 to 1"),
        ("submit in --model nowhere", 2, "no model at"),
        ("submit in --db mysql://me:s3cret@127.0.0.1/name", 2, "the database must be given as"),
        ("run in --broker redis://me:s3cret/0", 2, "the broker must be given as"),
        ("worker --queues parsing", 2, "--queues takes any of"),
        ("status", 1, "there is no database"),
    ],
)
def test_a_mistake_gets_one_line_and_creates_nothing(cluster, arguments, status, message):
    cluster.write()
    finished = cluster.command(*arguments.split())
    (line,) = finished.err.splitlines()
    assert (finished.status, finished.out) == (status, "")
    assert message in line
    assert "s3cret" not in line
    assert not list(cluster.folder.glob("*.db"))


@on("sqlite")
def test_risk_and_gaps_are_part_of_the_recipe(cluster):
    cluster.submit()
    assert "6 queued" in cluster.submit("--max-risk", 0)
    assert "6 unchanged" in cluster.submit("--max-risk", "0.0")
    assert "6 queued" in cluster.submit("--max-risk", 0, "--gaps", "[…]")
    ((dumped,),) = cluster.rows("SELECT DISTINCT options FROM dropleaf_documents")
    assert Recipe.load(dumped, "default").options == Options(max_risk=0, gaps="[…]")

"""Claims, leases, fencing and the join."""

from concurrent.futures import ThreadPoolExecutor

from by_hand import commit, fan_out, send, take
from cluster import STORIES, on
from sqlalchemy import text

from dropleaf.workers.queue import leases
from dropleaf.workers.queue.jobs import Analysed, Faulted, claim
from dropleaf.workers.settings import Stage

ONE = {"Alice": STORIES["Alice"]}


def lapse(cluster):
    """As if every lease, and then every pause before another attempt, had run out."""
    cluster.execute("UPDATE dropleaf_jobs SET due = 0")
    cluster.database.write(leases.sweep)
    cluster.execute("UPDATE dropleaf_jobs SET due = 0")


def test_a_message_is_claimed_once(cluster):
    cluster.submit()
    (message,) = send(cluster, Stage.DISCOURSE)
    with ThreadPoolExecutor(4) as pool:
        claims = list(pool.map(lambda _: take(cluster, message), range(4)))
    assert sorted(job.text for jobs in claims for job in jobs) == list(STORIES.values())


@on("postgresql")
def test_a_claim_reads_only_its_own_sources_even_with_old_statistics(cluster):
    cluster.submit()
    send(cluster, Stage.DISCOURSE)
    cluster.execute(
        "INSERT INTO dropleaf_documents (name, model, model_id, options, source_words, status, changed_at) "
        "SELECT n, 'default', 1, '{}', 1, CASE WHEN n > 4950 THEN 'queued' ELSE 'done' END, 0 "
        "FROM generate_series(1, 5000) n"
    )
    cluster.execute("INSERT INTO dropleaf_sources SELECT id, '', '' FROM dropleaf_documents WHERE id > 6")
    cluster.execute("ANALYZE")
    (message,) = send(cluster, Stage.DISCOURSE)
    fetched = (
        "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname LIKE '%sources'"
    )

    def count_rows_read(connection):
        before = connection.scalar(text(fetched))
        assert len(claim(connection, message, "holder", 3600)) == 50
        return connection.scalar(text(fetched)) - before

    assert cluster.database.write(count_rows_read) < 100


def test_only_the_latest_holder_commits(cluster):
    cluster.submit(stories=ONE)
    (first,) = send(cluster, Stage.DISCOURSE)
    stale = take(cluster, first)
    lapse(cluster)
    (second,) = send(cluster, Stage.DISCOURSE)
    assert take(cluster, first) == []
    fresh = take(cluster, second)
    commit(cluster, first, stale, lambda _: Analysed(b"stale", []))
    commit(cluster, second, fresh, lambda _: Analysed(b"fresh", []))
    commit(cluster, second, fresh, lambda _: Analysed(b"again", []))
    assert cluster.rows("SELECT data FROM dropleaf_parses") == [(b"fresh",)]


def test_work_on_a_replaced_text_is_dropped(cluster):
    cluster.submit(stories=ONE)
    (old,) = send(cluster, Stage.DISCOURSE)
    stale = take(cluster, old)
    cluster.submit(stories={"Alice": STORIES["Bruno"]})
    (new,) = send(cluster, Stage.DISCOURSE)
    assert [job.text for job in take(cluster, new)] == [STORIES["Bruno"]]
    commit(cluster, old, stale, lambda _: Analysed(b"stale", []))
    assert cluster.rows("SELECT data FROM dropleaf_parses") == []


def test_each_part_gets_a_job_with_its_share_of_the_words(cluster):
    cluster.submit("--priority", 4, stories={"A": "word " * 7, "B": "word " * 20, "C": "word " * 5})
    every_byte, parts = bytes(range(256)), {7: 2, 20: 3, 5: 0}
    (message,) = send(cluster, Stage.DISCOURSE)
    commit(
        cluster,
        message,
        take(cluster, message),
        lambda job: Analysed(b"", [every_byte] * parts[job.source_words]),
    )
    assert cluster.rows("SELECT part, words, priority FROM dropleaf_jobs ORDER BY id") == [
        *[(1, 3, 4), (2, 3, 4)],
        *[(1, 6, 4), (2, 6, 4), (3, 6, 4)],
        (0, 5, 4),
    ]
    (message,) = send(cluster, Stage.SYNTAX)
    assert [job.parses for job in take(cluster, message)] == [[every_byte]] * 5


def test_the_join_fires_once_when_every_part_is_finished_twice_at_once(cluster):
    cluster.submit(stories={f"story{number}": STORIES["Alice"] for number in range(25)})
    fan_out(cluster, parts=3)
    claims = [(message, take(cluster, message)) for message in send(cluster, Stage.SYNTAX, message_words=1)]
    assert len(claims) == 75
    twice = [claim for claim in claims for _ in range(2)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda claim: commit(cluster, *claim, lambda job: b"%d" % job.part), twice))
    joined = [job for message in send(cluster, Stage.DECODE) for job in take(cluster, message)]
    assert [job.parses for job in joined] == [[b"analysis", b"1", b"2", b"3"]] * 25


def test_lost_messages_cost_nothing_and_only_many_lost_workers_fail_a_document(cluster):
    cluster.submit(stories=ONE)
    for _ in range(leases.MAX_LOSSES + 1):
        assert send(cluster, Stage.DISCOURSE)
        lapse(cluster)
    for _ in range(leases.MAX_LOSSES):
        (message,) = send(cluster, Stage.DISCOURSE)
        assert cluster.rows("SELECT failures FROM dropleaf_jobs") == [(0,)]
        take(cluster, message)
        lapse(cluster)
    assert cluster.statuses() == {"Alice": ("failed", "10 workers stopped responding while they held it")}


def test_failed_jobs_wait_and_then_travel_alone(cluster):
    cluster.submit()
    (message,) = send(cluster, Stage.DISCOURSE)
    jobs = take(cluster, message)
    ((admitted,),) = cluster.rows("SELECT max(changed_at) FROM dropleaf_documents")
    commit(cluster, message, jobs, lambda _: Faulted("fault"))
    assert cluster.rows("SELECT min(due) FROM dropleaf_jobs")[0][0] >= admitted + 1
    lapse(cluster)
    assert [len(message.job_ids) for message in send(cluster, Stage.DISCOURSE)] == [1] * len(STORIES)


def test_documents_in_flight_are_capped(cluster):
    cluster.submit()
    for _ in range(2):
        send(cluster, Stage.DISCOURSE, max_in_flight=4)
        assert (cluster.count("running"), cluster.count("queued")) == (4, len(STORIES) - 4)

from by_hand import commit, fan_out, send, take
from cluster import STORIES

from dropleaf.workers.queue.dispatch import next_messages
from dropleaf.workers.queue.jobs import Analysed
from dropleaf.workers.settings import Settings, Stage


def next_message(cluster, **settings):
    routes = [route for stage in Stage for route in cluster.routes(stage)]
    (message,) = cluster.database.write(next_messages, routes, 1, "sender", Settings(**settings))
    return message


def test_an_urgent_document_passes_other_models_and_ready_jobs_at_every_stage(cluster):
    cluster.submit("--model", "classic")
    cluster.submit()
    fan_out(cluster, parts=0)
    cluster.submit("--model", "classic", stories={"Backlog": STORIES["Alice"]})
    cluster.write({"Urgent": "The ferry sank."})
    cluster.command("submit", "in/Urgent.txt", "--priority", 1)
    for stage, outcome in zip(Stage, (Analysed(b"", [b""]), b"parsed", None), strict=True):
        message = next_message(cluster, max_in_flight=len(STORIES))  # which the others have reached
        (job,) = take(cluster, message)
        assert (message.route.stage, job.source_words) == (stage, 3)
        if outcome:
            commit(cluster, message, [job], lambda _, outcome=outcome: outcome)


def test_what_is_waiting_can_be_made_urgent(cluster):
    cluster.submit()
    (message,) = send(cluster, Stage.DISCOURSE, max_in_flight=3)
    commit(cluster, message, take(cluster, message), lambda _: Analysed(b"", []))
    for name, priority in (("Clara", 1), ("Farid", 2), ("Alice", -1)):
        assert "1 unchanged" in cluster.command("submit", f"in/{name}.txt", "--priority", priority).out
    cluster.submit()  # names no priority, and so changes none
    order = [[job.text.split()[0] for job in take(cluster, next_message(cluster))] for _ in range(5)]
    assert order == [["Farid"], ["Clara"], ["Bruno"], ["David", "Elena"], ["Alice"]]

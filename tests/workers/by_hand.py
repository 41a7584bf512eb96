"""A worker's transactions, one at a time, for tests that must choose their order."""

from cluster import in_process

from dropleaf.compress.options import Options
from dropleaf.workers.archive.recipe import load_document
from dropleaf.workers.archive.results import result_rows
from dropleaf.workers.queue.dispatch import next_messages
from dropleaf.workers.queue.jobs import Analysed, claim, finish
from dropleaf.workers.settings import Settings, Stage


def send(cluster, stage, **settings):
    return cluster.database.write(next_messages, cluster.routes(stage), 1000, "sender", Settings(**settings))


def take(cluster, message):
    return cluster.database.write(claim, message, "holder", 3600)


def commit(cluster, message, jobs, outcome):
    cluster.database.write(finish, message, [(job, outcome(job)) for job in jobs])


def fan_out(cluster, parts):
    for message in send(cluster, Stage.DISCOURSE):
        commit(cluster, message, take(cluster, message), lambda _: Analysed(b"analysis", [b"part"] * parts))


def results(cluster, alter=lambda found: found):
    def outcome(job):
        found = alter(in_process(load_document(job.text, job.layout), Options()))
        return result_rows(job.document_id, found, "version", sqlite=cluster.database.is_sqlite)

    return outcome


def complete(cluster, *alter):
    """Store the default model's results for all that is queued, without a worker's start-up."""
    fan_out(cluster, parts=0)
    for message in send(cluster, Stage.DECODE):
        commit(cluster, message, take(cluster, message), results(cluster, *alter))

"""What can be checked of deploy/ without a container engine or a cluster."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from cluster import STORIES
from servers import PrivateRedis, until

from dropleaf.workers.archive.catalogue import record_availability

DEPLOY = Path(__file__).parents[2] / "deploy"


def read(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def test_only_the_database_has_a_port_and_it_has_no_default_password():
    services = read("compose.yaml")["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["postgres"]
    assert all(port.startswith("127.0.0.1:") for port in services["postgres"]["ports"])
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")


def test_the_compose_worker_works_and_passes_its_health_check(make_cluster):
    cluster = make_cluster("postgresql", PrivateRedis())
    services = read("compose.yaml")["services"]
    assert cluster.command(*services["migrate"]["command"]).status == 0
    cluster.start(*services["worker"]["command"])
    until(lambda: "ready" in cluster.log())
    _, check = services["worker"]["healthcheck"]["test"]
    path = os.pathsep.join((str(Path(sys.executable).parent), os.defpath))
    environment = {"PATH": path, "DROPLEAF_BROKER": cluster.broker}
    subprocess.run(check.replace("$$", "$"), shell=True, env=environment, check=True)


def test_kubernetes_scales_on_the_words_that_workers_can_take(cluster):
    (trigger,) = read("kubernetes/scaling.yaml")["spec"]["triggers"]
    query, words = trigger["metadata"]["query"], sum(len(story.split()) for story in STORIES.values())
    cluster.submit(stories=STORIES | {"Empty": ""})
    assert cluster.rows(query) == [(words,)]
    cluster.database.write(record_availability, 1, served=False)
    assert cluster.rows(query) == [(0,)]
    cluster.post("1", "sixty bytes " * 5)
    assert cluster.rows(query) == [(11,)]  # or no worker would ever start for the inbox
    cluster.command("migrate")  # the release that is being deployed has the model
    cluster.database.write(record_availability, 1, served=False)  # though a worker of the last does not
    assert cluster.rows(query) == [(words + 11,)]

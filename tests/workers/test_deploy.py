"""What can be checked of deploy/ without a container engine or a cluster."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from cluster import STORIES, on
from servers import PrivateRedis, until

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


@on("postgresql")
def test_kubernetes_scales_on_the_documents_that_wait(cluster):
    (trigger,) = read("kubernetes/scaling.yaml")["spec"]["triggers"]
    cluster.submit(stories=STORIES | {"Empty": ""})
    assert cluster.rows(trigger["metadata"]["query"]) == [(len(STORIES),)]

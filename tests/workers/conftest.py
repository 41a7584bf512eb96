import signal
from contextlib import ExitStack

import pytest
from servers import BROKERS, ENGINES, PrivateRabbitmq, scratch_database, shared

pytest.register_assert_rewrite("cluster")
# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def own_rabbitmq():
    """Slow to start, so the tests that disturb one share it, and leave it running."""
    with PrivateRabbitmq() as broker:
        yield broker


@pytest.fixture
def make_cluster(tmp_path, monkeypatch):
    """Takes an engine and a broker, each by name or as a private server."""
    from cluster import Cluster

    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def make(database="sqlite", broker=None):
            if database in ENGINES:
                url = stack.enter_context(scratch_database(database, tmp_path))
            else:
                url = stack.enter_context(database).url
            if broker in BROKERS:
                broker = shared(BROKERS[broker])
            elif broker:
                broker = (broker if broker.process else stack.enter_context(broker)).url
            cluster = Cluster(tmp_path, url, broker or "")
            stack.callback(cluster.close)
            return cluster

        yield make


@pytest.fixture(params=ENGINES)
def cluster(request, make_cluster):
    """On each database, or on what the test names, such as "postgresql+redis"."""
    return make_cluster(*request.param.split("+"))

"""Real servers: shared ones that `.ci/servers` starts, and private ones that a test may kill."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
import psycopg
import pytest
from sqlalchemy import make_url

from dropleaf import DropleafError
from dropleaf.workers.queue.broker import check_broker

POSTGRESQL = os.environ.get("DROPLEAF_TEST_POSTGRESQL", "postgresql:///postgres")
BROKERS = {
    "redis": os.environ.get("DROPLEAF_TEST_REDIS", "redis://127.0.0.1:6379/15"),
    "rabbitmq": os.environ.get("DROPLEAF_TEST_RABBITMQ", "amqp://127.0.0.1:5672"),
}
ENGINES = ("sqlite", "postgresql")


def missing(reason):
    refuse = pytest.fail if os.environ.get("DROPLEAF_REQUIRE_SERVERS") == "1" else pytest.skip
    refuse(f"{reason} (.ci/servers installs and starts the servers)")


def until(condition, seconds=120):
    """The first true value of `condition()`. The limit only ends a hang: no test depends on speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid) if process.poll() is None else None
        for member in [root, *root.children(recursive=True)] if root else []:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def _objection(url):
    try:
        if url.startswith("postgres"):
            psycopg.connect(url, connect_timeout=5).close()
        else:
            check_broker(url)
    except (psycopg.OperationalError, DropleafError) as error:
        return str(error).splitlines()[0]
    return None


_shared_objection = cache(_objection)


def shared(url):
    if objection := _shared_objection(url):
        missing(objection)
    return url


@contextmanager
def scratch_database(engine, folder, options="ENCODING 'UTF8'"):
    """The URL of an empty database, which is dropped afterwards."""
    name = f"dropleaf_test_{secrets.token_hex(4)}"
    if engine == "sqlite":
        yield f"sqlite:///{folder}/{name}.db"
        return
    with psycopg.connect(shared(POSTGRESQL), autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        try:
            yield make_url(POSTGRESQL).set(database=name).render_as_string(hide_password=False)
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def stored_bytes(database):
    """Of every table, with its indexes and the free space in both."""
    if database.is_sqlite:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    else:
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    return int(database.read(lambda connection: connection.exec_driver_sql(query).scalar()))


def _program(name, *patterns):
    places = [path for pattern in patterns for path in sorted(Path("/").glob(f"{pattern}/{name}"))]
    return str(places[-1]) if places else shutil.which(name) or missing(f"{name} is not installed")


class PrivateServer:
    """A server on a port and in a folder of its own. As a context manager, it is running."""

    url: str
    process = None

    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="dropleaf-"))  # pytest's folders admit only their owner
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = self.launch(cwd=self.folder, stdout=output, stderr=output)
        until(lambda: self.process.poll() is not None or not _objection(self.url))
        assert self.process.poll() is None, log.read_text()

    def kill(self):
        if self.process:
            kill_tree(self.process)


class PrivatePostgresql(PrivateServer):
    password = "s3cret-of-the-database"

    @property
    def url(self):
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/postgres"

    def launch(self, **options):
        programs = Path(_program("initdb", "usr/lib/postgresql/*/bin")).resolve().parent
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        if not (self.folder / "data").exists():
            (self.folder / "password").write_text(self.password)
            setup = "data -U tester --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
            subprocess.run([programs / "initdb", *setup.split()], check=True, **options)
        flags = f"-D data -h 127.0.0.1 -p {self.port} -k {self.folder}"
        return subprocess.Popen([programs / "postgres", *flags.split()], **options)

    def kill(self):
        """With no checkpoint, so that the next start is a recovery from a crash."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()


class PrivateRedis(PrivateServer):
    password = "s3cret-of-the-broker"

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def launch(self, **options):
        flags = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password} --save".split()
        return subprocess.Popen([_program("redis-server"), *flags, ""], **options)


class PrivateRabbitmq(PrivateServer):
    """It forgets everything when it restarts."""

    password = "s3cret-of-the-broker"

    @property
    def url(self):
        return f"amqp://tester:{self.password}@127.0.0.1:{self.port}"

    def launch(self, **options):
        # Debian's wrapper in /usr/sbin would switch to the system's user and folders.
        programs = _program("epmd"), _program("rabbitmq-server", "usr/lib/rabbitmq/bin")
        home = Path(tempfile.mkdtemp(dir=self.folder))
        (home / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            f"default_user = tester\ndefault_pass = {self.password}\n"
        )
        files = ("CONFIG_FILE", "CONF_ENV_FILE", "ENABLED_PLUGINS_FILE", "MNESIA_BASE", "LOG_BASE")
        environment = {
            **os.environ,
            **{f"RABBITMQ_{name}": str(home / name.lower()) for name in files},
            "RABBITMQ_CONFIG_FILE": str(home / "rabbitmq.conf"),
            "RABBITMQ_NODENAME": "dropleaf@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1 +sbwt none -start_epmd false",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(free_port()),
            "HOME": str(home),
        }
        # Erlang's port mapper is started here, as a child, since it would otherwise outlive the test.
        return subprocess.Popen(["sh", "-c", '"$0" & "$1"', *programs], env=environment, **options)

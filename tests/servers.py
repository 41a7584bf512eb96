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
from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.exc import OperationalError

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
        elif url.startswith("mariadb"):
            create_engine(url, poolclass=NullPool).connect().close()
        else:
            check_broker(url)
    except (psycopg.OperationalError, OperationalError, DropleafError) as error:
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


class PrivatePgbouncer(PrivateServer):
    """In transaction mode, before one database. Each transaction gets another session than the last."""

    def __init__(self, url):
        super().__init__()
        self._target = url

    @property
    def url(self):
        return f"postgresql://tester@127.0.0.1:{self.port}/pooled"

    def launch(self, **options):
        program = _program("pgbouncer", "usr/sbin")
        if os.geteuid() == 0:  # it refuses to run as root
            options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        target = make_url(self._target)
        server = f"host={target.host} port={target.port} dbname={target.database}"
        (self.folder / "ini").write_text(
            f"[databases]\npooled = {server} user={target.username} password={target.password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n"
        )
        return subprocess.Popen([program, "ini"], **options)


class PrivateMariadb(PrivateServer):
    password = "s3cret-of-the-source"

    @property
    def url(self):
        return f"mariadb+pymysql://tester:{self.password}@127.0.0.1:{self.port}/archive"

    def launch(self, **options):
        pytest.importorskip("pymysql")
        flags = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=4M"]
        flags += ["--user=root"] * (os.geteuid() == 0)
        subprocess.run([_program("mariadb-install-db"), *flags, "--skip-test-db"], check=True, **options)
        (self.folder / "setup").write_text(
            "CREATE DATABASE archive CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON archive.* TO tester@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
        )
        flags += [f"--port={self.port}", "--bind-address=127.0.0.1", "--skip-name-resolve"]
        flags += [f"--socket={self.folder}/socket", f"--init-file={self.folder}/setup"]
        return subprocess.Popen([_program("mariadbd", "usr/sbin"), *flags], **options)


class PrivateBroker(PrivateServer):
    """Also on `tls_port`, with a self-signed certificate for the name localhost alone."""

    password = "s3cret-of-the-broker"

    def __init__(self):
        super().__init__()
        self.tls_port = free_port()

    def certify(self):
        self.certificate, self.key = self.folder / "certificate.pem", self.folder / "key.pem"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        files = ["-keyout", self.key, "-out", self.certificate, "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run([_program("openssl"), *request.split(), *files], check=True, capture_output=True)

    def tls_url(self, host, query=""):
        plain = make_url(self.url)
        return f"{plain.drivername}s://{plain.username or ''}:{self.password}@{host}:{self.tls_port}?{query}"


class PrivateRedis(PrivateBroker):
    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def launch(self, **options):
        self.certify()
        tls = f"--tls-port {self.tls_port} --tls-cert-file {self.certificate} --tls-key-file {self.key}"
        plain = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password}"
        flags = f"{plain} {tls} --tls-auth-clients no --save".split()
        return subprocess.Popen([_program("redis-server"), *flags, ""], **options)


class PrivateRabbitmq(PrivateBroker):
    """It forgets everything when it restarts."""

    @property
    def url(self):
        return f"amqp://tester:{self.password}@127.0.0.1:{self.port}"

    def launch(self, **options):
        # Debian's wrapper in /usr/sbin would switch to the system's user and folders.
        programs = _program("epmd"), _program("rabbitmq-server", "usr/lib/rabbitmq/bin")
        self.certify()
        home = Path(tempfile.mkdtemp(dir=self.folder))
        (home / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            f"listeners.ssl.1 = 127.0.0.1:{self.tls_port}\n"
            f"ssl_options.certfile = {self.certificate}\nssl_options.keyfile = {self.key}\n"
            f"default_user = tester\ndefault_pass = {self.password}\n"
        )
        files = ("CONFIG_FILE", "CONF_ENV_FILE", "ENABLED_PLUGINS_FILE", "MNESIA_BASE", "LOG_BASE")
        self._environment = {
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
        return subprocess.Popen(["sh", "-c", '"$0" & "$1"', *programs], env=self._environment, **options)

    def set_alarm(self, ringing):
        limit = ["set_vm_memory_high_watermark", "0" if ringing else "0.9"]
        program = _program("rabbitmqctl", "usr/lib/rabbitmq/bin")
        subprocess.run([program, *limit], env=self._environment, check=True, capture_output=True)

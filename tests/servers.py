"""Real servers on loopback. scripts/test installs them; a missing one fails its tests."""

import base64
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from wordassoc.filesystems import buckets

from support import ROOT, find_program

# For jobs too short to repay an optimising compiler.
QUICK_JVMS = {
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
}
PASSWORD = "s3cr3t-Pa55"
AZURE_KEY = base64.b64encode(PASSWORD.encode()).decode()


def program(name):
    found = find_program(name)
    assert found, f"{name} is not installed: run scripts/test"
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def scratch():
    """A folder, and the user to run as: database servers refuse to be root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="wordassoc-test-") as folder:
        if user:
            shutil.chown(folder, user)
        yield Path(folder), {"user": user, "cwd": folder}


@contextmanager
def serving(command, probe, folder, **options):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
    try:
        for _ in range(600):
            try:
                probe()
                break
            except Exception:
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
        else:
            probe()
        yield
    finally:
        process.terminate()
        try:
            process.wait(3)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def execute(url, *statements):
    """Run SQL without wordassoc, and return the last statement's rows."""
    import sqlalchemy as sa

    url = url.replace("postgresql:", "postgresql+psycopg:").replace("mysql:", "mysql+pymysql:")
    with sa.create_engine(
        url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
    ).begin() as connection:
        for statement in statements:
            text, *rows = [statement] if isinstance(statement, str) else statement
            result = connection.execute(sa.text(text), *rows)
        return [tuple(row) for row in result] if result.returns_rows else None


@pytest.fixture(scope="session")
def postgresql():
    with scratch() as (folder, as_user):
        (folder / "password").write_text(PASSWORD)
        setup = [
            "-D",
            "data",
            "-U",
            "tester",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run([program("initdb"), *setup], check=True, capture_output=True, **as_user)
        port = free_port()
        url = f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"
        command = [
            program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            folder,
            "-F",
        ]
        with serving(command, lambda: execute(f"{url}/postgres", "SELECT 1"), folder, **as_user):
            yield url


@contextmanager
def mariadb_server():
    with scratch() as (folder, as_user):
        common = ["--no-defaults", f"--datadir={folder}/data"]
        subprocess.run(
            [program("mariadb-install-db"), *common, "--skip-test-db"],  # or all may write test_*
            check=True,
            capture_output=True,
            **as_user,
        )
        (folder / "init.sql").write_text(
            f"GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;"
        )
        port = free_port()
        url = f"mysql://tester:{PASSWORD}@127.0.0.1:{port}"
        network = [
            "--bind-address=127.0.0.1",
            f"--port={port}",
            f"--socket={folder}/socket",
            "--skip-name-resolve",
        ]
        command = [program("mariadbd"), *common, *network, f"--init-file={folder}/init.sql"]
        with serving(command, lambda: execute(url, "SELECT 1"), folder, **as_user):
            yield url


@pytest.fixture(scope="session")
def mysql():
    with mariadb_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql", "mysql"])
def database(request, tmp_path):
    """The URL of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    server, name = request.getfixturevalue(request.param), f"test_{os.urandom(4).hex()}"
    if request.param == "mysql":
        execute(server, f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
    else:
        execute(f"{server}/postgres", f"CREATE DATABASE {name}")
    return f"{server}/{name}"


def with_few_rights(url, *tables):
    """The URL of a new user who may only read, add and delete the rows of these tables."""
    user = f"few_{os.urandom(4).hex()}"
    if url.startswith("sqlite"):
        return url
    if url.startswith("mysql"):
        account = f"{user}@'127.0.0.1'"
        execute(url, f"CREATE USER {account} IDENTIFIED BY '{PASSWORD}'")
    else:
        account = user
        execute(url, f"CREATE ROLE {user} LOGIN PASSWORD '{PASSWORD}'")
    execute(url, *(f"GRANT SELECT, INSERT, DELETE ON {table} TO {account}" for table in tables))
    return url.replace("tester", user)


@contextmanager
def cluster(folder, *arguments):
    """What scripts/cluster prints when it has started."""
    script = [sys.executable, ROOT / "scripts/cluster", "--state", folder]
    try:
        start = [*script, "start", *arguments]
        yield subprocess.check_output(start, env=os.environ | QUICK_JVMS, text=True).strip()
    finally:
        subprocess.run([*script, "stop"], check=True)


@contextmanager
def exported(lines):
    with pytest.MonkeyPatch.context() as patch:
        for line in lines.splitlines():
            patch.setenv(*shlex.split(line)[1].split("=", 1))
        buckets.connect.cache_clear()  # which may hold a client of another server
        yield
    buckets.connect.cache_clear()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("s3"), "s3") as settings, exported(settings):
        yield "s3://bucket"


@contextmanager
def emulating(command, **options):
    """The address of a server whose command ends with the flag for its port."""
    port = free_port()

    def connect():
        socket.create_connection(("127.0.0.1", port)).close()

    with (
        scratch() as (folder, _),
        serving([*command, port], connect, folder, cwd=folder, **options),
    ):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def moto_endpoint():
    """An S3 that keeps any key as it is given. SeaweedFS makes a tree of them."""
    with emulating([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p"]) as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def google_endpoint():
    start = ["start", "--in-memory", "--default-bucket=bucket", "--host=127.0.0.1", "--port"]
    with emulating([sys.executable, "-m", "gcp_storage_emulator", *start]) as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def azure_endpoint():
    """Of the account `tester`, which has no hierarchical namespace."""
    # Azure's client now and then misreads a very quick answer, and waits out the keep-alive.
    command = [
        program("azurite"), "--disableTelemetry", "--inMemoryPersistence", "--silent",
        "--skipApiVersionCheck", "--blobKeepAliveTimeout", "1",
        "--queueHost", "127.0.0.1", "--queuePort", free_port(),
        "--tableHost", "127.0.0.1", "--tablePort", free_port(),
        "--blobHost", "127.0.0.1", "--blobPort",
    ]  # fmt: skip
    with emulating(
        command, env=os.environ | {"AZURITE_ACCOUNTS": f"tester:{AZURE_KEY}"}
    ) as address:
        yield f"{address}/tester"


@pytest.fixture(params=["disk", "s3"])
def root(request, tmp_path):
    """An empty place for stores and results."""
    if request.param == "disk":
        return str(tmp_path / "root")
    return f"{request.getfixturevalue('s3_server')}/{os.urandom(4).hex()}"


@pytest.fixture(scope="module")
def standalone_cluster(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), "--port", "0") as master:
        yield master


@pytest.fixture(scope="session")
def job_zip(tmp_path_factory):
    """Built once, since that compiles the kernels."""
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, ROOT / "scripts/package", "--dist", dist], check=True)
    return dist / "wordassoc.zip"


@contextmanager
def connect_server(folder, settings):
    """Yield the port of a Spark Connect server, which works in another folder than its client."""
    import pyspark

    port, home = free_port(), Path(pyspark.__file__).parent
    assert pyspark.__version__ >= "4", "an older server listens on every address"
    settings = settings | {
        "spark.ui.enabled": "false",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    command = [
        home / "bin/spark-submit", "--master", "local[2]",
        "--class", "org.apache.spark.sql.connect.service.SparkConnectServer",
        *(f"--conf={name}={value}" for name, value in settings.items()),
        "spark-internal",
    ]  # fmt: skip
    environment = os.environ | QUICK_JVMS | {"SPARK_HOME": str(home)}

    def probe():
        socket.create_connection(("127.0.0.1", port)).close()

    with serving(command, probe, folder, cwd=folder, env=environment):
        yield port


@contextmanager
def serverless_session(port):
    """Yield a Connect session on which the calls that serverless platforms refuse fail."""
    from pyspark.sql import SparkSession

    def refused(*_, **__):
        pytest.fail("serverless platforms refuse this call")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_REMOTE", f"sc://127.0.0.1:{port}")  # for the commands that tests start
        session = SparkSession.builder.getOrCreate()
        session.conf.set("spark.sql.shuffle.partitions", "2")
        for name in ("persist", "cache", "unpersist", "checkpoint", "localCheckpoint"):
            patch.setattr(type(session.range(0)), name, refused)
        patch.setattr(type(session.catalog), "cacheTable", refused)
        patch.setattr(type(session.conf), "set", refused)
        yield session
        session.stop()


@pytest.fixture(scope="session")
def connect_port(tmp_path_factory):
    with connect_server(tmp_path_factory.mktemp("connect"), {}) as port:
        yield port


@pytest.fixture(scope="session")
def connect_session(request):
    port = request.config.getoption("connect_port") or request.getfixturevalue("connect_port")
    with serverless_session(port) as session:
        yield session

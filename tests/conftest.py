import os
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers

from wordassoc.cli import command
from wordassoc.kernels import jit
from wordassoc.readers.source import Source
from wordassoc.summary import log

pytest.register_assert_rewrite("support")
pytest_plugins = ["servers"]

# Most health checks depend on the clock, and no fixture here needs resetting between examples.
settings.register_profile(
    "seeded",
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],  # explaining takes hundreds more runs
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis would also draw literals from whichever of our modules are loaded. A test would then
# get other examples when it runs alone than in the whole suite.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def _compiled_kernels(monkeypatch):
    """Test inputs are small, and would otherwise never reach the compiled loops."""
    monkeypatch.setattr(jit, "interpret", False)


@pytest.fixture(params=[False, True], ids=["compiled", "interpreted"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(jit, "interpret", request.param)


@pytest.fixture(autouse=True)
def _own_logging(monkeypatch):
    """The command line sets up the logger and the process, also when a test calls it here."""
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))
    log.setLevel(log.level)  # which empties the logger's cache of an earlier test's level
    monkeypatch.setattr(command, "_prepare_process", lambda _: None)


@pytest.fixture
def chunks_of_bytes(monkeypatch):
    """Call it to cut small inputs up as large ones are."""
    in_parts = Source.in_parts
    return lambda size: monkeypatch.setattr(Source, "in_parts", lambda s, *_: in_parts(s, size))


@pytest.fixture(scope="session", autouse=True)
def _spark_on_loopback():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)


def pytest_addoption(parser):
    parser.addoption(
        "--connect",
        action="store_true",
        help="run the Spark tests on Spark Connect, with what serverless platforms refuse refused",
    )
    parser.addoption("--connect-port", help="of a Connect server that is running on loopback")


@pytest.fixture(scope="session")
def spark(request):
    """One real session for all tests. A process cannot have both kinds."""
    kind = "connect" if request.config.getoption("connect") else "classic"
    return request.getfixturevalue(f"{kind}_session")


@pytest.fixture(scope="session")
def classic_session(tmp_path_factory):
    """Only Hadoop can reach its `viewfs://test/`."""
    from pyspark.sql import SparkSession

    files = tmp_path_factory.getbasetemp().as_uri()
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.hadoop.fs.viewfs.mounttable.test.link./files": files,
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def hadoop_path(spark, tmp_path_factory):
    return lambda path: f"viewfs://test/files/{path.relative_to(tmp_path_factory.getbasetemp())}"


@pytest.fixture(params=["local", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.spark)
        is_on_cluster = item.path.parent.name == "cluster" and item.path.stem != "test_catalog"
        if "hadoop_path" in item.fixturenames or is_on_cluster:
            item.add_marker(pytest.mark.classic)
    other = "classic" if config.getoption("connect") else "connect"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(other)])
    items[:] = [item for item in items if not item.get_closest_marker(other)]

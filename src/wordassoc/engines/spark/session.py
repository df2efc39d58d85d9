"""Getting a Spark session: the one that is there, or else one for this machine."""

import importlib.util
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordassoc.engines.local.machine import machine_memory
from wordassoc.errors import WordassocError, missing_extra

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_SITE_SETTINGS = ("SPARK_CONF_DIR", "HADOOP_CONF_DIR", "YARN_CONF_DIR", "PYSPARK_SUBMIT_ARGS")


def jvm_is_running() -> bool:
    """Under spark-submit, or in a program that has started Spark."""
    pyspark = sys.modules.get("pyspark")
    return "PYSPARK_GATEWAY_PORT" in os.environ or bool(pyspark and pyspark.SparkContext._gateway)


def is_configured() -> bool:
    """Whether anyone has given Spark settings, which then stand."""
    home = Path(os.environ.get("SPARK_HOME", os.devnull))
    given = any(name in os.environ for name in _SITE_SETTINGS)
    return given or jvm_is_running() or (home / "conf" / "spark-defaults.conf").exists()


def check_installed() -> None:
    if not importlib.util.find_spec("pyspark"):
        raise missing_extra("--engine spark", "spark")
    home = os.environ.get("JAVA_HOME")
    if not jvm_is_running() and not shutil.which("java", path=home and os.path.join(home, "bin")):
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise WordassocError(
            f"Spark needs Java, and there is none {where}. Install a JDK (17 or 21) and set "
            "JAVA_HOME, or use --engine local, which needs none"
        )


def get_session(master: str | None, cleanup: ExitStack) -> "SparkSession":
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    if SparkContext._active_spark_context:
        return SparkSession.builder.getOrCreate()
    builder = SparkSession.builder
    if not is_configured():
        builder = builder.appName("wordassoc").config(map=_own_settings(master or "local[*]"))
    if not jvm_is_running() and not (master or "").startswith(("yarn", "k8s")):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        spark = (builder.master(master) if master else builder).getOrCreate()
    except Exception as error:
        raise WordassocError(
            f"Spark did not start ({first_cause(error)}). Check --master, and that Java is 17 or 21"
        ) from error
    cleanup.callback(spark.stop)
    return spark


def first_cause(error: BaseException) -> str:
    """The line of a JVM or executor stack trace that says what went wrong."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [repr(error)]
    causes = [line for line in lines if line.startswith((": ", "Caused by: "))]
    python = [
        line
        for line in lines
        if line[0] != " "
        and line.partition(": ")[0].endswith("Error")
        and " " not in line.partition(": ")[0]
    ]
    return (python or causes or lines[:1])[-1].removeprefix("Caused by").lstrip(": ")[:500]


def _own_settings(master: str) -> dict[str, Any]:
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",  # a failure is reported once, by its cause
        "spark.driver.memory": f"{min(max(machine_memory() >> 22, 1024), 16384)}m",
    }
    if master.startswith("local"):
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    return settings

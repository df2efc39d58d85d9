"""What only executors outside the driver's JVM show."""

import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_driver_sends_more_than_fits_a_message(standalone_cluster):
    script = f"""
import pyarrow as pa, wordassoc
from pyspark.sql import SparkSession
settings = {{"spark.rpc.message.maxSize": "1", "spark.ui.enabled": "false", "spark.cores.max": "1"}}
SparkSession.builder.master("{standalone_cluster}").config(map=settings).getOrCreate()
table = pa.table({{"words": [["a", "b"], ["c"]] * 300_000}})
print(wordassoc.rank(table, engine="spark")["count"].to_pylist())
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == "[300000, 300000]\n"
    )

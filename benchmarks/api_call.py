"""Print the seconds that one call of the Python API takes. KIND PATH"""

import random
import sys
import time
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa

import wordassoc

kind, path = sys.argv[1:]
if kind == "look-ups":
    result = wordassoc.open_result(path)
    words = random.Random(0).choices(result.table["word"].unique().to_pylist(), k=1000)
    start = time.perf_counter()
    for word in words:
        result.related(word)
elif kind == "spark":
    from pyspark.sql import SparkSession

    frame = (
        SparkSession.builder.getOrCreate().read.text(path).selectExpr("split(value, ',') AS words")
    )
    start = time.perf_counter()
    wordassoc.rank(frame).write.format("noop").mode("overwrite").save()
else:
    lists = [line.split(",") for line in Path(path).read_text().splitlines()]
    tables = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
    documents = (
        tables[kind]({"words": lists}) if kind in tables else {"lists": lists, "paths": path}[kind]
    )
    start = time.perf_counter()
    wordassoc.rank(documents)
print(time.perf_counter() - start)

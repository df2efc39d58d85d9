"""Numbering scored rows in the contract's order."""

import numpy as np
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

BAND_ROWS = 1 << 21
_ROW_IN_PARTITION = 2**33 - 1  # the low bits of Spark's increasing ids


def row_in_partition() -> Column:
    """0, 1, 2, ... in the order in which a partition's rows lie."""
    return F.monotonically_increasing_id().bitwiseAND(_ROW_IN_PARTITION)


def within_partitions(scored: DataFrame) -> DataFrame:
    """A window would shuffle rows that are already where they belong, and take twice as long.

    Each row knows how many rows of earlier words its partition holds, so its place is its rank.
    """
    ordered = scored.sortWithinPartitions("rows before", *_order())
    return ordered.withColumn("rank", row_in_partition() - F.col("rows before") + 1)


def as_one_list(scored: DataFrame, size: int) -> DataFrame:
    """A global rank with no single partition: bands of scores are ranked apart, then offset."""
    bands = size // BAND_ROWS + 1
    shares = [i / bands for i in range(1, bands)]
    cuts = sorted(set(scored.approxQuantile("order key", shares, 0.1 / bands))) if shares else []
    higher = F.filter(F.lit([-np.inf, *cuts]), lambda cut: cut > F.col("order key"))
    banded = scored.withColumn("score band", F.size(higher))
    sizes = (
        {row[0]: row[1] for row in banded.groupBy("score band").count().collect()} if cuts else {}
    )
    before = np.cumsum([0, *(sizes.get(band, 0) for band in range(len(cuts)))]).tolist()
    offset = F.array(*(F.lit(rows).cast("long") for rows in before))[F.col("score band")]
    place = F.row_number().over(Window.partitionBy("score band").orderBy(*_order()))
    ranked = banded.repartitionByRange(len(before), "score band").withColumn("rank", offset + place)
    return ranked.sortWithinPartitions("rank")


def _order() -> list[Column]:
    return [F.desc("order key"), F.desc("count"), F.asc("word"), F.asc("related")]

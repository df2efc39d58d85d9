"""The job's steps on DataFrames. Each takes frames and returns one."""

from typing import Any

import numpy as np
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

import wordassoc.engines.spark.columns  # noqa: F401
from wordassoc.core.columns import LIST_KEYS
from wordassoc.core.measures import LARGE_N, ContingencyTable
from wordassoc.core.ranking import Ranking, order_key
from wordassoc.core.vocabulary import Marginals, Vocabulary

BAND_ROWS = 1 << 21


def with_marginals(pairs: DataFrame, words: DataFrame, related: DataFrame) -> DataFrame:
    """Attach the marginals of both words to each pair, by broadcast joins.

    `words` and `related` each have an `id`, a `text` and marginals, which get the side's prefix.
    """
    for side, terms in (("word", words), ("related", related)):
        named = terms.toDF(
            *(side if name == "text" else f"{side}_{name}" for name in terms.columns)
        )
        pairs = pairs.join(F.broadcast(named), f"{side}_id", "inner")
    return pairs


def with_scores(joined: DataFrame, vocabulary: Vocabulary, ranking: Ranking) -> DataFrame:
    """Add a column for each measure, and one for the score that the rows are ordered by."""
    table = _table("", vocabulary.plain, vocabulary)
    if vocabulary.by_recency:
        table = _table("_by_recency", vocabulary.by_recency, vocabulary).with_empty_cells_of(table)
    scores: dict[str, Any] = {name: measure(table) + 0 for name, measure in ranking.scores.items()}
    scores["by score"] = ranking.by(table)
    if vocabulary.groups:
        scores["group"] = F.col("word_group")
    kept = [name for name in ranking.columns(vocabulary) if name not in scores]
    return joined.select(*kept, *(score.alias(name) for name, score in scores.items()))


def ranked(scored: DataFrame, vocabulary: Vocabulary, ranking: Ranking, size: int) -> DataFrame:
    """Return the result's columns, in ranked order. There are `size` rows.

    Lists that lie whole in a partition were ranked with their top k, and a broadcast join keeps
    that order. Only a single list that is spread over all partitions remains to be ranked.
    """
    if ranking.is_one_whole_list(vocabulary):
        scored = _as_one_list(scored, size)
    rows = scored.select(ranking.columns(vocabulary))
    return _nested(rows) if ranking.is_nested else rows


def _table(suffix: str, marginals: Marginals, vocabulary: Vocabulary) -> ContingencyTable:
    """Return the contingency table, as expressions over the columns with this suffix."""

    def column(name: str) -> Any:
        return F.col(name + suffix).cast("double")

    return ContingencyTable(
        count=column("count"),
        word_count=column("word_count"),
        related_count=column("related_count"),
        N=column("word_N") if vocabulary.groups else float(marginals.N[0]),
        word_partners=column("word_partners"),
        related_partners=column("related_partners"),
        partners=column("word_all") if vocabulary.groups else float(marginals.partners[0]),
        users=F.col("people"),
        direct=F.col("coefficient"),
        is_large=bool(np.any(marginals.N > LARGE_N)),
    )


def _nested(rows: DataFrame) -> DataFrame:
    """Return a row for each list, with its related words in an array."""
    keys = [name for name in rows.columns if name in LIST_KEYS]
    row = F.struct(*(name for name in rows.columns if name not in keys))
    in_order = F.array_sort(F.collect_list(F.struct("rank", row.alias("row"))))
    return rows.groupBy(keys).agg(in_order.getField("row").alias("related")).orderBy(keys)


def _as_one_list(scored: DataFrame, size: int) -> DataFrame:
    """Rank all rows as one list: bands of scores are ranked in parallel, and then offset."""
    key: Any = order_key(F.col("by score"))
    scored = scored.withColumn("order key", key)
    bands = size // BAND_ROWS + 1
    shares = [i / bands for i in range(1, bands)]
    cuts = sorted(set(scored.approxQuantile("order key", shares, 0.1 / bands))) if shares else []
    higher = F.filter(F.lit([-np.inf, *cuts]), lambda cut: cut > F.col("order key"))
    banded = scored.withColumn("score band", F.size(higher))
    sizes = (
        {row[0]: row[1] for row in banded.groupBy("score band").count().collect()} if cuts else {}
    )
    before = np.cumsum([0, *(sizes.get(band, 0) for band in range(len(cuts)))]).tolist()
    offset = F.get(F.array(*(F.lit(rows).cast("long") for rows in before)), F.col("score band"))
    order = [F.desc("order key"), F.desc("count"), F.asc("word"), F.asc("related")]
    place = F.row_number().over(Window.partitionBy("score band").orderBy(*order))
    ranked = banded.repartitionByRange(len(before), "score band").withColumn("rank", offset + place)
    return ranked.sortWithinPartitions("rank")

"""Making Spark DataFrames of the core's arrays."""

from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from wordassoc.core.ranking import Ranking
from wordassoc.core.vocabulary import Vocabulary
from wordassoc.engines.batches import Shared
from wordassoc.engines.spark.batches import SparkBatches, on_spark
from wordassoc.engines.spark.cluster import Cluster, Columns
from wordassoc.engines.spark.top_k import TopKCounts, TopPairs
from wordassoc.kernels.arrays import Int32s, to_arrow
from wordassoc.kernels.gather import take_strings

_RECORD_WORDS = 1 << 16
_TYPES = {"int32": "int", "int64": "long", "float64": "double"}


def pairs(
    cluster: Cluster,
    top: SparkBatches[TopPairs],
    vocabulary: Vocabulary,
    ranking: Ranking,
) -> DataFrame:
    """Return a frame of the top pairs' ids, counts and ranks."""
    types = {"word_id": "int", "related_id": "int", "count": "long", "rank": "long"}
    if ranking.counts_people:
        types["people"] = "long"
    if vocabulary.by_recency:
        types["count_by_recency"] = "double"
    if ranking.is_direct:
        types["coefficient"] = "double"

    def record(some: TopPairs) -> Columns:
        found = some.pairs
        columns = [
            found.word,
            found.related,
            found.count,
            some.ranks,
            found.users,
            found.by_recency,
            found.direct,
        ]
        return [column for column in columns if column is not None]

    return cluster.to_frame(top.map(record), types)


def marginals(
    cluster: Cluster, shared: Shared[Vocabulary], counts: TopKCounts
) -> tuple[DataFrame, DataFrame]:
    """Return frames of the listed terms' marginals, as words and as related words."""
    ids, vocabulary = counts.listed_ids(), shared.value
    if vocabulary.pairing.is_symmetric:  # one frame is broadcast once
        frame = _marginals(cluster, shared, ids, "word")
        return frame, frame
    items, words = np.split(ids, [np.searchsorted(ids, vocabulary.items)])
    related = items if vocabulary.pairing.has_kinds else words
    return _marginals(cluster, shared, words, "word"), _marginals(
        cluster, shared, related, "related"
    )


def _marginals(cluster: Cluster, shared: Shared[Vocabulary], ids: Int32s, side: str) -> DataFrame:
    """Return one side's frame, which is made on the executors since they hold the vocabulary."""

    def record(some: Int32s) -> Columns:
        return list(_term_columns(shared.value, some, side).values())

    parts = np.array_split(ids, len(ids) // _RECORD_WORDS + 1)
    slices = min(len(parts), cluster.slots)
    types = {
        name: _TYPES[column.dtype.name] if isinstance(column, np.ndarray) else "string"
        for name, column in _term_columns(shared.value, ids[:0], side).items()
    }
    records = on_spark(cluster.parallelize(parts, slices).map(record))
    return cluster.to_frame(records.settled(), types)


def _term_columns(vocabulary: Vocabulary, ids: Int32s, side: str) -> dict[str, Any]:
    columns = {"id": ids, "text": take_strings(vocabulary.words, ids)}
    if vocabulary.labels is not None:
        columns["label"] = vocabulary.labels.take(to_arrow(ids))
    if vocabulary.groups:
        columns["group"] = vocabulary.groups[ids].text()
    for suffix, marginals in (("", vocabulary.plain), ("_by_recency", vocabulary.by_recency)):
        if not marginals:
            continue
        for name in ("count", "partners"):
            columns[name + suffix] = getattr(marginals.of_terms, f"{side}_{name}")[ids]
        if vocabulary.groups:
            columns["N" + suffix] = marginals.N[vocabulary.group_of(ids)]
            columns["all" + suffix] = marginals.partners[vocabulary.group_of(ids)]
    return columns

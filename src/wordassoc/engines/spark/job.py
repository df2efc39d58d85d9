"""The Spark job, from documents to ranked rows."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import wordassoc.engines.spark.columns  # noqa: F401
from wordassoc.core.documents import Documents
from wordassoc.core.measures import Table
from wordassoc.core.ranking import Ranking, order_key
from wordassoc.core.tally import add_tallies
from wordassoc.core.vocabulary import Vocabulary, WordFilter, build_vocabulary
from wordassoc.engines.spark import ranks, tasks
from wordassoc.engines.spark.batches import SparkBatches
from wordassoc.engines.spark.cluster import check_vocabulary


def count_words(
    documents: SparkBatches[Documents], keep: WordFilter, *, stratified: bool
) -> Vocabulary:
    """Step 2, for words. Only those that reach the minimum count come to the driver."""
    buckets = documents.partition_count
    parts = (
        documents.map_partitions(partial(tasks.word_counts, buckets, stratified))
        .add_by_key(buckets)
        .map(partial(tasks.frequent_words, keep, buckets))
        .collect()
    )
    check_vocabulary(sum(map(len, parts)), sum(part.words.nbytes for part in parts))
    return build_vocabulary(add_tallies(parts), keep)


def count_pairs(documents: SparkBatches[Documents], plan: tasks.Plan) -> SparkBatches[tasks.Sum]:
    # 1. Each partition's documents become their sorted word pairs, combined into sparse blocks.
    blocks = documents.map_partitions(plan.sorted_pairs)
    # 2. Blocks with the same range of words are added up.
    return blocks.add_by_key(plan.partitions)


def rank_pairs(
    pairs: DataFrame, marginals: DataFrame, vocabulary: Vocabulary, ranking: Ranking, size: int
) -> DataFrame:
    """From the shortlist of each word's pairs, which lies whole in one partition."""
    # 3. Broadcast joins attach each word's marginals.
    for side in ("word", "related"):
        named = marginals.toDF(f"{side}_id", side, f"{side}_count", f"{side}_partners")
        pairs = pairs.join(F.broadcast(named), f"{side}_id", "inner")

    # 4. Column expressions score each pair: the core's own formulas, and no UDF.
    table = Table(
        count=F.col("count").cast("double"),
        word_count=F.col("word_count").cast("double"),
        related_count=F.col("related_count").cast("double"),
        N=float(vocabulary.N),
        word_partners=F.col("word_partners"),
        related_partners=F.col("related_partners"),
        partners=float(vocabulary.totals.partners),
        users=F.col("people"),
    )
    scores = [(measure(table) + 0).alias(name) for name, measure in ranking.scores.items()]
    counts = ["word", "related", "count", "word_count", "related_count", "rows before"]
    scored = pairs.select(*counts, *scores, ranking.by(table).alias("by score"))
    scored = scored.withColumn("order key", order_key(F.col("by score")))

    # 5. Each partition ranks its own lists, ready to be written as it stands.
    if ranking.as_pairs:
        ranked = ranks.as_one_list(scored, size)
    else:
        ranked = ranks.within_partitions(scored)
    return ranked.where(F.col("rank") <= (ranking.top or size)).select(ranking.columns)

"""The Spark job, from documents to ranked rows."""

from functools import partial
from operator import add

from pyspark import RDD
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import wordassoc.engines.spark.columns  # noqa: F401
from wordassoc.core.documents import Documents
from wordassoc.core.measures import Table
from wordassoc.core.ranking import Ranking, order_key
from wordassoc.core.tally import add_tallies
from wordassoc.core.vocabulary import Vocabulary, WordFilter, build_vocabulary
from wordassoc.engines.spark import ranks, tasks
from wordassoc.engines.spark.cluster import Cluster


def count_words(
    cluster: Cluster, documents: RDD[Documents], keep: WordFilter, *, stratified: bool
) -> Vocabulary:
    """Step 2, for words. Only those that reach the minimum count come to the driver."""
    buckets = documents.getNumPartitions()
    word_counts = (
        documents.mapPartitions(cluster.guarded(partial(tasks.word_counts, buckets, stratified)))
        .reduceByKey(add, buckets, tasks.same)
        .values()
        .mapPartitions(cluster.guarded(partial(tasks.frequent_words, keep)))
    )
    return build_vocabulary(add_tallies(cluster.collect_vocabulary(word_counts)), keep)


def count_pairs(documents: RDD[Documents], plan: tasks.Plan) -> RDD[tuple[int, tasks.Sum]]:
    # 1. Each partition's documents become their sorted word pairs, combined into sparse blocks.
    blocks = documents.mapPartitions(plan.sorted_pairs)
    # 2. Blocks with the same range of words are added up.
    return blocks.reduceByKey(add, plan.partitions, tasks.same)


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
    )
    scores = [(measure(table) + 0.0).alias(name) for name, measure in ranking.scores.items()]
    counts = ["word", "related", "count", "word_count", "related_count", "rows before"]
    scored = pairs.select(*counts, *scores, ranking.by(table).alias("by score"))
    scored = scored.withColumn("order key", order_key(F.col("by score")))

    # 5. Each partition ranks its own lists, ready to be written as it stands.
    if ranking.as_pairs:
        ranked = ranks.as_one_list(scored, size)
    else:
        ranked = ranks.within_partitions(scored)
    return ranked.where(F.col("rank") <= (ranking.top or size)).select(ranking.columns)

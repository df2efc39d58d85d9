"""The Spark job's five steps, from documents to ranked rows.

1. Map each document to its sorted word pairs.
2. Add up the word counts and the pair counts with `reduceByKey`.
3. Attach each word's marginals with a broadcast join.
4. Compute the measures as column expressions.
5. Write each partition's ranked lists as they stand.

`pipeline.rank` calls these functions in the order in which they stand here. Spark Connect has no
RDDs, so there a keyed shuffle and a fold stand in for `reduceByKey`.
"""

from wordassoc.core.documents import Documents
from wordassoc.core.pairs import Pairs
from wordassoc.core.ranking import Ranking
from wordassoc.core.shortlist import Candidates
from wordassoc.core.term_counts import TermCounts
from wordassoc.engines.base import Corpus
from wordassoc.engines.batches import Batches
from wordassoc.engines.shortlisting import note_passed
from wordassoc.engines.spark import frames, steps
from wordassoc.engines.spark.batches import on_spark
from wordassoc.engines.spark.cluster import Cluster
from wordassoc.engines.spark.sums import PairSums, WordSums
from wordassoc.engines.spark.top_k import TopK
from wordassoc.engines.spark.writing import SparkRows
from wordassoc.summary import Summary


def count_words(documents: Batches[Documents], sums: WordSums) -> TermCounts:
    """Count the words. This comes first, so that pairs are made only of frequent words' ids."""
    counts = on_spark(documents).map_partitions(sums.keyed_counts)
    frequent = counts.reduce_by_key(sums.partitions).map(sums.frequent_words)
    return sums.merge(frequent.collect())


def count_pairs(corpus: Corpus, sums: PairSums) -> Batches[Pairs]:
    """Return each pair that reaches the minimum count, once, with its count."""
    # 1. Map each document to its sorted word pairs. A partition's are combined into sparse blocks.
    blocks = on_spark(corpus.documents).map_partitions(sums.sorted_pairs)

    # 2. reduceByKey adds up the blocks of each range of words.
    return blocks.reduce_by_key(sums.partitions).flat_map(sums.frequent_pairs)


def score(
    cluster: Cluster,
    candidates: Batches[Candidates],
    corpus: Corpus,
    top_k: TopK,
    ranking: Ranking,
    summary: Summary,
) -> SparkRows:
    """Score and rank the pairs that the shortlist kept."""
    vocabulary = corpus.vocabulary

    # A small shuffle brings each word's candidates together, and ranks its top k. Only those
    # pairs cross into the JVM, which never changes the result.
    top, counts = top_k.of(candidates)
    note_passed([counts.passed], ranking, summary)

    # 3. Broadcast joins attach each word's marginals.
    words, related = frames.marginals(cluster, corpus.shared, counts)
    joined = steps.with_marginals(frames.pairs(cluster, top, vocabulary, ranking), words, related)

    # 4. Column expressions compute the measures: the core's own formulas, and no UDF.
    scored = steps.with_scores(joined, vocabulary, ranking)

    # 5. Each partition holds whole ranked lists, ready to be written as it stands.
    ranked = steps.ranked(scored, vocabulary, ranking, counts.rows)
    summary.rows = counts.lists if ranking.is_nested else counts.rows
    return SparkRows(cluster, ranked, ranking.schema(vocabulary), summary.rows)

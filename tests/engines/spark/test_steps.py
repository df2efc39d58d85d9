"""The five steps of the Spark job, each on a few rows."""

from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
from chispa import assert_approx_df_equality, assert_df_equality

import wordassoc
from wordassoc.core.documents import Documents
from wordassoc.core.measures import chi2, pmi
from wordassoc.core.pairings.documents import InDocuments
from wordassoc.core.ranking import Ranking
from wordassoc.core.term_counts import count_terms
from wordassoc.core.vocabulary import WordFilter, build_vocabulary
from wordassoc.engines.base import Corpus, Sizing
from wordassoc.kernels.arrays import offsets_of, strings
from wordassoc.kernels.dictionary import DictColumn
from wordassoc.kernels.string_views import StringViews

import oracle
from support import assert_rows, random_documents, sized

COUNTS = "word string, related string, count long, word_count long, related_count long"
SEVEN_DOCUMENTS = SimpleNamespace(
    plain=SimpleNamespace(N=np.array([7]), partners=[0]), by_recency=None, groups=None, labels=None
)


@pytest.fixture
def steps(spark):
    from wordassoc.engines.spark import steps

    return steps


def batch_of(*documents):
    words = strings([word for document in documents for word in document.split()])
    lengths = np.array([len(document.split()) for document in documents])
    return Documents(DictColumn.of(StringViews.of(words)), offsets_of(lengths))


def in_partitions(spark, *batches):
    from wordassoc.engines.spark.classic.batches import RddBatches

    return RddBatches(spark.sparkContext.parallelize(batches, len(batches)), ExitStack())


def pair_sums(spark, batch, min_count):
    """Number the batch's words, and give the first two other shuffle keys than the rest."""
    from wordassoc.engines.spark.sums import PairSums

    vocabulary = build_vocabulary(count_terms(batch, InDocuments()), InDocuments(), WordFilter())
    bounds = np.array([0, 2, len(vocabulary)])
    return PairSums(spark.sparkContext.broadcast(vocabulary), min_count, bounds, 2, 1000)


def assert_pairs(spark, found, sums, expected):
    words = sums.vocabulary.value.words.to_pylist()
    rows = [
        (words[word], words[related], int(count))
        for pairs in found
        for word, related, count in zip(pairs.word, pairs.related, pairs.count, strict=True)
    ]
    schema = "rarer string, commoner string, count long"
    frames = (spark.createDataFrame(each, schema) for each in (rows, expected))
    assert_df_equality(*frames, ignore_row_order=True)


@pytest.mark.classic
def test_a_document_becomes_its_sorted_pairs(spark):
    batch = batch_of("bun tea jam", "tea jam", "tea")
    sums = pair_sums(spark, batch, min_count=1)
    keyed = in_partitions(spark, batch).map_partitions(sums.sorted_pairs).collect()
    found = [block.pairs() for _, total in keyed for block in total.parts]
    assert_pairs(spark, found, sums, [("jam", "tea", 2), ("bun", "tea", 1), ("bun", "jam", 1)])


@pytest.mark.classic
def test_pair_counts_are_added_up_across_partitions_before_rare_ones_go(spark):
    from wordassoc.engines.spark import job

    first, second = ["tea jam", "tea bun", "tea"], ["jam tea bun", "jam tea"]
    sums = pair_sums(spark, batch_of(*first, *second), min_count=2)
    corpus = Corpus(in_partitions(spark, batch_of(*first), batch_of(*second)), sums.vocabulary)
    found = job.count_pairs(corpus, sums).collect()
    assert_pairs(spark, found, sums, [("jam", "tea", 3), ("bun", "tea", 2)])


@pytest.mark.classic
def test_word_counts_are_added_up_across_partitions_before_rare_ones_go(spark):
    from wordassoc.engines.spark import job
    from wordassoc.engines.spark.sums import WordSums

    documents = in_partitions(spark, batch_of("tea jam", "tea bun"), batch_of("jam tea"))
    sums = WordSums(
        partial(count_terms, pairing=InDocuments()),
        partial(WordFilter(min_count=2).without_rare, pairing=InDocuments()),
        partitions=2,
    )
    counts = job.count_words(documents, sums)
    found = list(zip(counts.terms.to_pylist(), counts.tokens.tolist(), strict=True))
    expected = [("tea", 3), ("jam", 2), ("", 3)]  # the empty word's row counts the documents
    frames = (spark.createDataFrame(rows, "word string, count long") for rows in (found, expected))
    assert_df_equality(*frames, ignore_row_order=True)


def test_a_pair_gains_the_marginals_of_both_its_words(spark, steps):
    pairs = spark.createDataFrame([(0, 1, 2), (1, 0, 2)], "word_id int, related_id int, count long")
    terms = spark.createDataFrame(
        [(0, "tea", 5), (1, "jam", 3), (2, "bun", 1)], "id int, text string, count long"
    )
    expected = spark.createDataFrame([("tea", "jam", 2, 5, 3), ("jam", "tea", 2, 3, 5)], COUNTS)
    joined = steps.with_marginals(pairs, terms, terms).select(expected.columns)
    assert_df_equality(joined, expected, ignore_nullable=True)


def test_scores_are_signed_and_finite(spark, steps):
    rows = [("a", "b", 2, 2, 2, 1), ("a", "c", 1, 4, 4, 3), ("a", "everywhere", 2, 2, 7, 2)]
    joined = spark.createDataFrame(rows, f"{COUNTS}, rank long")
    scored = steps.with_scores(
        joined, SEVEN_DOCUMENTS, Ranking(chi2, {"chi2": chi2, "pmi": pmi}, 0, 1)
    )
    expected = [("b", 7.0, 1.807354922), ("c", -3.9375, -1.192645078), ("everywhere", 0.0, 0.0)]
    expected = spark.createDataFrame(expected, "related string, chi2 double, pmi double")
    assert_approx_df_equality(scored.select(expected.columns), expected, 1e-8, ignore_nullable=True)


def test_one_whole_list_is_ranked_by_score_then_count_then_words(spark, steps):
    rows = [
        ("b", "a", 1, 9, 9, 0, 2.0),
        ("a", "last", 9, 9, 9, 0, 1.0),
        ("a", "z", 1, 9, 9, 0, 2.0),
        ("a", "y", 1, 9, 9, 0, 2.0),
        ("a", "zz", 2, 9, 9, 0, 2.0),
    ]
    scored = spark.createDataFrame(rows, f"{COUNTS}, rank long, `by score` double")
    ranked = steps.ranked(scored, SEVEN_DOCUMENTS, Ranking(chi2, {}, 0, 1, as_pairs=True), 5)
    expected = [("a", "zz", 1), ("a", "y", 2), ("a", "z", 3), ("b", "a", 4), ("a", "last", 5)]
    expected = spark.createDataFrame(expected, "word string, related string, rank long")
    assert_df_equality(ranked.select(expected.columns), expected, ignore_nullable=True)


@pytest.mark.parametrize("as_pairs", [False, True])
def test_rows_lie_on_disk_in_order(engine, as_pairs, tmp_path, monkeypatch):
    if engine == "spark":
        monkeypatch.setattr("wordassoc.engines.spark.steps.BAND_ROWS", 50)
    documents, options = random_documents(1), {"min_count": 1, "top": 0, "pairs": as_pairs}
    with sized(Sizing(partitions=3, part_rows=50)):
        wordassoc.rank(documents, engine=engine, output=tmp_path / "out", **options)
    parts = [pq.read_table(part).to_pylist() for part in sorted(tmp_path.glob("out/part-*"))]
    assert len(parts) > 1
    assert_rows([row for part in parts for row in part], oracle.rank(documents, **options))


@pytest.mark.classic
@pytest.mark.parametrize("exchange", ["shuffle", "reduce_by_key"])
def test_a_refusal_reaches_every_partition_of_a_shuffle(spark, exchange):
    """After a loss, any one of them may be the only one that is computed again."""

    def refuse(_):
        raise wordassoc.WordassocError("the input has changed")

    shuffled = getattr(in_partitions(spark, 0).map(refuse), exchange)(3)
    assert [len(items) for items in shuffled._items.glom().collect()] == [1, 1, 1]
    with pytest.raises(wordassoc.WordassocError, match="has changed"):
        shuffled.collect()


@pytest.mark.classic
def test_sums_are_shuffled_once(spark):
    from wordassoc.engines.spark.classic.batches import RddBatches

    with ExitStack() as cleanup:
        items = RddBatches(spark.sparkContext.parallelize([(0, 1), (1, 2), (0, 4)], 2), cleanup)
        sums = items.reduce_by_key(2)
        assert sums.collect() == [5, 2]
        assert sums.rdd.toDebugString().count(b"ShuffledRDD") == 1

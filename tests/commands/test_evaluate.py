import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score

import wordassoc
from wordassoc.core.documents import Documents
from wordassoc.core.evaluation import Mean, questions_of
from wordassoc.core.measures import MEASURES
from wordassoc.engines.base import Sizing
from wordassoc.kernels.arrays import offsets_of, strings
from wordassoc.kernels.dictionary import DictColumn
from wordassoc.kernels.string_views import StringViews

from support import random_documents, refuses, sized

DOCUMENTS = [sorted(set(words)) for words in random_documents(2, size=400, vocabulary=60)]
ORDERS = {"doc_column": "order", "word_column": "item", "time_column": "time"}


def orders(documents, **columns):
    """Return a shuffled row for each item. The orders come a minute apart."""
    rows = [
        {"order": i, "item": word, "time": 1_772_323_200 + 60 * i, **columns}
        for i, words in enumerate(documents)
        for word in words
    ]
    random.Random(0).shuffle(rows)
    return pa.Table.from_pylist(rows)


def batch_of(documents):
    words = strings([word for words in documents for word in words])
    return Documents(DictColumn.of(StringViews.of(words)), offsets_of(list(map(len, documents))))


def by_method(table):
    return {row.pop("method"): row for row in table.to_pylist()}


def marks(suggest, questions, top):
    """Return each question's recall and scikit-learn's NDCG, and all that was suggested."""
    recalls, ndcgs, seen = [], [], set()
    given, hidden = (each.word_lists().to_pylist() for each in vars(questions).values())
    for words, wanted in zip(given, hidden, strict=True):
        found = suggest(words)
        missed = set(wanted) - set(found)
        relevance = [word in wanted for word in found] + [0] * top + [1] * len(missed)
        ndcgs.append(ndcg_score([relevance], [-np.arange(len(relevance))], k=top))
        recalls.append(1 - len(missed) / len(wanted))
        seen |= set(found)
    return recalls, ndcgs, seen


def figures(suggest, held_out, vocabulary, top):
    half, one_word = (marks(suggest, each, top) for each in questions_of(batch_of(held_out), None))
    return [
        *(np.mean(half[0]), np.mean(half[1]), *stats.ttest_1samp(half[1], 0).confidence_interval()),
        len(half[2]) / len(vocabulary),
        *(np.mean(one_word[0]), np.mean(one_word[1])),
        *stats.ttest_1samp(one_word[1], 0).confidence_interval(),
    ]


def test_the_figures_are_those_of_ranking_the_first_four_fifths(engine, tmp_path):
    pq.write_table(orders(DOCUMENTS), tmp_path / "in.parquet")
    with sized(Sizing(partitions=3 if engine == "local" else 1)):
        table = wordassoc.evaluate(
            tmp_path / "in.parquet", measures="llr", top=3, engine=engine, **ORDERS
        )
    training, held_out = DOCUMENTS[:320], DOCUMENTS[320:]
    counts = Counter(word for words in training for word in words)
    popular = sorted((w for w in counts if counts[w] >= 3), key=lambda w: (-counts[w], w))

    def by(name):
        result = wordassoc.open_result(wordassoc.rank(training, by=name))
        return lambda words: result.recommend(words, top=3)["word"].to_pylist()

    methods = {"popular": lambda words: [w for w in popular if w not in words][:3]}
    methods |= {name: by(name) for name in ("llr", "direct")}
    assert {name: list(row.values()) for name, row in by_method(table).items()} == {
        name: pytest.approx(figures(suggest, held_out, popular, 3))
        for name, suggest in methods.items()
    }
    assert table["ndcg"].to_pylist() == sorted(table["ndcg"].to_pylist(), reverse=True)
    assert wordassoc.summary_of(table).rows_in == sum(map(len, DOCUMENTS))


def test_half_of_a_document_or_one_word_is_given_whatever_its_order():
    usable = [words for words in DOCUMENTS if len(words) > 1]
    drawn = []
    for documents in (DOCUMENTS, [words[::-1] for words in DOCUMENTS]):
        half, one_word = questions_of(batch_of(documents), None)
        parts = [half.given, half.hidden, one_word.given, one_word.hidden]
        drawn.append([each.word_lists().to_pylist() for each in parts])
    assert drawn[0] == drawn[1]
    for words, given, hidden, first, rest in zip(usable, *drawn[0], strict=True):
        assert sorted(given + hidden) == sorted(first + rest) == words
        assert (len(hidden), len(first)) == (len(words) // 2, 1)


def test_documents_that_share_a_hash_are_one_sample():
    values, weights = np.array([0.4, 0.5, 0.6, 0.55]), np.full(4, 9.0)
    assert Mean.of(values, weights, are_independent=False).interval() == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


@pytest.mark.parametrize("timed", [True, False])
def test_nothing_that_is_held_out_reaches_training(timed):
    """Each pair is in five equal documents, which a leak would let a measure predict."""
    documents = [[f"a{i}", f"b{i}"] for i in range(200) for _ in range(5)]
    options = ORDERS if timed else ORDERS | {"time_column": None}
    table = wordassoc.evaluate(orders(documents), min_count=1, **options)
    assert set(table["method"].to_pylist()) == {"popular", "direct", *MEASURES}
    assert set(table["recall"].to_pylist() + table["one_word_ndcg"].to_pylist()) == {0}
    assert 750 <= wordassoc.summary_of(table).documents <= 850


def test_a_document_is_held_out_by_its_last_row():
    table = orders([["a", "b"]] * 8 + [["c", "d"]] * 2)
    late = pa.table({"order": [0], "item": ["c"], "time": [1_872_323_200]})
    summary = wordassoc.summary_of(wordassoc.evaluate(pa.concat_tables([table, late]), **ORDERS))
    assert (summary.documents, summary.cooccurrences) == (8, 8)


def test_a_winner_is_named_only_if_no_interval_overlaps_its_own():
    def verdict(documents, measures):
        table = wordassoc.evaluate(orders(documents), measures=measures, top=1, **ORDERS)
        return wordassoc.summary_of(table).notes[-2].removeprefix("given several words, ")

    pairs = [[f"a{i % 10}", f"b{i % 10}"] for i in range(200)]
    assert verdict(pairs, "direct") == "direct wins: its interval is above all the others"
    assert verdict(pairs, "chi2") == "no winner: the intervals overlap for chi2, direct"
    assert verdict(pairs[:100], "direct") == "no winner: it takes 30 held-out documents to tell"


def test_the_order_of_documents_and_the_partitions_do_not_matter():
    one = by_method(wordassoc.evaluate(DOCUMENTS, formula="mine=count", measures="count"))
    with sized(Sizing(partitions=4)):
        other = wordassoc.evaluate([words[::-1] for words in DOCUMENTS[::-1]], measures="count")
    assert one.pop("mine") == one["count"]
    assert by_method(other) == {name: pytest.approx(row) for name, row in one.items()}


def test_a_store_is_held_out_by_its_times(tmp_path):
    wordassoc.add(tmp_path, orders(DOCUMENTS), **ORDERS)
    expected = by_method(wordassoc.evaluate(orders(DOCUMENTS), measures="t", **ORDERS))
    found = by_method(wordassoc.evaluate(tmp_path, measures="t"))
    assert found == {name: pytest.approx(row) for name, row in expected.items()}


def test_groups_predict_their_own_related_items():
    rows = [
        {"query": f"q{i % 5}", "item": f"I{(i + shift) % 5}", "shop": shop, "time": 1.8e9 + i}
        for shift, shop in enumerate("xy")
        for i in range(100)
    ]
    columns = {"word_column": "query", "related_column": "item", "group_column": "shop"}
    table = wordassoc.evaluate(
        pa.Table.from_pylist(rows), time_column="time", measures="llr", top=1, **columns
    )
    recalls = {name: row["recall"] for name, row in by_method(table).items()}
    assert recalls == {"llr": 1, "popular": 0.2}


def test_a_stop_word_is_not_asked_for():
    documents = [["bag", f"a{i % 5}", f"b{i % 5}"] for i in range(100)]
    table = wordassoc.evaluate(orders(documents), stopwords=["bag"], measures="t", **ORDERS)
    assert by_method(table)["t"]["one_word_ndcg"] == 1


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([["a", "b"]], {}, "too little to evaluate"),
        (orders(DOCUMENTS, time=1_772_323_200), ORDERS, "at the same time"),
        (DOCUMENTS, {"min_count": 999}, "no word can be listed"),
        (DOCUMENTS, {"measures": "chi3"}, "chi3"),
        (DOCUMENTS, {"measures": "direct", "window": 2}, "nothing is left to evaluate"),
    ],
)
def test_refusals(documents, options, message):
    with refuses(message):
        wordassoc.evaluate(documents, **options)


@pytest.mark.parametrize("name", ["popular", "Direct"])
def test_a_formula_may_not_take_the_name_of_a_method(name):
    with pytest.raises(wordassoc.WordassocError, match=f"the name '{name}' is taken"):
        wordassoc.evaluate(DOCUMENTS, formula=f"{name}=count")


def test_the_summary_says_how_few_of_the_held_out_documents_differ():
    once, tenfold = (
        wordassoc.summary_of(wordassoc.evaluate(documents, measures="direct")).notes
        for documents in ([[f"a{i}", "b"] for i in range(50)] * times for times in (1, 10))
    )
    predicted = int(next(note for note in once if note.startswith("predicted")).split()[1])
    assert not any("equal ones" in note for note in once)
    assert any(note.endswith(f"in the intervals, which leaves {predicted}") for note in tenfold)

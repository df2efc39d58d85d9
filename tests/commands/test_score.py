import math
from decimal import Decimal

import numpy as np
import pytest

import wordassoc
from wordassoc.core.measures import MEASURES

import oracle
from support import refuses

# The last table's products overflow 64-bit integers.
TABLES = [(10, 20, 50, 1000), (1, 30, 70, 100), (10**10 + 10**8, 10**11, 10**11, 10**12)]
PARTNERS = {"word_partners": 30, "related_partners": 40, "partners": 900}


def expected(name):
    return pytest.approx([oracle.measures(*t, (30, 40, 900))[name] for t in TABLES], 1e-6, 1e-9)


@pytest.mark.parametrize("name", MEASURES)
def test_arrays_give_an_array_and_numbers_a_number(name):
    scores = wordassoc.score(name, *np.array(TABLES).T, **PARTNERS)
    assert scores.tolist() == expected(name)
    one = wordassoc.score(name, *TABLES[0], **PARTNERS)
    assert type(one) is float
    assert one == scores[0]


def test_no_documents_score_0_and_a_missing_count_nan():
    for name in MEASURES:
        assert wordassoc.score(name, 0, 0, 0, 0, **PARTNERS) == 0
        assert math.isnan(wordassoc.score(name, [None], 2, 2, 9, **PARTNERS)[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pmii", 1, 1, 1, 1), "no measure 'pmii'"),
        (("relatedness", 1, 1, 1, 1), "also needs word_partners="),
        (("pmi", [1, 6], 5, 9, 100), "at index 1: count=6, word_count=5"),
        (("pmi", 1, 8, 8, 10), "cannot be"),
        (("pmi", -1, 8, 8, 100), "cannot be"),
        (("pmi", 1, 8, 8, math.inf), "cannot be"),
        (("pmi", [1, 1], [2, 2, 2], 8, 100), "arrays of one length"),
        (("pmi", "both", 2, 2, 100), "must be numbers"),
    ],
)
def test_what_cannot_be_scored_is_refused(arguments, message):
    with refuses(message):
        wordassoc.score(*arguments)


@pytest.mark.classic
def test_columns_score_as_arrays_do_in_ansi_mode(spark):
    tables = [*TABLES, (0, 0, 0, 0), (0, 5, 0, 9), (4, 4, 4, 4), (None, 2, 2, 9)]
    frame = spark.createDataFrame(tables, "o long, a long, b long, n long")
    before = spark.conf.get("spark.sql.ansi.enabled")
    spark.conf.set("spark.sql.ansi.enabled", True)
    try:
        columns = [frame[name] for name in frame.columns]
        found = {
            name: [row[0] for row in frame.select(score).collect()]
            for name in ("chi2", "llr", "npmi", "t", "z", "relatedness")
            for score in [wordassoc.score(name, *columns, **PARTNERS)]
        }
        with pytest.raises(Exception, match="these counts cannot be"):
            frame.select(wordassoc.score("pmi", 15, frame.a, 50, 1000)).collect()
    finally:
        spark.conf.set("spark.sql.ansi.enabled", before)
    for name, scores in found.items():
        arrays = wordassoc.score(name, *np.array(tables[:-1]).T, **PARTNERS)
        assert scores == [*map(pytest.approx, arrays), None], name


def test_a_column_is_named_for_its_measure_and_takes_any_kind_of_number(spark):
    frame = spark.createDataFrame([(10, 20)], "both long, first long")
    lift = wordassoc.score("lift", frame.both, frame["first"], 50, Decimal(1000))
    assert frame.select(lift).first().asDict() == {"lift": 10.0}

"""words and keywords, against counts made in plain Python."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import wordassoc
from wordassoc.commands import words

import oracle
from support import EVENTS, GROUPINGS, random_events, refuses, write

ROWS = [
    event | {"shop": "abc"[int(event["order"][1:]) % 3]} for event in random_events(3, size=240)
]


def expected_keywords(rows, min_users=1):
    documents = [(row["user"], [row["shop"]], row["words"], 1) for row in rows if row["words"]]
    counted = {(d[0] or n, d[1][0], frozenset(d[2])): d for n, d in enumerate(documents)}.values()
    ranked = oracle.rank_any(
        counted if min_users > 1 else documents, documents, {"two_kinds": True}, "llr", top=6,
        keep_negative=True, min_users=min_users,
    )  # fmt: skip
    names = ("word", "related", "rank", "count", "word_count", "related_count")
    return [(*(row[name] for name in names), pytest.approx(row["llr"])) for row in ranked]


def as_tuples(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_keywords_are_the_two_kinds_pairing_of_group_and_word(engine):
    options = {"group_column": "shop", "top": 6, "keep_negative": True, **EVENTS}
    rows = wordassoc.keywords(ROWS, user_column="user", min_users=5, engine=engine, **options)
    assert " ".join(rows.column_names[:7]) == "group word rank count group_count word_count llr"
    assert as_tuples(rows.select(range(7))) == expected_keywords(ROWS, min_users=5)
    assert min(rows["llr"].to_pylist()) < 0


def test_keywords_of_a_store_and_with_hidden_words(tmp_path):
    options = {"top": 6, "keep_negative": True}
    wordassoc.add(tmp_path / "store", ROWS, group_column="shop", **EVENTS)
    rows = wordassoc.keywords(tmp_path / "store", **options)
    assert as_tuples(rows.select(range(7))) == expected_keywords(ROWS)
    rows = wordassoc.keywords(tmp_path / "store", stopwords=["a", "w0"], **options)
    assert ("a" in rows["group"].to_pylist(), "w0" in rows["word"].to_pylist()) == (True, False)
    with refuses("groups to compare"):
        wordassoc.keywords(ROWS, **EVENTS)
    with refuses("has no meaning for keywords"):
        wordassoc.keywords(tmp_path / "store", window=2)


@pytest.mark.parametrize("grouping", GROUPINGS.values(), ids=GROUPINGS)
def test_words_are_in_the_documents_that_rank_counts(grouping):
    documents, _ = oracle.documents_of(ROWS, **grouping)
    held = Counter(word for words in documents for word in words)
    events = [row | {"items": [], "weight": 1} for row in ROWS]
    said = Counter(w for each in oracle.sequences_of(events, True, **grouping)[0] for w in each[1])
    order = sorted(held, key=lambda word: (-held[word], word))
    rows = wordassoc.words(ROWS, min_users=1, **EVENTS, **grouping)
    assert as_tuples(rows) == [(word, held[word], said[word]) for word in order]


def test_words_by_group_hide_what_few_people_said(engine):
    said = {"tea tea": "abc", "tea secret": "a", "secret": "ab", "jam": "abc"}
    rows = [{"text": text, "user": u, "shop": "x"} for text, users in said.items() for u in users]
    rows += [{"text": "jam", "user": user, "shop": "y"} for user in ("a", "b", "")]
    options = {"words_column": "text", "sep": " ", "user_column": "user", "group_column": "shop"}
    found = wordassoc.words(rows, engine=engine, **options)
    assert as_tuples(found) == [("x", "tea", 4, 7), ("x", "jam", 3, 3)]


def test_japanese_words_have_their_usual_part_of_speech():
    texts = {"text": ["猫が走る。子どもが走った。", "美味しい子供と犬"]}
    rows = wordassoc.words(texts, words_column="text", tokenize="ja", synonyms={"猫": "犬"})
    assert as_tuples(rows) == [
        ("子供", 2, 2, "名詞", "子供"), ("犬", 2, 2, "名詞", "犬"),
        ("美味しい", 1, 1, "形容詞", "美味しい"), ("走る", 1, 2, "動詞", "走る"),
    ]  # fmt: skip


@pytest.mark.parametrize("command", [wordassoc.words, wordassoc.phrases])
def test_a_text_with_no_words_gives_no_rows(command):
    assert len(command({"text": ["。"]}, words_column="text", tokenize="ja")) == 0


def test_a_spelling_that_too_few_people_wrote_is_not_shown(engine):
    texts = [f"SeCrEt NASA w{number}" for number in range(5)] + ["secret NASA"] * 3
    rows = {"user": list("aaaaabcd"), "shop": ["north"] * 8, "text": texts}
    options = {"words_column": "text", "tokenize": "en", "user_column": "user", "engine": engine}
    for groups in ({}, {"group_column": "shop"}):
        found = wordassoc.words(rows, **options, **groups)
        assert found["spelling"].to_pylist() == ["NASA", "secret"]
    found = wordassoc.words(rows, min_users=1, top=2, **options)
    assert found["spelling"].to_pylist() == ["NASA", "SeCrEt"]


@pytest.mark.parametrize("kind", ["file", "database"])
def test_both_counts_are_of_the_same_rows_of_a_growing_input(engine, kind, tmp_path, monkeypatch):
    log = write(tmp_path / "log", "")

    def grow():
        with log.open("a") as file:
            file.write("tea tea jam\n" * 3)
        with closing(sqlite3.connect(tmp_path / "db")) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS log (words)")
            database.executemany("INSERT INTO log VALUES (?)", [["tea tea jam"]] * 3)

    grow()
    count = words.count_occurrences
    monkeypatch.setattr(words, "count_occurrences", lambda *given: grow() or count(*given))
    table = {"table": "log", "words_column": "words"} if kind == "database" else {}
    source = f"sqlite:///{tmp_path}/db" if table else log
    found = wordassoc.words(source, sep="space", engine=engine, **table)
    assert as_tuples(found) == [("jam", 3, 3), ("tea", 3, 6)]

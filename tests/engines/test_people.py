import pytest

import wordassoc
from wordassoc.engines.base import Sizing

import oracle
from support import EVENTS, GROUPINGS, assert_rows, json_lines, random_events, refuses, write

WITH_PEOPLE = [name for name, o in GROUPINGS.items() if {"user_column", "session_gap"} & o.keys()]
SECRET = ["ann@example.com", "password"]


@pytest.fixture(autouse=True)
def _several_partitions(monkeypatch):
    monkeypatch.setattr(Sizing.__init__, "__defaults__", (3, 20, 50, 1))


@pytest.mark.parametrize("grouping", WITH_PEOPLE)
def test_people_are_counted_exactly(engine, grouping, tmp_path):
    for seed in range(4 if engine == "local" else 1):
        events = random_events(seed)
        documents, people = oracle.documents_of(events, **GROUPINGS[grouping])
        listing = {"min_count": 1 + seed, "min_users": 4 - seed, "top": 3, "keep_negative": True}
        rows = wordassoc.rank(
            write(tmp_path / "log", json_lines(events)),
            measures="users",
            engine=engine,
            **EVENTS | GROUPINGS[grouping] | listing,
        )
        assert len(rows)
        assert_rows(rows, oracle.rank(documents, people=people, **listing))


def searches(secret_users):
    """One secret, typed with other words each time, among ordinary searches."""
    secrets = [
        {"ts": f"2026-03-03T{i % 24:02}:00:01", "user": user, "words": [*SECRET, f"x{i}", "w0"]}
        for i, user in enumerate(secret_users)
    ]
    return random_events(1) + secrets


@pytest.mark.parametrize("users", [["ann"] * 40, [""] * 40, ["ann", "bob", ""] * 13])
def test_a_private_query_is_in_no_output_by_default(users, tmp_path):
    log, options = searches(users), EVENTS | {"user_column": "user"}
    wordassoc.add(tmp_path, log, **options)
    commands = [
        lambda **more: wordassoc.rank(log, **options, **more),
        lambda **more: wordassoc.rank(tmp_path, pairs=True, **more),
        lambda **more: wordassoc.similar(tmp_path, **more),
        lambda **more: wordassoc.trends(tmp_path, against=2, **more),
        lambda **more: wordassoc.compare(tmp_path, "w0", **more),
    ]
    for command in commands:
        assert SECRET[0] not in str(command().to_pylist())
        assert SECRET[0] in str(command(min_users=1).to_pylist())
    assert SECRET[0] not in str(wordassoc.explain(tmp_path, "password", "w0"))
    with refuses("holds 'ann@example.con'$"):
        wordassoc.compare(tmp_path, "ann@example.con")
    assert "under --min-users 3" in str(wordassoc.explain(tmp_path, *SECRET))


def test_trends_count_a_person_once_across_both_windows(engine, tmp_path):
    early = [{"ts": "2026-03-01T00:00:01", "user": u, "words": SECRET} for u in ("ann", "bob")]
    wordassoc.add(tmp_path, early + searches(["ann", "bob"] * 20), user_column="user", **EVENTS)
    listed = [wordassoc.trends(tmp_path, against=2, min_users=k, engine=engine) for k in (2, 3)]
    assert [SECRET[0] in rows["word"].to_pylist() for rows in listed] == [True, False]


def test_min_users_only_hides():
    log, options = searches(["ann"] * 9), EVENTS | {"user_column": "user", "top": 0}
    for command, score in [(wordassoc.rank, "chi2"), (wordassoc.similar, "similarity")]:
        hiding, listing = (
            {(r["word"], r["related"], r[score]) for r in command(log, **options, **k).to_pylist()}
            for k in ({}, {"min_users": 1})
        )
        assert set() < hiding < listing


@pytest.mark.parametrize("asked", [{"min_users": 2}, {"measures": "users"}])
def test_counting_people_needs_a_person(asked):
    with refuses("give --user-column"):
        wordassoc.rank(random_events(1), doc_column="user", **EVENTS, **asked)


@pytest.mark.parametrize(
    "people",
    [{"user_column": "user"}, {"doc_column": "user", "time_column": "ts", "session_gap": "1m"}],
    ids=["users", "visits"],
)
def test_a_label_needs_as_many_people_as_a_pair(people, engine):
    rows = [("u0", "a", SECRET[0])] * 5 + [("", "a", "no one's")] * 9
    rows += [(f"u{n}", word, name) for n in range(3) for word, name in [("a", "tea"), ("b", "")]]
    rows += [(user, "b", "two people's") for user in ("u0", "u1")]
    table = [
        {"user": user, "words": [word, "c"], "name": name, "ts": f"2026-03-01 {hour:02}:00"}
        for hour, (user, word, name) in enumerate(rows)
    ]
    options = {"words_column": "words", "label_column": "name", "keep_negative": True} | people
    found = wordassoc.rank(table, engine=engine, min_count=1, min_users=3, **options).to_pylist()
    assert {row["word"]: row["word_label"] for row in found} == {"a": "tea", "b": "", "c": "tea"}


def test_a_refusal_names_no_group_where_people_are_known():
    table = {"words": [["a", "b"]] * 2, "user": ["u", "v"], "shop": [SECRET[0], "en"]}
    options = {"words_column": "words", "user_column": "user", "group_column": "shop"}
    for group in (None, "ann@example"):
        with refuses("group") as refusal:
            wordassoc.explain(table, "a", "b", group=group, **options)
        assert SECRET[0] not in str(refusal.value)

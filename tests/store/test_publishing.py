"""What a tick counts as changed, and where a result may go."""

import pytest

import wordassoc

from support import json_lines, refuses, write


@pytest.mark.parametrize(
    ("output", "options"),
    [
        ("out", {}),
        ("out", {"nested": True}),
        ("out", {"nested": True, "format": "jsonl"}),
        ("sqlite:///out.db", {}),
    ],
)
def test_a_pair_that_moves_to_another_group_has_gone(output, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shared = [("north", "ab"), ("south", "ab"), ("north", "x"), ("south", "x")]
    for day, moved in {"2026-03-01": "north", "2026-03-02": "south"}.items():
        rows = [{"shop": shop, "words": list(words)} for shop, words in [*shared, (moved, "cd")]]
        write(tmp_path / f"logs/{day}.jsonl", json_lines(rows * 3))
    options = options | {"words_column": "words", "group_column": "shop", "last": 1}

    def tick(day, limit):
        logs = "logs/{period}.jsonl"
        return wordassoc.tick("store", logs, period=day, output=output, max_change=limit, **options)

    tick("2026-03-01", 0)
    with pytest.raises(wordassoc.NotPublishedError, match=r"33\.3% of the rows"):
        tick("2026-03-02", 0.3)
    change = tick("2026-03-02", 0.4).change
    assert (change["kept"], change["added"], change["removed"]) == (4, 2, 2)


def test_a_table_name_that_would_be_ignored_is_refused(tmp_path):
    documents = [["a", "b"], ["c"]] * 3
    for output in (None, tmp_path / "out", "table:other"):
        with refuses("--output-table is for a database URL.*table:db.pairs"):
            wordassoc.rank(documents, output=output, output_table="db.pairs")
    config = write(tmp_path / "rank.toml", 'output-table = "pairs"')
    assert len(wordassoc.rank(documents, config=config)) == 2

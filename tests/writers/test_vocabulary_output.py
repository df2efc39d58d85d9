"""Where the rows of words, phrases, keywords and kwic can go."""

import sqlite3

import pytest

import wordassoc

TEXTS = {"text": ["social security again", "social security", "tea"] * 3, "=a,b": list("xyz") * 3}
OPTIONS = {"words_column": "text", "tokenize": "en"}


@pytest.mark.parametrize(
    "write",
    [
        wordassoc.words,
        wordassoc.phrases,
        lambda texts, **options: wordassoc.keywords(texts, group_column="=a,b", **options),
        lambda texts, **options: wordassoc.kwic(texts, "tea", **options),
    ],
    ids=["words", "phrases", "keywords", "kwic"],
)
def test_a_table_is_replaced_by_the_next_run(write, tmp_path):
    for _ in range(2):
        write(TEXTS, output=f"sqlite:///{tmp_path}/db", output_table="found", **OPTIONS)
    [(count,)] = sqlite3.connect(tmp_path / "db").execute("SELECT count(*) FROM found")
    assert count == len(write(TEXTS, **OPTIONS)) > 0


def test_a_columns_name_stays_text_in_a_header(tmp_path):
    wordassoc.kwic(TEXTS, "tea", show_column="=a,b", output=tmp_path, format="csv", **OPTIONS)
    assert ',"\'=a,b"' in next(tmp_path.glob("*.csv")).read_text("utf-8").splitlines()[0]


@pytest.mark.parametrize("form", ["parquet", "tsv"])
def test_a_folder_of_phrases_feeds_the_tokenizer(form, tmp_path):
    wordassoc.phrases(TEXTS, output=tmp_path, format=form, **OPTIONS)
    words = wordassoc.words(TEXTS, phrases=tmp_path, **OPTIONS)["word"].to_pylist()
    assert "social security" in words

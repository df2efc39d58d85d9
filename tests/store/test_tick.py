from datetime import datetime, timedelta, timezone

import pytest

import wordassoc

import oracle
from support import assert_rows, json_lines, lines, random_documents, refuses, write

DAYS = {f"2026-03-0{day}": random_documents(day) for day in range(1, 5)}


def published(root):
    return wordassoc.open_result(f"{root}/out").table


@pytest.mark.parametrize("by_time", [False, True])
def test_ticks_keep_a_moving_window(root, by_time, tmp_path):
    options = {"last": 2, "keep": 3, "output": f"{root}/out"}
    options |= {"words_column": "w", "time_column": "t"} if by_time else {}
    logs = tmp_path / "logs" / ("" if by_time else "{period}")
    window = []
    for day, documents in DAYS.items():
        write(
            tmp_path / "logs" / day,
            json_lines({"t": day, "w": w} for w in documents) if by_time else lines(documents),
        )
        window = [*window[-1:], documents]
        for _ in range(2):
            wordassoc.tick(f"{root}/store", logs, period=day, **options)
            assert_rows(published(root), oracle.rank([words for held in window for words in held]))
    assert wordassoc.periods(f"{root}/store")["period"].to_pylist() == list(DAYS)[1:]

    good = published(root)
    with refuses("2026-03-05"):
        wordassoc.tick(f"{root}/store", logs, period="2026-03-05", **options)
    write(tmp_path / "logs/2026-03-05", "")
    with refuses("2026-03-05"):
        wordassoc.tick(f"{root}/store", logs, period="2026-03-05", **options)
    with refuses("result is empty"):
        wordassoc.tick(f"{root}/store", logs, period="2026-03-04", min_count=999, **options)
    assert published(root) == good


def test_yesterday_is_due_and_missed_days_are_caught_up(engine, tmp_path):
    today = datetime.now(timezone.utc)
    for back, documents in enumerate(DAYS.values()):
        write(tmp_path / f"{today - timedelta(back):%Y/%m/%d}", lines(documents))
    wordassoc.tick(
        tmp_path / "store",
        tmp_path / "{period:%Y/%m/%d}",
        last=2,
        output=tmp_path / "out",
        engine=engine,
    )
    assert_rows(published(tmp_path), oracle.rank(DAYS["2026-03-02"] + DAYS["2026-03-03"]))

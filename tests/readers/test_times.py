from datetime import datetime, timezone

import pytest

from wordassoc.kernels.arrays import strings
from wordassoc.readers.times import UNREADABLE, parse_times, settle_time_format

from support import refuses

MOMENT = int(datetime(2026, 3, 18, 4, 5, tzinfo=timezone.utc).timestamp())


def read(*values, time_format=None):
    settled = time_format or settle_time_format(values, "here")
    return parse_times(strings(values), settled, "Asia/Tokyo").tolist()


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-18T04:05:00Z", "2026-03-18T13:05:00.000+09:00",
        "2026-03-17 23:05-0500", "2026-03-18 13:05",
        "2026/3/18 13:05", "2026.03.18 13:05:00",
        "２０２６年３月１８日 １３時５分", "2026年3月18日(水) 午後1:05",
        "令和8年3月18日 13:05", "3/18/2026 1:05 PM",
        "18.03.2026 13:05", "18-Mar-26 13:05", "March 18, 2026 1:05pm",
        "18/Mar/2026:13:05:00 +0900",
        "Wed, 18 Mar 2026 04:05:00 GMT", "20260318T040500Z", "20260318130500",
        "2026/03/18 1:05:00 午後 GMT+9", "Wed Mar 18 2026 13:05:00 GMT+0900 (Japan Standard Time)",
        str(MOMENT), f"{MOMENT}.0", f"{MOMENT}000",
    ],
)  # fmt: skip
def test_spellings_of_one_moment(text):
    assert read(text) == [MOMENT * 10**6]


@pytest.mark.parametrize(
    ("text", "time_format"),
    [
        ("260318130500", "%y%m%d%H%M%S"),
        ("18/03/26 13:05", "%d/%m/%y"),
        ("46099.5451388889", "excel"),
    ],
)
def test_a_stated_format(text, time_format):
    assert read(text, time_format=time_format) == [MOMENT * 10**6]


@pytest.mark.parametrize("text", ["20260308", "970916105432", "03/08/2026", "26/3/8", "46099.5"])
def test_what_could_mean_two_things_is_refused(text):
    with refuses("--time-format"):
        read(text)


def test_impossible_times_are_unreadable_and_spoil_no_other():
    values = ["2026-02-30", "2026-13-01", "2026-03-18 25:00", "soon", "", "2026/3/18 13:05"]
    assert read(*values) == [UNREADABLE] * 5 + [MOMENT * 10**6]

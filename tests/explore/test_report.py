import pytest

import wordassoc
from wordassoc.explore import report

from servers import program
from support import random_documents, refuses, write

HOSTILE = ["</script><b>", "<img src=x onerror=alert(1)>", "__proto__", "{{script}}", "100%"]
DOCUMENTS = [["猫", "犬", *HOSTILE]] * 40 + random_documents(1, size=300)


@pytest.fixture
def visit(tmp_path):
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request",
            lambda request: request.url.startswith(("file:", "data:")) or problems.append(request),
        )

        def open_report(result, **options):
            wordassoc.report(result, output=tmp_path / "report.html", **options)
            page.goto((tmp_path / "report.html").as_uri())
            return page

        yield open_report
        browser.close()
    assert not problems


def test_search_click_and_trends(visit, tmp_path):
    wordassoc.add(tmp_path / "store", random_documents(2, size=300), period="2026-03-01")
    wordassoc.add(tmp_path / "store", DOCUMENTS, period="2026-03-02")
    wordassoc.rank(tmp_path / "store", last=1, output=tmp_path / "out")
    wordassoc.trends(tmp_path / "store", against=1, output=tmp_path / "trends")
    page = visit(tmp_path / "out", trends=tmp_path / "trends")
    page.fill("#query", "猫")
    page.press("#query", "Enter")
    page.wait_for_selector("#title:text-is('猫')")
    assert page.locator("#neighbours a").all_inner_texts() == sorted(["犬", *HOSTILE])

    page.wait_for_selector("#network[data-ready]")
    spot = page.evaluate(
        "word => network.canvasToDOM(network.getPosition(ids.get(word)))", HOSTILE[0]
    )
    page.click("#network canvas", position=spot)
    page.wait_for_selector("#title:has-text('</script><b>')")
    assert page.locator("b, img").count() == 0
    assert page.locator("#trends tr").count() == 1 + 21
    assert "340" in page.inner_text("#summary")
    assert page.is_hidden("#partial")


def test_a_partial_page_says_so(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_ROWS", 50)
    rows = wordassoc.rank(DOCUMENTS, output=tmp_path / "out").rows
    assert f"of {rows} rows" in visit(tmp_path / "out").inner_text("#partial")


def test_an_empty_result(visit, tmp_path):
    wordassoc.rank([["a"]], output=tmp_path / "out")
    assert visit(tmp_path / "out").inner_text("#subtitle") == "This result is empty."


def test_other_files_are_not_overwritten(tmp_path):
    wordassoc.rank(DOCUMENTS, output=tmp_path / "out")
    with refuses("not written by wordassoc"):
        wordassoc.report(tmp_path / "out", output=write(tmp_path / "index.html", "mine"))
    with refuses("would lie in the result"):
        wordassoc.report(tmp_path / "out", output=tmp_path / "out/report.html")

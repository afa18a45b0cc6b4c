import shutil

import pytest
from playwright.sync_api import sync_playwright

from smtflow.report.page import render_page

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def report(runs, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(render_page(runs), encoding="utf-8")
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as chromium:
        yield chromium


@pytest.fixture
def page(browser, report):
    """Every test also checks that the page raised no error and asked for nothing."""
    faults, requests = [], []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report)
        yield page
    assert (faults, requests) == ([], [report])


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_answer_comes_first(page, markup):
    answer, other = page.locator(".answer").all_inner_texts()
    assert answer.startswith(f"On boats, {markup} beats main by")
    assert "No clear difference: lucky, all. Clearly worse: small." in answer
    assert "main was not scored on these sentences" in other
    assert "not comparable" in page.locator(".ranking tr", has_text="caseless").inner_text()


def test_plots_matrices_and_costs(page):
    assert page.locator("#training figure svg").count() == 4
    assert page.locator(".panel[open] .matrix .link").count() == 1
    assert page.locator("#cost tr", has_text="align_words").first.inner_text().split()[1:] == [
        *("2.5", "min", "12.3", "s", "2,048", "MB")
    ]
    assert "2 of the 25 sources" in texts(page, "#corpus .warning")[0]


def test_markup_stays_text(page, markup):
    page.fill("[name=search]", "<!-- $X$")
    page.check("[name=phrases]")
    assert texts(page, "article .text") == [markup] * 3
    assert texts(page, ".phrase span") == [markup] * 2
    assert markup in texts(page, ".legend span")
    assert markup in texts(page, ".prose td")
    assert page.locator("script").count() == 2
    assert page.evaluate("window.ran") is None


def test_paging_searching_and_sorting(page):
    assert texts(page, "#shown") == ["1–10 of 25"]
    page.click("#next")
    page.click("#next")
    assert texts(page, ".source .label") == [f"line {number}" for number in range(21, 26)]
    assert page.is_disabled("#next")

    page.select_option("[name=system]", label="lucky")
    page.select_option("[name=order]", "gain")
    assert texts(page, ".source .label")[:2] == ["line 7", "line 1"]
    page.check("[name=differing]")
    assert texts(page, "#shown") == ["1–1 of 1"]
    page.uncheck("[name=differing]")

    page.fill("[name=search]", "fluss TODAY")
    assert texts(page, "#shown") == ["No sentence matches"]
    page.select_option("[name=system]", label="small")
    assert texts(page, "#shown") == ["1–10 of 24"]

    page.fill("[name=search]", "")
    page.select_option("[name=set]", label="boats (of elsewhere)")
    assert set(texts(page, ".output .label")) == {"elsewhere"}


def test_differences_are_marked(page):
    page.fill("[name=search]", "Boot 3 ")
    page.select_option("[name=system]", label="small")
    assert texts(page, ".output .text") == ["boat 3 drives the river today", "boat 3 drives the Fluss today"]
    assert texts(page, "article mark") == ["drives", "drives", "Fluss"]
    assert [gap.get_attribute("title") for gap in page.locator("article del").all()] == ["early"]
    page.select_option("[name=against]", "baseline")
    assert texts(page, "article mark") == ["Fluss"]

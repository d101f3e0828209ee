"""The demo and the committed reports, opened from disk."""

from pathlib import Path
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

REPORTS = Path(__file__).parents[2] / "reports"
PAGES = ["index", *sorted(path.stem for path in (REPORTS.parent / "notebooks").glob("*.ipynb"))]
PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
PAPER_URLS = {"https://doi.org/10.5220/0006544201850192", "https://doi.org/10.1016/j.trit.2016.10.001"}


@pytest.fixture
def open_page(browser):
    """Open a page. It must make no request to the network, and log no error."""
    pages, faults = [], []

    def open_report(preset, name, viewport):
        page = browser.new_page(viewport=viewport)
        pages.append(page)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto((REPORTS / preset / f"{name}.html").as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


def get_urls(page, selector):
    return page.eval_on_selector_all(selector, "links => links.map(link => link.href)")


def to_path(url):
    return Path(url2pathname(urlparse(url).path))


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("preset", ["demo", "papers"])
def test_a_page_works_offline_on_a_phone(open_page, screenshots, preset, name):
    page = open_page(preset, name, PHONE)
    urls = get_urls(page, "a[href]")
    assert set(urls) >= PAPER_URLS
    assert all(url.startswith("https:") or to_path(url).is_file() for url in urls)
    position = PAGES.index(name)
    assert [to_path(url).stem for url in get_urls(page, "a[rel=prev]")] == PAGES[:position][-1:]
    assert [to_path(url).stem for url in get_urls(page, "a[rel=next]")] == PAGES[position + 1 :][:1]

    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("details[open]").count() == 0
    assert (page.locator(".banner.simulated").count() > 0) == (preset == "demo" or name.startswith("07"))

    drawing_count = page.locator("figure:not(.cover) :is(img, svg[role=img])").count()
    table_count = page.locator("figure[id^=table-]").count()
    download_counts = [page.locator(f"a[download$='{suffix}']").count() for suffix in (".svg", ".csv", ".tex")]
    assert download_counts == [drawing_count, table_count, table_count]
    page.screenshot(path=screenshots / f"{preset}-{name}.png")


def test_the_index_shows_a_picture_and_all_verdicts_within_two_screens(open_page, screenshots):
    page = open_page("papers", "index", LAPTOP)
    page.screenshot(path=screenshots / "papers-index-laptop.png", full_page=True)
    expect(page.locator("h2.paper")).to_have_text(["Manousaki et al. 2018", "Liu et al. 2016"])
    for element in (page.locator(".cover img"), page.locator(".verdicts").last):
        box = element.bounding_box()
        assert box["y"] + box["height"] <= 2 * LAPTOP["height"]

    urls = get_urls(page, "a.verdict")
    assert len(set(urls)) == len(urls)
    assert {to_path(url).stem[:2] for url in urls} == {"03", "04", "05"}
    for url in urls:
        assert to_path(url).read_text(encoding="utf-8").count(f' id="{unquote(urlparse(url).fragment)}"') == 1
    verdict = page.locator("a.verdict").last.inner_text()
    page.locator("a.verdict").last.click()
    expect(page.locator(":target")).to_contain_text(f"Verdict: {verdict}.")
    expect(page.locator(":target")).to_be_in_viewport()


def test_a_recording_plays_pauses_and_scrubs(open_page):
    page = open_page("demo", "01_data", LAPTOP)
    player = page.locator(".player").first
    drawing, slider = player.locator("svg"), player.get_by_role("slider")
    expect(slider).not_to_have_value("0")
    player.get_by_role("button", name="Pause").click()
    assert drawing.evaluate("svg => svg.animationsPaused()")
    slider.fill("0")
    first_frame = drawing.screenshot()
    slider.fill("0.5")
    expect(player).to_contain_text("0.5 s")
    assert drawing.screenshot() != first_frame
    player.get_by_role("button", name="Play").click()
    expect(slider).not_to_have_value("0.5")


def test_a_tap_enlarges_a_figure_on_a_phone(open_page):
    page = open_page("demo", "03_codebook_study", PHONE)
    page.locator("figure img").first.click()
    assert page.locator("dialog img").bounding_box()["width"] > 1.5 * PHONE["width"]
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog")).to_be_hidden()


def test_the_committed_reports_stay_small():
    assert sum(path.stat().st_size for path in (REPORTS / "papers").rglob("*")) < 20e6

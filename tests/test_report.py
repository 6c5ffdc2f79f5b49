"""The report in a real browser. Any console message, dialog or network request fails a test."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from conftest import AWKWARD_GENES, GROUPS, table
from playwright.sync_api import Browser, Page, expect, sync_playwright

Open = Callable[[Path], Page]

PIXELS = """
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const canvas = document.getElementById("canvas");
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
"""

# How many pixels are not white.
INK = "async () => {" + PIXELS + "return pixels.filter((pixel) => pixel !== 0xffffffff).length; }"

# The first pixel in the colour of the largest module's genes.
A_GENE = (
    "async () => {" + PIXELS + "const at = pixels.indexOf(0xffddaa77);"
    "return [at % canvas.width, Math.floor(at / canvas.width)]; }"
)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser: Browser) -> Iterator[Open]:
    page = browser.new_page(viewport={"width": 1300, "height": 850})
    faults: list[object] = []
    requests: list[str] = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(folder: Path) -> Page:
        page.goto((folder / "report.html").as_uri())
        return page

    yield open_report
    assert faults == []
    assert requests == [page.url]
    page.close()


def neighbours(edges: list[dict[str, str]], gene: str) -> list[str]:
    """The strongest first."""
    own = [edge for edge in edges if gene in (edge["gene_a"], edge["gene_b"])]
    own.sort(key=lambda edge: -abs(float(edge["partial_correlation"])))
    return [edge["gene_b" if edge["gene_a"] == gene else "gene_a"] for edge in own]


def press(page: Page, name: str) -> None:
    page.locator("#network").get_by_role("button", name=name, exact=True).click()


def test_search_group_switch_and_slider(report: Open, grouped: Path) -> None:
    page, hub = report(grouped), AWKWARD_GENES[0]
    edges = [[e for e in table(grouped / "edges.tsv") if e["group"] == g] for g in GROUPS]
    assert neighbours(edges[0], hub) != neighbours(edges[1], hub)

    page.get_by_label("Find a gene").fill(hub.upper())
    expect(page.locator("#gene h2")).to_have_text(hub)
    expect(page.locator("#gene li button")).to_have_text(neighbours(edges[0], hub))
    press(page, GROUPS[1])
    expect(page.locator("#gene li button")).to_have_text(neighbours(edges[1], hub))

    press(page, "Close")
    press(page, "Fit")
    expect(page.locator("#caption")).to_contain_text(f"all {len(edges[1])} edges")
    ink = page.evaluate(INK)
    page.get_by_label("Threshold").fill("50")
    sizes = [[abs(float(edge["partial_correlation"])) for edge in group] for group in edges]
    pooled = sorted(sizes[0] + sizes[1], reverse=True)
    strong = sum(size >= pooled[(len(pooled) - 1) // 4] for size in sizes[1])
    expect(page.locator("#caption")).to_contain_text(f"strongest {strong} of {len(edges[1])}")
    assert 0 < page.evaluate(INK) < ink


def test_click_zoom_and_pan(report: Open, grouped: Path) -> None:
    page = report(grouped)
    whole = page.evaluate(INK)
    press(page, "Zoom in")
    zoomed = page.evaluate(INK)
    page.locator("canvas").hover()
    page.mouse.down()
    page.mouse.move(1280, 400, steps=3)
    page.mouse.up()
    assert len({whole, zoomed, page.evaluate(INK)}) == 3
    expect(page.locator("#gene")).to_be_hidden()

    press(page, "Fit")
    x, y = page.evaluate(A_GENE)
    page.locator("canvas").click(position={"x": x, "y": y})
    expect(page.locator("#gene li").first).to_be_visible()


def test_tables_sort_and_keep_names_as_text(report: Open, grouped: Path) -> None:
    page = report(grouped)
    genes = page.locator("#gene-table")
    degrees = sorted(int(node["degree"]) for node in table(grouped / "nodes.tsv"))
    first_degree = genes.locator("tbody tr").first.locator("td").nth(1)
    expect(first_degree).to_have_text(str(degrees[-1]))
    genes.get_by_role("button", name="Edges").click()
    expect(first_degree).to_have_text(str(degrees[0]))
    for name in AWKWARD_GENES:
        genes.get_by_label("Filter by name").fill(name)
        expect(genes.locator("button.name")).to_have_text([name, name])
    expect(page.locator(".found b")).to_have_text(GROUPS)
    expect(page.locator("#command")).to_contain_text("omeganet fit expression.tsv --group-by group")
    expect(page.locator("#paragraph")).to_contain_text("Danaher")
    expect(page.locator("#path circle.chosen")).to_have_count(2)


def test_views_of_an_assisted_fit(report: Open, assisted: Path) -> None:
    page = report(assisted)
    edges = table(assisted / "edges.tsv")
    press(page, "Adjusted")
    adjusted = sum(edge["network"] == "adjusted" for edge in edges)
    expect(page.locator("#caption")).to_contain_text(f" {adjusted} edges")
    press(page, "Explained away")
    away = sum(edge["explained_away"] == "TRUE" for edge in edges)
    expect(page.locator("#caption")).to_contain_text(f"{away} of {len(edges) - adjusted} edges")
    press(page, "Regulators")
    links = len(table(assisted / "regulator_edges.tsv"))
    expect(page.locator("#caption")).to_contain_text(f" {links} links")


def test_the_differences_are_those_that_passed_the_test(report: Open, tested: Path) -> None:
    page = report(tested)
    called = [row for row in table(tested / "differences.tsv") if float(row["q_value"]) <= 0.05]
    press(page, "Differences")
    expect(page.locator("#caption")).to_contain_text(f" {len(called)} difference")
    expect(page.locator("#key")).to_contain_text(f"Higher in {called[0]['group_a']}")

    largest = max(called, key=lambda row: abs(float(row["difference"])))
    page.get_by_label("Find a gene").fill(largest["gene_a"])
    first = page.locator("#gene li").first
    expect(first.get_by_role("button")).to_have_text(largest["gene_b"])
    expect(first).to_contain_text(f"{float(largest['difference']):+.3f}".replace("-", "−"))


def test_an_empty_network_says_why(report: Open, empty: Path) -> None:
    expect(report(empty).locator("#nothing")).to_contain_text("At lambda 0.9", use_inner_text=True)


def test_a_large_network_says_that_it_is_cut_and_finds_every_gene(
    report: Open, large: Path
) -> None:
    page = report(large)
    edges = table(large / "edges.tsv")
    expect(page.locator("#caption")).to_contain_text("Showing the strongest")
    weakest = min(edges, key=lambda edge: abs(float(edge["partial_correlation"])))["gene_a"]
    page.get_by_label("Find a gene").fill(weakest)
    expect(page.locator("#gene li button")).to_have_text(neighbours(edges, weakest))


def test_a_phone_needs_no_sideways_scrolling(report: Open, grouped: Path) -> None:
    page = report(grouped)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate(INK) > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360

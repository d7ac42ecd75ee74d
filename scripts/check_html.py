#!/usr/bin/env python3
"""Click through HTML reports in headless Chromium: wide, dark, narrow, with no script, and in print.

usage: check_html.py REPORT.html...
       check_html.py --project FOLDER NEED OLD NEW SYMBOL OUT

The second form first writes four reports to OUT, from a copy of FOLDER: `change` of NEED from OLD to NEW, `map` of
SYMBOL, and `diff` and `check` with that edit made in NEED alone. It runs $KNOCKON, or `knockon` on the PATH.

Leaves screenshots and a PDF beside each report. Needs `pip install playwright`, and finds the browser as $CHROMIUM, or
`chromium` on the PATH.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright  # type: ignore[import-not-found, unused-ignore]

Checks = Iterator[tuple[str, object]]

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MOST_CLICKS = 25
OVERLAPS = """() => {
  const boxes = [...document.querySelectorAll(".node, .node i:not(:empty)")].map((box) => box.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const spills = (text) => {
    const [inner, outer] = [text, text.parentNode].map((box) => box.getBoundingClientRect());
    return inner.right > outer.right || inner.bottom > outer.bottom || getComputedStyle(text).overflow !== "hidden";
  };
  return boxes.filter((a, at) => boxes.slice(0, at).some((b) => meet(a, b))).length
    + [...document.querySelectorAll(".node b, .node span:not(:empty)")].filter(spills).length;
}"""
IN_SIGHT = """(element) => {
  const [box] = element.getClientRects();
  return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""
FITS = "document.documentElement.scrollWidth <= innerWidth"
# From the action to the frame after the one that shows it.
MILLISECONDS = """async (action) => {
  const start = performance.now();
  if (action === "choose") [...document.querySelectorAll(".node")].at(-1)?.click();
  if (action === "zoom") document.querySelector("[value=in]")?.click();
  if (action === "filter") document.querySelector("#filter [type=checkbox]").click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return Math.round(performance.now() - start);
}"""


def write_reports(folder: str, need: str, old: str, new: str, symbol: str, out: str) -> list[Path]:
    knockon = Path(shutil.which(os.environ.get("KNOCKON", "knockon")) or "knockon").resolve()
    Path(out).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(folder, Path(scratch, "project"), ignore=shutil.ignore_patterns(".git"))

        def run(*command: str | Path) -> str:
            return subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout

        def report(command: str, *arguments: str) -> Path:
            page = Path(out, f"{command}.html").resolve()
            run(knockon, command, *arguments, "--output", page)
            return page

        run("git", "init", "--quiet")
        run("git", "add", ".")
        run("git", "-c", "user.name=check", "-c", "user.email=check@example.org", "commit", "--quiet", "-m", "Start")
        pages = [report("change", need, "--from", old, "--to", new), report("map", symbol)]
        target = json.loads(run(knockon, "needs", "--format", "json"))["places"][need]
        lines = (root / target["file"]).read_text(encoding="utf-8").splitlines(keepends=True)
        head, tail = "".join(lines[: target["line"]]), "".join(lines[target["line"] :])
        (root / target["file"]).write_text(head + tail.replace(old, new, 1), encoding="utf-8")
        return [*pages, report("diff"), report("check")]


def picture(page: Page) -> Checks:
    nodes, view = page.locator(".node"), page.locator(".view")
    for node in nodes.all()[:: nodes.count() // MOST_CLICKS + 1]:
        node.click()
        row = page.locator(f"{node.get_attribute('href')}.chosen")
        yield "a box finds its row", row.count() == 1 and row.locator(".name").evaluate(IN_SIGHT)
        if parent := node.get_attribute("data-parent"):
            yield (
                "a box shows its path",
                page.locator(f"#{parent}.lit").count() and row.locator(".path").first.is_visible(),
            )
        yield "a box shows its evidence", all(quote.is_visible() for quote in row.locator(".quote").all())
    leaf = page.locator(".node[data-parent]").first
    leaf.click()
    page.keyboard.press("ArrowLeft")
    yield (
        "the left arrow goes to the parent",
        page.locator(f"#{leaf.get_attribute('data-parent')}.chosen:focus").count(),
    )
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    yield "Enter goes to the row", page.locator("li.chosen .name:focus").count()
    for _ in range(8):
        page.get_by_label("Zoom in").click()
    yield "no labels overlap when zoomed", page.evaluate(OVERLAPS) == 0
    view.evaluate("view => view.scrollTo(0, 0)")
    frame = view.bounding_box()
    assert frame
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 60, y - 60, steps=4)
    page.mouse.up()
    yield "dragging pans", view.evaluate("view => view.scrollLeft + view.scrollTop > 0")
    page.get_by_role("button", name="Fit", exact=True).click()
    yield "Fit shows all", view.evaluate("v => v.scrollWidth <= v.clientWidth && v.scrollHeight <= v.clientHeight")


def todo(page: Page) -> Checks:
    names, shown = page.locator("#todo .name:visible"), page.locator("#todo li:visible")
    names.first.click()
    for button in page.locator(".also button").all():
        button.click()
        yield "a button finds the row in the document", page.locator(".found:focus").is_visible()
    names.first.click()
    page.keyboard.press("ArrowDown")
    yield (
        "the down arrow chooses the next",
        "chosen" in (shown.nth(min(1, shown.count() - 1)).get_attribute("class") or ""),
    )
    name = names.first.inner_text()
    page.keyboard.press("/")
    page.keyboard.insert_text(name)
    yield "a filter keeps what matches", shown.count() and name in shown.first.inner_text()
    page.keyboard.insert_text(" and no such text")
    yield "a filter hides the rest", page.locator("#todo li:visible, tbody tr:visible").count() == 0
    page.keyboard.press("Escape")
    page.get_by_label("Only what must change").check()
    yield "what must change stays", shown.count() == page.locator("#todo details.danger li").count()


def checks(browser: Browser, report: Path) -> Checks:
    errors: list[str] = []

    def visit(width: int, height: int, *, has_script: bool = True) -> Page:
        page = browser.new_page(viewport={"width": width, "height": height}, java_script_enabled=has_script)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: None if request.is_navigation_request() else errors.append(request.url))
        page.goto(report.resolve().as_uri())
        return page

    page = visit(1440, 900)
    page.screenshot(path=report.with_suffix(".png"))
    has_picture, items = page.locator("#graph").count() > 0, page.locator("#todo li").count()
    yield "no text became a script", page.locator("script").count() == 1
    yield "the page fits the window", page.evaluate(FITS)
    yield "the verdict is in sight", page.locator(".verdict").evaluate(IN_SIGHT)
    yield "no labels overlap", page.evaluate(OVERLAPS) == 0
    times = {"load": round(page.evaluate("performance.getEntriesByType('navigation')[0].domComplete"))}
    times |= {action: page.evaluate(MILLISECONDS, action) for action in ["choose", "zoom", "filter"]}
    print(f"{report}: {items} items, {page.locator('.node').count()} boxes, milliseconds: {times}")
    page.keyboard.press("Escape")
    if has_picture:
        yield from picture(page)
    for link in page.locator(".report nav a").all()[::-3]:
        link.click()
        yield (
            "the contents lead to their sections",
            page.locator("section:target :is(h2, summary)").first.evaluate(IN_SIGHT),
        )
    if items:
        yield from todo(page)
    page.pdf(path=report.with_suffix(".pdf"), format="A4")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    yield "printing shows everything", page.locator("main [hidden], details:not([open])").count() == 0

    page = visit(1440, 900)
    page.emulate_media(color_scheme="dark")
    if has_picture:
        page.locator(".node:not(.fold)").last.click()
    page.screenshot(path=report.with_suffix(".dark.png"))

    page = visit(390, 844)
    page.screenshot(path=report.with_suffix(".narrow.png"))
    yield "the page fits a phone", page.evaluate(FITS)
    if has_picture:
        page.locator(".node").last.click()
        yield "a box finds its row on a phone", page.locator("li.chosen .name").evaluate(IN_SIGHT)
        page.get_by_role("button", name="Show in the picture").click()
        yield "a row finds its box on a phone", page.locator(".node:focus").evaluate(IN_SIGHT)

    page = visit(1440, 900, has_script=False)
    if has_picture:
        page.locator(".node").last.click()
        yield "a box finds its row with no script", page.locator("li:target .path").first.is_visible()
    yield f"no script fails and nothing is fetched {errors}", not errors


def main(reports: list[Path]) -> int:
    failures = 0
    with sync_playwright() as playwright:
        chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        for report in reports:
            with playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
                failed = sorted({check for check, holds in checks(browser, report) if not holds})
            print(f"{report}: {'not true: ' + '; '.join(failed) if failed else 'ok'}")
            failures += len(failed)
    return 1 if failures else 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--project", folder, need, old, new, symbol, out]:
            sys.exit(main(write_reports(folder, need, old, new, symbol, out)))
        case [first, *_] as files if not first.startswith("-"):
            sys.exit(main([Path(file) for file in files]))
        case _:
            sys.exit(__doc__)

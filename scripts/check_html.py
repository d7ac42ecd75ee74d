#!/usr/bin/env python3
"""Open HTML reports in headless Chromium, and check that they draw, filter and print.

usage: check_html.py REPORT.html...

Leaves a screenshot and a PDF beside each report. Finds the browser as $CHROMIUM, or `chromium` on the PATH.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROBE = """<script>
const count = () => [...document.querySelectorAll("tbody tr, .items > li")].filter((row) => !row.hidden).length;
const type = (text) => { search.value = text; search.dispatchEvent(new Event("input", { bubbles: true })); return count(); };
const all = count();
const checks = {
  "nothing is fetched": performance.getEntriesByType("resource").length === 0,
  "no text became a script": document.scripts.length === 2,
  "the page is no wider than the window": document.documentElement.scrollWidth <= innerWidth,
  "each label fits its box": [...document.querySelectorAll("svg .node")].every(
    (node) => node.querySelector("text").getBBox().width <= node.querySelector("rect").getBBox().width),
  "a filter keeps a row that matches": all === 0 || type(rows[0].textContent.slice(0, 12)) > 0,
  "what must change stays": (onlyMust.checked = true) && (type("") > 0 || !document.querySelector("svg .danger")),
  "a filter hides the others": type("no such text anywhere") === 0,
  "printing shows every row": dispatchEvent(new Event("beforeprint")) && count() === all,
  "printing unfolds details": !document.querySelector("details:not([open])"),
};
document.title = JSON.stringify(checks);
</script>"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --hide-scrollbars --window-size=1240,1600""".split()


def chromium(page: Path, *actions: str) -> str:
    # Chromium refuses to start as root with its sandbox on.
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *as_root, f"--user-data-dir={profile}", *actions]
        return subprocess.run([*command, page.resolve().as_uri()], capture_output=True, text=True, check=True).stdout


def failures(report: Path) -> list[str]:
    chromium(report, f"--screenshot={report.with_suffix('.png')}")
    chromium(report, f"--print-to-pdf={report.with_suffix('.pdf')}")
    with tempfile.TemporaryDirectory() as scratch:
        probed = Path(scratch, report.name)
        probed.write_text(report.read_text(encoding="utf-8").replace("</body>", f"{PROBE}</body>"), encoding="utf-8")
        title = re.search(r"<title>(\{.*?\})</title>", chromium(probed, "--dump-dom"))
    if not title:
        return ["the page's script runs"]
    return [check for check, holds in json.loads(html.unescape(title[1])).items() if not holds]


def main(reports: list[str]) -> int:
    results = {report: failures(Path(report)) for report in reports}
    for report, failed in results.items():
        print(f"{report}: {'not true: ' + '; '.join(failed) if failed else 'ok'}")
    return 1 if any(results.values()) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)

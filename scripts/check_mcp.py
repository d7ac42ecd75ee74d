#!/usr/bin/env python3
"""Drive `knockon mcp` with the official client (`pip install mcp`), by both handshakes.

It works on a copy of fixtures/inlet-valve. With `--calls`, it then repeats the tools and watches the server's memory,
which it reads from /proc; with `--root` and `--need`, on a project of yours.
"""

import argparse
import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult, TextContent

REPOSITORY = Path(__file__).resolve().parent.parent
TOOLS = ["change", "diff", "map", "check", "need"]
# The allocator's own ups and downs stay below this.
MOST_GROWTH = 1.15


def expect(holds: bool, what: str) -> None:
    print(f"{'ok  ' if holds else 'FAIL'} {what}")
    if not holds:
        sys.exit(1)


def connect(binary: Path, root: Path, mode: str) -> Client:
    return Client(StdioServerParameters(command=str(binary), args=["mcp", "--root", str(root)]), mode=mode)


def text(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


async def call(client: Client, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        sys.exit(f"{tool} failed: {text(result)}")
    return dict(result.structured_content or {})


def copy_fixture(scratch: Path) -> Path:
    root = shutil.copytree(REPOSITORY / "fixtures/inlet-valve", scratch / "valve", ignore=shutil.ignore_patterns(".*"))
    author = ["-c", "user.name=check", "-c", "user.email=check@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    return Path(root)


async def converse(binary: Path, root: Path, mode: str) -> None:
    """What an assistant does to change a limit: read, ask, edit, and ask what is left."""
    async with connect(binary, root, mode) as client:
        version = client.protocol_version
        expect((version >= "2026-07-28") == (mode == "auto"), f"{mode} handshake: revision {version}")
        expect([tool.name for tool in (await client.list_tools()).tools] == TOOLS, "the tools are listed")
        expect("250 ms" in (await call(client, "need", {"id": "REQ_CLOSE"}))["content"], "need gives the text")
        mistake = await client.call_tool("need", {"id": "REQ_CLOES"})
        expect(mistake.is_error and "REQ_CLOSE" in text(mistake), "a mistaken ID gets the nearest")

        change = await call(client, "change", {"targets": ["REQ_CLOSE"], "from": "250 ms", "to": "200 ms"})
        files = [place["file"] for place in change["documents"][0]["places"]]
        expect(files == ["src/timing.h", "tests/test_valve.py"], "change finds the constant and the test")
        found = await call(client, "map", {"targets": ["VALVE_CLOSE_TIMEOUT_US"]})
        expect(found["findings"][0]["file"] == "src/timing.h", "map finds the definition")
        expect(not (await call(client, "check", {}))["actionable"], "check finds nothing open")
        status = subprocess.check_output(["git", "status", "--porcelain", "--ignored"], cwd=root)
        expect(not status, "no file was written")

        edits = [("docs/index.rst", "250 ms of", "200 ms of"), (files[0], "250000", "200000"), (files[1], ".25", ".2")]
        for left, (file, old, new) in zip((2, 1, 0), edits, strict=True):
            (root / file).write_text((root / file).read_text().replace(old, new))
            summary = (await call(client, "diff", {}))["summary"]
            expect(summary["must_update"] == left, f"diff sees the edit of {file}: {left} left")


def server_status() -> tuple[float, int, int]:
    """The resident megabytes, threads and open files of this process's one child."""
    (child,) = [pid for task in Path(f"/proc/{os.getpid()}/task").iterdir() for pid in children(task)]
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{child}/status").read_text()))
    return int(status["VmRSS"]) / 1024, int(status["Threads"]), len(os.listdir(f"/proc/{child}/fd"))


def children(task: Path) -> list[str]:
    return (task / "children").read_text().split()


async def repeat(binary: Path, root: Path, need: str, calls: int) -> None:
    async with connect(binary, root, "auto") as client:
        file = (await call(client, "need", {"id": need}))["file"]
        arguments: list[dict[str, Any]] = [{"targets": [need]}, {}, {"targets": [file]}, {}, {"id": need}]
        start, sizes = time.perf_counter(), []
        for number in range(1, calls + 1):
            await call(client, TOOLS[number % len(TOOLS)], arguments[number % len(TOOLS)])
            megabytes, threads, files = server_status()
            sizes.append(megabytes)
            if number % max(calls // 10, 1) == 0:
                print(f"{number:6} calls: {megabytes:6.1f} MB, {threads} threads, {files} open files", flush=True)
        print(f"{(time.perf_counter() - start) / calls * 1000:.0f} ms a call")
        # The first fifth fills the tables and patterns that are made on first use.
        fifth = max(calls // 5, 1)
        expect(max(sizes[-fifth:]) <= max(sizes[: 2 * fifth]) * MOST_GROWTH, "memory stays flat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target/release/knockon")
    parser.add_argument("--calls", type=int, default=0, help="how many calls to watch the memory over")
    parser.add_argument("--root", type=Path, help="the git repository for those calls, which is only read")
    parser.add_argument("--need", default="REQ_CLOSE", help="the ID of a need in it")
    options = parser.parse_args()
    for mode in ("auto", "legacy"):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(converse(options.binary, copy_fixture(Path(scratch)), mode))
    if options.calls:
        with tempfile.TemporaryDirectory() as scratch:
            root = options.root or copy_fixture(Path(scratch))
            asyncio.run(repeat(options.binary, root, options.need, options.calls))


if __name__ == "__main__":
    main()

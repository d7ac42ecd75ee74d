#!/usr/bin/env python3
"""Time knockon beside its peers, and print the tables of docs/performance.md.

Needs a release build, git, ripgrep, and a Python with sphinx-needs and sphinx-design (`--python`).
Every run is a new process. knockon keeps no cache, and Sphinx gets an empty build folder.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]
Job = tuple[Command, Path]
CHANGE = ["change", "REQ_000000", "--from", "100ms", "--to", "50ms"]
SPHINX_CONF = 'extensions = ["sphinx_needs", "sphinx_design"]\nneeds_from_toml = {toml!r}\n'


@dataclass
class Result:
    seconds: float
    megabytes: float


def run(command: Command, folder: Path) -> Result:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed in {folder}: {' '.join(map(str, command))}")
    return Result(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(*jobs: Job, runs: int = 9) -> list[Result]:
    """The median time and the highest peak memory of each. They take turns, so that a slow spell hits all alike."""
    rounds = [[run(*job) for job in jobs] for _ in range(runs)]
    return [
        Result(statistics.median(r.seconds for r in results), max(r.megabytes for r in results))
        for results in zip(*rounds, strict=True)
    ]


def row(case: str, ours: Result, peer: str = "", theirs: Result | None = None) -> None:
    beside = " | | "
    if theirs:
        ratio = theirs.seconds / ours.seconds
        verdict = f"{ratio:.0f} times faster" if ratio >= 2 else f"{1 / ratio:.1f} times as long"
        beside = f"{peer} | {theirs.seconds:.3f} s | {verdict}"
    print(f"| {case} | {ours.seconds:.3f} s | {ours.megabytes:.0f} MB | {beside} |", flush=True)


class Benchmark:
    def __init__(self, knockon: Path, python: str, work: Path) -> None:
        self.binary, self.python, self.work = knockon.resolve(), python, work.resolve()

    def knockon(self, arguments: list[str], folder: Path) -> Job:
        return [self.binary, *arguments, "--root", ".", "--no-session"], folder

    def generated(self, needs: int) -> Path:
        folder = self.work / f"generated-{needs}"
        if not folder.exists():
            # In a process of its own: a child's peak memory starts at that of its parent.
            subprocess.run(
                [sys.executable, Path(__file__).with_name("make_project.py"), folder, str(needs)], check=True
            )
        return folder

    def sphinx(self, documents: Path) -> Result:
        conf, out = self.work / "conf", self.work / "sphinx-out"
        shutil.rmtree(out, ignore_errors=True)
        conf.mkdir(parents=True, exist_ok=True)
        (conf / "conf.py").write_text(SPHINX_CONF.format(toml=str(documents / "ubproject.toml")))
        return run([self.python, "-m", "sphinx", "-q", "-b", "needs", "-c", conf, documents, out], self.work)

    def real(self, documents: Path, target: str) -> None:
        copy = self.work / "real"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(documents, copy)
        row("`change`, real project", measure(self.knockon(["change", target], copy))[0], "Sphinx", self.sphinx(copy))

    def sizes(self, largest: int) -> None:
        small, large = self.generated(10_000), self.generated(100_000)
        search: Job = (["rg", "-c", "REQ_000000", "."], large)
        as_json = self.knockon([*CHANGE, "--format", "json"], large)
        results = measure(self.knockon(CHANGE, small), self.knockon(CHANGE, large), search, as_json)
        row("`change`, 10,000 needs", results[0], "Sphinx", self.sphinx(small / "docs"))
        row("`change`, 100,000 needs", results[1], "`rg -c`", results[2])
        row("the same", results[1], "10,000 needs", results[0])
        row("the same, as JSON", results[3])
        if largest >= 1_000_000:
            huge, tenth = measure(self.knockon(CHANGE, self.generated(1_000_000)), self.knockon(CHANGE, large))
            row("`change`, 1,000,000 needs", huge, "100,000 needs", tenth)

    def diffs(self, needs: int) -> None:
        folder = self.work / f"repository-{needs}"
        if not folder.exists():
            shutil.copytree(self.generated(needs), folder)
            for step in ["init -q", "add .", "-c user.name=Benchmark -c user.email=b@example.com commit -qm Start"]:
                subprocess.run(["git", *step.split()], cwd=folder, check=True)
        subprocess.run(["git", "checkout", "-q", "."], cwd=folder, check=True)
        page = folder / "docs/part0/page0.rst"
        page.write_text(page.read_text().replace("shall respond within 100 ms", "shall respond within 50 ms", 1))
        diff, change = measure(self.knockon(["diff"], folder), self.knockon(CHANGE, folder))
        row(f"`diff`, 1 edit in {needs:,} needs", diff, "`change`", change)
        for number in range(1, 21):
            page = folder / f"docs/part0/page{number}.rst"
            page.write_text(re.sub(r"within (\d+) ms", lambda m: f"within {int(m[1]) - 1} ms", page.read_text()))
        row(f"`diff`, 1,001 edits in {needs:,} needs", measure(self.knockon(["diff"], folder), runs=3)[0])

    def history(self, needs: int, commits: int) -> Path:
        """A project in which each commit edits one need, and every fifth one marked file too."""
        folder = self.work / f"history-{needs}-{commits}"
        if folder.exists():
            return folder
        shutil.copytree(self.generated(needs), folder)
        files = {path: path.read_text() for path in sorted(folder.rglob("*")) if path.is_file()}
        pages = [path for path in files if "   :id:" in files[path]]
        code = [path for path in files if path.suffix == ".c"]
        stream, chance = [], random.Random(1)
        for number in range(commits + 1):
            page, source = chance.choice(pages), chance.choice(code)
            at = chance.choice(list(re.finditer(r"within (\d+) ms", files[page])))
            files[page] = f"{files[page][: at.start(1)]}{int(at[1]) + 1}{files[page][at.end(1) :]}"
            files[source] += f"int step_{number};\n" if number % 5 == 0 else ""
            stream.append(f"commit refs/heads/main\ncommitter Benchmark <b@example.com> {number + 1} +0000\ndata 0\n")
            for path in [page, source] if number else files:
                name, text = path.relative_to(folder).as_posix(), files[path]
                stream.append(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n")
        subprocess.run(["git", "init", "-qb", "main"], cwd=folder, check=True)
        subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
        for step in ["reset -q --hard", "repack -qadf"]:
            subprocess.run(["git", *step.split()], cwd=folder, check=True)
        return folder

    def checks(self) -> None:
        for needs, commits in [(1_000, 1_000), (1_000, 10_000), (10_000, 10_000)]:
            folder = self.history(needs, commits)
            ours, theirs = measure(self.knockon(["check"], folder), (["git", "log", "-p", "docs"], folder), runs=5)
            row(f"`check`, {needs:,} needs and {commits:,} commits", ours, "`git log -p`", theirs)

    def values(self, checkout: Path, requirement: str, old: str, new: str) -> None:
        """The search for a value in a source tree. The requirement is supplied, so any tree will do."""
        need = {"id": "REQ_1", "type": "req", "title": "Limit", "content": requirement}
        export = self.work / "needs.json"
        export.write_text(json.dumps({"current_version": "1", "versions": {"1": {"needs": {"REQ_1": need}}}}))
        change = self.knockon(["change", "REQ_1", "--from", old, "--to", new, "--needs", str(export)], checkout)
        ours, theirs = measure(change, (["rg", "-n", old.split()[0], "."], checkout))
        row(f"`change` of {old}, real code", ours, "`rg -n`", theirs)

    def map(self, checkout: Path, symbol: str) -> None:
        search: Job = (["rg", "-n", symbol.rsplit(".", 1)[-1], "."], checkout)
        ours, theirs = measure(self.knockon(["map", symbol], checkout), search)
        row(f"`map {symbol}`", ours, "`rg -n`", theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--knockon", type=Path, default=Path("target/release/knockon"))
    parser.add_argument("--python", default=sys.executable, help="a Python that has sphinx-needs")
    parser.add_argument("--work", type=Path, default=Path("target/benchmark"), help="keeps the generated projects")
    parser.add_argument("--largest", type=int, default=1_000_000, choices=[100_000, 1_000_000])
    parser.add_argument("--real", nargs=2, metavar=("FOLDER", "ID"), help="documents with a ubproject.toml; a target")
    parser.add_argument("--map", nargs="+", metavar="CHECKOUT SYMBOL", help="a source tree, and symbols to map in it")
    parser.add_argument(
        "--value",
        nargs=4,
        action="append",
        metavar=("CHECKOUT", "REQUIREMENT", "OLD", "NEW"),
        help="a source tree, a sentence with a value, and a change of that value",
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(options.knockon, options.python, options.work)
    print("| Case | Time | Peak memory | Beside | Its time | knockon is |\n|---|---|---|---|---|---|")
    if options.real:
        benchmark.real(Path(options.real[0]), options.real[1])
    for checkout, requirement, old, new in options.value or []:
        benchmark.values(Path(checkout), requirement, old, new)
    benchmark.sizes(options.largest)
    for needs in (10_000, 100_000):
        benchmark.diffs(needs)
    benchmark.checks()
    for symbol in (options.map or [])[1:]:
        benchmark.map(Path(options.map[0]), symbol)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Time knockon beside its peers, and print the tables of docs/performance.md.

Needs a release build, git, ripgrep, and a Python with sphinx-needs and sphinx-design (`--python`).
`CLONES` names a folder with full clones of eclipse-score/communication, zephyrproject-rtos/reqmgmt and
doorstop-dev/doorstop, each under its repository's name. `strictdoc` and `doorstop` are looked for on the PATH.
Every run is a new process. knockon keeps no cache, and Sphinx gets an empty build folder.
Rows whose inputs are not given are left out, with a note.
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
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]
Job = tuple[Command, Path]
CHANGE = ["change", "REQ_000000", "--from", "100ms", "--to", "50ms"]
VALUES = [
    ("A proxy shall wait at most 500 ms for service discovery.", "500 ms", "300 ms"),
    ("The watchdog shall fire after 1 s.", "1 s", "2 s"),
]
SPHINX_CONF = 'extensions = ["sphinx_needs", "sphinx_design"]\nneeds_from_toml = {toml!r}\n'


@dataclass
class Result:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(command: Command, folder: Path) -> Result:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed in {folder}: {' '.join(map(str, command))}")
    return Result(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(*jobs: Job, runs: int = 9) -> list[Result]:
    """The median time and the highest peak memory of each. They take turns, so that a slow spell hits all alike."""
    rounds = [[run(*job) for job in jobs] for _ in range(runs)]
    return [summary(list(results)) for results in zip(*rounds, strict=True)]


def summary(results: list[Result]) -> Result:
    seconds, cpu = (
        statistics.median(times) for times in zip(*((r.seconds, r.cpu_seconds) for r in results), strict=True)
    )
    return Result(seconds, cpu, max(r.megabytes for r in results))


def row(
    case: str, ours: Result, peer: str = "", theirs: Result | None = None, goal: str = "", by_cpu: bool = False
) -> None:
    def seconds(result: Result) -> float:
        return result.cpu_seconds if by_cpu else result.seconds

    unit, beside = "s of CPU" if by_cpu else "s", " | | "
    if theirs:
        ratio = seconds(theirs) / seconds(ours)
        faster = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}"
        verdict = f"{faster} times faster" if ratio > 1 else f"{1 / ratio:.1f} times as long"
        beside = f"{peer} | {seconds(theirs):.3f} {unit} | {verdict}"
    print(f"| {case} | {seconds(ours):.3f} {unit} | {ours.megabytes:.0f} MB | {beside} | {goal} |", flush=True)


def git(folder: Path, *arguments: str | Path) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def edit_history(folder: Path, commits: int) -> Iterator[str]:
    """For `git fast-import`: each commit edits one need, and every fifth one marked file too."""
    files = {path: path.read_text() for path in sorted(folder.rglob("*")) if path.is_file()}
    pages = [path for path in files if "   :id:" in files[path]]
    code = [path for path in files if path.suffix == ".c"]
    chance = random.Random(1)
    for number in range(commits + 1):
        page, source = chance.choice(pages), chance.choice(code)
        at = chance.choice(list(re.finditer(r"within (\d+) ms", files[page])))
        files[page] = f"{files[page][: at.start(1)]}{int(at[1]) + 1}{files[page][at.end(1) :]}"
        files[source] += f"int step_{number};\n" if number % 5 == 0 else ""
        yield f"commit refs/heads/main\ncommitter Benchmark <b@example.com> {number + 1} +0000\ndata 0\n"
        for path in [page, source] if number else files:
            name, text = path.relative_to(folder).as_posix(), files[path]
            yield f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n"


class MissingInputError(Exception):
    """Names what a group of rows needs."""


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work.resolve()

    def knockon(self, arguments: list[str], folder: Path, binary: Path | None = None) -> Job:
        return [(binary or self.options.knockon).resolve(), *arguments, "--root", ".", "--no-session"], folder

    def clone(self, name: str, revision: str = "") -> Path:
        """A clone of our own, so that commits can be checked out; by default the one that the original is at."""
        if "CLONES" not in os.environ:
            raise MissingInputError("CLONES")
        original, folder = Path(os.environ["CLONES"], name).resolve(), self.work / name
        if not folder.exists():
            git(self.work, "clone", "-q", "--shared", original, folder)
        git(folder, "checkout", "-qf", "--detach", revision or git(original, "rev-parse", "HEAD").strip())
        # Files that are as new as the index would have to be read to see that they are unchanged.
        time.sleep(0.1)
        git(folder, "update-index", "-q", "--really-refresh", "--force-write-index")
        return folder

    def generated(self, needs: int) -> Path:
        folder = self.work / f"generated-{needs}"
        if not folder.exists():
            # In a process of its own: a child's peak memory starts at that of its parent.
            subprocess.run(
                [sys.executable, Path(__file__).with_name("make_project.py"), folder, str(needs)], check=True
            )
        return folder

    def sphinx(self, documents: Path) -> Result:
        python = self.options.python
        if subprocess.run(
            [python, "-c", "import sphinx_needs, sphinx_design"], stderr=subprocess.DEVNULL, check=False
        ).returncode:
            raise MissingInputError("a --python with sphinx-needs and sphinx-design")
        conf, out = self.work / "conf", self.work / "sphinx-out"
        shutil.rmtree(out, ignore_errors=True)
        conf.mkdir(parents=True, exist_ok=True)
        (conf / "conf.py").write_text(SPHINX_CONF.format(toml=str(documents / "ubproject.toml")))
        return run([python, "-m", "sphinx", "-q", "-b", "needs", "-c", conf, documents, out], self.work)

    def real(self) -> None:
        if not self.options.real:
            raise MissingInputError("--real")
        (documents, target), copy = self.options.real, self.work / "real"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(documents, copy, copy_function=shutil.copyfile)
        sphinx = self.sphinx(copy)
        row(
            "`change`, real needs", measure(self.knockon(["change", target], copy), runs=21)[0], "Sphinx", sphinx, "600"
        )

    def small(self) -> None:
        folder = self.generated(10_000)
        sphinx = self.sphinx(folder / "docs")
        row("`change`, 10,000 needs", measure(self.knockon(CHANGE, folder))[0], "Sphinx", sphinx, "200")

    def large(self) -> None:
        small, large = self.generated(10_000), self.generated(100_000)
        search: Job = (["rg", "-c", "REQ_000000", "."], large)
        as_json = self.knockon([*CHANGE, "--format", "json"], large)
        results = measure(self.knockon(CHANGE, small), self.knockon(CHANGE, large), search, as_json)
        row("`change`, 100,000 needs", results[1], "`rg -c`", results[2], "5, and 400 MB")
        row("the same", results[1], "10,000 needs", results[0], "12")
        row("the same, as JSON", results[3], "`rg -c`", results[2], "10")

    def huge(self) -> None:
        huge, tenth = measure(*(self.knockon(CHANGE, self.generated(needs)) for needs in (1_000_000, 100_000)), runs=3)
        row("`change`, 1,000,000 needs", huge, "100,000 needs", tenth, "12")

    def edits(self) -> None:
        for needs in (10_000, 100_000):
            self.diffs(needs)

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
        row(f"`diff`, 1 edit in {needs:,} needs", diff, "`change`", change, "2")
        for number in range(1, 21):
            page = folder / f"docs/part0/page{number}.rst"
            page.write_text(re.sub(r"within (\d+) ms", lambda m: f"within {int(m[1]) - 1} ms", page.read_text()))
        diff, change = measure(self.knockon(["diff"], folder), self.knockon(CHANGE, folder), runs=5)
        row(f"`diff`, 1,001 edits in {needs:,} needs", diff, "`change`", change, "4" if needs == 100_000 else "")

    def commit(self) -> None:
        """Each of the last 21 commits while it is checked out. The row is that of the commit with the median ratio."""
        pairs = []
        for commit in git(self.clone("communication"), "rev-list", "--first-parent", "-21", "HEAD").split():
            folder = self.clone("communication", commit)
            pairs.append(
                measure(self.knockon(["diff", "HEAD^..HEAD"], folder), (["rg", "-c", "Skeleton", "."], folder), runs=5)
            )
        pairs.sort(key=lambda pair: pair[0].cpu_seconds / pair[1].cpu_seconds)
        ours, theirs = pairs[len(pairs) // 2]
        row("`diff`, one real commit, median", ours, "`rg -c`", theirs, "6", by_cpu=True)

    def commits(self) -> None:
        if not self.options.released:
            raise MissingInputError("--released")
        folder, arguments = self.clone("communication"), ["diff", "HEAD~200..HEAD"]
        ours, theirs = measure(
            self.knockon(arguments, folder), self.knockon(arguments, folder, self.options.released), runs=3
        )
        row("`diff`, 200 real commits", ours, "The release", theirs, "3", by_cpu=True)

    def history(self, needs: int, commits: int) -> Path:
        folder = self.work / f"history-{needs}-{commits}"
        if folder.exists():
            return folder
        shutil.copytree(self.generated(needs), folder)
        # Through a file: a child's peak memory starts at that of its parent.
        with tempfile.TemporaryFile(dir=self.work) as stream:
            stream.writelines(text.encode() for text in edit_history(folder, commits))
            stream.seek(0)
            git(folder, "init", "-qb", "main")
            subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, stdin=stream, check=True)
        git(folder, "reset", "-q", "--hard")
        git(folder, "repack", "-qadf")
        return folder

    def check(self) -> None:
        first = None
        for needs, commits in [(1_000, 1_000), (1_000, 10_000), (10_000, 10_000)]:
            folder = self.history(needs, commits)
            ours, theirs = measure(self.knockon(["check"], folder), (["git", "log", "-p", "docs"], folder), runs=3)
            row(
                f"`check`, {needs:,} needs and {commits:,} commits",
                ours,
                "`git log -p`",
                theirs,
                "" if first else "1, or 2 s",
            )
            first = first or ours
        row("the same", ours, "A tenth of both", first, "12")

    def values(self) -> None:
        """The search for a value in real code. The requirement is supplied."""
        checkout, export = self.clone("communication"), self.work / "needs.json"
        for requirement, old, new in VALUES:
            need = {"id": "REQ_1", "type": "req", "title": "Limit", "content": requirement}
            export.write_text(json.dumps({"current_version": "1", "versions": {"1": {"needs": {"REQ_1": need}}}}))
            change = self.knockon(["change", "REQ_1", "--from", old, "--to", new, "--needs", str(export)], checkout)
            ours, theirs = measure(change, (["rg", "-n", old.split()[0], "."], checkout))
            row(f"`change` of {old}, real code", ours, "`rg -n`", theirs, "5")

    def formats(self) -> None:
        """Reading all needs, beside the tool that owns the format."""
        out = self.work / "strictdoc-out"
        export = ["strictdoc", "export", ".", "--formats", "json", "--output-dir", str(out)]
        for name, label, peer, goal in [
            ("reqmgmt", "Zephyr's reqmgmt", export, "100"),
            # Without this flag Doorstop rewrites the items that it reads.
            ("doorstop", "Doorstop's own tree", ["doorstop", "--no-reformat"], "30"),
        ]:
            if not shutil.which(peer[0]):
                raise MissingInputError(f"`{peer[0]}`")
            folder, theirs = self.clone(name), []
            ours = measure(self.knockon(["needs", "--format", "json"], folder), runs=21)[0]
            for _ in range(3):
                shutil.rmtree(out, ignore_errors=True)
                theirs.append(run([*peer], folder))
            row(f"`needs`, {label}", ours, f"`{peer[0]}`", summary(theirs), goal)

    def map(self) -> None:
        checkout, *symbols = self.options.map or [self.clone("communication"), "SkeletonBase"]
        for symbol in symbols:
            search: Job = (["rg", "-n", symbol.rsplit(".", 1)[-1], "."], Path(checkout))
            ours, theirs = measure(self.knockon(["map", symbol], Path(checkout)), search)
            row(f"`map {symbol}`", ours, "`rg -n`", theirs, "1 s")


GROUPS: dict[str, Callable[[Benchmark], None]] = {
    group.__name__: group
    for group in (
        Benchmark.real,
        Benchmark.small,
        Benchmark.large,
        Benchmark.huge,
        Benchmark.values,
        Benchmark.edits,
        Benchmark.commit,
        Benchmark.commits,
        Benchmark.check,
        Benchmark.formats,
        Benchmark.map,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="the groups of rows to measure")
    parser.add_argument("--knockon", type=Path, default=Path("target/release/knockon"))
    parser.add_argument("--released", type=Path, help="the binary of the last release")
    parser.add_argument("--python", default=sys.executable, help="a Python that has sphinx-needs")
    parser.add_argument("--work", type=Path, default=Path("target/benchmark"), help="keeps the generated projects")
    parser.add_argument("--real", nargs=2, metavar=("FOLDER", "ID"), help="documents with a ubproject.toml; a target")
    parser.add_argument("--map", nargs="+", metavar="CHECKOUT SYMBOL", help="another source tree, and symbols in it")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    print("| Case | Time | Peak memory | Beside | Its time | knockon is | Goal |\n|---|---|---|---|---|---|---|")
    for name in options.only:
        try:
            GROUPS[name](Benchmark(options))
        except MissingInputError as missing:
            print(f"left out `{name}`, which needs {missing}", file=sys.stderr)


if __name__ == "__main__":
    main()

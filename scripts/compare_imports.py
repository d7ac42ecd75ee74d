#!/usr/bin/env python3
"""Compare `knockon imports` with grimp, dependency-cruiser and `g++ -MM`, and time them side by side.

The inputs and the peers come from PyPI, npm and Debian, through pip, npm and apt-get.
Exits 1 if less than 99.5% of a peer's edges are found, or if an extra edge has no explanation.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REQUIRED_RECALL = 0.995
UNEXPLAINED = "UNEXPLAINED"
GRIMP = """
import grimp, json, os, sys
graph = grimp.build_graph("django", cache_dir=None)
def file(module):
    path = module.replace(".", "/")
    return path + "/__init__.py" if os.path.isdir(path) else path + ".py"
if sys.argv[1:]:
    print(json.dumps([(file(a), file(b)) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)]))
"""

Edge = tuple[str, str]
Command = list[str | Path]


@dataclass
class Case:
    name: str
    root: Path
    peer: Command
    expected: set[Edge]
    found: set[Edge]
    explain: Callable[[Edge], str]


def run(command: Command, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def imports(knockon: Path, root: Path) -> Command:
    return [knockon, "imports", "--root", root, "--format", "json"]


def our_edges(knockon: Path, root: Path) -> dict[Edge, str]:
    """Each edge with the text of the line that it stands on."""
    edges = json.loads(run(imports(knockon, root), root))["edges"]
    # The peers follow imports alone, and no paths in strings.
    edges = [edge for edge in edges if edge["kind"] != "resource"]
    lines = {file: (root / file).read_text("utf-8").split("\n") for file in {edge["from"] for edge in edges}}
    return {(edge["from"], edge["to"]): lines[edge["from"]][edge["line"] - 1] for edge in edges}


def django(knockon: Path, work: Path) -> Case:
    python, root = work / "venv/bin/python", work / "django"
    if not root.exists():
        run([sys.executable, "-m", "venv", "venv"], work)
        run([python, "-m", "pip", "install", "grimp==3.21"], work)
        run([python, "-m", "pip", "download", "--no-deps", "--no-binary", "django", "django==5.2.7"], work)
        with tarfile.open(work / "django-5.2.7.tar.gz") as archive:
            package = [member for member in archive if member.name.startswith("django-5.2.7/django/")]
            archive.extractall(work, package)
        (work / "django-5.2.7").rename(root)
    ours = our_edges(knockon, root)

    def explain(edge: Edge) -> str:
        if "import_module(" in ours[edge]:
            return "import_module() with a literal name, which grimp does not read"
        if any(not (root / folder / "__init__.py").exists() for file in edge for folder in Path(file).parents[:-1]):
            return "a file in a folder with no __init__.py, which grimp skips"
        return UNEXPLAINED

    expected = {(a, b) for a, b in json.loads(run([python, "-c", GRIMP, "print"], root))}
    return Case("grimp on Django", root, [python, "-c", GRIMP], expected, set(ours), explain)


def rxjs(knockon: Path, work: Path) -> Case:
    root = work / "rxjs"
    if not root.exists():
        run(["npm", "install", "--prefix", "npm", "dependency-cruiser@17.4.3", "typescript@5", "rxjs@7.8.2"], work)
        shutil.copytree(work / "npm/node_modules/rxjs", root, ignore=shutil.ignore_patterns("dist"))
    peer: Command = [work / "npm/node_modules/.bin/depcruise", "--no-config", "--no-cache", "-T", "json"]
    peer += ["--ts-pre-compilation-deps", "src"]
    modules = json.loads(run(peer, root))["modules"]
    expected = {
        (module["source"], used["resolved"])
        for module in modules
        for used in module["dependencies"]
        if not used["couldNotResolve"] and not used["coreModule"]
    }
    return Case(
        "dependency-cruiser on rxjs", root, peer, expected, set(our_edges(knockon, root)), lambda _: UNEXPLAINED
    )


def closure(edges: set[Edge], sources: list[str]) -> set[Edge]:
    targets = defaultdict(set)
    for source, target in edges:
        targets[source].add(target)
    pairs = set()
    for source in sources:
        reached, pending = set[str](), [source]
        while pending:
            new = targets[pending.pop()] - reached
            reached |= new
            pending += new
        pairs |= {(source, target) for target in reached - {source}}
    return pairs


def is_conditional(file: Path, include: str) -> bool:
    """Whether the line `include` stands inside an `#if` other than the include guard."""
    before = file.read_text("utf-8").split(include)[0]
    opened, closed = (len(re.findall(rf"^\s*#\s*{word}", before, re.MULTILINE)) for word in ("if", "endif"))
    return opened - closed > (file.suffix == ".h")


def googletest(knockon: Path, work: Path) -> Case:
    root = work / "debian/usr/src/googletest/googletest"
    if not root.exists():
        run(["apt-get", "download", "googletest"], work)
        run(["dpkg-deb", "--extract", next(work.glob("googletest_*.deb")), "debian"], work)
    sources = sorted(file.relative_to(root).as_posix() for file in root.rglob("*.cc"))
    peer: Command = ["g++", "-std=c++17", "-MM", "-I.", "-Iinclude", *sources]
    rules = [rule.split()[1:] for rule in run(peer, root).replace("\\\n", " ").splitlines()]
    expected = {
        (source, (root / used).resolve().relative_to(root).as_posix()) for source, *rest in rules for used in rest
    }
    ours = our_edges(knockon, root)
    certain = closure({edge for edge, line in ours.items() if not is_conditional(root / edge[0], line)}, sources)

    def explain(edge: Edge) -> str:
        return UNEXPLAINED if edge in certain else "reached only through an #if branch that this compiler did not take"

    return Case("g++ -MM on googletest", root, peer, expected, closure(set(ours), sources), explain)


def seconds(commands: list[Command], folder: Path, runs: int) -> list[float]:
    """The median wall time of each command. They take turns, so that all meet the same load."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, measured in zip(commands, times, strict=False):
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            measured.append(time.perf_counter() - start)
    return [statistics.median(measured) for measured in times]


def report(case: Case, knockon: Path, runs: int) -> bool:
    missed = sorted(case.expected - case.found)
    recall = 1 - len(missed) / len(case.expected)
    print(f"{case.name}: found {len(case.expected) - len(missed)} of {len(case.expected)} ({recall:.2%})")
    for source, target in missed:
        print(f"  missed: {source} -> {target}")
    extra = {edge: case.explain(edge) for edge in sorted(case.found - case.expected)}
    for reason, count in Counter(extra.values()).items():
        example = next(edge for edge in extra if extra[edge] == reason)
        print(f"  {count} extra: {reason}; such as {example[0]} -> {example[1]}")
    if runs:
        ours, theirs = seconds([imports(knockon, case.root), case.peer], case.root, runs)
        print(f"  knockon {ours:.3f} s, the peer {theirs:.3f} s: {theirs / ours:.1f} times as fast")
    return recall >= REQUIRED_RECALL and UNEXPLAINED not in extra.values()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--knockon", type=Path, default=Path("target/release/knockon"), help="the binary to check")
    parser.add_argument("--work", type=Path, default=Path("target/compare-imports"), help="where downloads are kept")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each tool; 0 for none")
    arguments = parser.parse_args()
    knockon, work = arguments.knockon.resolve(), arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    passed = [report(case(knockon, work), knockon, arguments.runs) for case in (django, rxjs, googletest)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

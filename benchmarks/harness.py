"""What every benchmark uses: timing, running programs, and one line of report per job."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"

_Result = TypeVar("_Result")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str
    status: int


class Bench:
    """Hands out a scratch folder, times things and prints a Markdown table as results come."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.missed: list[str] = []

    def time(self, work: Callable[[], _Result], repeat: int = 3) -> tuple[float, _Result]:
        """The least time of a call in this process, and what the call returned."""
        times = []
        for _ in range(repeat):
            started = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - started)
        return min(times), result

    def run(self, *command: object, repeat: int = 1, statuses: tuple[int, ...] = (0,)) -> Run:
        """The quickest run of a program in the scratch folder, as a whole process."""
        runs = [self._run_once([str(word) for word in command]) for _ in range(repeat)]
        if runs[0].status not in statuses:
            errors = (self.scratch / "stderr").read_text()
            raise RuntimeError(f"{command} exited with {runs[0].status}:\n{errors}")
        return min(runs)

    def _run_once(self, command: list[str]) -> Run:
        # A child's own peak memory would include this process's; GNU time forks afresh.
        memory = self.scratch / "memory"
        measured = [self.tool("time"), "--format=%M", f"--output={memory}", *command]
        with open(self.scratch / "stderr", "w") as errors:
            started = time.perf_counter()
            done = subprocess.run(measured, cwd=self.scratch, stdout=subprocess.PIPE, stderr=errors)
            seconds = time.perf_counter() - started
        megabytes = int(memory.read_text().split()[-1]) / 1024
        return Run(seconds, megabytes, done.stdout.decode(), done.returncode)

    def gatesim(self, *arguments: object, repeat: int = 1, statuses: tuple[int, ...] = (0,)) -> Run:
        return self.run(self.tool("gatesim"), *arguments, repeat=repeat, statuses=statuses)

    def abc(self, script: str, repeat: int = 1) -> Run:
        return self.run(self.tool("yosys-abc"), "-q", script, repeat=repeat)

    def tool(self, name: str) -> str:
        folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        found = shutil.which(name, path=folders)
        if not found:
            raise SystemExit(f"the benchmark needs {name} on the PATH")
        return found

    def report(self, job: str, figure: str, target: str = "", met: bool = True) -> None:
        if not met:
            self.missed.append(job)
        print(f"| {job} | {figure} | {target}{'' if met else ' (**missed**)'} |", flush=True)

    def compare(self, job: str, ours: float, peer: str, theirs: float, faster: float = 0) -> None:
        """Report two times. `faster` is the least speed-up that the target asks for, if any."""
        figure = f"{duration(ours)}; {peer} {duration(theirs)}: {theirs / ours:.3g}×"
        self.report(job, figure, f"{faster:.3g}×" if faster else "", theirs >= faster * ours)

    def within(self, job: str, seconds: float, limit: float) -> None:
        self.report(job, duration(seconds), f"under {duration(limit)}", seconds < limit)


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"

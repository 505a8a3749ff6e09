"""Finds slow corners: each option of each command, and of its Python call, beside the plain job.

Every job runs on a small input and on one that is about ten times larger. The last rows list the
worst gaps, and the options that no job here has.
"""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

import gatesim
from benchmarks.harness import Bench, duration
from gatesim.cli.main import cli

Options = dict[str, Any]
_SCALES = (1, 10)
_WORST = 12
# These only choose what is read or where it goes.
_NO_WORK = {"expression", "param", "top", "output", "force", "inputs", "outputs", "timeout"}


class Job(NamedTuple):
    """`call` takes the options as keywords. Each of `options` is added to the `plain` ones."""

    command: str
    call: Callable[..., object]
    plain: Options
    options: list[Options]


def each(name: str, *values: object) -> list[Options]:
    return [{name: value} for value in values]


def flags(*names: str) -> list[Options]:
    return [{name: True} for name in names]


def write_inputs(scale: int) -> None:
    """Rows, ticks, gates and students all grow with `scale`, which is 1 or 10."""
    random, is_large = np.random.default_rng(0), scale > 1
    gatesim.load("adder4", n=8 if is_large else 6).save("rows.yaml")
    gatesim.load("adder4", n=16).save("adder.yaml")
    gatesim.load("adder4", n=100 * scale).save("long.yaml")
    gatesim.load("adder4", n=100 * scale).save("long.aig")
    gatesim.load("adder4", n=4 * scale).save("short.yaml")
    gatesim.load("adder4", n=4 * scale).save("short.aig")
    gatesim.load("adder4", n=5 if is_large else 3).save("few.yaml")
    gatesim.load("counter", n=16).save("counter.yaml")
    for name, rows in (("rows", 10_000), ("adder", 1000)):
        table = gatesim.load(f"{name}.yaml").table(random=rows * scale)
        Path(f"{name}.csv").write_text(table.format("csv"))
    Path("ticks.csv").write_text("enable\n" + "1\n0\n" * 5000 * scale)
    Path("near.csv").write_text("\n".join(Path("adder.csv").read_text().split()[: 1 + 3 * scale]))
    points = random.uniform(0, 4, (300 * scale, 2)).round(3)
    lines = (f"{a},{b},{int(a + b > 4)}\n" for a, b in points.tolist() if abs(a + b - 4) > 0.1)
    Path("points.csv").write_text("x1,x2,y\n" + "".join(lines))
    Path("hw.yaml").write_text(
        "problems:\n  xor: {inputs: [a, b], outputs: [y], against: a ^ b, points: 1}\n"
    )
    for student in range(1, 1 + 20 * scale):
        Path(f"class/s{student}").mkdir(parents=True)
        gates = f"  both: {student}*a + b > {student}\n  y: a + b - 2*both >= {1 + student % 2}\n"
        Path(f"class/s{student}/xor.yaml").write_text(f"inputs: a, b\noutputs: y\ngates:\n{gates}")


def jobs(scale: int) -> Iterator[Job]:
    load, styles = gatesim.load, ("text", "json", "markdown", "latex")
    rules = [*each("max_gates", 10**5), *each("max_depth", 10**5), *each("max_weight", 9)]
    rules += [*flags("layered"), *each("layers", "2,1"), *each("only", "NAND")]
    yield Job(
        "table rows.yaml",
        lambda **options: load("rows.yaml").write_table(io.BytesIO(), **options),
        {"format": "csv"},
        [
            *flags("all", "sums", "numbers", "count"),
            *each("format", *styles),
            *each("activation", "sigmoid", "tanh", "relu", "linear"),
            {"set": {"cin": 1}},
            {"rows": slice(1, 8000)},
            {"random": 13_000 * scale, "seed": 1},
            {"vectors": "rows.csv"},
        ],
    )
    yield Job(
        "run counter.yaml",
        _run,
        {"format": "csv", "random": 10_000 * scale},
        [
            *flags("all", "numbers", "count"),
            *each("format", *styles),
            {"start": {"count": 5}, "seed": 1, "ticks": 10_000 * scale},
            {"random": None, "vectors": "ticks.csv"},
            {"format": None, "output": "out.vcd"},
        ],
    )
    yield Job(
        "trace long.yaml a=5 b=3 cin=0",
        lambda **options: load("long.yaml").explain({"a": 5, "b": 3, "cin": 0}, **options),
        {},
        [{"format": "json"}, {"activation": "sigmoid"}],
    )
    yield Job(
        "info long.yaml",
        lambda formulas=False: getattr(load("long.yaml"), "formulas" if formulas else "info")(),
        {},
        flags("formulas"),
    )
    for suffix in ("aig", "blif", "bench", "v", "th", "graphml", "yaml"):
        convert = partial(lambda name: load("long.yaml").save(name), f"out.{suffix}")
        yield Job(f"convert long.yaml out.{suffix}", convert, {}, [])
    yield Job(
        "draw short.yaml",
        lambda output, no_weights=False, **options: load("short.yaml").draw(
            output, weights=not no_weights, **options
        ),
        {"output": "out.svg"},
        [
            *each("output", "out.dot", "out.png", "out.pdf"),
            *flags("no_weights"),
            {"depth": 0},
            {"cone": "cout"},
            {"activation": "sigmoid"},
        ],
    )
    yield Job(
        "draw few.yaml",
        lambda output, **options: load("few.yaml").draw(output, **options),
        {"output": "out.html"},
        [{"against": "few.yaml"}, {"against": "few.yaml", "max_gates": 9, "layered": True}],
    )
    yield Job(
        "plot triangle",
        lambda output, **options: load("triangle").plot(output, **options),
        {"output": "out.png"},
        [{"points": "points.csv"}, {"activation": "sigmoid"}, {"title": "A", "output": "out.svg"}],
    )
    yield Job(
        "train points.csv",
        _train,
        {},
        [
            *each("method", "hebb", "delta", "sigmoid", "margin", "exact"),
            *each("format", "json", "markdown", "latex"),
            *flags("steps"),
            {"steps": True, "all": True},
            {"rate": 0.1, "seed": 1, "ties": "off", "epochs": 1000},
            {"init": "1,1,-3", "fixed_bias": True},
            {"hidden": 2},
            {"hidden": 2, "effort": 2},
            {"hidden": 2, "rate": 0.5, "epochs": 20},
            {"hidden": 2, "rate": 0.5, "epochs": 20, "batch": 16, "loss": "squared"},
            {"hidden": 2, "rate": 0.5, "epochs": 20, "activation": "tanh"},
            {"plot": "out.png"},
            {"plot": "out.png", "show": "updates"},
        ],
    )
    yield Job(
        "check long.yaml",
        lambda **options: gatesim.grade("long.yaml", **options),
        {"against": "long.aig"},
        [*rules, *flags("by_position", "from_scratch", "trusted")],
    )
    yield Job(
        "check adder.yaml",
        partial(gatesim.check, "adder.yaml"),
        {"against": "adder.yaml"},
        [
            {"against": "adder.csv"},
            {"against": None, "near": "near.csv", "distance": 2},
            {"against": None, "near": "near.csv", "distance": 2, "count": True},
        ],
    )
    yield Job(
        "grade hw.yaml class/*",
        _grade,
        {"format": "csv"},
        [{"format": "json"}, {"feedback": "back"}],
    )
    yield Job(
        "tolerance short.yaml",
        lambda **options: load("short.yaml").tolerance(**options),
        {},
        [{"at": "5%"}, {"sigma": "5%"}, {"sigma": "5%", "trials": 2000, "seed": 1}],
    )
    yield Job(
        "synth short.aig",
        partial(gatesim.synthesize, "short.aig"),
        {"effort": 0.1},
        [
            {"effort": 0},
            {"max_fan_in": 4, "max_weight": 2},
            {"max_depth": 100},
            {"minimize": "depth"},
            {"tolerance": "5%"},
            {"effort": None, "weights_only": True},
        ],
    )


def _run(format: str = "csv", output: str = "", vectors: Any = None, **options: Any) -> None:
    shown = {name: options.pop(name, False) for name in ("numbers", "count")}
    run = gatesim.load("counter.yaml").timeline(vectors, **options)
    run.save(output) if output else run.write(io.BytesIO(), format, **shown)


def _train(plot: str = "", show: str | None = None, **options: Any) -> None:
    shown = {name: options.pop(name) for name in ("format", "steps", "all") if name in options}
    fit = gatesim.train("points.csv", **options)
    fit.to_dict() if shown.get("format") == "json" else fit.report(**shown)
    if plot:
        fit.plot(plot, show=show)


def _grade(format: str, feedback: str = "") -> None:
    gradebook = gatesim.Assignment.load("hw.yaml").grade(sorted(Path("class").iterdir()))
    gradebook.report(format)
    if feedback:
        gradebook.save_feedback(feedback)


def words_of(options: Options) -> Iterator[str]:
    for name, value in options.items():
        yield f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{wire}={number}" for wire, number in value.items())
        elif isinstance(value, slice):
            yield f"{value.start}:{value.stop}"
        elif value is not True:
            yield str(value)


def _times(bench: Bench, job: Job, added: Options) -> tuple[float, float]:
    """As a command, and as a call in a process that is under way."""
    options = {name: value for name, value in (job.plain | added).items() if value is not None}
    command = bench.gatesim(*job.command.split(), *words_of(options), statuses=(0, 1, 3))
    with chdir(bench.scratch):
        repeat = 2 if command.seconds < 1 else 1
        return command.seconds, bench.time(partial(job.call, **options), repeat)[0]


def measure(bench: Bench) -> None:
    """`GATESIM_JOBS=table,run` keeps to some commands."""
    warnings.simplefilter("ignore", gatesim.GatesimWarning)
    chosen, used, gaps = os.environ.get("GATESIM_JOBS"), set(), {}
    benches = [Bench(bench.scratch / str(scale)) for scale in _SCALES]
    for sized, scale in zip(benches, _SCALES, strict=True):
        sized.scratch.mkdir()
        with chdir(sized.scratch):
            write_inputs(scale)
    for pair in zip(*map(jobs, _SCALES), strict=True):
        command, plain = pair[-1].command, None
        name = command.split()[0]
        used.update((name, key) for added in [pair[0].plain, *pair[0].options] for key in added)
        if chosen and name not in chosen.split(","):
            continue
        for added in zip(*([{}, *job.options] for job in pair), strict=True):
            small, large = map(_times, benches, pair, added)
            plain = plain or large
            shown = {key: value for key, value in added[-1].items() if value is not None}
            title = f"`{' '.join([command, *words_of(shown)])}`"
            gaps[title] = large[0] / plain[0]
            figures = (
                f"{way} {duration(small[k])}, {duration(large[k])} ({large[k] / plain[k]:.3g}×)"
                for k, way in enumerate(("command", "call"))
            )
            bench.report(title, "; ".join(figures))
    for title in sorted(gaps, key=gaps.get, reverse=True)[:_WORST]:
        bench.report(f"a worst gap: {title}", f"{gaps[title]:.3g}× the plain command")
    bench.report("options with no job here", ", ".join(_untimed(used)))


def _untimed(used: set[tuple[str, str]]) -> Iterator[str]:
    context = click.Context(cli)
    for command in cli.list_commands(context):
        for option in cli.get_command(context, command).params:
            name = max(option.opts, key=len).lstrip("-").replace("-", "_")
            is_timed = name in _NO_WORK or (command, name) in used
            if isinstance(option, click.Option) and not is_timed:
                yield f"`{command} --{name.replace('_', '-')}`"

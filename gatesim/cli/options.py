"""Arguments and options that several commands share."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from glob import glob
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gatesim.support.errors import GatesimError
from gatesim.support.numbers import parse_number, parse_value

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from gatesim.api.circuit import Circuit

_Command = TypeVar("_Command", bound=Callable[..., Any])

_STYLE_OF_SUFFIX = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
}


def complete_circuit(
    ctx: click.Context, param: click.Parameter, typed: str
) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    from gatesim.api.circuit import bundled_names

    names = [CompletionItem(name) for name in bundled_names() if name.startswith(typed)]
    return [*names, CompletionItem(typed, type="file")]


def parse_assignments(words: Iterable[str], sequences: bool = False) -> dict[str, Any]:
    """Read words such as `a=1`, `b=0b0011`, `x=-0.5` and `a=1,b=0`, or a sequence, `a=1,1,0`."""
    values: dict[str, Any] = {}
    for word in words:
        for piece in re.split(r",(?=[^,]*=)", word):
            name, _, text = (part.strip() for part in piece.rpartition("="))
            if not name:
                raise GatesimError(
                    f"'{piece}' is not NAME=VALUE", help="write it like a=1, with no spaces"
                )
            if name in values:
                raise GatesimError(f"'{name}' is given twice", help="give it one value")
            if sequences and "," in text.rstrip(","):
                texts = text.rstrip(",").split(",")
                values[name] = [parse_value(name, value.strip()) for value in texts]
            else:
                values[name] = parse_value(name, text.rstrip(","))
    return values


def parse_amount(text: str, option: str) -> int:
    """A whole number, also as `1_000`, `1e6` or `2^20`."""
    if power := re.fullmatch(r"([0-9]{1,4})(?:\^|\*\*)([0-9]{1,5})", text.strip()):
        return int(int(power[1]) ** int(power[2]))
    if re.fullmatch(r"[0-9][0-9_]*(\.[0-9]+)?([eE]\+?[0-9]+)?", text.strip()):
        number = parse_number(text.replace("_", ""))
        if isinstance(number, int):
            return number
    advice = "write a whole number from 0 up, like 1000, 1e6 or 2^20"
    raise GatesimError(f"'{text}' is not a number of rows for {option}", help=advice)


def amount(ctx: click.Context, option: click.Parameter, text: str | None) -> int | None:
    return None if text is None else parse_amount(text, option.opts[0])


def seconds(ctx: click.Context, param: click.Parameter, limit: float | None) -> float | None:
    if limit is not None and not limit > 0:
        raise click.BadParameter("give more than 0 seconds, or inf for no limit")
    return limit


def expanded(words: Iterable[str]) -> list[str]:
    """The files that wildcards stand for. On Windows the shell leaves that to the program."""
    found = ([word] if os.path.lexists(word) else sorted(glob(word)) or [word] for word in words)
    return [file for files in found for file in files]


def checked_seed(seed: int | None, random: int | None) -> int:
    if seed is not None and random is None:
        raise GatesimError("--seed has no effect without --random", help="add --random N")
    return seed or 0


def style_of(path: str | None, styles: Sequence[str] = (), pictures: Sequence[str] = ()) -> str:
    """The format that the extension after `-o` asks for, where no `--format` chooses.

    A command may write only some `styles`, and may also take the extensions of `pictures`.
    """
    suffix = os.path.splitext(path or "")[1].lower() or ".txt"
    known = [each for each, style in _STYLE_OF_SUFFIX.items() if not styles or style in styles]
    if suffix not in known:
        advice = f"end its name with one of {', '.join([*known, *pictures])}, or add --format"
        raise GatesimError(f"cannot tell which format '{path}' is to have", help=advice)
    return _STYLE_OF_SUFFIX[suffix]


circuit_argument = click.argument("circuit", required=False, shell_complete=complete_circuit)
expression_option = click.option(
    "-e", "--expression", metavar="EXPR", help="Take the circuit from an expression, like 'a ^ b'."
)
output_option = click.option(
    "-o", "--output", metavar="FILE", type=click.Path(), help="Write the result to this file."
)
start_option = click.option(
    "--start",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda ctx, param, words: parse_assignments(words),
    help="Set a delay's value at tick 0. May be repeated.",
)
timeout_option = partial(click.option, "--timeout", type=float, metavar="SECONDS")
seed_option = click.option("--seed", type=int, help="The seed for --random.  [default: 0]")
activation_option = click.option(
    "--activation",
    type=click.Choice(["step", "sigmoid", "tanh", "relu", "linear"], case_sensitive=False),
    help="Read each step gate as this kind of unit, with the same numbers.",
)


def param_option(command: _Command) -> _Command:
    """`--param` and `--top`, which reach the command together as the keywords of `load`."""

    def with_top(ctx: click.Context, _: click.Parameter, words: Sequence[str]) -> dict[str, Any]:
        top = ctx.meta.get("top")
        return parse_assignments(words) | ({} if top is None else {"top": top})

    top_option = click.option(
        "--top",
        metavar="NAME",
        is_eager=True,
        expose_value=False,
        callback=lambda ctx, param, name: ctx.meta.update(top=name),
        help="The top module of a Verilog file.",
    )
    return click.option(
        "--param",
        "params",
        multiple=True,
        metavar="NAME=N",
        callback=with_top,
        help="Set one of the circuit's params. May be repeated.",
    )(top_option(command))


def rule_options(command: _Command) -> _Command:
    """The rules of `check`, which reach the command together as `rules`, a `RuleKeywords`."""

    def gather(ctx: click.Context, option: click.Parameter, value: object) -> None:
        ctx.params.setdefault("rules", {})[option.name] = value

    rule, count = partial(click.option, expose_value=False, callback=gather), click.IntRange(0)
    ready_made = "stock gates, Boolean operators, == and !=, TABLE, train: and bundled circuits"
    rules = [
        rule("--max-gates", type=count, metavar="N", help="Allow N perceptrons."),
        rule("--max-depth", type=count, metavar="N", help="Allow N on any path."),
        rule("--max-weight", metavar="W", help="Allow weights of ±W."),
        rule("--layered", is_flag=True, help="Each gate may read only the layer before it."),
        rule("--layers", metavar="N,N,...", help="Layered, with these gates in each layer."),
        rule("--only", metavar="KINDS", help="Allow only these kinds of gate, such as NAND."),
        rule("--from-scratch", is_flag=True, help=f"Forbid {ready_made}."),
    ]
    for option in reversed(rules):
        command = option(command)
    return command


def format_option(*choices: str, default: str | None = "text") -> Callable[[_Command], _Command]:
    return click.option(
        "--format",
        "style",
        type=click.Choice(choices, case_sensitive=False),
        default=default,
        help="How to print the result.",
    )


def open_circuit(circuit: str | None, expression: str | None, params: Mapping[str, int]) -> Circuit:
    """The circuit that CIRCUIT or `-e` names."""
    from gatesim.api.circuit import load, parse

    if circuit is not None and expression is None:
        # Freeing a large netlist takes a tenth as long as reading it. `main` never frees a cycle.
        cycle: list[object] = [loaded := load(circuit, **params)]
        cycle.append(cycle)
        return loaded
    if expression is not None and circuit is None:
        return parse(expression, None, **params)
    raise GatesimError(
        "no circuit was given" if circuit is None else "both a circuit and -e were given",
        help="give one of a file, a bundled name such as xor, or -e 'a & b'",
    )


def open_with_values(
    words: Sequence[str], expression: str | None, params: Mapping[str, int], sequences: bool = False
) -> tuple[Circuit, dict[str, Any]]:
    """Read `CIRCUIT a=1 b=0`, where `-e` may stand in for CIRCUIT."""
    if expression is None and words and re.search(r"^[^=]*$|\.[A-Za-z]+$", words[0]):
        return open_circuit(words[0], None, params), parse_assignments(words[1:], sequences)
    return open_circuit(None, expression, params), parse_assignments(words, sequences)

"""How to train: one reading of the options, whether they come as text or as Python values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any, NamedTuple

from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError, counted, listed, suggest
from gatesim.support.numbers import Number, as_doubles, exact, simplest

METHOD_NAMES = ("perceptron", "hebb", "delta", "sigmoid", "margin", "exact")

_FLAGS = {"true": True, "yes": True, "on": True, "1": True}
_FLAGS |= {"false": False, "no": False, "off": False, "0": False}


class Ties(StrEnum):
    """What the perceptron rule makes of a sum of exactly 0."""

    WRONG = "wrong"
    OFF = "off"
    ON = "on"

    @property
    def output(self) -> int:
        """As −1 or +1, or as 0, which is no row's target."""
        return {Ties.WRONG: 0, Ties.OFF: -1, Ties.ON: 1}[self]


class Loss(StrEnum):
    LOG = "log"
    SQUARED = "squared"


@dataclass(frozen=True)
class Settings:
    """None leaves an option to the method."""

    method: str = "perceptron"
    rate: Number | None = None
    epochs: int | None = None
    init: tuple[Number, ...] | None = None
    seed: int | None = None
    ties: Ties = Ties.WRONG
    fixed_bias: bool = False
    bipolar: bool = False

    def start(self, width: int) -> list[Number]:
        """The starting weights and bias: `init`, or hundredths drawn with `seed`, or zeros."""
        if self.init is not None:
            if len(self.init) != width + 1:
                raise GatesimError(
                    f"init has {counted(len(self.init), 'number')}, but the gate needs {width + 1}",
                    help=f"give {counted(width, 'weight')} and then the bias, with commas between",
                )
            return list(self.init)
        if self.seed is None:
            return [0] * (width + 1)
        from random import Random

        # Of Random's methods, only `random` is promised to be the same in every release.
        draw = Random(self.seed).random
        return [simplest(Fraction(int(201 * draw()) - 100, 100)) for _ in range(width + 1)]


def read_settings(given: Mapping[str, object]) -> Settings:
    """None stands for an option that was not given."""
    values: dict[str, Any] = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        if name not in _READERS:
            advice = suggest(name, _READERS, f"the settings are {listed(_READERS)}")
            raise GatesimError(f"training has no setting '{key}'", help=advice)
        if value is not None:
            values[name] = _READERS[name](name, value)
    return Settings(**values)


def _choice(name: str, value: object, choices: Iterable[str]) -> str:
    word = str(value).strip().lower()
    if word not in choices:
        advice = suggest(word, choices, f"choose from {listed(choices)}")
        raise GatesimError(f"{name} cannot be '{value}'", help=advice)
    return word


def _number(name: str, value: object) -> Number:
    try:
        return exact(value)
    except GatesimError as error:
        raise GatesimError(f"{name}: {error.message}", help=error.help) from None


def _positive(name: str, value: object) -> Number:
    if (rate := _number(name, value)) <= 0:
        raise GatesimError(f"{name} must be above 0", help="try 1 or 0.1")
    return rate


def _count(name: str, value: object) -> int:
    count = _number(name, value)
    if not isinstance(count, int) or count < 0:
        raise GatesimError(f"{name} must be a whole number, 0 or more", help="try 10")
    return count


def _numbers(name: str, value: object) -> tuple[Number, ...]:
    if isinstance(value, str):
        value = re.split(r"\s*,\s*|(?<![/\s])\s+(?![/\s])", value.strip("[]() \t"))
    return tuple(_number(name, x) for x in (value if isinstance(value, Iterable) else [value]))


def _flag(name: str, value: object) -> bool:
    return value if isinstance(value, bool) else _FLAGS[_choice(name, value, _FLAGS)]


_READERS: dict[str, Callable[[str, object], object]] = {
    "method": lambda name, value: _choice(name, value, METHOD_NAMES),
    "rate": _positive,
    "epochs": _count,
    "init": _numbers,
    "seed": _count,
    "ties": lambda name, value: Ties(_choice(name, value, list(Ties))),
    "fixed_bias": _flag,
    "bipolar": _flag,
}


class NetworkSettings(NamedTuple):
    """What a network has beyond `Settings`. None leaves an option to the wiring and its targets."""

    hidden: tuple[int, ...]
    effort: float | None
    activation: Activation | None
    loss: Loss | None
    batch: int | None


def read_network_settings(
    settings: Settings,
    hidden: int | str | Iterable[int] | None,
    effort: float | str | None,
    activation: str | None,
    loss: str | None,
    batch: int | str | None,
) -> NetworkSettings:
    """With a rate and epochs they are for backpropagation, and with neither for the search."""
    for name in ("method", "init", "ties"):
        if getattr(settings, name) != getattr(Settings, name):
            raise GatesimError(
                f"--{name} is for one gate, and not for a network",
                help="leave it out; a network takes its start and its ties: from its --circuit",
            )
    network = NetworkSettings(
        () if hidden is None else _widths(hidden),
        None if effort is None else as_doubles(_positive("effort", effort)),
        None if activation is None else Activation.named(activation),
        None if loss is None else Loss(_choice("loss", loss, list(Loss))),
        None if batch in (None, "all") else _count("batch", batch),
    )
    if settings.rate is None and settings.epochs is None:
        asked = {
            "activation": network.activation not in (None, Activation.STEP),
            "loss": loss is not None,
            "batch": batch is not None,
            "fixed-bias": settings.fixed_bias,
        }
        for name, is_asked in asked.items():
            if is_asked:
                advice = "add both, as in --rate 0.5 --epochs 1000, or leave it out for step gates"
                message = f"--{name} is for backpropagation, which needs --rate and --epochs"
                raise GatesimError(message, help=advice)
    elif settings.rate is None or settings.epochs is None:
        raise GatesimError(
            "backpropagation needs both --rate and --epochs",
            help="give both, as in --rate 0.5 --epochs 1000, or neither to search for step gates",
        )
    elif network.activation is Activation.STEP:
        advice = "choose a smooth activation, or leave out --rate and --epochs for step gates"
        raise GatesimError("a step has no slope for backpropagation to follow", help=advice)
    elif network.batch == 0:
        raise GatesimError("a batch needs at least one row", help="leave it out for all the rows")
    elif effort is not None:
        raise GatesimError("backpropagation takes no --effort", help="raise --epochs instead")
    return network


def _widths(hidden: object) -> tuple[int, ...]:
    if isinstance(hidden, str):
        hidden = re.split(r"\s*,\s*|\s+", hidden.strip("[](), \t"))
    words = [str(word) for word in (hidden if isinstance(hidden, Iterable) else [hidden])]
    for word in words:
        if not re.fullmatch(r"0*[1-9][0-9]{0,17}", word):
            raise GatesimError(
                f"a hidden layer cannot have '{word[:40]}' gates",
                help="give each layer's width, 1 or more, as in --hidden 2 or --hidden 4,3",
            )
    return tuple(map(int, words))

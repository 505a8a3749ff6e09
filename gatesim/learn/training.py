"""One gate's training, with the check of its result."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from gatesim.learn import exact, margin, rule, sigmoid
from gatesim.learn.dataset import Rows
from gatesim.learn.settings import Settings
from gatesim.learn.task import Ending, Result, Task
from gatesim.model.progress import ignore_progress

_METHODS = {
    "perceptron": rule.learn,
    "sigmoid": sigmoid.learn,
    "margin": margin.learn,
    "exact": exact.learn,
}


class Training:
    """Runs a task's method. Whatever it believes, `wrong` comes from the stored gate."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._found = _METHODS[task.settings.method](task)
        task.progress = ignore_progress

    @property
    def is_stand_in(self) -> bool:
        """Whether the method found that no gate exists, so that `result` is the rule's best try."""
        return self._found is None

    @cached_property
    def result(self) -> Result:
        if self._found:
            return self._found
        attempt = Task(self.task.data, Settings())
        attempt.separation = self.task.separation
        tried = rule.learn(attempt)
        return replace(tried, ending=Ending.NOT_SEPARABLE, epochs=None, updates=None)

    @cached_property
    def wrong(self) -> Rows:
        return self.task.data.missed_by(self.result.gate)

    @property
    def is_right(self) -> bool:
        return not self.is_stand_in and not len(self.wrong)

    @property
    def is_separable(self) -> bool:
        return self.is_right or self.task.is_separable

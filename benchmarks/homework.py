"""`gatesim grade` on a large class, whose answers all differ."""

from __future__ import annotations

import json
from random import Random

from benchmarks.harness import ROOT, Bench

STUDENTS = 300
WIDE_PROBLEM = """\
  more:
    inputs: a[4], b[4]
    outputs: [y]
    against: a > b
    points: 5
"""

# A student scales each {k} by a number of their own. A {slip} is 0 in a right answer.
ANSWERS = {
    "xor": """\
inputs: [a, b]
outputs: [y]
gates:
  both: {{weights: {{a: {k}, b: {k}}}, threshold: 2*{k} + {slip}}}
  y: a + b - 2*both >= 1
""",
    "adder": """\
inputs: [a, b]
outputs: [sum, carry]
gates:
  carry: {k}*a + {k}*b >= 2*{k}
  sum: a + b - 2*carry >= 1 + {slip}
""",
    "wedge": """\
inputs: [x1, x2]
real: [x1, x2]
outputs: [inside]
gates:
  right: {k}*x1 >= {k}
  above: x2 >= 0
  below: {k}*x1 + {k}*x2 <= 4*{k} + {slip}
  inside: right + above + below >= 3
""",
    "rising": """\
inputs: [x]
outputs: [y]
gates:
  before: DELAY(x)
  y: {k}*x - {k}*before >= {k} + {slip}
""",
    "more": """\
inputs: a[4], b[4]
outputs: [y]
gates:
  y: {k}*a - {k}*b >= {k} + {slip}
""",
}


def measure(bench: Bench) -> None:
    random, wrong = Random(0), 0
    for student in range(1, STUDENTS + 1):
        folder = bench.scratch / "class" / f"student{student}"
        folder.mkdir(parents=True)
        for name, answer in ANSWERS.items():
            slip = int(random.random() < 1 / 3)
            (folder / f"{name}.yaml").write_text(answer.format(k=student, slip=slip))
            wrong += slip
    assignment = (ROOT / "examples" / "homework" / "hw3.yaml").read_text() + WIDE_PROBLEM
    for level in ("rows", "repairs"):
        text = assignment.replace("feedback: rows", f"feedback: {level}")
        (bench.scratch / "hw.yaml").write_text(text)
        run = bench.gatesim("grade", "hw.yaml", "class/*", "--format", "json", "--feedback", "back")
        marks = [mark for row in json.loads(run.stdout) for mark in row["problems"].values()]
        assert sum(mark["verdict"] != "holds" for mark in marks) == wrong
        job = f"{STUDENTS} students, {len(ANSWERS)} problems, a third wrong, `feedback: {level}`"
        bench.within(job, run.seconds, 10)

"""A random tree of updates, branches and loops.

Each statement has a seed of its own: dropping one leaves the others as they were.
"""

import math
import random
from collections.abc import Callable, Set

from arithmetic import Arithmetic
from emitter import F32, I32, Variable

MAX_DEPTH = 3

Position = tuple[int, ...]


class Body(Arithmetic):
    """The statement tree of a kernel or helper."""

    # The chances that a statement is a branch or loop, and that it is one of the extras.
    nest_chance, extra_chance = 0.06, 0.1
    # Divides the number of statements in a branch or loop.
    brevity = 1

    def __init__(self, rng: random.Random, dropped: Set[Position]) -> None:
        super().__init__(rng)
        self.dropped = dropped
        self.paths: list[Position] = []
        self.writable: list[Variable] = []
        self.diverged = False
        self.all_lanes = False
        self.extras: list[Callable[[], None]] = []

    def assign(self, kind: str, value: str) -> None:
        """Folds a value into some variable of its type."""
        target = self.rng.choice([v for v in self.writable if v[0] == kind])
        old = self.values[target]
        self.values[target] = (self.let(f"add i32 {value}, {old}") if kind == I32
                               else self.float_op("fsub", kind, value, old))

    def statements(self, count: int, parent: Position) -> None:
        outer = self.rng
        for index in range(count):
            path = (*parent, index)
            self.rng = random.Random(outer.getrandbits(32))
            if path not in self.dropped:
                self.paths.append(path)
                self.statement(path)
        self.rng = outer

    def statement(self, path: Position) -> None:
        depth = len(path) // 2
        draw = self.rng.random() * (1 + depth)
        if draw < self.nest_chance and depth < MAX_DEPTH:
            self.nested(self.branch if draw < self.nest_chance / 2 else self.loop, path)
        elif self.extras and self.rng.random() < self.extra_chance:
            self.rng.choice(self.extras)()
        else:
            target = self.rng.choice(self.writable)
            self.values[target] = self.update(target[0], self.values[target])

    def nested(self, construct: Callable[[Position, bool], None], path: Position) -> None:
        saved = self.writable, self.diverged
        uniform = I32 in self.uniforms and self.rng.random() < 0.45
        chosen = self.rng.sample(self.writable, min(len(self.writable), self.rng.randint(2, 8)))
        self.writable = sorted({(F32, 0), (I32, 0), *chosen})
        self.diverged |= not uniform
        construct(path, uniform)
        self.writable, self.diverged = saved

    def branch(self, path: Position, uniform: bool) -> None:
        sides, join = [self.fresh("then"), self.fresh("else")], self.fresh("join")
        self.do(f"br i1 {self.condition(uniform)}, label %{sides[0]}, label %{sides[1]}")
        before, ends = self.values, []
        for side, count in enumerate([self.rng.randint(2, 9), self.rng.choice([0, 0, 3, 7])]):
            self.values = dict(before)
            self.start(sides[side])
            self.statements(math.ceil(count / self.brevity), (*path, side))
            self.do(f"br label %{join}")
            ends.append((self.block, self.values))
        self.start(join)
        self.values = dict(before)
        for variable in self.writable:
            if any(values[variable] != before[variable] for _, values in ends):
                inputs = ", ".join(f"[{values[variable]}, %{block}]" for block, values in ends)
                self.values[variable] = self.let(f"phi {variable[0]} {inputs}")

    def loop(self, path: Position, uniform: bool) -> None:
        source = self.rng.choice(self.uniforms[I32]) if uniform else self.variable(I32)
        last = self.let(f"and i32 {source}, 3")
        head, done, counter = self.fresh("loop"), self.fresh("done"), self.fresh("%i")
        self.do(f"br label %{head}")
        before, entry = dict(self.values), self.block
        self.start(head)
        position = len(self.lines)
        phis = {variable: self.fresh("%p") for variable in self.writable}
        self.values.update(phis)
        self.statements(math.ceil(self.rng.randint(4, 20) / self.brevity), (*path, 0))
        following = self.let(f"add i32 {counter}, 1")
        again = self.let(f"icmp ult i32 {counter}, {last}")
        self.do(f"br i1 {again}, label %{head}, label %{done}")
        self.lines[position:position] = [
            f"  {counter} = phi i32 [0, %{entry}], [{following}, %{self.block}]",
            *(f"  {name} = phi {v[0]} [{before[v]}, %{entry}], [{self.values[v]}, %{self.block}]"
              for v, name in phis.items()),
        ]
        self.start(done)

    def exchange_lanes(self) -> None:
        moved = self.cross_lane(self.all_lanes and not self.diverged)
        kind = self.rng.choice([I32, F32])
        self.assign(kind, self.from_bits(kind, moved))

"""Random updates of one variable, which keep floats finite and integers varied."""

from collections.abc import Callable

from emitter import F16, F32, F64, I32, I64, V2F16, V4F32, Emitter


class Arithmetic(Emitter):
    """Each method returns the new value of a variable."""

    def update(self, kind: str, old: str) -> str:
        draw = self.rng.random()
        if draw < 0.08:
            changed = self.update(kind, old)
            test = self.condition(uniform=I32 in self.uniforms and draw < 0.01)
            return self.let(f"select i1 {test}, {kind} {changed}, {kind} {self.operand(kind)}")
        if kind in (I32, I64):
            return self.special_integer(old) if kind == I32 and draw < 0.2 else self.integer(
                kind, old)
        if kind == F32 and draw < 0.22:
            return self.special_float(old)
        if kind == V4F32 and draw < 0.3:
            lanes = ", ".join(f"i32 {i}" for i in self.rng.sample(range(8), 4))
            mixed = self.let(f"shufflevector {kind} {old}, {kind} {self.variable(kind)}, "
                             f"<4 x i32> <{lanes}>")
            return self.let(f"fsub {kind} {mixed}, {old}")
        return self.floating(kind, old)

    def floating(self, kind: str, old: str) -> str:
        name = self.rng.choices(["fma", "fmuladd", "fmul", "fadd", "fsub", "minnum", "maxnum"],
                                [8, 2, 5, 4, 4, 1, 1])[0]
        if name in ("fma", "fmuladd"):
            return self.overloaded(kind, name, *self.with_others(kind, old, 2))
        a, b = self.with_others(kind, old, 1)
        if name in ("minnum", "maxnum"):
            return self.overloaded(kind, name, a, b)
        return self.float_op(name, kind, a, b)

    def integer(self, kind: str, old: str) -> str:
        name = self.rng.choices(["add", "sub", "xor", "mul", "and", "shl", "lshr"],
                                [8, 2, 2, 1, 4, 4, 1])[0]
        a, b = self.with_others(kind, old, 1)
        if name in ("shl", "lshr"):
            fixed = self.rng.random() < 0.7
            b = str(self.rng.randrange(1, 12)) if fixed else self.let(f"and {kind} {b}, 15")
        result = self.let(f"{name} {kind} {a}, {b}")
        # These lose bits; folding the old value back in keeps the variable from dying out.
        loses_bits = name in ("mul", "and", "shl", "lshr")
        return self.let(f"xor {kind} {result}, {old}") if loses_bits else result

    def special_integer(self, old: str) -> str:
        other, number = self.variable(I32), self.variable(F32)
        choices: list[Callable[[], str]] = [
            lambda: self.let(f"bitcast float {number} to i32"),
            lambda: self.intrinsic(I32, "fptosi.sat.i32.f32", (F32, number)),
            lambda: self.overloaded(I32, "fshl", other, other, str(self.rng.randrange(32))),
            lambda: self.overloaded(I32, "umin", other, self.operand(I32)),
            lambda: self.overloaded(I32, "ctpop", other),
            lambda: self.let(f"zext i1 {self.condition()} to i32"),
            lambda: self.let(f"urem i32 {other}, {self.rng.choice([3, 10, 1000])}"),
        ]
        return self.let(f"add i32 {old}, {self.rng.choice(choices)()}")

    def special_float(self, old: str) -> str:
        if any(kind == V2F16 for kind, _ in self.values) and self.rng.random() < 0.6:
            return self.dot2(old)
        other = self.variable(F32)

        def above_one() -> str:
            return self.overloaded(F32, "fma", other, other, "1.0")

        def narrowed() -> str:
            kind = self.rng.choice([k for k, _ in self.values if k in (F32, F16, F64, V4F32)])
            value = self.variable(kind)
            if kind == V4F32:
                return self.let(f"extractelement {kind} {value}, i32 {self.rng.randrange(4)}")
            cast = {F16: "fpext", F64: "fptrunc"}.get(kind)
            return self.let(f"{cast} {kind} {value} to float") if cast else value

        choices: list[Callable[[], str]] = [
            narrowed,
            narrowed,
            lambda: self.overloaded(F32, "amdgcn.rsq", above_one()),
            lambda: self.overloaded(F32, "amdgcn.rcp", above_one()),
            lambda: self.overloaded(F32, "amdgcn.fract", other),
            lambda: self.overloaded(F32, "amdgcn.fmed3", other, "-1.0", "2.0"),
            lambda: self.let(f"fdiv float {self.operand(F32)}, {above_one()}"),
            lambda: self.intrinsic(F32, "amdgcn.fmul.legacy", (F32, other),
                                   (F32, self.operand(F32))),
            lambda: self.from_bits(F32, self.variable(I32)),
        ]
        return self.let(f"fsub float {self.rng.choice(choices)()}, {old}")

    def dot2(self, old: str) -> str:
        a, b = self.variable(V2F16), self.operand(V2F16)
        clamp = ("i1", "true" if self.rng.random() < 0.05 else "false")
        if self.rng.random() < 0.6:
            return self.intrinsic(F32, "amdgcn.fdot2", (V2F16, a), (V2F16, b), (F32, old), clamp)
        kind = "<2 x bfloat>"
        a = self.let(f"bitcast {V2F16} {a} to {kind}")
        if b.startswith("splat"):
            b = self.rng.choice(["splat (bfloat 1.0)", "<bfloat 0.5, bfloat 0.0>",
                                 "<bfloat 0.75, bfloat -2.0>"])
        else:
            b = self.let(f"bitcast {V2F16} {b} to {kind}")
        return self.intrinsic(F32, "amdgcn.fdot2.f32.bf16", (kind, a), (kind, b), (F32, old), clamp)

    def cross_lane(self, all_lanes: bool) -> str:
        """An i32. Lanes that may be switched off are never read."""
        value, rng = (I32, self.variable(I32)), self.rng
        no, zero = ("i1", "false"), (I32, "0")

        def dpp(source: tuple[str, str]) -> str:
            control = rng.choice([0xB1, 0x1B, 0x101, 0x111, 0x114, 0x123, 0x140, 0x153, 0x161])
            return self.intrinsic(I32, "amdgcn.update.dpp.i32", (I32, self.operand(I32)), source,
                                  (I32, str(control)), (I32, "15"), (I32, "15"),
                                  ("i1", rng.choice(["true", "false"])))

        def whole_wave() -> str:
            filled = self.overloaded(I32, "amdgcn.set.inactive", value[1], "0")
            moved = self.intrinsic(I32, "amdgcn.update.dpp.i32", zero, (I32, filled),
                                   (I32, "273"), (I32, "15"), (I32, "15"), no)
            return self.overloaded(I32, "amdgcn.strict.wwm", self.let(f"add i32 {filled}, {moved}"))

        def ballot() -> str:
            kind = f"i{self.wave_size}"
            mask = self.intrinsic(kind, f"amdgcn.ballot.{kind}", ("i1", self.condition()))
            return mask if kind == I32 else self.let(f"trunc i64 {mask} to i32")

        choices: list[Callable[[], str]] = [
            ballot,
            lambda: self.intrinsic(I32, "amdgcn.readfirstlane.i32", value),
            lambda: self.intrinsic(I32, "amdgcn.mbcnt.lo", value, zero),
            lambda: dpp(value),
            lambda: dpp(value),
            whole_wave,
        ]
        if all_lanes:
            choices += [
                lambda: self.intrinsic(I32, "amdgcn.readlane.i32", value,
                                       (I32, str(rng.randrange(32)))),
                lambda: self.intrinsic(I32, "amdgcn.ds.bpermute",
                                       (I32, self.let(f"and i32 {value[1]}, 124")), value),
                lambda: self.intrinsic(I32, "amdgcn.permlanex16.i32", value, value,
                                       (I32, "1985229328"), (I32, "-19088744"), no, no),
            ]
        return rng.choice(choices)()

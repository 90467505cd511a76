"""The ways in which random kernels are compiled, and how a soak spreads over them."""

import random
from dataclasses import dataclass

CLANG_19_CHIPS = ["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152"]
CHIPS = [*CLANG_19_CHIPS, "gfx1153", "gfx11-generic"]
# llc takes the kernels as they are, opt optimises them first, and cc is tandem cc with clang.
ROUTES = ["llc", "opt", "cc"]
WAVE64 = "-mattr=+wavefrontsize64"


@dataclass(frozen=True)
class Configuration:
    route: str
    mcpu: str
    level: str
    # For both sides' llc.
    flags: tuple[str, ...]
    options: str
    input_seed: int = 1

    def __str__(self) -> str:
        return " ".join([self.route, self.mcpu, f"-O{self.level}", *self.flags, self.options])

    @property
    def wave_size(self) -> int:
        return 64 if any("+wavefrontsize64" in flag for flag in self.flags) else 32


def soak_configuration(seed: int, module: int) -> Configuration:
    """Chips and routes take turns, so that a short run sees all. The rest is drawn."""
    rng = random.Random(f"{seed} module {module}")
    route = ["llc", "opt", "cc", "opt"][module % 4]
    level = rng.choices("0123", [1, 4, 6, 14])[0]
    chances = {("-fp-contract=fast",): 0.3, (WAVE64,): 0.15, ("-mattr=-real-true16",): 0.3,
               ("-global-isel", "-global-isel-abort=0"): 0.04}
    flags = tuple(flag for words, chance in chances.items() for flag in words * (
        route != "cc" and rng.random() < chance))
    wave = "keep" if WAVE64 in flags else rng.choices(["keep", "auto", "64"], [6, 1, 2])[0]
    # Without the search, no step is undone for being modelled slower.
    search = rng.choices(["none", "quick", "full"], [32, 17, 1])[0]
    chip = CHIPS[module % len(CHIPS)]
    if route == "cc" and chip not in CLANG_19_CHIPS:
        chip = rng.choice(CLANG_19_CHIPS)
    return Configuration(route, chip, level, flags, f"wave={wave},search={search}", module + 1)

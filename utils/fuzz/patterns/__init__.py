"""The code that Tandem's steps and rules look for, and near misses of it, by family."""

from collections.abc import Callable

from pattern_builder import PatternBuilder
from patterns import addresses, byte_lanes, floats, integers, lds, loads, loops, shuffles, wmma

PATTERNS: dict[str, list[Callable[[PatternBuilder], None]]] = {
    "loads": [loads.guarded_loads, loads.guarded_loads, loads.aliasing_accesses],
    "loops": [loops.counted_loop, loops.counted_loop, loops.strided_loop],
    "addresses": [addresses.far_accesses, addresses.walk_rows],
    "lds": [lds.filter_taps, lds.filter_taps, lds.hoisted_taps, lds.tile_product, lds.tile_product],
    "integers": [integers.ranged_arithmetic, integers.ranged_arithmetic, integers.divisions,
                 integers.constant_division],
    "bytes": [byte_lanes.dot_product, byte_lanes.lanewise, byte_lanes.look_up,
              byte_lanes.to_floats],
    "floats": [floats.mixed_precision, floats.mixed_precision, floats.split_products,
               floats.powers, floats.powers, floats.needless_double],
    "shuffles": [shuffles.shuffle, shuffles.reduction],
    "wmma": [wmma.matrix_product],
}

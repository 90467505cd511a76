//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The chip table. Sources: LLVM's AMDGPU feature lists; ROCm/aotriton issue
/// 183 for the fault after DPP on gfx1150.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Chip.h"

using namespace llvm;
using namespace tandem;

// clang-format off
static constexpr Chip Chips[] = {
    // name           large  trans  dpp    3.5    generic APU    Infinity Cache
    {"gfx1100",       true,  true,  false, false, false,  false, true},
    {"gfx1101",       true,  true,  false, false, false,  false, true},
    {"gfx1102",       false, true,  false, false, false,  false, true},
    {"gfx1103",       false, true,  false, false, false,  true,  false},
    {"gfx1150",       false, false, true,  true,  false,  true,  false},
    {"gfx1151",       true,  false, false, true,  false,  true,  true},
    {"gfx1152",       false, false, false, true,  false,  true,  false},
    {"gfx1153",       false, false, false, true,  false,  true,  false},
    {"gfx1154",       false, false, false, true,  false,  true,  false},
    {"gfx11-generic", false, true,  true,  false, true,   false, true},
};
// clang-format on

ArrayRef<Chip> tandem::allChips() { return Chips; }

const Chip *tandem::findChip(StringRef Name) {
  for (const Chip &C : Chips)
    if (C.Name == Name)
      return &C;
  return nullptr;
}

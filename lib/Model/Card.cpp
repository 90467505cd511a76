//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The figures are nominal specifications, most of which were not checked
/// against a source. The Radeon 8060S's bandwidths (FLASH) and loaded clock
/// (HALO) are measured; docs/calibration.md names those sources. Integrated
/// GPUs are taken to have their usual memory.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Card.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

// clang-format off
static constexpr Card Cards[] = {
    // name          chip       CUs arrays  clock loaded L2  Infinity Cache DRAM
    {"RX 7900 XTX",  "gfx1100", 96, 12,     2500, 2500,  6,  96, 2304,      960},
    {"RX 7900 XT",   "gfx1100", 84, 12,     2400, 2400,  6,  80, 1920,      800},
    {"RX 7900 GRE",  "gfx1100", 80, 12,     2245, 2245,  6,  64, 1536,      576},
    {"PRO W7900",    "gfx1100", 96, 12,     2495, 2495,  6,  96, 2304,      864},
    {"PRO W7800",    "gfx1100", 70, 10,     2500, 2500,  6,  64, 1536,      576},
    {"RX 7800 XT",   "gfx1101", 60, 6,      2430, 2430,  4,  64, 1536,      624},
    {"RX 7700 XT",   "gfx1101", 54, 6,      2544, 2544,  4,  48, 1152,      432},
    {"RX 7600 XT",   "gfx1102", 32, 4,      2755, 2755,  2,  32, 512,       288},
    {"RX 7600",      "gfx1102", 32, 4,      2655, 2655,  2,  32, 512,       288},
    {"Radeon 780M",  "gfx1103", 12, 2,      2700, 2700,  2,  0,  0,         90},
    {"Radeon 760M",  "gfx1103", 8,  2,      2600, 2600,  2,  0,  0,         90},
    {"Radeon 890M",  "gfx1150", 16, 2,      2900, 2900,  2,  0,  0,         120},
    {"Radeon 8060S", "gfx1151", 40, 4,      2900, 2622,  2,  32, 278,       240},
    {"Radeon 8050S", "gfx1151", 32, 4,      2800, 2622,  2,  32, 278,       240},
    {"Radeon 860M",  "gfx1152", 8,  1,      3000, 3000,  1,  0,  0,         120},
    {"Radeon 840M",  "gfx1153", 4,  1,      2900, 2900,  1,  0,  0,         120},
};
// clang-format on

ArrayRef<Card> tandem::allCards() { return Cards; }

static std::string modelNumber(StringRef Name) {
  std::string Letters = Name.lower();
  erase_if(Letters, [](char C) { return !isAlnum(C); });
  StringRef Rest = Letters;
  for (StringRef Brand : {"amd", "radeon", "rx", "pro"})
    Rest.consume_front(Brand);
  return Rest.str();
}

const Card *tandem::findCard(StringRef Name) {
  for (const Card &C : Cards)
    if (modelNumber(C.Name) == modelNumber(Name))
      return &C;
  return nullptr;
}

const Card &tandem::defaultCard(const Chip &C) {
  for (const Card &Each : Cards)
    if (Each.ChipName == C.Name)
      return Each;
  return C.IsIntegrated ? ArrayRef(Cards).back() : Cards[0];
}

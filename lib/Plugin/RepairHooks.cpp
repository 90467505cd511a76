//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the passes that repair LLVM's miscompiles.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Repair/Repairs.h"

using namespace llvm;
using namespace tandem;

// At load time, because llc looks up -run-pass before it builds a pipeline.
static const ArrayRef<RepairPlace> Places = repairPlaces();

void tandem::addRepairPasses(const Backend &B) {
  for (const RepairPlace &Place : Places) {
    if (Place.Side == RepairPlace::Before)
      insertBefore(B, Place.StockPass, Place.PassId);
    else
      insertAfter(B, Place.StockPass, Place.PassId);
  }
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registers each row of Repairs.def as a pass.
//===----------------------------------------------------------------------===//

#include "tandem/Repair/Repairs.h"
#include "Repair.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"

using namespace llvm;
using namespace tandem;

/// Each factory gets an instance of this template, and so a pass ID of its own.
template <Pass *(*Factory)(char &)>
static const void *registerRepair(StringRef Name) {
  static char ID = 0;
  static const PassInfo Info(
      Name, Name, &ID, [] { return Factory(ID); }, /*isCFGOnly=*/false,
      /*is_analysis=*/false);
  PassRegistry::getPassRegistry()->registerPass(Info);
  return &ID;
}

ArrayRef<RepairPlace> tandem::repairPlaces() {
  static const RepairPlace Places[] = {
#define REPAIR(Name, Factory, Side, StockPass)                                 \
  {registerRepair<Factory>(Name), RepairPlace::Side, StockPass},
#include "Repairs.def"
  };
  return Places;
}

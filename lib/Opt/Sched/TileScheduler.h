//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Lays out the inner block of a matrix product for one pair per cycle.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_SCHED_TILESCHEDULER_H
#define TANDEM_LIB_OPT_SCHED_TILESCHEDULER_H

#include "tandem/IR/Parity.h"
#include "tandem/Opt/Pipeline.h"

namespace tandem {

/// For virtual VGPRs, in wave32. Splits the loads of each product tile, orders
/// and pairs its products, and sets VgprGroup::Bank for its values. The steps
/// from the first product to the last become barriers, so later phases leave
/// them alone. Adds what it did to \p Done.
void scheduleTiles(Program &P, Webs &W, int PressureLimit, MemoryChanges &Done);

/// Records the parities that the tiles need, and splits the pairs among them
/// that cannot have theirs.
void adoptTiles(Program &P, const Webs &W, ParityClasses &Parities);

} // namespace tandem

#endif // TANDEM_LIB_OPT_SCHED_TILESCHEDULER_H

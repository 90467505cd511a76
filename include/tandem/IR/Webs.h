//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Turns physical registers back into values that can be renamed.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_WEBS_H
#define TANDEM_IR_WEBS_H

#include "tandem/Opt/Pipeline.h"

namespace tandem {

/// Consecutive virtual slots that need consecutive registers. Most have one
/// slot; tuple operands make wider ones.
struct VgprGroup {
  VgprId First;
  uint16_t Width;
  /// The register that held the first slot, or MaxVgprs for a new value.
  uint16_t Original;
};

struct Webs {
  std::vector<VgprGroup> Groups;
  /// By slot; Nothing for the physical ones.
  std::vector<uint32_t> GroupOf;

  /// Adds a group to \p P and returns its first slot.
  VgprId addGroup(Program &P, unsigned Width, unsigned Original);
};

/// Gives each web (the writes that reach a common read, with those reads) a
/// virtual slot. A web that must keep its register keeps its physical slot.
/// \p LiveIn is what computeLiveness() returned; \p EntrySlots receives the
/// slots of those registers, in the same order.
Webs buildWebs(Program &P, llvm::ArrayRef<VgprSet> LiveIn,
               std::vector<std::vector<VgprId>> &EntryVgprs);

} // namespace tandem

#endif // TANDEM_IR_WEBS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Turns physical registers back into values that can be renamed.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_WEBS_H
#define TANDEM_IR_WEBS_H

#include "tandem/IR/PairForms.h"

namespace tandem {

/// Consecutive virtual VGPRs that need consecutive registers. Most groups have
/// one; tuple operands make wider ones.
struct VgprGroup {
  VgprId First;
  uint16_t Width;
  /// The register that held the first VGPR, or MaxVgprs for a new value.
  uint16_t Original;
  /// The bank that a product tile needs the first VGPR in.
  std::optional<uint8_t> Bank = std::nullopt;
};

struct Webs {
  std::vector<VgprGroup> Groups;
  /// By VGPR; NoIndex for the physical ones.
  std::vector<uint32_t> GroupOf;

  /// Adds a group to \p P and returns its first VGPR.
  VgprId addGroup(Program &P, unsigned Width, unsigned Original);
};

/// The physical register of each VgprId.
using VgprAssignment = std::vector<uint16_t>;

/// Gives each web (the writes that reach a common read, with those reads) a
/// virtual VGPR, unless it must keep its register. \p LiveIn is what
/// computeLiveness() returned; \p EntryVgprs receives the new names of those
/// registers, in the same order.
Webs buildWebs(Program &P, llvm::ArrayRef<VgprSet> LiveIn,
               std::vector<std::vector<VgprId>> &EntryVgprs);

} // namespace tandem

#endif // TANDEM_IR_WEBS_H

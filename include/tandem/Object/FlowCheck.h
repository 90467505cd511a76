//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Checks on the paths through a decoded function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_FLOWCHECK_H
#define TANDEM_OBJECT_FLOWCHECK_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

/// Both are indices into DecodedFunction::Insts.
struct EarlyBarrier {
  uint32_t Barrier = 0;
  uint32_t Write = 0;
};

/// Each s_barrier that a write to LDS can reach with no wait for it, in program
/// order. Another wave can then pass the barrier and read the old value.
std::vector<EarlyBarrier> findEarlyBarriers(const CodeObject &Object,
                                            const DecodedFunction &F);

/// The first word that control can reach and LLVM cannot decode, or null.
const DecodedInst *findUndecodedInstruction(const DecodedFunction &F);

} // namespace tandem

#endif // TANDEM_OBJECT_FLOWCHECK_H

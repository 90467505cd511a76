//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the illegal and hazardous pairs of a decoded function.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_PAIRCHECK_H
#define TANDEM_OBJECT_PAIRCHECK_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

struct PairFinding {
  /// Into DecodedFunction::Insts.
  uint32_t Index = 0;
  /// The pair runs, but can read a wrong value. Otherwise it is illegal.
  bool IsHazard = false;
  /// "encoding", "wave64", "interlock", "dot2" or "dpp".
  llvm::StringRef Rule;
  llvm::StringRef Reason;
};

/// The gravest fault of each pair that has one, in program order.
std::vector<PairFinding> checkPairs(const CodeObject &Object,
                                    const DecodedFunction &F);

} // namespace tandem

#endif // TANDEM_OBJECT_PAIRCHECK_H

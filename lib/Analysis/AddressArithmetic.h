//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the VALU operations whose results serve only as addresses.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_ANALYSIS_ADDRESSARITHMETIC_H
#define TANDEM_LIB_ANALYSIS_ADDRESSARITHMETIC_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

/// For each instruction of \p F, the part of it that only computes addresses:
/// 0, 1, or a half of a pair. It is an estimate, as it ignores EXEC.
std::vector<double> findAddressArithmetic(const DecodedFunction &F);

} // namespace tandem

#endif // TANDEM_LIB_ANALYSIS_ADDRESSARITHMETIC_H

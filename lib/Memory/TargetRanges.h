//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells LLVM's analyses the ranges that only instruction selection knows.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_TARGETRANGES_H
#define TANDEM_LIB_MEMORY_TARGETRANGES_H

namespace tandem {

struct Step;

/// Gives a range to work-item ids and to 24-bit products. Call it before any
/// analysis of values.
void noteTargetRanges(Step &S);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_TARGETRANGES_H

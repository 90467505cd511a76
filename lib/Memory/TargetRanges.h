//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells LLVM's analyses the ranges that only instruction selection knows.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_TARGETRANGES_H
#define TANDEM_LIB_MEMORY_TARGETRANGES_H

#include "llvm/IR/Attributes.h"
#include "llvm/IR/ValueHandle.h"

namespace tandem {

struct Step;

/// While it lives, work-item ids and 24-bit products have a range. Make it
/// before any analysis of values. The ranges do not stay, because instruction
/// selection makes a node of each, which hides a product from its combines.
class TargetRanges {
public:
  explicit TargetRanges(Step &S);
  TargetRanges(const TargetRanges &) = delete;
  TargetRanges &operator=(const TargetRanges &) = delete;
  ~TargetRanges();

private:
  llvm::SmallVector<std::pair<llvm::WeakVH, llvm::AttributeList>> Originals;
};

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_TARGETRANGES_H

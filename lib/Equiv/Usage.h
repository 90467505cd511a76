//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds what a kernel does with a word that it loads, so that the word can be
/// given a value that makes sense. A wrong answer costs coverage, never
/// soundness: both builds see the same value.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_USAGE_H
#define TANDEM_LIB_EQUIV_USAGE_H

#include "tandem/Emulator/Instruction.h"
#include "llvm/ADT/DenseMap.h"

namespace tandem::emu {

struct Usage {
  bool IsFloat = false;
  /// The high word of an address.
  bool IsPointer = false;
  bool IsDescriptor = false;
  /// It, or an integer computed from it, is part of an address.
  bool IsIndex = false;
  bool IsMultiplied = false;
  /// Converted to floating point.
  bool IsNumber = false;
  /// Masked, rotated or combined by exclusive or.
  bool IsBits = false;
  /// Compared with a value that is not constant, or after arithmetic.
  bool IsScalarBound = false, IsVectorBound = false;
  /// The constants that it is compared with.
  llvm::SmallVector<int32_t, 4> Constants;

  bool isQuantity() const {
    return IsIndex || IsNumber || IsScalarBound || IsVectorBound;
  }
};

class UsageAnalysis {
public:
  explicit UsageAnalysis(BoundCode &Code) : Code(Code) {}

  /// For register \p Word of the destination of \p Load.
  const Usage &of(const BoundInst &Load, unsigned Word);

private:
  BoundCode &Code;
  llvm::DenseMap<std::pair<unsigned, unsigned>, std::unique_ptr<Usage>> Known;
};

/// False if no path through \p Kernel can read the number of its workgroup.
bool mayReadGroupId(BoundCode &Code, const DecodedFunction &Kernel);

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_USAGE_H

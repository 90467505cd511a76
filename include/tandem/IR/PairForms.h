//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The ways to write an instruction as a half of a pair.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_PAIRFORMS_H
#define TANDEM_IR_PAIRFORMS_H

#include "tandem/IR/Program.h"

namespace tandem {

inline constexpr uint32_t SignBit = 0x80000000;

/// Why an instruction with a pairable operation stands alone. Where several
/// reasons hold, the last in this list is given.
enum class MissReason : uint8_t {
  None,
  Modifier,
  MaskNotInVcc,
  ScalarSrc1,
  TwoScalars,
  AddendNotDestination,
  Dot2Constant,
  AfterDpp,
  NoPartner,
  OperandLimits,
  Parity,
  Pressure,
  NoGain,
};
inline constexpr unsigned NumMissReasons = unsigned(MissReason::NoGain) + 1;
llvm::StringRef describe(MissReason Reason);

/// The halves that compute exactly what an instruction does.
struct PairForms {
  llvm::SmallVector<PairHalf, 4> Halves;
  /// Set if there is no form although a pair can hold the operation.
  MissReason Obstacle = MissReason::None;
};

/// Renaming registers does not change the order of the forms, so Step::Form
/// stays valid.
PairForms pairFormsOf(const Node &N);

/// Whether negating both of its first sources leaves the result as it is.
bool isProduct(const Node &N);

} // namespace tandem

#endif // TANDEM_IR_PAIRFORMS_H

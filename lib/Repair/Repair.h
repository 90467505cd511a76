//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A repair is a function with a row in Repairs.def, which makes it a pass.
///
/// It runs on each gfx11 function whose options are not `off`. Unlike an
/// optimisation, it ignores optnone and -opt-bisect-limit.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_REPAIR_H
#define TANDEM_LIB_REPAIR_REPAIR_H

#include "llvm/ADT/Statistic.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Function.h"
#include <any>

namespace tandem {

/// One run of a repair on one function.
struct Repair {
  const char *Name;
  llvm::Statistic &Count;
  const llvm::TargetMachine &Target;
  /// What a machine pass before a faulty stock pass leaves for the repair after
  /// it. Each pipeline has its own, so LTO's threads share nothing.
  std::any *Notes = nullptr;
  bool Changed = false;

  /// Call this for each change. It gives the remark, the trace and the count.
  /// \p What completes "in 'kernel', ...".
  void report(const llvm::Instruction &At, const llvm::Twine &What);
  void report(const llvm::MachineInstr &At, const llvm::Twine &What);

  /// The notes on this function; empty if the first pass did not run.
  template <typename T> T takeNotes() {
    std::any Taken = std::exchange(*Notes, {});
    T *Found = std::any_cast<T>(&Taken);
    return Found ? std::move(*Found) : T();
  }
};

#define REPAIR(Name, Run, Unit, ...) void Run(llvm::Unit &, Repair &R);
#include "Repairs.def"

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_REPAIR_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the cycle model says of a program.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_COSTS_H
#define TANDEM_IR_COSTS_H

#include "tandem/IR/Program.h"
#include "tandem/Model/Timing.h"

namespace tandem {

Timing timingOf(const Program &P, const Node &N);

/// The instruction, or the pair, that \p Steps begins with.
Inst instAt(const Program &P, llvm::ArrayRef<Step> Steps);

/// Calls \p Visit with each instruction or pair that \p Steps emits.
template <typename Fn>
void forEachInst(const Program &P, llvm::ArrayRef<Step> Steps, Fn Visit) {
  for (; !Steps.empty(); Steps = Steps.drop_front(1 + Steps[0].StartsPair))
    if (!P.Nodes[Steps[0].Id].IsMarker)
      Visit(instAt(P, Steps));
}

/// The longest run of vector memory loads in which each starts only after a
/// wait for the one before.
unsigned countRoundTrips(const Program &P, llvm::ArrayRef<Step> Steps);
/// The same for the whole program, weighted by loop depth.
uint64_t countRoundTrips(const Program &P);

/// The cost of one wave. Slots counts VALU instructions and pairs.
struct Cost {
  /// Modelled cycles of the SIMD that the waves share.
  Cycles Time = 0;
  Cycles ValuBusy = 0;
  uint64_t Slots = 0;
};

/// For steps on physical registers.
Cost costOf(const Program &P, llvm::ArrayRef<Step> Steps);

/// The same for the whole program, weighted by loop depth.
Cost costOf(const Program &P);

} // namespace tandem

#endif // TANDEM_IR_COSTS_H

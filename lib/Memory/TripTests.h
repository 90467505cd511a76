//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells ahead of time that a loop will make several more trips.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_TRIPTESTS_H
#define TANDEM_LIB_MEMORY_TRIPTESTS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class Loop;
class SCEV;
class SCEVExpander;
class ScalarEvolution;
} // namespace llvm

namespace tandem {

/// The loop goes on only while `Counter Predicate Bound` holds, and Counter
/// changes by the same amount in each trip. Nothing is assumed about overflow.
struct TripTest {
  llvm::ICmpInst *Compare;
  /// Which operand of Compare is the counter.
  unsigned CounterIndex;
  llvm::ICmpInst::Predicate Predicate;
  /// Step is the size of the change, also if the counter goes down.
  const llvm::SCEV *First, *Step, *Bound;
  bool GoesDown;

  /// Emits whether the tests at the end of the first \p Trips - 1 trips pass,
  /// and prepares emitAgain(). The builder must be in the preheader.
  llvm::Value *emitEntry(llvm::IRBuilder<> &Builder,
                         llvm::SCEVExpander &Expander, unsigned Trips);
  /// Emits whether the test of \p Copy, a copy of Compare, and the next
  /// Trips - 1 tests pass.
  llvm::Value *emitAgain(llvm::IRBuilder<> &Builder,
                         const llvm::ICmpInst &Copy) const;

  /// What emitAgain() compares with.
  llvm::Value *Limit = nullptr;
  /// If set, emitEntry() also makes sure that this step of the counter never
  /// wraps in the main loop. An address can then be split across it.
  llvm::Instruction *Increment = nullptr;
};

/// In OpenCL, `int i; i += get_global_size(0)` leaves a 64-bit phi that is cut
/// to 32 bits in each trip. Makes \p Phi a plain counter, if it is one of
/// these.
/// \returns the new phi, or null.
llvm::PHINode *narrowCounter(llvm::PHINode &Phi, const llvm::Loop &L);

/// All that the latch of \p L tests, in order. Empty if any part is no
/// TripTest.
llvm::SmallVector<TripTest, 2> tripTestsOf(const llvm::Loop &L,
                                           llvm::ScalarEvolution &Evolution);

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_TRIPTESTS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Splits an address into a uniform part, a constant and per-lane terms.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_MEMORY_ADDRESSPARTS_H
#define TANDEM_LIB_MEMORY_ADDRESSPARTS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PointerIntPair.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class DominatorTree;
class LoopInfo;
class ScalarEvolution;
} // namespace llvm

namespace tandem {

struct Step;

/// How a narrow integer becomes 64 bits wide. Under NonNegative the two agree.
enum class Extension : uint8_t { Zero, Sign, NonNegative };

/// A pointer, or an integer taken to 64 bits.
using Widened = llvm::PointerIntPair<llvm::Value *, 2, Extension>;

struct LaneTerm {
  Widened Of;
  uint64_t Scale;

  bool operator==(const LaneTerm &Other) const {
    return Of == Other.Of && Scale == Other.Scale;
  }
};

/// The value is the sum of these parts, modulo 2^64.
struct AddressParts {
  llvm::SmallVector<LaneTerm, 2> Lanes;
  uint64_t Constant = 0;
  bool HasUniform = false;
  /// The operands that the instruction adds up. Empty if it was not split.
  llvm::SmallVector<LaneTerm, 2> Inputs;

  bool hasLanesOf(const AddressParts &Other) const {
    return std::is_permutation(Lanes.begin(), Lanes.end(), Other.Lanes.begin(),
                               Other.Lanes.end());
  }
};

class AddressSplitter {
public:
  explicit AddressSplitter(Step &S);

  /// Changes nothing.
  AddressParts split(Widened V, unsigned Depth = 0);

  /// Whether lanes read \p U from different trips of a loop that they have
  /// left.
  bool differsAfterLoop(const llvm::Use &U) const;

  /// The values of the sum of \p Terms, as signed numbers of 128 bits.
  llvm::ConstantRange rangeOf(llvm::ArrayRef<LaneTerm> Terms);

  /// Emits the uniform part of a value that split() has seen. Each scalar
  /// instruction stands beside the vector instruction that it mirrors.
  llvm::Value *emitUniform(Widened V, llvm::IRBuilder<> &AtUser);

  /// Either operand may be null, for zero. Only \p A may be a pointer.
  llvm::Value *emitSum(llvm::IRBuilder<> &Builder, llvm::Value *A,
                       llvm::Value *B);

private:
  llvm::ConstantRange rangeOf(Widened V);
  bool isUniform(const llvm::Value *V) const;
  bool isUniformJoin(const llvm::BasicBlock &Block) const;
  bool distributes(llvm::BinaryOperator &Op, Extension &How);
  bool findInputs(llvm::Instruction &I, Extension How, AddressParts &Parts);
  std::optional<AddressParts> splitPhi(llvm::PHINode &Phi, Extension How,
                                       unsigned Depth);
  std::optional<AddressParts> splitSum(llvm::Instruction &I, Extension How,
                                       unsigned Depth);
  llvm::Value *emitShared(llvm::IRBuilder<> &Builder, unsigned Opcode,
                          llvm::Value *A, llvm::Value *B);
  llvm::Value *emitPhi(llvm::PHINode &Phi, Extension How);

  llvm::UniformityInfo &Uniformity;
  llvm::ScalarEvolution &Evolution;
  const llvm::LoopInfo &Loops;
  const llvm::DominatorTree &Dominators;
  /// In the order of discovery, so that a wrong guess about a phi can be
  /// undone.
  llvm::MapVector<Widened, AddressParts> Known;
  llvm::DenseSet<Widened> WholePhis;
  llvm::DenseMap<Widened, llvm::Value *> Emitted;
  llvm::DenseMap<std::tuple<unsigned, llvm::Value *, llvm::Value *>,
                 llvm::Instruction *>
      Shared;
};

} // namespace tandem

#endif // TANDEM_LIB_MEMORY_ADDRESSPARTS_H

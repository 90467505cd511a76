//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The optimiser's form of a machine function after register allocation.
/// docs/architecture.md follows an example through it.
///
/// A VGPR operand holds a VgprId. Those below MaxVgprs are the physical
/// registers, and the rest are virtual, so the same code works on a function
/// before and after its registers are chosen.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_PROGRAM_H
#define TANDEM_IR_PROGRAM_H

#include "tandem/Isa/VgprSet.h"
#include "tandem/Isa/Vopd.h"
#include "tandem/Model/LoopWeight.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include <bitset>
#include <vector>

namespace tandem {

using NodeId = uint32_t;
using VgprId = uint32_t;
inline constexpr uint32_t NoIndex = ~0U;

/// One instruction that is not a pair. Defs and Srcs name every register that
/// it touches, so a write of half a register also reads that register, unless
/// the other half is dead.
struct Node : Operation {
  /// The index of the MachineInstr that it came from, or NoIndex if the
  /// optimiser made it.
  uint32_t Origin = NoIndex;
  /// Bit i: Defs[i] must stay in the registers that it overwrites.
  uint32_t TiedDefs = 0;
  /// The VGPRs that a call destroys.
  const VgprSet *Clobbers = nullptr;
  /// For a movable load: the last access before it in its block that it must
  /// stay behind, such as a store that may alias it.
  NodeId StaysBehind = NoIndex;
  /// Bit i: Srcs[i] has the modifier. Set only where IsPlain is.
  uint8_t Neg = 0, Abs = 0;

  /// Op, Defs, Srcs, Neg and Abs describe it in full, so it may be rewritten.
  bool IsPlain = false;
  /// More has changed than the names of its VGPRs: the sources of a plain
  /// instruction, or the register that a compare writes.
  bool IsRewritten = false;
  /// Nothing moves across it.
  bool IsBarrier = false;
  bool IsTerminator = false;
  /// Its operands keep their physical registers.
  bool IsPinned = false;
  bool AccessesMemory = false;
  /// A load that is neither volatile nor atomic.
  bool IsMovableLoad = false;
  /// An LDS load of 128 bits that takes LDS no longer as two of 64 bits.
  bool IsSplittable = false;
  /// For one of those two, which it is. Both have the whole as their Origin.
  std::optional<uint8_t> PartOfLoad;
  /// It is in one memory clause with the access before it, and stays there.
  bool ContinuesClause = false;
  /// It emits no code, like IMPLICIT_DEF.
  bool IsMarker = false;
  bool IsEarlyClobber = false;
  /// Its encoding reaches only v0 to v127.
  bool NeedsLowVgprs = false;
  bool IsDpp = false;
  /// It reads a DPP result on a chip where a pair must not.
  bool MustStayAlone = false;
  /// LLVM paired it although it reads two scalars. No other half may.
  bool MayPairWithTwoScalars = false;

  bool writesExec() const {
    return classifyExecWrite(*this) != ExecWrite::None;
  }
  bool isLoad() const { return AccessesMemory && !Defs.empty(); }
  bool isVectorMemoryLoad() const {
    return isLoad() && Op->Class == OpClass::VectorMemory;
  }
};

/// A node's place in its block.
struct Step {
  NodeId Id;
  /// The next step is the other half of this one's pair. The two are also right
  /// when run one after the other, so a pair can always be split.
  bool StartsPair = false;
  /// For a half of a pair, its index in pairFormsOf().
  uint8_t Form = 0;
};

using ScalarSet = std::bitset<sreg::Count>;

struct Block {
  std::vector<Step> Steps;
  llvm::SmallVector<uint32_t, 2> Succs;
  unsigned LoopDepth = 0;
  /// The innermost loop that it is in.
  uint32_t LoopIndex = NoIndex;
  bool Returns = false;
  std::vector<VgprId> LiveOut;
  ScalarSet ScalarLiveOut;

  /// The guess at how often the block runs.
  unsigned weight() const { return loopWeight(LoopDepth); }
};

struct Loop {
  /// Comes earlier in Program::Loops.
  uint32_t Parent = NoIndex;
  /// Indices of blocks. The preheader is NoIndex if several lead into the loop.
  uint32_t Header = NoIndex, Preheader = NoIndex;
};

struct Program {
  llvm::StringRef Name;
  const Chip *Target = nullptr;
  unsigned WaveSize = 32;
  /// How many waves share a SIMD.
  unsigned Waves = 1;
  /// The wave's priority is 0 throughout, so the optimiser may set it.
  bool HasDefaultPriority = false;
  std::vector<Node> Nodes;
  /// The first one is the entry.
  std::vector<Block> Blocks;
  std::vector<Loop> Loops;
  /// The registers that a value may move from or to.
  VgprSet Usable;
  /// The registers that hold a value at the entry.
  VgprSet Inputs;
  /// The registers that a caller reads after a return.
  VgprSet Preserved;
  /// One past the last VgprId in use.
  VgprId NumVgprs = MaxVgprs;
};

/// Calls \p Visit with each 32-bit VGPR that \p Operands cover.
template <typename Fn>
void forEachVgpr(llvm::ArrayRef<Operand> Operands, Fn Visit) {
  for (const Operand &O : Operands)
    if (O.isVgpr())
      for (VgprId S = O.Value; S != O.Value + O.Width; ++S)
        Visit(S);
}

/// Whether one of \p Operands shares a register with \p Reg.
inline bool overlaps(llvm::ArrayRef<Operand> Operands, Operand Reg) {
  return llvm::any_of(Operands, [&](Operand O) {
    return O.isReg() && O.Kind == Reg.Kind && O.Value < Reg.Value + Reg.Width &&
           Reg.Value < O.Value + O.Width;
  });
}

/// Sets the bits of the scalar registers in \p Operands to \p Value.
inline void assignScalars(ScalarSet &Set, llvm::ArrayRef<Operand> Operands,
                          bool Value) {
  for (const Operand &O : Operands)
    for (unsigned I = 0; O.isSgpr() && I != O.Width; ++I)
      Set[O.Value + I] = Value;
}

} // namespace tandem

#endif // TANDEM_IR_PROGRAM_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A function as the scheduler sees it.
///
/// A VGPR operand holds a slot number. Slots below MaxVgprs are the physical
/// registers; the rest are virtual. So the same code works on a function
/// before and after its registers have been chosen.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_PROGRAM_H
#define TANDEM_IR_PROGRAM_H

#include "tandem/Isa/Chip.h"
#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <array>
#include <bitset>
#include <vector>

namespace tandem {

/// A set of physical VGPRs.
class VgprSet {
public:
  /// The registers below \p End.
  static VgprSet below(unsigned End) {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords && End > 64 * W; ++W)
      Result.Words[W] = End >= 64 * W + 64 ? ~0ULL : (1ULL << End % 64) - 1;
    return Result;
  }
  static VgprSet inBank(unsigned Bank) {
    VgprSet Result;
    Result.Words.fill(0x1111111111111111ULL << Bank);
    return Result;
  }

  bool test(unsigned Reg) const { return Words[Reg / 64] >> Reg % 64 & 1; }
  void set(unsigned Reg) { Words[Reg / 64] |= 1ULL << Reg % 64; }
  void reset(unsigned Reg) { Words[Reg / 64] &= ~(1ULL << Reg % 64); }

  VgprSet &operator|=(const VgprSet &Other) {
    for (unsigned W = 0; W != NumWords; ++W)
      Words[W] |= Other.Words[W];
    return *this;
  }
  VgprSet operator|(VgprSet Other) const { return Other |= *this; }
  VgprSet operator&(VgprSet Other) const {
    for (unsigned W = 0; W != NumWords; ++W)
      Other.Words[W] &= Words[W];
    return Other;
  }
  VgprSet operator~() const {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords; ++W)
      Result.Words[W] = ~Words[W];
    return Result;
  }
  /// Each register minus \p Amount, which is less than 64.
  VgprSet operator>>(unsigned Amount) const {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords; ++W) {
      Result.Words[W] = Words[W] >> Amount;
      if (Amount && W + 1 != NumWords)
        Result.Words[W] |= Words[W + 1] << (64 - Amount);
    }
    return Result;
  }
  bool operator==(const VgprSet &Other) const { return Words == Other.Words; }

  /// The lowest register, or MaxVgprs if there is none.
  unsigned first() const {
    for (unsigned W = 0; W != NumWords; ++W)
      if (Words[W])
        return 64 * W + llvm::countr_zero(Words[W]);
    return MaxVgprs;
  }
  unsigned count() const {
    unsigned Count = 0;
    for (uint64_t Word : Words)
      Count += llvm::popcount(Word);
    return Count;
  }
  template <typename Fn> void forEach(Fn Visit) const {
    for (unsigned W = 0; W != NumWords; ++W)
      for (uint64_t Rest = Words[W]; Rest; Rest &= Rest - 1)
        Visit(64 * W + llvm::countr_zero(Rest));
  }

private:
  static constexpr unsigned NumWords = MaxVgprs / 64;
  std::array<uint64_t, NumWords> Words = {};
};

using NodeId = uint32_t;
using VgprId = uint32_t;
inline constexpr uint32_t NoIndex = ~0U;

/// One instruction that is not a pair. Defs and Srcs name every register that
/// it touches, so a write of half a register also reads that register.
struct Node : Operation {
  /// The caller's number for the instruction, or Nothing if the scheduler made
  /// it.
  uint32_t Origin = NoIndex;
  /// Bit i: Defs[i] must stay in the registers that it overwrites.
  uint32_t TiedDefs = 0;
  /// The VGPRs that a call destroys.
  const VgprSet *Clobbers = nullptr;
  /// Bit i: Srcs[i] has the modifier. Set only where IsPlain is.
  uint8_t Neg = 0, Abs = 0;

  /// Op, Defs, Srcs, Neg and Abs say all there is to say, so the instruction
  /// may be spelled another way.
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
  /// It stays right behind the memory access before it.
  bool ContinuesClause = false;
  /// It emits no code.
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
    return llvm::any_of(Defs, [](Operand O) {
      return O.isSgpr() && (O.Value == sreg::ExecLo || O.Value == sreg::ExecHi);
    });
  }
  bool isLoad() const { return AccessesMemory && !Defs.empty(); }
};

/// A node's place in its block.
struct Step {
  NodeId Id;
  /// The next step is the other half of this one's pair. The two are also right
  /// when run one after the other, so a pair can always be split.
  bool StartsPair = false;
  /// For a half of a pair, the index of its spelling.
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

  static constexpr unsigned LoopWeight = 8;
  /// The guess at how often the block runs.
  unsigned weight() const { return 1U << 3 * std::min(LoopDepth, 4U); }
};

struct Loop {
  /// Comes earlier in Program::Loops.
  uint32_t Parent = NoIndex;
  /// Blocks: the first, and the only one that leads into it, if there is one.
  uint32_t Header = NoIndex, Preheader = NoIndex;
};

struct Program {
  const Chip *Target = nullptr;
  unsigned WaveSize = 32;
  /// How many share a SIMD.
  unsigned Waves = 1;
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
  VgprId NumVgprs = MaxVgprs;
};

/// Calls \p Visit with each slot of each VGPR operand.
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

inline void assignScalars(ScalarSet &Set, llvm::ArrayRef<Operand> Operands,
                          bool Value) {
  for (const Operand &O : Operands)
    for (unsigned I = 0; O.isSgpr() && I != O.Width; ++I)
      Set[O.Value + I] = Value;
}

} // namespace tandem

#endif // TANDEM_IR_PROGRAM_H

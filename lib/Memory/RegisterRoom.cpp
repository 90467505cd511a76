//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Counts the live values of each block, and finds the function's VGPR limit.
//===----------------------------------------------------------------------===//

#include "RegisterRoom.h"
#include "Loads.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/FunctionTarget.h"
#include "tandem/Target/Step.h"
#include "tandem/Target/WorkgroupSizes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE "tandem-register-room"

using namespace llvm;
using namespace tandem;

using Registers = RegisterRoom::Registers;

static constexpr int MostVgprs = 256, MostSgprs = 106;
/// For temporaries that the IR does not show, such as saved EXEC masks.
static constexpr int VgprMargin = 8, SgprMargin = 16;
/// Above this, LLVM's scheduler often fills all VGPRs with loads from LDS.
static constexpr int LargeKernelVgprs = 144;

namespace {
class LiveValues {
public:
  explicit LiveValues(Step &S)
      : Layout(S.F.getDataLayout()),
        Uniformity(S.get<UniformityInfoAnalysis>()),
        MaskDwords(waveSizeOf(S.F, &S.Target) / 32) {
    for (const Argument &A : S.F.args())
      markLive(A, S.F.getEntryBlock());
    for (const Instruction &I : instructions(S.F))
      markLive(I, *I.getParent());
  }

  Registers peakOf(const BasicBlock &Block);
  Registers atEndOf(const BasicBlock &Block) { return Blocks[&Block].Out; }

private:
  struct BlockState {
    /// The last values that were found to be live at its start and its end.
    const Value *LastIn = nullptr, *LastOut = nullptr;
    Registers Out;
  };

  void add(Registers &To, const Value &V, int Sign) const;
  void markLive(const Value &V, const BasicBlock &Home);

  const DataLayout &Layout;
  const UniformityInfo &Uniformity;
  int MaskDwords;
  DenseMap<const BasicBlock *, BlockState> Blocks;
  /// Live at the end of a block that defines or reads them.
  DenseSet<std::pair<const BasicBlock *, const Value *>> LiveOut;
};
} // namespace

void LiveValues::add(Registers &To, const Value &V, int Sign) const {
  int Dwords = Sign * int(dwordsOf(V, Layout));
  // gfx110x has no scalar float unit.
  bool IsComputedFloat = V.getType()->isFPOrFPVectorTy() &&
                         isa<BinaryOperator, CallInst, PHINode>(V);
  if (V.getType()->isIntegerTy(1))
    To.Sgprs += Sign * MaskDwords;
  else if (IsComputedFloat || Uniformity.isDivergent(&V))
    To.Vgprs += Dwords;
  else
    To.Sgprs += Dwords;
}

void LiveValues::markLive(const Value &V, const BasicBlock &Home) {
  SmallVector<const BasicBlock *> LiveIn;
  auto MarkOut = [&](const BasicBlock *Block) {
    BlockState &State = Blocks[Block];
    if (std::exchange(State.LastOut, &V) == &V)
      return;
    add(State.Out, V, 1);
    LiveIn.push_back(Block);
  };
  for (const Use &U : V.uses()) {
    if (const auto *Phi = dyn_cast<PHINode>(U.getUser()))
      MarkOut(Phi->getIncomingBlock(U));
    else
      LiveIn.push_back(cast<Instruction>(U.getUser())->getParent());
  }
  while (!LiveIn.empty()) {
    const BasicBlock *Block = LiveIn.pop_back_val();
    if (Block != &Home && std::exchange(Blocks[Block].LastIn, &V) != &V)
      for_each(predecessors(Block), MarkOut);
  }
  auto Note = [&](const BasicBlock *Block) {
    if (Blocks[Block].LastOut == &V)
      LiveOut.insert({Block, &V});
  };
  Note(&Home);
  for (const User *U : V.users())
    Note(cast<Instruction>(U)->getParent());
}

Registers LiveValues::peakOf(const BasicBlock &Block) {
  Registers Live = Blocks[&Block].Out, Peak = Live;
  SmallPtrSet<const Value *, 32> Read;
  auto IsLive = [&](const Value *V) {
    return Read.contains(V) || LiveOut.contains({&Block, V});
  };
  for (const Instruction &I : reverse(Block)) {
    if (isa<PHINode>(I))
      break;
    if (IsLive(&I))
      add(Live, I, -1);
    for (const Value *V : I.operand_values())
      if (isa<Instruction, Argument>(V) && !IsLive(V)) {
        Read.insert(V);
        add(Live, *V, 1);
      }
    Peak = {std::max(Peak.Vgprs, Live.Vgprs), std::max(Peak.Sgprs, Live.Sgprs)};
  }
  return Peak;
}

/// The most VGPRs that cost \p F no waves and no spills, if it needs \p Needed.
static int vgprLimit(const Step &S, int Needed) {
  const Chip &C = *chipOf(S.F, &S.Target);
  auto Number = [&](StringRef Attribute) {
    unsigned First = 0;
    StringRef Text = S.F.getFnAttribute(Attribute).getValueAsString();
    return Text.consumeInteger(10, First) ? 0 : First;
  };
  WorkgroupSizes Group = workgroupSizesOf(S.F);
  ResourceUse Use;
  Use.WaveSize = waveSizeOf(S.F, &S.Target);
  Use.LdsBytes = Number("amdgpu-lds-size") + optionsOrOff(S.F).DynamicLdsBytes;
  Use.WorkgroupSize = Group.Expected;
  Use.Vgprs = std::min(Needed, MostVgprs);
  // LLVM spills sooner than let the largest workgroup outgrow a WGP.
  unsigned Waves =
      std::max({occupancyOf(C, Use).Waves, Number("amdgpu-waves-per-eu"),
                unsigned(divideCeil(Group.Max, 4 * Use.WaveSize))});
  unsigned Limit = Number("amdgpu-num-vgpr");
  if (!Limit || Limit > MostVgprs)
    Limit = MostVgprs;
  while (Limit > 1 && wavesForVgprs(C, Use.WaveSize, Limit) < Waves)
    --Limit;
  return Limit;
}

RegisterRoom::RegisterRoom(Step &S) {
  LiveValues Live(S);
  int Needed = 0;
  for (const BasicBlock &Block : S.F)
    Needed = std::max(Needed, (Left[&Block] = Live.peakOf(Block)).Vgprs);
  // The scheduler often finds an order that needs less, and so a lower step.
  int Limit = vgprLimit(S, Needed * 7 / 8);
  IsNearSpilling =
      Needed > std::min(vgprLimit(S, MostVgprs) * 4 / 5, LargeKernelVgprs);
  LLVM_DEBUG(dbgs() << S.F.getName() << ": " << Needed << " of " << Limit
                    << " VGPRs"
                    << (IsNearSpilling ? ", near spilling\n" : "\n"));
  for (Registers &R : make_second_range(Left))
    R = {Limit - VgprMargin - R.Vgprs, MostSgprs - SgprMargin - R.Sgprs};
}

/// Only the ends of blocks count, as the scheduler reorders all within them.
bool tandem::isLikelyToSpill(Function &F, const TargetMachine &TM) {
  FunctionAnalysisManager Analyses = uniformityAnalyses(TM);
  Step S{DEBUG_TYPE, F, TM, Analyses};
  LiveValues Live(S);
  int Limit = vgprLimit(S, MostVgprs);
  return any_of(F, [&](const BasicBlock &Block) {
    return Live.atEndOf(Block).Vgprs > Limit;
  });
}

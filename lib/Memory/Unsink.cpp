//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Once a loop is fully unrolled, nothing holds its arithmetic in place, and
/// LLVM sinks it to the block that uses the result. Its loads cannot follow
/// past a barrier or a store, so all that they loaded stays live, and spills:
///
///     a0 = load; a1 = load; ... a47 = load
///     barrier
///     if (t < n) out[t] = a0 + a1 + ... + a47
///
/// This pass moves each such operation back to just after its last operand.
//===----------------------------------------------------------------------===//

#include "Pressure.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE UnsinkName

using namespace llvm;
using namespace tandem;

STATISTIC(NumMoved, "Instructions moved up to their operands");

/// A smaller saving seldom prevents a spill or gains a wave, and the move has
/// a price: loads are waited for earlier, and a branch no longer skips the
/// work.
static constexpr int LeastFreedVgprs = 48;

namespace {
/// A place after an instruction that stays. Places that dominate one block are
/// ordered by the depth of their own blocks, and then by their index.
struct Place {
  MachineInstr *After = nullptr;
  unsigned Depth = 0, Index = 0;

  bool operator<(const Place &Other) const {
    return std::tie(Depth, Index) < std::tie(Other.Depth, Other.Index);
  }
};

struct Move {
  /// Unset if all operands come from outside the loop.
  Place To;
  /// The VGPRs of the operands that it is the last to read, less those that it
  /// writes.
  int FreedVgprs = 0;
};

using Moves = MapVector<MachineInstr *, Move>;

class Unsinker {
public:
  explicit Unsinker(const SsaFunction &F)
      : MF(F.MF), MRI(MF.getRegInfo()), Bindings(bindingsOf(MF)),
        Dominators(F.Dominators), Loops(F.Loops) {}

  /// The moves out of \p Block that free the most VGPRs, in their old order.
  Moves plan(MachineBasicBlock &Block);
  void apply(const Moves &Planned);

private:
  int vgprsOf(Register Reg) const { return tandem::vgprsOf(Reg, MF); }
  bool isScc(const MachineOperand &MO) const;
  bool isSelectMask(const MachineInstr &MI) const;
  bool isMovable(const MachineInstr &MI) const;
  Place placeAfter(MachineInstr &Def);
  std::optional<Place> earliestPlace(const MachineInstr &MI,
                                     const Moves &Earlier);
  void delayUntilNeeded(Moves &Planned) const;

  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  const TargetBindings &Bindings;
  const MachineDominatorTree &Dominators;
  const MachineLoopInfo &Loops;
  /// Filled a block at a time, and emptied by each move.
  DenseMap<const MachineInstr *, Place> Places;
};
} // namespace

static int freedVgprs(const Moves &Planned) {
  int Sum = 0;
  for (const Move &Each : make_second_range(Planned))
    Sum += Each.FreedVgprs;
  return Sum;
}

/// Whether most moves follow reads of LDS. Others may follow loads from memory,
/// and then keep those from overlapping.
static bool followsLds(const Moves &Planned) {
  auto ReadsLds = [](const MachineInstr &MI) {
    return MI.mayLoad() &&
           any_of(MI.memoperands(), [](const MachineMemOperand *Access) {
             return Access->getAddrSpace() == AMDGPUAS::LOCAL_ADDRESS;
           });
  };
  size_t Count = count_if(make_second_range(Planned), [&](const Move &Each) {
    const MachineInstr *Def = Each.To.After;
    while (Def && Def->isCopy() && Def->getOperand(1).getReg().isVirtual())
      Def = Def->getMF()->getRegInfo().getUniqueVRegDef(
          Def->getOperand(1).getReg());
    return Def && ReadsLds(*Def);
  });
  return 2 * Count > Planned.size();
}

/// Earlier, more lanes may be active, and a compare sets their bits too. A
/// select does not notice that, but a ballot would.
bool Unsinker::isSelectMask(const MachineInstr &MI) const {
  return MI.isCompare() && MI.getNumExplicitDefs() == 1 &&
         all_of(MRI.use_nodbg_operands(MI.getOperand(0).getReg()),
                [](const MachineOperand &Use) {
                  const MachineInstr &User = *Use.getParent();
                  return hasForm(User, OpId::Cndmask, OpSuffix::E64) &&
                         Use.getOperandNo() + 1 ==
                             User.getNumExplicitOperands();
                });
}

/// Such as that of a kernel argument, which may run at any time. LLVM also
/// calls each buffer load dereferenceable, even if a branch guards its address.
static bool isFixedLoad(const MachineInstr &MI) {
  return MI.isDereferenceableInvariantLoad() && !MI.mayStore() &&
         all_of(MI.memoperands(), [](const MachineMemOperand *Access) {
           return Access->getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS;
         });
}

bool Unsinker::isScc(const MachineOperand &MO) const {
  return MO.getReg().isPhysical() &&
         Bindings[MO.getReg()].Whole == Operand::sgpr(sreg::Scc);
}

bool Unsinker::isMovable(const MachineInstr &MI) const {
  if (MI.isPHI() || MI.isTerminator() || MI.isCall() || MI.isInlineAsm() ||
      MI.isConvergent() || (MI.mayLoadOrStore() && !isFixedLoad(MI)) ||
      MI.hasUnmodeledSideEffects() || MI.mayRaiseFPException() ||
      !MI.getNumExplicitDefs())
    return false;
  bool ReadsExec = false, WritesScalar = false;
  for (const MachineOperand &MO : MI.operands()) {
    if (!MO.isReg() || !MO.getReg())
      continue;
    if (MO.getReg().isVirtual()) {
      if (!MRI.hasOneDef(MO.getReg()))
        return false;
      WritesScalar |= MO.isDef() && !vgprsOf(MO.getReg()) &&
                      !MRI.use_nodbg_empty(MO.getReg());
    } else if (MO.isUse() && MO.isImplicit() &&
               Bindings[MO.getReg()].Whole.isExec()) {
      ReadsExec = true;
    } else if (MO.isDef() ? !(isScc(MO) && MO.isDead())
                          : !MO.isImplicit() || !MRI.def_empty(MO.getReg())) {
      // It may read MODE, in a function that never sets it.
      return false;
    }
  }
  return !(ReadsExec && WritesScalar) || isSelectMask(MI);
}

/// Nothing may come between phis, before the end of an `if` has restored EXEC,
/// or where SCC is live. After a terminator there is no place.
Place Unsinker::placeAfter(MachineInstr &Def) {
  if (auto Known = Places.find(&Def); Known != Places.end())
    return Known->second;
  MachineBasicBlock &Block = *Def.getParent();
  unsigned Depth = Dominators.getNode(&Block)->getLevel() + 1;
  auto Instrs = to_vector(
      make_pointer_range(instructionsWithoutDebug(Block.begin(), Block.end())));
  auto IsScc = [&](const MachineOperand &MO) { return isScc(MO); };
  auto IsExec = [&](const MachineOperand &MO) {
    return MO.getReg().isPhysical() && Bindings[MO.getReg()].Whole.isExec();
  };
  Place Next{nullptr, Depth, unsigned(Instrs.size())};
  bool IsSccLive = false, IsPrologue = false;
  for (size_t Index : reverse(seq(Instrs.size()))) {
    MachineInstr &MI = *Instrs[Index];
    if (!MI.isTerminator() && !IsSccLive && !IsPrologue)
      Next = {&MI, Depth, unsigned(Index)};
    Places[&MI] = Next;
    IsPrologue |=
        MI.isPHI() || (!MI.isTerminator() && any_of(MI.all_defs(), IsExec));
    IsSccLive = any_of(MI.all_uses(), IsScc) ||
                (IsSccLive && none_of(MI.all_defs(), IsScc));
  }
  return Places[&Def];
}

std::optional<Place> Unsinker::earliestPlace(const MachineInstr &MI,
                                             const Moves &Earlier) {
  const MachineBasicBlock *Block = MI.getParent();
  const MachineLoop *Loop = Loops.getLoopFor(Block);
  Place Earliest;
  for (const MachineOperand &MO : MI.all_uses()) {
    if (!MO.getReg().isVirtual())
      continue;
    MachineInstr *Def = MRI.getVRegDef(MO.getReg());
    if (const auto *Moved = Earlier.find(Def); Moved != Earlier.end()) {
      Earliest = std::max(Earliest, Moved->second.To);
      continue;
    }
    if (Def->getParent() == Block)
      return std::nullopt;
    if (Loop && !Loop->contains(Def))
      continue;
    Place Ready = placeAfter(*Def);
    if (!Ready.After)
      return std::nullopt;
    Earliest = std::max(Earliest, Ready);
  }
  // In an earlier loop it would run once for each trip.
  if (Earliest.After && Loops.getLoopFor(Earliest.After->getParent()) != Loop)
    return std::nullopt;
  return Earliest;
}

/// An instruction that adds to the pressure, such as a constant or an address,
/// moves only as far as a moved user needs it to.
void Unsinker::delayUntilNeeded(Moves &Planned) const {
  SmallPtrSet<const MachineInstr *, 32> Staying;
  for (auto &[MI, Own] : reverse(Planned)) {
    if (Own.To.After && Own.FreedVgprs >= 0 &&
        any_of(MI->all_uses(), [&](const MachineOperand &MO) {
          return MO.getReg().isVirtual() && vgprsOf(MO.getReg());
        }))
      continue;
    std::optional<Place> Needed;
    for (const MachineOperand &Def : MI->all_defs())
      for (MachineInstr &User : MRI.use_nodbg_instructions(Def.getReg()))
        if (auto *Moved = Planned.find(&User);
            Moved != Planned.end() && !Staying.contains(&User))
          Needed =
              std::min(Needed.value_or(Moved->second.To), Moved->second.To);
    if (Needed)
      Own.To = *Needed;
    else
      Staying.insert(MI);
  }
  Planned.remove_if(
      [&](const auto &Entry) { return Staying.contains(Entry.first); });
}

Moves Unsinker::plan(MachineBasicBlock &Block) {
  Moves Planned;
  DenseMap<Register, unsigned> UsesLeft;
  int Freed = 0, MostFreed = 0;
  size_t BestLength = 0;
  for (MachineInstr &MI : Block) {
    std::optional<Place> To =
        isMovable(MI) ? earliestPlace(MI, Planned) : std::nullopt;
    if (!To)
      continue;
    Move Next{*To};
    for (const MachineOperand &MO : MI.operands()) {
      if (!MO.isReg() || !MO.getReg().isVirtual())
        continue;
      Register Reg = MO.getReg();
      auto [Left, IsNew] = UsesLeft.try_emplace(Reg);
      if (IsNew)
        Left->second = range_size(MRI.use_nodbg_operands(Reg));
      if (MO.isDef())
        Next.FreedVgprs -= vgprsOf(Reg);
      else if (--Left->second == 0)
        Next.FreedVgprs += vgprsOf(Reg);
    }
    Planned.insert({&MI, Next});
    Freed += Next.FreedVgprs;
    if (Freed > MostFreed) {
      MostFreed = Freed;
      BestLength = Planned.size();
    }
  }
  while (Planned.size() > BestLength)
    Planned.pop_back();
  delayUntilNeeded(Planned);
  return Planned;
}

void Unsinker::apply(const Moves &Planned) {
  // Backwards, so that those which share a place keep their order.
  for (const auto &[MI, Own] : reverse(Planned)) {
    MachineInstr *After = Own.To.After;
    assert(After &&
           Dominators.properlyDominates(After->getParent(), MI->getParent()) &&
           "moves go up");
    After->getParent()->splice(std::next(After->getIterator()), MI->getParent(),
                               MI);
    for (const MachineOperand &MO : MI->all_uses())
      if (MO.getReg().isVirtual())
        MRI.clearKillFlags(MO.getReg());
  }
  NumMoved += Planned.size();
  Places.clear();
}

bool tandem::unsinkArithmetic(const SsaFunction &F) {
  MachineFunction &MF = F.MF;
  Unsinker Mover(F);
  bool Changed = false;
  std::optional<bool> WouldSpill;
  for (const MachineDomTreeNode *Node :
       depth_first(F.Dominators.getRootNode())) {
    MachineBasicBlock &Block = *Node->getBlock();
    if (Block.isEntryBlock())
      continue;
    Moves Planned = Mover.plan(Block);
    int Freed = freedVgprs(Planned);
    LLVM_DEBUG(if (Freed > 0) dbgs()
               << MF.getName() << ", " << printMBBReference(Block) << ": "
               << Planned.size() << " moves would free " << Freed
               << " VGPRs\n");
    if (Freed < LeastFreedVgprs)
      continue;
    if (!followsLds(Planned)) {
      if (!WouldSpill)
        WouldSpill = findPressurePeak(MF).Vgprs > vgprBudget(MF);
      if (!*WouldSpill)
        continue;
    }
    F.Remarks.emit([&] {
      return MachineOptimizationRemark(UnsinkName, "Moved",
                                       Planned.back().first->getDebugLoc(),
                                       &Block)
             << "in '" << ore::NV("Kernel", MF.getName()) << "', moved "
             << ore::NV("Instructions", Planned.size())
             << " instructions up to their operands, which frees "
             << ore::NV("Vgprs", Freed) << " VGPRs";
    });
    Mover.apply(Planned);
    Changed = true;
  }
  return Changed;
}

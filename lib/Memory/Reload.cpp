//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The loads of a fully unrolled loop have fixed addresses. So LLVM hoists them
/// out of a loop around it, or reuses their values in a later loop, however
/// many registers that takes:
///
///     a0 = lds[0]; a1 = lds[1]; ... a47 = lds[47]
///     for (...) sum = sum * a0 + ... + a47
///
/// Where the values cannot fit, this pass loads them again next to their users.
/// LDS is far nearer than scratch.
//===----------------------------------------------------------------------===//

#include "Pressure.h"
#include "tandem/Memory/Spills.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE ReloadName

using namespace llvm;
using namespace tandem;

STATISTIC(NumReloaded, "LDS loads that are repeated at their users");

/// Users within this many instructions share one load.
static constexpr unsigned Reach = 48;
/// The estimate may be off by this many VGPRs, as the scheduler has yet to run.
static constexpr int Slack = 24;
/// Each round lowers one peak of pressure.
static constexpr unsigned MostRounds = 4;

namespace {
/// A load, and the uses of its value that are far from it.
struct FarUses {
  MachineInstr *Load;
  /// Each run is in one block and in order, and gets a load of its own.
  SmallVector<SmallVector<MachineOperand *, 4>, 1> Runs;
};

class Reloader {
public:
  explicit Reloader(const SsaFunction &F);

  /// Nothing if some far use cannot have a load of its own.
  std::optional<FarUses> farUsesOf(MachineInstr &Load);
  /// The VGPRs that hold the value of \p Load, among \p Live.
  int liveVgprsOf(const MachineInstr &Load, const BitVector &Live) const;
  void repeat(const FarUses &Far);

private:
  struct Position {
    unsigned Index;
    /// The instructions before it in its block that may change LDS.
    unsigned Clobbers;
  };

  bool isUnchanged(const MachineInstr &Load, const MachineInstr &User);
  bool isUnchanged(const MachineBasicBlock &From, const MachineBasicBlock &To);

  const SsaFunction &F;
  MachineRegisterInfo &MRI;
  DenseMap<const MachineInstr *, Position> Positions;
  DenseMap<const MachineBasicBlock *, unsigned> ClobbersIn;
  DenseMap<std::pair<const MachineBasicBlock *, const MachineBasicBlock *>,
           bool>
      CleanPaths;
};
} // namespace

static bool isExec(const MachineOperand &MO) {
  return MO.getReg().isPhysical() &&
         bindingsOf(*MO.getParent()->getMF())[MO.getReg()].Whole.isExec();
}

static bool isPlainLdsLoad(const MachineInstr &MI) {
  return MI.mayLoad() && !MI.mayStore() && !MI.hasOrderedMemoryRef() &&
         !MI.hasUnmodeledSideEffects() && !MI.isConvergent() &&
         MI.getNumDefs() == 1 && MI.getOperand(0).getReg().isVirtual() &&
         all_of(MI.memoperands(),
                [](const MachineMemOperand *Access) {
                  return Access->getAddrSpace() == AMDGPUAS::LOCAL_ADDRESS;
                }) &&
         all_of(MI.all_uses(), [](const MachineOperand &MO) {
           return MO.getReg().isVirtual() ? !MO.isTied() : isExec(MO);
         });
}

/// Barriers and fences count, since other waves may write LDS across them.
static bool mayChangeLds(const MachineInstr &MI) {
  if (MI.isCall() || MI.isInlineAsm())
    return true;
  // The instructions of control flow claim side effects only to stay in place.
  if (MI.isTerminator() || any_of(MI.all_defs(), isExec))
    return false;
  return MI.hasUnmodeledSideEffects() || MI.hasOrderedMemoryRef() ||
         (MI.mayStore() &&
          any_of(MI.memoperands(), [](const MachineMemOperand *Access) {
            return Access->getAddrSpace() == AMDGPUAS::LOCAL_ADDRESS ||
                   Access->getAddrSpace() == AMDGPUAS::FLAT_ADDRESS;
          }));
}

/// The copies that take a loaded tuple apart count as part of the load.
static bool isPartCopy(const MachineInstr &MI) {
  return MI.isCopy() && MI.getOperand(0).getReg().isVirtual() &&
         vgprsOf(MI.getOperand(0).getReg(), *MI.getMF());
}

Reloader::Reloader(const SsaFunction &F) : F(F), MRI(F.MF.getRegInfo()) {
  unsigned Index = 0;
  for (const MachineBasicBlock &Block : F.MF) {
    unsigned Clobbers = 0;
    for (const MachineInstr &MI :
         instructionsWithoutDebug(Block.begin(), Block.end())) {
      Positions[&MI] = {Index++, Clobbers};
      Clobbers += mayChangeLds(MI);
    }
    ClobbersIn[&Block] = Clobbers;
  }
}

/// On all paths from the end of \p From to the start of \p To.
bool Reloader::isUnchanged(const MachineBasicBlock &From,
                           const MachineBasicBlock &To) {
  auto [Known, IsNew] = CleanPaths.try_emplace({&From, &To}, false);
  if (!IsNew)
    return Known->second;
  SmallPtrSet<const MachineBasicBlock *, 16> Seen = {&From};
  SmallVector<const MachineBasicBlock *> Work(To.predecessors());
  while (!Work.empty()) {
    const MachineBasicBlock *Block = Work.pop_back_val();
    if (!Seen.insert(Block).second)
      continue;
    if (ClobbersIn[Block])
      return false;
    append_range(Work, Block->predecessors());
  }
  return Known->second = true;
}

bool Reloader::isUnchanged(const MachineInstr &Load, const MachineInstr &User) {
  const MachineBasicBlock &From = *Load.getParent(), &To = *User.getParent();
  if (&From == &To)
    return Positions.at(&Load).Clobbers == Positions.at(&User).Clobbers;
  // After a lane has left a loop, the lanes that stay may still write LDS.
  const MachineLoop *Loop = F.Loops.getLoopFor(&From);
  return (!Loop || Loop->contains(&To)) &&
         Positions.at(&Load).Clobbers == ClobbersIn[&From] &&
         !Positions.at(&User).Clobbers && isUnchanged(From, To);
}

std::optional<FarUses> Reloader::farUsesOf(MachineInstr &Load) {
  SmallVector<MachineOperand *> Uses;
  for (MachineOperand &Use :
       MRI.use_nodbg_operands(Load.getOperand(0).getReg())) {
    if (isPartCopy(*Use.getParent()))
      append_range(Uses, make_pointer_range(MRI.use_nodbg_operands(
                             Use.getParent()->getOperand(0).getReg())));
    else
      Uses.push_back(&Use);
  }
  auto IndexOf = [&](const MachineOperand *Use) {
    return Positions.at(Use->getParent()).Index;
  };
  sort(Uses, [&](const MachineOperand *A, const MachineOperand *B) {
    return std::pair(IndexOf(A), A->getOperandNo()) <
           std::pair(IndexOf(B), B->getOperandNo());
  });

  FarUses Far{&Load, {}};
  const MachineInstr *Previous = &Load;
  for (MachineOperand *Use : Uses) {
    const MachineInstr &User = *Use->getParent();
    // In another block fewer lanes may load, which a cross-lane user would see.
    if (User.isPHI() || User.isTerminator() ||
        (User.isConvergent() && User.getParent() != Load.getParent()))
      return std::nullopt;
    if (User.getParent() != Previous->getParent() ||
        IndexOf(Use) - Positions.at(Previous).Index > Reach) {
      if (!isUnchanged(Load, User))
        return std::nullopt;
      Far.Runs.emplace_back();
    }
    if (!Far.Runs.empty())
      Far.Runs.back().push_back(Use);
    Previous = &User;
  }
  return Far.Runs.empty() ? std::nullopt : std::optional(Far);
}

int Reloader::liveVgprsOf(const MachineInstr &Load,
                          const BitVector &Live) const {
  auto VgprsIfLive = [&](const MachineInstr &Def) {
    Register Reg = Def.getOperand(0).getReg();
    return Live.test(Reg.virtRegIndex()) ? vgprsOf(Reg, F.MF) : 0;
  };
  int Vgprs = VgprsIfLive(Load);
  for (const MachineInstr &User :
       MRI.use_nodbg_instructions(Load.getOperand(0).getReg()))
    Vgprs += isPartCopy(User) ? VgprsIfLive(User) : 0;
  return Vgprs;
}

void Reloader::repeat(const FarUses &Far) {
  Register Loaded = Far.Load->getOperand(0).getReg();
  for (const MachineOperand &Address : Far.Load->all_uses())
    if (Address.getReg().isVirtual())
      MRI.clearKillFlags(Address.getReg());
  for (ArrayRef<MachineOperand *> Run : Far.Runs) {
    MachineInstr &First = *Run.front()->getParent();
    auto Repeat = [&](const MachineInstr &Original) -> MachineInstr & {
      MachineInstr &Copy = *F.MF.CloneMachineInstr(&Original);
      First.getParent()->insert(First, &Copy);
      Copy.getOperand(0).setReg(
          MRI.cloneVirtualRegister(Original.getOperand(0).getReg()));
      Copy.clearKillInfo();
      return Copy;
    };
    SmallDenseMap<Register, Register> Fresh = {
        {Loaded, Repeat(*Far.Load).getOperand(0).getReg()}};
    for (MachineOperand *Use : Run) {
      if (!Fresh.contains(Use->getReg())) {
        MachineInstr &Part = Repeat(*MRI.getVRegDef(Use->getReg()));
        Part.getOperand(1).setReg(Fresh[Loaded]);
        Fresh[Use->getReg()] = Part.getOperand(0).getReg();
      }
      Use->setReg(Fresh[Use->getReg()]);
      Use->setIsKill(false);
    }
  }
  ++NumReloaded;
}

/// Erases a load and its copies, as far as nothing reads them any more.
static void eraseIfUnused(MachineInstr &MI, MachineRegisterInfo &MRI) {
  Register Reg = MI.getOperand(0).getReg();
  for (MachineInstr &User :
       make_early_inc_range(MRI.use_nodbg_instructions(Reg)))
    if (isPartCopy(User))
      eraseIfUnused(User, MRI);
  if (!MRI.use_nodbg_empty(Reg))
    return;
  MRI.markUsesInDebugValueAsUndef(Reg);
  MI.eraseFromParent();
}

static SmallVector<MachineInstr *, 0> ldsLoadsIn(MachineFunction &MF) {
  SmallVector<MachineInstr *, 0> Loads;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (isPlainLdsLoad(MI))
        Loads.push_back(&MI);
  return Loads;
}

/// \returns whether it lowered the highest peak.
static bool lowerPeak(const SsaFunction &F) {
  SmallVector<MachineInstr *, 0> Loads = ldsLoadsIn(F.MF);
  int Loaded = 0;
  for (const MachineInstr *Load : Loads)
    Loaded += vgprsOf(Load->getOperand(0).getReg(), F.MF);
  if (Loaded <= 2 * Slack)
    return false;
  PressurePeak Peak = findPressurePeak(F.MF);
  int Excess = Peak.Vgprs - vgprBudget(F.MF);
  LLVM_DEBUG(dbgs() << F.MF.getName() << ": " << Peak.Vgprs
                    << " VGPRs are live at the peak\n");
  if (Excess <= 0)
    return false;

  Reloader Repeater(F);
  SmallVector<FarUses, 0> Chosen;
  int Freed = 0;
  for (MachineInstr *Load : Loads) {
    int Vgprs = Repeater.liveVgprsOf(*Load, Peak.Live);
    std::optional<FarUses> Far =
        Vgprs ? Repeater.farUsesOf(*Load) : std::nullopt;
    if (!Far)
      continue;
    Freed += Vgprs;
    // Its address takes the place of its value.
    for (const MachineOperand &Address : Load->all_uses())
      if (Address.getReg().isVirtual() &&
          !Peak.Live.test(Address.getReg().virtRegIndex())) {
        Peak.Live.set(Address.getReg().virtRegIndex());
        Freed -= vgprsOf(Address.getReg(), F.MF);
      }
    Chosen.push_back(std::move(*Far));
    if (Freed >= Excess + 2 * Slack)
      break;
  }
  if (Freed < Slack)
    return false;

  F.Remarks.emit([&] {
    const MachineInstr &First = *Chosen.front().Load;
    return MachineOptimizationRemark(ReloadName, "Reloaded",
                                     First.getDebugLoc(), First.getParent())
           << "in '" << ore::NV("Kernel", F.MF.getName()) << "', "
           << ore::NV("Loads", Chosen.size())
           << " LDS loads are repeated at their users, which frees "
           << ore::NV("Vgprs", Freed) << " VGPRs";
  });
  for (const FarUses &Far : Chosen)
    Repeater.repeat(Far);
  for (const FarUses &Far : Chosen)
    eraseIfUnused(*Far.Load, F.MF.getRegInfo());
  return true;
}

bool tandem::reloadFromLds(const SsaFunction &F) {
  unsigned Round = 0;
  while (Round != MostRounds && lowerPeak(F))
    ++Round;
  return Round;
}

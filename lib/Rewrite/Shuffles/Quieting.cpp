//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Before a float maximum or minimum, LLVM quiets each operand that could be a
/// signalling NaN. It cannot see through a shuffle, so each step of a reduction
/// takes three instructions:
///
///   v_mov_b32_dpp v1, v0 row_xmask:4
///   v_max_f32     v1, v1, v1
///   v_max_f32     v0, v0, v1
///
/// The second changes nothing if v0 comes from arithmetic. Without it, LLVM
/// folds the first into the third. No IR can tell LLVM this, so it is a machine
/// pass.
//===----------------------------------------------------------------------===//

#include "tandem/Rewrite/Shuffles.h"
#include "tandem/Target/MachineTarget.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/Debug.h"

#define DEBUG_TYPE QuietShufflesName

using namespace llvm;
using namespace tandem;

STATISTIC(NumDropped, "Shuffled floats that are no longer quieted");

namespace {
enum MaxOperand : unsigned { MaxResult = 0, MaxSource0 = 2, MaxSource1 = 4 };
enum DppOperand : unsigned { DppSource = 2, DppRows = 4, DppBanks, DppZeroes };
enum PermlaneOperand : unsigned {
  PermlaneReadsInactive = 1,
  PermlaneSource,
  PermlaneZeroes,
};
} // namespace

/// Null unless \p Operand reads the whole of a virtual register.
static const MachineInstr *definitionOf(const MachineOperand &Operand) {
  if (!Operand.isReg() || !Operand.getReg().isVirtual() || Operand.getSubReg())
    return nullptr;
  return Operand.getParent()->getMF()->getRegInfo().getVRegDef(
      Operand.getReg());
}

/// The operand that \p MI quiets, if that is all it does.
static const MachineOperand *quietedOperand(const MachineInstr &MI) {
  if (!hasForm(MI, OpId::Max, OpSuffix::E64) ||
      any_of(MI.explicit_uses(), [](const MachineOperand &Modifier) {
        return !Modifier.isReg() && !(Modifier.isImm() && !Modifier.getImm());
      }))
    return nullptr;
  const MachineOperand &Source = MI.getOperand(MaxSource0);
  return Source.isIdenticalTo(MI.getOperand(MaxSource1)) ? &Source : nullptr;
}

/// The operand of \p MI, if each lane gets either zero or what that holds in an
/// active lane.
static const MachineOperand *shuffledOperand(const MachineInstr &MI) {
  auto Field = [&](unsigned Index) { return MI.getOperand(Index).getImm(); };
  if (hasForm(MI, OpId::Mov, OpSuffix::Dpp))
    return Field(DppRows) == 0xf && Field(DppBanks) == 0xf && Field(DppZeroes)
               ? &MI.getOperand(DppSource)
               : nullptr;
  if (is_contained({"v_permlane16_b32", "v_permlanex16_b32"},
                   opcodeOf(MI).Name))
    return !Field(PermlaneReadsInactive) && Field(PermlaneZeroes)
               ? &MI.getOperand(PermlaneSource)
               : nullptr;
  return nullptr;
}

/// Whether \p MI gives neither a signalling NaN nor a denormal that the mode
/// flushes. LLVM takes the same for granted where no shuffle comes between.
static bool givesQuietFloat(const MachineInstr &MI) {
  const Opcode &Op = opcodeOf(MI);
  return suffixOf(MI) == OpSuffix::E64 &&
         (Op.is(OpId::Max, OpId::Min, OpId::Add, OpId::Sub, OpId::Mul) ||
          is_contained({"v_max3_f32", "v_min3_f32"}, Op.Name));
}

static bool isNeedless(const MachineInstr &MI) {
  const MachineOperand *Quieted = quietedOperand(MI);
  const MachineInstr *Shuffle = Quieted ? definitionOf(*Quieted) : nullptr;
  const MachineOperand *Source = Shuffle ? shuffledOperand(*Shuffle) : nullptr;
  const MachineInstr *Origin = Source ? definitionOf(*Source) : nullptr;
  return Origin && givesQuietFloat(*Origin);
}

bool tandem::dropQuietingOfShuffles(MachineFunction &MF) {
  // Such code may change how denormals are treated.
  if (MF.getFunction().hasFnAttribute(Attribute::StrictFP))
    return false;
  MachineRegisterInfo &MRI = MF.getRegInfo();
  MachineOptimizationRemarkEmitter Remarks(MF, /*MBFI=*/nullptr);
  bool Changed = false;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : make_early_inc_range(Block)) {
      if (!isNeedless(MI))
        continue;
      LLVM_DEBUG(dbgs() << MF.getName() << ": dropping " << MI);
      Remarks.emit([&] {
        return MachineOptimizationRemark(QuietShufflesName, "Changed",
                                         MI.getDebugLoc(), &Block)
               << "in '" << ore::NV("Kernel", MF.getName())
               << "', dropped the quieting of a shuffled float";
      });
      Register Result = MI.getOperand(MaxResult).getReg(),
               Shuffled = MI.getOperand(MaxSource0).getReg();
      MI.eraseFromParent();
      MRI.replaceRegWith(Result, Shuffled);
      MRI.clearKillFlags(Shuffled);
      ++NumDropped;
      Changed = true;
    }
  return Changed;
}

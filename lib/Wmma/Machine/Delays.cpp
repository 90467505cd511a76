//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Removes the s_delay_alu that makes a WMMA wait for the one whose D is its
/// C. The accumulator is reused in place, so the wait only breaks the run
/// (llvm/llvm-project#214101). Delays never affect results.
//===----------------------------------------------------------------------===//

#include "WmmaInstr.h"
#include "tandem/Isa/Encoding.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineInstrBundle.h"

#define DEBUG_TYPE "tandem-wmma-delays"

using namespace llvm;
using namespace tandem;

STATISTIC(NumDropped, "Delays dropped from chains of WMMAs");

/// How many VALU instructions back a delay can reach.
static constexpr unsigned MaxValuDistance =
    DelayFields::TransDep1 - DelayFields::ValuDep1;

namespace {
/// Looks back from one WMMA, along every path, for a result to wait for.
class ProducerSearch {
public:
  explicit ProducerSearch(const MachineInstr &Wmma)
      : Wmma(Wmma), TRI(*Wmma.getMF()->getSubtarget().getRegisterInfo()) {}

  bool mustWait() {
    return mustWait(*Wmma.getParent(), std::next(Wmma.getReverseIterator()),
                    MaxValuDistance);
  }

private:
  bool mustWait(const MachineBasicBlock &Block,
                MachineBasicBlock::const_reverse_instr_iterator From,
                unsigned Distance);
  bool feeds(const MachineInstr &Producer, WmmaOperand Index) const {
    const MachineOperand &Operand = Wmma.getOperand(Index);
    return Operand.isReg() && Producer.modifiesRegister(Operand.getReg(), &TRI);
  }

  const MachineInstr &Wmma;
  const TargetRegisterInfo &TRI;
  SmallDenseSet<std::pair<const MachineBasicBlock *, unsigned>> Seen;
};
} // namespace

bool ProducerSearch::mustWait(
    const MachineBasicBlock &Block,
    MachineBasicBlock::const_reverse_instr_iterator From, unsigned Distance) {
  assert(Distance > 0 && "the search went past the reach of a delay");
  for (const MachineInstr &MI : make_range(From, Block.instr_rend())) {
    if (!opcodeOf(MI).isValu())
      continue;
    if (feeds(MI, WmmaA) || feeds(MI, WmmaB))
      return true;
    // Once an earlier WMMA has finished, all older results are ready too.
    if (isWmmaInstr(MI))
      return feeds(MI, WmmaC) &&
             MI.getOperand(WmmaD).getReg() != Wmma.getOperand(WmmaC).getReg();
    if (feeds(MI, WmmaC))
      return true;
    if (--Distance == 0)
      return false;
  }
  return any_of(Block.predecessors(), [&](const MachineBasicBlock *Before) {
    return Seen.insert({Before, Distance}).second &&
           mustWait(*Before, Before->instr_rbegin(), Distance);
  });
}

static MachineInstr *targetOf(MachineInstr &Delay, unsigned Skip) {
  for (MachineInstr &MI : make_range(std::next(Delay.getIterator()),
                                     Delay.getParent()->instr_end()))
    if (!MI.isBundle() && !MI.isMetaInstruction() && Skip-- == 0)
      return &MI;
  return nullptr;
}

static bool isNeedless(unsigned Delay, const MachineInstr *Target) {
  return DelayFields::waitsForValu(Delay) && Target && isWmmaInstr(*Target) &&
         !ProducerSearch(*Target).mustWait();
}

static bool trimDelay(MachineInstr &Delay) {
  MachineOperand &Field = Delay.getOperand(0);
  auto [First, Skip, Second] = DelayFields(Field.getImm());
  MachineInstr *SecondTarget = targetOf(Delay, Skip);
  bool DropsFirst = isNeedless(First, targetOf(Delay, 0));
  bool DropsSecond = isNeedless(Second, SecondTarget);
  if (!DropsFirst && !DropsSecond)
    return false;

  NumDropped += DropsFirst + DropsSecond;
  LLVM_DEBUG(dbgs() << "trimming " << Delay);
  if (!DropsFirst) {
    Field.setImm(First);
  } else if (Second == 0 || DropsSecond || !SecondTarget) {
    Delay.eraseFromParent();
  } else {
    Field.setImm(Second);
    Delay.moveBefore(&*getBundleStart(SecondTarget->getIterator()));
  }
  return true;
}

bool tandem::trimWmmaDelays(MachineFunction &MF, SkipQuery IsSkipped) {
  if (!mayImproveWmmas(MF) || IsSkipped())
    return false;
  SmallVector<MachineInstr *> Delays;
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      if (opcodeOf(MI).Class == OpClass::Delay)
        Delays.push_back(&MI);
  bool Changed = false;
  for (MachineInstr *Delay : Delays)
    Changed |= trimDelay(*Delay);
  return Changed;
}

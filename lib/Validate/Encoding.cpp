//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Operand constraints, and the VOPD rules of the RDNA 3 ISA guide, section
/// 7.6. The scheduler's table is not used, so that a mistake in it is caught.
//===----------------------------------------------------------------------===//

#include "Encoding.h"
#include "tandem/Validate/Validator.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::validate;

std::string validate::describe(const MachineInstr &MI) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << '`';
  MI.print(OS, /*IsStandalone=*/true, /*SkipOpers=*/false,
           /*SkipDebugLoc=*/true, /*AddNewLine=*/false);
  OS << "` in %bb." << MI.getParent()->getNumber();
  return Text;
}

static bool overlapsSource(const MachineInstr &MI, Register Def,
                           const TargetRegisterInfo &TRI) {
  return any_of(MI.explicit_uses(), [&](const MachineOperand &MO) {
    return MO.isReg() && !MO.isTied() && !MO.isUndef() &&
           TRI.regsOverlap(MO.getReg(), Def);
  });
}

static StringRef findOperandFault(const MachineInstr &MI,
                                  const OpcodeTraits &Facts) {
  const TargetSubtargetInfo &STI = MI.getMF()->getSubtarget();
  const TargetInstrInfo &TII = *STI.getInstrInfo();
  const MCInstrDesc &Desc = MI.getDesc();
  if (MI.getNumExplicitOperands() < Desc.getNumOperands() ||
      MI.getNumOperands() < Desc.getNumOperands())
    return "an operand is missing";
  for (unsigned I = 0; I != Desc.getNumOperands(); ++I) {
    const MachineOperand &MO = MI.getOperand(I);
    int Tied = Desc.getOperandConstraint(I, MCOI::TIED_TO);
    if (Tied >= 0 &&
        (!MO.isReg() || MO.getReg() != MI.getOperand(Tied).getReg()))
      return "tied operands are different registers";
    if (!MO.isReg() || !MO.getReg())
      continue;
    const TargetRegisterClass *Class = TII.getRegClass(Desc, I);
    if (Class && !Class->contains(MO.getReg()))
      return "a register does not fit its operand";
    if (Desc.getOperandConstraint(I, MCOI::EARLY_CLOBBER) >= 0 &&
        overlapsSource(MI, MO.getReg(), *STI.getRegisterInfo()))
      return "an early-clobber result overlaps a source";
  }
  StringRef Fault;
  return !Facts.is(Trait::Valu) || Facts.is(Trait::Pair) ||
                 TII.verifyInstruction(MI, Fault)
             ? StringRef()
             : Fault;
}

Error validate::checkOperands(const MachineFunction &MF, TargetFacts &Target) {
  for (const MachineBasicBlock &MBB : MF) {
    bool Branched = false;
    for (const MachineInstr &MI : MBB.instrs()) {
      if (MI.isBundle() || MI.isMetaInstruction())
        continue;
      StringRef Fault =
          Branched && !MI.getDesc().isTerminator()
              ? "it follows a branch"
              : findOperandFault(MI, Target.facts(MI.getOpcode()));
      if (!Fault.empty())
        return make_error<ValidationError>(ValidationError::Malformed,
                                           describe(MI) + ": " + Fault);
      Branched |= MI.getDesc().isBranch();
    }
  }
  return Error::success();
}

namespace {

/// What the two halves of a pair ask of the read ports and the scalar bus.
class PairDemand {
public:
  PairDemand(const MachineInstr &MI, const OpcodeTraits &Facts,
             TargetFacts &Target)
      : Target(Target) {
    unsigned Next = 2;
    for (unsigned Component : {0, 1}) {
      const ValuForm &F = Facts.Forms[Component];
      Results[Component] =
          Target.span(MI.getOperand(Component).getReg()).vgpr();
      for (unsigned Port = 0; Port != F.PairSources; ++Port)
        addSource(MI.getOperand(Next++), F, Component, Port);
      if (F.isSelect())
        Scalars.insert(VccCell);
    }
  }

  StringRef findIllegality() const {
    if (Target.isWave64())
      return "wave64 has no pairs";
    if (Results[0] % 2 == Results[1] % 2)
      return "the destinations have the same parity";
    if (collide(0, 4) || collide(1, 4))
      return "two sources of one port are in the same bank";
    if (collide(2, 2))
      return "the addends have the same parity";
    if (Literals.size() > 1)
      return "it has two literals";
    if (Literals.size() + Scalars.size() > 2)
      return "it has more than two scalar operands";
    return {};
  }

  /// Such a pair can read a stale value: see LLVM pull request 220348.
  bool isHazardous() const { return collide(0, 2) || collide(1, 2); }

private:
  /// The addend of fmamk is its third operand, so ports follow operand order.
  void addSource(const MachineOperand &MO, const ValuForm &F,
                 unsigned Component, unsigned Port) {
    if (MO.isImm()) {
      auto Bits = static_cast<uint32_t>(MO.getImm());
      if (Port != 0 || !isInlineConstant(F, Bits))
        Literals.insert(Bits);
    } else if (!MO.isReg()) {
      Literals.insert(hash_value(MO));
    } else if (Span S = Target.span(MO.getReg()); S.Bank == Span::Vector) {
      Ports[Port][Component] = S.vgpr();
    } else if (S.Bank != Span::Null) {
      Scalars.insert(S.First);
    }
  }

  bool collide(unsigned Port, unsigned Modulus) const {
    const auto &[X, Y] = Ports[Port];
    return X && Y && *X % Modulus == *Y % Modulus;
  }

  TargetFacts &Target;
  unsigned Results[2];
  std::optional<unsigned> Ports[3][2];
  SmallSet<uint64_t, 4> Literals;
  SmallSet<unsigned, 4> Scalars;
};

} // namespace

Error validate::checkPairs(const MachineFunction &MF, TargetFacts &Target) {
  const MachineInstr *Hazard = nullptr;
  for (const MachineBasicBlock &MBB : MF) {
    for (const MachineInstr &MI : MBB.instrs()) {
      const OpcodeTraits &Facts = Target.facts(MI.getOpcode());
      if (!Facts.is(Trait::Pair))
        continue;
      PairDemand Demand(MI, Facts, Target);
      if (StringRef Fault = Demand.findIllegality(); !Fault.empty())
        return make_error<ValidationError>(ValidationError::IllegalPair,
                                           describe(MI) +
                                               " is illegal: " + Fault);
      if (!Hazard && Demand.isHazardous())
        Hazard = &MI;
    }
  }
  if (!Hazard)
    return Error::success();
  return make_error<ValidationError>(
      ValidationError::HazardousPair,
      describe(*Hazard) + " reads two VGPRs of one parity through one port");
}

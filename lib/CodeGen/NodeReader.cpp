//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The one adapter from a MachineInstr to a Node.
//===----------------------------------------------------------------------===//

#include "NodeReader.h"
#include "Pairs.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// Whether some operand's register class lacks the upper VGPRs.
static bool needsLowVgprs(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  const TargetBindings &Bindings = bindingsOf(MF);
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  for (unsigned Index = 0; Index != MI.getDesc().getNumOperands(); ++Index)
    if (const TargetRegisterClass *RC = TII.getRegClass(MI.getDesc(), Index))
      for (auto Part : {RegisterInfo::Full, RegisterInfo::Low16})
        if (RC->contains(Bindings.registerFor(Operand::vgpr(0), Part)) &&
            !RC->contains(
                Bindings.registerFor(Operand::vgpr(MaxVgprs - 1), Part)))
          return true;
  return false;
}

const NodeReader::OpcodeFacts &NodeReader::factsOf(const MachineInstr &MI) {
  unsigned Number = MI.getOpcode();
  auto [It, IsNew] = Facts.try_emplace(Number);
  if (!IsNew)
    return It->second;
  const TargetBindings &Bindings = bindingsOf(*MI.getMF());
  const Opcode &Op = Bindings.opcode(Number);
  // Variants such as DPP or indirect moves share the entry, but are not plain.
  bool HasPlainRow =
      !Op.is(OpId::Other) && rowOf(Op.Id).NumSources &&
      any_of(
          std::array{OpSuffix::None, OpSuffix::E32, OpSuffix::E64},
          [&](OpSuffix S) { return Bindings.llvmOpcode(Op.Id, S) == Number; });
  return It->second = {&Op, HasPlainRow, Bindings.isDpp(Number),
                       needsLowVgprs(MI)};
}

/// Fills in the sources and modifiers of \p N. Fails if \p MI has something
/// that a plain node cannot express, such as a clamp or an undefined source.
static bool readPlainSources(const MachineInstr &MI,
                             const TargetBindings &Bindings, Node &N) {
  const OpcodeRow &Form = rowOf(N.Op->Id);
  ArrayRef<MachineOperand> Rest(MI.operands_begin() + 1,
                                MI.getNumExplicitOperands() - 1);
  bool IsVop3 = Rest.size() >= Form.NumSources + Form.NumModified;
  bool IsPacked =
      isDot2(N.Op->Id) || N.Op->is(OpId::PackedDot2F16, OpId::PackedDot2Bf16);
  for (unsigned I = 0; I != Form.NumSources && !Rest.empty(); ++I) {
    if (IsVop3 && I < Form.NumModified) {
      int64_t Modifiers = Rest.consume_front().getImm();
      if (IsPacked ? Modifiers != PackedSourceDefault
                   : Modifiers & ~(NegModifier | AbsModifier))
        return false;
      N.Neg |= bool(Modifiers & NegModifier) << I;
      N.Abs |= bool(Modifiers & AbsModifier) << I;
    }
    const MachineOperand &MO = Rest.consume_front();
    Operand O = operandOf(MO, Bindings);
    if (O.Kind == Operand::None || (MO.isReg() && MO.isUndef()) ||
        O == Operand::sgpr(sreg::Null))
      return false;
    N.Srcs.push_back(O);
  }
  if (N.Srcs.size() != Form.NumSources)
    N.Srcs.push_back(Operand::sgpr(sreg::VccLo, waveSizeOf(*MI.getMF()) / 32));
  return all_of(Rest, [](const MachineOperand &MO) {
    return MO.isImm() && !MO.getImm();
  });
}

static void dropTupleOperands(MachineInstr &MI,
                              const TargetBindings &Bindings) {
  for (unsigned I = MI.getNumOperands(); I-- != MI.getNumExplicitOperands();)
    if (operandOf(MI.getOperand(I), Bindings).isVgpr())
      MI.removeOperand(I);
}

/// Whether \p MI names a register beyond those of its opcode, or an undefined
/// one.
static bool hasExtraOperands(const MachineInstr &MI,
                             const TargetBindings &Bindings) {
  return any_of(MI.implicit_operands(), [&](const MachineOperand &MO) {
    Operand O = operandOf(MO, Bindings);
    return MO.isReg() && (MO.isDef() || MO.isUndef() || O.isVgpr());
  });
}

static void readResults(const MachineInstr &MI, const TargetBindings &Bindings,
                        Node &N) {
  for (const MachineOperand &MO : MI.all_defs()) {
    const RegisterInfo &Reg = Bindings[MO.getReg().asMCReg()];
    N.IsBarrier |= !Reg.Whole.isReg() || Reg.Whole.isExec();
    if (!Reg.Whole.isReg())
      continue;
    N.IsEarlyClobber |= MO.isEarlyClobber();
    // An implicit definition that the opcode does not have only tells LLVM that
    // a tuple is live. The register keeps its value.
    bool IsLivenessOnly =
        MO.isImplicit() && !MI.isCall() &&
        !MI.getDesc().hasImplicitDefOfPhysReg(
            MO.getReg(), MI.getMF()->getSubtarget().getRegisterInfo());
    bool KeepsOldValue = IsLivenessOnly || Reg.Part != RegisterInfo::Full;
    if (KeepsOldValue)
      N.Srcs.push_back(Reg.Whole);
    bool IsTied =
        MO.isTied() &&
        !MI.getOperand(MI.findTiedOperandIdx(MO.getOperandNo())).isUndef();
    if (Reg.Whole.isVgpr() && (IsTied || KeepsOldValue)) {
      if (N.Defs.size() < 32)
        N.TiedDefs |= 1U << N.Defs.size();
      else
        N.IsPinned = true;
    }
    N.Defs.push_back(Reg.Whole);
  }
}

static void readSources(const MachineInstr &MI, const TargetBindings &Bindings,
                        Node &N) {
  ArrayRef<MCOperandInfo> Described = MI.getDesc().operands();
  for (auto [Index, MO] : enumerate(MI.operands())) {
    Operand O = operandOf(MO, Bindings);
    if (!MO.isReg()) {
      if (Index < Described.size() && Described[Index].RegClass >= 0)
        N.Srcs.push_back(O);
      continue;
    }
    N.IsPinned |= MO.isImplicit() && O.isVgpr();
    if (MO.isDef() || (MO.isImplicit() && (!O.isReg() || O.isExec())))
      continue;
    // A special register may change in ways that no operand shows.
    N.IsBarrier |= !O.isReg() && MO.getReg();
    N.Srcs.push_back(MO.isUndef() && O.isVgpr() ? Operand() : O);
  }
}

Node NodeReader::read(MachineInstr &MI) {
  const TargetBindings &Bindings = bindingsOf(*MI.getMF());
  const OpcodeFacts &Known = factsOf(MI);
  Node N;
  N.Op = Known.Op;
  N.IsDpp = Known.IsDpp;
  N.NeedsLowVgprs = Known.NeedsLowVgprs;
  if (N.Op->is(OpId::Mov) && Known.HasPlainRow)
    dropTupleOperands(MI, Bindings);
  N.IsPlain = Known.HasPlainRow && !hasExtraOperands(MI, Bindings) &&
              readPlainSources(MI, Bindings, N);
  if (!N.IsPlain) {
    N.Srcs.clear();
    N.Neg = N.Abs = 0;
    readSources(MI, Bindings, N);
  }
  readResults(MI, Bindings, N);

  bool IsOpaque = MI.isCall() || MI.isInlineAsm() || MI.isBundle() ||
                  MI.isReturn() || Bindings.halvesOf(MI.getOpcode());
  N.IsPinned |= IsOpaque || MI.isKill();
  N.IsBarrier |= IsOpaque || MI.isTerminator() || MI.isPosition() ||
                 MI.hasUnmodeledSideEffects();
  N.IsTerminator = MI.isTerminator();
  N.IsMarker = MI.isMetaInstruction();
  N.AccessesMemory = MI.mayLoadOrStore() || N.Op->Class == OpClass::Lds ||
                     N.Op->Class == OpClass::VectorMemory ||
                     N.Op->Class == OpClass::Export;
  return N;
}

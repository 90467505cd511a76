//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The one adapter from a MachineInstr to the scheduler's Node.
//===----------------------------------------------------------------------===//

#include "NodeReader.h"
#include "Pairs.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

/// An opcode whose operands Tandem understands in full: a result, then the
/// sources, then only flags that must be zero.
struct NodeReader::PlainForm {
  StringLiteral LlvmName, Mnemonic;
  uint8_t NumSources;
  /// How many of the sources follow a modifier operand in the VOP3 form.
  uint8_t NumModified;
};

static constexpr NodeReader::PlainForm PlainForms[] = {
    {"V_FMA_F32", "v_fma_f32", 3, 3},
    {"V_FMAC_F32", "v_fmac_f32", 3, 3},
    {"V_FMAAK_F32", "v_fmaak_f32", 3, 0},
    {"V_FMAMK_F32", "v_fmamk_f32", 3, 0},
    {"V_MUL_F32", "v_mul_f32", 2, 2},
    {"V_MUL_LEGACY_F32", "v_mul_dx9_zero_f32", 2, 2},
    {"V_ADD_F32", "v_add_f32", 2, 2},
    {"V_SUB_F32", "v_sub_f32", 2, 2},
    {"V_SUBREV_F32", "v_subrev_f32", 2, 2},
    {"V_MAX_F32", "v_max_f32", 2, 2},
    {"V_MIN_F32", "v_min_f32", 2, 2},
    {"V_MOV_B32", "v_mov_b32", 1, 0},
    {"V_BFREV_B32", "v_bfrev_b32", 1, 0},
    {"V_NOT_B32", "v_not_b32", 1, 0},
    {"V_CNDMASK_B32", "v_cndmask_b32", 3, 2},
    {"V_DOT2C_F32_F16", "v_dot2acc_f32_f16", 3, 3},
    {"V_DOT2_F32_F16", "v_dot2_f32_f16", 3, 3},
    {"V_DOT2_F32_BF16", "v_dot2_f32_bf16", 3, 3},
    {"V_ADD_U32", "v_add_nc_u32", 2, 0},
    {"V_SUB_U32", "v_sub_nc_u32", 2, 0},
    {"V_SUBREV_U32", "v_subrev_nc_u32", 2, 0},
    {"V_LSHLREV_B32", "v_lshlrev_b32", 2, 0},
    {"V_AND_B32", "v_and_b32", 2, 0},
    {"V_BFE_U32", "v_bfe_u32", 3, 0},
};

static const NodeReader::PlainForm *findPlainForm(StringRef Name) {
  if (!Name.consume_back("_e32"))
    Name.consume_back("_e64");
  for (const NodeReader::PlainForm &Form : PlainForms)
    if (Form.LlvmName == Name)
      return &Form;
  return nullptr;
}

/// Whether some operand's register class lacks the upper VGPRs.
static bool needsLowVgprs(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  const TargetBindings &Bindings = TargetBindings::get(MF);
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
  auto [It, IsNew] = Facts.try_emplace(MI.getOpcode());
  if (IsNew) {
    StringRef Name =
        MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
    const PlainForm *Form = findPlainForm(Name);
    It->second = {&lookupOpcode(Form ? StringRef(Form->Mnemonic) : Name), Form,
                  isDppName(Name), needsLowVgprs(MI)};
  }
  return It->second;
}

/// Fills in the sources of \p N, unless \p MI has more to it than they say.
static bool readPlainSources(const MachineInstr &MI,
                             const NodeReader::PlainForm &Form,
                             const TargetBindings &Bindings, Node &N) {
  ArrayRef<MachineOperand> Rest(MI.operands_begin() + 1,
                                MI.getNumExplicitOperands() - 1);
  bool IsVop3 = Rest.size() >= Form.NumSources + Form.NumModified;
  bool IsPacked = Form.LlvmName.starts_with("V_DOT2");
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
    N.Srcs.push_back(Operand::sgpr(sreg::VccLo));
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
    N.IsBarrier |= !Reg.Whole.isReg() || Reg.isExec();
    if (!Reg.Whole.isReg())
      continue;
    N.IsEarlyClobber |= MO.isEarlyClobber();
    // An implicit definition may be no more than a note on liveness.
    bool IsNote =
        MO.isImplicit() && !MI.isCall() &&
        !MI.getDesc().hasImplicitDefOfPhysReg(
            MO.getReg(), MI.getMF()->getSubtarget().getRegisterInfo());
    bool KeepsOldValue = IsNote || Reg.Part != RegisterInfo::Full;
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
    if (MO.isDef() ||
        (MO.isImplicit() && (!O.isReg() || Bindings[MO.getReg()].isExec())))
      continue;
    // A special register may change in ways that no operand shows.
    N.IsBarrier |= !O.isReg() && MO.getReg();
    N.Srcs.push_back(MO.isUndef() && O.isVgpr() ? Operand() : O);
  }
}

Node NodeReader::read(MachineInstr &MI) {
  const TargetBindings &Bindings = TargetBindings::get(*MI.getMF());
  const OpcodeFacts &Known = factsOf(MI);
  Node N;
  N.Op = Known.Op;
  N.IsDpp = Known.IsDpp;
  N.NeedsLowVgprs = Known.NeedsLowVgprs;
  if (N.Op == &plainOpcode(OpId::Mov) && Known.Form)
    dropTupleOperands(MI, Bindings);
  N.IsPlain = Known.Form && !hasExtraOperands(MI, Bindings) &&
              readPlainSources(MI, *Known.Form, Bindings, N);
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

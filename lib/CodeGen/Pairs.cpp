//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The operands of a V_DUAL instruction are both destinations, X's sources,
/// then Y's. Those of each half are as in its VOP2 form.
//===----------------------------------------------------------------------===//

#include "Pairs.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace tandem;

static ArrayRef<MachineOperand>
sourcesOf(const MachineInstr &Pair, std::array<OpId, 2> Ops, unsigned Side) {
  return {Pair.operands_begin() + 2 + Side * numExplicitSources(Ops[0]),
          numExplicitSources(Ops[Side])};
}

Operand tandem::operandOf(const MachineOperand &MO,
                          const TargetBindings &Bindings) {
  if (MO.isReg())
    return Bindings[MO.getReg().asMCReg()].Whole;
  return MO.isImm() ? Operand::constant(MO.getImm()) : Operand();
}

std::optional<std::array<PairHalf, 2>>
tandem::readPair(const MachineInstr &MI, const TargetBindings &Bindings) {
  std::optional<std::array<OpId, 2>> Ops = Bindings.halvesOf(MI.getOpcode());
  if (!Ops)
    return std::nullopt;
  std::array<PairHalf, 2> Halves;
  for (auto [Side, Op] : enumerate(*Ops)) {
    Operation Plain{&opcodeOf(Op), {operandOf(MI.getOperand(Side), Bindings)}};
    for (const MachineOperand &MO : sourcesOf(MI, *Ops, Side))
      Plain.Srcs.push_back(isDot2(Op) && MO.isImm()
                               ? dot2Constant(Op, MO.getImm())
                               : operandOf(MO, Bindings));
    if (Op == OpId::Cndmask)
      Plain.Srcs.push_back(Operand::sgpr(sreg::VccLo));
    Halves[Side] = *asHalf(Plain);
  }
  return Halves;
}

static MachineOperand machineOperand(Operand O,
                                     const TargetBindings &Bindings) {
  return O.isReg() ? MachineOperand::CreateReg(Bindings.registerFor(O), false)
                   : MachineOperand::CreateImm(int32_t(O.Value));
}

static SmallVector<MachineOperand, 3>
machineSources(const PairHalf &H, const TargetBindings &Bindings) {
  SmallVector<MachineOperand, 3> Sources;
  for (Operand O : ArrayRef(H.Srcs).take_front(numExplicitSources(H.Op)))
    Sources.push_back(machineOperand(O, Bindings));
  return Sources;
}

/// LLVM's tables name all of VCC as an implicit operand, but wave32 uses
/// VCC_LO.
static MachineInstrBuilder startWave32(MachineFunction &MF, unsigned Opcode,
                                       const DebugLoc &Location) {
  MachineInstrBuilder MIB =
      BuildMI(MF, Location, MF.getSubtarget().getInstrInfo()->get(Opcode));
  const TargetBindings &Bindings = bindingsOf(MF);
  for (MachineOperand &MO : MIB->operands())
    if (operandOf(MO, Bindings) == Operand::sgpr(sreg::VccLo, 2))
      MO.setReg(Bindings.registerFor(Operand::sgpr(sreg::VccLo)));
  return MIB;
}

MachineInstr *tandem::buildPair(MachineFunction &MF, const PairHalf &A,
                                const PairHalf &B, const DebugLoc &Location) {
  assert((fitsSideX(A.Op) || fitsSideX(B.Op)) && "no half fits side X");
  if (!fitsSideX(A.Op))
    return buildPair(MF, B, A, Location);
  const TargetBindings &Bindings = bindingsOf(MF);
  return startWave32(MF, Bindings.pairOpcode(A.Op, B.Op), Location)
      .addDef(Bindings.registerFor(Operand::vgpr(A.Dst)))
      .addDef(Bindings.registerFor(Operand::vgpr(B.Dst)))
      .add(machineSources(A, Bindings))
      .add(machineSources(B, Bindings));
}

static MachineInstr *buildHalf(MachineFunction &MF, OpId Op, Register Dst,
                               ArrayRef<MachineOperand> Sources,
                               const DebugLoc &Location) {
  const TargetBindings &Bindings = bindingsOf(MF);
  if (Op != OpId::Dot2Bf16) {
    unsigned Opcode = Bindings.llvmOpcode(Op);
    return startWave32(MF, Opcode, Location).addDef(Dst).add(Sources);
  }
  // Outside a pair, gfx11 has only the packed form.
  MachineInstrBuilder MIB =
      startWave32(MF, Bindings.llvmOpcode(OpId::PackedDot2Bf16), Location)
          .addDef(Dst);
  for (const MachineOperand &MO : Sources)
    MIB.addImm(PackedSourceDefault).add(MO);
  while (MIB->getNumOperands() - MIB->getDesc().implicit_uses().size() !=
         MIB->getDesc().getNumOperands())
    MIB.addImm(0);
  return MIB;
}

MachineInstr *tandem::buildAlone(MachineFunction &MF, const PairHalf &H) {
  const TargetBindings &Bindings = bindingsOf(MF);
  return buildHalf(MF, H.Op, Bindings.registerFor(Operand::vgpr(H.Dst)),
                   machineSources(H, Bindings), DebugLoc());
}

MachineInstr *tandem::buildVop3(MachineFunction &MF, const PairHalf &H,
                                unsigned Neg, unsigned Abs) {
  const TargetBindings &Bindings = bindingsOf(MF);
  assert(is_contained({OpId::Cndmask, OpId::AddU32, OpId::And}, H.Op) &&
         "the VOP3 operands of this opcode are not known here");
  MachineInstrBuilder MIB =
      startWave32(MF, Bindings.llvmOpcode(H.Op, OpSuffix::E64), DebugLoc())
          .addDef(Bindings.registerFor(Operand::vgpr(H.Dst)));
  for (unsigned Port : {0, 1}) {
    if (H.Op == OpId::Cndmask)
      MIB.addImm((Neg >> Port & 1) * NegModifier |
                 (Abs >> Port & 1) * AbsModifier);
    MIB.add(machineOperand(H.Srcs[Port], Bindings));
  }
  if (H.Op == OpId::Cndmask)
    MIB.add(machineOperand(H.Srcs[2], Bindings));
  if (H.Op == OpId::AddU32)
    MIB.addImm(/*clamp*/ 0);
  return MIB;
}

/// The moves that LLVM makes of a tuple copy carry the tuples as implicit
/// operands, to keep them live. Each half gets those that overlap it.
static void inheritTupleOperands(const MachineInstr &Pair, MachineInstr &First,
                                 MachineInstr &Second) {
  MachineFunction &MF = *First.getMF();
  const TargetRegisterInfo *TRI = MF.getSubtarget().getRegisterInfo();
  for (MachineOperand MO : Pair.implicit_operands()) {
    Operand O = operandOf(MO, bindingsOf(MF));
    if (!O.isVgpr() && !(O.isSgpr() && O.Value < sreg::VccLo))
      continue;
    for (MachineInstr *MI : {&First, &Second}) {
      if (MO.isDef() ? !MI->modifiesRegister(MO.getReg(), TRI)
                     : !MI->readsRegister(MO.getReg(), TRI))
        continue;
      MI->addOperand(MF, MO);
      if (MO.isDef())
        break;
    }
  }
}

MachineInstr *tandem::splitPair(MachineInstr &Pair) {
  MachineFunction &MF = *Pair.getMF();
  std::array<PairHalf, 2> Halves = *readPair(Pair, bindingsOf(MF));
  auto ReadsOther = [&](unsigned Side) {
    return is_contained(Halves[Side].Srcs, Operand::vgpr(Halves[!Side].Dst));
  };
  if (ReadsOther(0) && ReadsOther(1))
    return nullptr;
  bool FirstSide = ReadsOther(1);
  MachineInstr *Split[2];
  for (bool Side : {FirstSide, !FirstSide}) {
    MachineInstr *MI = Split[Side] =
        buildHalf(MF, Halves[Side].Op, Pair.getOperand(Side).getReg(),
                  sourcesOf(Pair, {Halves[0].Op, Halves[1].Op}, Side),
                  Pair.getDebugLoc());
    MI->setFlags(Pair.getFlags());
    Pair.getParent()->insert(Pair, MI);
  }
  inheritTupleOperands(Pair, *Split[FirstSide], *Split[!FirstSide]);
  for (MachineInstr *MI : Split)
    MI->clearKillInfo();
  Pair.eraseFromParent();
  return Split[FirstSide];
}

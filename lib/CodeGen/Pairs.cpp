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

static unsigned numExplicitSources(DualOp Op) {
  if (Op == DualOp::Mov)
    return 1;
  return info(Op).Accumulates || Op == DualOp::Fmaak || Op == DualOp::Fmamk ? 3
                                                                            : 2;
}

static ArrayRef<MachineOperand>
sourcesOf(const MachineInstr &Pair, std::array<DualOp, 2> Ops, unsigned Side) {
  return {Pair.operands_begin() + 2 + Side * numExplicitSources(Ops[0]),
          numExplicitSources(Ops[Side])};
}

Operand tandem::operandOf(const MachineOperand &MO, const Names &Table) {
  if (MO.isReg())
    return Table[MO.getReg().asMCReg()].Whole;
  return MO.isImm() ? Operand::constant(MO.getImm()) : Operand();
}

std::optional<std::array<Half, 2>> tandem::readPair(const MachineInstr &MI,
                                                    const Names &Table) {
  std::optional<std::array<DualOp, 2>> Ops = Table.halvesOf(MI.getOpcode());
  if (!Ops)
    return std::nullopt;
  std::array<Half, 2> Halves;
  for (auto [Side, Op] : enumerate(*Ops)) {
    Operation Plain{&plainOpcode(Op), {operandOf(MI.getOperand(Side), Table)}};
    for (const MachineOperand &MO : sourcesOf(MI, *Ops, Side))
      Plain.Srcs.push_back(isDot2(Op) && MO.isImm()
                               ? dot2Constant(Op, MO.getImm())
                               : operandOf(MO, Table));
    if (Op == DualOp::Cndmask)
      Plain.Srcs.push_back(Operand::sgpr(sreg::VccLo));
    Halves[Side] = *asHalf(Plain);
  }
  return Halves;
}

static MachineOperand machineOperand(Operand O, const Names &Table) {
  return O.isReg() ? MachineOperand::CreateReg(Table.registerFor(O), false)
                   : MachineOperand::CreateImm(int32_t(O.Value));
}

static SmallVector<MachineOperand, 3> machineSources(const Half &H,
                                                     const Names &Table) {
  SmallVector<MachineOperand, 3> Sources;
  for (Operand O : ArrayRef(H.Srcs).take_front(numExplicitSources(H.Op)))
    Sources.push_back(machineOperand(O, Table));
  return Sources;
}

static MachineInstrBuilder startWave32(MachineFunction &MF, unsigned Opcode,
                                       const DebugLoc &Location) {
  MachineInstrBuilder MIB =
      BuildMI(MF, Location, MF.getSubtarget().getInstrInfo()->get(Opcode));
  const Names &Table = Names::get(MF);
  for (MachineOperand &MO : MIB->operands())
    if (operandOf(MO, Table) == Operand::sgpr(sreg::VccLo, 2))
      MO.setReg(Table.registerFor(Operand::sgpr(sreg::VccLo)));
  return MIB;
}

MachineInstr *tandem::buildPair(MachineFunction &MF, const Half &A,
                                const Half &B, const DebugLoc &Location) {
  if (!fitsSideX(A.Op))
    return buildPair(MF, B, A, Location);
  const Names &Table = Names::get(MF);
  return startWave32(MF, Table.pairOpcode(A.Op, B.Op), Location)
      .addDef(Table.registerFor(Operand::vgpr(A.Dst)))
      .addDef(Table.registerFor(Operand::vgpr(B.Dst)))
      .add(machineSources(A, Table))
      .add(machineSources(B, Table));
}

static MachineInstr *buildHalf(MachineFunction &MF, DualOp Op, Register Dst,
                               ArrayRef<MachineOperand> Sources,
                               const DebugLoc &Location) {
  const Names &Table = Names::get(MF);
  if (Op != DualOp::Dot2Bf16) {
    unsigned Opcode = Table.opcode("V_" + info(Op).LlvmName.str());
    return startWave32(MF, Opcode, Location).addDef(Dst).add(Sources);
  }
  // Outside a pair, gfx11 has only the packed form.
  MachineInstrBuilder MIB =
      startWave32(MF, Table.opcode("V_DOT2_F32_BF16"), Location).addDef(Dst);
  for (const MachineOperand &MO : Sources)
    MIB.addImm(PackedSourceDefault).add(MO);
  while (MIB->getNumOperands() - MIB->getDesc().implicit_uses().size() !=
         MIB->getDesc().getNumOperands())
    MIB.addImm(0);
  return MIB;
}

MachineInstr *tandem::buildAlone(MachineFunction &MF, const Half &H) {
  const Names &Table = Names::get(MF);
  return buildHalf(MF, H.Op, Table.registerFor(Operand::vgpr(H.Dst)),
                   machineSources(H, Table), DebugLoc());
}

MachineInstr *tandem::buildVop3(MachineFunction &MF, const Half &H,
                                unsigned Neg, unsigned Abs) {
  const Names &Table = Names::get(MF);
  StringRef Name = info(H.Op).LlvmName.drop_back(2);
  MachineInstrBuilder MIB =
      startWave32(MF, Table.opcode(("V_" + Name + "64").str()), DebugLoc())
          .addDef(Table.registerFor(Operand::vgpr(H.Dst)));
  for (unsigned Port : {0, 1}) {
    if (H.Op == DualOp::Cndmask)
      MIB.addImm((Neg >> Port & 1) * NegModifier |
                 (Abs >> Port & 1) * AbsModifier);
    MIB.add(machineOperand(H.Srcs[Port], Table));
  }
  if (H.Op == DualOp::Cndmask)
    MIB.add(machineOperand(H.Srcs[2], Table));
  if (H.Op == DualOp::AddU32)
    MIB.addImm(/*clamp*/ 0);
  return MIB;
}

/// Moves that came from a tuple copy name the tuples, to say what is live.
static void inheritTupleOperands(const MachineInstr &Pair, MachineInstr &First,
                                 MachineInstr &Second) {
  MachineFunction &MF = *First.getMF();
  const TargetRegisterInfo *TRI = MF.getSubtarget().getRegisterInfo();
  for (MachineOperand MO : Pair.implicit_operands()) {
    Operand O = operandOf(MO, Names::get(MF));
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
  std::array<Half, 2> Halves = *readPair(Pair, Names::get(MF));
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

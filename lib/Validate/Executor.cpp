//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What each instruction reads and writes. Implicit operands that only
/// describe liveness are ignored, as the hardware ignores them.
//===----------------------------------------------------------------------===//

#include "Executor.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineMemOperand.h"

using namespace llvm;
using namespace tandem::validate;

/// Bits of a source's modifier operand (LLVM's SISrcMods).
enum : int64_t { NegModifier = 1, AbsModifier = 2, OpSelHiModifier = 8 };

/// Whether code that the validator cannot see uses the instruction's registers.
static bool isBoundary(const MachineInstr &MI) {
  return MI.getDesc().isCall() || MI.getDesc().isReturn() || MI.isInlineAsm();
}

static bool isInvariantLoad(const MachineInstr &MI) {
  constexpr unsigned ConstantSpace = 4, ConstantSpace32Bit = 6;
  return all_of(MI.memoperands(), [](const MachineMemOperand *Access) {
    return Access->isInvariant() || Access->getAddrSpace() == ConstantSpace ||
           Access->getAddrSpace() == ConstantSpace32Bit;
  });
}

static bool touchesMemoryOrMore(const MCInstrDesc &Desc) {
  return Desc.mayLoad() || Desc.mayStore() || Desc.hasUnmodeledSideEffects() ||
         Desc.isTerminator();
}

static bool isExec(Span S) {
  return S.First == ExecSlot || S.First == ExecSlot + 1;
}

const State &Executor::run(const MachineBasicBlock &MBB, unsigned Block,
                           const State &Entry) {
  Regs.enterBlock(Entry);
  Stores = ExecWrites = PcDistance = 0;
  unsigned Position = 0;
  for (const MachineInstr &MI : MBB.instrs()) {
    Regs.Here = {Block, Position++, MI.getOpcode()};
    if (MI.isBundle())
      PcDistance = 0;
    else if (!MI.isDebugOrPseudoInstr() && !MI.isCFIInstruction() &&
             !MI.isFakeUse())
      execute(MI);
  }
  return Regs.state();
}

void Executor::execute(const MachineInstr &MI) {
  if (MI.isImplicitDef() || MI.isKill())
    return executeMarker(MI);
  const OpcodeFacts &Facts = Target.facts(MI.getOpcode());
  if (PcDistance && MI.isBundledWithPred())
    ++PcDistance;
  else
    PcDistance = Facts.ReadsPc;
  if (Facts.IsPair)
    executePair(MI, Facts);
  else if (!Facts.IsScalarMove || !executeScalarMove(MI))
    executeSingle(MI, Facts);
}

/// IMPLICIT_DEF and KILL emit nothing. What they define without reading it is
/// undefined.
void Executor::executeMarker(const MachineInstr &MI) {
  if (Side == Version::After)
    return;
  SlotSet Defined, Kept = Target.reserved();
  for (const MachineOperand &MO : MI.operands()) {
    if (!MO.isReg() || !MO.getReg())
      continue;
    if (MO.isDef() && !MO.isImplicit())
      Target.span(MO.getReg()).addTo(Defined);
    else if (MO.isUse() && !MO.isUndef())
      Target.span(MO.getReg()).addTo(Kept);
  }
  Regs.forget(Defined & ~Kept);
}

void Executor::executePair(const MachineInstr &MI, const OpcodeFacts &Facts) {
  Term Results[2];
  unsigned Next = 2;
  for (unsigned Half : {0, 1}) {
    Computation C = {Facts.Forms[Half]};
    for (unsigned I = 0; I != C.Op.PairSources; ++I)
      addSource(C, MI.getOperand(Next++), /*Is32Bit=*/true, DotPaired);
    if (C.Op.Identity == Rule::Select)
      addRegister(C, {Span::Scalar, Span::Whole, 1, VccSlot}, false);
    Results[Half] = Rules.evaluate(C);
  }
  for (unsigned Half : {0, 1})
    Regs.write(Target.span(MI.getOperand(Half).getReg()), 0, Results[Half]);
}

bool Executor::executeScalarMove(const MachineInstr &MI) {
  Span To = Target.span(MI.getOperand(0).getReg());
  if (To.First >= ExecSlot)
    return false;
  Computation C;
  addSource(C, MI.getOperand(1), /*Is32Bit=*/To.Dwords == 1, Immediate);
  if (C.Sources.size() != To.Dwords || !C.Attributes.empty())
    return false;
  for (unsigned Dword = 0; Dword != To.Dwords; ++Dword)
    Regs.write(To, Dword, C.Sources[Dword].V);
  return true;
}

void Executor::executeSingle(const MachineInstr &MI, const OpcodeFacts &Facts) {
  Computation C = {Facts.Forms[0]};
  Spans Defs;
  for (const MachineOperand &MO : MI.explicit_operands()) {
    if (!MO.isReg() || !MO.isDef())
      continue;
    Defs.push_back(Target.span(MO.getReg()));
    if (Defs.back().Part != Span::Whole)
      C.Attributes.push_back(G.leaf(RegisterName, Defs.back().Part));
  }
  decodeExplicit(C, MI, Facts);
  decodeImplicit(C, Defs, MI, Facts);
  if (PcDistance)
    C.Attributes.push_back(G.leaf(Immediate, PcDistance));
  bool WritesExec = any_of(Defs, isExec);
  if (!Copied.empty() && writesExec(MI, Target))
    decodeRestore(C, MI);
  if (isBoundary(MI))
    decodeBoundary(C, Defs, MI);

  const MCInstrDesc &Desc = MI.getDesc();
  bool WritesState = any_of(
      Defs, [](Span S) { return S.Bank != Span::Null && S.First >= ExecSlot; });
  bool IsFreeLoad = Facts.IsScalarLoad && !MI.hasOrderedMemoryRef();
  if (IsFreeLoad && !isInvariantLoad(MI))
    C.Attributes.push_back(G.leaf(Immediate, Stores));

  Term First;
  if (WritesState || isBoundary(MI) || Facts.ReadsPc ||
      (touchesMemoryOrMore(Desc) && !IsFreeLoad)) {
    First = addNode(C, NodeKind::Effect, /*Masked=*/true);
    Stores += Desc.mayStore() || Desc.hasUnmodeledSideEffects() ||
              isBoundary(MI) || (Desc.mayLoad() && MI.hasOrderedMemoryRef());
  } else if (Facts.IsValu) {
    First = Rules.evaluate(C);
  } else {
    First = addNode(C, NodeKind::Operation, /*Masked=*/false);
  }

  Term OldExec = Regs.state()[ExecSlot];
  for (const MachineOperand &MO : MI.operands())
    if (MO.isRegMask())
      clobber(MO.getRegMask());
  define(Defs, First);
  if (!WritesExec)
    return;
  if (Facts.Narrows || isSubsetOf(First, OldExec))
    Regs.lanesLeft();
  else
    Regs.lanesJoined(C.Op.Name == "S_OR_B32" || C.Op.Name == "S_OR_B64");
}

/// LLVM marks some scalars undef that it does read: a return address, and the
/// mask of an instruction that fills the lanes that were off.
bool Executor::believesUndefined(const MachineOperand &MO) {
  if (Side == Version::After || !MO.isUndef())
    return false;
  auto IsReserved = [&](const MachineOperand &Operand) {
    Span S = Target.span(Operand.getReg());
    return S.Bank != Span::Null && Target.reserved()[S.First];
  };
  if (IsReserved(MO))
    return false;
  const MachineInstr &MI = *MO.getParent();
  return Target.span(MO.getReg()).Bank == Span::Vector ||
         !(MI.getDesc().isReturn() || any_of(MI.defs(), IsReserved));
}

void Executor::addRegister(Computation &C, Span S, bool IsUndefined) {
  bool IsVector = S.Bank == Span::Vector;
  for (unsigned Dword = 0; Dword != S.Dwords; ++Dword)
    C.Sources.push_back({IsUndefined ? Term() : Regs.read(S, Dword),
                         std::nullopt, !IsVector,
                         IsVector && Target.reserved()[S.slot(Dword)]});
  if (S.Part != Span::Whole)
    C.Attributes.push_back(
        G.leaf(RegisterName, C.Sources.size() << 2 | S.Part));
}

void Executor::addSource(Computation &C, const MachineOperand &MO, bool Is32Bit,
                         LeafKind DotEncoding) {
  if (MO.isReg() && MO.getReg()) {
    Span S = Target.span(MO.getReg());
    if (S.Bank != Span::Other)
      return addRegister(C, S, believesUndefined(MO));
    C.Sources.push_back({G.leaf(RegisterName, MO.getReg().id())});
    C.Attributes.push_back(Regs.state()[OtherSlot]);
  } else if (!MO.isImm()) {
    uint64_t Name =
        MO.isMBB() ? MO.getMBB()->getNumber() : size_t(hash_value(MO));
    C.Sources.push_back({G.leaf(Symbol, Name)});
  } else if (auto Bits = static_cast<uint32_t>(MO.getImm());
             C.Op.Identity == Rule::Dot && C.Sources.size() < 2 && Bits != 0 &&
             (isInlineConstant(C.Op, Bits) || isInlineConstant({}, Bits))) {
    // Each encoding fills the high half in its own way.
    C.Sources.push_back({G.leaf(DotEncoding, Bits)});
  } else if (Is32Bit) {
    C.Sources.push_back(Rules.constant(Bits));
  } else {
    C.Sources.push_back({G.leaf(Immediate, MO.getImm())});
  }
}

/// Modifiers and flags that are zero leave no trace, so the long and short
/// encodings of a VALU instruction come out the same.
void Executor::decodeExplicit(Computation &C, const MachineInstr &MI,
                              const OpcodeFacts &Facts) {
  ArrayRef<MCOperandInfo> Infos = MI.getDesc().operands();
  bool IsDot = C.Op.Identity == Rule::Dot;
  bool IsPackedDot = IsDot && C.Op.PairSources == 2;
  int64_t Modifiers = 0;
  unsigned Flags = 0;
  for (auto [Index, MO] : enumerate(MI.explicit_operands())) {
    if (MO.isReg() && MO.isDef())
      continue;
    if (!Facts.IsValu || Index >= Infos.size()) {
      addSource(C, MO, /*Is32Bit=*/false, Immediate);
      continue;
    }
    const MCOperandInfo &Info = Infos[Index];
    bool IsLiteral = Index < 4 && C.Op.PairSources == 3 && !Facts.IsVop3;
    if (Target.isModifiers(Info)) {
      Modifiers = MO.getImm() ^ (IsPackedDot ? int64_t(OpSelHiModifier) : 0);
      continue;
    }
    if (MO.isImm() && Info.RegClass < 0 && !IsLiteral) {
      if (MO.getImm() != 0)
        C.Attributes.push_back(
            G.leaf(FirstAttribute + 2 * Flags + 1, MO.getImm()));
      if (MO.getImm() != 0 && IsDot)
        C.Op.Swaps = Symmetry::None;
      ++Flags;
      continue;
    }

    addSource(C, MO, Target.is32Bit(Info) || C.Op.Identity != Rule::None,
              IsPackedDot ? DotVop3 : DotVop2);
    if (Modifiers && Facts.IsVop3 && !IsDot &&
        (Target.isFloat32(Info) || C.Op.Identity == Rule::Select)) {
      C.Sources.back() = Rules.modify(C.Sources.back(), Modifiers & AbsModifier,
                                      Modifiers & NegModifier);
      Modifiers &= ~(AbsModifier | NegModifier);
    }
    if (Modifiers) {
      C.Attributes.push_back(
          G.leaf(FirstAttribute + 2 * C.Sources.size(), Modifiers));
      C.Op.Swaps = Symmetry::None;
    }
    Modifiers = 0;
  }
}

/// An opcode's description names all of VCC and EXEC, in wave32 too.
Span Executor::implicitSpan(MCRegister Reg) {
  Span S = Target.span(Reg);
  if (!Target.isWave64() && (S.First == VccSlot || S.First == ExecSlot))
    S.Dwords = 1;
  return S;
}

void Executor::decodeImplicit(Computation &C, Spans &Defs,
                              const MachineInstr &MI,
                              const OpcodeFacts &Facts) {
  for (MCPhysReg Reg : MI.getDesc().implicit_uses()) {
    Span S = implicitSpan(Reg);
    // Every VALU operation is given EXEC and MODE later.
    if (Facts.IsValu && (S.First == ExecSlot || S.First == ModeSlot))
      continue;
    bool IsUndefined = any_of(MI.implicit_operands(), [&](const auto &MO) {
      return MO.isReg() && MO.isUse() && believesUndefined(MO) &&
             Target.span(MO.getReg()).First == S.First;
    });
    addRegister(C, S, IsUndefined);
  }
  for (MCPhysReg Reg : MI.getDesc().implicit_defs())
    Defs.push_back(implicitSpan(Reg));
  if (Facts.WritesMode)
    Defs.push_back({Span::Scalar, Span::Whole, 1, ModeSlot});
  if (!Facts.IsIndexed && !isBoundary(MI))
    return;

  for (const MachineOperand &MO : MI.implicit_operands()) {
    if (!MO.isReg() || !MO.getReg())
      continue;
    Span S = Target.span(MO.getReg());
    if (Facts.IsIndexed && S.First >= VccSlot)
      continue;
    if (MO.isDef())
      Defs.push_back(S);
    else
      addSource(C, MO, /*Is32Bit=*/false, Immediate);
    if (Facts.IsIndexed) {
      // The index counts from the explicit operand, which lies in the tuple.
      const MachineOperand &Base = MI.getOperand(C.Op.Name.contains("MOVRELS"));
      C.Attributes.push_back(
          G.leaf(Immediate, Target.span(Base.getReg()).First - S.First));
    }
  }
}

/// Calls, returns and inline assembly name their registers, and depend on more
/// than their operands say.
void Executor::decodeBoundary(Computation &C, Spans &Defs,
                              const MachineInstr &MI) {
  for (const MachineOperand &MO : MI.operands())
    if (MO.isReg())
      C.Attributes.push_back(G.leaf(RegisterName, MO.getReg().id()));

  bool EndsProgram = C.Op.Name.starts_with("S_ENDPGM");
  SlotSet Seen = EndsProgram ? SlotSet() : Target.reserved();
  if (MI.getDesc().isReturn() && !EndsProgram)
    Seen |= Target.calleeSaved();
  for (unsigned Slot = 0; Slot != VccSlot; Slot += Slot < FirstSgprSlot ? 2 : 1)
    if (Seen[Slot])
      addRegister(C, Target.span(Target.registerOf(Slot)), false);

  Defs.push_back({Span::Scalar, Span::Whole, 2, ExecSlot});
  Defs.push_back({Span::Scalar, Span::Whole, 1, ModeSlot});
}

void Executor::decodeRestore(Computation &C, const MachineInstr &MI) {
  auto It = Copied.find({MI.getParent()->getNumber(), ExecWrites++});
  for (unsigned Vgpr = 0; It != Copied.end() && Vgpr != It->second.size();
       ++Vgpr)
    if (It->second[Vgpr])
      addRegister(C, Target.span(Target.registerOf(2 * Vgpr)), false);
}

Term Executor::addNode(Computation &C, NodeKind Kind, bool Masked) {
  SmallVector<Term, 16> Inputs;
  for (const Source &S : C.Sources)
    Inputs.push_back(S.V);
  append_range(Inputs, C.Attributes);
  if (Masked) {
    Regs.readExec(Inputs);
    Inputs.push_back(Regs.state()[ModeSlot]);
  }
  return G.add(
      {Kind, C.Op.Key, Regs.Here, Symmetry::None, /*Floats=*/false, Masked},
      Inputs);
}

/// A node is its own first result. Each further dword gets a node.
void Executor::define(ArrayRef<Span> Defs, Term First) {
  Node Further = {NodeKind::Operation, ResultKey, Regs.Here};
  Further.Masked = G[First.node()].Masked;
  unsigned Index = 0;
  for (Span S : Defs) {
    for (unsigned Dword = 0; Dword != S.Dwords; ++Dword, ++Index)
      Regs.write(S, Dword,
                 Index ? G.add(Further, {First, G.leaf(Immediate, Index)})
                       : First);
  }
}

void Executor::clobber(const uint32_t *Mask) {
  SlotSet Lost;
  for (unsigned Slot = 0; Slot != ExecSlot; ++Slot)
    Lost[Slot] = MachineOperand::clobbersPhysReg(Mask, Target.registerOf(Slot));
  Regs.forget(Lost);
}

/// Whether a lane mask is plainly made by taking lanes from another.
bool Executor::isSubsetOf(Term Mask, Term Whole) {
  const Node &N = G[Mask.node()];
  if (N.Kind != NodeKind::Operation && N.Kind != NodeKind::Effect)
    return false;
  auto Is = [&](const Node &Maker, StringRef Name) {
    return Maker.Kind != NodeKind::Leaf && Maker.Kind != NodeKind::Phi &&
           Maker.Key ==
               Target.key((Name + (Target.isWave64() ? "_B64" : "_B32")).str());
  };
  ArrayRef<Term> Inputs = G.operands(Mask.node());
  size_t Second = Target.isWave64() ? 2 : 1;
  if (Inputs.size() <= Second)
    return false;
  if (Is(N, "S_MOV"))
    return N.Kind == NodeKind::Effect && isSubsetOf(Inputs[0], Whole);
  if (Is(N, "S_AND"))
    return Inputs[0] == Whole || Inputs[Second] == Whole;
  if (Is(N, "S_ANDN2"))
    return Inputs[0] == Whole;
  // An `else` turns on both sides, then turns off the one that it saved.
  return Is(N, "S_XOR") && Inputs[0] == Whole &&
         Is(G[Inputs[Second].node()], "S_OR_SAVEEXEC") &&
         G[Whole.node()].Key == ResultKey &&
         is_contained(G.operands(Whole.node()), Inputs[Second]);
}

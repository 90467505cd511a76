//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What each instruction reads and writes. Implicit operands that only
/// describe liveness are ignored, as the hardware ignores them.
//===----------------------------------------------------------------------===//

#include "Executor.h"

using namespace llvm;
using namespace tandem::validate;

/// Bits of a source's modifier operand (LLVM's SISrcMods).
enum : int64_t {
  NegModifier = 1,
  AbsModifier = 2,
  OpSelModifier = 4,
  OpSelHiModifier = 8
};

/// Whether code that the validator cannot see uses the instruction's registers.
static bool isBoundary(const MachineInstr &MI) {
  return MI.getDesc().isCall() || MI.getDesc().isReturn() || MI.isInlineAsm();
}

static bool hasSideEffects(const MCInstrDesc &Desc) {
  return Desc.mayLoad() || Desc.mayStore() || Desc.hasUnmodeledSideEffects() ||
         Desc.isTerminator();
}

static bool isExec(Span S) {
  return S.First == ExecCell || S.First == ExecCell + 1;
}

const CellValues &Executor::run(const MachineBasicBlock &MBB, unsigned Block,
                                const CellValues &Entry) {
  Regs.enterBlock(Entry);
  Memory = {};
  ExecWrites = PcDistance = 0;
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
  const OpcodeTraits &Facts = Target.facts(MI.getOpcode());
  if (PcDistance && MI.isBundledWithPred())
    ++PcDistance;
  else
    PcDistance = Facts.is(Trait::ReadsPc);
  if ((Facts.is(Trait::SetsPriority) && Target.hasDefaultPriority()) ||
      executeLdsWords(MI, Facts))
    return;
  if (Facts.is(Trait::Pair))
    executePair(MI, Facts);
  else if (!Facts.is(Trait::Move) || !executeScalarMove(MI))
    executeSingle(MI, Facts);
}

/// IMPLICIT_DEF and KILL emit nothing. What they define without reading it is
/// undefined.
void Executor::executeMarker(const MachineInstr &MI) {
  if (Side == Version::After)
    return;
  CellSet Defined, Kept = Target.reserved();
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

void Executor::executePair(const MachineInstr &MI, const OpcodeTraits &Facts) {
  ValueRef Results[2];
  unsigned Next = 2;
  for (unsigned Component : {0, 1}) {
    Computation C = {Facts.Forms[Component]};
    for (unsigned I = 0; I != C.Op.PairSources; ++I)
      addSource(C, MI.getOperand(Next++), /*Is32Bit=*/true, DotPaired);
    if (C.Op.isSelect())
      addRegister(C, {Span::Scalar, Span::Whole, 1, VccCell}, false);
    Results[Component] = Rules.evaluate(C);
  }
  for (unsigned Component : {0, 1})
    Regs.write(Target.span(MI.getOperand(Component).getReg()), 0,
               Results[Component]);
}

bool Executor::executeScalarMove(const MachineInstr &MI) {
  Span To = Target.span(MI.getOperand(0).getReg());
  if (To.First >= ExecCell)
    return false;
  Computation C;
  addSource(C, MI.getOperand(1), /*Is32Bit=*/To.Dwords == 1, Immediate);
  if (C.Sources.size() != To.Dwords || !C.Attributes.empty())
    return false;
  for (unsigned Dword = 0; Dword != To.Dwords; ++Dword)
    Regs.write(To, Dword, C.Sources[Dword].V);
  return true;
}

/// Takes an LDS load of 64-bit words as one load of each word, so that it
/// equals any other way to load the same words.
bool Executor::executeLdsWords(const MachineInstr &MI,
                               const OpcodeTraits &Facts) {
  constexpr int64_t WordBytes = 8;
  bool IsTwoWords = Facts.is(Trait::LdsTwoWords);
  if (!(IsTwoWords || Facts.is(Trait::LdsWord) ||
        Facts.is(Trait::LdsNeighbours)) ||
      !isOrdinaryAccess(MI))
    return false;

  // The operands are the result, the address, one offset or two, and a flag.
  Span Result = Target.span(MI.getOperand(0).getReg());
  SmallVector<ValueRef, 2> Words;
  for (unsigned Word = 0; Word != Result.Dwords / 2; ++Word) {
    int64_t Offset = uint16_t(MI.getOperand(2).getImm()) + Word * WordBytes;
    if (IsTwoWords)
      Offset = uint8_t(MI.getOperand(2 + Word).getImm()) * WordBytes *
               (Facts.is(Trait::LdsStride64) ? 64 : 1);
    Computation C = {{Target.key("LDS word")}};
    addSource(C, MI.getOperand(1), /*Is32Bit=*/true, Immediate);
    C.Attributes = {G.leaf(Immediate, Offset),
                    G.leaf(Immediate, MI.getOperand(3 + IsTwoWords).getImm())};
    Words.push_back(addVectorLoad(C, MI));
  }
  Result.Dwords = 2;
  for (ValueRef Word : Words) {
    define(Result, Word);
    Result.First = Result.cell(2);
  }
  return true;
}

void Executor::executeSingle(const MachineInstr &MI,
                             const OpcodeTraits &Facts) {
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
  if (!Pinned.empty() && writesExec(MI, Target))
    decodeRestore(C, MI);
  if (isBoundary(MI))
    decodeBoundary(C, Defs, MI);

  const MCInstrDesc &Desc = MI.getDesc();
  bool WritesState = any_of(
      Defs, [](Span S) { return S.Bank != Span::Null && S.First >= ExecCell; });
  bool IsFreeLoad = Desc.mayLoad() && isOrdinaryAccess(MI) && !Defs.empty();

  ValueRef First;
  if (WritesState || isBoundary(MI) || Facts.is(Trait::ReadsPc) ||
      (hasSideEffects(Desc) && !IsFreeLoad)) {
    First = addNode(C, ValueKind::Effect, /*Masked=*/true);
    if (Desc.mayLoad() || Desc.mayStore() || Desc.hasUnmodeledSideEffects() ||
        isBoundary(MI))
      Memory.change(MI);
  } else if (IsFreeLoad && !Facts.is(Trait::ScalarLoad)) {
    First = addVectorLoad(C, MI);
  } else if (Facts.is(Trait::Valu)) {
    First = Rules.evaluate(C);
  } else {
    if (IsFreeLoad && !isInvariantLoad(MI))
      C.Attributes.push_back(G.leaf(Immediate, Memory.seenBy(MI)));
    First = addNode(C, ValueKind::Operation, /*Masked=*/false);
  }

  ValueRef OldExec = Regs.state()[ExecCell];
  for (const MachineOperand &MO : MI.operands())
    if (MO.isRegMask())
      clobber(MO.getRegMask());
  define(Defs, First);
  if (!WritesExec)
    return;
  if (Facts.is(Trait::Narrows) || isSubsetOf(First, OldExec))
    Regs.lanesLeft();
  else
    Regs.lanesJoined(Facts.is(Trait::Or));
}

ValueRef Executor::addVectorLoad(Computation &C, const MachineInstr &MI) {
  C.Attributes.push_back(G.leaf(Immediate, Memory.seenBy(MI)));
  return addNode(C, ValueKind::Load, /*Masked=*/true);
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
    C.Sources.push_back({IsUndefined ? ValueRef() : Regs.read(S, Dword),
                         std::nullopt, !IsVector,
                         IsVector && Target.reserved()[S.cell(Dword)]});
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
    C.Attributes.push_back(Regs.state()[OtherCell]);
  } else if (!MO.isImm()) {
    uint64_t Name =
        MO.isMBB() ? MO.getMBB()->getNumber() : size_t(hash_value(MO));
    C.Sources.push_back({G.leaf(Symbol, Name)});
  } else if (auto Bits = static_cast<uint32_t>(MO.getImm());
             C.Op.isDot() && C.Sources.size() < 2 && Bits != 0 &&
             (isInlineConstant(C.Op, Bits) || isInlineConstant({}, Bits))) {
    // VOP3, VOP2 and VOPD differ in the high half of an inline constant.
    C.Sources.push_back({G.leaf(DotEncoding, Bits)});
  } else if (Is32Bit) {
    C.Sources.push_back(Rules.constant(Bits));
  } else {
    C.Sources.push_back({G.leaf(Immediate, MO.getImm())});
  }
}

/// The half of a VGPR source that is all that op_sel lets an instruction read.
static std::optional<Span> halfSelected(const MachineOperand &MO,
                                        const OpcodeTraits &Facts,
                                        TargetFacts &Target) {
  // The result is followed by up to three sources, each after its modifiers.
  if (!(Facts.is(Trait::Packed) || Facts.is(Trait::Mixed)) || !MO.isReg() ||
      MO.getOperandNo() > 6)
    return std::nullopt;
  Span S = Target.span(MO.getReg());
  int64_t Select = MO.getParent()->getOperand(MO.getOperandNo() - 1).getImm() &
                   (OpSelModifier | OpSelHiModifier);
  int64_t SelectsLow = Facts.is(Trait::Mixed) ? int64_t(OpSelHiModifier) : 0;
  if (S.Bank != Span::Vector ||
      (Select != SelectsLow && Select != (OpSelModifier | OpSelHiModifier)))
    return std::nullopt;
  S.Part = Select == SelectsLow ? Span::LowHalf : Span::HighHalf;
  return S;
}

/// Modifiers and flags that are zero leave no trace, so the long and short
/// encodings of a VALU instruction come out the same.
void Executor::decodeExplicit(Computation &C, const MachineInstr &MI,
                              const OpcodeTraits &Facts) {
  ArrayRef<MCOperandInfo> Infos = MI.getDesc().operands();
  bool IsDot = C.Op.isDot();
  bool IsPackedDot = IsDot && C.Op.PairSources == 2;
  int64_t Modifiers = 0;
  unsigned Flags = 0;
  for (auto [Index, MO] : enumerate(MI.explicit_operands())) {
    if (MO.isReg() && MO.isDef())
      continue;
    if (!Facts.is(Trait::Valu) || Index >= Infos.size()) {
      addSource(C, MO, /*Is32Bit=*/false, Immediate);
      continue;
    }
    const MCOperandInfo &Info = Infos[Index];
    OperandKind Kind = Target.kindOf(Info);
    bool IsLiteral =
        Index < 4 && C.Op.PairSources == 3 && !Facts.is(Trait::Vop3);
    if (Kind == OperandKind::Modifiers) {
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

    if (std::optional<Span> Half = halfSelected(MO, Facts, Target))
      addRegister(C, *Half, believesUndefined(MO));
    else
      addSource(C, MO,
                Kind != OperandKind::Other ||
                    C.Op.Format != SourceFormat::FromLlvm,
                IsPackedDot ? DotVop3 : DotVop2);
    if (Modifiers && Facts.is(Trait::Vop3) && !IsDot &&
        (Kind == OperandKind::Float32 || C.Op.isSelect())) {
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
  if (!Target.isWave64() && (S.First == VccCell || S.First == ExecCell))
    S.Dwords = 1;
  return S;
}

void Executor::decodeImplicit(Computation &C, Spans &Defs,
                              const MachineInstr &MI,
                              const OpcodeTraits &Facts) {
  for (MCPhysReg Reg : MI.getDesc().implicit_uses()) {
    Span S = implicitSpan(Reg);
    // addNode() and Identities add EXEC and MODE to every VALU operation.
    if (Facts.is(Trait::Valu) && (S.First == ExecCell || S.First == ModeCell))
      continue;
    bool IsUndefined = any_of(MI.implicit_operands(), [&](const auto &MO) {
      return MO.isReg() && MO.isUse() && believesUndefined(MO) &&
             Target.span(MO.getReg()).First == S.First;
    });
    addRegister(C, S, IsUndefined);
  }
  for (MCPhysReg Reg : MI.getDesc().implicit_defs())
    Defs.push_back(implicitSpan(Reg));
  if (Facts.is(Trait::WritesMode))
    Defs.push_back({Span::Scalar, Span::Whole, 1, ModeCell});
  if (!Facts.is(Trait::Indexed) && !isBoundary(MI))
    return;

  for (const MachineOperand &MO : MI.implicit_operands()) {
    if (!MO.isReg() || !MO.getReg())
      continue;
    Span S = Target.span(MO.getReg());
    if (Facts.is(Trait::Indexed) && S.First >= VccCell)
      continue;
    if (MO.isDef())
      Defs.push_back(S);
    else
      addSource(C, MO, /*Is32Bit=*/false, Immediate);
    if (Facts.is(Trait::Indexed)) {
      // The index counts from the explicit operand, which lies in the tuple.
      const MachineOperand &Base =
          MI.getOperand(Facts.is(Trait::IndexedSource));
      C.Attributes.push_back(
          G.leaf(Immediate, Target.span(Base.getReg()).First - S.First));
    }
  }
}

/// The code behind a call, a return or inline assembly expects its operands in
/// fixed registers. It may also read reserved ones, and write EXEC and MODE.
void Executor::decodeBoundary(Computation &C, Spans &Defs,
                              const MachineInstr &MI) {
  for (const MachineOperand &MO : MI.operands())
    if (MO.isReg())
      C.Attributes.push_back(G.leaf(RegisterName, MO.getReg().id()));

  bool EndsProgram = Target.is(MI, Trait::EndsProgram);
  CellSet Seen = EndsProgram ? CellSet() : Target.reserved();
  if (MI.getDesc().isReturn() && !EndsProgram)
    Seen |= Target.calleeSaved();
  for (unsigned Cell = 0; Cell != VccCell; Cell += Cell < FirstSgprCell ? 2 : 1)
    if (Seen[Cell])
      addRegister(C, Target.span(Target.registerOf(Cell)), false);

  Defs.push_back({Span::Scalar, Span::Whole, 2, ExecCell});
  Defs.push_back({Span::Scalar, Span::Whole, 1, ModeCell});
}

/// Makes a write to EXEC read the VGPRs that ExecRestores.h pins there.
void Executor::decodeRestore(Computation &C, const MachineInstr &MI) {
  auto It = Pinned.find({MI.getParent()->getNumber(), ExecWrites++});
  for (unsigned Vgpr = 0; It != Pinned.end() && Vgpr != It->second.size();
       ++Vgpr)
    if (It->second[Vgpr])
      addRegister(C, Target.span(Target.registerOf(2 * Vgpr)), false);
}

ValueRef Executor::addNode(Computation &C, ValueKind Kind, bool Masked) {
  SmallVector<ValueRef, 16> Inputs;
  for (const Source &S : C.Sources)
    Inputs.push_back(S.V);
  append_range(Inputs, C.Attributes);
  if (Masked) {
    Regs.readExec(Inputs);
    Inputs.push_back(Regs.state()[ModeCell]);
  }
  return G.add(
      {Kind, C.Op.Key, Regs.Here, Symmetry::None, /*Floats=*/false, Masked},
      Inputs);
}

/// Writes \p First to the first dword, and a node derived from it to each
/// other.
void Executor::define(ArrayRef<Span> Defs, ValueRef First) {
  ValueNode Further = {ValueKind::Operation, ResultKey, Regs.Here};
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
  CellSet Lost;
  for (unsigned Cell = 0; Cell != ExecCell; ++Cell)
    Lost[Cell] = MachineOperand::clobbersPhysReg(Mask, Target.registerOf(Cell));
  Regs.forget(Lost);
}

/// Whether the instruction that made \p Mask only took lanes from \p Whole.
bool Executor::isSubsetOf(ValueRef Mask, ValueRef Whole) {
  const ValueNode &N = G[Mask.node()];
  auto Is = [&](const ValueNode &Maker, Trait T) {
    if (Maker.Kind != ValueKind::Operation && Maker.Kind != ValueKind::Effect)
      return false;
    const OpcodeTraits &Facts = Target.facts(Maker.From.Detail);
    return Facts.is(T) && Facts.is(Trait::Wide) == Target.isWave64() &&
           Maker.Key == Facts.Forms[0].Key;
  };
  ArrayRef<ValueRef> Inputs = G.operands(Mask.node());
  size_t Second = Target.isWave64() ? 2 : 1;
  if (Inputs.size() <= Second)
    return false;
  if (Is(N, Trait::Move))
    return N.Kind == ValueKind::Effect && isSubsetOf(Inputs[0], Whole);
  if (Is(N, Trait::And))
    return Inputs[0] == Whole || Inputs[Second] == Whole;
  if (Is(N, Trait::AndNot))
    return Inputs[0] == Whole;
  // An `else` is `s0 = s_or_saveexec s0; exec = s_xor exec, s0`.
  return Is(N, Trait::Xor) && Inputs[0] == Whole &&
         Is(G[Inputs[Second].node()], Trait::OrSaveExec) &&
         G[Whole.node()].Key == ResultKey &&
         is_contained(G.operands(Whole.node()), Inputs[Second]);
}

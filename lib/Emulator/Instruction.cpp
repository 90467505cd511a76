//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The instruction table, and predecoding.
//===----------------------------------------------------------------------===//

#include "Instruction.h"
#include "VectorAlu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

InstructionTable::InstructionTable() {
  addScalarOps(*this);
  addControlOps(*this);
  addIntegerOps(*this);
  addFloatOps(*this);
  addDerivedOps(*this);
  addCrossLaneOps(*this);
  addMemoryOps(*this);
}

const InstructionTable &InstructionTable::get() {
  static const InstructionTable Table;
  return Table;
}

const Definition *InstructionTable::find(StringRef Mnemonic) const {
  auto Row = Rows.find(Mnemonic);
  return Row == Rows.end() ? nullptr : &Row->second;
}

Definition &InstructionTable::add(const Twine &Mnemonic, Definition Row) {
  auto Entry = Rows.insert_or_assign(Mnemonic.str(), std::move(Row)).first;
  Entry->second.Name = Entry->first();
  return Entry->second;
}

Definition &InstructionTable::add(const Twine &Mnemonic,
                                  Definition::Binder Bind,
                                  Definition::Handler Run, uint32_t Param) {
  return add(Mnemonic, Definition{Bind, Run, Param});
}

Definition &InstructionTable::alias(const Twine &Mnemonic,
                                    const Twine &Original) {
  return add(Mnemonic, Rows.at(Original.str()));
}

void emu::addRegisters(RegisterSet &Set, const Arg &A) {
  for (unsigned Reg = A.Reg; Reg < unsigned(A.Reg + A.Width); ++Reg) {
    if (A.isSgpr() && Reg < sreg::Scc)
      Set[2 * MaxVgprs + Reg] = true;
    if (!A.isVgpr() || Reg >= MaxVgprs)
      continue;
    if (A.Part != Arg::High)
      Set[2 * Reg] = true;
    if (A.Part != Arg::Low)
      Set[2 * Reg + 1] = true;
  }
}

static void refuse(Wave &W, const Action &) {
  W.fail(Fault::Unsupported, "unsupported instruction");
}

static void refusePair(Wave &W, const Action &) {
  W.fail(Fault::Unsupported, "a VOPD pair does not execute in wave64");
}

static void leaveFunction(Wave &W, const Action &) {
  W.jump(W.Current->Address);
}

static bool bindAction(Action &A, StringRef Text, uint32_t Word,
                       unsigned WaveSize) {
  std::optional<Statement> S = Statement::parse(Text);
  if (!S)
    return false;
  S->Word = Word;
  S->WaveSize = WaveSize;
  A.Def = InstructionTable::get().find(S->Mnemonic);
  return A.Def && A.Def->Bind(A, *S);
}

static void collectRegisters(Instruction &I, const Action &A) {
  auto Add = [&I](RegisterSet &Set, const Arg &Operand) {
    addRegisters(Set, Operand);
    if (Operand.isVgpr())
      I.VgprEnd = std::max<unsigned>(I.VgprEnd, Operand.Reg + Operand.Width);
  };
  Add(A.Counters ? I.Loads : I.Uses, A.Dst);
  Add(I.Uses, A.MaskDst);
  for (const Arg &Source : A.Src)
    Add(I.Uses, Source);
}

static void predecode(Instruction &I, const CodeObject &Object) {
  I.Run = refuse;
  ArrayRef<uint8_t> Bytes = Object.bytesAt(I.Address);
  if (!I.Source->IsValid || Bytes.size() < 4)
    return;
  uint32_t Word = support::endian::read32le(Bytes.data());
  unsigned WaveSize = I.Function->WaveSize;
  std::string Text = Object.text(*I.Function, *I.Source);
  auto [XText, YText] = StringRef(Text).split("::");
  if (!YText.empty())
    I.Y = std::make_unique<Action>();
  if (!bindAction(I, XText, Word, WaveSize) ||
      (I.Y && !bindAction(*I.Y, YText, Word, WaveSize))) {
    I.Def = nullptr;
    return;
  }
  I.Run = !I.Y ? I.Def->Run : WaveSize == 32 ? runPair : refusePair;
  I.IsValu = I.Def->Name.starts_with("v_");
  I.IsPerLane = !I.Def->Name.starts_with("s_");
  collectRegisters(I, I);
  if (I.Y)
    collectRegisters(I, *I.Y);
}

Program::Program(const CodeObject &Object)
    : Object(Object), Functions(Object.Functions.size()), FirstIndex(1) {
  for (const DecodedFunction &F : Object.Functions)
    FirstIndex.push_back(FirstIndex.back() + F.Insts.size() + 1);
}

ArrayRef<Instruction> Program::code(const DecodedFunction &F) {
  size_t Number = &F - Object.Functions.data();
  std::vector<Instruction> &Code = Functions[Number];
  if (!Code.empty())
    return Code;
  Code = std::vector<Instruction>(F.Insts.size() + 1);
  for (auto [Index, I] : enumerate(Code)) {
    I.Function = &F;
    I.Index = FirstIndex[Number] + Index;
  }
  for (auto [Source, I] : zip_first(F.Insts, Code)) {
    I.Source = &Source;
    I.Address = Source.Address;
    if (Source.Target < F.Insts.size())
      I.Target = &Code[Source.Target];
    predecode(I, Object);
  }
  Code.back().Address = F.Address + F.Size;
  Code.back().Run = leaveFunction;
  return Code;
}

const Instruction *Program::at(uint64_t Address) {
  const DecodedFunction *F = Object.functionAt(Address);
  if (!F)
    return nullptr;
  ArrayRef<Instruction> Code = code(*F).drop_back();
  const Instruction *I = partition_point(
      Code, [=](const Instruction &Each) { return Each.Address < Address; });
  return I != Code.end() && I->Address == Address ? I : nullptr;
}

std::string Program::describe(const Instruction &I,
                              const DecodedFunction &Kernel) const {
  std::string Text =
      I.Source ? "`" + Object.text(*I.Function, *I.Source) + "`" : "the end";
  Text += " at 0x" + utohexstr(I.Address, /*LowerCase=*/true);
  if (I.Source && I.Source->AsmLine)
    Text += " (line " + utostr(I.Source->AsmLine) + ")";
  return I.Function == &Kernel ? Text : Text + " in " + I.Function->Name;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Typed operands, and the bound instructions of a code object.
//===----------------------------------------------------------------------===//

#include "tandem/Emulator/Instruction.h"
#include "tandem/Emulator/Numerics.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

void Arg::setType(ArgType T) {
  As = T;
  if (Kind == Real) {
    double Value = bit_cast<double>(Bits);
    if (is16Bit(T))
      Bits = toHalf(Value);
    else if (!is64Bit(T))
      Bits = bit_cast<uint32_t>(float(Value));
    else if (Value > 0 && Value < 0.5)
      Bits = 0x3fc45f306dc9c882; // The hardware's 1/(2 pi).
  } else if (Kind == Literal) {
    assert(isUInt<32>(Bits) && "a literal is widened only once");
    if (T == ArgType::F64)
      Bits <<= 32;
    else if (T == ArgType::I64)
      Bits = int64_t(int32_t(Bits));
  }
}

BoundCode::BoundCode(const CodeObject &Object)
    : Object(Object), Functions(Object.Functions.size()), FirstIndex(1) {
  for (const DecodedFunction &F : Object.Functions)
    FirstIndex.push_back(FirstIndex.back() + F.Insts.size() + 1);
}

ArrayRef<BoundInst> BoundCode::code(const DecodedFunction &F) {
  size_t Number = &F - Object.Functions.data();
  std::vector<BoundInst> &Code = Functions[Number];
  if (!Code.empty())
    return Code;
  Code = std::vector<BoundInst>(F.Insts.size() + 1);
  for (auto [Index, I] : enumerate(Code)) {
    I.Function = &F;
    I.Index = FirstIndex[Number] + Index;
  }
  for (auto [Source, I] : zip_first(F.Insts, Code)) {
    I.Source = &Source;
    I.Address = Source.Address;
    if (Source.Target < F.Insts.size())
      I.Target = &Code[Source.Target];
    bindInstruction(I, Object);
  }
  Code.back().Address = F.Address + F.Size;
  return Code;
}

const BoundInst *BoundCode::at(uint64_t Address) {
  const DecodedFunction *F = Object.functionAt(Address);
  if (!F)
    return nullptr;
  ArrayRef<BoundInst> Code = code(*F).drop_back();
  const BoundInst *I = partition_point(
      Code, [=](const BoundInst &Each) { return Each.Address < Address; });
  return I != Code.end() && I->Address == Address ? I : nullptr;
}

std::string BoundCode::describe(const BoundInst &I,
                                const DecodedFunction &Kernel) const {
  std::string Text =
      I.Source ? "`" + Object.text(*I.Function, *I.Source) + "`" : "the end";
  Text += " at 0x" + utohexstr(I.Address, /*LowerCase=*/true);
  if (I.Source && I.Source->AsmLine)
    Text += " (line " + utostr(I.Source->AsmLine) + ")";
  return I.Function == &Kernel ? Text : Text + " in " + I.Function->Name;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// clang assembles its own output in one wave size, which no directive can
/// change. An instruction encodes only the first register of a lane mask, so
/// wave64 code gives the same bytes in wave32 once `vcc` reads `vcc_lo` and
/// `s[2:3]` reads `s2`. LLVM's two disassemblers tell which operands those are.
//===----------------------------------------------------------------------===//

#include "tandem/Object/Reader.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Trial/Trial.h"
#include "tandem/WaveSize/WaveSelect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

static SmallVector<StringRef, 8> wordsOf(StringRef Text) {
  SmallVector<StringRef, 8> Words;
  SplitString(Text, Words, " \t");
  return Words;
}

/// \p Line as the assembler takes it in wave32. \p Narrow and \p Wide are its
/// disassembly in each size, which may differ from it in other ways too.
static std::string respell(StringRef Line, StringRef Narrow, StringRef Wide) {
  std::string Result;
  SmallVector<StringRef, 2> Masks;
  const char *Done = Line.begin();
  for (auto [Word, In32, In64] :
       zip(wordsOf(Line), wordsOf(Narrow), wordsOf(Wide))) {
    if (Word != In64 || In32 == In64)
      continue;
    Result.append(Done, Word.begin()).append(In32);
    Done = Word.end();
    Masks.push_back(Word.rtrim(','));
  }
  Result.append(Done, Line.end());
  return Masks.empty() ? Result : Result + " ; wave64: " + join(Masks, ", ");
}

static Error writeForWave32(StringRef Assembly, raw_ostream &Out) {
  std::vector<CodeObject> Objects;
  if (Error E = readCodeObjects(MemoryBufferRef(Assembly, "assembly.s"))
                    .moveInto(Objects))
    return E;
  const CodeObject &Object = Objects.front();
  std::unique_ptr<Decoder> Narrow, Wide;
  if (Error E = joinErrors(Decoder::create(*Object.Target, 32).moveInto(Narrow),
                           Decoder::create(*Object.Target, 64).moveInto(Wide)))
    return E;
  auto Disassemble = [&](Decoder &In, const DecodedInst &I) {
    MCInst MC;
    Inst Plain;
    return In.decode(Object.bytesAt(I.Address), MC, Plain) ? In.text(MC) : "";
  };

  DenseMap<uint32_t, const DecodedInst *> ValuOnLine;
  for (const DecodedFunction &F : Object.Functions)
    for (const DecodedInst &I : F.Insts)
      if (I.Op->isValu())
        ValuOnLine[I.AsmLine] = &I;
  for (uint32_t Number = 1; !Assembly.empty(); ++Number) {
    StringRef Line;
    std::tie(Line, Assembly) = Assembly.split('\n');
    if (const DecodedInst *I = ValuOnLine.lookup(Number))
      Out << respell(Line, Disassemble(*Narrow, *I), Disassemble(*Wide, *I));
    else
      Out << Line;
    Out << '\n';
  }
  return Error::success();
}

bool tandem::writesAssemblyForClang(const TargetMachine &TM) {
  return StringRef(TM.Options.MCOptions.CommandlineArgs).contains("\"-S\"");
}

void tandem::emitMixedAssembly(Module &M, TargetMachine &TM, raw_ostream &Out) {
  SmallString<0> Assembly = generateCode(M, TM, CodeGenFileType::AssemblyFile);
  if (M.getContext().getDiagHandlerPtr()->HasErrors)
    return;
  if (Error E = writeForWave32(Assembly.c_str(), Out))
    reportError(M.getContext(),
                DiagnosticInfoGeneric(
                    "tandem: cannot write assembly with both wave sizes: " +
                    toString(std::move(E)) + "; use -c, or wave=keep"));
}

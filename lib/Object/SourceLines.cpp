//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM opens a buffer for each included file and for each expansion.
//===----------------------------------------------------------------------===//

#include "SourceLines.h"
#include "llvm/MC/MCParser/MCAsmParser.h"

using namespace llvm;
using namespace tandem;

unsigned SourceLines::bufferIdAt(SMLoc Loc) const {
  auto Next = IdsByStart.upper_bound(Loc.getPointer());
  if (Next != IdsByStart.begin())
    if (unsigned Id = std::prev(Next)->second;
        Loc.getPointer() <= Sources.getMemoryBuffer(Id)->getBufferEnd())
      return Id;
  // An error can come before the first statement of a buffer.
  return Sources.FindBufferContainingLoc(Loc);
}

StringRef SourceLines::bufferAt(SMLoc Loc) const {
  unsigned Id = bufferIdAt(Loc);
  return Id ? Sources.getMemoryBuffer(Id)->getBuffer() : "";
}

uint32_t SourceLines::lineOf(SMLoc Loc) const {
  while (Loc.isValid()) {
    unsigned Id = bufferIdAt(Loc);
    if (Id == Sources.getMainFileID())
      return Sources.FindLineNumber(Loc, Id);
    Loc = Id ? Sources.getParentIncludeLoc(Id) : SMLoc();
  }
  return Depth ? OutermostUse : 0;
}

Error SourceLines::addBuffer(unsigned Id) {
  // LLVM itself searches the buffers one by one, at each end of a file.
  constexpr unsigned MaxBuffers = 50000;
  // A condition may end the recursion, as it may that of a macro.
  constexpr unsigned MaxRecursion = 20;
  if (Id > MaxBuffers)
    return createStringError("it expands more than the limit of " +
                             Twine(MaxBuffers) +
                             " macros, repetitions and included files");
  const MemoryBuffer &Buffer = *Sources.getMemoryBuffer(Id);
  IdsByStart[Buffer.getBufferStart()] = Id;
  SMLoc Parent = Sources.getParentIncludeLoc(Id);
  if (Id != Sources.getMainFileID() && !Parent.isValid()) {
    ++Depth;
    return Error::success();
  }
  FileBytes += Buffer.getBufferSize();
  StringRef Name = Buffer.getBufferIdentifier();
  for (unsigned Recursion = 0; Parent.isValid();) {
    unsigned Outer = bufferIdAt(Parent);
    Recursion += Sources.getMemoryBuffer(Outer)->getBufferIdentifier() == Name;
    if (Recursion == MaxRecursion)
      return createStringError("'" + Name + "' includes itself");
    Parent = Sources.getParentIncludeLoc(Outer);
  }
  return Error::success();
}

Error SourceLines::enterStatement(MCAsmParser &Parser, StringRef Word) {
  bool WasOutside = Depth == 0;
  while (NumBuffers < Sources.getNumBuffers())
    if (Error E = addBuffer(++NumBuffers))
      return E;
  if (WasOutside && Depth) {
    // The parser reveals its stack of macros only as the notes after a message.
    // The start of the main file is the place that it finds soonest.
    const MemoryBuffer &Main = *Sources.getMemoryBuffer(1);
    Parser.Note(SMLoc::getFromPointer(Main.getBufferStart()), "");
    OutermostUse = lineOf(LastNote);
  }
  for (StringRef Exit : {".endm", ".endmacro", ".exitm", ".endr"})
    if (Depth && Word.equals_insensitive(Exit))
      --Depth;
  return Error::success();
}

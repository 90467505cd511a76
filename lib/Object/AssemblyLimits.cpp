//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The limits on what assembly may expand to.
//===----------------------------------------------------------------------===//

#include "AssemblyLimits.h"
#include "Stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCSection.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace tandem;

static constexpr uint64_t MaxExpandedBytes = 32 * MiB;
/// Decoding takes a hundred times as much memory, which a short file must not
/// be able to ask for.
static constexpr uint64_t MaxGeneratedCodeBytes = 4 * MiB;
/// LLVM searches the expansions one by one for each location.
static constexpr unsigned MaxExpansions = 50000;
static constexpr unsigned MaxOperators = 2000;

static Error dataTooLarge() {
  return tooLarge("the assembled data", MaxAssemblyBytes);
}

static bool isRepetition(StringRef Directive) {
  return Directive.equals_insensitive(".rept") ||
         Directive.equals_insensitive(".rep");
}

/// The size of the body that follows the first line of \p Text, with the inner
/// repetitions written out where their counts are plain numbers.
static uint64_t bodySize(StringRef Text) {
  SmallVector<uint64_t> Repeats = {1};
  uint64_t Size = 0;
  for (StringRef Line : drop_begin(split(Text, '\n'))) {
    Size =
        SaturatingMultiplyAdd<uint64_t>(Line.size() + 1, Repeats.back(), Size);
    auto [Directive, Rest] = getToken(Line);
    uint64_t Count = 1;
    if (isRepetition(Directive) || Directive.starts_with_insensitive(".irp")) {
      getToken(Rest).first.getAsInteger(0, Count);
      Repeats.push_back(SaturatingMultiply(Repeats.back(), Count));
    } else if (Directive.equals_insensitive(".endr")) {
      Repeats.pop_back();
      if (Repeats.empty())
        break;
    }
  }
  return Size;
}

/// How often an .irp or .irpc statement repeats its body, at most.
static uint64_t countItems(StringRef Statement) {
  if (Statement.starts_with_insensitive(".irpc"))
    return Statement.size();
  return Statement.count(',') + Statement.count(' ');
}

/// The bytes that LLVM stores, while it parses, for each unit of a directive's
/// first operand. These are upper bounds.
static uint64_t bytesPerCount(StringRef Directive) {
  if (Directive.equals_insensitive(".fill") ||
      Directive.starts_with_insensitive(".dcb"))
    return 8;
  // A fragment or a row of a table for each.
  bool AddsRecords = Directive.equals_insensitive(".ds") ||
                     Directive.starts_with_insensitive(".ds.") ||
                     Directive.equals_insensitive(".file") ||
                     Directive.starts_with_insensitive(".cv_");
  return AddsRecords ? 128 : 0;
}

/// The value of the next operand, or 0 if it has none yet. It stays unread.
static uint64_t peekCount(MCAsmParser &Parser, StringRef Buffer) {
  if (Parser.getTok().is(AsmToken::String) ||
      Parser.getTok().is(AsmToken::EndOfStatement))
    return 0;
  const char *Start = Parser.getTok().getLoc().getPointer();
  const MCExpr *Operand = nullptr;
  int64_t Count = 0;
  if (Parser.parseExpression(Operand)) {
    Parser.printPendingErrors();
    return 0;
  }
  Operand->evaluateAsAbsolute(Count, Parser.getStreamer().getAssemblerPtr());
  Parser.getLexer().setBuffer(Buffer, Start);
  Parser.getLexer().Lex();
  return std::max<int64_t>(Count, 0);
}

Error ExpansionBudget::admit(MCAsmParser &Parser, StringRef Directive) {
  const SourceMgr &Sources = Parser.getSourceManager();
  while (NumBuffers < Sources.getNumBuffers())
    Bytes += Sources.getMemoryBuffer(++NumBuffers)->getBufferSize();
  if (NumBuffers > MaxExpansions)
    return createStringError("it expands more than the limit of " +
                             Twine(MaxExpansions) +
                             " macros, repetitions and included files");
  auto Buffer = [&] {
    SMLoc Loc = SMLoc::getFromPointer(Directive.data());
    return Sources.getMemoryBuffer(Sources.FindBufferContainingLoc(Loc))
        ->getBuffer();
  };
  uint64_t Total = Bytes;
  if (isRepetition(Directive) || Directive.starts_with_insensitive(".irp")) {
    StringRef Rest(Directive.data(), Buffer().end() - Directive.data());
    uint64_t Count = isRepetition(Directive)
                         ? peekCount(Parser, Buffer())
                         : countItems(Rest.split('\n').first);
    Total = SaturatingMultiplyAdd(Count, std::max<uint64_t>(bodySize(Rest), 1),
                                  Total);
  } else if (uint64_t Unit = bytesPerCount(Directive)) {
    uint64_t Size = SaturatingMultiply(peekCount(Parser, Buffer()), Unit);
    // A table grows to its highest number, however often it is named.
    if (Directive.equals_insensitive(".file"))
      Size = SaturatingAdd(Size, DataBytes);
    else
      Size = DataBytes = SaturatingAdd(Size, DataBytes);
    if (Size > MaxAssemblyBytes)
      return dataTooLarge();
  }
  if (Total > MaxExpandedBytes)
    return tooLarge("the expanded assembly", MaxExpandedBytes);
  return Error::success();
}

static bool hasDeepExpression(StringRef Line) {
  if (Line.size() <= MaxOperators)
    return false;
  unsigned Operators = 0;
  int Depth = 0;
  for (char C : Line.take_until([](char C) { return C == ';' || C == '"'; })) {
    Depth += (C == '(') - (C == ')');
    if (C == ',' && Depth <= 0)
      Operators = 0;
    else if (StringRef("([+-*/%~!&|^<>=").contains(C) &&
             ++Operators > MaxOperators)
      return true;
  }
  return false;
}

Expected<std::string> tandem::guardAssembly(StringRef Text) {
  std::string Guarded;
  Guarded.reserve(Text.size() + 1);
  for (StringRef Line : split(Text.rtrim(), '\n')) {
    if (hasDeepExpression(Line))
      return createStringError("an expression has more than the limit of " +
                               Twine(MaxOperators) + " operators");
    Guarded += Line;
    // LLVM shows no use of a macro, only directives. This one does nothing, and
    // a carriage return starts a statement but no line.
    if (getToken(Line).first.equals_insensitive(".macro"))
      Guarded += "\r.p2align 0";
    Guarded += '\n';
  }
  return Guarded;
}

namespace {
struct IncludeFileSystem final : vfs::ProxyFileSystem {
  IncludeFileSystem() : ProxyFileSystem(vfs::getRealFileSystem()) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    ErrorOr<vfs::Status> Found = status(Path);
    if (Found &&
        (!Found->isRegularFile() || Found->getSize() > MaxAssemblyBytes))
      return std::make_error_code(std::errc::invalid_argument);
    return ProxyFileSystem::openFileForRead(Path);
  }
};
} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> tandem::makeIncludeFileSystem() {
  return makeIntrusiveRefCnt<IncludeFileSystem>();
}

Error tandem::checkAssembledSize(const MCAssembler &Assembler,
                                 uint64_t NumInsts) {
  uint64_t Total = 0, Code = 0;
  for (const MCSection &Section : Assembler) {
    if (Section.isBssSection())
      continue;
    uint64_t Size = 0;
    for (const MCFragment &F : Section) {
      int64_t Count = 0;
      uint64_t Unit = 1;
      if (const auto *Fill = dyn_cast<MCFillFragment>(&F)) {
        Fill->getNumValues().evaluateAsAbsolute(Count, Assembler);
        Unit = Fill->getValueSize();
      } else if (const auto *Org = dyn_cast<MCOrgFragment>(&F)) {
        Org->getOffset().evaluateAsAbsolute(Count, Assembler);
      }
      Size = SaturatingMultiplyAdd<uint64_t>(
          std::max<int64_t>(Count, 0), Unit,
          SaturatingAdd<uint64_t>(Size, F.getFixedSize()));
      if (F.getKind() != MCFragment::FT_Align)
        continue;
      uint64_t Padding = offsetToAlignment(Size, F.getAlignment());
      // LLVM would search forever for a number of no-ops that fits.
      if (F.hasAlignEmitNops() && Padding % 4)
        return createStringError(
            "data in section '" + Section.getName() +
            "' leaves the code off its four-byte alignment");
      Size = SaturatingAdd(Size, Padding);
    }
    Size = std::max(Size, Section.getAlign().value());
    Total = SaturatingAdd(Total, Size);
    Code = SaturatingAdd(Code, Section.isText() ? Size : 0);
  }
  if (Total > MaxAssemblyBytes)
    return dataTooLarge();
  constexpr uint64_t MaxInstBytes = 12;
  if (Code > NumInsts * MaxInstBytes + MaxGeneratedCodeBytes)
    return tooLarge("the data among the code", MaxGeneratedCodeBytes);
  return Error::success();
}

void BoundedOutput::write_impl(const char *Data, size_t Size) {
  // LLVM's writer has no way to be told to stop.
  if (Bytes.size() + Size > MaxAssemblyBytes)
    reportFatalUsageError(tooLarge("the assembled file", MaxAssemblyBytes));
  Bytes.append(Data, Data + Size);
}

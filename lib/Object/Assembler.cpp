//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs LLVM's assembler in memory, and notes where each line's instruction
/// goes.
//===----------------------------------------------------------------------===//

#include "Budget.h"
#include "McTarget.h"
#include "Processors.h"
#include "SourceLines.h"
#include "Stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace tandem;

namespace {
/// What one run of the assembler hands back from its process.
struct Reply {
  Assembly Result;
  /// Empty on success.
  std::string Failure;
  bool FailedOnSixteenBits = false;
};

/// One run of the assembler. It stands between LLVM's general parser and its
/// AMDGPU parser, to see each statement first. A failure ends the process.
class Session final : McTarget, MCTargetAsmParser {
public:
  Session(const AssemblySource &Source, SourceMgr &Sources,
          StringRef TripleName, const Chip &C, StringRef Features);
  Assembly run();

  /// Notes the instruction that is about to be emitted.
  void place(SMLoc Loc, uint32_t IllegalPair = DecodedInst::NoIndex);

private:
  ParseStatus parseDirective(AsmToken Directive) override;
  bool parseInstruction(ParseInstructionInfo &Info, StringRef Name, SMLoc Loc,
                        OperandVector &Operands) override;
  bool matchAndEmitInstruction(SMLoc Loc, unsigned &Opcode,
                               OperandVector &Operands, MCStreamer &Out,
                               uint64_t &ErrorInfo, bool InlineAsm) override {
    // An illegal pair has no operands, and is emitted already.
    return !Operands.empty() &&
           Real->matchAndEmitInstruction(Loc, Opcode, Operands, Out, ErrorInfo,
                                         InlineAsm);
  }
  bool parseRegister(MCRegister &Reg, SMLoc &Start, SMLoc &End) override {
    return Real->parseRegister(Reg, Start, End);
  }
  ParseStatus tryParseRegister(MCRegister &Reg, SMLoc &Start,
                               SMLoc &End) override {
    return Real->tryParseRegister(Reg, Start, End);
  }
  bool parsePrimaryExpr(const MCExpr *&Expression, SMLoc &End) override {
    return Real->parsePrimaryExpr(Expression, End);
  }
  void convertToMapAndConstraints(unsigned Kind,
                                  const OperandVector &Operands) override {
    Real->convertToMapAndConstraints(Kind, Operands);
  }
  void onBeginOfFile() override { Real->onBeginOfFile(); }
  void onEndOfFile() override { Real->onEndOfFile(); }

  void enterStatement(StringRef Word);
  uint32_t lineOf(SMLoc Loc) const;
  bool runsPastEnd(SMLoc Loc) const;
  void checkCodeSize(uint64_t Bytes) const;
  void checkAlignment(const MCSection &Section) const;
  void diagnose(const SMDiagnostic &Diagnostic);
  [[noreturn]] void fail(const Twine &Message) const;

  const AssemblySource &Source;
  StringRef ChipName;
  SourceLines Lines;
  std::unique_ptr<MCObjectFileInfo> FileInfo;
  Assembly Result;
  raw_svector_ostream Output{Result.Elf};
  std::unique_ptr<MCELFStreamer> Streamer;
  std::unique_ptr<MCAsmParser> General;
  std::unique_ptr<MCTargetAsmParser> Real;
  /// The fragment that each placement's offset counts from.
  std::vector<const MCFragment *> Fragments;
};

/// The only place where LLVM shows an instruction with both line and position.
class PlacingEmitter final : public MCCodeEmitter {
public:
  PlacingEmitter(Session &Owner, McTarget &Mc)
      : Owner(Owner),
        Real(Mc.Target.createMCCodeEmitter(*Mc.Instrs, Mc.Context)) {}

  void encodeInstruction(const MCInst &I, SmallVectorImpl<char> &Bytes,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &Subtarget) const override {
    Owner.place(I.getLoc());
    Real->encodeInstruction(I, Bytes, Fixups, Subtarget);
  }

private:
  Session &Owner;
  std::unique_ptr<MCCodeEmitter> Real;
};

/// Opening a pipe or a terminal would wait without spending any budget.
struct RegularFiles final : vfs::ProxyFileSystem {
  RegularFiles() : ProxyFileSystem(vfs::getRealFileSystem()) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (ErrorOr<vfs::Status> Found = status(Path);
        Found && !Found->isRegularFile())
      return std::make_error_code(std::errc::invalid_argument);
    return ProxyFileSystem::openFileForRead(Path);
  }
};
} // namespace

/// Calls \p Visit on each array of plain values in \p R, in a fixed order.
template <typename VisitorTy>
static void forEachArray(Reply &R, VisitorTy Visit) {
  Visit(R.Failure);
  Visit(R.Result.Elf);
  Visit(R.Result.Placements);
  std::vector<std::array<PairHalf, 2>> Halves;
  for (const IllegalPair &Pair : R.Result.IllegalPairs)
    Halves.push_back(Pair.Halves);
  Visit(Halves);
  R.Result.IllegalPairs.resize(Halves.size());
  for (auto [Pair, Its] : zip(R.Result.IllegalPairs, Halves)) {
    Pair.Halves = Its;
    Visit(Pair.Text);
  }
}

static std::string pack(Reply R) {
  std::string Bytes(1, static_cast<char>(R.FailedOnSixteenBits));
  forEachArray(R, [&](auto &Array) {
    size_t Count = Array.size();
    Bytes.append(reinterpret_cast<const char *>(&Count), sizeof(Count));
    Bytes.append(reinterpret_cast<const char *>(Array.data()),
                 Count * sizeof(Array[0]));
  });
  return Bytes;
}

static Reply unpack(StringRef Bytes) {
  auto Take = [&](void *To, size_t Size) {
    std::copy_n(Bytes.data(), Size, static_cast<char *>(To));
    Bytes = Bytes.drop_front(Size);
  };
  Reply R;
  Take(&R.FailedOnSixteenBits, 1);
  forEachArray(R, [&](auto &Array) {
    size_t Count = 0;
    Take(&Count, sizeof(Count));
    Array.resize(Count);
    Take(Array.data(), Count * sizeof(Array[0]));
  });
  return R;
}

Session::Session(const AssemblySource &Source, SourceMgr &Sources,
                 StringRef TripleName, const Chip &C, StringRef Features)
    : McTarget(TripleName, C, Features, &Sources),
      MCTargetAsmParser(Options, *Subtarget, *Instrs), Source(Source),
      ChipName(C.Name), Lines(Sources) {
  McTarget &Mc = *this;
  Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(Source.Text, Source.Name), SMLoc());
  Sources.setIncludeDirs({sys::path::parent_path(Source.Name).str()});
  Sources.setVirtualFileSystem(makeIntrusiveRefCnt<RegularFiles>());
  Mc.Context.setDiagnosticHandler(
      [this](const SMDiagnostic &D, bool, const SourceMgr &,
             std::vector<const MDNode *> &) { diagnose(D); });
  FileInfo.reset(Mc.Target.createMCObjectFileInfo(Mc.Context, /*PIC=*/true));
  Mc.Context.setObjectFileInfo(FileInfo.get());

  std::unique_ptr<MCAsmBackend> Backend(
      Mc.Target.createMCAsmBackend(*Mc.Subtarget, *Mc.Registers, Mc.Options));
  std::unique_ptr<MCObjectWriter> Writer = Backend->createObjectWriter(Output);
  Streamer.reset(static_cast<MCELFStreamer *>(Mc.Target.createMCObjectStreamer(
      Mc.Triple, Mc.Context, std::move(Backend), std::move(Writer),
      std::make_unique<PlacingEmitter>(*this, Mc), *Mc.Subtarget)));
  General.reset(createMCAsmParser(Sources, Context, *Streamer, *AsmInfo));
  // This replaces the parser's handler, which searches all expansions.
  Sources.setDiagHandler(
      [](const SMDiagnostic &D, void *Self) {
        static_cast<Session *>(Self)->diagnose(D);
      },
      this);
  Real.reset(Target.createMCAsmParser(*Subtarget, *General, *Instrs, Options));
  Real->Initialize(*General);
  General->setTargetParser(*this);
}

void Session::fail(const Twine &Message) const {
  finishWork(pack({{}, (Source.Name + ": " + Message).str()}));
}

void Session::enterStatement(StringRef Word) {
  if (llvm::Error E = Lines.enterStatement(*General, Word))
    fail(toString(std::move(E)));
}

uint32_t Session::lineOf(SMLoc Loc) const {
  uint32_t Line = Lines.lineOf(Loc);
  return Line ? Source.LinesBefore + Line : 0;
}

ParseStatus Session::parseDirective(AsmToken Directive) {
  enterStatement(Directive.getIdentifier());
  return Real->parseDirective(Directive);
}

/// Whether a quote or a comment that the statement opens takes the rest of the
/// file. After a bad operand, LLVM would look for the statement's end forever.
bool Session::runsPastEnd(SMLoc Loc) const {
  const char *Start = Loc.getPointer();
  if (!StringRef("\"'/").contains(Start[strcspn(Start, "\n;\"'/")]))
    return false;
  AsmLexer Ahead(*AsmInfo);
  Ahead.setBuffer(Lines.bufferAt(Loc), Start);
  while (Ahead.Lex().isNot(AsmToken::EndOfStatement))
    if (Ahead.is(AsmToken::Error) || Ahead.is(AsmToken::Eof))
      return true;
  return false;
}

bool Session::parseInstruction(ParseInstructionInfo &Info, StringRef Name,
                               SMLoc Loc, OperandVector &Operands) {
  enterStatement(Name);
  if (runsPastEnd(Loc))
    return Error(Loc, "a quote or comment is not closed");
  std::optional<IllegalPair> Pair = parseIllegalPair(
      *Real, Lines.bufferAt(Loc), {Loc.getPointer(), Name.size()});
  if (!Pair)
    return Real->parseInstruction(Info, Name, Loc, Operands);
  place(Loc, Result.IllegalPairs.size());
  Result.IllegalPairs.push_back(std::move(*Pair));
  Streamer->emitIntValue(0, 8);
  return parseEOL();
}

/// Decoding takes a hundred times as much memory as the code, outside the
/// assembler's budget.
void Session::checkCodeSize(uint64_t Bytes) const {
  constexpr uint64_t MaxGeneratedBytes = 4 * MiB;
  if (Bytes > Lines.fileBytes() + MaxGeneratedBytes)
    fail(toString(tooLarge("the code that it generates", MaxGeneratedBytes)));
}

void Session::place(SMLoc Loc, uint32_t IllegalPair) {
  Result.Placements.push_back(
      {0, Streamer->getCurFragSize(), lineOf(Loc), IllegalPair});
  Fragments.push_back(Streamer->getCurrentFragment());
  checkCodeSize(4 * Fragments.size());
}

void Session::diagnose(const SMDiagnostic &Diagnostic) {
  SMLoc Loc = Diagnostic.getLoc();
  if (Diagnostic.getKind() == SourceMgr::DK_Note)
    Lines.sawNote(Loc);
  if (Diagnostic.getKind() != SourceMgr::DK_Error)
    return;
  StringRef Statement = Diagnostic.getLineContents().trim();
  Reply R;
  R.FailedOnSixteenBits = Statement.contains("16");
  raw_string_ostream OS(R.Failure);
  OS << Source.Name;
  if (uint32_t Line = lineOf(Loc))
    OS << ':' << Line;
  OS << ": not valid " << ChipName << " assembly: " << Diagnostic.getMessage();
  if (!Statement.empty())
    OS << " in '" << Statement.take_front(120) << "'";
  finishWork(pack(std::move(R)));
}

/// LLVM would spend the whole budget in search of a number of no-ops that fits.
void Session::checkAlignment(const MCSection &Section) const {
  uint64_t Size = 0;
  for (const MCFragment &F : Section) {
    Size += F.getFixedSize();
    if (F.getKind() == MCFragment::FT_Data)
      continue;
    // The size of any other fragment is known only after the layout.
    if (F.getKind() != MCFragment::FT_Align)
      return;
    uint64_t Padding = offsetToAlignment(Size, F.getAlignment());
    if (F.hasAlignEmitNops() && Padding % 4)
      fail("data in section '" + Section.getName() +
           "' leaves the code off its four-byte alignment");
    Size += Padding;
  }
}

Assembly Session::run() {
  if (General->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true))
    fail("not valid " + ChipName + " assembly");
  const MCAssembler &Assembler = Streamer->getAssembler();
  for (const MCSection &Section : Assembler)
    checkAlignment(Section);
  Streamer->finish();
  uint64_t CodeBytes = 0;
  for (const MCSection &Section : Assembler)
    if (Section.isText())
      checkCodeSize(CodeBytes += Assembler.getSectionAddressSize(Section));
  for (auto [P, Fragment] : zip(Result.Placements, Fragments)) {
    // The object writer has left each section's index in its ordinal.
    P.Section = Fragment->getParent()->getOrdinal();
    P.Offset += Assembler.getFragmentOffset(*Fragment);
  }
  return std::move(Result);
}

/// Whether a 16-bit half is named, as in v0.l, outside comments.
static bool namesRegisterHalves(StringRef Text) {
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.split(';').first.split("v_").second;
    for (size_t Dot = Line.find('.', 1); Dot != Line.npos;
         Dot = Line.find('.', Dot + 1))
      if (is_contained({"l", "h"},
                       Line.substr(Dot + 1, 2).take_while(isAlnum)) &&
          (isDigit(Line[Dot - 1]) || Line[Dot - 1] == ']'))
        return true;
  }
  return false;
}

/// Turns the directives that name \p C into comments, since LLVM 22 takes only
/// its own spelling of the target. Returns the triple that they name, if any.
static std::optional<std::string> takeTriple(std::string &Text, const Chip &C) {
  std::optional<std::string> Result;
  for (StringRef Id : targetsOfAssembly(Text)) {
    if (processorOfTarget(Id) != C.Name)
      continue;
    auto [Vendor, Rest] = Id.split('-').second.split('-');
    Result = ("amdgcn-" + Vendor + "-" + Rest.split('-').first).str();
    Text[Text.rfind(".amd", Id.data() - Text.data())] = ';';
  }
  return Result;
}

Expected<Assembly> tandem::assemble(const AssemblySource &Original,
                                    const Chip &C) {
  std::string Text = Original.Text.str();
  std::optional<std::string> Triple = takeTriple(Text, C);
  AssemblySource Source{Original.Name, Text, Original.LinesBefore};
  // The child must not wait for a set-up that another thread has begun.
  McTarget::bindings();
  auto Run = [&](bool Halves) {
    // One file may hold kernels of both sizes, and no directive selects one.
    std::string Features = "+wavefrontsize32,+wavefrontsize64,";
    Features += Halves ? "+real-true16" : "-real-true16";
    Expected<std::string> Bytes = runWithinBudget(Text.size(), [&] {
      SourceMgr Sources;
      Session Attempt(Source, Sources, Triple.value_or(HsaTriple.str()), C,
                      Features);
      return pack({Attempt.run()});
    });
    if (!Bytes)
      return Reply{{}, Source.Name.str() + ": " + toString(Bytes.takeError())};
    return unpack(*Bytes);
  };

  // Compilers differ in how they spell 16-bit operands, and do not say.
  bool Halves = namesRegisterHalves(Text);
  Reply R = Run(Halves);
  if (R.FailedOnSixteenBits)
    if (Reply Other = Run(!Halves); Other.Failure.empty())
      R = std::move(Other);
  if (!R.Failure.empty())
    return createStringError(R.Failure);
  R.Result.NamesTarget = Triple.has_value();
  return std::move(R.Result);
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs LLVM's assembler in memory, and notes where each line's instruction
/// goes.
//===----------------------------------------------------------------------===//

#include "AssemblyLimits.h"
#include "CachingParser.h"
#include "Stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCELFStreamer.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace tandem;

namespace {
/// One run of the assembler.
class Session {
public:
  Session(const AssemblySource &Source, StringRef Triple, const Chip &C,
          StringRef Features);
  Expected<Assembly> run();

  /// Notes the instruction that is about to be emitted. True for a pair with no
  /// encoding.
  bool place(SMLoc Loc, bool MayBePair);
  bool failedOnSixteenBits() const { return FailedOnSixteenBits; }
  void learn(const MCInst &I) { TargetParser->learn(I); }

private:
  void diagnose(const SMDiagnostic &Diagnostic);
  uint32_t lineOf(SMLoc Loc);
  uint32_t lineOfExpansion(SMLoc Loc);
  StringRef statementAt(SMLoc Loc) const;
  bool admit(StringRef Directive);
  Error fail(const Twine &Message) const {
    return createStringError(Source.Name + ": " + Message);
  }

  const AssemblySource &Source;
  SourceMgr Sources;
  McTarget Mc;
  std::unique_ptr<MCObjectFileInfo> FileInfo;
  Assembly Result;
  BoundedOutput Output{Result.Elf};
  std::unique_ptr<MCELFStreamer> Streamer;
  std::unique_ptr<MCAsmParser> Parser;
  std::unique_ptr<CachingParser> TargetParser;
  /// The fragment that each placement's offset counts from.
  std::vector<const MCFragment *> Fragments;
  ExpansionBudget Budget;
  std::string FirstError;
  /// The place of the latest note: the outermost use of a macro.
  SMLoc LastNote;
  /// The statement of the latest rejected pair, which may draw several errors.
  const char *LastRejected = nullptr;
  bool IsParsing = true;
  bool FailedOnSixteenBits = false;
};

/// The only place where LLVM shows an instruction with both line and position.
class PlacingEmitter final : public MCCodeEmitter {
public:
  PlacingEmitter(Session &Owner, McTarget &Mc)
      : Owner(Owner), Instrs(*Mc.Instrs),
        Real(Mc.Target.createMCCodeEmitter(Instrs, Mc.Context)) {}

  void encodeInstruction(const MCInst &I, SmallVectorImpl<char> &Bytes,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &Subtarget) const override {
    Owner.learn(I);
    bool IsPair = Instrs.getName(I.getOpcode()).starts_with("V_DUAL_");
    if (Owner.place(I.getLoc(), IsPair))
      Bytes.append(8, 0);
    else
      Real->encodeInstruction(I, Bytes, Fixups, Subtarget);
  }

private:
  Session &Owner;
  const MCInstrInfo &Instrs;
  std::unique_ptr<MCCodeEmitter> Real;
};
} // namespace

Session::Session(const AssemblySource &Source, StringRef Triple, const Chip &C,
                 StringRef Features)
    : Source(Source), Mc(Triple, C, Features, &Sources) {
  Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBuffer(Source.Text, Source.Name), SMLoc());
  Sources.setIncludeDirs({sys::path::parent_path(Source.Name).str()});
  Sources.setVirtualFileSystem(makeIncludeFileSystem());
  Sources.setDiagHandler(
      [](const SMDiagnostic &D, void *Self) {
        static_cast<Session *>(Self)->diagnose(D);
      },
      this);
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
  Parser.reset(createMCAsmParser(Sources, Mc.Context, *Streamer, *Mc.AsmInfo));
  // These symbols count the registers that LLVM's parser has seen.
  bool CountsRegisters = Source.Text.contains(".amdgcn.next_free_") ||
                         Source.Text.contains(".kernel.vgpr_count") ||
                         Source.Text.contains(".include");
  TargetParser = std::make_unique<CachingParser>(
      Mc, *Parser, !CountsRegisters,
      [this](StringRef Directive) { return admit(Directive); });
  Parser->setTargetParser(*TargetParser);
}

bool Session::admit(StringRef Directive) {
  if (FirstError.empty())
    if (Error E = Budget.admit(*Parser, Directive))
      FirstError = toString(fail(toString(std::move(E))));
  return FirstError.empty();
}

/// The line in the main file, or 0 for a place in the expansion of a macro.
uint32_t Session::lineOf(SMLoc Loc) {
  while (unsigned Buffer = Sources.FindBufferContainingLoc(Loc)) {
    if (Buffer == Sources.getMainFileID())
      return Source.LinesBefore + Sources.FindLineNumber(Loc, Buffer);
    Loc = Sources.getParentIncludeLoc(Buffer);
  }
  return 0;
}

uint32_t Session::lineOfExpansion(SMLoc Loc) {
  if (uint32_t Line = lineOf(Loc))
    return Line;
  if (!IsParsing || !Loc.isValid() || Parser->hasPendingError())
    return 0;
  // The parser reveals its stack of macros only as the notes after a message.
  Parser->Note(Loc, "");
  return lineOf(LastNote);
}

StringRef Session::statementAt(SMLoc Loc) const {
  unsigned Id = Sources.FindBufferContainingLoc(Loc);
  if (!Id)
    return {};
  StringRef Buffer = Sources.getMemoryBuffer(Id)->getBuffer();
  size_t Offset = Loc.getPointer() - Buffer.data();
  return Buffer.slice(Buffer.rfind('\n', Offset) + 1,
                      Buffer.find('\n', Offset));
}

bool Session::place(SMLoc Loc, bool MayBePair) {
  Placement P{0, Streamer->getCurFragSize(), lineOfExpansion(Loc)};
  if (MayBePair)
    if (auto Pair = parseIllegalPair(statementAt(Loc), Mc.Context)) {
      P.IllegalPair = Result.IllegalPairs.size();
      Result.IllegalPairs.push_back(std::move(*Pair));
    }
  Result.Placements.push_back(P);
  Fragments.push_back(Streamer->getCurrentFragment());
  return P.IllegalPair != DecodedInst::NoIndex;
}

void Session::diagnose(const SMDiagnostic &Diagnostic) {
  SMLoc Loc = Diagnostic.getLoc();
  if (Diagnostic.getKind() == SourceMgr::DK_Note) {
    LastNote = Loc;
    // A rejected pair in a macro learns its line from the notes that follow.
    if (LastRejected && Result.Placements.back().Line == 0)
      Result.Placements.back().Line = lineOf(Loc);
  }
  if (Diagnostic.getKind() != SourceMgr::DK_Error || !FirstError.empty())
    return;
  StringRef Statement = statementAt(Loc);
  if (IsParsing && parseIllegalPair(Statement, Mc.Context)) {
    if (std::exchange(LastRejected, Statement.data()) != Statement.data()) {
      place(Loc, /*MayBePair=*/true);
      Streamer->emitIntValue(0, 8);
    }
    return;
  }
  FailedOnSixteenBits = Statement.contains("16");
  raw_string_ostream OS(FirstError);
  OS << Source.Name;
  if (uint32_t Line = lineOf(Loc))
    OS << ':' << Line;
  OS << ": not valid " << Mc.Subtarget->getCPU()
     << " assembly: " << Diagnostic.getMessage();
  if (!Statement.trim().empty())
    OS << " in '" << Statement.trim().take_front(120) << "'";
}

Expected<Assembly> Session::run() {
  // The parser also counts rejected pairs as errors, so FirstError decides.
  Parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  IsParsing = false;
  if (!FirstError.empty())
    return createStringError(FirstError);
  if (Error E = checkAssembledSize(Streamer->getAssembler(),
                                   Result.Placements.size()))
    return fail(toString(std::move(E)));
  Streamer->finish();
  if (!FirstError.empty())
    return createStringError(FirstError);
  for (auto [P, Fragment] : zip(Result.Placements, Fragments)) {
    // The object writer has left each section's index in its ordinal.
    P.Section = Fragment->getParent()->getOrdinal();
    P.Offset += Streamer->getAssembler().getFragmentOffset(*Fragment);
  }
  Result.NamesTarget = !targetOfAssembly(Source.Text).empty();
  return std::move(Result);
}

StringRef tandem::targetOfAssembly(StringRef Text) {
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.ltrim();
    if (Line.starts_with(".amdgcn_target") ||
        Line.starts_with(".amd_amdgpu_isa"))
      return Line.split('"').second.split('"').first;
  }
  return {};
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

Expected<Assembly> tandem::assemble(const AssemblySource &Original,
                                    const Chip &C) {
  Expected<std::string> Text = guardAssembly(Original.Text);
  if (!Text)
    return createStringError(Original.Name + ": " + toString(Text.takeError()));
  AssemblySource Source{Original.Name, *Text, Original.LinesBefore};
  StringRef TargetId = targetOfAssembly(Source.Text);
  StringRef TripleName =
      TargetId.empty() ? StringRef(HsaTriple) : TargetId.split("-gfx").first;
  bool MayRetry = false;
  auto Run = [&](bool Halves) {
    // One file may hold kernels of both sizes, and no directive selects one.
    std::string Features = "+wavefrontsize32,+wavefrontsize64,";
    Features += Halves ? "+real-true16" : "-real-true16";
    Session Attempt(Source, TripleName, C, Features);
    Expected<Assembly> Result = Attempt.run();
    MayRetry = Attempt.failedOnSixteenBits();
    return Result;
  };

  // Compilers differ in how they spell 16-bit operands, and do not say.
  bool Halves = namesRegisterHalves(Source.Text);
  Expected<Assembly> Result = Run(Halves);
  if (Result)
    return std::move(*Result);
  if (!MayRetry)
    return Result.takeError();
  if (std::optional<Assembly> Other = expectedToOptional(Run(!Halves))) {
    consumeError(Result.takeError());
    return std::move(*Other);
  }
  return Result.takeError();
}

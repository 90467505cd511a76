//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Statements as shapes and VGPR numbers.
//===----------------------------------------------------------------------===//

#include "CachingParser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace tandem;

static bool isWordChar(char C) {
  return isAlnum(C) || C == '_' || C == '.' || C == '$';
}

/// A template holds only registers and numbers, so the next file for the same
/// subtarget can use it.
StringMap<CachingParser::Template> &
CachingParser::templatesFor(const McTarget &Mc) {
  constexpr unsigned MaxKept = 50000;
  thread_local StringMap<StringMap<Template>> BySubtarget;
  StringMap<Template> &Kept =
      BySubtarget[(Mc.Triple.str() + " " + Mc.Subtarget->getCPU() + " " +
                   Mc.Subtarget->getFeatureString())
                      .str()];
  if (Kept.size() > MaxKept)
    Kept.clear();
  return Kept;
}

CachingParser::CachingParser(McTarget &Mc, MCAsmParser &Parser, bool Enabled,
                             std::function<bool(StringRef)> MayContinue)
    : MCTargetAsmParser(Mc.Options, *Mc.Subtarget, *Mc.Instrs), Mc(Mc),
      Real(Mc.Target.createMCAsmParser(*Mc.Subtarget, Parser, *Mc.Instrs,
                                       Mc.Options)),
      Enabled(Enabled), MayContinue(std::move(MayContinue)),
      Templates(templatesFor(Mc)) {
  Real->Initialize(Parser);
}

/// Reads v7 or v[4:7], after its 'v'.
bool CachingParser::readVgpr(StringRef &Text) {
  bool IsRange = Text.consume_front("[");
  unsigned First = 0;
  // A leading zero would make the number octal.
  if (Text.size() > 1 && Text[0] == '0' && isDigit(Text[1]))
    return false;
  if (Text.consumeInteger(10, First))
    return false;
  unsigned Last = First;
  if (IsRange && !(Text.consume_front(":") && !Text.consumeInteger(10, Last) &&
                   Text.consume_front("]")))
    return false;
  // A symbol such as v1_offset.
  if (!Text.empty() && isWordChar(Text[0]) && Text[0] != '.')
    return false;
  if (Last < First || Last >= MaxVgprs || Vgprs.size() == 26)
    return false;
  size_t Index = find(Vgprs, First) - Vgprs.begin();
  if (Index == Vgprs.size())
    Vgprs.push_back(First);
  // 16-bit operands reach the upper half of the file only in a long encoding.
  Shape +=
      {'#', char('a' + Index), char(Last - First), First < 128 ? '<' : '>'};
  return true;
}

bool CachingParser::readShape(StringRef Text) {
  Vgprs.clear();
  char Previous = ' ';
  while (!Text.empty()) {
    char C = Text.front();
    Text = Text.drop_front();
    // A list of registers must be consecutive, and a comment may span lines.
    if ((C == 'v' && Previous == '[') || C == '/' || C == '#')
      return false;
    if (C != 'v' || isWordChar(Previous) || Text.empty() ||
        !(isDigit(Text[0]) || Text[0] == '['))
      Shape += C;
    else if (!readVgpr(Text))
      return false;
    Previous = C;
  }
  return true;
}

/// A symbol may have another value by the next statement.
bool CachingParser::namesSymbol() const {
  for (StringRef Rest = Shape; !Rest.empty();) {
    Rest = Rest.drop_until(isWordChar);
    StringRef Word = Rest.take_while(isWordChar);
    bool IsVgprIndex = Rest.begin() != Shape.data() && Rest.begin()[-1] == '#';
    if (!IsVgprIndex && !Word.empty() && Mc.Context.lookupSymbol(Word))
      return true;
    Rest = Rest.drop_front(Word.size());
  }
  return false;
}

std::optional<unsigned> CachingParser::vgprNumber(MCRegister Reg) const {
  if (Reg.id() >= Mc.Registers->getNumRegs())
    return std::nullopt;
  StringRef Name = Mc.Registers->getName(Reg);
  unsigned Number = 0;
  if (!Name.consume_front("VGPR") || Name.consumeInteger(10, Number))
    return std::nullopt;
  return Number;
}

void CachingParser::learn(const MCInst &I) {
  if (Shape.empty() || namesSymbol())
    return;
  Template T{I, Vgprs, {}};
  for (auto [Index, Op] : enumerate(I)) {
    if (!Op.isReg() && !Op.isImm())
      return;
    std::optional<unsigned> Number =
        Op.isReg() ? vgprNumber(Op.getReg()) : std::nullopt;
    if (!Number)
      continue;
    const unsigned *Use = find(Vgprs, *Number);
    if (Use == Vgprs.end())
      return;
    T.Uses.emplace_back(Index, Use - Vgprs.begin());
  }
  auto IsOperand = [&](unsigned Use) {
    return is_contained(make_second_range(T.Uses), Use);
  };
  if (all_of(seq<unsigned>(Vgprs.size()), IsOperand))
    Templates.try_emplace(Shape, std::move(T));
}

/// LLVM numbers the registers of one width in a row; their names confirm it.
std::optional<MCInst> CachingParser::renumber(const Template &T) const {
  MCInst Result = T.Inst;
  for (auto [Index, Use] : T.Uses) {
    MCOperand &Op = Result.getOperand(Index);
    Op.setReg(Op.getReg().id() + Vgprs[Use] - T.Vgprs[Use]);
    if (vgprNumber(Op.getReg()) != Vgprs[Use])
      return std::nullopt;
  }
  return Result;
}

/// LLVM's parser goes on after an error, so take it to the end of the input.
void CachingParser::stop() {
  const SourceMgr &Sources = getParser().getSourceManager();
  StringRef Main =
      Sources.getMemoryBuffer(Sources.getMainFileID())->getBuffer();
  getLexer().setBuffer(Main, Main.end());
  while (getTok().isNot(AsmToken::Eof))
    getLexer().Lex();
}

/// Whether a quote or a comment that the statement opens takes the rest of the
/// file. After a bad operand, LLVM would look for the statement's end forever.
bool CachingParser::runsPastEnd(SMLoc Loc) {
  const char *Start = Loc.getPointer();
  if (!StringRef("\"'/").contains(Start[strcspn(Start, "\n;\"'/")]))
    return false;
  const SourceMgr &Sources = getParser().getSourceManager();
  AsmLexer Ahead(*Mc.AsmInfo);
  Ahead.setBuffer(Sources.getMemoryBuffer(Sources.FindBufferContainingLoc(Loc))
                      ->getBuffer(),
                  Start);
  while (Ahead.Lex().isNot(AsmToken::EndOfStatement))
    if (Ahead.is(AsmToken::Error) || Ahead.is(AsmToken::Eof))
      return true;
  return false;
}

ParseStatus CachingParser::parseDirective(AsmToken Directive) {
  if (MayContinue(Directive.getIdentifier()))
    return Real->parseDirective(Directive);
  stop();
  return ParseStatus::Success;
}

bool CachingParser::parseInstruction(ParseInstructionInfo &Info, StringRef Name,
                                     SMLoc Loc, OperandVector &Operands) {
  Shape.clear();
  Renumbered.reset();
  if (!MayContinue(Name)) {
    stop();
    return true;
  }
  const char *Start = Loc.getPointer();
  if (!Enabled || !readShape({Start, strcspn(Start, "\n;")}))
    Shape.clear();
  else if (auto It = Templates.find(Shape); It != Templates.end())
    Renumbered = renumber(It->second);
  if (!Renumbered)
    return runsPastEnd(Loc) ? Error(Loc, "a quote or comment is not closed")
                            : Real->parseInstruction(Info, Name, Loc, Operands);
  Shape.clear();
  getParser().eatToEndOfStatement();
  return false;
}

bool CachingParser::matchAndEmitInstruction(SMLoc Loc, unsigned &Opcode,
                                            OperandVector &Operands,
                                            MCStreamer &Out,
                                            uint64_t &ErrorInfo,
                                            bool InlineAsm) {
  if (!Renumbered)
    return Real->matchAndEmitInstruction(Loc, Opcode, Operands, Out, ErrorInfo,
                                         InlineAsm);
  Renumbered->setLoc(Loc);
  Out.emitInstruction(*Renumbered, getSTI());
  return false;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM's instruction matcher is most of the cost of reading assembly. Most
/// statements differ from an earlier one only in their VGPR numbers, so this
/// parser renumbers the earlier result, and leaves the rest to LLVM's.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_CACHINGPARSER_H
#define TANDEM_LIB_OBJECT_CACHINGPARSER_H

#include "McTarget.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include <functional>

namespace tandem {

class CachingParser final : public llvm::MCTargetAsmParser {
public:
  /// With \p Enabled false, LLVM's parser sees every statement. Parsing stops
  /// at the first directive or instruction for which \p MayContinue is false.
  CachingParser(McTarget &Mc, llvm::MCAsmParser &Parser, bool Enabled,
                std::function<bool(llvm::StringRef)> MayContinue);

  /// Takes the instruction that the current statement turned into.
  void learn(const llvm::MCInst &I);

  bool parseInstruction(llvm::ParseInstructionInfo &Info, llvm::StringRef Name,
                        llvm::SMLoc Loc,
                        llvm::OperandVector &Operands) override;
  bool matchAndEmitInstruction(llvm::SMLoc Loc, unsigned &Opcode,
                               llvm::OperandVector &Operands,
                               llvm::MCStreamer &Out, uint64_t &ErrorInfo,
                               bool InlineAsm) override;

  bool parseRegister(llvm::MCRegister &Reg, llvm::SMLoc &Start,
                     llvm::SMLoc &End) override {
    return Real->parseRegister(Reg, Start, End);
  }
  llvm::ParseStatus tryParseRegister(llvm::MCRegister &Reg, llvm::SMLoc &Start,
                                     llvm::SMLoc &End) override {
    return Real->tryParseRegister(Reg, Start, End);
  }
  bool parsePrimaryExpr(const llvm::MCExpr *&Result,
                        llvm::SMLoc &End) override {
    return Real->parsePrimaryExpr(Result, End);
  }
  llvm::ParseStatus parseDirective(llvm::AsmToken Directive) override;
  void
  convertToMapAndConstraints(unsigned Kind,
                             const llvm::OperandVector &Operands) override {
    Real->convertToMapAndConstraints(Kind, Operands);
  }
  void onBeginOfFile() override { Real->onBeginOfFile(); }
  void onEndOfFile() override { Real->onEndOfFile(); }

private:
  struct Template {
    llvm::MCInst Inst;
    llvm::SmallVector<unsigned, 4> Vgprs;
    /// Pairs of an operand's index and the index of its number in Vgprs.
    llvm::SmallVector<std::pair<uint8_t, uint8_t>, 4> Uses;
  };

  static llvm::StringMap<Template> &templatesFor(const McTarget &Mc);
  void stop();
  bool runsPastEnd(llvm::SMLoc Loc);
  bool readShape(llvm::StringRef Text);
  bool readVgpr(llvm::StringRef &Text);
  bool namesSymbol() const;
  std::optional<unsigned> vgprNumber(llvm::MCRegister Reg) const;
  std::optional<llvm::MCInst> renumber(const Template &T) const;

  McTarget &Mc;
  std::unique_ptr<llvm::MCTargetAsmParser> Real;
  bool Enabled;
  std::function<bool(llvm::StringRef)> MayContinue;
  llvm::StringMap<Template> &Templates;

  /// The current statement, with indices into Vgprs for its VGPR numbers.
  /// Empty if it cannot be cached.
  std::string Shape;
  llvm::SmallVector<unsigned, 4> Vgprs;
  std::optional<llvm::MCInst> Renumbered;
};

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_CACHINGPARSER_H

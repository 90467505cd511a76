//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The table that defines each instruction, by mnemonic.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EMULATOR_INSTRUCTIONTABLE_H
#define TANDEM_LIB_EMULATOR_INSTRUCTIONTABLE_H

#include "tandem/Emulator/Wave.h"
#include "llvm/ADT/StringMap.h"

namespace tandem::emu {

class InstructionTable {
public:
  static const InstructionTable &get();
  const Definition *find(llvm::StringRef Mnemonic) const;

  Definition &add(const llvm::Twine &Mnemonic, Definition Row);
  Definition &add(const llvm::Twine &Mnemonic, Definition::Binder Bind,
                  Definition::Handler Run, uint32_t Param = 0);
  /// Adds a copy of an earlier row.
  Definition &alias(const llvm::Twine &Mnemonic, const llvm::Twine &Original);

private:
  InstructionTable();
  llvm::StringMap<Definition> Rows;
};

void addScalarOps(InstructionTable &T);
void addControlOps(InstructionTable &T);
void addIntegerOps(InstructionTable &T);
void addFloatOps(InstructionTable &T);
/// These reuse the integer and float rows.
void addDerivedOps(InstructionTable &T);
void addCrossLaneOps(InstructionTable &T);
void addMemoryOps(InstructionTable &T);

} // namespace tandem::emu

#endif // TANDEM_LIB_EMULATOR_INSTRUCTIONTABLE_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A variable that a kernel never sets holds whatever its register held last,
/// which differs between builds. Machine code does not show this, but LLVM's
/// assembly marks most such registers with an `implicit-def` comment.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_UNDEFINEDVALUES_H
#define TANDEM_LIB_EQUIV_UNDEFINEDVALUES_H

#include "tandem/Emulator/Wave.h"

namespace tandem::emu {

class UndefinedValues {
public:
  explicit UndefinedValues(llvm::StringRef Assembly);

  /// Overwrites the active lanes of the VGPRs that are marked on the way from
  /// the wave's current instruction to its next.
  void overwrite(WaveState &W) const;

private:
  struct ImplicitDef {
    uint32_t Line;
    /// A jump to a label between here and the next instruction skips it.
    bool PrecedesLabel;
    unsigned Vgpr;
  };
  /// In order of line.
  std::vector<ImplicitDef> Defs;
};

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_UNDEFINEDVALUES_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the clang options of a comgr action say about code generation.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_COMGR_CLANGOPTIONS_H
#define TANDEM_UTILS_COMGR_CLANGOPTIONS_H

#include "Comgr.h"

namespace tandem::comgr {

struct CodeGenOptions {
  /// For `tandem compile`.
  Words Tandem;
  /// For comgr, to generate its own code from IR that is already optimised.
  Words Host;
  /// The back end fuses every multiply and add. clang does that only when it
  /// starts from source, so Host cannot ask for it.
  bool FusesAll = false;
};

/// Gives nothing if the options ask for something other than one object for
/// \p Chip.
std::optional<CodeGenOptions> readClangOptions(const Words &Options,
                                               const std::string &Chip,
                                               bool FromSource);

} // namespace tandem::comgr

#endif // TANDEM_UTILS_COMGR_CLANGOPTIONS_H

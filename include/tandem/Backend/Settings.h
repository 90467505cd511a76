//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a user chooses once for a whole build or program. It reaches each
/// compile through the environment.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_BACKEND_SETTINGS_H
#define TANDEM_BACKEND_SETTINGS_H

#include "tandem/Support/Options.h"

namespace tandem {

struct HookSettings {
  Options Chosen;
  /// A failure is an error, even where the host's code could be used.
  bool Strict = false;
  /// Tandem's code is used even where the host's is modelled faster.
  bool Always = false;
  /// In seconds; 0 for none.
  double TimeLimit = 600;
  /// Paths, or empty.
  std::string Log, Keep;

  static llvm::Expected<HookSettings> fromEnvironment();
  /// Makes fromEnvironment() give these settings in this process's children,
  /// whatever their working directory.
  void exportToEnvironment() const;

  llvm::Error parseTimeLimit(llvm::StringRef Text);

  /// The options for another compiler's IR. Its runtime counts on the wave size
  /// that it asked for, so the default is wave=keep.
  Options effectiveOptions() const;
};

} // namespace tandem

#endif // TANDEM_BACKEND_SETTINGS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The policy that all hooks share: Tandem compiles in a child process, and the
/// host's own code is used where that fails or is slower.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_BACKEND_POLICY_H
#define TANDEM_BACKEND_POLICY_H

#include "tandem/Backend/Job.h"
#include "tandem/Backend/Settings.h"
#include "llvm/Support/JSON.h"

namespace tandem {

enum class CodeSource { Tandem, Host, None };

/// Why the code of one source was chosen.
enum class ChoiceReason { Compiled, Faster, Off, Chip, Error, Crash, Timeout };

struct CompileResult {
  CodeSource Used = CodeSource::None;
  ChoiceReason Reason = ChoiceReason::Error;
  /// Why Tandem made no code.
  std::string Failure;
  /// Tandem's code, even if the host's is used.
  std::optional<std::string> Code;
  /// What LLVM and the plugin printed: warnings, remarks and traces.
  std::string Diagnostics;
  /// The fields of the log's record that come from the IR and the code.
  llvm::json::Object Facts;
  double Seconds = 0;

  /// Whether Tandem tried to compile and could not.
  bool hasFailed() const { return Reason >= ChoiceReason::Error; }
};

/// Forks, so the calling process must have one thread.
CompileResult compileOrFallBack(const CompileJob &Job,
                                const HookSettings &Settings);

} // namespace tandem

#endif // TANDEM_BACKEND_POLICY_H

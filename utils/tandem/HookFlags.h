//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The settings that compile, cc and exec share, as flags.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_HOOKFLAGS_H
#define TANDEM_UTILS_TANDEM_HOOKFLAGS_H

#include "Command.h"
#include "tandem/Backend/Settings.h"

namespace tandem {

/// --options, --strict, --always, --time-limit, --log and --keep.
class HookFlags {
public:
  explicit HookFlags(Command &Owner);

  /// The environment's settings, with the flags laid over them.
  llvm::Expected<HookSettings> settings() const;

private:
  llvm::cl::list<std::string> OptionStrings;
  llvm::cl::opt<bool> Strict, Always;
  llvm::cl::opt<std::string> TimeLimit, Log, Keep;
};

/// Puts the settings, TANDEM_COMMAND and TANDEM_CACHE_KEY into the environment
/// of this process, for its children to inherit.
llvm::Error exportForChildren(const HookSettings &Settings);

/// Differs whenever a compile of the same IR could end differently: with
/// Tandem's version, its build, its LLVM and the settings.
llvm::Expected<std::string> cacheKey(const HookSettings &Settings);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_HOOKFLAGS_H

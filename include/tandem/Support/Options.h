//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The option string and its three sources.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SUPPORT_OPTIONS_H
#define TANDEM_SUPPORT_OPTIONS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace tandem {

enum class WaveMode { Auto, Wave32, Wave64, Keep };
/// Stock has no spelling of its own: it is what `off` selects.
enum class PairMode { On, Off, Safe, Stock };
enum class WmmaMode { Auto, Dot, Keep };
enum class SearchMode { None, Quick, Full };

/// The function attribute that holds a kernel's own option string.
inline constexpr llvm::StringLiteral OptionsAttribute = "tandem";

/// For help texts and errors.
inline constexpr llvm::StringLiteral OptionsSummary =
    "wave=auto|32|64|keep, pair=on|off|safe, wmma=auto|dot|keep, "
    "memory=on|off, rewrite=on|off, search=none|quick|full, group=N, "
    "dynamic-lds=BYTES and off";

struct Options {
  /// Unset until a source names it, because the default depends on the
  /// language.
  std::optional<WaveMode> Wave;
  PairMode Pair = PairMode::On;
  WmmaMode Wmma = WmmaMode::Auto;
  /// Unset until a source names them, because pair=safe turns them off.
  std::optional<bool> Memory, Rewrite;
  std::optional<SearchMode> Search;
  /// What a launch will use, or 0 if unknown. These steer only the cost model.
  unsigned GroupSize = 0, DynamicLdsBytes = 0;

  bool isOff() const { return Pair == PairMode::Stock; }
  /// Whether the options that no source names are on.
  bool optimizes() const {
    return Pair == PairMode::On || Pair == PairMode::Off;
  }
  bool schedulesMemory() const { return Memory.value_or(optimizes()); }
  bool rewrites() const { return Rewrite.value_or(optimizes()); }
  SearchMode search() const {
    return Search.value_or(optimizes() ? SearchMode::Quick : SearchMode::None);
  }

  /// Lays the option string of one source over these options. `off` wins
  /// within its own string. A later string switches on only what it names, and
  /// with it the splitting of hazardous pairs.
  llvm::Error apply(llvm::StringRef Text);

  /// The options as a string that apply() accepts.
  std::string str() const;
};

/// TANDEM_OPTIONS, then each -tandem= flag.
llvm::Expected<Options> globalOptions();

/// The global options, then the function's own attribute.
llvm::Expected<Options> optionsFor(const llvm::Function &F);

/// For passes that run after a bad string has been reported: it reads as `off`.
Options optionsOrOff(const llvm::Function &F);

/// Records the value of a -tandem= flag. The plugin owns the flag.
void addFlagOptions(llvm::StringRef Text);

} // namespace tandem

#endif // TANDEM_SUPPORT_OPTIONS_H

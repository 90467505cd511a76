//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Translates clang's options into those of `tandem compile`.
//===----------------------------------------------------------------------===//

#include "ClangOptions.h"
#include <algorithm>
#include <string_view>

using namespace tandem::comgr;

static bool consume(std::string_view &Text, std::string_view Prefix) {
  if (Text.substr(0, Prefix.size()) != Prefix)
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

static bool isOneOf(std::string_view Text,
                    std::initializer_list<std::string_view> Choices) {
  return std::find(Choices.begin(), Choices.end(), Text) != Choices.end();
}

/// The code generator's level for clang's -O<Level>.
static char codeGenLevel(std::string_view Level) {
  if (isOneOf(Level, {"", "g"}))
    return '1';
  if (isOneOf(Level, {"s", "z"}))
    return '2';
  return isOneOf(Level, {"0", "1", "2"}) ? Level[0] : '3';
}

namespace {
struct DeviceOption {
  std::string Text;
  /// It follows -Xclang, so the driver passes it on unread, after its own.
  bool IsForFrontEnd;
};
} // namespace

/// The options that apply to \p Chip, without the prefixes that say so.
static std::vector<DeviceOption> optionsFor(const std::string &Chip,
                                            const Words &Options) {
  std::vector<DeviceOption> Result;
  for (size_t I = 0; I < Options.size(); ++I) {
    std::string_view Rest = Options[I];
    bool HasNext = I + 1 < Options.size();
    if (HasNext && Rest == "-Xclang")
      Result.push_back({Options[++I], true});
    else if (!HasNext || !consume(Rest, "-Xarch_"))
      Result.push_back({Options[I], false});
    else if (++I; isOneOf(Rest, {"device", "amdgcn", Chip}))
      Result.push_back({Options[I], false});
  }
  return Result;
}

/// Whether clang has its back end fuse every multiply and add of a HIP source.
/// For HIP, the driver does not undo that at -fno-fast-math.
static bool fusesAll(const std::vector<DeviceOption> &Options) {
  std::string_view LastLevel;
  for (const auto &[Text, IsForFrontEnd] : Options)
    if (std::string_view Rest = Text; !IsForFrontEnd && consume(Rest, "-O"))
      LastLevel = Rest;
  std::optional<bool> ByDriver, ByFrontEnd;
  bool ByDefault = false;
  for (const auto &[Text, IsForFrontEnd] : Options) {
    std::string_view Rest = Text;
    if (Rest == "-cl-fast-relaxed-math")
      ByDefault = true;
    else if (consume(Rest, "-ffp-contract="))
      (IsForFrontEnd ? ByFrontEnd : ByDriver) = Rest == "fast";
    else if (IsForFrontEnd)
      continue;
    else if (consume(Rest, "-ffp-model="))
      ByDriver = isOneOf(Rest, {"fast", "aggressive"});
    else if (isOneOf(Rest, {"-ffast-math", "-funsafe-math-optimizations"}) ||
             (Rest == "-Ofast" && LastLevel == "fast"))
      ByDriver = true;
  }
  return ByFrontEnd.value_or(ByDriver.value_or(ByDefault));
}

std::optional<CodeGenOptions>
tandem::comgr::readClangOptions(const Words &Options, const std::string &Chip,
                                bool FromSource) {
  CodeGenOptions Result;
  Result.Tandem = {"--mcpu=" + Chip};
  // comgr itself passes -O3 for source.
  char Level = FromSource ? '3' : '0';
  bool IsLlvmFlag = false;
  std::vector<DeviceOption> ForChip = optionsFor(Chip, Options);
  for (const DeviceOption &Each : ForChip) {
    const std::string &Option = Each.Text;
    std::string_view Rest = Option;
    if (IsLlvmFlag || consume(Rest, "-mllvm=")) {
      IsLlvmFlag = false;
      Result.Tandem.push_back("--mllvm=" + std::string(Rest));
      Result.Host.insert(Result.Host.end(), {"-mllvm", std::string(Rest)});
    } else if (Rest == "-mllvm") {
      IsLlvmFlag = true;
    } else if (isOneOf(Rest, {"-emit-llvm", "-fgpu-rdc", "-S", "-E"}) ||
               consume(Rest, "-flto") || consume(Rest, "-foffload-lto")) {
      return std::nullopt;
    } else if (consume(Rest, "-mcpu=") || consume(Rest, "--offload-arch=")) {
      if (Rest.substr(0, Rest.find(':')) != Chip)
        return std::nullopt;
    } else if (consume(Rest, "-O")) {
      Level = codeGenLevel(Rest);
    } else if (isOneOf(Rest, {"-mcumode", "-mwavefrontsize64"})) {
      Result.Host.push_back(Option);
      // From source, every function has these features already.
      if (!FromSource)
        Result.Tandem.push_back("--default-mattr=+" + Option.substr(2));
    } else if (isOneOf(Rest, {"-mno-cumode", "-mno-wavefrontsize64"})) {
      Result.Host.push_back(Option);
      Result.Tandem.erase(std::remove(Result.Tandem.begin(),
                                      Result.Tandem.end(),
                                      "--default-mattr=+" + Option.substr(5)),
                          Result.Tandem.end());
    } else if (consume(Rest, "-mcode-object-version=")) {
      Result.Host.push_back(Option);
    }
  }
  Result.FusesAll = FromSource && fusesAll(ForChip);
  Result.Tandem.push_back(Result.FusesAll ? "--fp-contract=fast"
                                          : "--fp-contract=on");
  Result.Tandem.push_back({'-', 'O', Level});
  Result.Host.push_back({'-', 'O', Level});
  // Options for source, such as -x hip, would confuse a compile of IR.
  if (!FromSource)
    Result.Host = Options;
  Result.Host.insert(Result.Host.end(), {"-Xclang", "-disable-llvm-passes"});
  return Result;
}

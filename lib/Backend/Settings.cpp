//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The environment variables behind the settings.
//===----------------------------------------------------------------------===//

#include "tandem/Backend/Settings.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstdlib>

using namespace llvm;
using namespace tandem;

static StringRef variable(const char *Name) { return std::getenv(Name); }

static bool isSwitchedOn(const char *Name) {
  return !variable(Name).empty() && variable(Name) != "0";
}

Error HookSettings::parseTimeLimit(StringRef Text) {
  constexpr double Longest = 1e6;
  if (Text.trim().empty() || !to_float(Text.trim(), TimeLimit) ||
      !(TimeLimit >= 0 && TimeLimit <= Longest))
    return createStringError(
        "the time limit must be from 0 to 1000000 seconds, not '" + Text + "'");
  return Error::success();
}

Expected<HookSettings> HookSettings::fromEnvironment() {
  HookSettings Result;
  if (Error E = globalOptions().moveInto(Result.Chosen))
    return E;
  Result.Strict = isSwitchedOn("TANDEM_STRICT");
  Result.Always = isSwitchedOn("TANDEM_ALWAYS");
  if (StringRef Text = variable("TANDEM_TIME_LIMIT"); !Text.empty())
    if (Error E = Result.parseTimeLimit(Text))
      return createStringError("in TANDEM_TIME_LIMIT: " +
                               toString(std::move(E)));
  Result.Log = variable("TANDEM_LOG");
  Result.Keep = variable("TANDEM_KEEP");
  return Result;
}

static void exportPath(const char *Name, StringRef Path) {
  SmallString<128> Absolute = Path;
  if (Path.empty() || sys::fs::make_absolute(Absolute))
    unsetenv(Name);
  else
    setenv(Name, Absolute.c_str(), /*overwrite=*/1);
}

void HookSettings::exportToEnvironment() const {
  auto Export = [](const char *Name, const std::string &Value) {
    setenv(Name, Value.c_str(), /*overwrite=*/1);
  };
  Export("TANDEM_OPTIONS", Chosen.str());
  Export("TANDEM_STRICT", Strict ? "1" : "0");
  Export("TANDEM_ALWAYS", Always ? "1" : "0");
  Export("TANDEM_TIME_LIMIT", formatv("{0}", format("%.15g", TimeLimit)));
  exportPath("TANDEM_LOG", Log);
  exportPath("TANDEM_KEEP", Keep);
}

Options HookSettings::effectiveOptions() const {
  Options Result = Chosen;
  Result.Wave = Result.Wave.value_or(WaveMode::Keep);
  return Result;
}

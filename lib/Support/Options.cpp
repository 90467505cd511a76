//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The one parser of option strings.
//===----------------------------------------------------------------------===//

#include "tandem/Support/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include <cstdlib>
#include <vector>

using namespace llvm;
using namespace tandem;

namespace {
template <typename Mode> struct Spelling {
  StringLiteral Text;
  Mode Value;
};
} // namespace

static constexpr Spelling<WaveMode> WaveSpellings[] = {
    {"wave=auto", WaveMode::Auto},
    {"wave=32", WaveMode::Wave32},
    {"wave=64", WaveMode::Wave64},
    {"wave=keep", WaveMode::Keep}};
static constexpr Spelling<PairMode> PairSpellings[] = {
    {"pair=on", PairMode::On},
    {"pair=off", PairMode::Off},
    {"pair=safe", PairMode::Safe}};
static constexpr Spelling<WmmaMode> WmmaSpellings[] = {
    {"wmma=auto", WmmaMode::Auto},
    {"wmma=dot", WmmaMode::Dot},
    {"wmma=keep", WmmaMode::Keep}};
static constexpr Spelling<bool> MemorySpellings[] = {{"memory=on", true},
                                                     {"memory=off", false}};
static constexpr Spelling<bool> RewriteSpellings[] = {{"rewrite=on", true},
                                                      {"rewrite=off", false}};
static constexpr Spelling<SearchMode> SearchSpellings[] = {
    {"search=none", SearchMode::None},
    {"search=quick", SearchMode::Quick},
    {"search=full", SearchMode::Full}};

template <typename Table, typename Mode>
static bool match(const Table &Spellings, StringRef Item, Mode &Result) {
  for (const auto &S : Spellings)
    if (S.Text == Item) {
      Result = S.Value;
      return true;
    }
  return false;
}

template <typename Table, typename Mode>
static std::string spell(const Table &Spellings, Mode Value) {
  return find_if(Spellings, [&](const auto &S) { return S.Value == Value; })
      ->Text.str();
}

template <typename Table, typename Mode>
static std::string spellIfNamed(const Table &Spellings,
                                std::optional<Mode> Value) {
  return Value ? "," + spell(Spellings, *Value) : "";
}

namespace {
struct NumberOption {
  StringLiteral Prefix;
  unsigned Options::*Value;
  unsigned Least, Most;
};
} // namespace

static constexpr NumberOption NumberOptions[] = {
    {"group=", &Options::GroupSize, 1, 1024},
    {"dynamic-lds=", &Options::DynamicLdsBytes, 0, 65536}};

/// \returns whether \p Item names an option with a number.
static Expected<bool> matchNumber(StringRef Item, Options &Result) {
  for (const auto &[Prefix, Member, Least, Most] : NumberOptions) {
    if (!Item.consume_front(Prefix))
      continue;
    unsigned &Value = Result.*Member;
    if (Item.getAsInteger(10, Value) || Value < Least || Value > Most)
      return createStringError(Prefix.drop_back() + " must be a number from " +
                               Twine(Least) + " to " + Twine(Most) + ", not '" +
                               Item + "'");
    return true;
  }
  return false;
}

static std::string spellNumbers(const Options &Chosen) {
  std::string Text;
  for (const NumberOption &Option : NumberOptions)
    if (unsigned Value = Chosen.*Option.Value)
      Text += ("," + Option.Prefix + Twine(Value)).str();
  return Text;
}

static Options offOptions() {
  return {WaveMode::Keep,   PairMode::Stock,   WmmaMode::Keep,
          /*Memory=*/false, /*Rewrite=*/false, SearchMode::None};
}

Error Options::apply(StringRef Text) {
  Options Next = *this;
  bool Off = false;
  for (StringRef Item : split(Text, ',')) {
    Item = Item.trim();
    Expected<bool> IsNumber = matchNumber(Item, Next);
    if (!IsNumber)
      return IsNumber.takeError();
    if (*IsNumber)
      continue;
    Off |= Item == "off";
    if (!Item.empty() && Item != "off" &&
        !match(WaveSpellings, Item, Next.Wave) &&
        !match(PairSpellings, Item, Next.Pair) &&
        !match(WmmaSpellings, Item, Next.Wmma) &&
        !match(MemorySpellings, Item, Next.Memory) &&
        !match(RewriteSpellings, Item, Next.Rewrite) &&
        !match(SearchSpellings, Item, Next.Search))
      return createStringError("unknown option '" + Item +
                               "'; the valid ones are " + OptionsSummary);
  }
  if (Next.isOff() && (Next.Wave != WaveMode::Keep ||
                       Next.Wmma != WmmaMode::Keep || Next.schedulesMemory() ||
                       Next.rewrites() || Next.search() != SearchMode::None))
    Next.Pair = PairMode::Safe;
  *this = Off ? offOptions() : Next;
  return Error::success();
}

std::string Options::str() const {
  if (isOff())
    return "off";
  return (Wave ? spell(WaveSpellings, *Wave) + "," : "") +
         spell(PairSpellings, Pair) + "," + spell(WmmaSpellings, Wmma) +
         spellIfNamed(MemorySpellings, Memory) +
         spellIfNamed(RewriteSpellings, Rewrite) +
         spellIfNamed(SearchSpellings, Search) + spellNumbers(*this);
}

/// Written only while the command line is parsed, before any thread starts.
static std::vector<std::string> &flagOptions() {
  static std::vector<std::string> Flags;
  return Flags;
}

void tandem::addFlagOptions(StringRef Text) {
  flagOptions().push_back(Text.str());
}

static Error applySource(Options &Result, StringRef Text, const Twine &Source) {
  if (Error E = Result.apply(Text))
    return createStringError("in " + Source + ": " + toString(std::move(E)));
  return Error::success();
}

Expected<Options> tandem::globalOptions() {
  Options Result;
  if (const char *Text = std::getenv("TANDEM_OPTIONS"))
    if (Error E = applySource(Result, Text, "TANDEM_OPTIONS"))
      return E;
  for (StringRef Text : flagOptions())
    if (Error E = applySource(Result, Text, "-tandem="))
      return E;
  return Result;
}

Expected<Options> tandem::optionsFor(const Function &F) {
  Expected<Options> Result = globalOptions();
  if (!Result)
    return Result;
  if (Error E = applySource(
          *Result, F.getFnAttribute(OptionsAttribute).getValueAsString(),
          "the options of '" + F.getName() + "'"))
    return E;
  return Result;
}

Options tandem::optionsOrOff(const Function &F) {
  return expectedToOptional(optionsFor(F)).value_or(offOptions());
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The ratio of times with its spread, whether the outputs agree, and what the
/// model had predicted.
//===----------------------------------------------------------------------===//

#include "BenchResult.h"
#include "Command.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <map>

using namespace llvm;
using namespace tandem;

/// Keeps the saved file small. The kernels that change most come first.
static constexpr size_t MostKernels = 100;
static constexpr size_t MostWarnings = 10;

/// Student's t for a two-sided interval of 95%.
static double studentT(size_t Degrees) {
  constexpr double Table[] = {12.71, 4.30, 3.18, 2.78, 2.57,
                              2.45,  2.36, 2.31, 2.26};
  return Degrees <= std::size(Table) ? Table[Degrees - 1]
                                     : 1.96 + 2.7 / Degrees;
}

static json::Array figuresOf(ArrayRef<BenchRun> Runs) {
  return json::Array(
      map_range(Runs, [](const BenchRun &Run) { return Run.Figure; }));
}

/// Each pair of runs gives one ratio, so a slow drift of the machine cancels.
static json::Object speedOf(const BenchRuns &Runs) {
  std::vector<double> Logs;
  for (auto [Stock, Tandem] : zip_equal(Runs.Stock, Runs.Tandem))
    Logs.push_back((Runs.Measure == "rate" ? -1 : 1) *
                   std::log(Tandem.Figure / Stock.Figure));
  assert(Logs.size() > 1 && "a spread needs two pairs");
  double Mean = sum_of(Logs) / Logs.size(), Squares = 0;
  for (double Each : Logs)
    Squares += (Each - Mean) * (Each - Mean);
  double Margin = studentT(Logs.size() - 1) *
                  std::sqrt(Squares / (Logs.size() - 1) / Logs.size());
  return json::Object{{"measure", Runs.Measure},
                      {"stock", figuresOf(Runs.Stock)},
                      {"tandem", figuresOf(Runs.Tandem)},
                      {"time_ratio", std::exp(Mean)},
                      {"low", std::exp(Mean - Margin)},
                      {"high", std::exp(Mean + Margin)},
                      {"verdict", Mean + Margin < 0   ? "faster"
                                  : Mean - Margin > 0 ? "slower"
                                                      : "no clear change"}};
}

namespace {
/// What differs between the runs without Tandem says nothing about it, and is
/// left out.
struct Agreement {
  const BenchRuns &Runs;
  int64_t Compared = 0, Varying = 0;
  std::string FirstDifference;

  template <typename Getter, typename Describer>
  void compare(Getter Get, Describer Describe) {
    auto Wanted = Get(Runs.Stock.front());
    auto Differs = [&](const BenchRun &Run) { return Get(Run) != Wanted; };
    if (any_of(Runs.Stock, Differs)) {
      ++Varying;
      return;
    }
    ++Compared;
    auto Odd = find_if(Runs.Tandem, Differs);
    if (Odd != Runs.Tandem.end() && FirstDifference.empty())
      FirstDifference = Describe(Wanted, Get(*Odd));
  }
};
} // namespace

static json::Object agreementOf(const BenchRuns &Runs) {
  Agreement Result{Runs};
  size_t NumLines = 0;
  for (const BenchRun &Run : concat<const BenchRun>(Runs.Stock, Runs.Tandem))
    NumLines = std::max(NumLines, Run.Lines.size());
  auto Quote = [](std::optional<StringRef> Line) {
    constexpr size_t Longest = 200;
    return Line ? ("'" + Line->take_front(Longest) + "'").str() : "no line";
  };
  for (size_t Index : seq(NumLines))
    Result.compare(
        [&](const BenchRun &Run) {
          return Index < Run.Lines.size()
                     ? std::optional<StringRef>(Run.Lines[Index])
                     : std::nullopt;
        },
        [&](auto Stock, auto Tandem) {
          return Quote(Stock) + " without Tandem, " + Quote(Tandem) +
                 " with it";
        });
  int64_t VaryingLines = Result.Varying;
  for (size_t Index : seq(Runs.FileNames.size()))
    Result.compare(
        [&](const BenchRun &Run) { return Run.Files[Index]; },
        [&](auto, auto) { return "the file " + Runs.FileNames[Index]; });
  // A named file holds the result, so equal lines cannot make up for it.
  bool IsConclusive = Result.Compared && Result.Varying == VaryingLines;
  return json::Object{{"verdict", !Result.FirstDifference.empty() ? "different"
                                  : IsConclusive ? "same"
                                                 : "inconclusive"},
                      {"compared", Result.Compared},
                      {"varying", Result.Varying},
                      {"first_difference", jsonText(Result.FirstDifference)}};
}

static json::Object predictionsOf(StringRef Log) {
  // A stack with no cache compiles each kernel in each run.
  std::map<std::string, json::Object> Kernels;
  for (StringRef Line : split(Log, '\n')) {
    std::optional<json::Value> Parsed = expectedToOptional(json::parse(Line));
    const json::Object *Record = Parsed ? Parsed->getAsObject() : nullptr;
    const json::Array *Listed = Record ? Record->getArray("kernels") : nullptr;
    if (!Listed)
      continue;
    for (const json::Value &Each : *Listed) {
      json::Object Kernel =
          Each.getAsObject() ? *Each.getAsObject() : json::Object();
      for (StringRef Key : {"stack", "chip", "used", "reason"})
        Kernel[Key] = Record->getString(Key).value_or("").str();
      std::string Text = formatv("{0}", json::Value(json::Object(Kernel)));
      Kernels.try_emplace(Text, std::move(Kernel));
    }
  }

  std::multimap<double, json::Object *> ByChange;
  int64_t NumUsed = 0, NumModelled = 0;
  double LogSum = 0;
  for (json::Object &Kernel : make_second_range(Kernels)) {
    bool IsUsed = Kernel.getString("used") == "tandem";
    double Ours = Kernel.getNumber("tandem_cycles").value_or(0),
           Host = Kernel.getNumber("host_cycles").value_or(0);
    bool IsModelled = IsUsed && Ours > 0 && Host > 0;
    double Change = IsModelled ? std::log(Ours / Host) : 0;
    NumUsed += IsUsed;
    NumModelled += IsModelled;
    LogSum += Change;
    ByChange.emplace(-std::abs(Change), &Kernel);
  }
  json::Array Listed;
  for (json::Object *Kernel : make_second_range(ByChange))
    if (Listed.size() < MostKernels)
      Listed.push_back(std::move(*Kernel));
  return json::Object{
      {"logged", int64_t(Kernels.size())},
      {"with_tandem_code", NumUsed},
      {"modelled", NumModelled},
      {"cycles_ratio",
       NumModelled ? json::Value(std::exp(LogSum / NumModelled)) : nullptr},
      {"kernels", std::move(Listed)}};
}

json::Object tandem::summarize(const BenchRuns &Runs) {
  json::Array Warnings;
  for (StringRef Warning : Runs.Warnings)
    if (Warnings.size() < MostWarnings)
      Warnings.push_back(jsonText(Warning));
  return json::Object{{"speed", speedOf(Runs)},
                      {"warnings", std::move(Warnings)},
                      {"outputs", agreementOf(Runs)},
                      {"predictions", predictionsOf(Runs.Log)}};
}

bool tandem::outputsDiffer(const json::Object &Summary) {
  return Summary.getObject("outputs")->getString("verdict") == "different";
}

static std::string rangeOf(const json::Array &Figures) {
  auto Numbers = to_vector(map_range(
      Figures, [](const json::Value &V) { return *V.getAsNumber(); }));
  return formatv("{0} to {1}", format("%.4g", *min_element(Numbers)),
                 format("%.4g", *max_element(Numbers)));
}

void tandem::printSummary(const json::Object &Summary, raw_ostream &Out) {
  const json::Object &Speed = *Summary.getObject("speed"),
                     &Outputs = *Summary.getObject("outputs"),
                     &Predictions = *Summary.getObject("predictions");
  Out << formatv(
      "measured   {0}: {1} without Tandem, {2} with it, in {3} runs each\n",
      *Speed.getString("measure"), rangeOf(*Speed.getArray("stock")),
      rangeOf(*Speed.getArray("tandem")), Speed.getArray("stock")->size());
  Out << formatv(
      "speed      {0}: {1:F3} of the time (95% interval {2:F3} to {3:F3})\n",
      *Speed.getString("verdict"), *Speed.getNumber("time_ratio"),
      *Speed.getNumber("low"), *Speed.getNumber("high"));

  Out << "outputs    " << *Outputs.getString("verdict") << ": ";
  if (outputsDiffer(Summary))
    Out << printable(*Outputs.getString("first_difference"));
  else
    Out << *Outputs.getInteger("compared")
        << (Outputs.getInteger("compared") == 1 ? " line or file"
                                                : " lines or files")
        << " compared";
  if (int64_t Varying = *Outputs.getInteger("varying"))
    Out << "; " << Varying << " left out, as they vary without Tandem too";

  Out << "\nkernels    ";
  if (int64_t Logged = *Predictions.getInteger("logged"))
    Out << *Predictions.getInteger("with_tandem_code") << " of " << Logged
        << " got Tandem's code\n";
  else
    Out << "none was logged; for a program built with tandem cc, give --stock "
           "and the build's --log\n";
  if (std::optional<double> Ratio = Predictions.getNumber("cycles_ratio"))
    Out << formatv("predicted  {0:F3} of the cycles (model; geometric mean of "
                   "{1}, however often each runs)\n",
                   *Ratio,
                   counted(*Predictions.getInteger("modelled"), "kernel"));
  for (const json::Value &Warning : *Summary.getArray("warnings"))
    Out << "warning    " << printable(*Warning.getAsString()) << '\n';
}

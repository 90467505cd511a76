//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The result of tandem diff as text, as JSON and as data for the page.
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "KernelNames.h"
#include "KernelPlaces.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;
using namespace tandem::diff;

namespace {
struct Metric {
  StringLiteral Key;
  StringLiteral Title;
  StringLiteral Kind;
  double (*Of)(const KernelCost &);
};

// clang-format off
constexpr Metric Metrics[] = {
    {"cycles_per_work_item", "cycles per work-item", "modelled", [](const KernelCost &C) { return C.PerWorkItem; }},
    {"instructions", "instructions", "counted", [](const KernelCost &C) { return C.Static.Instructions; }},
    {"pairs", "pairs", "counted", [](const KernelCost &C) { return C.Static.Pairs; }},
    {"bank_conflicts", "bank conflicts", "modelled", [](const KernelCost &C) { return C.Static.BankConflicts; }},
    {"code_bytes", "code bytes", "counted", [](const KernelCost &C) -> double { return C.CodeBytes; }},
    {"vgprs", "VGPRs", "counted", [](const KernelCost &C) -> double { return C.Vgprs; }},
    {"scratch_bytes", "scratch bytes", "counted", [](const KernelCost &C) -> double { return C.ScratchBytes; }},
    {"occupancy", "waves per SIMD", "modelled", [](const KernelCost &C) -> double { return C.Resident.Waves; }},
};
// clang-format on

constexpr StringLiteral VerdictNames[] = {"hurt", "helped", "unchanged",
                                          "only_before", "only_after"};

struct Total {
  double Before = 0, After = 0;
  /// Of the ratios of the kernels where neither figure is zero.
  std::optional<double> GeometricMean;
};
} // namespace

static Total totalOf(const Metric &M, ArrayRef<Comparison> All) {
  Total Result;
  double LogSum = 0;
  unsigned NumRatios = 0;
  for (const Comparison &C : All) {
    if (!C.isMatched())
      continue;
    double Before = M.Of(C.Before->Cost), After = M.Of(C.After->Cost);
    Result.Before += Before;
    Result.After += After;
    if (Before > 0 && After > 0) {
      LogSum += std::log(After / Before);
      ++NumRatios;
    }
  }
  if (NumRatios)
    Result.GeometricMean = std::exp(LogSum / NumRatios);
  return Result;
}

static std::vector<std::string> placesOf(const Comparisons &All) {
  std::vector<KernelPlace> Places;
  for (const Comparison &C : All.Kernels) {
    const Side &K = C.either();
    StringRef Member = K.Member;
    if (C.File.empty() && Member.consume_front("("))
      Member.consume_back(")");
    Places.push_back({K.Name, C.File + Member.str(), K.Chip, K.ObjectNumber});
  }
  return describePlaces(Places);
}

static json::Value sideToJson(const std::optional<Side> &K) {
  if (!K)
    return nullptr;
  json::Object Result{{"chip", K->Chip},
                      {"file", jsonText(K->File)},
                      {"object", K->ObjectNumber},
                      {"wave_size", K->Cost.WaveSize},
                      {"bottleneck", describe(K->Cost.Limit)}};
  if (K->Cost.Time)
    Result["predicted_microseconds"] = K->Cost.Time->Microseconds;
  for (const Metric &M : Metrics)
    Result[M.Key] = M.Of(K->Cost);
  return Result;
}

static json::Object comparisonToJson(const Comparison &C,
                                     const Comparisons &All) {
  json::Object Result{
      {"name", jsonText(C.either().Name)},
      {"file", jsonText(C.File)},
      {"verdict", VerdictNames[int(All.verdict(C))]},
      {"ratio", C.isMatched() ? json::Value(C.ratio()) : nullptr},
      {"before", sideToJson(C.Before)},
      {"after", sideToJson(C.After)}};
  if (std::string Name = demangledName(C.either().Name); !Name.empty())
    Result["demangled"] = jsonText(Name);
  return Result;
}

static json::Object summaryToJson(const Comparisons &All) {
  json::Object Summary;
  for (auto [Index, Name] : enumerate(VerdictNames))
    Summary[Name] = All.count(Verdict(Index));
  for (const Metric &M : Metrics) {
    Total T = totalOf(M, All.Kernels);
    Summary[M.Key] = json::Object{
        {"before", T.Before}, {"after", T.After}, {"geomean", T.GeometricMean}};
  }
  return Summary;
}

void diff::printAsJson(const Comparisons &All) {
  json::Array Kernels;
  for (const Comparison &C : All.Kernels)
    Kernels.push_back(comparisonToJson(C, All));
  printJson(json::Object{{"kernels", std::move(Kernels)},
                         {"summary", summaryToJson(All)}});
}

static void writeListings(json::OStream &J, const Comparison &C) {
  for (const std::optional<Side> *K : {&C.Before, &C.After})
    J.rawValue(*K && !(*K)->Listing.empty() ? StringRef((*K)->Listing)
                                            : StringRef("null"));
}

void diff::writePageData(json::OStream &J, const Comparisons &All,
                         StringRef Before, StringRef After) {
  std::vector<std::string> Places = placesOf(All);
  J.object([&] {
    J.attribute("builds", {jsonText(Before), jsonText(After)});
    J.attribute("threshold", All.Threshold);
    J.attribute("summary", summaryToJson(All));
    J.attributeArray("metrics", [&] {
      for (const Metric &M : Metrics)
        J.value({M.Key, M.Title, M.Kind});
    });
    J.attributeArray("kernels", [&] {
      for (auto [C, Place] : zip_equal(All.Kernels, Places)) {
        json::Object Kernel = comparisonToJson(C, All);
        Kernel["place"] = jsonText(Place);
        J.value(std::move(Kernel));
      }
    });
    J.attributeArray("listings", [&] {
      for (const Comparison &C : All.Kernels)
        J.array([&] { writeListings(J, C); });
    });
  });
}

static std::string change(unsigned Before, unsigned After) {
  return Before == After ? formatv("{0}", Before).str()
                         : formatv("{0} > {1}", Before, After).str();
}

static void printGroup(StringRef Title, Verdict V, const Comparisons &All,
                       ArrayRef<std::string> Places) {
  std::vector<const Comparison *> Group;
  for (const Comparison &C : All.Kernels)
    if (All.verdict(C) == V)
      Group.push_back(&C);
  if (Group.empty())
    return;
  // The largest change first.
  sort(Group, [](const Comparison *A, const Comparison *B) {
    return std::pair(-A->sizeOfChange(), A) < std::pair(-B->sizeOfChange(), B);
  });
  constexpr const char *Row = "  {0,7} {1,9} {2,9} {3,8} {4,10} {5,14}  ";
  outs() << Title << ":\n";
  if (Group.front()->isMatched())
    outs() << formatv(Row, "change", "before", "after", "wave", "VGPRs",
                      "pairs")
           << "kernel\n";
  for (const Comparison *C : Group) {
    if (C->isMatched()) {
      const KernelCost &A = C->Before->Cost, &B = C->After->Cost;
      outs() << formatv(
          Row,
          formatv("{0}{1:P1}", C->ratio() > 1 ? "+" : "", C->ratio() - 1).str(),
          figure(A.PerWorkItem), figure(B.PerWorkItem),
          change(A.WaveSize, B.WaveSize), change(A.Vgprs, B.Vgprs),
          change(A.Static.Pairs, B.Static.Pairs));
    } else {
      outs() << "  ";
    }
    StringRef Place = Places[C - All.Kernels.data()];
    outs() << printable(C->either().Name) << " (" << C->either().Chip
           << (Place.empty() ? "" : ", ") << printable(Place) << ")\n";
  }
  outs() << '\n';
}

void diff::printAsText(const Comparisons &All) {
  std::vector<std::string> Places = placesOf(All);
  printGroup("Helped", Verdict::Helped, All, Places);
  printGroup("Hurt", Verdict::Hurt, All, Places);
  printGroup("Only before", Verdict::OnlyBefore, All, Places);
  printGroup("Only after", Verdict::OnlyAfter, All, Places);
  constexpr const char *Row = "{0,-22} {1,12} {2,12} {3,15}  {4}\n";
  outs() << formatv(Row, "Total", "before", "after", "geometric mean", "kind");
  for (const Metric &M : Metrics) {
    Total T = totalOf(M, All.Kernels);
    auto Show = [](double Sum) {
      return Sum == std::floor(Sum) ? formatv("{0:F0}", Sum).str()
                                    : figure(Sum);
    };
    outs() << formatv(
        Row, M.Title, Show(T.Before), Show(T.After),
        T.GeometricMean ? formatv("{0:F3}", *T.GeometricMean).str() : "-",
        M.Kind);
  }
  outs() << formatv("\n{0} helped, {1} hurt, {2} unchanged, by modelled cycles "
                    "per work-item\n",
                    All.count(Verdict::Helped), All.count(Verdict::Hurt),
                    All.count(Verdict::Unchanged));
}

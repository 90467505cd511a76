//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem report: cost and bottleneck per kernel and loop.
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "KernelNames.h"
#include "KernelPlaces.h"
#include "Page.h"
#include "Progress.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <set>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runReport();

static Command Report(
    "report", "Show the cost and bottleneck of each kernel and loop",
    "Cycles come from a model of one SIMD, not from a GPU. Cycles per "
    "work-item can be compared between builds and wave sizes. With --grid, it "
    "predicts the time of a launch. Sizes given with --arg settle trip counts "
    "and strides; the report states what else it assumes. "
    "Compile with -g to see source lines.\n\n"
    "Example: tandem report kernels.hsaco --html=report.html",
    runReport);
static cl::list<std::string> Files(cl::Positional, cl::OneOrMore,
                                   cl::desc("FILE..."), cl::sub(Report));
static HtmlFlag
    Html(Report, "Write one self-contained page, with the annotated assembly "
                 "and a pipeline timeline, in place of the text");
static cl::opt<std::string>
    Filter("kernel", cl::value_desc("name"), cl::sub(Report),
           cl::desc("Show only this kernel or device function"));
static cl::opt<bool> AllFunctions("all", cl::sub(Report),
                                  cl::desc("Show device functions too"));
static cl::opt<bool>
    WithListing("listing", cl::sub(Report),
                cl::desc("With --json, list each instruction with its cycles"));
static InputFlags Input(Report);
static CostFlags Assumed(Report);
static JsonFlag Json(Report);

std::vector<const DecodedFunction *>
tandem::entryPoints(const CodeObject &Object) {
  bool HasKernel = any_of(Object.Functions, [](const DecodedFunction &F) {
    return F.Kernel.has_value();
  });
  std::vector<const DecodedFunction *> Result;
  for (const DecodedFunction &F : Object.Functions)
    if (F.Kernel || !HasKernel)
      Result.push_back(&F);
  return Result;
}

std::string tandem::figure(double Value) {
  double Size = std::abs(Value);
  int Decimals = Size >= 100 || Size == 0 ? 0
                 : Size >= 10             ? 1
                 : Size >= 1              ? 2
                                          : 3;
  std::string Text;
  raw_string_ostream(Text) << format("%.*f", Decimals, Value);
  return Text;
}

std::string tandem::loopSource(const CostedKernel &K, const LoopCost &Loop) {
  // The branch at the bottom belongs to the loop statement; the rest may have
  // been inlined from anywhere.
  auto Body =
      ArrayRef(K.Function.Insts).slice(Loop.First, Loop.Last - Loop.First + 1);
  auto Anchor =
      find_if(reverse(Body), [](const DecodedInst &I) { return I.SourceLine; });
  return Anchor == Body.rend() ? "" : sourceLocation(K.Object, *Anchor);
}

static std::vector<const DecodedFunction *> chosenIn(const CodeObject &Object) {
  if (Filter.empty() && !AllFunctions)
    return entryPoints(Object);
  std::vector<const DecodedFunction *> Result;
  for (const DecodedFunction &F : Object.Functions)
    Result.push_back(&F);
  return Result;
}

namespace {
/// Holds all output back, so that a bad file leaves none.
struct Output {
  void add(const CostedKernel &K);
  Error checkFilter() const;
  void print();
  void writePageData(json::OStream &J) const;

  /// How well the name in --kernel matches the kernels that were added.
  NameMatch Match = NameMatch::Partial;
  std::vector<std::string> Symbols, Warnings;
  /// Why one of them cannot be launched as stated, and where their loops are.
  std::string Refusal;
  std::set<uint64_t> Loops;
  std::vector<KernelPlace> Places;
  /// Each is parallel to Places, or empty if that form is not wanted.
  struct Paragraph {
    StringRef Kind;
    std::string Body;
  };
  std::vector<Paragraph> Paragraphs;
  std::vector<std::string> PageKernels;
  json::Array Kernels;
  SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Assumptions;
};
} // namespace

void Output::add(const CostedKernel &K) {
  Symbols.push_back(K.Function.Name);
  for (const LoopCost &L : K.Cost.Loops)
    Loops.insert(positionOf(K.Function.Insts[L.Header]));
  Places.push_back(
      {K.Function.Name, K.Object.Name, K.Object.Target->Name, K.ObjectNumber});
  if (!Html.empty())
    PageKernels.push_back(kernelForPage(K));
  if (Json) {
    json::Object Kernel = kernelToJson(K);
    if (WithListing)
      Kernel["listing"] = listingToJson(K);
    Kernels.push_back(std::move(Kernel));
  } else if (Html.empty()) {
    Paragraphs.push_back({K.Function.Kernel ? "kernel" : "function"});
    raw_string_ostream OS(Paragraphs.back().Body);
    printKernel(OS, K);
    Assumptions.insert_range(K.Cost.Assumptions);
  }
}

Error Output::checkFilter() const {
  if (Filter.empty() || Match == NameMatch::Whole)
    return Error::success();
  if (Symbols.empty())
    return createStringError("no kernel or function is named '" + Filter + "'");
  return selectKernel(Filter, to_vector_of<StringRef>(Symbols)).takeError();
}

void Output::print() {
  if (Json) {
    printJson(json::Object{{"kernels", std::move(Kernels)}});
  } else if (Html.empty()) {
    for (auto [Text, Place, Where] :
         zip_equal(Paragraphs, Places, describePlaces(Places)))
      outs() << Text.Kind << ' ' << printable(Place.Kernel) << " ("
             << Place.Chip << ", " << printable(Where) << ")\n"
             << Text.Body;
    outs() << counted(Symbols.size(), "kernel")
           << ". Cycles are modelled, not measured.\n";
    for (StringRef Sentence : Assumptions)
      outs() << "  " << printable(Sentence) << '\n';
  }
}

void Output::writePageData(json::OStream &J) const {
  J.array([&] {
    for (auto [Kernel, Where] :
         zip_equal(PageKernels, describePlaces(Places))) {
      J.objectBegin();
      J.attribute("place", jsonText(Where));
      J.attributeBegin("kernel");
      J.rawValue(Kernel);
      J.attributeEnd();
      J.objectEnd();
    }
  });
}

/// A whole name selects all its overloads, and hides partial matches.
static Error addFile(StringRef Path, const ReadOptions &Reading,
                     const CostOptions &Costing, Output &Result,
                     function_ref<void()> StartKernel) {
  ObjectNumbers Numbers;
  return forEachCodeObject(Path, Reading, [&](CodeObject Object) {
    unsigned Number = Numbers.next(Object);
    CostAnalysis Analysis(Object, Costing);
    for (const DecodedFunction *F : chosenIn(Object)) {
      NameMatch Match =
          Filter.empty() ? NameMatch::Whole : matchKernelName(Filter, F->Name);
      if (Match > Result.Match)
        Result = Output{Match};
      if (Match != Result.Match)
        continue;
      if (Error E = checkLaunch(Object, *F, Costing)) {
        // A better match of the name may still come.
        Result.Symbols.push_back(F->Name);
        Result.Refusal = toString(std::move(E));
        continue;
      }
      StartKernel();
      CostedKernel K{Object, *F, Analysis.cost(*F), Number};
      K.Advised = adviseOn(Object, *F, K.Cost);
      Result.add(K);
      Result.Warnings.push_back(launchWarning(*F, Costing));
    }
    return Error::success();
  });
}

static Error addFiles(const ReadOptions &Reading, const CostOptions &Costing,
                      Output &Result) {
  Progress Meter;
  for (size_t Index : seq(Files.size()))
    if (Error E = addFile(Files[Index], Reading, Costing, Result, [&] {
          Meter.showFile(Index, Files.size(), "kernel", Result.Places.size());
        }))
      return E;
  return Error::success();
}

static Expected<Outcome> runReport() {
  Expected<ReadOptions> Reading = Input.options();
  if (!Reading)
    return Reading.takeError();
  Expected<CostOptions> Costing = Assumed.options();
  if (!Costing)
    return Costing.takeError();
  if (WithListing && !Json)
    return createStringError("--listing needs --json");
  Reading->SourceLines = true;
  Costing->Annotate = true;

  Output Result;
  OutputFiles Disk;
  std::vector<OutputFile> Pages;
  if (Error E = Html.files(Page::Report,
                           [&](json::OStream &J) { Result.writePageData(J); })
                    .moveInto(Pages))
    return E;
  for (StringRef Path : Files)
    Disk.addInput(Path);
  if (Error E = Disk.check(Pages))
    return E;
  if (Error E = addFiles(*Reading, *Costing, Result))
    return E;
  if (Error E = Result.checkFilter())
    return E;
  if (!Result.Refusal.empty())
    return createStringError(Result.Refusal);
  for (uint64_t Position : make_first_range(Costing->LoopTrips))
    if (!Result.Loops.count(Position))
      return createStringError(formatv(
          "--loop: the report lists no loop at line {0} or address {0:x}",
          Position));
  if (Error E = Disk.write(Pages))
    return E;
  Assumed.warn(Result.Warnings);
  Result.print();
  return Outcome::Fine;
}

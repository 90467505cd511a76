//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem diff: helped and hurt kernels between two files or folders.
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "KernelNames.h"
#include "KernelPlaces.h"
#include "Page.h"
#include "Progress.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"
#include <cmath>
#include <set>

using namespace llvm;
using namespace tandem;
using namespace tandem::diff;

static Expected<Outcome> runDiff();

static Command Diff(
    "diff", "List the kernels that one build helps or hurts against another",
    "BEFORE and AFTER are two files or two folders. Files are matched by their "
    "path in the folder, with or without the extension, and kernels by name. A "
    "kernel is helped or hurt when its modelled cycles per work-item change by "
    "more than the threshold.\n\n"
    "Exit status: 0 no kernel is helped, hurt or on one side only, 1 some are, "
    "2 a file could not be read.\n\n"
    "Example: tandem diff build-stock/ build-tandem/ --html=diff.html",
    runDiff);
static cl::opt<std::string> BeforePath(cl::Positional, cl::Required,
                                       cl::desc("BEFORE"), cl::sub(Diff));
static cl::opt<std::string> AfterPath(cl::Positional, cl::Required,
                                      cl::desc("AFTER"), cl::sub(Diff));
static cl::opt<std::string>
    Filter("kernel", cl::value_desc("name"), cl::sub(Diff),
           cl::desc("Compare only the kernels with this name"));
static cl::opt<double>
    Threshold("threshold", cl::init(0.5), cl::value_desc("percent"),
              cl::sub(Diff),
              cl::desc("Smaller changes count as none (default 0.5)"));
static HtmlFlag Html(Diff,
                     "Write one self-contained page, with a plot and each "
                     "kernel's code side by side, in place of the text");
static cl::opt<unsigned>
    CodeLimit("code-limit", cl::init(200000), cl::value_desc("instructions"),
              cl::sub(Diff),
              cl::desc("The page holds this much code, of hurt kernels and "
                       "those that changed most (default 200000)"));
static InputFlags Input(Diff);
static CostFlags Assumed(Diff);
static JsonFlag Json(Diff);

double Comparison::ratio() const {
  return isMatched() && Before->Cost.PerWorkItem > 0
             ? After->Cost.PerWorkItem / Before->Cost.PerWorkItem
             : 1;
}

double Comparison::sizeOfChange() const { return std::abs(std::log(ratio())); }

Verdict Comparisons::verdict(const Comparison &C) const {
  if (!C.isMatched())
    return C.Before ? Verdict::OnlyBefore : Verdict::OnlyAfter;
  if (std::abs(C.ratio() - 1) * 100 <= Threshold)
    return Verdict::Unchanged;
  return C.ratio() < 1 ? Verdict::Helped : Verdict::Hurt;
}

size_t Comparisons::count(Verdict V) const {
  return count_if(Kernels,
                  [&](const Comparison &C) { return verdict(C) == V; });
}

static Side costSide(const CodeObject &Object, const DecodedFunction &F,
                     CostAnalysis &Analysis, const CostOptions &Costing) {
  Side K = {F.Name, Object.Target->Name, Object.Name};
  // A better match of the name in --kernel may still come.
  if (Error E = checkLaunch(Object, F, Costing)) {
    K.Refusal = toString(std::move(E));
    return K;
  }
  CostedKernel Costed{Object, F, Analysis.cost(F)};
  // This page has no timeline, and the listing stands in for the instructions.
  Costed.Cost.Pipeline = {};
  if (!Html.empty())
    K.Listing = kernelForPage(Costed);
  Costed.Cost.Insts = std::vector<InstCost>();
  K.Cost = std::move(Costed.Cost);
  K.Warning = launchWarning(F, Costing);
  for (const LoopCost &L : K.Cost.Loops)
    if (L.TripsFrom == TripSource::User)
      K.StatedLoops.push_back(positionOf(F.Insts[L.Header]));
  return K;
}

static Expected<std::vector<Side>> costFile(StringRef Path,
                                            const ReadOptions &Reading,
                                            const CostOptions &Costing,
                                            function_ref<void()> StartKernel) {
  std::vector<Side> Kernels;
  if (Path.empty())
    return Kernels;
  ObjectNumbers Numbers;
  auto AddObject = [&](CodeObject Object) -> Error {
    unsigned Number = Numbers.next(Object);
    StringRef Member = StringRef(Object.Name).substr(fileBeingRead().size());
    std::vector<const DecodedFunction *> Entries = entryPoints(Object);
    uint64_t Neighbours = 0;
    for (const DecodedFunction *F : Entries)
      Neighbours += xxh3_64bits(F->Name);
    CostAnalysis Analysis(Object, Costing);
    for (const DecodedFunction *F : Entries) {
      if (!Filter.empty() &&
          matchKernelName(Filter, F->Name) == NameMatch::None)
        continue;
      StartKernel();
      Side &K = Kernels.emplace_back(costSide(Object, *F, Analysis, Costing));
      K.Member = Member;
      K.ObjectNumber = Number;
      K.Neighbours = Neighbours;
    }
    return Error::success();
  };
  if (Error E = forEachCodeObject(Path, Reading, AddObject))
    return E;
  return Kernels;
}

/// A whole name in --kernel hides the kernels that it matches only in part.
static void dropPartialMatches(std::vector<Comparison> &All) {
  auto IsWhole = [](const Comparison &C) {
    return matchKernelName(Filter, C.either().Name) == NameMatch::Whole;
  };
  if (!Filter.empty() && any_of(All, IsWhole))
    erase_if(All, std::not_fn(IsWhole));
}

/// Keeps code as far as --code-limit allows: that of hurt kernels, and then of
/// those that changed most. The page opens on the largest change, so that one
/// keeps its code whatever its size.
static void limitListings(Comparisons &All) {
  std::vector<Comparison *> Listed;
  for (Comparison &C : All.Kernels)
    if (!C.either().Listing.empty())
      Listed.push_back(&C);
  if (Listed.empty())
    return;
  auto Change = [](const Comparison *C) {
    return std::pair(C->sizeOfChange(), C->isMatched());
  };
  const Comparison *Largest = *max_element(
      Listed, [&](auto *A, auto *B) { return Change(A) < Change(B); });
  auto Rank = [&](const Comparison *C) {
    return std::tuple(C == Largest, All.verdict(*C) == Verdict::Hurt,
                      Change(C));
  };
  // Equals stay in their order.
  sort(Listed, [&](const Comparison *A, const Comparison *B) {
    return std::pair(Rank(A), B) > std::pair(Rank(B), A);
  });
  double Kept = 0;
  for (Comparison *C : Listed) {
    double Size = (C->Before ? C->Before->Cost.Static.Instructions : 0) +
                  (C->After ? C->After->Cost.Static.Instructions : 0);
    if (C == Largest || Kept + Size <= CodeLimit) {
      Kept += Size;
      continue;
    }
    // Unlike clear(), a swap frees the memory.
    for (std::optional<Side> *K : {&C->Before, &C->After})
      if (*K)
        std::string().swap((*K)->Listing);
  }
}

static Expected<std::vector<FilePair>> filesToCompare() {
  for (StringRef Path : {StringRef(BeforePath), StringRef(AfterPath)})
    if (std::error_code Code =
            sys::fs::access(Path, sys::fs::AccessMode::Exist);
        Code && Path != "-")
      return createStringError(Path + ": " + Code.message());
  bool AreFolders = sys::fs::is_directory(BeforePath);
  if (AreFolders != sys::fs::is_directory(AfterPath))
    return createStringError("give two files or two folders, not one of each");
  if (AreFolders)
    return matchFiles(BeforePath, AfterPath);
  return std::vector<FilePair>{{"", BeforePath, AfterPath}};
}

static Error compare(ArrayRef<FilePair> Files, const ReadOptions &Reading,
                     const CostOptions &Costing, Comparisons &All) {
  Progress Meter;
  size_t FileIndex = 0, NumKernels = 0;
  auto Cost = [&](StringRef Path) {
    return costFile(Path, Reading, Costing, [&, Index = FileIndex++] {
      Meter.showFile(Index, 2 * Files.size(), "kernel", NumKernels++);
    });
  };
  for (const FilePair &Pair : Files) {
    std::vector<Side> Before, After;
    if (Error E = Cost(Pair.Before).moveInto(Before))
      return E;
    if (Error E = Cost(Pair.After).moveInto(After))
      return E;
    matchKernels(Pair.Label, std::move(Before), std::move(After), All.Kernels);
    // After each file, so that the code of a whole build is never in memory.
    if (!Html.empty()) {
      dropPartialMatches(All.Kernels);
      limitListings(All);
    }
  }
  dropPartialMatches(All.Kernels);
  if (none_of(All.Kernels, [](const Comparison &C) { return C.isMatched(); }))
    return createStringError(
        BeforePath + " and " + AfterPath + " have no gfx11 kernel" +
        (Filter.empty() ? "" : " named " + Filter) + " in common");
  return Error::success();
}

/// Refuses flags that do not fit the kernels, and returns warnings of those
/// that would make a comparison unfair.
static Expected<std::vector<std::string>>
checkFlags(ArrayRef<Comparison> All, const CostOptions &Costing) {
  std::vector<std::string> Warnings;
  std::set<uint64_t> Loops;
  for (const Comparison &C : All) {
    for (const std::optional<Side> *K : {&C.Before, &C.After}) {
      if (!*K)
        continue;
      if (!(*K)->Refusal.empty())
        return createStringError((*K)->Refusal);
      Warnings.push_back((*K)->Warning);
      Loops.insert((*K)->StatedLoops.begin(), (*K)->StatedLoops.end());
    }
    if (C.isMatched() &&
        C.Before->StatedLoops.size() != C.After->StatedLoops.size())
      Warnings.push_back(formatv(
          "--loop names {0} of {1} before and {2} after; give each build's "
          "position",
          counted(C.Before->StatedLoops.size(), "loop"), C.Before->Name,
          C.After->StatedLoops.size()));
  }
  for (uint64_t Position : make_first_range(Costing.LoopTrips))
    if (!Loops.count(Position))
      return createStringError(formatv(
          "--loop: neither side has a loop at line {0} or address {0:x}",
          Position));
  return Warnings;
}

static Expected<Outcome> runDiff() {
  Expected<ReadOptions> Reading = Input.options();
  if (!Reading)
    return Reading.takeError();
  Expected<CostOptions> Costing = Assumed.options();
  if (!Costing)
    return Costing.takeError();
  if (!(Threshold >= 0))
    return createStringError("--threshold must not be negative");
  if (CodeLimit.getNumOccurrences() && Html.empty())
    return createStringError("--code-limit needs --html");
  // A build folder holds host code too.
  Reading->AllowNoCode = sys::fs::is_directory(BeforePath);
  Reading->SourceLines = Costing->Annotate = !Html.empty();

  Comparisons All{{}, Threshold};
  std::vector<OutputFile> Pages;
  if (Error E = Html.files(Page::Diff,
                           [&](json::OStream &J) {
                             writePageData(J, All, BeforePath, AfterPath);
                           })
                    .moveInto(Pages))
    return E;
  Expected<std::vector<FilePair>> Files = filesToCompare();
  if (!Files)
    return Files.takeError();
  OutputFiles Disk;
  for (const FilePair &Pair : *Files)
    for (StringRef Path : {StringRef(Pair.Before), StringRef(Pair.After)})
      if (!Path.empty())
        Disk.addInput(Path);
  if (Error E = Disk.check(Pages))
    return E;
  if (Error E = compare(*Files, *Reading, *Costing, All))
    return E;
  Expected<std::vector<std::string>> Warnings =
      checkFlags(All.Kernels, *Costing);
  if (!Warnings)
    return Warnings.takeError();
  if (Error E = Disk.write(Pages))
    return E;
  Assumed.warn(*Warnings);
  if (Json)
    printAsJson(All);
  else if (Html.empty())
    printAsText(All);
  return All.count(Verdict::Unchanged) == All.Kernels.size()
             ? Outcome::Fine
             : Outcome::Findings;
}

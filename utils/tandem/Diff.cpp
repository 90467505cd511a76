//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem diff: helped and hurt kernels between two files or folders.
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "Report.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <chrono>
#include <cmath>
#include <map>
#include <set>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runDiff();

static Command Diff(
    "diff", "List the kernels that one build helps or hurts against another",
    "BEFORE and AFTER are two files or two folders. Files are matched by their "
    "path in the folder, with or without the extension, and kernels by name. A "
    "kernel is helped or hurt when its modelled cycles per work-item change by "
    "more than the threshold. Long runs print their progress to standard "
    "error.\n\n"
    "Exit status: 0 no kernel is helped, hurt or on one side only, 1 some are, "
    "2 a file could not be read.\n\n"
    "Example: tandem diff build-stock/ build-tandem/",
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
static InputFlags Input(Diff);
static CostFlags Assumed(Diff);
static JsonFlag Json(Diff);

namespace {
struct Metric {
  StringLiteral Key;
  StringLiteral Title;
  double (*Of)(const KernelCost &);
};

// clang-format off
constexpr Metric Metrics[] = {
    {"cycles_per_work_item", "cycles per work-item", [](const KernelCost &C) { return C.PerWorkItem; }},
    {"instructions", "instructions", [](const KernelCost &C) { return C.Static.Instructions; }},
    {"pairs", "pairs", [](const KernelCost &C) { return C.Static.Pairs; }},
    {"bank_conflicts", "bank conflicts", [](const KernelCost &C) { return C.Static.BankConflicts; }},
    {"code_bytes", "code bytes", [](const KernelCost &C) -> double { return C.CodeBytes; }},
    {"vgprs", "VGPRs", [](const KernelCost &C) -> double { return C.Vgprs; }},
    {"scratch_bytes", "scratch bytes", [](const KernelCost &C) -> double { return C.ScratchBytes; }},
    {"occupancy", "waves per SIMD", [](const KernelCost &C) -> double { return C.Resident.Waves; }},
};
// clang-format on

struct Side {
  std::string Name;
  StringRef Chip;
  KernelCost Cost;
  /// Why it cannot be costed as stated, or could not run so.
  std::string Refusal, Warning;
  /// The positions in --loop that are loops of this kernel.
  std::vector<uint64_t> StatedLoops;
};

enum class Verdict { Hurt, Helped, Unchanged, OnlyBefore, OnlyAfter };
constexpr StringLiteral VerdictNames[] = {"hurt", "helped", "unchanged",
                                          "only_before", "only_after"};

struct Comparison {
  /// The path within the folders; empty for two files.
  std::string File;
  std::optional<Side> Before, After;

  const Side &either() const { return Before ? *Before : *After; }
  bool isMatched() const { return Before && After; }
  double ratio() const {
    return isMatched() && Before->Cost.PerWorkItem > 0
               ? After->Cost.PerWorkItem / Before->Cost.PerWorkItem
               : 1;
  }
  Verdict verdict() const {
    if (!isMatched())
      return Before ? Verdict::OnlyBefore : Verdict::OnlyAfter;
    if (std::abs(ratio() - 1) * 100 <= Threshold)
      return Verdict::Unchanged;
    return ratio() < 1 ? Verdict::Helped : Verdict::Hurt;
  }
};

struct Total {
  double Before = 0, After = 0;
  /// Of the ratios of the kernels where neither figure is zero.
  std::optional<double> GeometricMean;
};

/// An empty path stands for a file that one side lacks.
struct FilePair {
  std::string Label, Before, After;
};

class Progress {
public:
  explicit Progress(size_t NumFiles) : NumFiles(NumFiles) {}
  void finishFile() { ++FilesDone; }
  void finishKernel() {
    ++KernelsDone;
    if (Clock::now() - Last < std::chrono::seconds(2))
      return;
    Last = Clock::now();
    errs() << formatv("tandem: {0} of {1} files read, {2} costed\n", FilesDone,
                      NumFiles, counted(KernelsDone, "kernel"));
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Last = Clock::now();
  size_t NumFiles, FilesDone = 0, KernelsDone = 0;
};
} // namespace

static bool mayHoldCode(StringRef Path) {
  file_magic Magic;
  return Path.ends_with(".s") ||
         is_contained({".o", ".co", ".hsaco"}, sys::path::extension(Path)) ||
         (!identify_magic(Path, Magic) &&
          is_contained({file_magic::elf_relocatable, file_magic::elf_executable,
                        file_magic::elf_shared_object, file_magic::archive,
                        file_magic::offload_bundle, file_magic::offload_binary,
                        file_magic::offload_bundle_compressed},
                       Magic));
}

/// Paths relative to \p Folder.
static Expected<std::set<std::string>> listFiles(StringRef Folder) {
  std::set<std::string> Paths;
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           It(Folder, Code, /*follow_symlinks=*/false),
       End;
       It != End && !Code; It.increment(Code))
    if (sys::fs::is_regular_file(It->path()) && mayHoldCode(It->path()))
      Paths.insert(
          StringRef(It->path()).drop_front(Folder.size()).ltrim('/').str());
  if (Code)
    return createStringError(Folder + ": " + Code.message());
  return Paths;
}

static std::string stemOf(StringRef Path) {
  return Path.drop_back(sys::path::extension(Path).size()).str();
}

static Expected<std::vector<FilePair>> pairFolders() {
  std::set<std::string> Before, After;
  if (Error E = listFiles(BeforePath).moveInto(Before))
    return E;
  if (Error E = listFiles(AfterPath).moveInto(After))
    return E;
  auto In = [](StringRef Folder, StringRef Path) {
    return (Folder.rtrim('/') + "/" + Path).str();
  };
  std::multimap<std::string, std::string> SpareByStem;
  for (const std::string &Path : After)
    if (!Before.count(Path))
      SpareByStem.emplace(stemOf(Path), Path);
  std::vector<FilePair> Pairs;
  for (const std::string &Path : Before) {
    FilePair &Pair = Pairs.emplace_back(FilePair{Path, In(BeforePath, Path)});
    if (After.count(Path)) {
      Pair.After = In(AfterPath, Path);
    } else if (auto It = SpareByStem.find(stemOf(Path));
               It != SpareByStem.end()) {
      Pair.After = In(AfterPath, It->second);
      SpareByStem.erase(It);
    }
  }
  for (const std::string &Path : make_second_range(SpareByStem))
    Pairs.push_back({Path, "", In(AfterPath, Path)});
  return Pairs;
}

static Side costSide(const CodeObject &Object, const DecodedFunction &F,
                     CostAnalysis &Analysis, const CostOptions &Costing) {
  Side K = {F.Name, Object.Target->Name};
  // A better match of the name in --kernel may still come.
  if (Error E = checkLaunch(Object, F, Costing)) {
    K.Refusal = toString(std::move(E));
    return K;
  }
  K.Cost = Analysis.cost(F);
  K.Warning = launchWarning(F, Costing);
  for (const LoopCost &L : K.Cost.Loops)
    if (L.TripsFrom == TripSource::User)
      K.StatedLoops.push_back(positionOf(F.Insts[L.Header]));
  return K;
}

static Expected<std::vector<Side>> costFile(StringRef Path,
                                            const ReadOptions &Reading,
                                            const CostOptions &Costing,
                                            Progress &Meter) {
  std::vector<Side> Kernels;
  if (!Path.empty())
    if (Error E =
            forEachCodeObject(Path, Reading, [&](CodeObject Object) -> Error {
              CostAnalysis Analysis(Object, Costing);
              for (const DecodedFunction *F : entryPoints(Object)) {
                if (!Filter.empty() &&
                    matchKernelName(Filter, F->Name) == NameMatch::None)
                  continue;
                Kernels.push_back(costSide(Object, *F, Analysis, Costing));
                Meter.finishKernel();
              }
              return Error::success();
            }))
      return E;
  Meter.finishFile();
  return Kernels;
}

/// Two builds for one chip each are compared even if the chips differ.
static void match(StringRef File, std::vector<Side> Before,
                  std::vector<Side> After, std::vector<Comparison> &Result) {
  auto HasOneChip = [](ArrayRef<Side> Kernels) {
    return all_of(Kernels,
                  [&](const Side &K) { return K.Chip == Kernels[0].Chip; });
  };
  bool IgnoreChip = HasOneChip(Before) && HasOneChip(After);
  auto KeyOf = [&](const Side &K) {
    return std::pair(K.Name, IgnoreChip ? "" : K.Chip);
  };
  std::multimap<std::pair<std::string, StringRef>, Side *> Unmatched;
  for (Side &K : After)
    Unmatched.emplace(KeyOf(K), &K);
  for (Side &K : Before) {
    Comparison &C = Result.emplace_back(Comparison{File.str()});
    if (auto [It, End] = Unmatched.equal_range(KeyOf(K)); It != End) {
      C.After = std::move(*It->second);
      Unmatched.erase(It);
    }
    C.Before = std::move(K);
  }
  for (Side *K : make_second_range(Unmatched))
    Result.push_back({File.str(), std::nullopt, std::move(*K)});
}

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

static int64_t countOf(Verdict V, ArrayRef<Comparison> All) {
  return count_if(All, [&](const Comparison &C) { return C.verdict() == V; });
}

static json::Value sideToJson(const std::optional<Side> &K) {
  if (!K)
    return nullptr;
  json::Object Result{{"chip", K->Chip},
                      {"wave_size", K->Cost.WaveSize},
                      {"bottleneck", describe(K->Cost.Limit)}};
  if (K->Cost.Time)
    Result["predicted_microseconds"] = K->Cost.Time->Microseconds;
  for (const Metric &M : Metrics)
    Result[M.Key] = M.Of(K->Cost);
  return Result;
}

static void printAsJson(ArrayRef<Comparison> All) {
  json::Array Kernels;
  for (const Comparison &C : All)
    Kernels.push_back(json::Object{
        {"name", jsonText(C.either().Name)},
        {"file", jsonText(C.File)},
        {"verdict", VerdictNames[int(C.verdict())]},
        {"ratio", C.isMatched() ? json::Value(C.ratio()) : nullptr},
        {"before", sideToJson(C.Before)},
        {"after", sideToJson(C.After)}});
  json::Object Summary;
  for (auto [Index, Name] : enumerate(VerdictNames))
    Summary[Name] = countOf(Verdict(Index), All);
  for (const Metric &M : Metrics) {
    Total T = totalOf(M, All);
    Summary[M.Key] = json::Object{
        {"before", T.Before}, {"after", T.After}, {"geomean", T.GeometricMean}};
  }
  printJson(json::Object{{"kernels", std::move(Kernels)},
                         {"summary", std::move(Summary)}});
}

static std::string change(unsigned Before, unsigned After) {
  return Before == After ? formatv("{0}", Before).str()
                         : formatv("{0} > {1}", Before, After).str();
}

static void printGroup(StringRef Title, Verdict V, ArrayRef<Comparison> All) {
  std::vector<const Comparison *> Group;
  for (const Comparison &C : All)
    if (C.verdict() == V)
      Group.push_back(&C);
  if (Group.empty())
    return;
  // The largest change first.
  sort(Group, [](const Comparison *A, const Comparison *B) {
    return std::pair(-std::abs(std::log(A->ratio())), A) <
           std::pair(-std::abs(std::log(B->ratio())), B);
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
    outs() << printable(C->either().Name) << " (" << C->either().Chip
           << (C->File.empty() ? "" : ", ") << printable(C->File) << ")\n";
  }
  outs() << '\n';
}

static void printAsText(ArrayRef<Comparison> All) {
  printGroup("Helped", Verdict::Helped, All);
  printGroup("Hurt", Verdict::Hurt, All);
  printGroup("Only before", Verdict::OnlyBefore, All);
  printGroup("Only after", Verdict::OnlyAfter, All);
  constexpr const char *Row = "{0,-22} {1,12} {2,12} {3,15}\n";
  outs() << formatv(Row, "Total", "before", "after", "geometric mean");
  for (const Metric &M : Metrics) {
    Total T = totalOf(M, All);
    auto Show = [](double Sum) {
      return Sum == std::floor(Sum) ? formatv("{0:F0}", Sum).str()
                                    : figure(Sum);
    };
    outs() << formatv(
        Row, M.Title, Show(T.Before), Show(T.After),
        T.GeometricMean ? formatv("{0:F3}", *T.GeometricMean).str() : "-");
  }
  outs() << formatv("\n{0} helped, {1} hurt, {2} unchanged, by modelled cycles "
                    "per work-item\n",
                    countOf(Verdict::Helped, All), countOf(Verdict::Hurt, All),
                    countOf(Verdict::Unchanged, All));
}

static Expected<std::vector<Comparison>> compare(ReadOptions Reading,
                                                 const CostOptions &Costing) {
  for (StringRef Path : {StringRef(BeforePath), StringRef(AfterPath)})
    if (std::error_code Code =
            sys::fs::access(Path, sys::fs::AccessMode::Exist);
        Code && Path != "-")
      return createStringError(Path + ": " + Code.message());
  bool AreFolders = sys::fs::is_directory(BeforePath);
  if (AreFolders != sys::fs::is_directory(AfterPath))
    return createStringError("give two files or two folders, not one of each");
  std::vector<FilePair> Files = {{"", BeforePath, AfterPath}};
  if (AreFolders)
    if (Error E = pairFolders().moveInto(Files))
      return E;
  // A build folder holds host code too.
  Reading.AllowNoCode = AreFolders;

  std::vector<Comparison> All;
  Progress Meter(2 * Files.size());
  for (const FilePair &Pair : Files) {
    std::vector<Side> Before, After;
    if (Error E =
            costFile(Pair.Before, Reading, Costing, Meter).moveInto(Before))
      return E;
    if (Error E = costFile(Pair.After, Reading, Costing, Meter).moveInto(After))
      return E;
    match(Pair.Label, std::move(Before), std::move(After), All);
  }
  // A whole name hides the kernels that it matches only in part.
  auto IsWhole = [](const Comparison &C) {
    return matchKernelName(Filter, C.either().Name) == NameMatch::Whole;
  };
  if (!Filter.empty() && any_of(All, IsWhole))
    erase_if(All, std::not_fn(IsWhole));
  if (none_of(All, [](const Comparison &C) { return C.isMatched(); }))
    return createStringError(
        BeforePath + " and " + AfterPath + " have no gfx11 kernel" +
        (Filter.empty() ? "" : " named " + Filter) + " in common");
  return All;
}

/// Refuses flags that do not fit the kernels, and warns of those that would
/// make a comparison unfair.
static Error checkFlags(ArrayRef<Comparison> All, const CostOptions &Costing) {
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
  Assumed.warn(Warnings);
  return Error::success();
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
  Expected<std::vector<Comparison>> All = compare(*Reading, *Costing);
  if (!All)
    return All.takeError();
  if (Error E = checkFlags(*All, *Costing))
    return E;
  if (Json)
    printAsJson(*All);
  else
    printAsText(*All);
  return countOf(Verdict::Unchanged, *All) == int64_t(All->size())
             ? Outcome::Fine
             : Outcome::Findings;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem equiv: runs two builds on the same inputs and compares memory.
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "Progress.h"
#include "RunSupport.h"
#include "tandem/Equiv/Equivalence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> equiv();

static Command Equiv(
    "equiv", "Run two builds on the same inputs and compare memory",
    "A and B are two files, or two folders whose files are matched by name.\n"
    "Launches and inputs are generated. The exit status is 1 if a kernel\n"
    "differs. An inconclusive kernel does so only under --strict.\n",
    equiv);
static cl::opt<std::string> PathA(cl::Positional, cl::Required, cl::sub(Equiv),
                                  cl::desc("A"));
static cl::opt<std::string> PathB(cl::Positional, cl::Required, cl::sub(Equiv),
                                  cl::desc("B"));
static cl::list<std::string> Names("kernel", cl::sub(Equiv),
                                   cl::value_desc("name"),
                                   cl::desc("Compare only these kernels"));
static cl::opt<uint64_t> Seed("seed", cl::sub(Equiv), cl::init(1),
                              cl::value_desc("n"),
                              cl::desc("The seed of the inputs (default 1)"));
static cl::opt<unsigned>
    Effort("effort", cl::sub(Equiv), cl::init(1), cl::value_desc("n"),
           cl::desc("Multiply the trials for each kernel (1 to 1000)"));
static cl::opt<unsigned>
    Trials("trials", cl::sub(Equiv), cl::value_desc("n"),
           cl::init(EquivalenceOptions().EnoughCompared),
           cl::desc("Stop once this many trials of a kernel are compared"));
static cl::opt<uint64_t>
    MaxSteps("max-steps", cl::sub(Equiv),
             cl::init(EquivalenceOptions().TrialSteps), cl::value_desc("n"),
             helpWithDefault("The wave instructions that one trial may take",
                             EquivalenceOptions().TrialSteps));
static cl::opt<std::string> Grid("grid", cl::sub(Equiv),
                                 cl::value_desc("x,y,z"),
                                 cl::desc("Work-items in each launch"));
static cl::opt<std::string> Group("group", cl::sub(Equiv),
                                  cl::value_desc("x,y,z"),
                                  cl::desc("Work-items in a group"));
static cl::opt<bool>
    WithCycles("cycles", cl::sub(Equiv),
               cl::desc("Model the cycles of the compared launches"));
static cl::opt<bool>
    WithExecuted("executed", cl::sub(Equiv),
                 cl::desc("With --json, list each executed instruction"));
static cl::opt<bool> Strict("strict", cl::sub(Equiv),
                            cl::desc("Fail on an inconclusive kernel too"));
static InputFlags Input(Equiv);
static JsonFlag Json(Equiv);

namespace {

struct KernelResult : Comparison {
  /// The file is named only when folders are compared.
  std::string File, Name;
  std::array<unsigned, 2> WaveSizes = {0, 0};
  std::array<std::optional<Cycles>, 2> Modelled;
};

class Session {
public:
  Session(ReadOptions Read, EquivalenceOptions Options)
      : Read(Read), Options(Options) {}

  Error compareFiles(StringRef A, StringRef B, StringRef Label);
  Error compareFolders();

  std::vector<KernelResult> Results;
  /// The values of --kernel that have selected one.
  StringSet<> NamesFound;
  Progress Meter;

private:
  Expected<StringSet<>> selectKernels(ArrayRef<CodeObject> First,
                                      ArrayRef<CodeObject> Second);
  void compareKernel(EquivalenceChecker &Checker,
                     std::array<const CodeObject *, 2> Objects,
                     std::array<const DecodedFunction *, 2> Kernels,
                     StringRef Label);
  void addUnmatched(StringRef Label, StringRef Name, StringRef OnlyIn);

  ReadOptions Read;
  EquivalenceOptions Options;
  size_t FileIndex = 0, NumFiles = 1;
};

} // namespace

static constexpr StringLiteral Verdicts[] = {"same", "different",
                                             "inconclusive"};

Expected<StringSet<>> Session::selectKernels(ArrayRef<CodeObject> First,
                                             ArrayRef<CodeObject> Second) {
  std::vector<StringRef> Symbols = kernelSymbols(First);
  append_range(Symbols, kernelSymbols(Second));
  StringSet<> Selected;
  if (Names.empty())
    Selected.insert_range(Symbols);
  for (StringRef Name : Names) {
    Expected<StringRef> Symbol = selectKernel(Name, Symbols);
    if (!Symbol)
      return Symbol.takeError();
    if (Symbol->empty())
      continue;
    Selected.insert(*Symbol);
    NamesFound.insert(Name);
  }
  return Selected;
}

void Session::addUnmatched(StringRef Label, StringRef Name, StringRef OnlyIn) {
  KernelResult &R = Results.emplace_back();
  R.File = Label;
  R.Name = Name;
  R.Cause = "unmatched";
  R.Reason = ("only in " + OnlyIn).str();
}

void Session::compareKernel(EquivalenceChecker &Checker,
                            std::array<const CodeObject *, 2> Objects,
                            std::array<const DecodedFunction *, 2> Kernels,
                            StringRef Label) {
  Meter.showFile(FileIndex, NumFiles, "kernel", Results.size());
  CycleCounter A(*Objects[0], *Kernels[0], /*FillsSimd=*/true);
  CycleCounter B(*Objects[1], *Kernels[1], /*FillsSimd=*/true);
  std::array<TraceSink *, 2> Sinks = {};
  if (WithCycles)
    Sinks = {&A, &B};
  KernelResult R{Checker.compare(*Kernels[0], *Kernels[1], Sinks), Label.str(),
                 Kernels[0]->Name};
  R.WaveSizes = {Kernels[0]->WaveSize, Kernels[1]->WaveSize};
  if (WithCycles && R.TrialsCompared)
    R.Modelled = {A.Total, B.Total};
  Results.push_back(std::move(R));
}

/// The object that has the kernel, for the same chip if there is a choice.
static const CodeObject *
findPartner(ArrayRef<CodeObject> Objects, StringRef Name, const Chip *Target,
            const std::set<const DecodedFunction *> &Taken) {
  const CodeObject *Best = nullptr;
  for (const CodeObject &Object : Objects)
    if (const DecodedFunction *F = Object.findFunction(Name);
        F && F->Kernel && !Taken.count(F) &&
        (!Best || (Object.Target == Target && Best->Target != Target)))
      Best = &Object;
  return Best;
}

Error Session::compareFiles(StringRef A, StringRef B, StringRef Label) {
  std::vector<CodeObject> First, Second;
  if (Error E = readCodeObjects(A, Read).moveInto(First))
    return E;
  if (Error E = readCodeObjects(B, Read).moveInto(Second))
    return E;
  std::unique_ptr<MemoryBuffer> Assembly;
  if (First.front().IsAssembly && A != "-" && sys::fs::is_regular_file(A))
    if (Error E =
            errorOrToExpected(MemoryBuffer::getFile(A)).moveInto(Assembly))
      return createFileError(A, std::move(E));
  Expected<StringSet<>> Selected = selectKernels(First, Second);
  if (!Selected)
    return Selected.takeError();
  auto IsSelected = [&](const DecodedFunction &F) {
    return F.Kernel && Selected->contains(F.Name);
  };
  std::set<const DecodedFunction *> Taken;
  for (const CodeObject &Object : First) {
    std::optional<EquivalenceChecker> Checker;
    const CodeObject *Previous = nullptr;
    for (const DecodedFunction &F :
         make_filter_range(Object.Functions, IsSelected)) {
      const CodeObject *Partner =
          findPartner(Second, F.Name, Object.Target, Taken);
      if (!Partner) {
        addUnmatched(Label, F.Name, A);
        continue;
      }
      if (std::exchange(Previous, Partner) != Partner)
        Checker.emplace(Object, *Partner, Options,
                        Assembly ? Assembly->getBuffer() : "");
      const DecodedFunction *Other = Partner->findFunction(F.Name);
      Taken.insert(Other);
      compareKernel(*Checker, {&Object, Partner}, {&F, Other}, Label);
    }
  }
  for (const CodeObject &Object : Second)
    for (const DecodedFunction &F : Object.Functions)
      if (IsSelected(F) && !Taken.count(&F))
        addUnmatched(Label, F.Name, B);
  return Error::success();
}

/// The code files under \p Folder, by their paths within it.
static Error listCodeFiles(StringRef Folder, std::set<std::string> &Files) {
  std::error_code EC;
  for (sys::fs::recursive_directory_iterator It(Folder, EC, false), End;
       It != End && !EC; It.increment(EC)) {
    StringRef File = It->path();
    if (sys::fs::is_regular_file(File) &&
        is_contained({".s", ".o", ".so", ".co", ".hsaco", ".hipfb", ".out"},
                     sys::path::extension(File)))
      Files.insert(File.drop_front(Folder.size()).ltrim('/').str());
  }
  return EC ? createFileError(Folder, EC) : Error::success();
}

Error Session::compareFolders() {
  std::set<std::string> InA, InB;
  if (Error E =
          joinErrors(listCodeFiles(PathA, InA), listCodeFiles(PathB, InB)))
    return E;
  NumFiles = InA.size();
  for (const std::string &File : InA) {
    if (!InB.erase(File))
      addUnmatched(File, "", PathA);
    else if (Error E =
                 compareFiles(PathA + "/" + File, PathB + "/" + File, File))
      return E;
    ++FileIndex;
  }
  for (const std::string &File : InB)
    addUnmatched(File, "", PathB);
  return Error::success();
}

static json::Object sideToJson(const KernelResult &R, unsigned Side) {
  const Coverage &Covered = R.Sides[Side].Covered;
  json::Object Object = countsToJson(R.Sides[Side].Counts);
  Object["wave_size"] = R.WaveSizes[Side];
  Object["coverage"] =
      json::Object{{"instructions", Covered.Instructions},
                   {"instructions_executed", Covered.InstructionsExecuted},
                   {"pairs", Covered.Pairs},
                   {"pairs_executed", Covered.PairsExecuted},
                   {"loops", Covered.Loops},
                   {"loops_entered", Covered.LoopsEntered},
                   {"loops_repeated", Covered.LoopsRepeated}};
  if (WithCycles)
    Object["cycles"] = R.Modelled[Side];
  if (WithExecuted) {
    json::Array Executed;
    for (auto [Address, Line] : Covered.Executed)
      Executed.push_back(json::Object{{"address", Address}, {"line", Line}});
    Object["executed"] = std::move(Executed);
  }
  return Object;
}

static json::Object resultToJson(const KernelResult &R) {
  json::Object Discarded;
  for (const auto &[Cause, Count] : R.TrialsDiscarded)
    Discarded[Cause] = Count;
  json::Array Extra;
  for (const auto &[Argument, Reads] : R.ReadsOfSecondAlone)
    Extra.push_back(json::Object{{"argument", Argument},
                                 {"words", Reads.Words},
                                 {"offset", Reads.Offset}});
  json::Value OnlyGroup = nullptr;
  if (R.OnlyGroup)
    OnlyGroup = json::Array(*R.OnlyGroup);
  return json::Object{{"name", jsonText(R.Name)},
                      {"file", jsonText(R.File)},
                      {"verdict", Verdicts[R.Verdict]},
                      {"cause", R.Cause},
                      {"reason", jsonText(R.Reason)},
                      {"trials", R.Trials},
                      {"trials_compared", R.TrialsCompared},
                      {"trials_discarded", std::move(Discarded)},
                      {"bytes_compared", R.BytesCompared},
                      {"only_group", std::move(OnlyGroup)},
                      {"extra_reads", std::move(Extra)},
                      {"a", sideToJson(R, 0)},
                      {"b", sideToJson(R, 1)}};
}

static void printResult(const KernelResult &R) {
  StringRef Colon = R.File.empty() || R.Name.empty() ? "" : ": ";
  outs() << printable(R.File) << Colon << printable(R.Name) << ": "
         << Verdicts[R.Verdict];
  std::string GroupNote;
  if (R.OnlyGroup)
    GroupNote = formatv("; with --group={0:$[,]}",
                        make_range(R.OnlyGroup->begin(), R.OnlyGroup->end()));
  if (R.Verdict != Comparison::Same) {
    outs() << " (" << R.Cause << "): " << printable(R.Reason) << GroupNote
           << '\n';
    return;
  }
  const Coverage &B = R.Sides[1].Covered;
  outs() << formatv(" in {0} trials and {1} bytes; executed {2} of {3} "
                    "instructions and {4} of {5} pairs of the second build",
                    R.TrialsCompared, R.BytesCompared, B.InstructionsExecuted,
                    B.Instructions, B.PairsExecuted, B.Pairs);
  outs() << GroupNote;
  if (B.LoopsEntered < B.Loops)
    outs() << formatv("; {0} of {1} loops never entered",
                      B.Loops - B.LoopsEntered, B.Loops);
  if (B.LoopsRepeated < B.LoopsEntered)
    outs() << formatv("; {0} of {1} loops entered but never repeated",
                      B.LoopsEntered - B.LoopsRepeated, B.Loops);
  for (const auto &[Argument, Reads] : R.ReadsOfSecondAlone)
    outs() << formatv(
        "; only the second build reads offset {0} of argument {1}",
        Reads.Offset, Argument);
  if (R.Modelled[0] && R.Modelled[1])
    outs() << formatv("; modelled cycles {0:f0} and {1:f0}", *R.Modelled[0],
                      *R.Modelled[1]);
  outs() << '\n';
}

static Outcome report(ArrayRef<KernelResult> Results) {
  std::array<unsigned, 3> Counts = {};
  json::Array Kernels;
  for (const KernelResult &R : Results) {
    ++Counts[R.Verdict];
    if (Json)
      Kernels.push_back(resultToJson(R));
    else
      printResult(R);
  }
  if (Json) {
    json::Object Document{{"kernels", std::move(Kernels)}};
    for (auto [Verdict, Count] : zip_equal(Verdicts, Counts))
      Document[Verdict] = Count;
    printJson(std::move(Document));
  } else {
    outs() << formatv("{0} same, {1} different, {2} inconclusive\n", Counts[0],
                      Counts[1], Counts[2]);
  }
  bool Fails = Counts[Comparison::Different] ||
               (Strict && Counts[Comparison::Inconclusive]);
  return Fails ? Outcome::Findings : Outcome::Fine;
}

static Expected<EquivalenceOptions> readOptions() {
  if (Effort < 1 || Effort > 1000)
    return createStringError("--effort must be from 1 to 1000");
  if (MaxSteps < 1 || MaxSteps > 1'000'000'000)
    return createStringError("--max-steps must be from 1 to 1000000000");
  if (Trials < 1)
    return createStringError("--trials must be at least 1");
  EquivalenceOptions Options{Seed, Effort, MaxSteps, Trials};
  for (auto [Flag, Size] :
       {std::pair(&Grid, &Options.Grid), std::pair(&Group, &Options.Group)}) {
    if (Flag->empty())
      continue;
    if (Error E = parseSize(Flag->ArgStr, *Flag).moveInto(*Size))
      return E;
    if (double((**Size)[0]) * (**Size)[1] * (**Size)[2] > MaxComparedItems)
      return createStringError("--" + Flag->ArgStr + " may have at most " +
                               Twine(MaxComparedItems) + " work-items");
  }
  return Options;
}

static Expected<Outcome> equiv() {
  ReadOptions Read;
  EquivalenceOptions Options;
  if (Error E = Input.options().moveInto(Read))
    return E;
  if (Error E = readOptions().moveInto(Options))
    return E;
  bool IsFolder = sys::fs::is_directory(PathA);
  if (IsFolder != sys::fs::is_directory(PathB))
    return createStringError("give two files or two folders");
  Session S(Read, Options);
  if (Error E =
          IsFolder ? S.compareFolders() : S.compareFiles(PathA, PathB, ""))
    return E;
  for (const std::string &Name : Names)
    if (!S.NamesFound.contains(Name))
      return createStringError("there is no kernel " + Name);
  if (all_of(S.Results, [](const auto &R) { return R.Cause == "unmatched"; }))
    return createStringError(PathA + " and " + PathB +
                             " have no kernel in common");
  S.Meter.clear();
  return report(S.Results);
}

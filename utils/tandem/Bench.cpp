//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem bench: runs the user's program with and without Tandem, by turns.
//===----------------------------------------------------------------------===//

#include "BenchResult.h"
#include "Exec.h"
#include "HookFlags.h"
#include "OutputFiles.h"
#include "Progress.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"
#include <cmath>
#include <sys/utsname.h>
#include <unistd.h>

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runBench();

static Command Bench(
    "bench", "Time a program on your GPU with and without Tandem",
    "Runs PROGRAM as it is and under 'tandem exec', by turns, and compares "
    "their times and outputs. "
    "For a program that was built with 'tandem cc', --stock names the build "
    "without it. Patterns are POSIX extended "
    "regular expressions, so a digit is [0-9].\n\n"
    "Exit status: 0 the outputs do not differ, 1 they do, 2 a run failed.\n\n"
    "Example: tandem bench --rate='([0-9.]+) tokens/s' --save=result.json -- "
    "python3 model.py",
    runBench);
static cl::opt<std::string> StockProgram(
    "stock", cl::value_desc("program"), cl::sub(Bench),
    cl::desc("The build without Tandem; it gets the same arguments"));
static cl::opt<unsigned>
    NumRuns("runs", cl::init(5), cl::value_desc("count"), cl::sub(Bench),
            cl::desc("Timed runs of each side, from 2 to 1000 (default 5)"));
static cl::opt<unsigned> NumWarmups(
    "warmups", cl::init(1), cl::value_desc("count"), cl::sub(Bench),
    cl::desc("Earlier runs of each side, which fill caches (default 1)"));
static cl::opt<unsigned>
    RunLimit("run-limit", cl::init(3600), cl::value_desc("seconds"),
             cl::sub(Bench),
             cl::desc("The limit for one run, or 0 for none (default 3600)"));
static cl::opt<std::string>
    TimePattern("time", cl::value_desc("pattern"), cl::sub(Bench),
                cl::desc("Its group finds a time in the output, to use instead "
                         "of the wall time"));
static cl::opt<std::string>
    RatePattern("rate", cl::value_desc("pattern"), cl::sub(Bench),
                cl::desc("The same for a figure where more is better"));
static cl::list<std::string> IgnoredPatterns(
    "ignore", cl::value_desc("pattern"), cl::sub(Bench),
    cl::desc("Do not compare the lines that match; may be repeated"));
static cl::list<std::string> ComparedFiles(
    "compare", cl::value_desc("file"), cl::sub(Bench),
    cl::desc("Also compare this file, which each run writes; may be repeated"));
static cl::opt<std::string> SavePath(
    "save", cl::value_desc("file"), cl::sub(Bench),
    cl::desc("Save the result, the predictions and the versions as JSON"));
static HookFlags Hook(Bench);
static JsonFlag Json(Bench);
static ProgramOperands Program(Bench, "PROGRAM");

static constexpr unsigned MostRuns = 1000;
/// Each run's lines stay in memory until the end.
static constexpr uint64_t MostOutputBytes = 16 << 20;

namespace {
/// One side of the comparison.
struct Side {
  StringRef Name;
  std::vector<std::string> Words, Environment;
};

class Runner {
public:
  explicit Runner(StringRef Folder)
      : Output((Folder + "/stdout").str()), Errors((Folder + "/stderr").str()) {
  }

  Error readPatterns();
  Expected<BenchRun> run(const Side &Which) const;

private:
  Error readOutput(BenchRun &Run) const;

  std::string Output, Errors;
  std::optional<Regex> Figure;
  std::vector<Regex> Ignored;
};
} // namespace

static std::string contentsOf(const Twine &Path) {
  auto File = MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().str() : "";
}

static std::vector<std::string> environment() {
  std::vector<std::string> Variables;
  for (char **Each = environ; *Each; ++Each)
    Variables.emplace_back(*Each);
  return Variables;
}

static Expected<std::string> findProgram(StringRef Name) {
  ErrorOr<std::string> Path =
      sys::findProgramByName(Name.empty() ? "./" : Name);
  if (!Path || !sys::fs::can_execute(*Path))
    return createStringError("cannot run '" + Name + "': no such program");
  return *Path;
}

static std::optional<sys::TimePoint<>> changeTimeOf(StringRef Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !is_regular_file(Status))
    return std::nullopt;
  return Status.getLastModificationTime();
}

Error Runner::readPatterns() {
  if (!TimePattern.empty() && !RatePattern.empty())
    return createStringError("give --time or --rate, not both");
  auto Check = [](const Regex &Pattern, StringRef Text) -> Error {
    std::string Problem;
    // POSIX takes these for plain letters, so the pattern would never match.
    if (Regex(R"((^|[^\\])(\\\\)*\\[dswb])", Regex::IgnoreCase).match(Text))
      Problem = R"(POSIX has no \d, \s, \w or \b; a digit is [0-9])";
    else if (Pattern.isValid(Problem))
      return Error::success();
    return createStringError("bad pattern '" + Text + "': " + Problem);
  };
  for (StringRef Text : IgnoredPatterns)
    if (Error E = Check(Ignored.emplace_back(Text), Text))
      return E;
  std::string Text = TimePattern + RatePattern;
  if (Text.empty())
    return Error::success();
  if (Error E = Check(Figure.emplace(Text), Text))
    return E;
  if (!Figure->getNumMatches())
    return createStringError(
        "the pattern '" + Text +
        "' needs a group around the number, such as ([0-9.]+)");
  return Error::success();
}

/// The figure may be on either stream, but only standard output is compared.
Error Runner::readOutput(BenchRun &Run) const {
  SmallVector<std::string> Figures;
  for (const std::string *Path : {&Output, &Errors}) {
    uint64_t Size = 0;
    if (!sys::fs::file_size(*Path, Size) && Size > MostOutputBytes)
      return createStringError(
          "it printed over 16 MiB; have it write a file, and give --compare");
    std::string Text = contentsOf(*Path);
    for (StringRef Line : split(Text, '\n')) {
      SmallVector<StringRef> Groups;
      if (Path == &Errors && Line.consume_front("tandem: warning: "))
        Run.Warnings.push_back(Line.str());
      else if (Figure && Figure->match(Line, &Groups))
        Figures.push_back(Groups[1].trim().str());
      else if (Path == &Output && !Line.empty() &&
               none_of(Ignored, [&](const Regex &Pattern) {
                 return Pattern.match(Line);
               }))
        Run.Lines.push_back(Line.str());
    }
  }
  if (!Figure)
    return Error::success();
  if (Figures.size() != 1)
    return createStringError(
        "the pattern must match one line of the output, and matches " +
        Twine(Figures.size()));
  if (!to_float(Figures[0], Run.Figure) || !std::isfinite(Run.Figure) ||
      Run.Figure <= 0)
    return createStringError("the pattern finds '" + Figures[0] +
                             "', which is no positive number");
  return Error::success();
}

Expected<BenchRun> Runner::run(const Side &Which) const {
  auto Failure = [&](const Twine &Cause) {
    return createStringError("the run " + Which.Name + " failed: " + Cause);
  };
  auto OldTimes = to_vector(map_range(ComparedFiles, changeTimeOf));
  for (StringRef Path : {StringRef(Output), StringRef(Errors)})
    if (std::error_code Code = sys::fs::remove(Path))
      return createFileError(Path, Code);
  std::string Problem;
  auto Start = std::chrono::steady_clock::now();
  int Status = sys::ExecuteAndWait(
      Which.Words[0], to_vector_of<StringRef>(Which.Words),
      ArrayRef<StringRef>(to_vector_of<StringRef>(Which.Environment)),
      {StringRef(), Output, Errors}, RunLimit, /*MemoryLimit=*/0, &Problem);
  BenchRun Run;
  Run.Figure =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();
  if (Status) {
    constexpr size_t ShownBytes = 1000;
    return Failure(
        (Problem.empty() ? "status " + std::to_string(Status) : Problem) +
        "\n" + StringRef(contentsOf(Errors)).take_back(ShownBytes));
  }
  if (Error E = readOutput(Run))
    return Failure(toString(std::move(E)));
  for (auto [Path, OldTime] : zip_equal(ComparedFiles, OldTimes)) {
    auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    if (!File || changeTimeOf(Path) == OldTime)
      return Failure("it did not write " + Path);
    Run.Files.push_back(xxh3_64bits((*File)->getBuffer()));
  }
  return Run;
}

static Expected<std::array<Side, 2>> makeSides(const HookSettings &Settings) {
  std::string Ours, Stock;
  if (Error E = findProgram(Program.Words[0]).moveInto(Ours))
    return E;
  if (Error E = findProgram(StockProgram.empty() ? Ours : StockProgram)
                    .moveInto(Stock))
    return E;
  std::array<Side, 2> Sides = {Side{"without Tandem", {Stock}},
                               Side{"with Tandem", {Ours}}};
  for (Side &Each : Sides)
    append_range(Each.Words, Program.Words.drop_front());
  // The program may enable Tandem itself.
  setenv("TANDEM_OPTIONS", "off", /*overwrite=*/1);
  Sides[0].Environment = environment();
  // To run `tandem exec` itself would add its start to one side's time.
  if (Error E = hookChildren(Settings))
    return E;
  Sides[1].Environment = environment();
  return Sides;
}

static Expected<BenchRuns> runByTurns(const Runner &Timer,
                                      const std::array<Side, 2> &Sides) {
  BenchRuns Runs{!RatePattern.empty()   ? "rate"
                 : !TimePattern.empty() ? "time"
                                        : "wall seconds",
                 ComparedFiles};
  Progress Meter;
  unsigned NumRounds = NumWarmups + NumRuns;
  for (unsigned Round : seq(NumRounds))
    for (unsigned Turn : {0, 1}) {
      // Each side goes first in every other round, as the second finds a warmer
      // GPU.
      unsigned Which = (Round + Turn) % 2;
      Meter.show(formatv("run {0} of {1}, {2}", 2 * Round + Turn + 1,
                         2 * NumRounds, Sides[Which].Name));
      Expected<BenchRun> Run = Timer.run(Sides[Which]);
      if (!Run)
        return Run.takeError();
      // With a cache, only the warm-up compiles, and warns.
      Runs.Warnings.insert(Run->Warnings.begin(), Run->Warnings.end());
      if (Round >= NumWarmups)
        (Which ? Runs.Tandem : Runs.Stock).push_back(std::move(*Run));
    }
  return Runs;
}

static json::Object versions() {
  utsname System{};
  uname(&System);
  std::string Rocm =
      contentsOf(sys::Process::GetEnv("ROCM_PATH").value_or("/opt/rocm") +
                 "/.info/version");
  return json::Object{
      {"tandem", TANDEM_VERSION},
      {"llvm", LLVM_VERSION_STRING},
      {"linux", jsonText(System.release)},
      {"rocm", Rocm.empty() ? nullptr : jsonText(StringRef(Rocm).trim())}};
}

static Expected<Outcome> runBench() {
  if (NumRuns < 2 || NumRuns > MostRuns || NumWarmups > MostRuns)
    return createStringError(
        "--runs must be from 2 to 1000, and --warmups at most 1000");
  Expected<HookSettings> Settings = Hook.settings();
  if (!Settings)
    return Settings.takeError();
  json::Value Document = nullptr;
  SmallVector<OutputFile, 1> Saved;
  if (!SavePath.empty())
    Saved.push_back({"--save", SavePath, [&](raw_ostream &Out) {
                       Out << formatv("{0:2}\n", Document);
                     }});
  OutputFiles Outputs;
  Outputs.addInput(Settings->Log);
  for (StringRef Path : ComparedFiles)
    Outputs.addInput(Path);
  if (Error E = Outputs.check(Saved))
    return E;

  SmallString<128> Folder;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("tandem-bench", Folder))
    return createStringError("cannot make a temporary folder: " +
                             Code.message());
  scope_exit CleanUp([&] {
    consumeError(errorCodeToError(sys::fs::remove_directories(Folder)));
  });
  // A new folder to keep code in makes a new cache key, so each kernel is
  // compiled, and logged.
  if (Settings->Log.empty()) {
    Settings->Log = (Folder + "/log.jsonl").str();
    if (Settings->Keep.empty())
      Settings->Keep = Folder.str();
  }
  Runner Timer(Folder);
  if (Error E = Timer.readPatterns())
    return E;
  Expected<std::array<Side, 2>> Sides = makeSides(*Settings);
  if (!Sides)
    return Sides.takeError();
  Expected<BenchRuns> Runs = runByTurns(Timer, *Sides);
  if (!Runs)
    return Runs.takeError();
  Runs->Log = contentsOf(Settings->Log);

  Document = summarize(*Runs);
  json::Object &Summary = *Document.getAsObject();
  Summary["command"] = json::Array(map_range(Program.Words, jsonText));
  Summary["options"] = Settings->effectiveOptions().str();
  Summary["versions"] = versions();
  if (Error E = Outputs.write(Saved))
    return E;
  bool IsPrinted = !SavePath.empty() && isStandardOutput(SavePath);
  if (Json && !IsPrinted)
    printJson(Document);
  else if (!IsPrinted)
    printSummary(Summary, outs());
  return outputsDiffer(Summary) ? Outcome::Findings : Outcome::Fine;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// All that reads the IR or the host's code runs in the child. The parent only
/// decides, from what the child has left in files.
//===----------------------------------------------------------------------===//

#include "tandem/Backend/Policy.h"
#include "Child.h"
#include "CodeGenerator.h"
#include "Comparison.h"
#include "TargetSetup.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include <chrono>

using namespace llvm;
using namespace tandem;

/// A fact that only the parent reads; the others go into the log.
static constexpr StringLiteral HostWins = "host_wins";

namespace {
/// The child's side of a compile.
class Worker {
public:
  Worker(const CompileJob &Job, const HookSettings &Settings)
      : Job(Job), Settings(Settings) {}

  Error run();

  MemoryFile CodeFile, FactsFile;

private:
  /// Saves each fact at once, so that a crash leaves those found before it.
  void note(StringLiteral Key, json::Value Value);
  std::optional<CodeObject> readHost();
  void compare(const CodeObject &Host, const std::string &Code,
               bool IsRequired);

  const CompileJob &Job;
  const HookSettings &Settings;
  json::Value Facts = json::Object();
};
} // namespace

void Worker::note(StringLiteral Key, json::Value Value) {
  (*Facts.getAsObject())[Key] = std::move(Value);
  FactsFile.assign(formatv("{0}", Facts).str());
}

static json::Value kernelEntry(StringRef Name) {
  return json::Object{{"name", asUtf8(Name)}};
}

std::optional<CodeObject> Worker::readHost() {
  std::optional<CodeObject> Host;
  if (Job.HostCode)
    Host = readWhole(*Job.HostCode, Job.Chip);
  if (!Host)
    return std::nullopt;
  json::Array Kernels;
  for (const DecodedFunction &F : Host->Functions)
    if (F.Kernel)
      Kernels.push_back(kernelEntry(F.Name));
  note("kernels", std::move(Kernels));
  return Host;
}

/// Whether the options ask for code that the host's cannot stand in for.
static bool demandsParticularCode(const Options &Chosen) {
  return Chosen.Wave == WaveMode::Wave32 || Chosen.Wave == WaveMode::Wave64 ||
         Chosen.Wmma == WmmaMode::Dot || Chosen.Pair == PairMode::Off;
}

void Worker::compare(const CodeObject &Host, const std::string &Code,
                     bool IsRequired) {
  unsigned Findings = countFindings(Host);
  note("host_findings", Findings);
  bool MayWin = !Findings && !IsRequired && !Settings.Always;
  if (!MayWin && !Job.WantsCosts)
    return;
  std::optional<CodeObject> Ours =
      readWhole(MemoryBufferRef(Code, "tandem"), Job.Chip);
  if (!Ours)
    return;
  if (auto Costs = compareCycles(*Ours, Host, Settings.Chosen)) {
    note("kernels", std::move(Costs->Kernels));
    note(HostWins, MayWin && Costs->HostIsFaster);
  }
}

Error Worker::run() {
  std::optional<CodeObject> Host = readHost();
  CodeGenerator Generator(Job);
  if (Error E = Generator.load(Settings))
    return E;
  Expected<ForeignIr> Ir = readForeignIr(Job, Generator.context());
  if (!Ir)
    return Ir.takeError();

  json::Array Kernels;
  for (const Function &F : *Ir->Code)
    if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL && !F.isDeclaration())
      Kernels.push_back(kernelEntry(F.getName()));
  note("kernels", std::move(Kernels));
  note("chip", asUtf8(chipNameOf(Job, *Ir->Code)));

  Expected<std::string> Code = Generator.generate(*Ir);
  if (!Code)
    return Code.takeError();
  CodeFile.assign(*Code);
  if (!Host)
    return Error::success();
  // The code generator has turned annotations into the functions' own options.
  bool IsDemanded = any_of(*Ir->Code, [](const Function &F) {
    return !F.isDeclaration() && demandsParticularCode(optionsOrOff(F));
  });
  // After a repair, the host's LLVM may have the same miscompile, where check
  // cannot see it.
  compare(*Host, *Code, IsDemanded || Generator.hasRepaired());
  return Error::success();
}

static bool isOtherChip(StringRef Chip) {
  return !Chip.empty() && !findChip(Chip);
}

static CompileResult attempt(const CompileJob &Job,
                             const HookSettings &Settings) {
  CompileResult Result;
  if (Job.hasHost() && (Settings.Chosen.isOff() || isOtherChip(Job.Chip))) {
    Result.Reason =
        Settings.Chosen.isOff() ? ChoiceReason::Off : ChoiceReason::Chip;
    return Result;
  }
  Worker Child(Job, Settings);
  ChildOutcome Outcome =
      runInChild(Settings.TimeLimit, [&] { return Child.run(); });
  if (auto Facts = expectedToOptional(json::parse(Child.FactsFile.contents())))
    Result.Facts = std::move(*Facts->getAsObject());
  bool HostIsBetter = Result.Facts.getBoolean(HostWins).value_or(false);
  Result.Facts.erase(HostWins);

  if (Outcome.End == ChildOutcome::Done) {
    Result.Reason =
        HostIsBetter ? ChoiceReason::Faster : ChoiceReason::Compiled;
    Result.Code = Child.CodeFile.contents();
    Result.Diagnostics = std::move(Outcome.Printed);
    return Result;
  }
  if (Job.hasHost() &&
      isOtherChip(Result.Facts.getString("chip").value_or(""))) {
    Result.Reason = ChoiceReason::Chip;
    return Result;
  }
  Result.Reason = Outcome.End == ChildOutcome::Crashed ? ChoiceReason::Crash
                  : Outcome.End == ChildOutcome::TimedOut
                      ? ChoiceReason::Timeout
                      : ChoiceReason::Error;
  Result.Failure = StringRef(Outcome.Failure).trim();
  // LLVM prints some causes itself, and then only says that it failed.
  constexpr size_t LongestQuote = 300;
  StringRef FirstLine = StringRef(Outcome.Printed).trim().split('\n').first;
  if (!FirstLine.empty() && Result.Reason != ChoiceReason::Timeout)
    Result.Failure +=
        ("; LLVM printed: " + FirstLine.take_front(LongestQuote)).str();
  return Result;
}

CompileResult tandem::compileOrFallBack(const CompileJob &Job,
                                        const HookSettings &Settings) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
  CompileResult Result = attempt(Job, Settings);
  Result.Seconds = std::chrono::duration<double>(Clock::now() - Start).count();
  if (Result.Reason == ChoiceReason::Compiled)
    Result.Used = CodeSource::Tandem;
  else if (Job.hasHost() && !(Settings.Strict && Result.hasFailed()))
    Result.Used = CodeSource::Host;
  return Result;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Splits an action that generates gfx11 code into three steps:
///
/// 1. The same action with -emit-llvm gives the IR as clang's back end would
///    get it. The front end and the optimiser run once, and are the host's.
/// 2. comgr generates its own code from that IR.
/// 3. `tandem compile` generates code too, and chooses between the two.
///
/// If a step fails, comgr does the action as it was asked, so the program gets
/// the code or the errors that it would get without Tandem.
//===----------------------------------------------------------------------===//

#include "Action.h"
#include "ClangOptions.h"
#include "System.h"
#include <sstream>

using namespace tandem::comgr;

namespace {
/// One call of amd_comgr_do_action.
struct Action {
  const Library &Comgr;
  int Kind;
  Handle Info, Inputs;
};
} // namespace

/// The chip in an ISA name such as "amdgcn-amd-amdhsa--gfx1100:xnack-".
static std::string gfx11Chip(const std::string &IsaName) {
  size_t Start = IsaName.find("--gfx11");
  if (Start == std::string::npos)
    return "";
  std::string Target = IsaName.substr(Start + 2);
  return Target.substr(0, Target.find(':'));
}

/// The options that clang will see, with those that comgr 3 appends.
static Words withAppended(const Library &Comgr, Words Options) {
  std::istringstream Appended(variable("AMD_COMGR_DRIVER_OPTIONS_APPEND"));
  for (std::string Word; Comgr.majorVersion() >= 3 && Appended >> Word;)
    Options.push_back(Word);
  return Options;
}

/// comgr's own code for \p Bitcode, which is the action's output \p Index.
static std::optional<std::string> hostCode(const Action &A,
                                           const CodeGenOptions &CodeGen,
                                           const File &Bitcode, size_t Index) {
  std::optional<Outputs> Host;
  if (CodeGen.FusesAll) {
    Host = A.Comgr.run(A.Kind, A.Info, *A.Comgr.options(A.Info), A.Inputs);
  } else {
    Host = A.Comgr.run(A.Comgr.actionKinds()->BitcodeToRelocatable, A.Info,
                       CodeGen.Host, File{"optimised.bc", Bitcode.Bytes});
    Index = 0;
  }
  if (!Host || Index >= Host->Relocatables.size())
    return std::nullopt;
  return std::move(Host->Relocatables[Index].Bytes);
}

/// Gives nothing if comgr fails in one of the steps.
static std::optional<Verdict> compile(const Action &A, Outputs &Result) {
  std::optional<ActionKinds> Kinds = A.Comgr.actionKinds();
  if (!Kinds) {
    static const Verdict Unknown = decline(
        "Tandem does not know comgr " + std::to_string(A.Comgr.majorVersion()));
    return Unknown;
  }
  bool FromSource = A.Kind == Kinds->SourceToRelocatable;
  if (!FromSource && A.Kind != Kinds->BitcodeToRelocatable)
    return Verdict::Declined;
  std::string Chip = gfx11Chip(A.Comgr.isaName(A.Info));
  if (Chip.empty())
    return Verdict::Declined;
  std::optional<Words> Options = A.Comgr.options(A.Info);
  if (!Options)
    return decline("the program gives comgr its options as one string");
  std::optional<CodeGenOptions> CodeGen =
      readClangOptions(withAppended(A.Comgr, *Options), Chip, FromSource);
  if (!CodeGen)
    return Verdict::Declined;

  Options->push_back("-emit-llvm");
  std::optional<Outputs> IR = A.Comgr.run(A.Kind, A.Info, *Options, A.Inputs);
  if (!IR)
    return std::nullopt;
  Result.Logs = std::move(IR->Logs);
  for (const File &Bitcode : IR->Relocatables) {
    CacheEntry Entry(A.Comgr, CodeGen->Tandem, Bitcode);
    std::optional<std::string> Code = Entry.load();
    if (!Code) {
      Code = hostCode(A, *CodeGen, Bitcode, Result.Relocatables.size());
      if (!Code)
        return std::nullopt;
      Verdict Answer = runTandem(CodeGen->Tandem, Bitcode, *Code);
      if (Answer != Verdict::Chosen)
        return Answer;
      Entry.store(*Code);
    }
    Result.Relocatables.push_back({Bitcode.Name, std::move(*Code)});
  }
  return Verdict::Chosen;
}

Status tandem::comgr::doAction(const Library &Comgr, int Kind, Handle Info,
                               Handle Inputs, Handle Results) {
  // A call can come through the shim twice: by dlsym, and then by name.
  static thread_local bool Active = false;
  if (Active || variable("TANDEM_COMMAND").empty())
    return Comgr.Original(Kind, Info, Inputs, Results);

  Active = true;
  Outputs Made;
  std::optional<Verdict> Answer = compile({Comgr, Kind, Info, Inputs}, Made);
  Status Result = Failure;
  if (!Answer) {
    // Most often the source is wrong, and comgr's own message is enough.
    Result = Comgr.Original(Kind, Info, Inputs, Results);
    if (Result == Success &&
        decline("comgr cannot stop at the IR of this compile") ==
            Verdict::Failed)
      Result = Failure;
  } else if (Answer == Verdict::Declined) {
    Result = Comgr.Original(Kind, Info, Inputs, Results);
  } else if (Answer == Verdict::Failed) {
    // Programs read the log of a failed action, and some fail without one.
    Comgr.add(Results, DataKind::Log,
              {{"comgr.log", "error: Tandem failed; see standard error\n"}});
  } else if (Comgr.add(Results, DataKind::Log, Made.Logs) == Success) {
    Result = Comgr.add(Results, DataKind::Relocatable, Made.Relocatables);
  }
  Active = false;
  return Result;
}

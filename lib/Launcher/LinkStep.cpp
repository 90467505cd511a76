//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The host's lld links as usual, and saves the IR that its code generator got.
/// Tandem compiles that, and lld links again with the object in place of the
/// bitcode. Letting the first link finish gives its errors, and code to compare
/// with or fall back on, without a second run of the optimiser.
//===----------------------------------------------------------------------===//

#include "LinkStep.h"
#include "tandem/Isa/Chip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace tandem;

bool tandem::isLld(const Invocation &Job) {
  return Job.tool() == "lld" || Job.tool().starts_with("lld-") ||
         Job.tool().starts_with("ld.lld");
}

bool tandem::wrapsGfx11Link(const Invocation &Job) {
  // A wrapper that is told no chips links all that it finds in the objects.
  std::vector<StringRef> Chips = Job.values("--should-extract=");
  return Job.tool().starts_with("clang-linker-wrapper") &&
         (Chips.empty() || any_of(Chips, findChip));
}

/// What follows -plugin-opt and -mllvm, in each of their spellings.
static std::vector<StringRef> ltoOptions(const Invocation &Link) {
  std::vector<StringRef> Options;
  for (size_t I = 1; I < Link.Words.size(); ++I) {
    auto [Flag, Value] = StringRef(Link.Words[I]).split('=');
    if (!Flag.starts_with("-") ||
        !is_contained({"plugin-opt", "mllvm"}, Flag.ltrim('-')))
      continue;
    if (Value.empty() && I + 1 < Link.Words.size())
      Value = Link.Words[++I];
    Options.push_back(Value);
  }
  return Options;
}

static StringRef chipOf(const Invocation &Link) {
  StringRef Chip;
  for (StringRef Option : ltoOptions(Link))
    if (Option.consume_front("mcpu="))
      Chip = Option;
  return Chip;
}

bool tandem::linksGfx11Code(const Invocation &Job) {
  return isLld(Job) && findChip(chipOf(Job));
}

static std::vector<std::string> backEndFlags(const Invocation &Link) {
  // These only arrange the object, and only lld and llc know them.
  constexpr StringLiteral LayoutFlags[] = {"-function-sections",
                                           "-data-sections", "-debugger-tune",
                                           "-generate-arange-section"};
  std::vector<std::string> Flags = {"--mcpu=" + chipOf(Link).str()};
  StringRef Level = "2";
  for (StringRef Option : ltoOptions(Link)) {
    if (Option == "O3")
      Level = "3";
    else if (Option.starts_with("-mattr="))
      Flags.push_back("--default" + Option.str());
    else if (Option.starts_with("-fp-contract="))
      Flags.push_back("-" + Option.str());
    else if (Option.starts_with("-") &&
             !is_contained(LayoutFlags, Option.split('=').first))
      Flags.push_back("--mllvm=" + Option.str());
  }
  if (Link.has("--lto-O3"))
    Level = "3";
  for (StringRef Given : Link.suffixes("--lto-CGO"))
    Level = Given;
  Flags.push_back("-O" + Level.str());
  return Flags;
}

/// Whether \p Test holds for the file \p Path or, if that is an archive, for
/// each of its members.
static bool allCodeIn(StringRef Path, function_ref<bool(StringRef)> Test) {
  std::unique_ptr<MemoryBuffer> File;
  if (sys::fs::is_regular_file(Path))
    if (auto Opened = MemoryBuffer::getFile(Path))
      File = std::move(*Opened);
  StringRef Bytes = File ? File->getBuffer() : "";
  if (identify_magic(Bytes) != file_magic::archive)
    return Test(Bytes);
  auto Archive = expectedToOptional(object::Archive::create({Bytes, Path}));
  if (!Archive)
    return Test("");
  Error Problem = Error::success();
  bool Holds = true;
  for (const object::Archive::Child &Member : (*Archive)->children(Problem)) {
    StringRef Code = expectedToOptional(Member.getBuffer()).value_or("");
    Holds &= Code.empty() || Test(Code);
  }
  return !errorToBool(std::move(Problem)) && Holds;
}

static bool isBitcodeInput(StringRef Path) {
  return allCodeIn(Path, [](StringRef Code) {
    return identify_magic(Code) == file_magic::bitcode;
  });
}

/// lld compiles each module for ThinLTO apart from the others.
static bool holdsThinModule(StringRef Path) {
  return !allCodeIn(Path, [](StringRef Code) {
    auto Info = expectedToOptional(getBitcodeLTOInfo({Code, ""}));
    return !Info || !Info->IsThinLTO;
  });
}

/// Whether lld is to write "llvm" or "asm" in place of a code object.
static bool stopsAt(const Invocation &Link, const std::string &Form) {
  return Link.has("--lto-emit-" + Form) ||
         is_contained(ltoOptions(Link), "emit-" + Form);
}

/// Copies the linker's output with its mode, and returns an exit status.
static int copyLinked(StringRef From, StringRef To) {
  ErrorOr<sys::fs::perms> Mode = sys::fs::getPermissions(From);
  if (Error E = writeContents(To, contentsOf(From)))
    return statusOf(std::move(E));
  // Some file systems have no modes.
  if (Mode && sys::fs::is_regular_file(To))
    std::ignore = sys::fs::setPermissions(To, *Mode);
  return 0;
}

int tandem::runLinkStep(const Launch &Request, Workspace &Space,
                        const Invocation &Link) {
  StringRef Output = Link.value("-o");
  Invocation Relink = Link;
  Relink.removeWithValue("-o");
  auto FirstBitcode = find_if(Relink.Words, isBitcodeInput);
  if (FirstBitcode == Relink.Words.end() || Output.empty() ||
      stopsAt(Link, "llvm"))
    return Space.run(Link);
  std::string Name = sys::path::filename(Output).str();
  StringRef Obstacle;
  if (stopsAt(Link, "asm"))
    Obstacle = "Tandem does not write the linker's assembly";
  else if (any_of(Relink.Words, holdsThinModule))
    Obstacle = "ThinLTO has no one module to compile";
  if (!Obstacle.empty())
    return declineJob(Request, Name, Obstacle) ? Space.run(Link)
                                               : LaunchFailure;

  // Temporary files are named after the output.
  bool SavesTemps = Link.has("-save-temps") || Link.has("--save-temps");
  std::string HostOutput = SavesTemps ? Output.str() : Space.newPath("host");
  Invocation HostLink = Link;
  HostLink.setOutput(HostOutput);
  HostLink.add({"--lto-partitions=1", "--save-temps=precodegen",
                "--save-temps=prelink"});
  Finished Host = Space.runHoldingMessages(HostLink);
  if (Host.Status) {
    errs() << Host.Messages;
    return Host.Status;
  }
  auto UseHostCode = [&] {
    errs() << Host.Messages;
    return copyLinked(HostOutput, Output);
  };

  BackEndJob Work{HostOutput + ".0.5.precodegen.bc", HostOutput + ".lto.o",
                  Name,
                  /*IsAssembly=*/false, backEndFlags(Link)};
  // lld has compiled nothing if it had no use for the bitcode.
  if (!sys::fs::exists(Work.Ir) || !sys::fs::exists(Work.Host))
    return UseHostCode();
  BackEndResult Ours = runBackEnd(Request, Space, Work);
  errs() << Ours.Messages;
  if (Ours.Verdict != BackEndResult::UseTandem)
    return Ours.Verdict == BackEndResult::UseHost ? UseHostCode()
                                                  : LaunchFailure;

  *FirstBitcode = Ours.Code;
  erase_if(Relink.Words, isBitcodeInput);
  std::string Linked = Space.newPath("linked");
  Relink.setOutput(Linked);
  Finished Second = Space.runHoldingMessages(Relink);
  if (Second.Status)
    return declineJob(Request, Name,
                      "Tandem's object does not link: " +
                          StringRef(Second.Messages).split('\n').first)
               ? UseHostCode()
               : LaunchFailure;
  errs() << Host.Messages;
  if (Error E = writeContents(Work.Host, contentsOf(Ours.Code)))
    return statusOf(std::move(E));
  return copyLinked(Linked, Output);
}

Expected<int> tandem::runDriverWithLinkStep(const Launch &Request,
                                            Workspace &Space, Invocation Driver,
                                            const DriverPlan &Plan) {
  auto StandIn = [&](StringRef Name, const std::string &Lld) {
    return Space.writeScript(Name, {{Request.Tandem, "cc", "--", Lld}})
        .takeError();
  };
  for (const Invocation &Job : Plan.Jobs) {
    if (linksGfx11Code(Job)) {
      if (Error E = StandIn(Job.tool(), Job.Words[0]))
        return E;
    } else if (wrapsGfx11Link(Job)) {
      // The wrapper links device code with the clang that lies beside it.
      SmallString<128> Clang = sys::path::parent_path(Job.Words[0]);
      sys::path::append(Clang, "clang");
      Finished Lld = Space.query(
          {{sys::fs::can_execute(Clang) ? std::string(Clang) : "clang",
            "--target=amdgcn-amd-amdhsa", "-print-prog-name=ld.lld"}});
      std::string Path = StringRef(Lld.Output).trim().str();
      if (!sys::fs::can_execute(Path))
        return createStringError("the linker wrapper's ld.lld is not found");
      if (Error E = StandIn("ld.lld", Path))
        return E;
    }
  }
  // Clang looks for its tools in these folders, after those of -B. A flag is
  // the last resort, because clang hashes its flags into symbol names.
  std::string Folders = sys::Process::GetEnv("COMPILER_PATH").value_or("");
  ScopedVariable Search(
      "COMPILER_PATH", Space.folder() + (Folders.empty() ? "" : ":") + Folders);
  Invocation Expanded = expectedToOptional(Driver.expanded()).value_or(Driver);
  if (any_of(Plan.Jobs, linksGfx11Code) &&
      (!Expanded.suffixes("-B").empty() ||
       !Expanded.suffixes("--prefix").empty()))
    Driver.addFirst("-B" + Space.folder().str());
  if (any_of(Plan.Jobs, linksGfx11Code)) {
    Expected<DriverPlan> Changed = askDriver(Space, Driver);
    if (!Changed)
      return Changed.takeError();
    for (const Invocation &Job : Changed->Jobs)
      if (linksGfx11Code(Job) &&
          !StringRef(Job.Words[0]).starts_with(Space.folder()))
        return createStringError("the driver insists on the linker " +
                                 Job.Words[0]);
  }
  return Space.run(Driver);
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem compile: another compiler's IR to gfx11 code.
//===----------------------------------------------------------------------===//

#include "HookFlags.h"
#include "Installation.h"
#include "OutputFiles.h"
#include "tandem/Backend/Record.h"
#include "llvm/ADT/FloatingPointMode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runCompile();

static Command Compile(
    "compile", "Compile IR of LLVM 19 or later to gfx11 code",
    "IR is text or bitcode, with the device libraries linked in; - is standard "
    "input. With --stack or --host, this stands in for the code generator of a "
    "host compiler, whose own code is used if Tandem fails or is modelled "
    "slower.\n\n"
    "Exit status: 0 the output is written, 1 under --stack without --host, the "
    "host must compile the IR itself, 2 an error.\n\n"
    "Example: tandem compile kernel.bc -o kernel.hsaco --mcpu=gfx1100",
    runCompile);

namespace {
template <typename T> struct Flag : cl::opt<T> {
  template <typename... Rest>
  Flag(StringRef Name, StringRef Value, StringRef Help, Rest... More)
      : cl::opt<T>(Name, cl::value_desc(Value), cl::desc(Help),
                   cl::sub(Compile), More...) {}
};
using TextFlag = Flag<std::string>;
} // namespace

static cl::opt<std::string> InputPath(cl::Positional, cl::desc("IR"),
                                      cl::sub(Compile));
static TextFlag OutputPath("o", "file", "The output, or - for standard output");
static TextFlag Emit("emit", "kind",
                     "asm, obj or hsaco; by default the output's extension "
                     "tells: .s, .o, .hsaco or .co");
static TextFlag Cpu("mcpu", "chip", "The chip; by default the IR's");
static TextFlag TripleName("mtriple", "triple",
                           "By default the IR's, or else amdgcn-amd-amdhsa");
static cl::list<std::string>
    Features("mattr", cl::CommaSeparated, cl::value_desc("+a,-b"),
             cl::sub(Compile),
             cl::desc("Features to lay over each function's own"));
static cl::list<std::string>
    DefaultFeatures("default-mattr", cl::CommaSeparated,
                    cl::value_desc("+a,-b"), cl::sub(Compile),
                    cl::desc("Features for the functions that name none"));
static TextFlag Contraction("fp-contract", "mode",
                            "Fuse multiplies and adds: fast (all), on (where "
                            "the IR allows; the default) or off",
                            cl::init("on"));
static TextFlag Denormals("denormal-fp-math", "mode",
                          "For functions that name no mode: ieee, "
                          "preserve-sign, positive-zero or dynamic");
static TextFlag DenormalsF32("denormal-fp-math-f32", "mode",
                             "As --denormal-fp-math, for float alone");
static Flag<unsigned> CodeObjectVersion("code-object-version", "n",
                                        "4, 5 or 6, if the IR names none");
static cl::opt<CodeGenOptLevel>
    Level(cl::sub(Compile), cl::init(CodeGenOptLevel::Aggressive),
          cl::desc("A level of the code generator (default -O3)"),
          cl::values(clEnumValN(CodeGenOptLevel::None, "O0", ""),
                     clEnumValN(CodeGenOptLevel::Less, "O1", ""),
                     clEnumValN(CodeGenOptLevel::Default, "O2", ""),
                     clEnumValN(CodeGenOptLevel::Aggressive, "O3", "")));
static TextFlag Passes("passes", "pipeline",
                       "An IR pipeline to run first, such as default<O2>");
static cl::list<std::string>
    LlvmFlags("mllvm", cl::value_desc("flag"), cl::sub(Compile),
              cl::desc("One of LLVM's own flags; may be repeated"));
static Flag<unsigned> IrVersion("ir-version", "n",
                                "The major version of the LLVM that wrote the "
                                "IR, if the IR does not say");
static TextFlag Group("group", "n", "The work-group size of the launch");
static TextFlag DynamicLds("dynamic-lds", "bytes",
                           "The LDS that the launch adds");
static TextFlag Stack("stack", "name",
                      "The host compiler, for messages and the log");
static TextFlag HostPath("host", "file", "The host's own code for the same IR");
static TextFlag JobName("name", "name",
                        "What is compiled, for messages, the log and kept "
                        "files; by default the IR's file name");
static cl::opt<bool>
    OnlyCacheKey("cache-key", cl::sub(Compile),
                 cl::desc("Print only the key that a cache of the output "
                          "needs: Tandem's version, build and settings"));
static HookFlags Hook(Compile);
static JsonFlag Json(Compile);

static Expected<OutputKind> outputKind() {
  StringRef Extension = sys::path::extension(OutputPath);
  if (Emit.empty() ? Extension == ".s" : Emit == "asm")
    return OutputKind::Assembly;
  if (Emit.empty() ? Extension == ".o" : Emit == "obj")
    return OutputKind::Object;
  if (Emit.empty() ? is_contained({".hsaco", ".co"}, Extension)
                   : Emit == "hsaco")
    return OutputKind::Linked;
  return createStringError(
      Emit.empty() ? "the output's extension is not .s, .o, .hsaco or .co; "
                     "give --emit=asm, obj or hsaco"
                   : "--emit must be asm, obj or hsaco");
}

static Error readFeatures(ArrayRef<std::string> Given,
                          std::vector<std::string> &Result) {
  for (StringRef Feature : Given) {
    if (Feature.empty())
      continue;
    if (!Feature.starts_with("+") && !Feature.starts_with("-"))
      return createStringError("the feature '" + Feature + "' needs + or -");
    Result.push_back(Feature.str());
  }
  return Error::success();
}

static Error readTargetFlags(CompileJob &Job) {
  Job.Triple = TripleName;
  // A target ID appends features that gfx11 does not have: gfx90a:xnack+.
  Job.Chip = StringRef(Cpu).split(':').first;
  if (Error E = readFeatures(Features, Job.Features))
    return E;
  if (Error E = readFeatures(DefaultFeatures, Job.DefaultFeatures))
    return E;
  if (!is_contained({"fast", "on", "off"}, Contraction.getValue()))
    return createStringError("--fp-contract must be fast, on or off");
  Job.Contraction = Contraction == "fast" ? FPOpFusion::Fast
                    : Contraction == "on" ? FPOpFusion::Standard
                                          : FPOpFusion::Strict;
  for (const TextFlag *Mode : {&Denormals, &DenormalsF32})
    if (!parseDenormalFPAttribute(*Mode).isValid())
      return createStringError(
          "--" + Mode->ArgStr +
          " must be ieee, preserve-sign, positive-zero or dynamic");
  Job.Denormals = Denormals;
  Job.DenormalsF32 = DenormalsF32;
  if (CodeObjectVersion.getNumOccurrences() &&
      (CodeObjectVersion < 4 || CodeObjectVersion > 6))
    return createStringError("--code-object-version must be 4, 5 or 6");
  Job.CodeObjectVersion = CodeObjectVersion;
  return Error::success();
}

static Error findTools(CompileJob &Job) {
  Expected<std::string> Folder = findLibraryFolder("libTandem.so");
  if (!Folder)
    return Folder.takeError();
  Job.Plugin = *Folder + "/libTandem.so";
  Job.Linker = TANDEM_LLVM_TOOLS "/ld.lld";
  // The archive carries an LLVM of its own.
  constexpr const char *OwnLinker = TANDEM_OWN_LLVM "/bin/ld.lld";
  if (auto Own = expectedToOptional(findLibraryFolder(OwnLinker))) {
    Job.Linker = *Own + "/" + OwnLinker;
    Job.LinkerLibraries = *Own + "/" TANDEM_OWN_LLVM "/lib";
  }
  return Error::success();
}

/// The job without its inputs.
static Expected<CompileJob> jobFromFlags() {
  if (InputPath.empty() || OutputPath.empty())
    return createStringError(Twine("missing ") +
                             (InputPath.empty() ? "IR" : "-o FILE") +
                             "; see 'tandem compile --help'");
  if (Json && OutputPath == "-")
    return createStringError("--json and -o - both need standard output");
  if (InputPath == "-" && HostPath == "-")
    return createStringError("the IR and --host both need standard input");
  if (InputPath != "-" && sys::fs::equivalent(InputPath, OutputPath))
    return createStringError(OutputPath + ": the output would replace the IR");
  if (holdsSource(OutputPath))
    return createStringError(OutputPath +
                             ": the output would replace source text");
  CompileJob Job;
  if (Error E = outputKind().moveInto(Job.Kind))
    return E;
  if (Error E = readTargetFlags(Job))
    return E;
  if (Error E = findTools(Job))
    return E;
  Job.IrVersion = IrVersion;
  Job.Level = Level;
  Job.Passes = Passes;
  Job.LlvmFlags = LlvmFlags;
  Job.Name = !JobName.empty()   ? JobName.getValue()
             : InputPath == "-" ? "<stdin>"
                                : InputPath.getValue();
  Job.Stack = Stack;
  return Job;
}

static Expected<HookSettings> settingsFromFlags() {
  Expected<HookSettings> Settings = Hook.settings();
  for (const TextFlag *Option : {&Group, &DynamicLds})
    if (Settings && Option->getNumOccurrences())
      if (Error E = Settings->Chosen.apply(Option->ArgStr.str() + "=" +
                                           Option->getValue()))
        return E;
  return Settings;
}

static Expected<std::unique_ptr<MemoryBuffer>> readInput(StringRef Path) {
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Path);
  if (!Buffer)
    return createStringError(Path + ": " + Buffer.getError().message());
  return std::move(*Buffer);
}

static Error checkHostCode(StringRef Code, OutputKind Wanted) {
  file_magic Magic = identify_magic(Code);
  OutputKind Kind = Magic == file_magic::elf_relocatable ? OutputKind::Object
                    : Magic == file_magic::elf_shared_object
                        ? OutputKind::Linked
                        : OutputKind::Assembly;
  if (Code.empty() || Kind != Wanted ||
      (Kind == OutputKind::Assembly && Code.contains('\0')))
    return createStringError(
        HostPath + ": the host's code must be of the output's kind (" +
        extensionOf(Wanted) + ")");
  return Error::success();
}

static void warn(const Twine &Message) {
  // One write, so that the warnings of a parallel build do not mix.
  errs() << "tandem: warning: " + printable(Message.str()) + "\n";
}

static Error writeOutput(const CompileJob &Job, const CompileResult &Result) {
  if (Result.Used == CodeSource::None)
    return createStringError(Job.Name + ": " + Result.Failure);
  if (Result.Used == CodeSource::Tandem)
    errs() << Result.Diagnostics;
  else if (Result.hasFailed())
    warn(Job.Name + ": using " + (Job.Stack.empty() ? "the host" : Job.Stack) +
         "'s own code, because " + join(split(Result.Failure, '\n'), " "));
  if (Result.Used == CodeSource::Host && !Job.HostCode)
    return Error::success();
  auto Write = [&](raw_ostream &OS) {
    OS << (Result.Used == CodeSource::Tandem ? StringRef(*Result.Code)
                                             : Job.HostCode->getBuffer());
  };
  // Like any compiler, it replaces the code that is there.
  return OutputFiles().write(
      {{"-o", OutputPath, Write, /*UpdatesInput=*/true}});
}

static Expected<Outcome> run(const CompileJob &Job,
                             const HookSettings &Settings) {
  CompileResult Result = compileOrFallBack(Job, Settings);
  // A record that cannot be written must not break a build.
  if (!Settings.Keep.empty())
    if (Error E = keepVersions(Settings.Keep, Job, Result))
      warn("cannot keep the code: " + toString(std::move(E)));
  Error Problem = writeOutput(Job, Result);
  if (Problem && Result.Used != CodeSource::None) {
    Result.Used = CodeSource::None;
    Result.Reason = ChoiceReason::Error;
    Result.Failure = toStringWithoutConsuming(Problem);
  }
  std::string Record = formatRecord(Job, Settings, Result);
  if (!Settings.Log.empty())
    if (Error E = appendToLog(Settings.Log, Record))
      warn("cannot write the log: " + toString(std::move(E)));
  if (Problem)
    return Problem;
  if (Json)
    outs() << Record;
  bool HasOutput = Result.Used == CodeSource::Tandem || Job.HostCode;
  return HasOutput ? Outcome::Fine : Outcome::Findings;
}

static Expected<Outcome> runCompile() {
  Expected<HookSettings> Settings = settingsFromFlags();
  if (!Settings)
    return Settings.takeError();
  if (OnlyCacheKey) {
    Expected<std::string> Key = cacheKey(*Settings);
    if (!Key)
      return Key.takeError();
    outs() << *Key << '\n';
    return Outcome::Fine;
  }
  Expected<CompileJob> Job = jobFromFlags();
  if (!Job)
    return Job.takeError();
  std::unique_ptr<MemoryBuffer> Ir, Host;
  if (Error E = readInput(InputPath).moveInto(Ir))
    return E;
  Job->Ir = *Ir;
  Job->WantsCosts = Json || !Settings->Log.empty();
  if (!HostPath.empty()) {
    if (Error E = readInput(HostPath).moveInto(Host))
      return E;
    if (Error E = checkHostCode(Host->getBuffer(), Job->Kind))
      return E;
    Job->HostCode = *Host;
  }
  return run(*Job, *Settings);
}

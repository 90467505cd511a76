//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem run: executes one kernel on the CPU.
//===----------------------------------------------------------------------===//

#include "RunData.h"
#include "RunSupport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace tandem;

static Expected<Outcome> run();

static Command Run(
    "run", "Execute a kernel on the CPU",
    "Give one --arg for each argument, in order:\n"
    "  i32:7  f32:1,2,3,4   a scalar or vector (u8 to i64, f16, bf16, f32, "
    "f64)\n"
    "  f32[64]              a buffer of zeros\n"
    "  f32[64]:1,2          a buffer that repeats these values\n"
    "  @a.npy  @a.bin       a buffer, or a structure by value, from a file\n"
    "  local:1024           a pointer to this many bytes of LDS\n"
    "  null                 a null pointer\n"
    "\nExample:\n"
    "  tandem run saxpy.o --grid=256 --arg=f32:2 --arg=@x.npy --arg=@y.npy \\\n"
    "    --out=2=y2.npy\n",
    run);
static cl::opt<std::string> Path(cl::Positional, cl::Required, cl::sub(Run),
                                 cl::desc("FILE"));
static cl::opt<std::string>
    KernelName("kernel", cl::sub(Run), cl::value_desc("name"),
               cl::desc("The kernel, if the file has several"));
static cl::opt<std::string>
    Grid("grid", cl::sub(Run), cl::value_desc("x,y,z"),
         cl::desc("Work-items in the launch (default: one group)"));
static cl::opt<std::string>
    Group("group", cl::sub(Run), cl::value_desc("x,y,z"),
          cl::desc("Work-items in a group (default: the required size, or "
                   "up to 256)"));
static cl::opt<std::string> Offset("offset", cl::sub(Run),
                                   cl::value_desc("x,y,z"),
                                   cl::desc("OpenCL's global offset"));
static cl::opt<unsigned> DynamicLds("dynamic-lds", cl::sub(Run),
                                    cl::value_desc("bytes"),
                                    cl::desc("HIP's dynamic shared memory"));
static cl::list<std::string> Args("arg", cl::sub(Run), cl::value_desc("value"),
                                  cl::desc("The next argument"));
static cl::list<std::string>
    Outs("out", cl::sub(Run), cl::value_desc("n=file"),
         cl::desc("Write buffer argument n (from 0) to a .npy or raw file"));
static cl::list<unsigned> Prints("print", cl::sub(Run), cl::value_desc("n"),
                                 cl::CommaSeparated,
                                 cl::desc("Print buffer argument n"));
static cl::opt<std::string>
    Launches("launches", cl::sub(Run), cl::value_desc("file"),
             cl::desc("Read the code once, and make a launch for each line of "
                      "flags in this file"));
static cl::opt<bool> NoCycles("no-cycles", cl::sub(Run),
                              cl::desc("Do not run the cycle model"));
static cl::opt<uint64_t>
    MaxSteps("max-steps", cl::sub(Run), cl::init(LaunchLimits().Steps),
             cl::value_desc("n"),
             helpWithDefault("Stop after this many wave instructions",
                             LaunchLimits().Steps));
static cl::opt<unsigned> MaxMemory(
    "max-memory", cl::sub(Run), cl::value_desc("MiB"),
    cl::init(LaunchLimits().MemoryBytes >> 20),
    helpWithDefault("The memory limit", LaunchLimits().MemoryBytes >> 20));
static InputFlags Input(Run);
static JsonFlag Json(Run);

namespace {
struct Found {
  const CodeObject *Object;
  const DecodedFunction *Kernel;
};

struct Output {
  unsigned Argument;
  StringRef File;
};

struct LaunchData {
  std::vector<ArgumentValue> Values;
  std::vector<ArrayLayout> Layouts;
};
} // namespace

static Expected<Found> findKernel(ArrayRef<CodeObject> Objects) {
  SmallVector<Found> Matches;
  SmallVector<StringRef> Names;
  for (const CodeObject &Object : Objects)
    for (const DecodedFunction &F : Object.Functions) {
      if (!F.Kernel)
        continue;
      if (Names.size() < 20)
        Names.push_back(F.Name);
      if (KernelName.empty() || F.Name == KernelName)
        Matches.push_back({&Object, &F});
    }
  if (Matches.size() == 1)
    return Matches.front();
  if (Names.empty())
    return createStringError(Path + ": there is no kernel");
  if (!Matches.empty() && !KernelName.empty())
    return createStringError(Path + ": several code objects have this kernel; "
                                    "choose a chip with --mcpu");
  return createStringError(Path + ": " +
                           (KernelName.empty()
                                ? "choose a kernel with --kernel"
                                : "there is no kernel " + KernelName) +
                           "; the kernels include " + join(Names, ", "));
}

static Expected<LaunchShape> readShape(const KernelInfo &Info) {
  LaunchShape Shape;
  Shape.DynamicLdsBytes = DynamicLds;
  if (!Grid.empty())
    if (Error E = parseSize("grid", Grid).moveInto(Shape.Grid))
      return E;
  if (!Group.empty()) {
    if (Error E = parseSize("group", Group).moveInto(Shape.Group))
      return E;
  } else if (Info.RequiredWorkgroupSize) {
    Shape.Group = *Info.RequiredWorkgroupSize;
  } else {
    Shape.Group[0] = std::min(Info.MaxWorkgroupSize, 256u);
    if (!Grid.empty())
      Shape.Group[0] = std::min(Shape.Group[0], Shape.Grid[0]);
  }
  if (Grid.empty())
    Shape.Grid = Shape.Group;
  Shape.Dimensions =
      1 + std::max(StringRef(Grid).count(','), StringRef(Group).count(','));
  for (unsigned Axis : {1, 2})
    if (Shape.Grid[Axis] > 1)
      Shape.Dimensions = std::max(Shape.Dimensions, Axis + 1);
  if (Offset.empty())
    return Shape;
  auto Values = parseDimensions("offset", Offset, 0, UINT64_MAX);
  if (!Values)
    return Values.takeError();
  copy(*Values, Shape.Offset.begin());
  return Shape;
}

static Expected<LaunchData> readArguments(const KernelInfo &Info,
                                          uint64_t BytesLeft) {
  LaunchData Data;
  for (auto [Number, Text] : enumerate(Args)) {
    const KernelArgument *Slot =
        Number < Info.Arguments.size() ? &Info.Arguments[Number] : nullptr;
    Expected<ParsedArgument> Parsed = parseArgument(Text, Slot, BytesLeft);
    if (!Parsed)
      return Parsed.takeError();
    BytesLeft -= std::min<uint64_t>(BytesLeft, Parsed->Value.Bytes.size());
    Data.Values.push_back(std::move(Parsed->Value));
    Data.Layouts.push_back(std::move(Parsed->Layout));
  }
  return Data;
}

static Expected<std::vector<Output>> readOutputs(const LaunchData &Data) {
  auto IsBuffer = [&](unsigned Number) {
    return Number < Data.Values.size() &&
           Data.Values[Number].Kind == ArgumentValue::Buffer;
  };
  for (unsigned Number : Prints)
    if (!IsBuffer(Number))
      return createStringError("--print=" + Twine(Number) +
                               ": that argument is not a buffer");
  std::vector<Output> Outputs;
  for (StringRef Text : Outs) {
    auto [Number, File] = Text.split('=');
    Output &Out = Outputs.emplace_back(Output{0, File});
    if (Json && File == "-")
      return createStringError("--out=" + Text +
                               " would be mixed with the JSON");
    if (Number.getAsInteger(10, Out.Argument) || File.empty() ||
        !IsBuffer(Out.Argument))
      return createStringError("--out=" + Text +
                               ": expected N=FILE, where N is a buffer");
  }
  return Outputs;
}

static Error writeOutput(const Output &Out, const LaunchData &Data) {
  ArrayRef<uint8_t> Bytes = Data.Values[Out.Argument].Bytes;
  return writeFile(Out.File, [&](raw_ostream &OS) {
    if (Out.File.ends_with(".npy"))
      writeNpy(OS, Bytes, Data.Layouts[Out.Argument]);
    else
      OS << toStringRef(Bytes);
  });
}

static std::vector<std::string> elementsOf(const LaunchData &Data,
                                           unsigned Number) {
  return formatElements(Data.Values[Number].Bytes, Data.Layouts[Number]);
}

static json::Object resultToJson(const DecodedFunction &Kernel,
                                 const LaunchData &Data,
                                 const ExecutionCounts &Counts,
                                 std::optional<Cycles> Modelled) {
  json::Object Document = countsToJson(Counts), Buffers;
  for (unsigned Number : Prints)
    Buffers[utostr(Number)] = elementsOf(Data, Number);
  Document["kernel"] = jsonText(Kernel.Name);
  Document["wave_size"] = Kernel.WaveSize;
  Document["cycles"] = Modelled;
  Document["buffers"] = std::move(Buffers);
  return Document;
}

static void printResult(const DecodedFunction &Kernel, const LaunchData &Data,
                        const ExecutionCounts &Counts,
                        std::optional<Cycles> Modelled) {
  for (unsigned Number : Prints)
    outs() << "argument " << Number << ": "
           << join(elementsOf(Data, Number), " ") << '\n';
  outs() << formatv("{0} (wave{1}): {2}, {3}, {4}, {5}", printable(Kernel.Name),
                    Kernel.WaveSize, counted(Counts.Waves, "wave"),
                    counted(Counts.Instructions, "instruction"),
                    counted(Counts.ValuSlots, "VALU slot"),
                    counted(Counts.Pairs, "pair"));
  if (Modelled)
    outs() << formatv(", {0:f0} modelled SIMD cycles", *Modelled);
  else if (!NoCycles)
    outs() << ", too long a trace to model within the memory limit";
  outs() << '\n';
}

/// Makes the launch that the flags describe. Under --json, its result is added
/// to \p Results instead of printed.
static Error launch(ArrayRef<CodeObject> Objects, json::Array &Results) {
  Expected<Found> Match = findKernel(Objects);
  if (!Match)
    return Match.takeError();
  const DecodedFunction &Kernel = *Match->Kernel;
  LaunchLimits Limits{MaxSteps, uint64_t(MaxMemory) << 20};
  LaunchShape Shape;
  LaunchData Data;
  std::vector<Output> Outputs;
  if (Error E = readShape(*Kernel.Kernel).moveInto(Shape))
    return E;
  if (Error E =
          readArguments(*Kernel.Kernel, Limits.MemoryBytes).moveInto(Data))
    return E;
  if (Error E = readOutputs(Data).moveInto(Outputs))
    return E;

  CycleCounter Counter(*Match->Object, Kernel, /*FillsSimd=*/false);
  Expected<ExecutionCounts> Counts =
      launchKernel(*Match->Object, Kernel, Shape, Data.Values, Limits,
                   NoCycles ? nullptr : &Counter);
  if (!Counts)
    return createStringError("kernel " + Kernel.Name + ": " +
                             toString(Counts.takeError()));
  for (const Output &Out : Outputs)
    if (Error E = writeOutput(Out, Data))
      return E;
  std::optional<Cycles> Modelled = NoCycles ? std::nullopt : Counter.Total;
  if (Json)
    Results.push_back(resultToJson(Kernel, Data, *Counts, Modelled));
  else if (none_of(Outputs, [](const Output &Out) { return Out.File == "-"; }))
    printResult(Kernel, Data, *Counts, Modelled);
  return Error::success();
}

static cl::Option *findFlag(StringRef Name) {
  return Run.OptionsMap.lookup(Name);
}

static constexpr StringLiteral LaunchFlags[] = {
    "kernel", "grid", "group", "offset", "dynamic-lds", "arg", "out", "print"};

static Error setLaunchFlags(StringRef Line) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Line, Saver, Words);
  for (StringRef Name : LaunchFlags)
    findFlag(Name)->reset();
  for (StringRef Word : Words) {
    auto [Name, Value] = Word.ltrim('-').split('=');
    unsigned Number;
    if (!is_contained(LaunchFlags, Name) || Value.empty())
      return createStringError("'" + Word +
                               "' is not a launch's flag with its value");
    if ((Name == "dynamic-lds" || Name == "print") &&
        Value.getAsInteger(0, Number))
      return createStringError("'" + Word + "': expected one number");
    findFlag(Name)->addOccurrence(0, Name, Value);
  }
  return Error::success();
}

/// A launch that fails does not stop the later ones.
static Error launchEachLine(ArrayRef<CodeObject> Objects,
                            json::Array &Results) {
  if (any_of(LaunchFlags, [](StringRef Name) {
        return findFlag(Name)->getNumOccurrences();
      }))
    return createStringError("with --launches, each launch's flags belong in "
                             "the file");
  if (sys::fs::exists(Launches) && !sys::fs::is_regular_file(Launches))
    return createStringError(Launches + ": not a regular file");
  auto File = MemoryBuffer::getFile(Launches);
  if (!File)
    return createFileError(Launches, File.getError());
  line_iterator Line(**File, /*SkipBlanks=*/true, '#');
  if (Line.is_at_end())
    return createStringError(Launches + ": there is no launch");
  Error Failures = Error::success();
  for (; !Line.is_at_end(); ++Line) {
    Error E = setLaunchFlags(*Line);
    if (E || (E = launch(Objects, Results)))
      Failures = joinErrors(
          std::move(Failures),
          createFileError(Launches, Line.line_number(), std::move(E)));
  }
  return Failures;
}

static Expected<Outcome> run() {
  Expected<ReadOptions> Options = Input.options();
  if (!Options)
    return Options.takeError();
  Expected<std::vector<CodeObject>> Objects = readCodeObjects(Path, *Options);
  if (!Objects)
    return Objects.takeError();
  json::Array Results;
  if (Error E = (Launches.empty() ? launch : launchEachLine)(*Objects, Results))
    return E;
  if (Json && Launches.empty())
    printJson(Results.front());
  else if (Json)
    printJson(json::Object{{"launches", json::Value(std::move(Results))}});
  return Outcome::Fine;
}

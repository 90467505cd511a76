//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem run: executes one kernel on the CPU.
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "OutputFiles.h"
#include "Report.h"
#include "RunCaches.h"
#include "RunData.h"
#include "RunSupport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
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
static cl::opt<bool>
    Caches("caches", cl::sub(Run),
           cl::desc("Simulate the caches and LDS banks, and show what each "
                    "access costs"));
static cl::opt<std::string>
    CardName("card", cl::sub(Run), cl::value_desc("name"),
             cl::desc("The card whose caches to simulate (default: the "
                      "chip's largest)"));
static cl::opt<bool> AllowOverReads(
    "allow-over-reads", cl::sub(Run),
    cl::desc("Read zeros past the ends of a buffer, with a warning, instead "
             "of stopping"));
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

struct LaunchData {
  std::vector<ArgumentValue> Values;
  std::vector<ArrayLayout> Layouts;
  /// Empty for a value that came from no file.
  std::vector<std::string> Files;
};

struct LaunchResult {
  ExecutionCounts Counts;
  std::optional<Cycles> Modelled;
  std::optional<CacheSimulator> Simulated;
  OverReads Tolerated;
};

/// What the launches of one command share.
struct Session {
  std::vector<CodeObject> Objects;
  OutputFiles Disk;
  /// Under --json, the results are collected here instead of printed.
  json::Array Results;
  /// The launch's place in the --launches file, for warnings.
  std::string Place;
};
} // namespace

static Expected<Found> findKernel(ArrayRef<CodeObject> Objects) {
  std::vector<StringRef> Symbols = kernelSymbols(Objects);
  if (Symbols.empty())
    return createStringError(Path + ": there is no kernel");
  StringRef Symbol = all_equal(Symbols) ? Symbols.front() : "";
  if (!KernelName.empty())
    if (Error E = selectKernel(KernelName, Symbols).moveInto(Symbol))
      return E;
  SmallVector<Found> Matches;
  for (const CodeObject &Object : Objects)
    if (const DecodedFunction *F = Object.findFunction(Symbol); F && F->Kernel)
      Matches.push_back({&Object, F});
  if (Matches.size() == 1)
    return Matches.front();
  if (!Matches.empty())
    return createStringError(Path + ": several code objects have this kernel; "
                                    "choose a chip with --mcpu");
  return createStringError(Path + ": " +
                           (KernelName.empty()
                                ? "choose a kernel with --kernel"
                                : "there is no kernel " + KernelName) +
                           "; the kernels include " + listKernels(Symbols));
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

/// OpenCL has the types in the metadata, and HIP has them in the symbol.
static std::vector<std::string> argumentTypes(const DecodedFunction &Kernel) {
  std::vector<std::string> Types, FromSymbol = parameterTypes(Kernel.Name);
  for (const KernelArgument &Slot : Kernel.Kernel->Arguments)
    if (!Slot.isHidden())
      Types.push_back(Slot.TypeName);
  return is_contained(Types, "") && FromSymbol.size() == Types.size()
             ? FromSymbol
             : Types;
}

static Expected<LaunchData> readArguments(const DecodedFunction &Kernel,
                                          uint64_t BytesLeft, Session &S) {
  const KernelInfo &Info = *Kernel.Kernel;
  std::vector<std::string> Types = argumentTypes(Kernel);
  Types.resize(Args.size());
  LaunchData Data;
  for (auto [Number, Text] : enumerate(Args)) {
    const KernelArgument *Slot =
        Number < Info.Arguments.size() ? &Info.Arguments[Number] : nullptr;
    Expected<ParsedArgument> Parsed = parseArgument(Text, Slot, BytesLeft);
    if (!Parsed)
      return Parsed.takeError();
    if (std::string Why = describeMismatch(*Parsed, Types[Number]);
        !Why.empty())
      errs() << "tandem: warning: "
             << printable(formatv("{0}argument {1} ({2:200}): {3}", S.Place,
                                  Number, Text, Why)
                              .str())
             << '\n';
    if (!Parsed->File.empty())
      S.Disk.addInput(Parsed->File);
    Data.Files.push_back(Parsed->File);
    BytesLeft -= std::min<uint64_t>(BytesLeft, Parsed->Value.Bytes.size());
    Data.Values.push_back(std::move(Parsed->Value));
    Data.Layouts.push_back(std::move(Parsed->Layout));
  }
  return Data;
}

/// The result refers to \p Data, and writes the buffer as it is by then.
static OutputFile outputOf(const LaunchData &Data, unsigned Number,
                           StringRef File) {
  bool UpdatesInput = sys::fs::equivalent(Data.Files[Number], File);
  bool IsNpy = File.ends_with_insensitive(".npy") ||
               (UpdatesInput && !Data.Layouts[Number].NpyHeader.empty());
  auto Write = [&Data, Number, IsNpy](raw_ostream &OS) {
    ArrayRef<uint8_t> Bytes = Data.Values[Number].Bytes;
    if (IsNpy)
      writeNpy(OS, Bytes, Data.Layouts[Number]);
    else
      OS << toStringRef(Bytes);
  };
  return {formatv("--out={0}={1}", Number, File), File.str(), Write,
          UpdatesInput};
}

static Expected<std::vector<OutputFile>> readOutputs(const LaunchData &Data) {
  auto IsBuffer = [&](unsigned Number) {
    return Number < Data.Values.size() &&
           Data.Values[Number].Kind == ArgumentValue::Buffer;
  };
  for (unsigned Number : Prints)
    if (!IsBuffer(Number))
      return createStringError("--print=" + Twine(Number) +
                               ": that argument is not a buffer");
  std::vector<OutputFile> Outputs;
  for (StringRef Text : Outs) {
    auto [Digits, File] = Text.split('=');
    unsigned Number;
    if (Json && isStandardOutput(File))
      return createStringError("--out=" + Text +
                               " would be mixed with the JSON");
    if (Digits.getAsInteger(10, Number) || File.empty() || !IsBuffer(Number))
      return createStringError("--out=" + Text +
                               ": expected N=FILE, where N is a buffer");
    if (File.ends_with_insensitive(".npz"))
      return createStringError("--out=" + Text +
                               ": a .npz archive is not written; use .npy");
    Outputs.push_back(outputOf(Data, Number, File));
  }
  return Outputs;
}

static std::vector<std::string> elementsOf(const LaunchData &Data,
                                           unsigned Number) {
  return formatElements(Data.Values[Number].Bytes, Data.Layouts[Number]);
}

static json::Object resultToJson(const DecodedFunction &Kernel,
                                 const LaunchData &Data,
                                 const LaunchResult &Result) {
  json::Object Document = countsToJson(Result.Counts), Buffers;
  for (unsigned Number : Prints)
    Buffers[utostr(Number)] = elementsOf(Data, Number);
  Document["kernel"] = jsonText(Kernel.Name);
  Document["wave_size"] = Kernel.WaveSize;
  Document["cycles"] = Result.Modelled;
  Document["buffers"] = std::move(Buffers);
  if (AllowOverReads)
    Document["over_reads"] = Result.Tolerated.Count;
  if (Result.Simulated)
    Document["caches"] = Result.Simulated->toJson();
  return Document;
}

static void printResult(const DecodedFunction &Kernel, const LaunchData &Data,
                        const LaunchResult &Result) {
  const ExecutionCounts &Counts = Result.Counts;
  for (unsigned Number : Prints)
    outs() << "argument " << Number << ": "
           << join(elementsOf(Data, Number), " ") << '\n';
  outs() << formatv("{0} (wave{1}): {2}, {3}, {4}, {5}", printable(Kernel.Name),
                    Kernel.WaveSize, counted(Counts.Waves, "wave"),
                    counted(Counts.Instructions, "instruction"),
                    counted(Counts.ValuSlots, "VALU slot"),
                    counted(Counts.Pairs, "pair"));
  if (Result.Modelled)
    outs() << formatv(", {0:f0} modelled SIMD cycles", *Result.Modelled);
  else if (!NoCycles)
    outs() << ", too long a trace to model within the memory limit";
  outs() << '\n';
  if (Result.Simulated)
    Result.Simulated->print(outs());
}

static Expected<const Card &> cardFor(const Found &Match) {
  CostOptions Launch;
  Launch.Device = CardName.getNumOccurrences()
                      ? findCard(CardName)
                      : &defaultCard(*Match.Object->Target);
  if (!Launch.Device) {
    auto NameOf = [](const Card &C) -> StringRef { return C.Name; };
    return createStringError("unknown card '" + CardName +
                             "'; the known ones are " +
                             join(map_range(allCards(), NameOf), ", "));
  }
  if (CardName.getNumOccurrences())
    if (Error E = checkLaunch(*Match.Object, *Match.Kernel, Launch))
      return E;
  return *Launch.Device;
}

/// Runs the kernel with the observers that the flags ask for.
static Error execute(const Found &Match, const LaunchShape &Shape,
                     const LaunchLimits &Limits, LaunchData &Data,
                     LaunchResult &Result) {
  const auto &[Object, Kernel] = Match;
  CycleCounter Counter(*Object, *Kernel, /*FillsSimd=*/false);
  LaunchObservers Observers;
  if (!NoCycles)
    Observers.Trace = &Counter;
  if (AllowOverReads)
    Observers.Tolerated = &Result.Tolerated;
  if (Caches) {
    Expected<const Card &> Device = cardFor(Match);
    if (!Device)
      return Device.takeError();
    Observers.Accesses = &Result.Simulated.emplace(*Object, *Kernel, *Device,
                                                   Limits.MemoryBytes / 4);
  }
  if (Error E =
          launchKernel(*Object, *Kernel, Shape, Data.Values, Limits, Observers)
              .moveInto(Result.Counts))
    return createStringError("kernel " + Kernel->Name + ": " +
                             toString(std::move(E)));
  if (!NoCycles)
    Result.Modelled = Counter.Total;
  if (Result.Simulated)
    Result.Simulated->replay();
  return Error::success();
}

/// Makes the launch that the flags describe.
static Error launch(Session &S) {
  Expected<Found> Match = findKernel(S.Objects);
  if (!Match)
    return Match.takeError();
  const DecodedFunction &Kernel = *Match->Kernel;
  LaunchLimits Limits{MaxSteps, uint64_t(MaxMemory) << 20};
  LaunchShape Shape;
  LaunchData Data;
  std::vector<OutputFile> Outputs;
  if (Error E = readShape(*Kernel.Kernel).moveInto(Shape))
    return E;
  if (Error E = readArguments(Kernel, Limits.MemoryBytes, S).moveInto(Data))
    return E;
  if (Error E = readOutputs(Data).moveInto(Outputs))
    return E;
  if (Error E = S.Disk.check(Outputs))
    return E;

  LaunchResult Result;
  if (Error E = execute(*Match, Shape, Limits, Data, Result))
    return E;
  if (Result.Tolerated.Count)
    errs() << "tandem: warning: "
           << printable(S.Place + counted(Result.Tolerated.Count, "over-read") +
                        " gave zeros; the first was an " +
                        Result.Tolerated.First)
           << '\n';
  if (Error E = S.Disk.write(Outputs))
    return E;
  if (Json)
    S.Results.push_back(resultToJson(Kernel, Data, Result));
  else if (none_of(Outputs, [](const OutputFile &Out) {
             return isStandardOutput(Out.Path);
           }))
    printResult(Kernel, Data, Result);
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
    if (Word.starts_with("#"))
      break;
    auto [Name, Value] = Word.ltrim('-').split('=');
    if (!is_contained(LaunchFlags, Name) || Value.empty())
      return createStringError("'" + Word +
                               "' is not a launch's flag with its value");
    SmallVector<StringRef> Items;
    Value.split(Items, ',', /*MaxSplit=*/Name == "print" ? -1 : 0);
    for (StringRef Item : Items) {
      unsigned Number;
      if ((Name == "dynamic-lds" || Name == "print") &&
          Item.getAsInteger(0, Number))
        return createStringError("'" + Word + "': expected a number");
      findFlag(Name)->addOccurrence(0, Name, Item);
    }
  }
  return Error::success();
}

/// The text of the --launches file, as UTF-8 with no byte order mark.
static Expected<std::string> readLaunches() {
  if (sys::fs::exists(Launches) && !sys::fs::is_regular_file(Launches))
    return createStringError(Launches + ": not a regular file");
  auto File = MemoryBuffer::getFile(Launches);
  if (!File)
    return createFileError(Launches, File.getError());
  StringRef Text = (*File)->getBuffer();
  ArrayRef<char> Bytes(Text.data(), Text.size());
  std::string Converted;
  if (hasUTF16ByteOrderMark(Bytes) &&
      convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;
  Text.consume_front("\xef\xbb\xbf");
  if (Text.contains('\0'))
    return createStringError(Launches + ": not text; save it as UTF-8");
  return Text.str();
}

/// A launch that fails does not stop the later ones.
static Error launchEachLine(Session &S) {
  if (any_of(LaunchFlags, [](StringRef Name) {
        return findFlag(Name)->getNumOccurrences();
      }))
    return createStringError("with --launches, each launch's flags belong in "
                             "the file");
  Expected<std::string> Text = readLaunches();
  if (!Text)
    return Text.takeError();
  S.Disk.addInput(Launches);
  Error Failures = Error::success();
  unsigned Number = 0;
  char LineEnd = StringRef(*Text).contains('\n') ? '\n' : '\r';
  for (StringRef Line : split(*Text, LineEnd)) {
    ++Number;
    Line = Line.ltrim();
    if (Line.empty() || Line.starts_with("#"))
      continue;
    S.Place = formatv("{0}:{1}: ", Launches.getValue(), Number);
    Error E = setLaunchFlags(Line);
    if (E || (E = launch(S)))
      Failures = joinErrors(std::move(Failures),
                            createFileError(Launches, Number, std::move(E)));
  }
  if (!Failures && S.Place.empty())
    return createStringError(Launches + ": there is no launch");
  return Failures;
}

static Expected<Outcome> run() {
  Expected<ReadOptions> Options = Input.options();
  if (!Options)
    return Options.takeError();
  if (CardName.getNumOccurrences() && !Caches)
    return createStringError("--card needs --caches");
  Options->SourceLines = Caches;
  Session S;
  if (Error E = readCodeObjects(Path, *Options).moveInto(S.Objects))
    return E;
  S.Disk.addInput(Path);
  if (Error E = Launches.empty() ? launch(S) : launchEachLine(S))
    return E;
  if (Json && Launches.empty())
    printJson(S.Results.front());
  else if (Json)
    printJson(json::Object{{"launches", json::Value(std::move(S.Results))}});
  return Outcome::Fine;
}

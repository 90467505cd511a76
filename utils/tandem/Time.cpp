//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem time: the steady-state cost of instructions repeated as a loop.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "tandem/Model/Memory.h"
#include "tandem/Model/Parameters.h"
#include "tandem/Model/Simd.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static constexpr size_t MaxInstructions = 100000;

static Expected<Outcome> runTime();

static Command TimeCommand("time",
                           "Model the cost of instructions repeated as a loop",
                           R"(
The file holds bare gfx11 instructions, at most 100,000. They run from top to
bottom, again and again, in each of --waves waves on one SIMD. The result is
SIMD cycles / (iterations x waves) once the pipeline is full.

Loop control is charged only if it is in the file. A branch backwards is taken
and s_branch is followed forwards; other branches fall through. Memory accesses
hit in the first cache, and all SIMDs compete for LDS and that cache.

Example:
  tandem time loop.s --mcpu=gfx1100 --wave=32 --waves=4 --timeline
)",
                           runTime);

static cl::opt<std::string> Input(cl::Positional, cl::desc("LOOP.s"),
                                  cl::sub(TimeCommand));
static InputFlags Reading(TimeCommand);
static JsonFlag Json(TimeCommand);
static cl::opt<unsigned>
    Waves("waves", cl::init(1), cl::value_desc("1..16"),
          cl::desc("Waves that share the SIMD (default 1)"),
          cl::sub(TimeCommand));
static cl::opt<unsigned>
    LaneStride("lane-stride", cl::value_desc("bytes"), cl::sub(TimeCommand),
               cl::desc("The distance between the addresses of neighbouring "
                        "lanes in each access (default: consecutive)"));
static cl::opt<bool> ShowTimeline("timeline",
                                  cl::desc("Show the first iterations"),
                                  cl::sub(TimeCommand));
static cl::opt<bool>
    ShowParameters("parameters",
                   cl::desc("List the model's parameters and their sources"),
                   cl::sub(TimeCommand));

namespace {
enum class Delays { Auto, Written, Ideal };

struct Stream {
  const CodeObject &Object;
  const DecodedFunction &Function;
  std::vector<TraceStep> Body;
  Machine Simd;

  std::string text(const Inst *I) const {
    return Object.text(Function, *static_cast<const DecodedInst *>(I));
  }
};
} // namespace

static cl::opt<Delays> DelayMode(
    "delays", cl::value_desc("mode"),
    cl::desc("written: a stall without s_delay_alu also holds up other waves. "
             "ideal: as if a compiler had added the delays and waits. auto "
             "(the default): written if there is an s_delay_alu or a WMMA"),
    cl::init(Delays::Auto), cl::sub(TimeCommand),
    cl::values(clEnumValN(Delays::Written, "written", ""),
               clEnumValN(Delays::Ideal, "ideal", ""),
               clEnumValN(Delays::Auto, "auto", "")));

static Sync syncMode(ArrayRef<TraceStep> Body) {
  // The cost of a missing delay has been measured only beside WMMA.
  bool IsFinal = any_of(Body, [](const TraceStep &Step) {
    return Step.I->Op->Class == OpClass::Delay || Step.I->Op->isWmma();
  });
  return DelayMode == Delays::Written || (DelayMode == Delays::Auto && IsFinal)
             ? Sync::AsWritten
             : Sync::Dependences;
}

/// If the code branches back, the set-up before the loop and the exit after
/// it are no part of an iteration.
static std::pair<size_t, size_t> loopBounds(ArrayRef<DecodedInst> Insts) {
  size_t Begin = Insts.size(), End = 0;
  for (auto [Index, I] : enumerate(Insts))
    if (I.Target <= Index) {
      Begin = std::min<size_t>(Begin, I.Target);
      End = Index + 1;
    }
  return End ? std::pair(Begin, End) : std::pair(size_t(0), Insts.size());
}

static AccessShape shapeOf(const Opcode &Op) {
  if (!LaneStride.getNumOccurrences() || !Op.AccessBytes ||
      Op.Role == OpRole::LanePermute)
    return {};
  std::array<uint64_t, 32> Addresses;
  for (auto [Lane, Address] : enumerate(Addresses))
    Address = Lane * LaneStride;
  return {uint8_t(passesOf(Op, Addresses, /*Active=*/~0u))};
}

static Expected<std::vector<TraceStep>> loopBody(const DecodedFunction &F) {
  std::vector<TraceStep> Body;
  auto [Begin, End] = loopBounds(F.Insts);
  for (size_t Index = Begin; Index < End; ++Index) {
    const DecodedInst &I = F.Insts[Index];
    auto Refuse = [&](StringRef Why) {
      return createStringError(
          I.AsmLine ? formatv("{0}:{1}: {2}", Input, I.AsmLine, Why).str()
                    : formatv("{0}: {1:x}: {2}", Input, I.Address, Why).str());
    };
    if (!I.IsValid)
      return Refuse("not a valid instruction; for a pair, try 'tandem check'");
    if (I.isPair() && F.WaveSize == 64)
      return Refuse("a VOPD pair does not run in wave64");
    if (I.Op->Role == OpRole::End)
      continue;
    bool Jumps =
        is_contained({OpRole::Jump, OpRole::Call, OpRole::SetPc}, I.Op->Role);
    Body.push_back({&I, Jumps || I.Target <= Index, /*HalfIsEmpty=*/false,
                    shapeOf(*I.Op)});
    if (Jumps && I.Target > Index && I.Target < End)
      Index = I.Target - 1;
  }
  if (Body.empty())
    return createStringError(Input + ": no instructions to time");
  if (Body.size() > MaxInstructions)
    return createStringError(formatv("{0}: {1} instructions; the limit is {2}",
                                     Input, Body.size(), MaxInstructions));
  return Body;
}

static double rounded(double Value) { return std::round(Value * 1e3) / 1e3; }

static StringRef bottleneck(const SteadyState &Cost) {
  auto Busiest = static_cast<Unit>(max_element(Cost.Busy.Values) -
                                   Cost.Busy.Values.begin());
  constexpr double Saturated = 0.9;
  return Cost.Busy[Busiest] >= Saturated * Cost.PerIteration &&
                 Busiest != Unit::None
             ? describe(Busiest)
             : "latency";
}

/// The first two iterations, or as much of them as a reader can take in.
static std::vector<TimelineEvent> timeline(const Stream &S) {
  constexpr size_t MaxEvents = 200;
  std::vector<TimelineEvent> Events;
  simulateLoop(S.Simd, ArrayRef(S.Body).take_front(MaxEvents), Waves,
               /*Iterations=*/2, [&](const TimelineEvent &Event) {
                 if (Events.size() < MaxEvents)
                   Events.push_back(Event);
               });
  return Events;
}

static void printTimeline(const Stream &S) {
  constexpr unsigned Width = 64;
  outs() << "\nTimeline: . waiting  E on its unit  e result on its way\n"
         << "Each block shows " << Width << " cycles.\n";
  int64_t Origin = -1;
  for (const TimelineEvent &Event : timeline(S)) {
    int64_t Window = int64_t(Event.At) / Width * Width;
    if (std::exchange(Origin, Window) != Window) {
      outs() << "\nwave cycle  ";
      for (unsigned Column = 0; Column != Width; Column += 8)
        outs() << left_justify(std::to_string(Origin + Column), 8);
      outs() << '\n';
    }
    outs() << format("%4u %5g  ", Event.Wave, Event.At);
    for (int64_t Cycle = Origin; Cycle != Origin + Width; ++Cycle) {
      double Since = Cycle - std::floor(Event.At);
      outs() << (Since < -Event.Stall            ? ' '
                 : Since < 0                     ? '.'
                 : Since < Event.Busy            ? 'E'
                 : Event.Pipe == Unit::None      ? ' '
                 : Since < Event.Done - Event.At ? 'e'
                                                 : ' ');
    }
    outs() << "  " << S.text(Event.I);
    if (Event.Stall > 0)
      outs() << format("  ; waits %g: ", Event.Stall) << describe(Event.Cause);
    if (Event.BankStall > 0)
      outs() << format("  ; banks +%g", Event.BankStall);
    outs() << '\n';
  }
}

static StringRef delaysUsed(const Stream &S) {
  return S.Simd.Mode == Sync::AsWritten ? "written" : "ideal";
}

static void printText(const Stream &S, const SteadyState &Cost) {
  auto Row = [](StringRef Name) -> raw_ostream & {
    return outs() << left_justify(Name, 24);
  };
  outs() << formatv("{0}, wave{1}, {2} per SIMD, delays {3} (modelled)\n\n",
                    S.Simd.Target->Name, S.Simd.WaveSize,
                    Twine(Waves) + (Waves == 1 ? " wave" : " waves"),
                    delaysUsed(S));
  Row("Instructions:") << S.Body.size() << '\n';
  Row("Cycles per iteration:") << format("%.2f\n", Cost.PerIteration);
  Row("Bottleneck:") << bottleneck(Cost) << "\n\nBusy cycles per iteration:\n";
  for (auto [Index, Busy] : enumerate(Cost.Busy.Values))
    if (Busy > 0)
      Row("  " + describe(static_cast<Unit>(Index)).str())
          << format("%.2f\n", Busy);
  if (Cost.BankStall > 0)
    Row("  of VALU, for banks") << format("%.2f\n", Cost.BankStall);
  if (ShowTimeline)
    printTimeline(S);
}

static json::Value toJson(const Stream &S, const SteadyState &Cost) {
  json::Object Busy;
  for (unsigned Index = 1; Index != NumUnits; ++Index)
    Busy[describe(static_cast<Unit>(Index))] = rounded(Cost.Busy.Values[Index]);
  json::Object Result{{"mcpu", S.Simd.Target->Name},
                      {"wave", S.Simd.WaveSize},
                      {"waves", Waves.getValue()},
                      {"delays", delaysUsed(S)},
                      {"instructions", S.Body.size()},
                      {"cycles_per_iteration", rounded(Cost.PerIteration)},
                      {"bottleneck", bottleneck(Cost)},
                      {"bank_stall_cycles", rounded(Cost.BankStall)},
                      {"busy_cycles", std::move(Busy)}};
  if (!ShowTimeline)
    return Result;
  json::Array Events;
  for (const TimelineEvent &Event : timeline(S))
    Events.push_back(json::Object{{"wave", Event.Wave},
                                  {"instruction", S.text(Event.I)},
                                  {"unit", describe(Event.Pipe)},
                                  {"issue", Event.At},
                                  {"done", Event.Done},
                                  {"stall", Event.Stall},
                                  {"cause", describe(Event.Cause)}});
  Result["timeline"] = std::move(Events);
  return Result;
}

static void printParameters() {
  json::Array Rows;
  for (const Parameter &P : AllParameters) {
    if (Json)
      Rows.push_back(json::Object{{"name", P.Name},
                                  {"value", P.Value},
                                  {"evidence", P.Evidence.lower()},
                                  {"source", P.Source},
                                  {"meaning", P.Meaning}});
    else
      outs() << left_justify(P.Name, 23) << format("%7g  ", P.Value)
             << left_justify(P.Evidence.lower(), 12)
             << left_justify(P.Source, 17) << P.Meaning << '\n';
  }
  if (Json)
    printJson(json::Object{{"parameters", std::move(Rows)}});
}

static Expected<CodeObject> readStream() {
  if (Input.empty())
    return createStringError("no input file; try 'tandem time --help'");
  if (Waves < 1 || Waves > unsigned(param::WaveSlots))
    return createStringError("--waves must be from 1 to %d", param::WaveSlots);
  Expected<ReadOptions> Options = Reading.options();
  if (!Options)
    return Options.takeError();
  Expected<std::vector<CodeObject>> Objects = readCodeObjects(Input, *Options);
  if (!Objects)
    return Objects.takeError();
  if (Objects->size() != 1 || Objects->front().Functions.size() > 1)
    return createStringError(
        Input + ": more than one function; 'tandem report' costs whole files");
  if (Objects->front().Functions.empty())
    return createStringError(Input + ": no instructions to time");
  return std::move(Objects->front());
}

static Expected<Outcome> runTime() {
  if (ShowParameters) {
    printParameters();
    return Outcome::Fine;
  }
  Expected<CodeObject> Object = readStream();
  if (!Object)
    return Object.takeError();
  const DecodedFunction &F = Object->Functions.front();
  Expected<std::vector<TraceStep>> Body = loopBody(F);
  if (!Body)
    return Body.takeError();

  Machine Simd{Object->Target, F.WaveSize, syncMode(*Body)};
  Stream S{*Object, F, std::move(*Body), Simd};
  SteadyState Cost = steadyState(S.Simd, S.Body, Waves);
  if (Json)
    printJson(toJson(S, Cost));
  else
    printText(S, Cost);
  return Outcome::Fine;
}

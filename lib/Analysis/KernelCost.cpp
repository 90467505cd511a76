//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Weighs the loops and callees of a kernel, and states what that assumes.
//===----------------------------------------------------------------------===//

#include "tandem/Analysis/KernelCost.h"
#include "Throughput.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>
#include <map>

using namespace llvm;
using namespace tandem;

static constexpr uint32_t None = ControlFlow::None;
static constexpr unsigned MaxCallDepth = 32;

namespace {
/// Everything that a function can reach through direct calls, itself included.
struct Reach {
  uint64_t CodeBytes = 0, CodeLines = 0;
  unsigned Vgprs = 0, Sgprs = 0;
  bool HasDivergentLoop = false, HasUnknownCall = false, HasInvalidCode = false;
  std::vector<const DecodedFunction *> Functions;
};

/// One run of each region of a function, with inner loops and callees.
using RegionDemands = std::vector<Demand>;
} // namespace

struct CostAnalysis::Impl {
  Impl(const CodeObject &Object, CostOptions Options)
      : Object(Object), Options(Options) {}

  Machine machine(const DecodedFunction &F) const;
  const ControlFlow &flow(const DecodedFunction &F);
  const Reach &reach(const DecodedFunction &F);
  const AssumedLaunch &launch(const DecodedFunction &F);
  const Profile &profile(const DecodedFunction &F);
  const Demand *calleeDemand(uint32_t Callee, unsigned Depth,
                             const Throughput &Simd);
  RegionDemands weigh(const DecodedFunction &F, unsigned BaseDepth,
                      const Throughput &Simd);

  void setResources(const DecodedFunction &F, KernelCost &Cost);
  void addLoops(const DecodedFunction &F, const RegionDemands &Demands,
                const Throughput &Simd, KernelCost &Cost);
  void annotate(const DecodedFunction &F, KernelCost &Cost);
  void addTimeline(const DecodedFunction &F, KernelCost &Cost);
  void stateAssumptions(const DecodedFunction &F, KernelCost &Cost);

  const CodeObject &Object;
  CostOptions Options;
  std::map<const DecodedFunction *, ControlFlow> Flows;
  std::map<const DecodedFunction *, AssumedLaunch> Launches;
  std::map<const DecodedFunction *, Profile> Profiles;
  std::map<const DecodedFunction *, Reach> Reaches;

  /// The callees of the kernel that is being costed. Which call of a recursion
  /// is ignored depends on the kernel, so this is reset for each.
  struct CallWalk {
    /// By function and by the loop depth of the call.
    std::map<std::pair<uint32_t, unsigned>, Demand> Callees;
    SmallVector<const DecodedFunction *> Stack;
    bool IsRecursive = false, IsTooDeep = false;
  };
  CallWalk Calls;
};

Machine CostAnalysis::Impl::machine(const DecodedFunction &F) const {
  return {Object.Target, std::max(F.WaveSize, Options.WaveSize),
          Sync::AsWritten, F.Kernel && !F.Kernel->IsWgpMode};
}

const ControlFlow &CostAnalysis::Impl::flow(const DecodedFunction &F) {
  return Flows.try_emplace(&F, F).first->second;
}

const AssumedLaunch &CostAnalysis::Impl::launch(const DecodedFunction &F) {
  unsigned Vgprs = F.Kernel ? F.Kernel->Vgprs : reach(F).Vgprs;
  return Launches
      .try_emplace(&F, Object, F, Options, machine(F).WaveSize, Vgprs)
      .first->second;
}

const Profile &CostAnalysis::Impl::profile(const DecodedFunction &F) {
  return Profiles
      .try_emplace(&F, Object, flow(F), launch(F), machine(F), Options)
      .first->second;
}

const Reach &CostAnalysis::Impl::reach(const DecodedFunction &F) {
  auto [It, IsNew] = Reaches.try_emplace(&F);
  Reach &R = It->second;
  if (!IsNew)
    return R;
  DenseSet<const DecodedFunction *> Seen = {&F};
  R.Functions = {&F};
  for (size_t Done = 0; Done != R.Functions.size(); ++Done) {
    const DecodedFunction &Next = *R.Functions[Done];
    R.CodeBytes += Next.Size;
    R.CodeLines += divideCeil(Next.Address % param::CacheLineBytes + Next.Size,
                              param::CacheLineBytes);
    R.Vgprs = std::max(R.Vgprs, Next.VgprsNamed);
    R.Sgprs = std::max(R.Sgprs, Next.SgprsNamed);
    const ControlFlow &Flow = flow(Next);
    for (const ControlFlow::Loop &L : Flow.Loops)
      R.HasDivergentLoop |= L.IsDivergent;
    R.HasInvalidCode |= Flow.HasInvalidCode;
    for (uint32_t Callee : Flow.Callees) {
      if (Callee == None)
        R.HasUnknownCall = true;
      else if (Seen.insert(&Object.Functions[Callee]).second)
        R.Functions.push_back(&Object.Functions[Callee]);
    }
  }
  return R;
}

/// Null for a call that is not followed.
const Demand *CostAnalysis::Impl::calleeDemand(uint32_t Callee, unsigned Depth,
                                               const Throughput &Simd) {
  if (Callee == None)
    return nullptr;
  bool Recurses = is_contained(Calls.Stack, &Object.Functions[Callee]);
  if (Recurses || Calls.Stack.size() > MaxCallDepth) {
    (Recurses ? Calls.IsRecursive : Calls.IsTooDeep) = true;
    return nullptr;
  }
  auto &Callees = Calls.Callees;
  std::pair Key(Callee, std::min(Depth, MaxWeightedDepth));
  auto It = Callees.find(Key);
  if (It == Callees.end())
    It = Callees
             .emplace(Key, weigh(Object.Functions[Callee], Depth, Simd).back())
             .first;
  return &It->second;
}

/// Charges the instruction cache misses of a loop with \p Footprint bytes.
static void chargeFetch(Demand &D, uint64_t Footprint) {
  double Missed = D.FetchedBytes * instructionMissRate(Footprint);
  D.Fetch += Missed * param::RefetchPerByte;
  D.FetchedBytes -= Missed;
}

namespace {
/// Adds up one region. An inner loop or a callee joins the phase that it is in,
/// unless it has barriers of its own.
struct RegionSum {
  std::vector<Demand> Phases;
  Demand Closed;
  /// The bytes of its code, with callees.
  uint64_t Footprint = 0;

  void add(const Demand &Part, double Times, unsigned Phase) {
    (Part.Barriers ? Closed : Phases[Phase]).add(Part, Times);
  }

  Demand total(bool IsLoop, const Throughput &Simd) {
    bool HasBarriers = Phases.size() > 1 || Closed.Barriers;
    // The end of one iteration and the start of the next are one phase.
    if (IsLoop && Phases.size() > 1) {
      Phases.front().add(Phases.back(), 1);
      Phases.pop_back();
    }
    for (Demand &Phase : Phases) {
      if (HasBarriers)
        Simd.closePhase(Phase);
      Closed.add(Phase, 1);
    }
    return Closed;
  }
};
} // namespace

RegionDemands CostAnalysis::Impl::weigh(const DecodedFunction &F,
                                        unsigned BaseDepth,
                                        const Throughput &Simd) {
  const Profile &P = profile(F);
  Machine M = machine(F);
  RegionDemands Demands(P.Regions.size());
  std::vector<RegionSum> Sums;
  for (const Profile::Region &Region : P.Regions)
    Sums.push_back({Region.Phases, {}, Region.CodeBytes});
  Calls.Stack.push_back(&F);
  for (auto [Index, Region, Sum, D] : enumerate(P.Regions, Sums, Demands)) {
    const ControlFlow::Loop *L =
        Index < P.Flow.Loops.size() ? &P.Flow.Loops[Index] : nullptr;
    unsigned Depth = BaseDepth + (L ? L->Depth : 0);
    SmallDenseSet<uint32_t> Called;
    for (const Profile::Call &Call : Region.Calls) {
      const Demand *Callee = calleeDemand(Call.Callee, Depth, Simd);
      if (!Callee)
        continue;
      Demand Body = *Callee;
      if (Call.IsDivergent)
        Body.diverge(divergentBranchRuns(M));
      Sum.add(Body, Call.Share, Call.Phase);
      if (L && Called.insert(Call.Callee).second)
        Sum.Footprint += reach(Object.Functions[Call.Callee]).CodeBytes;
    }
    D = Sum.total(L, Simd);
    if (!L)
      break;

    chargeFetch(D, Sum.Footprint);
    Demand Iteration = D;
    if (L->IsDivergent)
      Iteration.diverge(divergentLoopRuns(M, Options));
    const Behaviour::Loop &Seen = P.Seen.Loops[Index];
    double Trips = Seen.From == TripSource::Default && Depth > MaxWeightedDepth
                       ? 1
                       : Seen.Trips;
    // What stays in the cache is fetched for the first iteration only.
    Iteration.FetchedBytes /= std::max(Trips, 1.0);
    RegionSum &Parent = Sums[P.regionOf(L->Parent)];
    Parent.add(Iteration, Seen.Entries * Trips, Region.PhaseInParent);
    Parent.Footprint += Sum.Footprint;
  }
  Calls.Stack.pop_back();
  return Demands;
}

void CostAnalysis::Impl::setResources(const DecodedFunction &F,
                                      KernelCost &Cost) {
  const Reach &R = reach(F);
  Cost.WaveSize = machine(F).WaveSize;
  Cost.Vgprs = F.Kernel ? F.Kernel->Vgprs : R.Vgprs;
  Cost.Sgprs = F.Kernel ? F.Kernel->Sgprs : R.Sgprs;
  Cost.LdsBytes = F.Kernel ? F.Kernel->LdsBytes : 0;
  Cost.DynamicLdsBytes = F.Kernel ? Options.DynamicLdsBytes : 0;
  Cost.ScratchBytes = F.Kernel ? F.Kernel->ScratchBytes : 0;
  Cost.WorkgroupSize = launch(F).groupSize();
  Cost.LaneUse =
      double(Cost.WorkgroupSize) / alignTo(Cost.WorkgroupSize, Cost.WaveSize);
  Cost.Resident = launch(F).Resident;
  Cost.HasDivergentLoop = R.HasDivergentLoop;
  Cost.CodeBytes = F.Size;
  Cost.CodeLines = R.CodeLines;
  Cost.FitsInstructionCache = R.CodeBytes <= param::InstructionCacheBytes;
}

void CostAnalysis::Impl::addLoops(const DecodedFunction &F,
                                  const RegionDemands &Demands,
                                  const Throughput &Simd, KernelCost &Cost) {
  const Profile &P = profile(F);
  Cost.Loops.resize(P.Flow.Loops.size());
  for (LoopCost &Loop : Cost.Loops)
    Loop.First = None;
  Cycles InLoops = 0;
  for (auto [Index, L, Loop] : enumerate(P.Flow.Loops, Cost.Loops)) {
    Simd.cost(Demands[Index], Loop);
    Loop.Header = P.Flow.Blocks[L.Header].Begin;
    Loop.Depth = L.Depth;
    Loop.Weight = P.Seen.Loops[Index].Weight;
    Loop.Trips = P.Seen.Loops[Index].Trips;
    Loop.TripsFrom = P.Seen.Loops[Index].From;
    Loop.IsDivergent = L.IsDivergent;
    add(Loop.Static, P.Regions[Index].Static, 1);
    Loop.CodeBytes += P.Regions[Index].CodeBytes;
    for (uint32_t Member : L.Blocks) {
      Loop.First = std::min(Loop.First, P.Flow.Blocks[Member].Begin);
      Loop.Last = std::max(Loop.Last, P.Flow.Blocks[Member].End - 1);
    }
    if (L.Parent == None) {
      InLoops += Loop.Weight * Loop.PerWave;
      continue;
    }
    LoopCost &Parent = Cost.Loops[L.Parent];
    add(Parent.Static, Loop.Static, 1);
    Parent.CodeBytes += Loop.CodeBytes;
    Parent.First = std::min(Parent.First, Loop.First);
    Parent.Last = std::max(Parent.Last, Loop.Last);
  }
  // Loops with different bottlenecks overlap, so their sum can pass the whole.
  for (LoopCost &Loop : Cost.Loops)
    Loop.Share = std::min(
        Loop.Weight * Loop.PerWave / std::max(InLoops, Cost.PerWave), 1.0);
}

void CostAnalysis::Impl::annotate(const DecodedFunction &F, KernelCost &Cost) {
  const Profile &P = profile(F);
  Cost.Insts = P.Insts;
  for (auto [B, Seen] : zip_equal(P.Flow.Blocks, P.Seen.Blocks)) {
    unsigned Depth = B.Loop == None ? 0 : P.Flow.Loops[B.Loop].Depth;
    for (uint32_t Index = B.Begin; Index != B.End; ++Index) {
      Cost.Insts[Index].LoopDepth = Depth;
      Cost.Insts[Index].Weight = Seen.Weight;
    }
  }
}

/// Cost.Loops must still be in the order of the control flow's.
void CostAnalysis::Impl::addTimeline(const DecodedFunction &F,
                                     KernelCost &Cost) {
  constexpr unsigned MaxWaves = 4, MaxSteps = 400, Iterations = 2;
  const Profile &P = profile(F);
  const ControlFlow &Flow = P.Flow;
  uint32_t Hottest = None;
  for (auto [Index, L, Loop] : enumerate(Flow.Loops, Cost.Loops))
    if (L.IsInnermost &&
        (Hottest == None || Loop.Share > Cost.Loops[Hottest].Share))
      Hottest = Index;

  std::vector<TraceStep> Trace;
  for (unsigned Run = 0; Run != (Hottest == None ? 1 : Iterations); ++Run)
    for (auto [Number, B] : enumerate(Flow.Blocks))
      if (B.Loop == Hottest && P.Seen.Blocks[Number].Share > 0)
        for (uint32_t Index = B.Begin;
             Index != B.End && Trace.size() != MaxSteps; ++Index)
          Trace.push_back(P.step(F, Number, Index));

  Timeline &T = Cost.Pipeline;
  T.Waves = std::min(Cost.Resident.Waves, MaxWaves);
  auto Record = [&](const TimelineEvent &Event) {
    uint32_t Index = static_cast<const DecodedInst *>(Event.I) - F.Insts.data();
    T.Events.push_back({Event, Event.Wave, Index});
    T.Length = std::max(T.Length, Event.At + std::max(Event.Busy, 1.0));
  };
  simulateLoop(machine(F), Trace, T.Waves, /*Iterations=*/1, Record);
}

template <typename... Values>
static std::string sentence(const char *Format, const Values &...Arguments) {
  std::string Text;
  raw_string_ostream(Text) << format(Format, Arguments...);
  return Text;
}

void CostAnalysis::Impl::stateAssumptions(const DecodedFunction &F,
                                          KernelCost &Cost) {
  const Reach &R = reach(F);
  auto State = [&](bool Applies, std::string Text) {
    if (Applies)
      Cost.Assumptions.push_back(std::move(Text));
  };
  auto AnyFunction = [&](auto Test) {
    return any_of(R.Functions, [&](const DecodedFunction *Each) {
      return Test(profile(*Each).Seen);
    });
  };
  auto HasLoop = [&](TripSource From) {
    return AnyFunction([&](const Behaviour &Seen) {
      return any_of(Seen.Loops, [&](const Behaviour::Loop &L) {
        return L.From == From && L.Weight;
      });
    });
  };
  auto HasAccess = [&](AddressPattern Pattern, bool IsLds) {
    return AnyFunction([&](const Behaviour &Seen) {
      return any_of(make_second_range(Seen.Accesses), [&](const AccessCost &A) {
        return A.Pattern == Pattern && A.IsLds == IsLds && A.Weight;
      });
    });
  };
  const AssumedLaunch &Launch = launch(F);
  State(HasLoop(TripSource::Default) || HasLoop(TripSource::Unrolled),
        sentence("Each loop runs %g times, down to a depth of %u, unless its "
                 "count is known.",
                 Options.TripCount, MaxWeightedDepth));
  State(HasLoop(TripSource::Unrolled),
        "An unrolled loop and its remainder share their count.");
  State(HasLoop(TripSource::Lanes),
        "A loop over the active lanes visits all, or a quarter "
        "under a divergent branch.");
  State(HasLoop(TripSource::Retry), "A compare-and-swap succeeds at once.");
  State(AnyFunction([](const Behaviour &Seen) { return Seen.HasOpenBranch; }),
        "A uniform branch on an unknown value takes its longer side.");
  State(Cost.DivergentShare > 0,
        "Both sides of a divergent branch on an unknown value run.");
  State(HasAccess(AddressPattern::Guessed, false) ||
            HasAccess(AddressPattern::Guessed, true),
        sentence("In addresses, arguments with no stated value are %u, and "
                 "loaded values are random.",
                 GuessedArgument));
  State(HasAccess(AddressPattern::Gather, false),
        sentence("A gather takes random indices of %u bits.", LoadedIndexBits));
  State(Options.HitRate && Cost.Memory.BytesPerWorkItem > 0,
        sentence("Each cache level serves %g%% of what reaches it.",
                 100 * Options.HitRate.value_or(0)));
  State(HasAccess(AddressPattern::Assumed, false),
        Options.HitRate ? "Accesses at unknown addresses are coalesced."
                        : "Accesses at unknown addresses are coalesced, and "
                          "each cache level serves 50% of what reaches it.");
  State(Cost.Busy[Unit::ScalarMemory] > 0, "Scalar loads hit in their cache.");
  State(HasAccess(AddressPattern::Assumed, true),
        "LDS accesses at unknown addresses have no bank conflicts.");
  State(!Options.Group && (!F.Kernel || !F.Kernel->RequiredWorkgroupSize),
        Launch.Group[1] == 1
            ? sentence("A workgroup has %u work-items.", Cost.WorkgroupSize)
            : sentence("A workgroup has %u work-items, as %u x %u.",
                       Cost.WorkgroupSize, Launch.Group[0], Launch.Group[1]));
  State(!Launch.HasGrid,
        "The launch fills the chip, with about a million work-items.");
  State(Launch.HasGrid && F.Kernel &&
            Launch.numGroups() < Launch.Resident.Groups * Launch.Device.wgps(),
        "The launch is too small to fill the chip, so it has fewer waves per "
        "SIMD than the occupancy allows.");
  State(!Options.DynamicLdsBytes, "The launch has no dynamic LDS.");
  State(!Options.Device && (Launch.HasGrid || Cost.Memory.BytesPerWorkItem > 0),
        sentence("The card is the %s.", Launch.Device.Name.data()));
  State(
      Cost.Memory.FootprintBytes > 0 && Launch.Device.InfinityCacheMiB,
      "Data that fit in the Infinity Cache are there from the launch before.");
  State(Cost.WaveSize != F.WaveSize,
        "Compiled for wave64, the code would keep its order and registers.");
  State(Cost.WaveSize == 64,
        "Wave64 issue rates come from Mesa's tables, not from measurements.");
  State(Cost.WaveSize == 64 && Cost.DivergentShare > 0,
        sentence("A wave64 wave runs a divergent branch %g times and a "
                 "divergent loop %g times as often as a wave32 one.",
                 param::DivergentBranchRuns,
                 divergentLoopRuns(machine(F), Options)));
  State(R.HasUnknownCall, "Indirect and external callees cost nothing.");
  State(Calls.IsRecursive, "A recursive function runs once.");
  State(Calls.IsTooDeep,
        sentence("Calls nested more than %u deep cost nothing.", MaxCallDepth));
  State(R.HasInvalidCode, "Bytes that are no instruction take one cycle.");
}

CostAnalysis::CostAnalysis(const CodeObject &Object, CostOptions Options)
    : State(std::make_unique<Impl>(Object, Options)) {}

CostAnalysis::~CostAnalysis() = default;

KernelCost CostAnalysis::cost(const DecodedFunction &F) {
  KernelCost Cost;
  State->setResources(F, Cost);
  State->Calls = {};
  Throughput Simd(State->launch(F), Cost.WaveSize);
  RegionDemands Demands = State->weigh(F, /*BaseDepth=*/0, Simd);
  Demand &Whole = Demands.back();
  chargeFetch(Whole, State->reach(F).CodeBytes);

  Simd.cost(Whole, Cost);
  Cost.Memory = Simd.roofline(Whole);
  const Behaviour &Seen = State->profile(F).Seen;
  Cost.Memory.FootprintBytes = Seen.FootprintBytes;
  append_range(Cost.Accesses, make_second_range(Seen.Accesses));
  if (F.Kernel && State->Options.Grid)
    Cost.Time = Simd.predict(Whole, State->Options.Clock);
  if (Whole.Counts.Instructions)
    Cost.DivergentShare =
        Whole.DivergentInstructions / Whole.Counts.Instructions;
  for (const Profile::Region &Region : State->profile(F).Regions)
    add(Cost.Static, Region.Static, 1);

  State->addLoops(F, Demands, Simd, Cost);
  if (State->Options.Annotate) {
    State->annotate(F, Cost);
    State->addTimeline(F, Cost);
  }
  sort(Cost.Loops, [](const LoopCost &A, const LoopCost &B) {
    return std::pair(A.First, A.Depth) < std::pair(B.First, B.Depth);
  });
  State->stateAssumptions(F, Cost);
  return Cost;
}

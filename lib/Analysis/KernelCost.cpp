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
static constexpr unsigned UsualWorkgroupSize = 256;

namespace {
/// Everything that a function can reach through direct calls, itself included.
struct Reach {
  uint64_t CodeBytes = 0, CodeLines = 0;
  unsigned Vgprs = 0, Sgprs = 0;
  bool HasLoop = false, HasDivergentLoop = false, HasBranch = false;
  bool HasLaneLoop = false, HasUnknownCall = false, HasInvalidCode = false;
};

/// One run of each region of a function, with inner loops and callees.
using RegionDemands = std::vector<Demand>;
} // namespace

struct CostAnalysis::Impl {
  Impl(const CodeObject &Object, CostOptions Options)
      : Object(Object), Options(Options) {}

  Machine machine(const DecodedFunction &F) const;
  double trips(const DecodedFunction &F, const ControlFlow::Loop &L,
               unsigned Depth);
  double weight(const DecodedFunction &F, const ControlFlow::Loop &L) {
    return loopWeight(L.Depth - 1, Options.TripCount) * trips(F, L, L.Depth);
  }

  const Profile &profile(const DecodedFunction &F);
  const Reach &reach(const DecodedFunction &F);
  const Demand *calleeDemand(uint32_t Callee, unsigned Depth);
  RegionDemands weigh(const DecodedFunction &F, unsigned BaseDepth);

  void setResources(const DecodedFunction &F, KernelCost &Cost);
  void addLoops(const DecodedFunction &F, const RegionDemands &Demands,
                const Throughput &Simd, KernelCost &Cost);
  void annotate(const DecodedFunction &F, KernelCost &Cost);
  void addTimeline(const DecodedFunction &F, KernelCost &Cost);
  void stateAssumptions(const DecodedFunction &F, KernelCost &Cost);

  const CodeObject &Object;
  CostOptions Options;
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
          Sync::AsWritten, missCycles(*Object.Target, Options.HitRate)};
}

const Profile &CostAnalysis::Impl::profile(const DecodedFunction &F) {
  return Profiles.try_emplace(&F, F, machine(F), Options).first->second;
}

/// \p Depth includes the loops around the call of \p F.
double CostAnalysis::Impl::trips(const DecodedFunction &F,
                                 const ControlFlow::Loop &L, unsigned Depth) {
  if (!L.VisitsLanes)
    return Depth <= MaxWeightedDepth ? Options.TripCount : 1;
  bool IsDivergent = profile(F).Flow.Blocks[L.Header].IsDivergent;
  return machine(F).WaveSize / (IsDivergent ? 4.0 : 1.0);
}

const Reach &CostAnalysis::Impl::reach(const DecodedFunction &F) {
  auto [It, IsNew] = Reaches.try_emplace(&F);
  Reach &R = It->second;
  if (!IsNew)
    return R;
  DenseSet<const DecodedFunction *> Seen = {&F};
  SmallVector<const DecodedFunction *> Work = {&F};
  while (!Work.empty()) {
    const DecodedFunction &Next = *Work.pop_back_val();
    const Profile &P = profile(Next);
    R.CodeBytes += Next.Size;
    R.CodeLines += divideCeil(Next.Address % param::CacheLineBytes + Next.Size,
                              param::CacheLineBytes);
    R.Vgprs = std::max(R.Vgprs, Next.VgprsNamed);
    R.Sgprs = std::max(R.Sgprs, Next.SgprsNamed);
    R.HasBranch |= P.Flow.Blocks.size() > 1;
    R.HasInvalidCode |= P.HasInvalidCode;
    for (const ControlFlow::Loop &L : P.Flow.Loops) {
      (L.VisitsLanes ? R.HasLaneLoop : R.HasLoop) = true;
      R.HasDivergentLoop |= L.IsDivergent;
    }
    for (const Profile::Region &Region : P.Regions)
      for (const Profile::Call &Call : Region.Calls) {
        if (Call.Callee == None) {
          R.HasUnknownCall = true;
          continue;
        }
        const DecodedFunction *Callee = &Object.Functions[Call.Callee];
        if (Seen.insert(Callee).second)
          Work.push_back(Callee);
      }
  }
  return R;
}

/// Null for a call that is not followed.
const Demand *CostAnalysis::Impl::calleeDemand(uint32_t Callee,
                                               unsigned Depth) {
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
    It = Callees.emplace(Key, weigh(Object.Functions[Callee], Depth).back())
             .first;
  return &It->second;
}

/// Charges the instruction cache misses of a loop with \p Footprint bytes.
static void chargeFetch(Demand &D, uint64_t Footprint) {
  double Missed = D.FetchedBytes * instructionMissRate(Footprint);
  D.Fetch += Missed * param::RefetchPerByte;
  D.FetchedBytes -= Missed;
}

RegionDemands CostAnalysis::Impl::weigh(const DecodedFunction &F,
                                        unsigned BaseDepth) {
  const Profile &P = profile(F);
  Machine M = machine(F);
  RegionDemands Demands(P.Regions.size());
  std::vector<uint64_t> Footprints(P.Regions.size());
  Calls.Stack.push_back(&F);
  for (auto [Index, Region, D] : enumerate(P.Regions, Demands)) {
    const ControlFlow::Loop *L =
        Index < P.Flow.Loops.size() ? &P.Flow.Loops[Index] : nullptr;
    unsigned Depth = BaseDepth + (L ? L->Depth : 0);
    D.add(Region.Own, 1);
    Footprints[Index] += Region.CodeBytes;
    SmallDenseSet<uint32_t> Called;
    for (const Profile::Call &Call : Region.Calls) {
      const Demand *Callee = calleeDemand(Call.Callee, Depth);
      if (!Callee)
        continue;
      Demand Body = *Callee;
      if (Call.IsDivergent)
        Body.diverge(divergentBranchRuns(M));
      D.add(Body, 1);
      if (L && Called.insert(Call.Callee).second)
        Footprints[Index] += reach(Object.Functions[Call.Callee]).CodeBytes;
    }
    if (!L)
      break;

    chargeFetch(D, Footprints[Index]);
    Demand Iteration = D;
    if (L->IsDivergent)
      Iteration.diverge(divergentLoopRuns(M, Options));
    // What stays in the cache is fetched for the first iteration only.
    double Trips = trips(F, *L, Depth);
    Iteration.FetchedBytes /= Trips;
    Demands[P.regionOf(L->Parent)].add(Iteration, Trips);
    Footprints[P.regionOf(L->Parent)] += Footprints[Index];
  }
  Calls.Stack.pop_back();
  return Demands;
}

static unsigned workgroupSize(const DecodedFunction &F) {
  if (!F.Kernel)
    return UsualWorkgroupSize;
  if (const auto &Size = F.Kernel->RequiredWorkgroupSize)
    return std::clamp(double((*Size)[0]) * (*Size)[1] * (*Size)[2], 1.0,
                      1024.0);
  return std::clamp(F.Kernel->MaxWorkgroupSize, 1u, UsualWorkgroupSize);
}

void CostAnalysis::Impl::setResources(const DecodedFunction &F,
                                      KernelCost &Cost) {
  const Reach &R = reach(F);
  Cost.WaveSize = machine(F).WaveSize;
  Cost.Vgprs = F.Kernel ? F.Kernel->Vgprs : R.Vgprs;
  Cost.Sgprs = F.Kernel ? F.Kernel->Sgprs : R.Sgprs;
  Cost.LdsBytes = F.Kernel ? F.Kernel->LdsBytes + Options.DynamicLdsBytes : 0;
  Cost.ScratchBytes = F.Kernel ? F.Kernel->ScratchBytes : 0;
  Cost.WorkgroupSize =
      Options.WorkgroupSize ? Options.WorkgroupSize : workgroupSize(F);
  Cost.LaneUse =
      double(Cost.WorkgroupSize) / alignTo(Cost.WorkgroupSize, Cost.WaveSize);
  Cost.Resident = occupancyOf(
      *Object.Target, {Cost.WaveSize, Cost.Vgprs, Cost.LdsBytes,
                       Cost.WorkgroupSize, !F.Kernel || F.Kernel->IsWgpMode});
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
    Loop.Weight = weight(F, L);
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
  for (const ControlFlow::Block &B : P.Flow.Blocks) {
    unsigned Depth = B.Loop == None ? 0 : P.Flow.Loops[B.Loop].Depth;
    double Weight = Depth ? weight(F, P.Flow.Loops[B.Loop]) : 1;
    for (uint32_t Index = B.Begin; Index != B.End; ++Index) {
      Cost.Insts[Index].LoopDepth = Depth;
      Cost.Insts[Index].Weight = Weight;
    }
  }
}

/// Cost.Loops must still be in the order of the control flow's.
void CostAnalysis::Impl::addTimeline(const DecodedFunction &F,
                                     KernelCost &Cost) {
  constexpr unsigned MaxWaves = 4, MaxSteps = 400, Iterations = 2;
  const ControlFlow &Flow = profile(F).Flow;
  uint32_t Hottest = None;
  for (auto [Index, L, Loop] : enumerate(Flow.Loops, Cost.Loops))
    if (L.IsInnermost &&
        (Hottest == None || Loop.Share > Cost.Loops[Hottest].Share))
      Hottest = Index;

  std::vector<TraceStep> Trace;
  for (unsigned Run = 0; Run != (Hottest == None ? 1 : Iterations); ++Run)
    for (const ControlFlow::Block &B : Flow.Blocks)
      for (uint32_t Index = B.Begin;
           B.Loop == Hottest && Index != B.End && Trace.size() != MaxSteps;
           ++Index)
        Trace.push_back({&F.Insts[Index], isTaken(F, B, Index)});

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
  State(R.HasLoop, sentence("Each loop runs %g times, down to a depth of %u.",
                            Options.TripCount, MaxWeightedDepth));
  State(R.HasLaneLoop, "A loop over the active lanes visits all, or a quarter "
                       "under a divergent branch.");
  State(R.HasBranch, "Both sides of every branch run.");
  State(Cost.Memory.BytesPerWorkItem > 0,
        sentence("Vector memory accesses are coalesced, and each cache level "
                 "serves %g%% of what reaches it.",
                 100 * Options.HitRate));
  State(Cost.Busy[Unit::ScalarMemory] > 0, "Scalar loads hit in their cache.");
  State(Cost.Busy[Unit::Lds] > 0,
        "LDS accesses have no bank conflicts, and gain nothing when lanes "
        "share an address.");
  State(!F.Kernel || !F.Kernel->RequiredWorkgroupSize,
        sentence("A workgroup has %u work-items.", Cost.WorkgroupSize));
  State(true, "The launch fills the chip, with no dynamic LDS.");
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
  RegionDemands Demands = State->weigh(F, /*BaseDepth=*/0);
  Demand &Whole = Demands.back();
  chargeFetch(Whole, State->reach(F).CodeBytes);

  Throughput Simd(*State->Object.Target, Cost, State->Options.HitRate);
  Simd.cost(Whole, Cost);
  Cost.Memory = Simd.roofline(Whole);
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

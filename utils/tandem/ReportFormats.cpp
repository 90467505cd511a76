//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// One kernel of the report as text and as JSON.
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "Report.h"
#include "tandem/Object/PairCheck.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static double pairedShare(const InstCounts &Counts) {
  return Counts.Pairs ? 2 * Counts.Pairs / Counts.valuOperations() : 0;
}

static std::string percent(double Share) {
  return utostr(std::lround(100 * Share)) + "%";
}

static std::string duration(double Microseconds) {
  return Microseconds < 1e3   ? figure(Microseconds) + " us"
         : Microseconds < 1e6 ? figure(Microseconds / 1e3) + " ms"
                              : figure(Microseconds / 1e6) + " s";
}

static void printLoops(raw_ostream &OS, const CostedKernel &K) {
  constexpr const char *Row =
      "    {0,-12} {1,5} {2,6} {3,6} {4,9} {5,11} {6,6}  {7}\n";
  OS << "  loops, for one iteration:\n"
     << formatv(Row, K.Object.IsAssembly ? "line" : "address", "depth",
                "instrs", "pairs", "conflicts", "cycles/item", "share",
                "bottleneck");
  for (const LoopCost &L : K.Cost.Loops) {
    std::string Notes = describe(L.Limit).str();
    if (L.IsDivergent)
      Notes += ", divergent";
    // A mean over waves or entries is a whole number only up to rounding.
    double Whole = std::round(L.Trips);
    if (!L.Weight && L.TripsFrom == TripSource::Default)
      Notes += "; not reached";
    else if (L.TripsFrom != TripSource::Default)
      Notes += formatv("; {0} trips ({1})",
                       std::abs(L.Trips - Whole) < 1e-6 ? utostr(Whole)
                                                        : figure(L.Trips),
                       describe(L.TripsFrom));
    if (std::string Source = loopSource(K, L); !Source.empty())
      Notes += "  (" + printable(Source) + ")";
    OS << formatv(Row, position(K.Function.Insts[L.Header]), L.Depth,
                  uint64_t(L.Static.Instructions), uint64_t(L.Static.Pairs),
                  uint64_t(L.Static.BankConflicts), figure(L.PerWorkItem),
                  percent(L.Share), Notes);
  }
}

static void printResources(raw_ostream &OS, const CostedKernel &K) {
  const KernelCost &C = K.Cost;
  OS << formatv(
      "  resources   wave{0}, {1}, {2}, {3} B of LDS, {4} B of scratch",
      C.WaveSize, counted(C.Vgprs, "VGPR"), counted(C.Sgprs, "SGPR"),
      C.LdsBytes, C.ScratchBytes);
  if (C.DynamicLdsBytes)
    OS << ", " << C.DynamicLdsBytes << " B of dynamic LDS";
  if (K.Function.Kernel && K.Function.Kernel->VgprSpills)
    OS << ", " << counted(K.Function.Kernel->VgprSpills, "VGPR spill");
  OS << formatv(
      "\n  occupancy   {0} per SIMD with workgroups of {1}; limit: {2}\n",
      C.Resident.Mean < 1 ? formatv("{0:F2} waves", C.Resident.Mean).str()
                          : counted(C.Resident.Waves, "wave"),
      C.WorkgroupSize, describe(C.Resident.Limit));
}

static void printCode(raw_ostream &OS, const CostedKernel &K) {
  const InstCounts &Counts = K.Cost.Static;
  OS << "  code        " << counted(Counts.Instructions, "instruction") << ", "
     << K.Cost.CodeBytes << " B";
  if (Counts.Fp64)
    OS << ", " << uint64_t(Counts.Fp64) << " FP64";
  if (Counts.Wmmas)
    OS << ", " << uint64_t(Counts.Wmmas) << " WMMA";
  if (!K.Cost.FitsInstructionCache)
    OS << "; larger than the instruction cache";
  OS << "\n  dual issue  " << counted(Counts.Pairs, "pair") << " ("
     << percent(pairedShare(Counts)) << " of VALU operations), "
     << counted(Counts.BankConflicts, "bank conflict") << '\n';
  if (size_t Faults = checkPairs(K.Object, K.Function).size())
    OS << "  warning     " << counted(Faults, "hazardous or illegal pair")
       << "; run 'tandem check'\n";
}

void tandem::printKernel(raw_ostream &OS, const CostedKernel &K) {
  const DecodedFunction &F = K.Function;
  const KernelCost &C = K.Cost;
  if (std::string Name = demangledName(F.Name); !Name.empty())
    OS << "  name        " << printable(Name) << '\n';
  if (F.Insts.front().SourceLine)
    OS << "  source      "
       << printable(sourceLocation(K.Object, F.Insts.front())) << '\n';
  OS << "  compiled    "
     << printable(F.TandemOptions ? "by Tandem " + K.Object.TandemVersion +
                                        " with " + *F.TandemOptions
                                  : "without Tandem")
     << '\n';
  printResources(OS, K);
  printCode(OS, K);
  OS << formatv("  memory      {0} B for {1} VALU operations per work-item; "
                "{2}memory-bound\n",
                figure(C.Memory.BytesPerWorkItem),
                figure(C.Memory.ValuOperationsPerWorkItem),
                C.Memory.IsMemoryBound ? "" : "not ")
     << formatv("  cost        {0} cycles per work-item, {1} per wave; "
                "bottleneck: {2}\n",
                figure(C.PerWorkItem), figure(C.PerWave), describe(C.Limit));
  if (C.Time)
    OS << formatv("  predicted   {0} on the {1} at {2:F0} MHz; {3} of peak "
                  "arithmetic, {4} of DRAM bandwidth\n",
                  duration(C.Time->Microseconds), C.Time->Device->Name,
                  C.Time->Clock, percent(C.Time->ShareOfPeak),
                  percent(C.Time->ShareOfBandwidth));
  if (!C.Loops.empty())
    printLoops(OS, K);
  printAdvice(OS, K);
  OS << '\n';
}

static json::Object regionToJson(const RegionCost &R) {
  json::Object Busy;
  for (unsigned Index = 1; Index != NumUnits; ++Index)
    Busy[describe(Unit(Index))] = R.Busy[Unit(Index)];
  return json::Object{{"instructions", int64_t(R.Static.Instructions)},
                      {"valu_operations", int64_t(R.Static.valuOperations())},
                      {"pairs", int64_t(R.Static.Pairs)},
                      {"bank_conflicts", int64_t(R.Static.BankConflicts)},
                      {"fp64", int64_t(R.Static.Fp64)},
                      {"transcendentals", int64_t(R.Static.Transcendentals)},
                      {"wmma", int64_t(R.Static.Wmmas)},
                      {"code_bytes", R.CodeBytes},
                      {"cycles_per_work_item", R.PerWorkItem},
                      {"cycles_per_wave", R.PerWave},
                      {"cycles_alone", R.Alone},
                      {"bank_stall_cycles", R.BankStall},
                      {"round_trips", R.RoundTrips},
                      {"busy_cycles", std::move(Busy)},
                      {"bottleneck", describe(R.Limit)}};
}

static json::Object loopToJson(const CostedKernel &K, const LoopCost &L) {
  json::Object Result = regionToJson(L);
  const DecodedInst &Header = K.Function.Insts[L.Header];
  Result["address"] = Header.Address;
  if (Header.AsmLine)
    Result["line"] = Header.AsmLine;
  if (std::string Source = loopSource(K, L); !Source.empty())
    Result["source"] = jsonText(Source);
  Result["first_instruction"] = L.First;
  Result["last_instruction"] = L.Last;
  Result["depth"] = L.Depth;
  Result["iterations"] = L.Weight;
  Result["trips"] = L.Trips;
  Result["trips_from"] = describe(L.TripsFrom);
  Result["share"] = L.Share;
  Result["divergent"] = L.IsDivergent;
  return Result;
}

static json::Object accessToJson(const CostedKernel &K, const AccessCost &A) {
  const DecodedInst &I = K.Function.Insts[A.Index];
  json::Object Result{{"instruction", A.Index},
                      {"address", I.Address},
                      {"space", A.IsLds ? "lds" : "memory"},
                      {"pattern", describe(A.Pattern)},
                      {"executions", A.Weight},
                      {"passes", A.Passes},
                      {"fewest_passes", A.FewestPasses},
                      {"latency", A.Latency},
                      {"round_trip", A.RoundTrip}};
  if (I.AsmLine)
    Result["line"] = I.AsmLine;
  if (I.SourceLine)
    Result["source"] = jsonText(sourceLocation(K.Object, I));
  return Result;
}

static json::Value predictionToJson(const std::optional<Prediction> &Time) {
  if (!Time)
    return nullptr;
  return json::Object{{"card", Time->Device->Name},
                      {"microseconds", Time->Microseconds},
                      {"clock_mhz", Time->Clock},
                      {"share_of_peak", Time->ShareOfPeak},
                      {"share_of_bandwidth", Time->ShareOfBandwidth}};
}

static json::Object rooflineToJson(const Roofline &R) {
  json::Array Levels;
  for (const RooflineLevel &L : R.Levels)
    Levels.push_back(
        json::Object{{"name", L.Name},
                     {"assumed_share", L.AssumedShare},
                     {"cycles_per_wave", L.PerWave},
                     // JSON has no infinity.
                     {"break_even_share", std::isfinite(L.BreakEvenShare)
                                              ? json::Value(L.BreakEvenShare)
                                              : json::Value(nullptr)}});
  return json::Object{
      {"bytes_per_work_item", R.BytesPerWorkItem},
      {"valu_operations_per_work_item", R.ValuOperationsPerWorkItem},
      {"footprint_bytes", R.FootprintBytes},
      {"memory_bound", R.IsMemoryBound},
      {"levels", std::move(Levels)}};
}

json::Object tandem::kernelToJson(const CostedKernel &K) {
  const DecodedFunction &F = K.Function;
  const KernelCost &C = K.Cost;
  json::Object Result = regionToJson(C);
  Result["name"] = jsonText(F.Name);
  if (std::string Name = demangledName(F.Name); !Name.empty())
    Result["demangled"] = jsonText(Name);
  if (F.Insts.front().SourceLine)
    Result["source"] = jsonText(sourceLocation(K.Object, F.Insts.front()));
  Result["file"] = jsonText(K.Object.Name);
  Result["object"] = K.ObjectNumber;
  Result["chip"] = K.Object.Target->Name;
  Result["is_kernel"] = F.Kernel.has_value();
  Result["tandem"] = nullptr;
  if (F.TandemOptions)
    Result["tandem"] =
        json::Object{{"version", jsonText(K.Object.TandemVersion)},
                     {"options", jsonText(*F.TandemOptions)}};
  Result["wave_size"] = C.WaveSize;
  Result["vgprs"] = C.Vgprs;
  Result["sgprs"] = C.Sgprs;
  Result["vgpr_spills"] = F.Kernel ? F.Kernel->VgprSpills : 0;
  Result["lds_bytes"] = C.LdsBytes;
  Result["dynamic_lds_bytes"] = C.DynamicLdsBytes;
  Result["scratch_bytes"] = C.ScratchBytes;
  Result["workgroup_size"] = C.WorkgroupSize;
  Result["occupancy"] = C.Resident.Waves;
  Result["waves_per_simd"] = C.Resident.Mean;
  Result["occupancy_limit"] = describe(C.Resident.Limit);
  Result["faulty_pairs"] = checkPairs(K.Object, F).size();
  Result["fits_instruction_cache"] = C.FitsInstructionCache;
  Result["memory"] = rooflineToJson(C.Memory);
  json::Array Loops;
  for (const LoopCost &L : C.Loops)
    Loops.push_back(loopToJson(K, L));
  Result["loops"] = std::move(Loops);
  json::Array Accesses;
  for (const AccessCost &A : C.Accesses)
    Accesses.push_back(accessToJson(K, A));
  Result["accesses"] = std::move(Accesses);
  Result["prediction"] = predictionToJson(C.Time);
  Result["advice"] = adviceToJson(K);
  Result["assumptions"] = json::Array(map_range(C.Assumptions, jsonText));
  return Result;
}

json::Array tandem::listingToJson(const CostedKernel &K) {
  json::Array Listing;
  for (auto [I, Cost] : zip(K.Function.Insts, K.Cost.Insts))
    Listing.push_back(
        json::Object{{"text", jsonText(K.Object.text(K.Function, I))},
                     {"unit", describe(Cost.Pipe)},
                     {"cycles", Cost.Busy},
                     {"executions", Cost.Weight}});
  return Listing;
}

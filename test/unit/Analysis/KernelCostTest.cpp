//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Loops, calls, bottlenecks and divergence, on kernels written in assembly.
//===----------------------------------------------------------------------===//

#include "tandem/Analysis/KernelCost.h"
#include "tandem/Object/Reader.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <cmath>
#include <random>

using namespace llvm;
using namespace tandem;
using std::string;
using std::to_string;

/// \p Count copies of \p Line, with each # as a VGPR number from 0 to 7.
static string repeat(unsigned Count, const string &Line) {
  string Text;
  for (unsigned Index = 0; Index != Count; ++Index)
    for (char C : Line + '\n')
      Text += C == '#' ? char('0' + Index % 8) : C;
  return Text;
}

static string adds(unsigned Count) {
  return repeat(Count, "v_add_f32 v#, v#, v9");
}

static string loop(const string &Label, const string &Body,
                   const string &Test = "scc1") {
  return ".L" + Label + ":\n" + Body + "s_cbranch_" + Test + " .L" + Label +
         '\n';
}

static string divergentIf(const string &Label, const string &Body) {
  return "s_cbranch_execz .L" + Label + '\n' + Body + ".L" + Label + ":\n";
}

static string function(const string &Name, const string &Body) {
  return ".p2align 8\n.type " + Name + ",@function\n" + Name + ":\n" + Body +
         ".Lend_" + Name + ":\n.size " + Name + ", .Lend_" + Name + '-' + Name +
         '\n';
}

static string call(const string &Name) {
  return "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, " + Name +
         "@rel32@lo+4\ns_addc_u32 s5, s5, " + Name +
         "@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]\n";
}

static string callee(const string &Name, const string &Body) {
  return function(Name, Body + "s_setpc_b64 s[30:31]\n");
}

static CodeObject assemble(const string &Body, const string &Callees = "") {
  string Text = function("k", Body + "s_endpgm\n") + Callees;
  return std::move(cantFail(readCodeObjects(MemoryBufferRef(Text, "test.s"),
                                            {findChip("gfx1100"), 32}))[0]);
}

static KernelCost cost(const string &Body, CostOptions Options = {},
                       const string &Callees = "") {
  CodeObject Object = assemble(Body, Callees);
  return costKernel(Object, *Object.findFunction("k"), Options);
}

static bool assumes(const KernelCost &Cost, StringRef Words) {
  return any_of(Cost.Assumptions,
                [&](StringRef Text) { return Text.contains(Words); });
}

TEST(Loops, EachLevelMultipliesTheWeightDownToThree) {
  string Nest = adds(1);
  for (const char *Label : {"d", "c", "b", "a"})
    Nest = loop(Label, adds(1) + Nest);
  CostOptions Options;
  Options.TripCount = 10;
  KernelCost Cost = cost(Nest, Options);
  ASSERT_EQ(Cost.Loops.size(), 4u);
  for (auto [Index, Loop] : enumerate(Cost.Loops)) {
    EXPECT_EQ(Loop.Depth, Index + 1);
    EXPECT_EQ(Loop.First, Index);
    EXPECT_EQ(Loop.Last, 8 - Index);
    EXPECT_EQ(Loop.Static.ValuInstructions, 5 - Index);
  }
  EXPECT_EQ(Cost.Static.ValuInstructions, 5);
  EXPECT_DOUBLE_EQ(Cost.Weighted.ValuInstructions, 10 + 100 + 1000 + 2000);
  EXPECT_TRUE(assumes(Cost, "Each loop runs 10 times"));
}

TEST(Loops, ALoopOverLanesGainsNothingInWave64) {
  string Scan = loop("scan", "s_ctz_i32_b32 s1, s0\nv_readlane_b32 s2, v8, s1\n"
                             "s_lshl_b32 s1, 1, s1\ns_add_i32 s7, s7, s2\n"
                             "s_and_not1_b32 s0, s0, s1\n");
  CostOptions AsWave64;
  AsWave64.WaveSize = 64;
  KernelCost Narrow = cost(Scan), Wide = cost(Scan, AsWave64);
  EXPECT_EQ(Narrow.Weighted.ValuInstructions, 32);
  EXPECT_EQ(Wide.Weighted.ValuInstructions, 64);
  EXPECT_EQ(Wide.Loops[0].Weight, 64);
  EXPECT_NEAR(Wide.PerWorkItem / Narrow.PerWorkItem, 1, 0.02);
  KernelCost Few = cost(divergentIf("few", Scan) + adds(1));
  EXPECT_EQ(Few.Weighted.ValuInstructions, 8 + 1);
  KernelCost FewOf64 = cost(divergentIf("few", Scan) + adds(1), AsWave64);
  EXPECT_NEAR(FewOf64.PerWorkItem / Few.PerWorkItem, 1, 0.05);
}

TEST(Loops, AJumpBackThatClosesNoCycleIsNoLoop) {
  KernelCost Cost = cost("s_branch .Lfar\n.Lnear:\n" + adds(1) +
                         "s_endpgm\n.Lfar:\n" + adds(2) + "s_branch .Lnear\n");
  EXPECT_TRUE(Cost.Loops.empty());
  EXPECT_EQ(Cost.Weighted.ValuInstructions, 3);
}

TEST(Loops, TheHeaderNeedNotComeFirst) {
  KernelCost Cost = cost("s_branch .Lheader\n" +
                         loop("latch", adds(2) + ".Lheader:\n" + adds(1)));
  ASSERT_EQ(Cost.Loops.size(), 1u);
  EXPECT_EQ(Cost.Loops[0].First, 1u);
  EXPECT_EQ(Cost.Loops[0].Header, 3u);
}

TEST(Loops, SharesFollowTheWork) {
  KernelCost Cost = cost(loop("a", adds(100)) + loop("b", adds(300)));
  EXPECT_NEAR(Cost.Loops[0].Share, 0.25, 0.01);
  EXPECT_NEAR(Cost.Loops[1].Share, 0.75, 0.01);
}

TEST(Loops, RandomBranchesGiveAFiniteCost) {
  std::mt19937 Random(1);
  const char *Branches[] = {"s_branch", "s_cbranch_scc1", "s_cbranch_execz",
                            "s_cbranch_execnz"};
  CostOptions Options;
  Options.Annotate = true;
  Options.WaveSize = 64;
  for (unsigned Round = 0; Round != 60; ++Round) {
    string Body;
    for (unsigned Block = 0; Block != 12; ++Block) {
      Body += ".L" + to_string(Block) + ":\n" + adds(1);
      Body += Branches[Random() % 4];
      Body += " .L" + to_string(Random() % 13) + '\n';
    }
    KernelCost Cost = cost(Body + ".L12:\n", Options);
    ASSERT_TRUE(std::isfinite(Cost.PerWave) && Cost.PerWave > 0) << Body;
    double Executed = 0;
    for (const InstCost &I : Cost.Insts)
      Executed += I.Weight;
    ASSERT_DOUBLE_EQ(Executed, Cost.Weighted.Instructions) << Body;
  }
}

// The path that falls through is the longest in the graph, but its flag then
// skips the loop.
TEST(Branches, TheLongerSideIsOneThatAWaveCanTake) {
  KernelCost Cost = cost("s_mov_b32 s1, -1\ns_cbranch_scc1 .Lflow\n" + adds(3) +
                         "s_mov_b32 s1, 0\n.Lflow:\n"
                         "s_and_not1_b32 vcc_lo, exec_lo, s1\n"
                         "s_cbranch_vccnz .Lend\ns_cmp_eq_u32 s2, s3\n" +
                         loop("a", adds(10)) + ".Lend:\n");
  EXPECT_EQ(Cost.Weighted.ValuInstructions, 80);
}

TEST(Loops, ACompareAndSwapIsNotRepeated) {
  KernelCost Cost =
      cost(loop("a",
                "global_atomic_cmpswap_b32 v0, v1, v[2:3], s[0:1] glc\n"
                "v_cmpx_ne_u32 v0, v3\n",
                "execnz"));
  EXPECT_EQ(Cost.Loops[0].TripsFrom, TripSource::Retry);
  EXPECT_EQ(Cost.Loops[0].Trips, 1);
}

TEST(Priority, KeepsOtherWavesFromEvictingOperands) {
  auto Busy = [](const string &Priority) {
    string Step = "ds_load_b32 v20, v21\ns_waitcnt lgkmcnt(0)\n" +
                  repeat(4, "v_fma_f32 v#, v8, v12, v16");
    return cost("s_setprio " + Priority + "\n" + loop("a", Step))
        .Busy[Unit::Valu];
  };
  EXPECT_LT(Busy("1"), Busy("0"));
}

TEST(Calls, ACalleeCountsAtTheDepthOfEachCall) {
  KernelCost Cost = cost(call("f") + loop("a", call("f")), {},
                         callee("f", loop("b", "v_mov_b32 v127, 0\n")));
  EXPECT_EQ(Cost.Static.ValuInstructions, 0);
  EXPECT_EQ(Cost.Weighted.ValuInstructions, 8 + 64);
  EXPECT_EQ(Cost.Resident.Waves, 10u);
}

TEST(Calls, WhatIsNotFollowedIsStated) {
  KernelCost Cycle =
      cost(call("f"), {},
           callee("f", adds(1) + call("g")) + callee("g", adds(2) + call("f")));
  EXPECT_EQ(Cycle.Weighted.ValuInstructions, 3);
  EXPECT_TRUE(assumes(Cycle, "recursive"));
  EXPECT_FALSE(assumes(
      cost(call("f") + call("g"), {}, callee("f", call("g")) + callee("g", "")),
      "recursive"));
  EXPECT_TRUE(assumes(cost("s_swappc_b64 s[30:31], s[4:5]\n"), "Indirect"));
}

TEST(Calls, AKernelCostsTheSameWhateverWasCostedBefore) {
  CodeObject Object = assemble(call("f"), callee("f", adds(1) + call("g")) +
                                              callee("g", adds(2) + call("f")));
  const DecodedFunction &Kernel = *Object.findFunction("k");
  CostAnalysis Shared(Object);
  Shared.cost(*Object.findFunction("g"));
  EXPECT_EQ(Shared.cost(Kernel).PerWave, costKernel(Object, Kernel).PerWave);
}

TEST(Bottleneck, EachKindIsFound) {
  const string Crowded = "v_mov_b32 v255, 0\n";
  const string Load = "global_load_b128 v[12:15], v9, s[0:1]";
  struct {
    Bottleneck Kind;
    string Body;
    double HitRate = 0.5;
  } Rows[] = {
      {Bottleneck::Valu, adds(64)},
      {Bottleneck::Fp64, adds(16) + "v_add_f64 v[10:11], v[12:13], v[14:15]\n"},
      {Bottleneck::Wmma,
       "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]\n"},
      {Bottleneck::Trans, repeat(16, "v_exp_f32 v#, v9")},
      {Bottleneck::Salu, repeat(64, "s_mov_b32 s#, 0")},
      {Bottleneck::Lds, repeat(16, "ds_load_b32 v#, v9")},
      {Bottleneck::CacheBandwidth, repeat(8, Load), 1},
      {Bottleneck::MemoryBandwidth, repeat(8, Load), 0},
      {Bottleneck::MemoryLatency,
       Crowded + "global_load_b32 v0, v0, s[0:1]\ns_waitcnt vmcnt(0)\n"},
      {Bottleneck::AluLatency,
       Crowded + repeat(8, "v_readfirstlane_b32 s0, v0\ns_mov_b32 s1, s0\n"
                           "s_nop 7\nv_mov_b32 v0, s1")},
      {Bottleneck::InstructionFetch,
       Crowded + repeat(16000, "v_add_f32 v#, 0x12345678, v9")}};
  for (const auto &Row : Rows) {
    CostOptions Options;
    Options.HitRate = Row.HitRate;
    KernelCost Cost = cost(loop("a", Row.Body), Options);
    EXPECT_EQ(describe(Cost.Limit).str(), describe(Row.Kind).str());
    EXPECT_EQ(Cost.FitsInstructionCache,
              Row.Kind != Bottleneck::InstructionFetch);
  }
}

TEST(Roofline, NamesTheShareAtWhichMemoryBecomesTheLimit) {
  auto Of = [](unsigned Adds) {
    return cost("global_load_b128 v[12:15], v9, s[0:1]\n" + adds(Adds)).Memory;
  };
  Roofline Light = Of(8), Heavy = Of(64);
  EXPECT_TRUE(Light.IsMemoryBound);
  EXPECT_FALSE(Heavy.IsMemoryBound);
  EXPECT_EQ(Heavy.BytesPerWorkItem, 16);
  // A wave's 512 bytes take 256 cycles from DRAM, at 2 bytes per SIMD.
  const RooflineLevel &Dram = Heavy.Levels.back();
  EXPECT_EQ(Dram.AssumedShare, 1. / 16);
  EXPECT_EQ(Dram.PerWave, 16);
  EXPECT_EQ(Dram.BreakEvenShare, (64. + 2) / 256);
}

static double formulaOverSimulation(const string &Body) {
  CostOptions Options;
  Options.HitRate = 1;
  Options.TripCount = 1000;
  CodeObject Object = assemble(loop("a", Body));
  const DecodedFunction &F = Object.Functions[0];
  KernelCost Cost = costKernel(Object, F, Options);
  std::vector<TraceStep> Steps;
  for (const DecodedInst &I : drop_end(F.Insts))
    Steps.push_back({&I, /*Taken=*/I.Target == 0});
  return Cost.Loops[0].PerWave /
         steadyState({Object.Target}, Steps, Cost.Resident.Waves).PerIteration;
}

TEST(Throughput, TheFormulaIsCloseToASimulationOfEveryWave) {
  const string Wait = "s_waitcnt vmcnt(0) lgkmcnt(0)\n";
  for (string Top : {"v15", "v127", "v255"})
    for (string Body :
         {adds(64), repeat(8, "v_exp_f32 v10, v9\nv_add_f32 v#, v#, v9"),
          repeat(4, "ds_load_b32 v#, v9") + Wait + adds(40),
          "global_load_b32 v0, v9, s[0:1]\n" + Wait + adds(8)}) {
      Body += "v_mov_b32 " + Top + ", 0\n";
      EXPECT_NEAR(formulaOverSimulation(Body), 1, 0.2) << Body;
    }
}

// The formula overlaps the two units fully. In the simulation, the oldest wave
// keeps the VALU through its adds, and the other unit runs dry.
TEST(Throughput, TheFormulaIsLowForABurstOfTranscendentals) {
  EXPECT_NEAR(formulaOverSimulation(repeat(8, "v_exp_f32 v#, v9") + adds(16)),
              0.75, 0.05);
}

/// The cycles per work-item in wave64 over those in wave32.
static double wave64Ratio(const string &Body, CostOptions Options = {}) {
  Cycles Narrow = cost(Body, Options).PerWorkItem;
  Options.WaveSize = 64;
  return cost(Body, Options).PerWorkItem / Narrow;
}

TEST(Wave64, OnlyUnpairedOnePassInstructionsGain) {
  EXPECT_NEAR(wave64Ratio(adds(400)), 0.5, 0.01);
  EXPECT_NEAR(wave64Ratio(repeat(400, "v_xor_b32 v#, v#, v9")), 1, 0.01);
  EXPECT_NEAR(wave64Ratio(repeat(400, "v_dual_mul_f32 v0, v8, v9 :: "
                                      "v_dual_mul_f32 v1, v9, v8")),
              1, 0.01);
}

TEST(Wave64, AHalfEmptyWaveGainsNothing) {
  CostOptions Options;
  Options.WorkgroupSize = 32;
  EXPECT_NEAR(wave64Ratio(adds(400), Options), 1, 0.01);
  EXPECT_NEAR(wave64Ratio(repeat(400, "v_xor_b32 v#, v#, v9"), Options), 1,
              0.01);
}

TEST(Wave64, DivergenceCostsAtMostTheGain) {
  string Nest = adds(400);
  double Before = 0.6;
  for (unsigned Depth = 0; Depth != 8; ++Depth) {
    Nest = loop("l" + to_string(Depth), adds(1) + Nest, "execnz");
    double Ratio = wave64Ratio(divergentIf("skip", Nest) + adds(1));
    EXPECT_GT(Ratio, Before);
    EXPECT_LT(Ratio, 1);
    Before = Ratio;
  }
}

TEST(Wave64, ABoundsCheckIsNoDivergence) {
  EXPECT_EQ(cost(divergentIf("a", adds(97))).DivergentShare, 0);
  EXPECT_EQ(cost(divergentIf("a", adds(97)) + adds(1)).DivergentShare, 0.97);
  EXPECT_FALSE(cost(loop("a", adds(1))).HasDivergentLoop);
  EXPECT_TRUE(cost(loop("a", adds(1), "execnz")).HasDivergentLoop);
}

TEST(Annotations, ShowStallsAndTheHottestLoop) {
  CostOptions Options;
  Options.Annotate = true;
  KernelCost Cost =
      cost(loop("a", adds(1)) + loop("b", "ds_load_b128 v[0:3], v9\n"
                                          "s_waitcnt lgkmcnt(0)\n"
                                          "v_fma_f32 v1, v0, v4, v8\n"),
           Options);
  const InstCost &Fma = Cost.Insts[4];
  EXPECT_EQ(Fma.Weight, 8);
  EXPECT_EQ(Fma.Cause, StallCause::Memory);
  EXPECT_EQ(Fma.Stall, 35);
  ASSERT_FALSE(Cost.Pipeline.Events.empty());
  for (const Timeline::Event &Event : Cost.Pipeline.Events)
    EXPECT_TRUE(Event.Index >= 2 && Event.Index <= 5);
}

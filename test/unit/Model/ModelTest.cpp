//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Occupancy, operand supply and the engine, on instructions built by hand.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Memory.h"
#include "tandem/Model/Occupancy.h"
#include "tandem/Model/Simd.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace tandem;

static const Chip &chip(StringRef Name = "gfx1100") { return *findChip(Name); }
static Operand v(unsigned N, uint8_t Width = 1) {
  return Operand::vgpr(N, Width);
}

static Inst inst(StringRef Name, std::initializer_list<Operand> Defs = {},
                 std::initializer_list<Operand> Srcs = {}, uint16_t Imm = 0) {
  Inst I;
  I.Op = &lookupOpcode(Name);
  I.Defs = Defs;
  I.Srcs = Srcs;
  I.Imm = Imm;
  return I;
}

static Inst add(unsigned D, unsigned A, unsigned B) {
  return inst("v_add_f32", {v(D)}, {v(A), v(B)});
}

static Inst fmacPair(unsigned D, unsigned A, unsigned B, unsigned C,
                     unsigned E) {
  Inst I = inst("v_fmac_f32", {v(D)}, {v(A), v(B), v(D)});
  I.Y = inst("v_fmac_f32", {v(D + 1)}, {v(C), v(E), v(D + 1)});
  return I;
}

static std::vector<TraceStep> trace(ArrayRef<Inst> Insts, size_t Times = 1) {
  std::vector<TraceStep> Steps;
  for (size_t Step = 0; Step != Times * Insts.size(); ++Step)
    Steps.push_back({&Insts[Step % Insts.size()]});
  return Steps;
}

/// When the last of \p Insts issues.
static Cycles lastIssue(ArrayRef<Inst> Insts, Sync Mode = Sync::AsWritten,
                        StringRef Cpu = "gfx1100") {
  Scoreboard Board(chip(Cpu), 32, Mode);
  Cycles At = 0;
  for (const Inst &I : Insts)
    At = Board.issue(I).At;
  return At;
}

TEST(Occupancy, RegisterSteps) {
  struct {
    const char *Cpu;
    unsigned WaveSize, MostAtSixteen, WavesAt128, WavesAt256;
  } Rows[] = {{"gfx1100", 32, 96, 10, 5},
              {"gfx1151", 64, 48, 5, 2},
              {"gfx1102", 32, 64, 8, 4},
              {"gfx1150", 64, 32, 4, 2}};
  for (const auto &R : Rows) {
    EXPECT_EQ(maxVgprsAtSameOccupancy(chip(R.Cpu), R.WaveSize, 1),
              R.MostAtSixteen);
    EXPECT_EQ(wavesForVgprs(chip(R.Cpu), R.WaveSize, 128), R.WavesAt128);
    EXPECT_EQ(wavesForVgprs(chip(R.Cpu), R.WaveSize, 256), R.WavesAt256);
  }
}

TEST(Occupancy, TopOfStepKeepsTheWavesOnEveryChipThatRunsTheCode) {
  for (const Chip &C : allChips())
    for (unsigned WaveSize : {32, 64})
      for (unsigned Vgprs = 1; Vgprs <= MaxVgprs; ++Vgprs) {
        unsigned Top = maxVgprsAtSameOccupancy(C, WaveSize, Vgprs);
        auto Keeps = [&](unsigned Count) {
          return all_of(allChips(), [&](const Chip &Real) {
            return (!C.IsGeneric && &Real != &C) ||
                   wavesForVgprs(Real, WaveSize, Count) ==
                       wavesForVgprs(Real, WaveSize, Vgprs);
          });
        };
        ASSERT_TRUE(Top >= Vgprs && Keeps(Top));
        ASSERT_TRUE(Top == MaxVgprs || !Keeps(Top + 1));
      }
}

TEST(Occupancy, NamesItsLimit) {
  auto Of = [](ResourceUse Use) {
    Occupancy O = occupancyOf(chip(), Use);
    return std::pair(O.Waves, O.Limit);
  };
  EXPECT_EQ(Of({32, 32, 1024, 256}), std::pair(16u, OccupancyLimit::WaveSlots));
  EXPECT_EQ(Of({32, 120, 0, 256}), std::pair(12u, OccupancyLimit::Vgprs));
  EXPECT_EQ(Of({32, 32, 32768, 256}), std::pair(8u, OccupancyLimit::Lds));
  EXPECT_EQ(Of({32, 32, 32769, 256}), std::pair(6u, OccupancyLimit::Lds));
  EXPECT_EQ(Of({64, 32, 32768, 256}), std::pair(4u, OccupancyLimit::Lds));
  EXPECT_EQ(Of({32, 32, 40000, 256, /*IsWgpMode=*/false}),
            std::pair(4u, OccupancyLimit::Lds));
  EXPECT_EQ(Of({32, 32, 0, 768}),
            std::pair(12u, OccupancyLimit::WorkgroupSize));
}

TEST(OperandSupply, EveryLegalChoiceOfFourSharedSourcesIsFree) {
  unsigned Legal = 0;
  for (unsigned Choice = 0; Choice != 256; ++Choice) {
    auto Reg = [&](unsigned Place) { return 16 + (Choice >> 2 * Place) % 4; };
    if (Reg(0) == Reg(2) || Reg(1) == Reg(3))
      continue;
    ++Legal;
    Scoreboard Board(chip(), 32, Sync::AsWritten);
    Cycles Start = 0;
    for (unsigned Step = 0; Step != 66; ++Step) {
      if (Step == 6)
        Start = Board.now();
      Board.issue(fmacPair(Step % 6 * 2, Reg(0), Reg(1), Reg(2), Reg(3)));
    }
    EXPECT_EQ(Board.now() - Start, 60) << Choice;
  }
  EXPECT_EQ(Legal, 144u);
}

TEST(OperandSupply, AWriteDropsTheCachedCopy) {
  OperandSupply Supply;
  VgprReads Reads(fmacPair(0, 16, 17, 19, 18));
  EXPECT_EQ(Supply.read(Reads), 1);
  EXPECT_EQ(Supply.stall(Reads), 0);
  for (unsigned Vgpr : {0, 16}) {
    Inst Load;
    Load.Op = &lookupOpcode("ds_load_b32");
    Load.Defs = {Operand::vgpr(Vgpr)};
    Supply.step(Load, *findChip("gfx1100"), 32);
  }
  EXPECT_EQ(Supply.stall(Reads), 1);
}

TEST(OperandSupply, AnIdleBankFetchesAhead) {
  for (auto [Earlier, Stall] : {std::pair(41u, 0.0), {40u, 1.0}}) {
    Inst Pair = add(0, 4, 5);
    Pair.Y = inst("v_add_f32", {v(1)}, {v(7), v(8)});
    OperandSupply Supply;
    Supply.read(VgprReads(add(2, Earlier, Earlier)));
    EXPECT_EQ(Supply.stall(VgprReads(Pair)), Stall);
  }
}

TEST(OperandSupply, ThreeSources) {
  auto Cost = [](unsigned WaveSize, unsigned B, unsigned C) {
    return Scoreboard(chip(), WaveSize, Sync::AsWritten)
        .valuCycles(inst("v_fma_f32", {v(0)}, {v(4), v(B), v(C)}));
  };
  EXPECT_EQ(Cost(32, 8, 9), 1);
  EXPECT_EQ(Cost(32, 8, 12), 2);
  EXPECT_EQ(Cost(64, 5, 5), 1);
  EXPECT_EQ(Cost(64, 5, 6), 2);
}

TEST(Timing, Wave64) {
  auto Interval = [](const Inst &I, StringRef Cpu = "gfx1100") {
    return timingOf(I, chip(Cpu), 64).Interval;
  };
  for (auto [Name, Expected] : {std::pair("v_fma_f32", 1u),
                                {"v_add_nc_u16", 1},
                                {"v_add_nc_u32", 2},
                                {"v_pk_fma_f16", 2},
                                {"v_cmp_lt_f32", 2},
                                {"v_dot8_u32_u4", 4},
                                {"v_exp_f32", 8},
                                {"v_add_f64", 64},
                                {"v_wmma_f32_16x16x16_f16", 32},
                                {"s_add_u32", 1}})
    EXPECT_EQ(Interval(inst(Name)), Expected) << Name;
  EXPECT_EQ(Interval(inst("v_cmp_lt_f32"), "gfx1151"), 1u);
  EXPECT_EQ(Interval(inst("v_fma_mix_f32", {}, {v(0), v(0), v(1)})), 1u);
  EXPECT_EQ(Interval(inst("v_fma_mix_f32", {}, {v(0), v(1), v(2)})), 2u);
  Inst Dpp = add(0, 1, 2), Pair = Dpp;
  Dpp.IsDpp = true;
  EXPECT_EQ(Interval(Dpp), 2u);
  Pair.Y = inst("v_and_b32");
  EXPECT_EQ(Interval(Pair), 3u);
}

TEST(Scoreboard, DelayNamesAnEarlierResult) {
  constexpr uint16_t ValuDep1 = 1, ValuDep2 = 2, ForTheSecond = 1 << 4;
  auto Delay = [](uint16_t Imm) { return inst("s_delay_alu", {}, {}, Imm); };
  Inst A = add(0, 8, 9), B = add(1, 8, 9);
  EXPECT_EQ(lastIssue({A, B, A}), 2);
  EXPECT_EQ(lastIssue({A, B, Delay(ValuDep1), A}), 6);
  EXPECT_EQ(lastIssue({A, B, Delay(ValuDep2), A}), 5);
  EXPECT_EQ(lastIssue({Delay(ForTheSecond | ValuDep1 << 7), A, B}), 5);
}

TEST(Scoreboard, WaitCountsOutstandingLoads) {
  auto After = [](unsigned VmCount) {
    return lastIssue({inst("global_load_b128", {v(0, 4)}, {v(9)}),
                      inst("global_load_b128", {v(4, 4)}, {v(9)}),
                      inst("s_waitcnt", {}, {}, VmCount << 10 | 0x3f7),
                      inst("v_nop")});
  };
  // The data of each load take the VALU for two cycles.
  EXPECT_EQ(After(2), 4);
  EXPECT_EQ(After(1), 112);
  EXPECT_EQ(After(0), 121);
}

TEST(Scoreboard, ReaderOfATranscendentalDrainsTheValuOnGfx110x) {
  Inst Stream[] = {inst("v_exp_f32", {v(0)}, {v(1)}),
                   inst("v_add_f64", {v(4, 2)}, {v(6, 2), v(6, 2)}),
                   add(2, 0, 0)};
  EXPECT_EQ(lastIssue(Stream, Sync::Dependences, "gfx1151"), 33);
  EXPECT_EQ(lastIssue(Stream, Sync::Dependences, "gfx1100"), 39);
}

TEST(Scoreboard, PredictionsMatchWhatHappens) {
  std::mt19937 Random(1);
  const char *Names[] = {"v_add_f32",    "v_fma_f32",   "v_exp_f32",
                         "v_mul_lo_u32", "ds_load_b32", "v_and_b32"};
  for (unsigned WaveSize : {32, 64}) {
    Scoreboard Board(chip(), WaveSize, Sync::Dependences);
    for (unsigned Step = 0; Step != 5000; ++Step) {
      auto Reg = [&] { return v(Random() % 24); };
      Inst I = inst(Names[Random() % 6], {Reg()}, {Reg(), Reg(), Reg()});
      Cycles At = Board.earliestIssue(I), Valu = Board.valuCycles(I);
      Issued Event = Board.issue(I);
      ASSERT_EQ(Event.At, At);
      ASSERT_EQ(Event.ValuBusy, Valu);
    }
  }
}

// The published times are 35.3 cycles per instruction and 51.1.
TEST(Simd, TheOlderWaveGoesFirst) {
  auto Wmmas = [](StringRef Name, uint8_t Width) {
    std::vector<Inst> Result;
    for (unsigned C = 0; C != 32; C += 8)
      Result.push_back(
          inst(Name, {v(C, 8)}, {v(32, Width), v(40, Width), v(C, 8)}));
    return Result;
  };
  std::vector<Inst> F16 = Wmmas("v_wmma_f32_16x16x16_f16", 8);
  std::vector<Inst> Iu4 = Wmmas("v_wmma_i32_16x16x16_iu4", 2);
  SimdResult Result =
      simulate(Machine{&chip()}, {trace(F16, 64), trace(Iu4, 64)});
  EXPECT_NEAR(Result.WaveEnd[0] / 256, 35.3, 0.05 * 35.3);
  EXPECT_NEAR(Result.WaveEnd[1] / 256, 51.1, 0.01 * 51.1);
}

TEST(Simd, WavesThatTakeTurnsLoseTheirCachedOperands) {
  std::vector<Inst> Pairs;
  for (unsigned D = 0; D != 12; D += 2)
    Pairs.push_back(fmacPair(D, 16, 17, 18, 19));
  auto PerPair = [&](size_t Chains, unsigned Waves) {
    Machine M{&chip(), 32, Sync::Dependences};
    std::vector<TraceStep> Body = trace(ArrayRef(Pairs).take_front(Chains));
    return steadyState(M, Body, Waves).PerIteration / Chains;
  };
  EXPECT_NEAR(PerPair(6, 16), 1, 0.01);
  EXPECT_NEAR(PerPair(1, 1), 5, 0.01);
  EXPECT_NEAR(PerPair(1, 16), 2, 0.01);
}

TEST(Simd, BarrierWaitsForTheSlowestOfItsGroup) {
  Inst Slow[] = {inst("s_sleep", {}, {}, 10), inst("s_barrier"), inst("v_nop")};
  std::vector<TraceStep> Late = trace(Slow);
  ArrayRef<TraceStep> Early = ArrayRef(Late).drop_front();
  SimdResult Result = simulate(Machine{&chip()}, {Late, Early, Early, {}},
                               /*WavesPerGroup=*/2);
  EXPECT_GT(Result.WaveEnd[1], 640);
  EXPECT_LT(Result.WaveEnd[2], 64);
}

TEST(Simd, AnEmptyHalfSkipsAPassUnlessAMaskIsWritten) {
  auto Cost = [](const Inst &I, bool HalfIsEmpty) {
    TraceStep Step{&I, /*Taken=*/false, HalfIsEmpty};
    return simulateLoop(Machine{&chip(), 64}, Step, 1, 1).Busy[Unit::Valu];
  };
  Inst And = inst("v_and_b32", {v(0)});
  EXPECT_EQ(Cost(And, false), 2);
  EXPECT_EQ(Cost(And, true), 1);
  EXPECT_EQ(Cost(inst("v_cmp_lt_f32", {Operand::sgpr(0, 2)}), true), 2);
}

TEST(Simd, TheQueueingFormulaIsSmoothAndBounded) {
  EXPECT_DOUBLE_EQ(sharedCycles(10, 70, 1), 70);
  EXPECT_DOUBLE_EQ(sharedCycles(10, 10, 7), 10);
  for (unsigned Waves = 1; Waves <= 16; ++Waves)
    for (double Alone = 2; Alone < 100; Alone *= 1.1) {
      Cycles Cost = sharedCycles(1, Alone, Waves);
      ASSERT_GE(Cost * 1.000001, std::max(1.0, Alone / Waves));
      ASSERT_LE(sharedCycles(1, Alone, Waves + 1), Cost);
      for (Cycles Worse : {sharedCycles(1.01, Alone, Waves),
                           sharedCycles(1, Alone * 1.01, Waves)}) {
        ASSERT_GE(Worse * 1.000001, Cost);
        ASSERT_LE(Worse, Cost * 1.010001);
      }
    }
}

static std::array<uint64_t, 32> strided(unsigned Stride, uint64_t First = 0) {
  std::array<uint64_t, 32> Addresses;
  for (auto [Lane, Address] : enumerate(Addresses))
    Address = First + Lane * Stride;
  return Addresses;
}

TEST(Memory, CacheLines) {
  EXPECT_EQ(cacheLines(strided(0), ~0u, 4), 1u);
  EXPECT_EQ(cacheLines(strided(4), ~0u, 4), 1u);
  EXPECT_EQ(cacheLines(strided(4, 2), ~0u, 4), 2u);
  EXPECT_EQ(cacheLines(strided(16), ~0u, 16), 4u);
  EXPECT_EQ(cacheLines(strided(4096), ~0u, 4), 32u);
  EXPECT_EQ(cacheLines(strided(4096), 0b101, 4), 2u);
}

TEST(Memory, LdsBanks) {
  EXPECT_EQ(ldsPasses(strided(0), ~0u, 4), 1u);
  EXPECT_EQ(ldsPasses(strided(1), ~0u, 1), 1u);
  EXPECT_EQ(ldsPasses(strided(8), ~0u, 4), 2u);
  EXPECT_EQ(ldsPasses(strided(128), ~0u, 4), 32u);
  EXPECT_EQ(ldsPasses(strided(132), ~0u, 4), 1u);
  EXPECT_EQ(ldsPasses(strided(16), ~0u, 16), 4u);
  EXPECT_EQ(ldsPasses(strided(64), ~0u, 16), 16u);
  EXPECT_LT(ldsPasses(strided(0), ~0u, 16), 4u);
}

// SHARK found these groups by putting two lanes at a time into one bank.
TEST(Memory, WideLdsAccessesConflictWithinGroupsOfLanes) {
  auto Conflict = [](unsigned A, unsigned B, unsigned Bytes) {
    std::array<uint64_t, 32> Addresses = strided(Bytes);
    Addresses[B] = Addresses[A] + 1024;
    return ldsPasses(Addresses, ~0u, Bytes) > Bytes / 4;
  };
  EXPECT_TRUE(Conflict(0, 15, 8));
  EXPECT_FALSE(Conflict(0, 16, 8));
  EXPECT_TRUE(Conflict(0, 20, 16));
  EXPECT_TRUE(Conflict(12, 24, 16));
  EXPECT_FALSE(Conflict(0, 16, 16));
  EXPECT_FALSE(Conflict(0, 8, 16));
}

TEST(Cards, EveryChipHasOne) {
  for (const Chip &C : allChips())
    EXPECT_EQ(defaultCard(C).InfinityCacheMiB > 0, C.HasInfinityCache)
        << C.Name.str();
  EXPECT_EQ(findCard("AMD Radeon RX 7900 XT")->ComputeUnits, 84u);
  EXPECT_EQ(findCard("7900xtx")->ComputeUnits, 96u);
  EXPECT_FALSE(findCard("7900"));
}

TEST(Simd, PriorityGoesBeforeAge) {
  auto Ends = [](uint16_t Priority) {
    std::vector<Inst> Old = {inst("s_setprio")},
                      Young = {inst("s_setprio", {}, {}, Priority)};
    for (unsigned Index = 0; Index != 32; ++Index)
      for (std::vector<Inst> *Wave : {&Old, &Young})
        Wave->push_back(add(Index, 100, 101));
    return simulate(Machine{&chip()}, {trace(Old), trace(Young)}).WaveEnd;
  };
  EXPECT_LT(Ends(0)[0], Ends(0)[1]);
  EXPECT_GT(Ends(1)[0], Ends(1)[1]);
}

TEST(Memory, Levels) {
  EXPECT_EQ(memoryLevels(defaultCard(chip()))[3].BytesPerCyclePerSimd * 192,
            2304);
  EXPECT_EQ(memoryLevels(defaultCard(chip("gfx1103")))[3].Name, "DRAM");
  EXPECT_EQ(instructionMissRate(32768), 0);
  EXPECT_EQ(instructionMissRate(65536), 0.5);
}

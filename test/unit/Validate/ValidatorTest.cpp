//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Right schedules are accepted, and each kind of broken one is caught.
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "gtest/gtest.h"

using std::string;
using tandem::test::verdict;

namespace {

/// Compares two pieces of straight-line code that leave a result in v0.
string result(const string &Before, const string &After) {
  return verdict(Before + "; use v0", After + "; use v0");
}

/// Judges an instruction with one operand replaced.
string tampered(const string &Code, unsigned Operand,
                const string &Replacement) {
  tandem::test::Setup With;
  With.Operand = Operand;
  With.Replacement = Replacement;
  return verdict("", Code, With);
}

string pair(const string &X, const string &Y) {
  return " = V_DUAL_" + X + "_X_" + Y + "_gfx11 ";
}

const string MulAdd = pair("MUL_F32_e32", "ADD_F32_e32");
const string MovMov = pair("MOV_B32_e32", "MOV_B32_e32");

TEST(Order, IndependentInstructionsMove) {
  string A = "v0 = V_MUL_F32_e32 v2, v3;", B = "v1 = V_RCP_F32_e32 v4;";
  EXPECT_EQ(verdict(A + B + "use v0 v1", B + A + "use v0 v1"), "ok");
  EXPECT_EQ(verdict(A + B + "use v0", A + "use v0"), "ok");
  EXPECT_EQ(verdict(A + B + "use v0", B + "use v0"), "dataflow");
}

TEST(Order, DependencesHold) {
  string Write = "v1 = V_RCP_F32_e32 v4;", Read = "v0 = V_MUL_F32_e32 v1, v3;";
  string Rewrite = "v1 = V_SQRT_F32_e32 v4;", Use = "use v0 v1";
  EXPECT_EQ(verdict(Write + Read + Use, Read + Write + Use), "dataflow");
  EXPECT_EQ(verdict(Read + Write + Use, Write + Read + Use), "dataflow");
  EXPECT_EQ(verdict(Write + Rewrite + Use, Rewrite + Write + Use), "dataflow");
}

TEST(Duplicates, StandForEachOther) {
  string First = "v0 = V_MUL_F32_e32 v2, v3;";
  string Both = First + "v1 = V_MUL_F32_e32 v3, v2; use v0 v1";
  EXPECT_EQ(verdict(Both, First + "use v0 v0"), "ok");
  EXPECT_EQ(verdict(First + "use v0 v0", Both), "ok");
}

TEST(Duplicates, LookalikesStayApart) {
  auto Expect = [](const string &First, const string &Second) {
    string Code = "v0 = " + First + "; " + Second + "; use v0 ";
    EXPECT_EQ(verdict(Code + "v1", Code + "v1"), "ok") << Second;
    EXPECT_EQ(verdict(Code + "v1", Code + "v0"), "dataflow") << Second;
    EXPECT_EQ(verdict(Code + "v0", Code + "v1"), "dataflow") << Second;
  };
  string Mul = "V_MUL_F32_e32 v2, v3";
  Expect(Mul, "v1 = V_ADD_F32_e32 v2, v3");
  Expect(Mul, "v1 = V_MUL_F32_e64 1, v2, 0, v3, 0, 0");
  Expect(Mul, "v2 = V_RCP_F32_e32 v2; v1 = " + Mul);
  Expect(Mul, "exec = S_AND_B32 exec, s0; v1 = " + Mul);
  Expect("V_ADD_F32_e32 v2, v3", "v1 = V_ADD_F32_e64 1, v2, 1, v3, 0, 0");
  Expect("V_LSHLREV_B32_e32 v2, v3", "v1 = V_LSHLREV_B32_e32 v3, v2");
  string Load = "GLOBAL_LOAD_DWORD v[2:3], 0, 0";
  Expect(Load, "v1 = " + Load);
}

TEST(Duplicates, OneWrongAmongManyIsCaught) {
  string Step = "v1 = V_MUL_F32_e32 v2, v3; v0 = V_ADD_F32_e32 v0, v1;";
  string Wrong = "v1 = V_MUL_F32_e32 v2, v4; v0 = V_ADD_F32_e32 v0, v1;";
  string Many;
  for (int Count = 0; Count != 200; ++Count)
    Many += Step;
  string Old = Many + Step + Many + "use v0";
  EXPECT_EQ(verdict(Old, Old), "ok");
  EXPECT_EQ(verdict(Old, Many + Wrong + Many + "use v0"), "dataflow");
  EXPECT_EQ(verdict(Old, Many + Many + "use v0"), "dataflow");
}

TEST(Order, ScalarConditionHolds) {
  string Compare = "S_CMP_EQ_U32 s0, 0;", Add = "s1 = S_ADD_I32 s1, 1;";
  string Select = "s2 = S_CSELECT_B32 s3, s4; v0 = V_MOV_B32_e32 s2";
  EXPECT_EQ(result(Add + Compare + Select, Compare + Add + Select), "dataflow");
}

TEST(Order, NothingCrossesExecOrMode) {
  string Add = "v0 = V_ADD_F32_e32 v1, v2";
  for (string Fence :
       {"exec = S_AND_B32 exec, s0", "S_DENORM_MODE 3", "S_SETREG_B32 s0, 2049",
        "V_CMPX_LT_F32_nosdst_e32 v3, v4"})
    EXPECT_EQ(result(Add + ";" + Fence, Fence + ";" + Add), "dataflow")
        << Fence;
}

TEST(Order, EffectsKeepTheirOrder) {
  string Load = "v0 = GLOBAL_LOAD_DWORD v[2:3], 0, 0";
  string Store = "GLOBAL_STORE_DWORD v[4:5], v6, 0, 0";
  EXPECT_EQ(result(Load + ";" + Store, Store + ";" + Load), "effect order");
  EXPECT_EQ(result(Load + "; S_BARRIER", "S_BARRIER;" + Load), "effect order");
  EXPECT_EQ(result(Load + ";" + Store, Load), "effect order");
  EXPECT_EQ(result(Load, "v0 = GLOBAL_LOAD_DWORD v[2:3], 4, 0"), "dataflow");
  EXPECT_EQ(verdict("use v0 v1", "use v1 v0"), "dataflow");
}

TEST(Order, OnlyInvariantScalarLoadsPassStores) {
  auto Swapped = [](const string &Access) {
    string Load = "s4 = S_LOAD_DWORD_IMM s[0:1], 0, 0 :: " + Access + ";";
    string Use = "v0 = V_MOV_B32_e32 s4";
    return result(Load + "use v1;" + Use, "use v1;" + Load + Use);
  };
  EXPECT_EQ(Swapped("(invariant load (s32), addrspace 1)"), "ok");
  EXPECT_EQ(Swapped("(load (s32), addrspace 1)"), "dataflow");
  EXPECT_EQ(Swapped("(volatile load (s32), addrspace 4)"), "effect order");
}

TEST(Order, ProgramCounterStaysWithItsOffsets) {
  string Get = "s[0:1] = S_GETPC_B64;", Add = "s0 = S_ADD_U32 s0, 4;";
  string Bundle = "BUNDLE {;" + Get + Add + "};", Use = "v0 = V_MOV_B32_e32 s0";
  EXPECT_EQ(result(Bundle + Use, Bundle + Use), "ok");
  EXPECT_EQ(result(Bundle + Use, Get + "v1 = V_MOV_B32_e32 0;" + Add + Use),
            "dataflow");
}

TEST(Order, ClauseMayFollowTheProgramCounter) {
  string Get = "BUNDLE {; s[0:1] = S_GETPC_B64; s0 = S_ADD_U32 s0, 4; };";
  string Loads = "s4 = S_LOAD_DWORD_IMM s[0:1], 0, 0;"
                 "s5 = S_LOAD_DWORD_IMM s[0:1], 4, 0;";
  string Use = "v0 = V_ADD_U32_e64 s4, s5, 0";
  EXPECT_EQ(result(Get + "BUNDLE {;" + Loads + "};" + Use, Get + Loads + Use),
            "ok");
}

TEST(Renaming, TuplesMoveWhole) {
  string Before = "v[0:1] = GLOBAL_LOAD_DWORDX2 v[2:3], 0, 0; use v0 v1";
  string Load = "v[7:8] = GLOBAL_LOAD_DWORDX2 v[2:3], 0, 0;";
  EXPECT_EQ(verdict(Before, Load + "use v7 v8"), "ok");
  EXPECT_EQ(verdict(Before, Load + "use v8 v7"), "dataflow");
}

TEST(Renaming, HalvesKeepTheOtherHalf) {
  auto Both = [](const string &Low, const string &High) {
    return Low + " = V_ADD_F16_t16_e32 v2.l, v3.l;" + High +
           " = V_MUL_F16_t16_e32 v2.h, v3.l;";
  };
  string Before = Both("v0.l", "v0.h") + "use v0";
  EXPECT_EQ(verdict(Before, Both("v5.l", "v5.h") + "use v5"), "ok");
  EXPECT_EQ(verdict(Before, Both("v4.l", "v5.h") + "use v5"), "dataflow");
  EXPECT_EQ(verdict(Before, Both("v5.h", "v5.l") + "use v5"), "dataflow");
  EXPECT_EQ(
      result("v0.l = V_RCP_F16_t16_e32 v2.l", "v0.l = V_RCP_F16_t16_e32 v2.h"),
      "dataflow");
}

TEST(Renaming, TiedOldValuesCount) {
  EXPECT_EQ(verdict("v0 = V_WRITELANE_B32 s0, 1, v0; use v0",
                    "v1 = V_WRITELANE_B32 s0, 1, v1; use v1"),
            "dataflow");
  EXPECT_EQ(verdict("v0 = V_MOV_B32_dpp v0, v2, 273, 15, 15, 0; use v0",
                    "v1 = V_MOV_B32_dpp v1, v2, 273, 15, 15, 0; use v1"),
            "dataflow");
}

TEST(Renaming, UndefinedMatchesAnything) {
  string Defined = "v0 = V_ADD_F32_e32 v5, v2";
  EXPECT_EQ(result("v0 = V_ADD_F32_e32 undef v1, v2", Defined), "ok");
  EXPECT_EQ(result("v1 = IMPLICIT_DEF; v0 = V_ADD_F32_e32 v1, v2", Defined),
            "ok");
  EXPECT_EQ(result(Defined, "v0 = V_ADD_F32_e32 undef v1, v2"), "dataflow");
  EXPECT_EQ(result("v0 = V_ADD_F32_e32 undef v1, v3", Defined), "dataflow");
}

TEST(Renaming, LiveInsSayWhatIsDefined) {
  string Before = "liveins: v0; GLOBAL_STORE_DWORD v[0:1], v0, 0, 0";
  string After = "v1 = V_MOV_B32_e32 0; GLOBAL_STORE_DWORD v[0:1], v0, 0, 0";
  EXPECT_EQ(verdict(Before, After, {/*Wave64=*/false, /*TracksLiveness=*/true}),
            "ok");
  EXPECT_EQ(verdict(Before, After), "dataflow");
}

TEST(Renaming, ConditionMovesToVcc) {
  string Before = "s4 = V_CMP_LT_F32_e64 0, v1, 0, v2, 0;"
                  "v0 = V_CNDMASK_B32_e64 0, v3, 0, v4, s4";
  string Select = "v0 = V_CNDMASK_B32_e32 v3, v4";
  EXPECT_EQ(result(Before, "V_CMP_LT_F32_e32 v1, v2;" + Select), "ok");
  EXPECT_EQ(result(Before, "V_CMP_GT_F32_e32 v2, v1;" + Select), "ok");
  EXPECT_EQ(result(Before, "V_CMP_LT_F32_e32 v2, v1;" + Select), "dataflow");
  EXPECT_EQ(
      result(Before,
             "V_CMP_LT_F32_e32 v1, v2; v9, vcc = V_ADD_CO_U32_e64 v1, v2, 0;" +
                 Select),
      "dataflow");
}

TEST(Renaming, Wave64MasksHaveTwoHalves) {
  string Compare = "V_CMP_LT_F32_e32 v1, v2;";
  string Select = "v0 = V_CNDMASK_B32_e32 v3, v4; use v0";
  string Before = "s[4:5] = V_CMP_LT_F32_e64 0, v1, 0, v2, 0;"
                  "v0 = V_CNDMASK_B32_e64 0, v3, 0, v4, s[4:5]; use v0";
  EXPECT_EQ(verdict(Before, Compare + Select, {/*Wave64=*/true}), "ok");
  EXPECT_EQ(verdict(Before, Compare + "$vcc_hi = S_MOV_B32 0;" + Select,
                    {/*Wave64=*/true}),
            "dataflow");
}

TEST(Boundaries, CallsNameAndClobberRegisters) {
  auto Around = [](const string &Argument, const string &Kept) {
    return Argument + " = V_MOV_B32_e32 1;" + Kept +
           " = V_MOV_B32_e32 2; s[30:31] = SI_CALL s[4:5], 0, csr_amdgpu, "
           "implicit " +
           Argument + "; use " + Kept;
  };
  EXPECT_EQ(verdict(Around("v0", "v40"), Around("v0", "v41")), "ok");
  EXPECT_EQ(verdict(Around("v0", "v40"), Around("v1", "v40")), "dataflow");
  EXPECT_EQ(verdict(Around("v0", "v40"), Around("v0", "v39")), "dataflow");
}

TEST(Boundaries, ReturnsKeepCalleeSavedRegisters) {
  auto Through = [](const string &Temporary) {
    return Temporary + " = V_RCP_F32_e32 v0; v0 = V_SQRT_F32_e32 " + Temporary +
           "; S_SETPC_B64_return undef s[30:31], implicit v0";
  };
  EXPECT_EQ(verdict(Through("v1"), Through("v2")), "ok");
  EXPECT_EQ(verdict(Through("v1"), Through("v40")), "dataflow");
}

TEST(Boundaries, InlineAssemblyNamesItsRegisters) {
  auto Through = [](const string &Reg) {
    return Reg + " = V_RCP_F32_e32 v0; INLINEASM &\"\", 1, 9, " + Reg;
  };
  EXPECT_EQ(verdict(Through("v1"), Through("v1")), "ok");
  EXPECT_EQ(verdict(Through("v1"), Through("v2")), "dataflow");
}

TEST(Boundaries, WholeWaveRegistersStay) {
  tandem::test::Setup With;
  With.Yaml = "machineFunctionInfo:\n  wwmReservedRegs: ['$vgpr6']\n";
  auto Through = [](const string &Reg) {
    return Reg + " = V_MOV_B32_e32 v1; s0 = V_READLANE_B32 " + Reg +
           ", 3; v0 = V_MOV_B32_e32 s0; use v0";
  };
  EXPECT_EQ(verdict(Through("v6"), Through("v6"), With), "ok");
  EXPECT_EQ(verdict(Through("v6"), Through("v7"), With), "dataflow");
}

/// A loop whose body runs until SCC is clear.
string loop(const string &Head, const string &Body, const string &Tail) {
  return Head + "; bb.1:;" + Body + "; S_CBRANCH_SCC1 %bb.1; bb.2:;" + Tail +
         "; out";
}

/// An `if` with no `else`.
string branch(const string &Head, const string &Then, const string &Tail) {
  return Head + "; S_CBRANCH_EXECZ %bb.2; bb.1:;" + Then + "; bb.2:;" + Tail +
         "; out";
}

TEST(Flow, EdgesStay) {
  EXPECT_EQ(verdict(loop("", "", ""), branch("", "", "")), "control flow");
}

TEST(Flow, RenamesAcrossLoops) {
  auto Sums = [](const string &A, const string &B, const string &Tail) {
    return loop(A + " = V_MOV_B32_e32 0;" + B + " = V_MOV_B32_e32 0",
                A + " = V_ADD_F32_e32 v1, " + A + ";" + B +
                    " = V_ADD_F32_e32 v2, " + B,
                Tail);
  };
  string Before = Sums("v4", "v5", "use v4 v5");
  EXPECT_EQ(verdict(Before, Sums("v9", "v4", "use v9 v4")), "ok");
  EXPECT_EQ(verdict(Before, Sums("v9", "v4", "use v4 v9")), "dataflow");
  EXPECT_EQ(verdict(Before, Sums("v1", "v4", "use v1 v4")), "dataflow");
}

TEST(Flow, SeesClobberOnTheNextTrip) {
  auto Through = [](const string &Reg) {
    return loop("", Reg + " = V_RCP_F32_e32 v1; use " + Reg, "");
  };
  EXPECT_EQ(verdict(Through("v2"), Through("v3")), "ok");
  EXPECT_EQ(verdict(Through("v2"), Through("v1")), "dataflow");
}

TEST(Flow, LastTripIsNotThisTrip) {
  string Load = " = GLOBAL_LOAD_DWORD v[2:3], 0, 0;";
  string Before = loop("v0 = IMPLICIT_DEF",
                       "v1" + Load + "use v0; v0 = V_MOV_B32_e32 v1", "");
  EXPECT_EQ(verdict(Before, Before), "ok");
  EXPECT_EQ(verdict(Before, loop("", "v0" + Load + "use v0", "")), "dataflow");
}

TEST(Flow, BothSidesOfAJoinAgree) {
  auto Sides = [](const string &A, const string &B) {
    return branch(A + " = V_RCP_F32_e32 v1", B + " = V_SQRT_F32_e32 v1",
                  "use " + A);
  };
  EXPECT_EQ(verdict(Sides("v0", "v0"), Sides("v7", "v7")), "ok");
  EXPECT_EQ(verdict(Sides("v0", "v0"), Sides("v7", "v8")), "dataflow");
}

TEST(Flow, UndefinedOnOneSide) {
  string Then = "v4 = V_RCP_F32_e32 v1; v5 = V_MOV_B32_e32 v4";
  string Before =
      branch("v4 = IMPLICIT_DEF; v5 = V_MOV_B32_e32 v2", Then, "use v4 v5");
  EXPECT_EQ(verdict(Before, branch("v5 = V_MOV_B32_e32 v2", Then, "use v4 v5")),
            "ok");
  EXPECT_EQ(verdict(Before, branch("", "v2 = V_RCP_F32_e32 v1", "use v2 v2")),
            "ok");
  EXPECT_EQ(verdict(Before, branch("", Then, "use v4 v5")), "dataflow");
}

TEST(Flow, HoistsSignsScalarsAndConstants) {
  string Before = loop(
      "s4 = S_ADD_I32 s1, 1",
      "v0 = V_FMA_F32_e64 1, v3, 0, s4, 0, v0, 0, 0;"
      "v0 = V_MAX_F32_e64 2, v2, 0, v0, 0, 0; v0 = V_MUL_F32_e32 77777, v0",
      "use v0");
  auto After = [](const string &More) {
    return loop("s4 = S_ADD_I32 s1, 1; v9 = V_XOR_B32_e32 -2147483648, v3; v10 "
                "= V_MOV_B32_e32 s4;"
                "v11 = V_AND_B32_e32 2147483647, v2; v12 = V_MOV_B32_e32 77777",
                "v0 = V_FMAC_F32_e32 v10, v9, v0; v0 = V_MAX_F32_e32 v0, v11;"
                "v0 = V_MUL_F32_e32 v0, v12;" +
                    More,
                "use v0");
  };
  EXPECT_EQ(verdict(Before, After("")), "ok");
  EXPECT_EQ(verdict(Before, After("v9 = V_MOV_B32_e32 v3")), "dataflow");
}

TEST(Flow, ValuePassesThroughACycleWithTwoEntries) {
  auto Around = [](const string &Inside, const string &Tail) {
    return "S_CBRANCH_SCC1 %bb.2; bb.1:; use v0;" + Inside +
           "; bb.2:; S_CBRANCH_SCC1 %bb.1; bb.3:;" + Tail + "; out";
  };
  string Before = Around("", "v2 = V_RCP_F32_e32 v1; use v2");
  string Reuse = "v1 = V_RCP_F32_e32 v1; use v1";
  EXPECT_EQ(verdict(Before, Around("", Reuse)), "ok");
  EXPECT_EQ(verdict(Before, Around("v1 = V_MOV_B32_e32 v0", Reuse)),
            "dataflow");
}

TEST(Flow, OnlyInvariantsAreHoisted) {
  string Step = "; s4 = S_ADD_I32 s4, 1";
  EXPECT_EQ(verdict(loop("", "v0 = V_ADD_U32_e32 s4, v0" + Step, "use v0"),
                    loop("v9 = V_MOV_B32_e32 s4",
                         "v0 = V_ADD_U32_e32 v9, v0" + Step, "use v0")),
            "dataflow");
}

TEST(Lanes, CopyOfAScalarGoesStale) {
  string Step = "s4 = S_ADD_I32 s4, 1", Copy = "; v9 = V_MOV_B32_e32 s4";
  string Direct = "v0 = V_ADD_U32_e32 s4, v0; use v0";
  string Copied = "v0 = V_ADD_U32_e32 v9, v0; use v0";
  EXPECT_EQ(verdict(loop("", Step, Direct), loop("", Step + Copy, Copied)),
            "dataflow");
  EXPECT_EQ(
      verdict(branch("", Step, Direct), branch(Copy, Step + Copy, Copied)),
      "dataflow");
}

TEST(Lanes, CopyMissesLanesThatJoinLater) {
  string Join = "exec = S_OR_B32 exec, s0;", Copy = "v9 = V_MOV_B32_e32 v0;";
  EXPECT_EQ(verdict(Join + "use v0", Join + Copy + "use v9"), "ok");
  EXPECT_EQ(verdict(Join + "use v0", Copy + Join + "use v9"), "dataflow");
  // The lanes that join read the v9 that they had, and not v0.
  EXPECT_EQ(verdict(Copy + Join + "use v9", Join + "use v0"), "dataflow");
}

TEST(Lanes, CopySurvivesLanesLeaving) {
  for (string Leave :
       {"s0 = S_AND_SAVEEXEC_B32 s1;", "exec = S_ANDN2_B32 exec, s1;",
        "s0 = S_MOV_B32 exec; s1 = S_AND_B32 s0, s2; exec = S_MOV_B32 s1;"})
    EXPECT_EQ(
        verdict(Leave + "use v0", "v9 = V_MOV_B32_e32 v0;" + Leave + "use v9"),
        "ok")
        << Leave;
}

TEST(Lanes, CopiedRestoreReadsWhatTheOtherLanesLeft) {
  auto Both = [](const string &Skipped, const string &Taken) {
    string Restore = "exec = S_OR_B32 exec, s0; use ";
    return Skipped + " = V_RCP_F32_e32 v1; s0 = S_AND_SAVEEXEC_B32 s1;" +
           "S_CBRANCH_EXECZ %bb.2; bb.1:;" + Taken + " = V_SQRT_F32_e32 v1;" +
           Restore + Taken + "; out; bb.2:;" + Restore + Skipped + "; out";
  };
  EXPECT_EQ(verdict(Both("v0", "v0"), Both("v0", "v0")), "ok");
  EXPECT_EQ(verdict(Both("v0", "v0"), Both("v0", "v2")), "dataflow");
  EXPECT_EQ(verdict(Both("v0", "v0"), Both("v2", "v0")), "dataflow");
}

TEST(Lanes, LoopWithTwoCopiesOfItsEnd) {
  auto Latch = [](const string &Name, const string &Block) {
    return Name + " = V_RCP_F32_e32 v1; s0 = S_OR_B32 s1, s0;" +
           "exec = S_ANDN2_B32 exec, s0; S_CBRANCH_EXECNZ %bb.1; " + Block +
           ":; exec = S_OR_B32 exec, s0; use " + Name + "; out;";
  };
  auto Both = [&](const string &First, const string &Second) {
    return "s0 = S_MOV_B32 0; bb.1:; S_CBRANCH_SCC1 %bb.4; bb.2:;" +
           Latch(First, "bb.3") + "bb.4:;" + Latch(Second, "bb.5");
  };
  EXPECT_EQ(verdict(Both("v0", "v0"), Both("v0", "v0")), "ok");
  EXPECT_EQ(verdict(Both("v0", "v0"), Both("v0", "v2")), "dataflow");
}

TEST(Lanes, IfWithNoBranchKeepsOldValues) {
  string If = "s0 = S_AND_SAVEEXEC_B32 s1;", End = "exec = S_OR_B32 exec, s0;";
  string Before = If + "v1 = V_MOV_B32_e32 v0;" + End + "use v1";
  EXPECT_EQ(verdict(Before, Before), "ok");
  EXPECT_EQ(verdict(Before, If + End + "use v0"), "dataflow");
}

TEST(Identities, SignOfAHalfIsAnotherBit) {
  EXPECT_EQ(result("v0 = V_CVT_F32_F16_t16_e64 1, v1.l, 0, 0, 0",
                   "v1 = V_XOR_B32_e32 -2147483648, v1; v0 = "
                   "V_CVT_F32_F16_t16_e32 v1.l"),
            "dataflow");
}

TEST(Identities, NegationPassesThroughHalves) {
  string Join = "v1.h = V_CVT_F16_F32_t16_e32 v2;";
  string Before = Join + "v0 = V_ADD_F32_e64 1, v1, 0, v3, 0, 0";
  auto After = [&](const string &Addend) {
    return Join + "v4 = V_ADD_U32_e32 " + Addend +
           ", v1; v0 = V_ADD_F32_e32 v4, v3";
  };
  EXPECT_EQ(result(Before, After("-2147483648")), "ok");
  EXPECT_EQ(result(Before, After("0")), "dataflow");
}

TEST(Pairs, HalvesReadBeforeTheyWrite) {
  string Mul = "v0 = V_MUL_F32_e32 v2, v4;", Add = "v1 = V_ADD_F32_e32 v3, v5;";
  string Use = "; use v0 v1";
  EXPECT_EQ(
      verdict(Mul + Add + Use, "v0, v1" + MulAdd + "v2, v4, v3, v5" + Use),
      "ok");
  EXPECT_EQ(verdict(Mul + "v1 = V_ADD_F32_e32 v3, v0" + Use,
                    "v0, v1" + MulAdd + "v2, v4, v3, v0" + Use),
            "dataflow");
  string Swap = "v0, v1" + MovMov + "v1, v0" + Use;
  EXPECT_EQ(verdict(Swap, "use v1 v0"), "ok");
  EXPECT_EQ(verdict(Swap, "v0 = V_MOV_B32_e32 v1; v1 = V_MOV_B32_e32 v0" + Use),
            "dataflow");
}

TEST(Pairs, InlineConstantOfADotStaysUnpaired) {
  string Single = "v0 = V_DOT2C_F32_F16_e32 15360, v2, v0";
  string Paired =
      "v0, v1" + pair("DOT2C_F32_F16_e32", "MOV_B32_e32") + "15360, v2, v0, 0";
  EXPECT_EQ(result(Single, Paired), "dataflow");
  EXPECT_EQ(result(Paired, Single), "ok");
}

TEST(Pairs, FollowTheRules) {
  auto Alone = [](const string &Pair) { return verdict("", Pair); };
  string Fmamk = pair("FMAC_F32_e32", "FMAMK_F32");
  string Fmaak = pair("FMAAK_F32", "MUL_F32_e32");
  string Select = pair("CNDMASK_B32_e32", "MUL_F32_e32");
  EXPECT_EQ(Alone("v0, v2" + MulAdd + "v2, v4, v3, v5"), "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + MulAdd + "v2, v4, v6, v5"), "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + MulAdd + "v2, v4, v3, v4"), "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + MulAdd + "v2, v4, v4, v5"), "hazardous pair");
  EXPECT_EQ(Alone("v0, v1" + MulAdd + "v2, v4, v3, v6"), "hazardous pair");
  EXPECT_EQ(Alone("v0, v1" + MovMov + "v2, v2"), "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + MulAdd + "100, v4, 100, v5"), "ok");
  EXPECT_EQ(tampered("v0, v1" + MulAdd + "100, v4, 100, v5", 4, "101"),
            "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + Fmamk + "v2, v4, v0, v3, 100, v7"), "ok");
  EXPECT_EQ(Alone("v0, v1" + Fmamk + "v2, v4, v0, v3, 100, v6"),
            "illegal pair");
  EXPECT_EQ(tampered("v0, v1" + Fmaak + "v2, v4, 100, 100, v5", 4, "1"),
            "illegal pair");
  EXPECT_EQ(Alone("v0, v1" + Select + "s0, v4, s0, v5"), "ok");
  EXPECT_EQ(tampered("v0, v1" + Select + "s0, v4, s0, v5", 4, "SGPR1"),
            "illegal pair");
  EXPECT_EQ(verdict("", "v0, v1" + MovMov + "v2, v3", {/*Wave64=*/true}),
            "illegal pair");
}

TEST(Encoding, ConstraintsHold) {
  EXPECT_EQ(tampered("v0 = V_FMAC_F32_e32 v1, v2, v0", 2, "VGPR3"), "ok");
  EXPECT_EQ(tampered("v0 = V_FMAC_F32_e32 v1, v2, v0", 3, "VGPR3"),
            "malformed");
  EXPECT_EQ(tampered("v0 = V_ADD_F32_e32 v1, v2", 2, "SGPR2"), "malformed");
  EXPECT_EQ(tampered("v0.l = V_RCP_F16_t16_e32 v2.l", 0, "VGPR128_LO16"),
            "malformed");
  EXPECT_EQ(tampered("v0 = V_ADD3_U32_e64 s0, s1, s1", 3, "SGPR2"),
            "malformed");
  EXPECT_EQ(
      tampered("v[0:1], s0 = V_MAD_U64_U32_gfx11_e64 v3, v2, 0, 0", 2, "VGPR1"),
      "malformed");
}

} // namespace

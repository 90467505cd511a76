//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The scheduler on programs that are built by hand.
//===----------------------------------------------------------------------===//

#include "tandem/Opt/Pipeline.h"
#include "tandem/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace tandem;

namespace {

Operand v(unsigned Number) { return Operand::vgpr(Number); }

Node plain(StringRef Name, unsigned Result, ArrayRef<Operand> Sources,
           uint8_t Neg = 0) {
  Node N;
  N.Op = &lookupOpcode(Name);
  N.Defs = {v(Result)};
  N.Srcs.assign(Sources);
  N.Neg = Neg;
  N.IsPlain = true;
  return N;
}

/// Reads \p Values, wherever they end up.
Node use(ArrayRef<Operand> Values) {
  Node N;
  N.Op = &lookupOpcode("global_store_b32");
  N.Srcs.assign(Values);
  N.AccessesMemory = true;
  return N;
}

/// One block, whose inputs are v0 to v7.
Program straightLine(std::vector<Node> Nodes, unsigned Usable = 32) {
  Program P;
  P.Target = findChip("gfx1100");
  P.Waves = 16;
  P.Usable = VgprSet::below(Usable);
  P.Inputs = VgprSet::below(8);
  P.Nodes = std::move(Nodes);
  P.Blocks.emplace_back();
  for (auto [Id, N] : enumerate(P.Nodes)) {
    N.Origin = Id;
    P.Blocks[0].Steps.push_back({NodeId(Id)});
  }
  return P;
}

/// Also checks each pair against the rules.
unsigned countLegalPairs(const Program &P) {
  ArrayRef<Step> Steps = P.Blocks[0].Steps;
  auto HalfAt = [&](size_t I) {
    return pairFormsOf(P.Nodes[Steps[I].Id]).Halves[Steps[I].Form];
  };
  unsigned Count = 0;
  for (auto [I, At] : enumerate(Steps))
    if (At.StartsPair) {
      EXPECT_EQ(checkPair(HalfAt(I), HalfAt(I + 1)), PairFault::None);
      ++Count;
    }
  return Count;
}

TEST(PairForms, SignMovesIntoTheOpcodeOrAConstant) {
  PairForms Sum = pairFormsOf(plain("v_add_f32", 0, {v(1), v(2)}, /*Neg=*/2));
  ASSERT_EQ(Sum.Halves.size(), 2U);
  EXPECT_EQ(Sum.Halves[0].Op, OpId::Sub);
  EXPECT_EQ(Sum.Halves[1].Op, OpId::Subrev);
  EXPECT_EQ(Sum.Halves[1].Srcs[0], v(2));

  PairForms Product = pairFormsOf(
      plain("v_mul_f32", 0, {v(1), Operand::constant(0x40400000)}, /*Neg=*/1));
  ASSERT_EQ(Product.Halves.size(), 1U);
  EXPECT_EQ(Product.Halves[0].Srcs[0], Operand::constant(0xc0400000));
}

TEST(PairForms, ObstaclesAreNamed) {
  auto Obstacle = [](const Node &N) { return pairFormsOf(N).Obstacle; };
  Operand S = Operand::sgpr(4);
  EXPECT_EQ(Obstacle(plain("v_add_f32", 0, {v(1), v(2)}, 3)),
            MissReason::Modifier);
  EXPECT_EQ(Obstacle(plain("v_lshlrev_b32", 0, {v(1), S})),
            MissReason::ScalarSrc1);
  EXPECT_EQ(Obstacle(plain("v_cndmask_b32", 0, {v(1), v(2), S})),
            MissReason::MaskNotInVcc);
  EXPECT_EQ(Obstacle(plain("v_fma_f32", 0, {v(1), v(2), v(3)})),
            MissReason::AddendNotDestination);
}

TEST(Pipeline, ResultsTakeTheParitiesOfAPair) {
  Program P =
      straightLine({plain("v_mul_f32", 8, {v(0), v(1)}),
                    plain("v_mul_f32", 10, {v(2), v(3)}), use({v(8), v(10)})});
  EXPECT_TRUE(optimize(P).IsChanged);
  EXPECT_EQ(countLegalPairs(P), 1U);
}

TEST(Pipeline, InputsOfOneParityStayAlone) {
  Program P =
      straightLine({plain("v_mul_f32", 8, {v(0), v(2)}),
                    plain("v_mul_f32", 9, {v(4), v(6)}), use({v(8), v(9)})});
  PipelineResult Result = optimize(P);
  EXPECT_EQ(countLegalPairs(P), 0U);
  EXPECT_EQ(Result.missOf(P, P.Blocks[0].Steps[0]), MissReason::Parity);
}

TEST(Pipeline, ChainStaysAlone) {
  Program P = straightLine({plain("v_mul_f32", 8, {v(0), v(1)}),
                            plain("v_add_f32", 9, {v(8), v(3)}), use(v(9))});
  EXPECT_FALSE(optimize(P).IsChanged);
  EXPECT_EQ(countLegalPairs(P), 0U);
}

TEST(Pipeline, Wave64HasNoPairs) {
  Program P =
      straightLine({plain("v_mul_f32", 8, {v(0), v(1)}),
                    plain("v_mul_f32", 9, {v(3), v(2)}), use({v(8), v(9)})});
  P.WaveSize = 64;
  optimize(P);
  EXPECT_EQ(countLegalPairs(P), 0U);
}

TEST(Pipeline, FmaTakesTheRegisterOfAnAddendThatDies) {
  auto PairsWith = [](ArrayRef<Operand> Results) {
    Program P = straightLine({plain("v_mul_f32", 8, {v(0), v(1)}),
                              plain("v_mul_f32", 9, {v(3), v(2)}),
                              plain("v_fma_f32", 10, {v(4), v(5), v(8)}),
                              plain("v_fma_f32", 11, {v(7), v(6), v(9)}),
                              use(Results)});
    optimize(P);
    return countLegalPairs(P);
  };
  EXPECT_EQ(PairsWith({v(10), v(11)}), 2U);
  EXPECT_EQ(PairsWith({v(10), v(11), v(8), v(9)}), 1U);
}

TEST(Pipeline, CopyGoesWhenItsReaderCanComeFirst) {
  // The addition overwrites v8 while the subtraction still needs the old value.
  Node Add = plain("v_fmac_f32", 8, {v(0), v(1), v(8)});
  Add.TiedDefs = 1;
  Program P = straightLine(
      {plain("v_mul_f32", 8, {v(2), v(3)}), plain("v_mov_b32", 9, v(8)), Add,
       plain("v_sub_f32", 10, {v(9), v(4)}), use({v(8), v(10)})});
  optimize(P);
  std::vector<NodeId> Order;
  for (Step At : P.Blocks[0].Steps)
    Order.push_back(At.Id);
  EXPECT_EQ(Order, (std::vector<NodeId>{0, 3, 2, 4}));
  EXPECT_EQ(P.Nodes[3].Srcs[0], P.Nodes[0].Defs[0]);
}

TEST(Pipeline, OnlyUsableRegistersAreTaken) {
  std::vector<Node> Nodes;
  for (unsigned I = 0; I != 8; ++I) {
    Nodes.push_back(plain("v_mul_f32", 8, {v(I), v((I + 1) % 8)}));
    Nodes.push_back(use(v(8)));
  }
  Nodes.push_back(use({v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)}));
  Program Tight = straightLine(Nodes, 9), Roomy = straightLine(Nodes, 16);
  optimize(Tight);
  optimize(Roomy);
  EXPECT_EQ(countLegalPairs(Tight), 0U);
  EXPECT_EQ(countLegalPairs(Roomy), 4U);
  for (const Node &N : Tight.Nodes)
    forEachVgpr(N.Defs, [](VgprId S) { EXPECT_EQ(S, 8U); });
}

/// What the verifier says of two products and their use, after \p Break.
std::string faultAfter(PairState Pairs, function_ref<void(Program &)> Break) {
  Program P =
      straightLine({plain("v_mul_f32", 8, {v(0), v(1)}),
                    plain("v_mul_f32", 9, {v(1), v(2)}), use({v(8), v(9)})});
  P.Blocks[0].Steps[0].StartsPair = true;
  Break(P);
  return toString(verify(P, Pairs));
}

TEST(Verifier, AsksOfPairsWhatTheirStateAllows) {
  auto SameParity = [](Program &P) { P.Nodes[1].Defs[0] = v(10); };
  auto Dependent = [](Program &P) { P.Nodes[1].Srcs[0] = v(8); };
  EXPECT_EQ(faultAfter(PairState::Legal, [](Program &) {}), "");
  EXPECT_EQ(faultAfter(PairState::Planned, SameParity), "");
  EXPECT_EQ(
      faultAfter(PairState::Legal, SameParity),
      "bb.0: v8 = v_mul_f32 v0, v1: the destinations have the same parity");
  EXPECT_EQ(faultAfter(PairState::Stale, Dependent), "");
  EXPECT_EQ(faultAfter(PairState::Planned, Dependent),
            "bb.0: v8 = v_mul_f32 v0, v1: the second half reads the result of "
            "the first");
}

TEST(Verifier, FindsBrokenStructure) {
  auto Fault = [](function_ref<void(Program &)> Break) {
    return faultAfter(PairState::Stale, Break);
  };
  EXPECT_EQ(Fault([](Program &P) { P.Blocks[0].Steps[1].Id = 0; }),
            "bb.0: node 0 is missing or is placed twice");
  EXPECT_EQ(Fault([](Program &P) { P.Nodes[2].Srcs = {v(MaxVgprs)}; }),
            "bb.0: global_store_b32 %0: a VGPR is out of range");
  EXPECT_EQ(Fault([](Program &P) { P.WaveSize = 64; }),
            "bb.0: v8 = v_mul_f32 v0, v1: wave64 has no pairs");
  EXPECT_EQ(Fault([](Program &P) {
              P.Nodes[2].Srcs = {v(P.NumVgprs++)};
              P.Blocks[0].Succs = {0};
            }),
            "bb.0: %0 is live into bb.0, but not out of here");
}

} // namespace

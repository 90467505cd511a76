//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// One test for each pairing rule.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Vopd.h"
#include "gtest/gtest.h"

using namespace tandem;

static Operand v(unsigned N) { return Operand::vgpr(N); }
static Operand s(unsigned N) { return Operand::sgpr(N); }
static Operand k(uint32_t Bits) { return Operand::constant(Bits); }
static PairHalf mul(unsigned Dst, Operand A, Operand B) {
  return {OpId::Mul, Dst, {A, B}};
}

TEST(Vopd, RegisterRules) {
  PairHalf X = mul(0, v(2), v(3));
  EXPECT_EQ(checkPair(X, mul(1, v(3), v(2))), PairFault::None);
  EXPECT_EQ(checkPair(X, mul(4, v(3), v(2))), PairFault::DstParity);
  EXPECT_EQ(checkPair(X, mul(1, v(2), v(4))), PairFault::Src0Bank);
  EXPECT_EQ(checkPair(X, mul(1, v(5), v(7))), PairFault::Src1Bank);
  EXPECT_EQ(checkPair(X, mul(1, v(4), v(6))), PairFault::Src0Interlock);
  EXPECT_EQ(checkPair(X, mul(1, v(5), v(5))), PairFault::Src1Interlock);
}

TEST(Vopd, TwoMovesHaveNoExemption) {
  EXPECT_EQ(checkPair({OpId::Mov, 0, {v(2)}}, {OpId::Mov, 1, {v(2)}}),
            PairFault::Src0Bank);
}

TEST(Vopd, AddendOfFmamkUsesPortTwo) {
  PairHalf Fmac{OpId::Fmac, 0, {v(2), v(3), v(0)}};
  EXPECT_EQ(checkPair(Fmac, {OpId::Fmamk, 1, {v(5), k(100), v(3)}}),
            PairFault::None);
  EXPECT_EQ(checkPair(Fmac, {OpId::Fmamk, 1, {v(5), k(100), v(6)}}),
            PairFault::Src2Parity);
}

TEST(Vopd, ScalarRules) {
  EXPECT_EQ(checkPair(mul(0, k(100), v(2)), mul(1, k(100), v(3))),
            PairFault::None);
  EXPECT_EQ(checkPair(mul(0, k(100), v(2)), mul(1, k(64), v(3))),
            PairFault::None);
  EXPECT_EQ(checkPair(mul(0, k(100), v(2)), mul(1, k(65), v(3))),
            PairFault::TwoLiterals);
  PairHalf Select{OpId::Cndmask, 0, {s(0), v(2), s(sreg::VccLo)}};
  EXPECT_EQ(checkPair(Select, mul(1, s(0), v(3))), PairFault::None);
  EXPECT_EQ(checkPair(Select, mul(1, s(1), v(3))), PairFault::TooManyScalars);
  EXPECT_EQ(checkPair(Select, mul(1, v(3), s(0))), PairFault::Src1NotVgpr);
}

TEST(Vopd, OneHalfMustFitSideX) {
  EXPECT_EQ(
      checkPair({OpId::And, 0, {v(2), v(3)}}, {OpId::AddU32, 1, {v(3), v(2)}}),
      PairFault::BothSideY);
}

TEST(Vopd, Dot2TakesNoInlineConstantButZero) {
  auto Check = [](OpId Op, uint32_t Bits) {
    return checkPair({Op, 0, {dot2Constant(Op, Bits), v(2), v(0)}},
                     mul(1, v(4), v(3)));
  };
  for (uint32_t Bits : {0x3c00, 0xc400, 0x3118, 1, 64, -16})
    EXPECT_EQ(Check(OpId::Dot2F16, Bits), PairFault::Dot2InlineConstant);
  for (uint32_t Bits : {0, 65, 0x3f80, 0xb118, 0x3c003c00, 0x3f800000})
    EXPECT_EQ(Check(OpId::Dot2F16, Bits), PairFault::None);
  EXPECT_EQ(Check(OpId::Dot2Bf16, 0x3f80), PairFault::Dot2InlineConstant);
  EXPECT_EQ(Check(OpId::Dot2Bf16, 0x3c00), PairFault::None);
}

TEST(Vopd, TwoScalarsInOneHalf) {
  Operand Vcc = s(sreg::VccLo);
  EXPECT_TRUE(hasTwoScalars({OpId::Cndmask, 0, {s(0), v(2), Vcc}}));
  EXPECT_TRUE(hasTwoScalars({OpId::Cndmask, 0, {k(100), v(2), Vcc}}));
  EXPECT_TRUE(hasTwoScalars({OpId::Fmaak, 0, {s(0), v(2), k(100)}}));
  EXPECT_FALSE(hasTwoScalars({OpId::Cndmask, 0, {k(1), v(2), Vcc}}));
  EXPECT_FALSE(hasTwoScalars({OpId::Fmaak, 0, {k(100), v(2), k(100)}}));
  EXPECT_FALSE(hasTwoScalars(mul(0, v(1), v(2))));
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Packed, mixed-precision, dot product and scalar float instructions, most of
/// which reuse a plain VALU row.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "VectorAlu.h"
#include <cmath>

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// Src holds the sources of the low half, then those of the high half.
static bool bindPacked(Action &A, const DecodedOperation &S) {
  bool Accumulates = A.Def->Flags & Definition::Accumulates;
  A.Dst = S.Args.front();
  A.Clamp = S.Clamp;
  SmallVector<Arg, 3> Sources(drop_begin(S.Args));
  if (Accumulates)
    Sources.push_back(A.Dst);
  for (bool IsHigh : {false, true}) {
    unsigned Select = IsHigh ? S.OpSelHi : S.OpSel;
    unsigned Negate = IsHigh ? S.NegHi : S.NegLo;
    for (auto [Index, Source] : enumerate(Sources)) {
      Arg &Part = A.Src.emplace_back(Source);
      // Packed integers read an inline float constant as the bits of an f32.
      ArgType As = A.Def->Sources[Index];
      Part.setType(isFloat(As) ? As : ArgType::B32);
      Part.As = As;
      // v_pk_fmac_f16 has no op_sel, and repeats an inline constant.
      bool Repeats = Accumulates && Source.Kind == Arg::Real;
      Part.Part = Select >> Index & 1 && !Repeats ? Arg::High : Arg::Low;
      Part.Neg = Negate >> Index & 1;
    }
  }
  return !S.Dpp;
}

static void runPacked(WaveState &W, const Action &A) {
  ArrayRef<Arg> Sources = A.Src;
  Lanes Low, High;
  for (unsigned First = 0; First < W.Size; First += BatchSize) {
    computeBatch(W, A, Sources.take_front(Sources.size() / 2), First, Low);
    computeBatch(W, A, Sources.take_back(Sources.size() / 2), First, High);
    for (unsigned Lane = 0; Lane < BatchSize; ++Lane)
      Low.Out[Lane] = packHalves(Low.Out[Lane], High.Out[Lane]);
    writeBatch(W, A.Dst, Low);
  }
}

static void addPackedOps(InstructionTable &T) {
  auto Add = [&T](const Twine &Name, const Twine &Plain) {
    Definition &Row = T.alias("v_pk_" + Name, "v_" + Plain);
    Row.Bind = bindPacked;
    Row.Run = runPacked;
  };
  for (StringRef Name :
       {"add_f16", "mul_f16", "fma_f16", "fmac_f16", "min_f16", "max_f16",
        "mad_i16", "mad_u16", "mul_lo_u16", "min_i16", "min_u16", "max_i16",
        "max_u16", "lshlrev_b16", "lshrrev_b16", "ashrrev_i16"})
    Add(Name, Name);
  for (StringRef Ty : {"i16", "u16"}) {
    Add("add_" + Ty, "add_nc_" + Ty);
    Add("sub_" + Ty, "sub_nc_" + Ty);
  }
}

/// op_sel_hi marks the f16 sources, op_sel picks their halves, and neg_hi takes
/// the absolute value.
static bool bindMixed(Action &A, const DecodedOperation &S) {
  if (!bindVector(A, S))
    return false;
  A.Dst.Part = Arg::PartTy(A.Def->Param);
  for (auto [Index, Source] : enumerate(A.Src)) {
    if (S.OpSelHi >> Index & 1) {
      Source = S.Args[Index + 1];
      Source.setType(ArgType::F16);
      Source.Part = S.OpSel >> Index & 1 ? Arg::High : Arg::Low;
    }
    Source.Neg = S.NegLo >> Index & 1;
    Source.Abs = S.NegHi >> Index & 1;
  }
  return true;
}

static void addMixedOps(InstructionTable &T) {
  T.alias("v_fma_mix_f32", "v_fma_f32").Bind = bindMixed;
  Definition ToHalf = perLane(
      [](float A, float B, float C) -> Float16 { return std::fma(A, B, C); });
  ToHalf.Bind = bindMixed;
  T.add("v_fma_mixlo_f16", ToHalf).Param = Arg::Low;
  T.add("v_fma_mixhi_f16", ToHalf).Param = Arg::High;
}

/// Swaps, repeats and negates the halves of \p Pair. \p Control holds op_sel,
/// the inverse of op_sel_hi, neg_lo and neg_hi at bits 0, 2, 4 and 6.
static U32 arrangeHalves(U32 Pair, U32 Control) {
  U32 Arranged = packHalves(Pair >> (Control & 1 ? 16 : 0),
                            Pair >> (Control & 4 ? 0 : 16));
  return Arranged ^ (Control & 16 ? 0x8000 : 0) ^
         (Control & 64 ? 0x80000000 : 0);
}

/// The 16 bits of an inline constant in the input format of a dot2.
static U16 inlineElement(const Arg &Constant, const Action &A) {
  if (Constant.Kind == Arg::Integer)
    return Constant.Bits;
  double Value = bit_cast<double>(Constant.Bits);
  return A.Def->Flags & Definition::ReadsBfloat
             ? bit_cast<U32>(float(Value)) >> 16
             : toHalf(Value);
}

/// Whether an inline constant fills both halves of a factor. Only the unpaired
/// forms from f16 to f32 keep it in the low half. Sources: RDNA 3 ISA guide,
/// 7.2.1 and 7.5, and the gfx1100 captures in AMD's simulator rocjitsu.
static bool repeatsInlineConstant(const Action &A, const DecodedOperation &S) {
  return S.IsHalfOfPair || A.Def->Flags & Definition::ReadsBfloat ||
         A.Def->Result != ArgType::F32;
}

static bool bindDot2(Action &A, const DecodedOperation &S) {
  if (!bindVector(A, S))
    return false;
  for (unsigned Index : {0, 1}) {
    Arg &Source = A.Src[Index];
    if (Source.Neg || Source.Abs)
      return false;
    if (Source.Kind != Arg::Real && Source.Kind != Arg::Integer)
      continue;
    U16 Element = inlineElement(S.Args[Index + 1], A);
    if (repeatsInlineConstant(A, S))
      Source.Bits = packHalves(Element, Element);
    else if (Source.Kind == Arg::Real)
      Source.Bits = Element;
  }
  if (A.Src[2].Kind == Arg::Real && is16Bit(A.Src[2].As))
    A.Src[2].Bits = inlineElement(S.Args[3], A);
  if (A.Def->Result != ArgType::F32)
    return true;
  A.Imm[0] = (S.OpSel & 3) | (~S.OpSelHi & 3) << 2 | (S.NegLo & 3) << 4 |
             (S.NegHi & 3) << 6;
  A.Src[2].Neg = S.NegLo & 4;
  A.Src[2].Abs = S.NegHi & 4;
  return true;
}

template <U32 (*Step)(U32, U32, U32)> static Definition dot2Row() {
  Definition Row = perLane([](U32 A, U32 B, float C, RowParam Control) {
    return bit_cast<float>(Step(arrangeHalves(A, Control.Value),
                                arrangeHalves(B, Control.Value >> 1),
                                bit_cast<U32>(C)));
  });
  Row.Bind = bindDot2;
  return Row.with(Definition::IgnoresRounding);
}

template <U16 (*Step)(U32, U32, U16)>
static Definition shortDot2Row(ArgType As) {
  Definition Row = perLane([](U32 A, U32 B, U16 C) { return Step(A, B, C); });
  Row.Bind = bindDot2;
  Row.Sources[2] = As;
  return Row.with(Definition::KeepsDenormalInputs);
}

/// neg_lo marks the signed sources.
static bool bindIntegerDot(Action &A, const DecodedOperation &S) {
  A.Imm[0] = S.NegLo & 3;
  return bindVector(A, S);
}

template <class N, unsigned Bits> static Definition integerDotRow() {
  Definition Row = perLane([](U32 A, U32 B, N C, RowParam Signs) -> Exact<N> {
    return dotInteger(A, B, Bits, Signs.Value) + C;
  });
  Row.Bind = bindIntegerDot;
  return Row;
}

static void addDotOps(InstructionTable &T) {
  T.add("v_dot2_f32_f16", dot2Row<dot2Half>());
  T.add("v_dot2_f32_bf16", dot2Row<dot2Bfloat>()).with(Definition::ReadsBfloat);
  for (StringRef Ty : {"f16", "bf16"})
    T.alias("v_dot2acc_f32_" + Ty, "v_dot2_f32_" + Ty)
        .with(Definition::Accumulates);
  T.add("v_dot2_f16_f16", shortDot2Row<dot2HalfToHalf>(ArgType::F16));
  T.add("v_dot2_bf16_bf16", shortDot2Row<dot2BfloatToBfloat>(ArgType::B16))
      .with(Definition::ReadsBfloat);
  T.add("v_dot4_i32_iu8", integerDotRow<I32, 8>());
  T.add("v_dot4_u32_u8", integerDotRow<U32, 8>());
  T.add("v_dot8_i32_iu4", integerDotRow<I32, 4>());
  T.add("v_dot8_u32_u4", integerDotRow<U32, 4>());
}

static bool bindScalarFloat(Action &A, const DecodedOperation &S) {
  DecodedOperation Plain = S;
  if (A.Def->Result == ArgType::Mask)
    Plain.Args.insert(Plain.Args.begin(), Arg::sgpr(sreg::Scc, 1));
  return bindVector(A, Plain);
}

static void runScalarFloat(WaveState &W, const Action &A) {
  Lanes L;
  computeBatch(W, A, A.Src, 0, L);
  if (A.Dst.isSgpr())
    W.setScalar(A.Dst, L.Out[0]);
  W.setScalar(A.MaskDst, L.MaskOut & 1);
}

static void addScalarFloatOps(InstructionTable &T) {
  auto Add = [&T](const Twine &Name, const Twine &Plain) {
    Definition &Row = T.alias("s_" + Name, "v_" + Plain);
    Row.Bind = bindScalarFloat;
    Row.Run = runScalarFloat;
  };
  for (StringRef Ty : {"_f16", "_f32"})
    for (StringRef Name :
         {"add",     "sub",    "mul",     "min",     "max",     "fmac",
          "fmaak",   "fmamk",  "ceil",    "floor",   "trunc",   "rndne",
          "cmp_lt",  "cmp_eq", "cmp_le",  "cmp_gt",  "cmp_lg",  "cmp_ge",
          "cmp_o",   "cmp_u",  "cmp_nge", "cmp_nlg", "cmp_ngt", "cmp_nle",
          "cmp_neq", "cmp_nlt"})
      Add(Name + Ty, Name + Ty);
  for (StringRef Types : {"f32_i32", "f32_u32", "i32_f32", "u32_f32", "f16_f32",
                          "f32_f16", "pk_rtz_f16_f32"})
    Add("cvt_" + Types, "cvt_" + Types);
  T.alias("s_cvt_hi_f32_f16", "s_cvt_f32_f16").Bind =
      [](Action &A, const DecodedOperation &S) {
        DecodedOperation High = S;
        High.OpSel = 1;
        return bindVector(A, High);
      };
}

void emu::addDerivedOps(InstructionTable &T) {
  addPackedOps(T);
  addMixedOps(T);
  addDotOps(T);
  addScalarFloatOps(T);
}

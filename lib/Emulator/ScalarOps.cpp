//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// SALU instructions on integers.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "VectorAlu.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// Bits of a row's Param.
enum ScalarForm : uint32_t {
  /// SCC tells whether the result is nonzero.
  TestsResult = 1,
  /// The immediate has a sign.
  SignedImmediate = 2,
  /// The destination takes EXEC from before the instruction.
  SavesExec = 4,
};

static bool bindScalar(Action &A, const DecodedOperation &S) {
  const Definition &Def = *A.Def;
  ArrayRef<DecodedOperand> Args = S.Args;
  if (Def.Result != ArgType::Mask)
    A.Dst = Args.consume_front();
  if (Def.Flags & Definition::Accumulates)
    A.Src.push_back(A.Dst);
  append_range(A.Src, Args);
  if (Def.Flags & Definition::WritesExec) {
    A.MaskDst = Arg::sgpr(sreg::ExecLo, is64Bit(Def.Result) ? 2 : 1);
    A.Src.push_back(A.MaskDst);
  }
  if (Def.Flags & Definition::HasImmediate)
    A.Src.push_back(Arg::constant(Arg::Integer, Def.Param & SignedImmediate
                                                    ? I16(S.Immediate)
                                                    : S.Immediate));
  if (Def.Sources.back() == ArgType::Mask)
    A.Src.push_back(Arg::sgpr(sreg::Scc, 1));
  if (A.Src.size() != Def.Sources.size())
    return false;
  for (auto [Source, As] : zip_equal(A.Src, Def.Sources))
    Source.setType(As);
  return true;
}

static void runScalar(WaveState &W, const Action &A) {
  U64 Sources[3] = {};
  for (unsigned Index = 0; Index < A.Src.size(); ++Index)
    Sources[Index] = W.scalar(A.Src[Index]);
  U64 Result = A.Def->Scalar(Sources, W.scc());
  if (A.Def->Param & TestsResult)
    W.scc() = Result != 0;
  W.setScalar(A.MaskDst, Result);
  W.setScalar(A.Dst, A.Def->Param & SavesExec ? Sources[1] : Result);
}

template <class N> static U64 scalarResult(N Value, U32 &Scc) {
  if constexpr (std::is_same_v<N, bool>)
    return Scc = Value;
  else
    return std::make_unsigned_t<N>(Value);
}

template <class N> static U64 scalarResult(WithFlag<N> Result, U32 &Scc) {
  Scc = Result.Flag;
  return scalarResult(Result.Value, Scc);
}

template <class Fn, class R, class... Ts, size_t... Is>
static Definition makeScalarRow(Fn Function, R (Fn::*)(Ts...) const,
                                std::index_sequence<Is...>) {
  static const Fn Body = Function;
  Definition Row{bindScalar, runScalar};
  Row.Result = TypeOf<R>;
  Row.Sources = {TypeOf<Ts>...};
  Row.Scalar = [](const U64 *Sources, U32 &Scc) {
    return scalarResult(Body(Ts(Sources[Is])...), Scc);
  };
  return Row;
}

/// The row for a lambda without captures. A bool parameter reads SCC, and a
/// bool or a flag in the result sets it.
template <class Fn> static Definition scalar(Fn Function) {
  return makeScalarRow(Function, &Fn::operator(),
                       parameterIndices(&Fn::operator()));
}

template <class Fn> static Definition tested(Fn Function) {
  Definition Row = scalar(Function);
  Row.Param = TestsResult;
  return Row;
}

template <class U> static void addLogic(InstructionTable &T, StringRef Ty) {
  auto Add = [&](StringRef Name, Definition Row) {
    T.add("s_" + Name + "_" + Ty, Row);
    Row.with(Definition::WritesExec);
    T.add("s_" + Name + "_wrexec_" + Ty, Row);
    T.add("s_" + Name + "_saveexec_" + Ty, Row).Param |= SavesExec;
  };
  Add("and", tested([](U A, U B) { return A & B; }));
  Add("or", tested([](U A, U B) { return A | B; }));
  Add("xor", tested([](U A, U B) { return A ^ B; }));
  Add("nand", tested([](U A, U B) { return ~(A & B); }));
  Add("nor", tested([](U A, U B) { return ~(A | B); }));
  Add("xnor", tested([](U A, U B) { return ~(A ^ B); }));
  Add("and_not0", tested([](U A, U B) { return ~A & B; }));
  Add("and_not1", tested([](U A, U B) { return A & ~B; }));
  Add("or_not0", tested([](U A, U B) { return ~A | B; }));
  Add("or_not1", tested([](U A, U B) { return A | ~B; }));
  T.add("s_not_" + Ty, tested([](U A) { return ~A; }));
  T.add("s_mov_" + Ty, scalar([](U A) { return A; }));
  T.add("s_cselect_" + Ty,
        scalar([](U A, U B, bool First) { return First ? A : B; }));
  T.add("s_cmov_" + Ty,
        scalar([](U D, U A, bool Move) { return Move ? A : D; }))
      .with(Definition::Accumulates);
}

/// Each four bits that are not zero give \p Ones, \p Stride bits apart.
template <class U> static U markQuads(U Mask, U Ones, unsigned Stride) {
  U Result = 0;
  for (unsigned Quad = 0; Quad < BitsIn<U> / 4; ++Quad)
    if (Mask >> 4 * Quad & 15)
      Result |= Ones << Stride * Quad;
  return Result;
}

template <class U> static void addBitOps(InstructionTable &T, StringRef Bits) {
  using I = std::make_signed_t<U>;
  T.add("s_lshl_b" + Bits, tested([](U A, U32 N) { return shiftLeft(A, N); }));
  T.add("s_lshr_b" + Bits, tested([](U A, U32 N) { return shiftRight(A, N); }));
  T.add("s_ashr_i" + Bits, tested([](I A, U32 N) { return shiftRight(A, N); }));
  T.add("s_bfe_u" + Bits,
        tested([](U A, U32 F) { return extractField(A, F, F >> 16 & 127); }));
  T.add("s_bfe_i" + Bits,
        tested([](I A, U32 F) { return extractField(A, F, F >> 16 & 127); }));
  T.add("s_bfm_b" + Bits,
        scalar([](U32 Width, U32 At) { return fieldMask<U>(Width, At); }));
  T.add("s_brev_b" + Bits, scalar([](U A) { return reverseBits(A); }));
  T.add("s_bcnt0_i32_b" + Bits, tested([](U A) { return popcount(~A); }));
  T.add("s_bcnt1_i32_b" + Bits, tested([](U A) { return popcount(A); }));
  T.add("s_ctz_i32_b" + Bits, scalar([](U A) { return trailingZeros(A); }));
  T.add("s_clz_i32_u" + Bits, scalar([](U A) { return leadingZeros(A); }));
  T.add(sizeof(U) == 4 ? "s_cls_i32" : "s_cls_i32_i64",
        scalar([](I A) { return leadingSigns(A); }));
  T.add("s_bitcmp0_b" + Bits,
        scalar([](U A, U32 N) { return shiftRight(A, N) % 2 == 0; }));
  T.add("s_bitcmp1_b" + Bits,
        scalar([](U A, U32 N) { return shiftRight(A, N) % 2 == 1; }));
  T.add("s_bitset0_b" + Bits,
        scalar([](U D, U32 N) { return D & ~shiftLeft<U>(1, N); }))
      .with(Definition::Accumulates);
  T.add("s_bitset1_b" + Bits,
        scalar([](U D, U32 N) { return D | shiftLeft<U>(1, N); }))
      .with(Definition::Accumulates);
  T.add("s_wqm_b" + Bits, tested([](U A) { return markQuads<U>(A, 15, 4); }));
  T.add("s_quadmask_b" + Bits,
        tested([](U A) { return markQuads<U>(A, 1, 1); }));
}

template <class N> static void addOrdering(InstructionTable &T, StringRef Ty) {
  auto Compare = [&](StringRef Name, Definition Row) {
    T.add("s_cmp_" + Name + "_" + Ty, Row);
    T.add("s_cmpk_" + Name + "_" + Ty, Row)
        .with(Definition::HasImmediate)
        .Param = std::is_signed_v<N> ? SignedImmediate : ScalarForm();
  };
  Compare("eq", scalar([](N A, N B) { return A == B; }));
  Compare("lg", scalar([](N A, N B) { return A != B; }));
  Compare("lt", scalar([](N A, N B) { return A < B; }));
  Compare("le", scalar([](N A, N B) { return A <= B; }));
  Compare("gt", scalar([](N A, N B) { return A > B; }));
  Compare("ge", scalar([](N A, N B) { return A >= B; }));
  T.add("s_min_" + Ty,
        scalar([](N A, N B) { return WithFlag<N>{std::min(A, B), A < B}; }));
  T.add("s_max_" + Ty,
        scalar([](N A, N B) { return WithFlag<N>{std::max(A, B), A >= B}; }));
}

/// The flag is the carry for an unsigned N, and the overflow for a signed one.
template <class N> static WithFlag<N> checked(I64 Sum) {
  return {N(Sum), N(Sum) != Sum};
}

template <unsigned Shift> static Definition shiftAndAdd() {
  return scalar(
      [](U32 A, U32 B) { return checked<U32>((I64(A) << Shift) + B); });
}

static U32 magnitude(U32 X) { return I32(X) < 0 ? -X : X; }

static void addArithmetic(InstructionTable &T) {
  T.add("s_add_u32", shiftAndAdd<0>());
  T.add("s_lshl1_add_u32", shiftAndAdd<1>());
  T.add("s_lshl2_add_u32", shiftAndAdd<2>());
  T.add("s_lshl3_add_u32", shiftAndAdd<3>());
  T.add("s_lshl4_add_u32", shiftAndAdd<4>());
  T.add("s_sub_u32",
        scalar([](U32 A, U32 B) { return checked<U32>(I64(A) - B); }));
  T.add("s_add_i32",
        scalar([](I32 A, I32 B) { return checked<I32>(I64(A) + B); }));
  T.add("s_sub_i32",
        scalar([](I32 A, I32 B) { return checked<I32>(I64(A) - B); }));
  T.add("s_addc_u32", scalar([](U32 A, U32 B, bool C) {
          return checked<U32>(I64(A) + B + C);
        }));
  T.add("s_subb_u32", scalar([](U32 A, U32 B, bool C) {
          return checked<U32>(I64(A) - B - C);
        }));
  T.add("s_mul_i32", scalar([](U32 A, U32 B) { return A * B; }));
  T.add("s_mul_hi_u32",
        scalar([](U32 A, U32 B) -> U32 { return U64(A) * B >> 32; }));
  T.add("s_mul_hi_i32",
        scalar([](I32 A, I32 B) -> I32 { return I64(A) * B >> 32; }));
  T.add("s_abs_i32", tested([](U32 A) { return magnitude(A); }));
  T.add("s_absdiff_i32", tested([](U32 A, U32 B) { return magnitude(A - B); }));
}

static void addResizes(InstructionTable &T) {
  T.add("s_sext_i32_i8", scalar([](U32 A) -> I32 { return int8_t(A); }));
  T.add("s_sext_i32_i16", scalar([](U32 A) -> I32 { return I16(A); }));
  T.add("s_pack_ll_b32_b16",
        scalar([](U32 A, U32 B) { return packHalves(A, B); }));
  T.add("s_pack_lh_b32_b16",
        scalar([](U32 A, U32 B) { return packHalves(A, B >> 16); }));
  T.add("s_pack_hl_b32_b16",
        scalar([](U32 A, U32 B) { return packHalves(A >> 16, B); }));
  T.add("s_pack_hh_b32_b16",
        scalar([](U32 A, U32 B) { return packHalves(A >> 16, B >> 16); }));
  T.add("s_bitreplicate_b64_b32", scalar([](U32 A) {
          U64 Result = 0;
          forEachLane(A, [&](unsigned Bit) { Result |= U64(3) << 2 * Bit; });
          return Result;
        }));
}

static bool bindRelative(Action &A, const DecodedOperation &S) {
  A.Dst = S.Args[0];
  A.Src = {S.Args[1], Arg::sgpr(sreg::M0, 1)};
  A.Src[0].setType(A.Dst.Width == 2 ? ArgType::B64 : ArgType::B32);
  return true;
}

/// Param is 1 if M0 indexes the destination, and 0 for the source.
static void moveRelative(WaveState &W, const Action &A) {
  Arg Dst = A.Dst, Source = A.Src[0];
  Arg &Indexed = A.Def->Param ? Dst : Source;
  U64 Reg = Indexed.Reg + W.scalar(A.Src[1]);
  if (Reg + Indexed.Width > sreg::VccLo)
    return W.fail(Fault::OutOfBounds, "M0 selects a register past s105");
  Indexed.Reg = Reg;
  W.setScalar(Dst, W.scalar(Source));
}

void emu::addScalarOps(InstructionTable &T) {
  addLogic<U32>(T, "b32");
  addLogic<U64>(T, "b64");
  addBitOps<U32>(T, "32");
  addBitOps<U64>(T, "64");
  addOrdering<U32>(T, "u32");
  addOrdering<I32>(T, "i32");
  T.add("s_cmp_eq_u64", scalar([](U64 A, U64 B) { return A == B; }));
  T.add("s_cmp_lg_u64", scalar([](U64 A, U64 B) { return A != B; }));
  addArithmetic(T);
  addResizes(T);
  T.alias("s_movk_i32", "s_mov_b32").with(Definition::HasImmediate).Param =
      SignedImmediate;
  for (StringRef Name : {"add", "mul"})
    T.alias("s_" + Name + "k_i32", "s_" + Name + "_i32")
        .with(Definition::Accumulates | Definition::HasImmediate)
        .Param = SignedImmediate;
  for (StringRef Ty : {"b32", "b64"}) {
    T.add("s_movrels_" + Ty, bindRelative, moveRelative, 0);
    T.add("s_movreld_" + Ty, bindRelative, moveRelative, 1);
  }
}

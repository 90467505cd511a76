//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The table of rules. Names are those of lookupOpcode, which keeps LLVM's
/// older spelling for some scalar instructions.
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tandem/Isa/BytePermute.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/ADT/bit.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

namespace {
class RuleTable {
public:
  RuleTable();

  DenseMap<const Opcode *, Rule> Rules;

private:
  /// \p Names are separated by spaces.
  void insert(const Twine &Names, const Rule &R) {
    std::string List = Names.str();
    for (StringRef Name : split(List, ' '))
      Rules[&lookupOpcode(Name)] = R;
  }

  /// \p Function takes one lane of one to three sources, or of all three and
  /// the number of the lane.
  template <typename T>
  static Rule make(T Function, unsigned Flags = 0,
                   Rule::KindTy Kind = Rule::Arithmetic) {
    auto Apply = [Function](const U64 *A, const U64 *B, const U64 *C,
                            U64 *Result, unsigned Count) {
      for (unsigned Lane = 0; Lane != Count; ++Lane)
        if constexpr (std::is_invocable_v<T, U64>)
          Result[Lane] = Function(A[Lane]);
        else if constexpr (std::is_invocable_v<T, U64, U64>)
          Result[Lane] = Function(A[Lane], B[Lane]);
        else if constexpr (std::is_invocable_v<T, U64, U64, U64>)
          Result[Lane] = Function(A[Lane], B[Lane], C[Lane]);
        else
          Result[Lane] = Function(A[Lane], B[Lane], C[Lane], Lane);
    };
    unsigned NumSources = std::is_invocable_v<T, U64>        ? 1
                          : std::is_invocable_v<T, U64, U64> ? 2
                                                             : 3;
    return {Kind, Flags, NumSources, Apply};
  }

  template <typename T>
  void add(const Twine &Names, T Function, unsigned Flags = 0,
           Rule::KindTy Kind = Rule::Arithmetic) {
    insert(Names, make(Function, Flags, Kind));
  }

  template <typename T> void addClamped(StringRef Name, T Function) {
    Rules[&lookupOpcode(Name)].Clamped = {make(Function)};
  }

  template <typename T> void addLogic(StringRef Name, T Function);
  template <typename T> void addCompares(StringRef Type);
  void addSums();
  void addProducts();
  void addBitOperations();
  void addBytes();
  void addShuffles();
  void addHalves();
  void addFloats();
};
} // namespace

static float asFloat(U32 Bits) { return bit_cast<float>(Bits); }
static U32 asBits(float Value) { return bit_cast<U32>(Value); }
static U32 low24(U32 A) { return A & 0xffffff; }
static I64 signed24(U32 A) { return SignExtend32<24>(A); }

static U32 unsignedField(U32 A, U32 Offset, U32 Width) {
  return A >> Offset % 32 & maskTrailingOnes<U32>(std::min(Width, 32u));
}

static U32 signedField(I32 A, U32 Offset, U32 Width) {
  return Width ? SignExtend32(A >> Offset % 32, std::min(Width, 32u)) : 0;
}

template <typename First, typename Second>
static U32 dotOfBytes(U32 A, U32 B, U32 Sum) {
  for (unsigned Shift = 0; Shift != 32; Shift += 8)
    Sum += First(A >> Shift) * Second(B >> Shift);
  return Sum;
}

/// The lane that ds_swizzle reads: within four lanes, or by masks within 32.
static U32 swizzle(U32 Pattern, U32 Lane) {
  if (Pattern & 0x8000)
    return Pattern & 0x4000 ? ~0u : (Lane & ~3) | (Pattern >> Lane % 4 * 2 & 3);
  return (Lane & 32) | (((Lane & Pattern) | Pattern >> 5) ^ Pattern >> 10) % 32;
}

static U32 laneInRow(U32 Low, U32 High, U32 Lane) {
  return (Lane & ~15) | (Make_64(High, Low) >> Lane % 16 * 4 & 15);
}

template <typename T> static U32 toInteger(U32 Bits) {
  double Value = asFloat(Bits);
  return std::isnan(Value)
             ? 0
             : T(std::clamp<double>(Value, std::numeric_limits<T>::min(),
                                    std::numeric_limits<T>::max()));
}

template <typename T> void RuleTable::addLogic(StringRef Name, T Function) {
  add("s_" + Name + "_b32 s_" + Name + "_b64", Function,
      Name == "and" ? Rule::Masks : 0, Rule::Logic);
  add("s_" + Name + "_saveexec_b32 s_" + Name + "_saveexec_b64", Function, 0,
      Rule::SaveExec);
}

template <typename T> void RuleTable::addCompares(StringRef Type) {
  // Each condition, with its result for less, equal and greater in bits 0 to 2.
  static constexpr std::pair<StringLiteral, unsigned> Conditions[] = {
      {"lt", 1}, {"eq", 2}, {"le", 3}, {"gt", 4},
      {"ne", 5}, {"lg", 5}, {"ge", 6}};
  for (auto [Name, Outcomes] : Conditions) {
    auto Test = [Outcomes = Outcomes](T A, T B) {
      return Outcomes >> ((A >= B) + (A > B)) & 1;
    };
    unsigned Flags = Rule::ReadsHigh | (sizeof(T) == 2 ? Rule::Half : 0) |
                     (Outcomes == 2 || Outcomes == 5 ? Rule::Equality : 0);
    std::string Suffix = (Name + "_" + Type).str();
    add("v_cmp_" + Suffix + " v_cmpx_" + Suffix + " s_cmp_" + Suffix, Test,
        Flags, Rule::Compare);
    add("s_cmpk_" + Suffix, Test,
        Flags | (std::is_signed_v<T> ? Rule::SignedImm : Rule::UnsignedImm),
        Rule::Compare);
  }
}

// clang-format off
void RuleTable::addSums() {
  constexpr unsigned Carries = Rule::CarryOut | Rule::MaskIn;
  auto Sum = [](U32 A, U32 B, U32 C) { return U64(A) + B + C; };
  auto Difference = [](U32 A, U32 B, U32 C) { return U64(A) - B - C; };
  auto Reversed = [](U32 A, U32 B, U32 C) { return U64(B) - A - C; };
  auto Add = [](U32 A, U32 B) { return U64(A) + B; };
  auto Subtract = [](U32 A, U32 B) { return U64(A) - B; };
  add("v_add_nc_u32 v_add_nc_i32 s_add_i32", Add);
  add("s_addk_i32", Add, Rule::SignedImm | Rule::Updates);
  add("v_add_co_u32 s_add_u32", Add, Rule::CarryOut);
  add("v_add_co_ci_u32 s_addc_u32", Sum, Carries);
  add("v_add3_u32", Sum);
  add("v_sub_nc_u32 v_sub_nc_i32 s_sub_i32", Subtract);
  add("v_sub_co_u32 s_sub_u32", Subtract, Rule::CarryOut);
  add("v_sub_co_ci_u32 s_subb_u32", Difference, Carries);
  add("v_subrev_nc_u32 v_subrev_co_u32", [](U32 A, U32 B) { return U64(B) - A; }, Rule::CarryOut);
  add("v_subrev_co_ci_u32", Reversed, Carries);
  addClamped("v_add_nc_u32", [](U32 A, U32 B) { return SaturatingAdd(A, B); });
  addClamped("v_sub_nc_u32", [](U32 A, U32 B) { return A - std::min(A, B); });
  addClamped("v_subrev_nc_u32", [](U32 A, U32 B) { return B - std::min(A, B); });
  add("v_xad_u32", [](U32 A, U32 B, U32 C) { return (A ^ B) + C; });
  add("v_lshl_add_u32", [](U32 A, U32 B, U32 C) { return (A << B % 32) + C; });
  add("v_add_lshl_u32", [](U32 A, U32 B, U32 C) { return (A + B) << C % 32; });
  for (unsigned Shift = 1; Shift <= 4; ++Shift)
    add("s_lshl" + Twine(Shift) + "_add_u32", [Shift](U32 A, U32 B) { return (A << Shift) + B; });
  add("s_abs_i32", [](I32 A) { return std::abs(I64(A)); });
  add("v_min_i32 s_min_i32", [](I32 A, I32 B) { return std::min(A, B); });
  add("v_min_u32 s_min_u32", [](U32 A, U32 B) { return std::min(A, B); });
  add("v_max_i32 s_max_i32", [](I32 A, I32 B) { return std::max(A, B); });
  add("v_max_u32 s_max_u32", [](U32 A, U32 B) { return std::max(A, B); });
  add("v_min3_i32", [](I32 A, I32 B, I32 C) { return std::min({A, B, C}); });
  add("v_max3_i32", [](I32 A, I32 B, I32 C) { return std::max({A, B, C}); });
  add("v_minmax_i32", [](I32 A, I32 B, I32 C) { return std::max(std::min(A, B), C); });
  add("v_maxmin_i32", [](I32 A, I32 B, I32 C) { return std::min(std::max(A, B), C); });
  add("v_min3_u32", [](U32 A, U32 B, U32 C) { return std::min({A, B, C}); });
  add("v_max3_u32", [](U32 A, U32 B, U32 C) { return std::max({A, B, C}); });
  add("v_minmax_u32", [](U32 A, U32 B, U32 C) { return std::max(std::min(A, B), C); });
  add("v_maxmin_u32", [](U32 A, U32 B, U32 C) { return std::min(std::max(A, B), C); });
  add("v_med3_u32", [](U32 A, U32 B, U32 C) { return std::clamp(A, std::min(B, C), std::max(B, C)); });
  add("v_sad_u32", [](U32 A, U32 B, U32 C) { return AbsoluteDifference(A, B) + C; });
  add("v_med3_i32", [](I32 A, I32 B, I32 C) { return std::clamp(A, std::min(B, C), std::max(B, C)); });
}

void RuleTable::addProducts() {
  auto Multiply = [](U32 A, U32 B) { return A * B; };
  add("v_mul_lo_u32 s_mul_i32", Multiply);
  add("s_mulk_i32", Multiply, Rule::SignedImm | Rule::Updates);
  add("v_mul_hi_u32 s_mul_hi_u32", [](U32 A, U32 B) { return U64(A) * B >> 32; });
  add("v_mul_hi_i32 s_mul_hi_i32", [](I32 A, I32 B) { return I64(A) * B >> 32; });
  add("v_mul_u32_u24 v_mad_u32_u24", [](U32 A, U32 B, U32 C) { return low24(A) * low24(B) + C; });
  add("v_mul_i32_i24 v_mad_i32_i24", [](U32 A, U32 B, U32 C) { return signed24(A) * signed24(B) + C; });
  add("v_mul_hi_u32_u24", [](U32 A, U32 B) { return U64(low24(A)) * low24(B) >> 32; });
  add("v_mul_hi_i32_i24", [](U32 A, U32 B) { return signed24(A) * signed24(B) >> 32; });
  add("v_mad_u32_u16", [](U16 A, U16 B, U32 C) { return U32(A) * B + C; }, Rule::HalfSources);
  add("v_mad_i32_i16", [](I16 A, I16 B, U32 C) { return A * B + C; }, Rule::HalfSources);
  add("v_mad_u64_u32", [](U32 A, U32 B, U64 C) { return U64(A) * B + C; });
  add("v_mad_i64_i32", [](I32 A, I32 B, U64 C) { return I64(A) * B + C; });
}

void RuleTable::addBitOperations() {
  auto Copy = [](U32 A) { return A; };
  auto Invert = [](U32 A) { return ~A; };
  add("v_mov_b32", Copy);
  add("s_movk_i32", Copy, Rule::SignedImm);
  add("s_mov_b32 s_mov_b64", Copy, 0, Rule::Logic);
  add("v_not_b32", Invert);
  add("s_not_b32 s_not_b64", Invert, 0, Rule::Logic);
  add("v_cndmask_b32", [](U32 A, U32 B, U32 C) { return C ? B : A; }, Rule::MaskIn | Rule::Selects);
  add("s_cselect_b32 s_cselect_b64", [](U32 A, U32 B, U32 C) { return C ? A : B; }, Rule::Selects, Rule::Logic);
  add("v_and_b32", [](U32 A, U32 B) { return A & B; }, Rule::Masks);
  add("v_or_b32 v_or3_b32", [](U32 A, U32 B, U32 C) { return A | B | C; });
  add("v_xor_b32 v_xor3_b32", [](U32 A, U32 B, U32 C) { return A ^ B ^ C; });
  add("v_and_or_b32", [](U32 A, U32 B, U32 C) { return (A & B) | C; });
  add("v_lshl_or_b32", [](U32 A, U32 B, U32 C) { return A << B % 32 | C; });
  add("v_bfi_b32", [](U32 A, U32 B, U32 C) { return (A & B) | (~A & C); });
  add("v_alignbit_b32", [](U32 A, U32 B, U32 C) { return Make_64(A, B) >> C % 32; });
  addLogic("and", [](U32 A, U32 B) { return A & B; });
  addLogic("or", [](U32 A, U32 B) { return A | B; });
  addLogic("xor", [](U32 A, U32 B) { return A ^ B; });
  addLogic("andn2", [](U32 A, U32 B) { return A & ~B; });
  addLogic("orn2", [](U32 A, U32 B) { return A | ~B; });
  addLogic("nand", [](U32 A, U32 B) { return ~(A & B); });
  addLogic("nor", [](U32 A, U32 B) { return ~(A | B); });
  addLogic("xnor", [](U32 A, U32 B) { return ~(A ^ B); });

  add("v_lshlrev_b32", [](U32 A, U32 B) { return B << A % 32; });
  add("v_lshrrev_b32", [](U32 A, U32 B) { return B >> A % 32; });
  add("v_ashrrev_i32", [](U32 A, I32 B) { return B >> A % 32; });
  add("v_lshlrev_b64", [](U32 A, U64 B) { return B << A % 64; });
  add("v_lshrrev_b64", [](U32 A, U64 B) { return B >> A % 64; }, Rule::ReadsHigh);
  add("v_ashrrev_i64", [](U32 A, I64 B) { return B >> A % 64; }, Rule::ReadsHigh);
  add("s_lshl_b32", [](U32 A, U32 B) { return A << B % 32; });
  add("s_lshr_b32", [](U32 A, U32 B) { return A >> B % 32; });
  add("s_ashr_i32", [](I32 A, U32 B) { return A >> B % 32; });
  add("s_lshl_b64", [](U64 A, U32 B) { return A << B % 64; });
  add("s_lshr_b64", [](U64 A, U32 B) { return A >> B % 64; }, Rule::ReadsHigh);
  add("s_ashr_i64", [](I64 A, U32 B) { return A >> B % 64; }, Rule::ReadsHigh);
  add("v_bfe_u32", [](U32 A, U32 B, U32 C) { return unsignedField(A, B, C % 32); });
  add("v_bfe_i32", [](U32 A, U32 B, U32 C) { return signedField(A, B, C % 32); });
  add("s_bfe_u32", [](U32 A, U32 B) { return unsignedField(A, B, (B >> 16) % 128); });
  add("s_bfe_i32", [](U32 A, U32 B) { return signedField(A, B, (B >> 16) % 128); });
  add("s_sext_i32_i16", [](I16 A) { return I32(A); });
  add("s_sext_i32_i8", [](int8_t A) { return I32(A); });
  add("s_bfe_u64", [](U64 A, U32 B) { return A >> B % 64 & maskTrailingOnes<U64>(std::min((B >> 16) % 128, 64u)); }, Rule::ReadsHigh);
  add("s_bfe_i64", [](I64 A, U32 B) { return (B >> 16) % 128 ? SignExtend64(A >> B % 64, std::min((B >> 16) % 128, 64u)) : 0; });
  add("v_bfm_b32 s_bfm_b32", [](U32 A, U32 B) { return maskTrailingOnes<U32>(A % 32) << B % 32; });
  add("v_xnor_b32", [](U32 A, U32 B) { return ~(A ^ B); });
  add("v_bcnt_u32_b32 s_bcnt1_i32_b32", [](U32 A, U32 B) { return popcount(A) + B; });
  add("s_bcnt1_i32_b64", [](U64 A) { return popcount(A); }, Rule::ReadsHigh);
  add("s_flbit_i32_b64", [](U64 A) { return A ? countl_zero(A) : -1; }, Rule::ReadsHigh);
  add("s_bitset0_b32", [](U32 A, U32 B) { return B & ~(1u << A % 32); });
  add("s_bitset1_b32", [](U32 A, U32 B) { return B | 1u << A % 32; });
  add("s_bitcmp0_b32", [](U32 A, U32 B) { return ~A >> B % 32 & 1; }, Rule::Equality, Rule::Compare);
  add("s_bitcmp1_b32", [](U32 A, U32 B) { return A >> B % 32 & 1; }, Rule::Equality, Rule::Compare);
  add("v_bfrev_b32 s_brev_b32", [](U32 A) { return reverseBits(A); });
  add("v_clz_i32_u32 s_flbit_i32_b32", [](U32 A) { return A ? countl_zero(A) : -1; });
  add("v_ctz_i32_b32 s_ff1_i32_b32", [](U32 A) { return A ? countr_zero(A) : -1; });
  add("v_mbcnt_lo_u32_b32", [](U32 A, U32 B, U32, U32 Lane) { return popcount(A & maskTrailingOnes<U64>(Lane)) + B; });
  add("v_mbcnt_hi_u32_b32", [](U32 A, U32 B, U32, U32 Lane) { return popcount(A & maskTrailingOnes<U64>(Lane) >> 32) + B; });
}

void RuleTable::addBytes() {
  add("v_perm_b32", permuteBytes);
  add("v_alignbyte_b32", [](U32 A, U32 B, U32 C) { return Make_64(A, B) >> C % 4 * 8; });
  add("s_pack_ll_b32_b16", [](U16 A, U32 B) { return A | B << 16; });
  add("s_pack_lh_b32_b16", [](U16 A, U32 B) { return A | (B & ~0xffff); });
  add("s_pack_hl_b32_b16", [](U32 A, U32 B) { return A >> 16 | B << 16; });
  add("s_pack_hh_b32_b16", [](U32 A, U32 B) { return A >> 16 | (B & ~0xffff); });
  add("v_cvt_u32_u16", [](U16 A) { return A; }, Rule::HalfSources);
  add("v_cvt_i32_i16", [](I16 A) { return I32(A); }, Rule::HalfSources);
  add("v_dot4_u32_u8", dotOfBytes<uint8_t, uint8_t>);
  Rule Dot = make(dotOfBytes<uint8_t, uint8_t>);
  Dot.BySigns = {Dot, make(dotOfBytes<int8_t, uint8_t>), make(dotOfBytes<uint8_t, int8_t>), make(dotOfBytes<int8_t, int8_t>)};
  insert("v_dot4_i32_iu8", Dot);
}

void RuleTable::addShuffles() {
  add("ds_bpermute_b32", [](U32 A, U32, U32 Offset, U32 Lane) { return (Lane & 32) | (A + Offset) / 4 % 32; }, Rule::DataLast, Rule::Shuffle);
  add("ds_swizzle_b32", [](U32, U32, U32 Pattern, U32 Lane) { return swizzle(Pattern, Lane); }, 0, Rule::Shuffle);
  add("v_permlane16_b32", [](U32 A, U32 B, U32, U32 Lane) { return laneInRow(A, B, Lane); }, 0, Rule::Shuffle);
  add("v_permlanex16_b32", [](U32 A, U32 B, U32, U32 Lane) { return laneInRow(A, B, Lane) ^ 16; }, 0, Rule::Shuffle);
  add("v_permlane64_b32", [](U32, U32, U32, U32 Lane) { return Lane ^ 32; }, 0, Rule::Shuffle);
}

void RuleTable::addHalves() {
  add("v_cndmask_b16", [](U16 A, U16 B, U32 C) { return C ? B : A; }, Rule::Half | Rule::MaskIn | Rule::Selects);
  add("v_not_b16", [](U16 A) { return ~A; }, Rule::Half);
  add("v_min_u16", [](U16 A, U16 B) { return std::min(A, B); }, Rule::Half);
  add("v_max_u16", [](U16 A, U16 B) { return std::max(A, B); }, Rule::Half);
  add("v_min_i16", [](I16 A, I16 B) { return std::min(A, B); }, Rule::Half);
  add("v_max_i16", [](I16 A, I16 B) { return std::max(A, B); }, Rule::Half);
  add("v_mov_b16", [](U16 A) { return A; }, Rule::Half);
  add("v_add_nc_u16 v_add_nc_i16", [](U16 A, U16 B) { return A + B; }, Rule::Half);
  add("v_sub_nc_u16 v_sub_nc_i16", [](U16 A, U16 B) { return A - B; }, Rule::Half);
  add("v_mul_lo_u16 v_mad_u16", [](U16 A, U32 B, U16 C) { return A * B + C; }, Rule::Half);
  add("v_and_b16", [](U16 A, U16 B) { return A & B; }, Rule::Half);
  add("v_or_b16", [](U16 A, U16 B) { return A | B; }, Rule::Half);
  add("v_xor_b16", [](U16 A, U16 B) { return A ^ B; }, Rule::Half);
  add("v_lshlrev_b16", [](U16 A, U16 B) { return B << A % 16; }, Rule::Half);
  add("v_lshrrev_b16", [](U16 A, U16 B) { return B >> A % 16; }, Rule::Half);
  add("v_ashrrev_i16", [](U16 A, I16 B) { return B >> A % 16; }, Rule::Half);
}

void RuleTable::addFloats() {
  add("v_cvt_f32_u32 s_cvt_f32_u32", [](U32 A) { return asBits(A); });
  add("v_cvt_f32_i32 s_cvt_f32_i32", [](I32 A) { return asBits(A); });
  for (unsigned Byte = 0; Byte != 4; ++Byte)
    add("v_cvt_f32_ubyte" + Twine(Byte), [Byte](U32 A) { return asBits(A >> 8 * Byte & 0xff); });
  add("v_cvt_u32_f32 s_cvt_u32_f32", toInteger<U32>, Rule::Float);
  add("v_cvt_i32_f32 s_cvt_i32_f32", toInteger<I32>, Rule::Float);
  add("v_rcp_iflag_f32 v_rcp_f32", [](U32 A) { return asBits(1 / asFloat(A)); }, Rule::Float);
  add("v_trunc_f32 s_trunc_f32", [](U32 A) { return asBits(std::trunc(asFloat(A))); }, Rule::Float);
  add("v_mul_f32 s_mul_f32", [](U32 A, U32 B) { return asBits(asFloat(A) * asFloat(B)); }, Rule::Float);
  add("v_add_f32 s_add_f32", [](U32 A, U32 B) { return asBits(asFloat(A) + asFloat(B)); }, Rule::Float);
  add("v_sub_f32 s_sub_f32", [](U32 A, U32 B) { return asBits(asFloat(A) - asFloat(B)); }, Rule::Float);
  add("v_subrev_f32", [](U32 A, U32 B) { return asBits(asFloat(B) - asFloat(A)); }, Rule::Float);
  add("v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32 s_fmac_f32 s_fmaak_f32 s_fmamk_f32",
      [](U32 A, U32 B, U32 C) { return asBits(double(asFloat(A)) * asFloat(B) + asFloat(C)); }, Rule::Float);
  add("v_cmp_ge_f32 s_cmp_ge_f32", [](U32 A, U32 B) { return asFloat(A) >= asFloat(B); }, Rule::Float, Rule::Compare);
}
// clang-format on

RuleTable::RuleTable() {
  addSums();
  addProducts();
  addBitOperations();
  addBytes();
  addShuffles();
  addHalves();
  addFloats();
  addCompares<U16>("u16");
  addCompares<I16>("i16");
  addCompares<U32>("u32");
  addCompares<I32>("i32");
  addCompares<U64>("u64");
  addCompares<I64>("i64");
  insert("v_readfirstlane_b32", {Rule::ReadFirstLane});
  insert("v_readlane_b32", {Rule::ReadLane});
  insert("v_writelane_b32", {Rule::WriteLane});
  insert("v_swap_b32", {Rule::Swap});
  insert("s_getpc_b64", {Rule::GetPc});
  insert("s_cbranch_scc0 s_cbranch_vccz s_cbranch_execz", {Rule::IfZero});
  insert("s_cbranch_scc1 s_cbranch_vccnz s_cbranch_execnz", {Rule::IfNotZero});
}

const Rule *tandem::ruleFor(const Opcode &Op) {
  static const RuleTable Table;
  auto It = Table.Rules.find(&Op);
  return It == Table.Rules.end() ? nullptr : &It->second;
}

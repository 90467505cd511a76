//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The opcode table. Sources: the RDNA 3 ISA guide and LLVM's scheduling
/// classes; Mesa's ACO for the instructions that take one pass in wave64.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Opcode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/GlobPattern.h"
#include <mutex>

using namespace llvm;
using namespace tandem;

namespace {
struct Rule {
  StringLiteral Glob;
  OpClass Class;
  OpRole Role = OpRole::None;
};

struct Respelling {
  StringLiteral Old, New;
};
} // namespace

static constexpr OpcodeRow Rows[] = {
#define NAMED(Id, ...) {__VA_ARGS__},
#define PLAIN(Id, ...) {__VA_ARGS__},
#include "tandem/Isa/Opcodes.def"
};

/// The class of every opcode. The first rule that matches decides.
static constexpr Rule Rules[] = {
    {"v_wmma*iu4*", OpClass::WmmaIu4},
    {"v_wmma*", OpClass::Wmma},
    {"v_{rcp,rsq,sqrt}_f64", OpClass::Fp64Trans},
    {"v_*_f64*", OpClass::Fp64},
    {"v_{exp,log,rcp,rsq,sqrt,sin,cos}_*", OpClass::Trans},
    {"v_{mul_lo_u32,mul_hi_?32,mad_?64_?32,qsad*,mqsad*}", OpClass::IntMul},
    {"v_{?sh?rev_?64,cmp*_[iu]64,swap*}", OpClass::Shift64},
    {"v_dot[48]*", OpClass::Dot4},
    {"v_permlane*", OpClass::Permlane},
    {"v_{fma,fmac,fmaak,fmamk,mul,add,sub,subrev,min,max}_f{16,32}",
     OpClass::Valu, OpRole::OnePass},
    {"v_{*_dx9_zero_f32,mov_b??,movrel*,cndmask_b??,writelane_b32,dot2*}",
     OpClass::Valu, OpRole::OnePass},
    {"v_{add_nc,sub_nc,mad,mul_lo,min,max,and,or,xor,not,?sh?rev}_[biu]16",
     OpClass::Valu, OpRole::OnePass},
    {"v_fma_mix*", OpClass::Valu, OpRole::OnePassMix},
    {"v_{cmp,interp}_*", OpClass::Valu, OpRole::OnePassOnRdna35},
    {"v_*", OpClass::Valu},

    {"s_{load,buffer_load,atc_probe,dcache_inv,gl1_inv}*", OpClass::ScalarLoad},
    {"s_branch", OpClass::Branch, OpRole::Jump},
    {"s_cbranch_exec*", OpClass::Branch, OpRole::ExecJump},
    {"s_{cbranch,subvector_loop}_*", OpClass::Branch, OpRole::ConditionalJump},
    {"{s_swappc,s_call,si_call}*", OpClass::Branch, OpRole::Call},
    {"{s_setpc,s_rfe,si_return,si_tcreturn}*", OpClass::Branch, OpRole::SetPc},
    {"s_barrier", OpClass::Barrier},
    {"s_waitcnt", OpClass::Wait, OpRole::WaitCounters},
    {"s_waitcnt_vmcnt", OpClass::Wait, OpRole::WaitLoads},
    {"s_waitcnt_lgkmcnt", OpClass::Wait, OpRole::WaitLdsAndScalar},
    {"s_waitcnt_vscnt", OpClass::Wait, OpRole::WaitStores},
    {"s_{waitcnt_depctr,wait_alu}", OpClass::Wait, OpRole::WaitAlu},
    {"s_wait_idle", OpClass::Wait, OpRole::WaitIdle},
    {"s_wait*", OpClass::Wait},
    {"s_delay_alu", OpClass::Delay},
    {"s_nop", OpClass::Control, OpRole::Nop},
    {"s_sleep", OpClass::Control, OpRole::Sleep},
    {"s_{endpgm*,code_end}", OpClass::Control, OpRole::End},
    {"s_{clause,sendmsg*,sethalt,setkill,setprio,trap,ttrace*,version,wakeup}",
     OpClass::Control},
    {"s_{icache_inv,*prefetch*,??cperflevel,denorm_mode,round_mode}",
     OpClass::Control},
    {"s_*_f{16,32}*", OpClass::SaluFloat},
    {"s_*", OpClass::Salu},

    {"ds_{bpermute,permute,swizzle}_*", OpClass::Lds, OpRole::LanePermute},
    {"ds_store_*", OpClass::Lds, OpRole::Store},
    {"{ds,lds}_*", OpClass::Lds},
    {"{global,flat,scratch,buffer,tbuffer,image}_store*", OpClass::VectorMemory,
     OpRole::Store},
    {"{global,flat,scratch,buffer,tbuffer,image}_*", OpClass::VectorMemory},
    {"exp{,_*}", OpClass::Export},
};

/// LLVM names many instructions as older chips did.
static constexpr Respelling OldNames[] = {
    {"v_add_u32", "v_add_nc_u32"},
    {"v_sub_u32", "v_sub_nc_u32"},
    {"v_subrev_u32", "v_subrev_nc_u32"},
    {"v_add_i32", "v_add_nc_i32"},
    {"v_sub_i32", "v_sub_nc_i32"},
    {"v_add_u16", "v_add_nc_u16"},
    {"v_sub_u16", "v_sub_nc_u16"},
    {"v_add_i16", "v_add_nc_i16"},
    {"v_sub_i16", "v_sub_nc_i16"},
    {"v_addc_u32", "v_add_co_ci_u32"},
    {"v_subb_u32", "v_sub_co_ci_u32"},
    {"v_subbrev_u32", "v_subrev_co_ci_u32"},
    {"v_ffbh_u32", "v_clz_i32_u32"},
    {"v_ffbl_b32", "v_ctz_i32_b32"},
    {"v_ffbh_i32", "v_cls_i32"},
    {"v_cvt_flr_i32_f32", "v_cvt_floor_i32_f32"},
    {"v_cvt_rpi_i32_f32", "v_cvt_nearest_i32_f32"},
};

/// The same for parts of names. Each applies in turn.
static constexpr Respelling OldParts[] = {
    {"_legacy_f32", "_dx9_zero_f32"},
    {"_dot2c_", "_dot2acc_"},
    {"_pkrtz_", "_pk_rtz_"},
    {"_pknorm_", "_pk_norm_"},
    {"_tied", ""},
    {"ds_read", "ds_load"},
    {"ds_write", "ds_store"},
    {"ds_wrxchg", "ds_storexchg"},
    {"2st64_", "_2addr_stride64_"},
    {"load2_", "load_2addr_"},
    {"store2_", "store_2addr_"},
    {"xchg2_", "xchg_2addr_"},
    {"_dword_addtid", "_addtid_b32"},
    {"_dwordx16", "_b512"},
    {"_dwordx8", "_b256"},
    {"_dwordx4", "_b128"},
    {"_dwordx3", "_b96"},
    {"_dwordx2", "_b64"},
    {"_dword", "_b32"},
    {"load_ubyte", "load_u8"},
    {"load_sbyte", "load_i8"},
    {"store_byte", "store_b8"},
    {"_ushort", "_u16"},
    {"_sshort", "_i16"},
    {"_short", "_b16"},
};

static bool isEncodingSuffix(StringRef Part) {
  static constexpr StringLiteral Suffixes[] = {
      "e32",     "e64",       "dpp",    "dpp8",   "t16",  "fake16",
      "gfx9",    "gfx10",     "gfx11",  "w32",    "w64",  "opsel",
      "twoaddr", "threeaddr", "nosdst", "term",   "soft", "sideeffects",
      "exact",   "pseudo",    "ec",     "inreg",  "nsa",  "sa",
      "a16",     "return",    "SADDR",  "SVS",    "ST",   "RTN",
      "OFFEN",   "OFFSET",    "IDXEN",  "BOTHEN", "TFE",  "IMM",
      "SGPR"};
  // Image opcodes end in their register counts: _V4_V2.
  if (Part.consume_front("V"))
    return !Part.empty() && all_of(Part, isDigit);
  return is_contained(Suffixes, Part);
}

/// Some real opcodes repeat their name: V_SIN_F16V_SIN_F16_t16_e32_gfx11.
static StringRef withoutRepetition(StringRef Name) {
  for (size_t At = 1; (At = Name.find("V_", At)) != StringRef::npos; ++At)
    if (isDigit(Name[At - 1]))
      return Name.take_front(At);
  return Name;
}

static std::string opcodeKey(StringRef Name) {
  Name = withoutRepetition(Name);
  Name = Name.take_front(Name.find("_pad_s_nop"));
  Name = Name.take_front(Name.find("_indirect_"));
  while (isEncodingSuffix(Name.rsplit('_').second))
    Name = Name.rsplit('_').first;

  std::string Key = Name.lower();
  for (const Respelling &R : OldNames)
    if (Key == R.Old)
      return R.New.str();
  for (const Respelling &R : OldParts)
    if (size_t At = Key.find(R.Old.data()); At != std::string::npos)
      Key.replace(At, R.Old.size(), R.New.data());
  return Key;
}

static unsigned accessBytes(StringRef Key) {
  if (Key.ends_with("_inv") || Key == "ds_nop")
    return 0;
  // A texel is taken to have four 32-bit channels.
  unsigned Bytes = Key.starts_with("image_") ? 16 : 4;
  for (StringRef Part : split(Key, '_'))
    Bytes = StringSwitch<unsigned>(Part)
                .Cases({"b8", "u8", "i8"}, 1)
                .Cases({"b16", "u16", "i16"}, 2)
                .Cases({"b64", "u64", "i64", "f64", "x2", "xy"}, 8)
                .Cases({"b96", "xyz"}, 12)
                .Cases({"b128", "xyzw"}, 16)
                .Default(Bytes);
  if (Key.contains("d16") && Key.contains("format"))
    return Bytes / 2;
  return Key.contains("_2addr") ? 2 * Bytes : Bytes;
}

static WrittenPart partWritten(StringRef Key) {
  if (Key == "v_writelane_b32")
    return WrittenPart::OneLane;
  if (Key.contains("_d16_hi") || Key == "v_fma_mixhi_f16")
    return WrittenPart::High;
  if ((Key.contains("_d16") && !Key.contains("_xy")) ||
      Key == "v_sat_pk_u8_i16")
    return WrittenPart::Low;
  if (!Key.starts_with("v_") || Key.starts_with("v_wmma") ||
      Key.contains("_pk_") || Key == "v_sad_u16")
    return WrittenPart::Whole;
  // The first type in the name is that of the result: v_cvt_f16_f32.
  for (StringRef Part : split(Key, '_'))
    if (StringRef Bits = Part.ltrim("bfiu"); Bits == "16" || Bits == "32")
      return Bits == "16" ? WrittenPart::Low : WrittenPart::Whole;
  return WrittenPart::Whole;
}

static OpId idOf(StringRef Key) {
  auto Matches = [&](const OpcodeRow &Row) {
    StringRef Name = Row.Mnemonic;
    return Name.consume_back("*") ? Key.starts_with(Name) : Key == Name;
  };
  return OpId(find_if(Rows, Matches) - Rows);
}

static Opcode classify(StringRef Key) {
  static const auto Patterns = [] {
    std::vector<GlobPattern> Result;
    for (const Rule &R : Rules)
      Result.push_back(
          cantFail(GlobPattern::create(R.Glob, /*MaxSubPatterns=*/64)));
    return Result;
  }();
  for (auto [R, Pattern] : zip_equal(Rules, Patterns)) {
    if (!Pattern.match(Key))
      continue;
    Opcode Result{Key, R.Class, R.Role, /*AccessBytes=*/0, idOf(Key)};
    Result.Writes = partWritten(Key);
    if (R.Class == OpClass::Lds || R.Class == OpClass::VectorMemory)
      Result.AccessBytes = accessBytes(Key);
    Result.HasTwoAddresses = Key.contains("_2addr");
    Result.IsAtomic = Key.contains("_atomic_");
    Result.IsCompareSwap =
        Key.contains("_cmpswap") || Key.contains("_cmpstore");
    return Result;
  }
  return {Key, OpClass::Unknown, OpRole::None, /*AccessBytes=*/0, idOf(Key)};
}

const Opcode &tandem::lookupOpcode(StringRef Name) {
  static std::mutex Lock;
  static StringMap<Opcode> Entries;
  std::string Key = opcodeKey(Name);
  std::lock_guard<std::mutex> Guard(Lock);
  auto [It, IsNew] = Entries.try_emplace(Key);
  if (IsNew)
    It->second = classify(It->first());
  return It->second;
}

const OpcodeRow &tandem::rowOf(OpId Id) {
  assert(Id != OpId::Other && "this opcode has no row");
  return Rows[unsigned(Id)];
}

const Opcode &tandem::opcodeOf(OpId Id) {
  static const auto Entries = map_to_vector(
      Rows, [](const OpcodeRow &Row) { return &lookupOpcode(Row.LlvmName); });
  return *Entries[unsigned(Id)];
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The opcode table.
//===----------------------------------------------------------------------===//

#include "tandem/Isa/Opcode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"
#include <mutex>

using namespace llvm;
using namespace tandem;

namespace {
struct Rule {
  StringLiteral Glob;
  OpClass Class;
};
} // namespace

/// The first rule that matches decides.
static constexpr Rule Rules[] = {
    {"v_wmma*iu4*", OpClass::WmmaIu4},
    {"v_wmma*", OpClass::Wmma},
    {"v_{rcp,rsq,sqrt}_f64", OpClass::Fp64Trans},
    {"v_*_f64*", OpClass::Fp64},
    {"v_{exp,log,rcp,rsq,sqrt,sin,cos}_*", OpClass::Trans},
    {"v_{mul_lo_u32,mul_hi_?32,mad_?64_?32}", OpClass::IntMul},
    {"v_?sh?rev_?64", OpClass::Shift64},
    {"v_dot[48]*", OpClass::Dot4},
    {"v_permlane*", OpClass::Permlane},
    {"v_*", OpClass::Valu},
    {"s_{,buffer_}load*", OpClass::ScalarLoad},
    {"s_{branch,cbranch,setpc,swappc,call}*", OpClass::Branch},
    {"s_barrier", OpClass::Barrier},
    {"s_wait*", OpClass::Wait},
    {"s_delay_alu", OpClass::Delay},
    {"s_{nop,clause,sendmsg,endpgm}*", OpClass::Control},
    {"s_*_f{16,32}*", OpClass::SaluFloat},
    {"s_*", OpClass::Salu},
    {"ds_*", OpClass::Lds},
    {"{global,flat,scratch,buffer,tbuffer,image}_*", OpClass::VectorMemory},
    {"exp*", OpClass::Export},
};

std::string tandem::opcodeKey(StringRef Name) {
  static constexpr StringLiteral Suffixes[] = {
      "_gfx11", "_e32", "_e64", "_dpp8", "_dpp", "_t16", "_fake16"};
  std::string Lower = Name.lower();
  StringRef Key = Lower;
  while (any_of(Suffixes, [&](StringRef S) { return Key.consume_back(S); }))
    ;
  return Key.str();
}

static OpClass classify(StringRef Key) {
  for (const Rule &R : Rules)
    if (cantFail(GlobPattern::create(R.Glob, /*MaxSubPatterns=*/64)).match(Key))
      return R.Class;
  return OpClass::Unknown;
}

const Opcode &tandem::lookupOpcode(StringRef Name) {
  static std::mutex Lock;
  static StringMap<Opcode> Entries;
  std::lock_guard<std::mutex> Guard(Lock);
  auto [It, IsNew] = Entries.try_emplace(opcodeKey(Name));
  if (IsNew)
    It->second = {It->first(), classify(It->first())};
  return It->second;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The rules on a pair itself are in Isa/Vopd.h. Those here depend on the code
/// around it.
//===----------------------------------------------------------------------===//

#include "tandem/Object/PairCheck.h"
#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/STLExtras.h"
#include <bitset>

using namespace llvm;
using namespace tandem;

using VgprSet = std::bitset<MaxVgprs>;

static void recordWrites(const DecodedInst &I, VgprSet &FromDpp) {
  for (const Operand &Def : concat<const Operand>(I.Defs, I.Y.Defs))
    if (Def.isVgpr())
      for (unsigned Reg = Def.Value;
           Reg < std::min(Def.Value + Def.Width, MaxVgprs); ++Reg)
        FromDpp[Reg] = I.IsDpp;
}

static bool fallsThrough(const DecodedInst &I) {
  StringRef Name = I.Op->Name;
  return Name != "s_branch" && Name != "s_setpc_b64" && Name != "s_endpgm";
}

/// Before each instruction, the VGPRs that DPP wrote last on some path.
static std::vector<VgprSet> findDppResults(const DecodedFunction &F) {
  std::vector<VgprSet> Before(F.Insts.size() + 1);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto [Index, I] : enumerate(F.Insts)) {
      VgprSet After = Before[Index];
      recordWrites(I, After);
      if (fallsThrough(I))
        Before[Index + 1] |= After;
      if (I.Target == DecodedInst::NoIndex)
        continue;
      Changed |= I.Target <= Index && (After & ~Before[I.Target]).any();
      Before[I.Target] |= After;
    }
  return Before;
}

static bool readsAnyOf(const DecodedInst &I, const VgprSet &Regs) {
  return any_of(
      concat<const Operand>(I.Srcs, I.Y.Srcs),
      [&](const Operand &Src) { return Src.isVgpr() && Regs[Src.Value]; });
}

std::vector<PairFinding> tandem::checkPairs(const CodeObject &Object,
                                            const DecodedFunction &F) {
  std::vector<VgprSet> FromDpp;
  if (Object.Target->HasPairAfterDppHazard &&
      any_of(F.Insts, [](const DecodedInst &I) { return I.IsDpp; }))
    FromDpp = findDppResults(F);

  std::vector<PairFinding> Findings;
  for (uint32_t Index = 0; Index != F.Insts.size(); ++Index) {
    const DecodedInst &I = F.Insts[Index];
    if (!I.isPair())
      continue;
    Half X = *asHalf(I), Y = *asHalf(I.Y);
    PairFault Fault = checkPair(X, Y);
    if (F.WaveSize == 64)
      Findings.push_back({Index, false, "wave64", "wave64 code skips pairs"});
    else if (Fault != PairFault::None && !isHazard(Fault))
      Findings.push_back({Index, false, "encoding", describe(Fault)});
    else if (!fitsSideX(X.Op))
      Findings.push_back(
          {Index, false, "encoding", "the first operation fits side Y only"});
    else if (Fault != PairFault::None)
      Findings.push_back({Index, true, "interlock", describe(Fault)});
    else if (!FromDpp.empty() && readsAnyOf(I, FromDpp[Index]))
      Findings.push_back(
          {Index, true, "dpp", "it reads the result of a DPP instruction"});
  }
  return Findings;
}

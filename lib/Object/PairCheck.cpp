//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The rules on a pair itself are in Isa/Vopd.h. Those here depend on the code
/// around it.
//===----------------------------------------------------------------------===//

#include "tandem/Object/PairCheck.h"
#include "Dataflow.h"
#include "tandem/Isa/Vopd.h"
#include "llvm/ADT/STLExtras.h"
#include <bitset>

using namespace llvm;
using namespace tandem;

/// Two bits for each VGPR: its low half, then its high half.
using VgprHalves = std::bitset<2 * MaxVgprs>;

static void recordWrites(const DecodedInst &I, const Decoder &D,
                         VgprHalves &FromDpp) {
  using Part = Decoder::Part;
  Part Written = I.IsValid ? D.partWritten(I.MC) : Part::Whole;
  if (Written == Part::OneLane)
    return;
  for (const Operand &Def : concat<const Operand>(I.Defs, I.Y.Defs))
    if (Def.isVgpr())
      for (size_t Reg = Def.Value;
           Reg < std::min(Def.Value + Def.Width, MaxVgprs); ++Reg) {
        if (Written != Part::High)
          FromDpp[2 * Reg] = I.IsDpp;
        if (Written != Part::Low)
          FromDpp[2 * Reg + 1] = I.IsDpp;
      }
}

/// Before each instruction, the halves that DPP wrote last on some path.
static std::vector<VgprHalves> findDppResults(const DecodedFunction &F,
                                              const Decoder &D) {
  return solveForward<VgprHalves>(
      F,
      [&](uint32_t Index, VgprHalves &FromDpp) {
        recordWrites(F.Insts[Index], D, FromDpp);
      },
      [](VgprHalves &Into, const VgprHalves &From) {
        bool Grows = (From & ~Into).any();
        Into |= From;
        return Grows;
      });
}

static bool readsAnyOf(const DecodedInst &I, const VgprHalves &Halves) {
  return any_of(concat<const Operand>(I.Srcs, I.Y.Srcs),
                [&](const Operand &Src) {
                  size_t Low = 2 * size_t(Src.Value);
                  return Src.isVgpr() && (Halves[Low] || Halves[Low + 1]);
                });
}

std::vector<PairFinding> tandem::checkPairs(const CodeObject &Object,
                                            const DecodedFunction &F) {
  std::vector<VgprHalves> FromDpp;
  if (Object.Target->HasPairAfterDppHazard &&
      any_of(F.Insts, [](const DecodedInst &I) { return I.IsDpp; }))
    FromDpp = findDppResults(F, Object.decoder(F));

  std::vector<PairFinding> Findings;
  for (uint32_t Index = 0; Index != F.Insts.size(); ++Index) {
    const DecodedInst &I = F.Insts[Index];
    if (!I.isPair())
      continue;
    PairHalf X = *asHalf(I), Y = *asHalf(I.Y);
    PairFault Fault = checkPair(X, Y);
    if (F.WaveSize == 64 || F.IsCalledInWave64)
      Findings.push_back({Index, false, "wave64", "wave64 code skips pairs"});
    else if (Fault != PairFault::None && !isHazard(Fault))
      Findings.push_back({Index, false, "encoding", describe(Fault)});
    else if (!fitsSideX(X.Op))
      Findings.push_back(
          {Index, false, "encoding", "the first operation fits side Y only"});
    else if (Fault == PairFault::Dot2InlineConstant)
      Findings.push_back({Index, true, "dot2", describe(Fault)});
    else if (Fault != PairFault::None)
      Findings.push_back({Index, true, "interlock", describe(Fault)});
    else if (!FromDpp.empty() && readsAnyOf(I, FromDpp[Index]))
      Findings.push_back(
          {Index, true, "dpp", "it reads the result of a DPP instruction"});
  }
  return Findings;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The rules on a pair itself are in Isa/Vopd.h. Those here depend on the code
/// around it.
//===----------------------------------------------------------------------===//

#include "tandem/Object/PairCheck.h"
#include "tandem/Isa/Vopd.h"
#include "tandem/Object/Dataflow.h"
#include "tandem/Object/DppFlow.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

/// The DPP results before each instruction.
static std::vector<DppResults> findDppResults(const DecodedFunction &F,
                                              const Decoder &D) {
  auto Step = [&](uint32_t Index, DppResults &Results) {
    const DecodedInst &I = F.Insts[Index];
    WrittenPart Part =
        I.IsValid && !I.isPair() ? D.partWritten(I.MC) : WrittenPart::Whole;
    for (const Operand &Def : concat<const Operand>(I.Defs, I.Y.Defs))
      Results.write(Def, Part, I.IsDpp);
  };
  return solveForward<DppResults>(F, Step, DppResults::merge);
}

static bool readsAnyOf(const DecodedInst &I, const DppResults &Results) {
  return any_of(concat<const Operand>(I.Srcs, I.Y.Srcs),
                [&](Operand Src) { return Results.overlaps(Src); });
}

std::vector<PairFinding> tandem::checkPairs(const CodeObject &Object,
                                            const DecodedFunction &F) {
  std::vector<DppResults> FromDpp;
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

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A bank delivers one register per cycle, so the operands that an instruction
/// fetches should be spread. The model judges the result once registers are
/// known; these preferences only steer their choice.
//===----------------------------------------------------------------------===//

#include "BankPreferences.h"
#include "tandem/IR/Costs.h"
#include "tandem/Model/OperandSupply.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

/// The VGPRs that \p I fetches from the banks.
static SmallVector<VgprId, 6> fetchedBy(const Inst &I,
                                        UnbankedOperandCache &Cache) {
  SmallVector<VgprId, 6> Fetched;
  for (const Operation *Half : {static_cast<const Operation *>(&I), &I.Y})
    for (auto [Port, O] : enumerate(ArrayRef(Half->Srcs).take_front(3))) {
      if (!O.isVgpr())
        continue;
      bool IsCached = !I.Op->isWmma() && Cache.contains(O.Value, Port);
      if (!I.Op->isWmma())
        Cache.read(O.Value, Port);
      if (!IsCached && !is_contained(Fetched, O.Value))
        Fetched.push_back(O.Value);
    }
  Cache.write(I);
  Cache.write(I.Y);
  return Fetched;
}

/// What two operands of \p I in one bank are likely to cost.
static float clashCost(const Program &P, const Inst &I, size_t NumFetched) {
  if (I.Op->isWmma())
    return 2;
  if (I.Op->Class != OpClass::Valu)
    return 0;
  if (I.isPair() ||
      (P.WaveSize == 64 && timingOf(I, *P.Target, P.WaveSize).Passes == 1))
    return 0.5F;
  // It takes all three in one bank to slow an ordinary instruction.
  return NumFetched == 3 ? 0.125F : 0;
}

BankPreferences::BankPreferences(const Program &P)
    : FirstPreference(P.NumVgprs + 1, 0), PairWeights(P.NumVgprs, 0) {
  std::vector<Preference> Unsorted;
  for (const Block &B : P.Blocks) {
    UnbankedOperandCache Cache;
    forEachInst(P, B.Steps, [&](const Inst &I) {
      if (!I.Op->isValu())
        return;
      if (I.isPair())
        for (ArrayRef<Operand> Operands :
             {ArrayRef<Operand>(I.Defs), {I.Srcs}, {I.Y.Defs}, {I.Y.Srcs}})
          forEachVgpr(Operands,
                      [&](VgprId S) { PairWeights[S] += B.weight(); });
      SmallVector<VgprId, 6> Fetched = fetchedBy(I, Cache);
      if (float Cost = B.weight() * clashCost(P, I, Fetched.size()))
        for (VgprId Owner : Fetched)
          for (VgprId Other : Fetched)
            if (Owner != Other)
              Unsorted.push_back({Owner, Other, Cost});
    });
  }
  for (const Preference &W : Unsorted)
    ++FirstPreference[W.Owner];
  for (VgprId S = 1; S <= P.NumVgprs; ++S)
    FirstPreference[S] += FirstPreference[S - 1];
  Preferences.resize(Unsorted.size());
  for (const Preference &W : Unsorted)
    Preferences[--FirstPreference[W.Owner]] = W;
}

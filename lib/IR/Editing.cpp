//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Small changes to a program that several rewrites need.
//===----------------------------------------------------------------------===//

#include "tandem/IR/Editing.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tandem;

unsigned tandem::countVgpr(ArrayRef<Operand> Operands, VgprId S) {
  return count_if(Operands,
                  [&](Operand O) { return overlaps(O, Operand::vgpr(S)); });
}

bool tandem::mustKeepOrder(const Node &A, const Node &B) {
  auto Touches = [](const Node &N, ArrayRef<Operand> Written) {
    return any_of(Written, [&](Operand O) {
      return overlaps(N.Defs, O) || overlaps(N.Srcs, O);
    });
  };
  return Touches(A, B.Defs) || Touches(B, A.Defs);
}

bool tandem::isCopy(const Node &N) {
  return N.IsPlain && N.Op->is(OpId::Mov) && N.Srcs[0].isVgpr();
}

bool tandem::sinkFirst(const Program &P, MutableArrayRef<Step> Steps,
                       function_ref<bool(Step)> MustPrecede) {
  while (Steps.size() > 1 && !MustPrecede(Steps.back()))
    Steps = Steps.drop_back();
  if (Steps.size() == 1)
    return true;
  // Steps would land right behind this access, and might split its clause.
  if (P.Nodes[Steps.back().Id].AccessesMemory)
    return false;
  SmallVector<Step, 32> Staying, Sinking;
  for (Step At : Steps) {
    const Node &N = P.Nodes[At.Id];
    if (!Sinking.empty() && none_of(Sinking, [&](Step Earlier) {
          return mustKeepOrder(P.Nodes[Earlier.Id], N);
        })) {
      Staying.push_back(At);
      continue;
    }
    if (N.AccessesMemory || (!Sinking.empty() && MustPrecede(At)))
      return false;
    Sinking.push_back(At);
  }
  copy(Sinking, copy(Staying, Steps.begin()));
  return true;
}

void tandem::renameVgprs(Program &P, function_ref<VgprId(VgprId)> NewName) {
  for (Node &N : P.Nodes)
    for (Operand &O : concat<Operand>(N.Defs, N.Srcs))
      if (O.isVgpr())
        O.Value = NewName(O.Value);
  for (Block &B : P.Blocks)
    for (VgprId &S : B.LiveOut)
      S = NewName(S);
}

PairKeeper::PairKeeper(Program &P) : P(P), Partner(P.Nodes.size(), NoIndex) {
  for (Block &B : P.Blocks)
    for (auto [Index, At] : enumerate(B.Steps))
      if (std::exchange(At.StartsPair, false))
        Partner[At.Id] = B.Steps[Index + 1].Id;
}

PairKeeper::~PairKeeper() {
  for (Block &B : P.Blocks)
    for (size_t I = 1; I < B.Steps.size(); ++I)
      B.Steps[I - 1].StartsPair = Partner[B.Steps[I - 1].Id] == B.Steps[I].Id;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// si-pre-emit-peephole removes the `and` from these two, but only if it is
/// among the four instructions before the branch, markers and waits included:
///
///   s_mov_b32 s0, -1                     v_cmp_lt_f32 vcc_lo, v0, v1
///   s_and_not1_b32 vcc_lo, exec_lo, s0   s_and_b32 vcc_lo, exec_lo, vcc_lo
///   s_cbranch_vccnz                      s_cbranch_vccnz
///
/// The schedulers would issue it early, to hide its latency.
//===----------------------------------------------------------------------===//

#include "BranchConditions.h"
#include "tandem/IR/Editing.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/raw_ostream.h"

#define DEBUG_TYPE "tandem-sink-conditions"

using namespace llvm;
using namespace tandem;

/// \p Steps up to the last one that writes \p Reg; empty if none does.
static MutableArrayRef<Step>
upToWriter(const Program &P, MutableArrayRef<Step> Steps, Operand Reg) {
  while (!Steps.empty() && !overlaps(P.Nodes[Steps.back().Id].Defs, Reg))
    Steps = Steps.drop_back();
  return Steps;
}

/// Whether the last of \p Steps is an `and` that LLVM can fold.
static bool endsInFoldableAnd(const Program &P, MutableArrayRef<Step> Steps) {
  const Node &And = P.Nodes[Steps.back().Id];
  if (!And.Op->is(OpId::ScalarAnd, OpId::ScalarAndNot) || And.Srcs.size() < 2 ||
      And.IsBarrier || (!And.Srcs[0].isExec() && !And.Srcs[1].isExec()))
    return false;
  Operand Mask = And.Srcs[And.Srcs[0].isExec()];
  if (!Mask.isReg())
    return true;
  Steps = upToWriter(P, Steps.drop_back(), Mask);
  if (Steps.empty())
    return false;
  const Node &Writer = P.Nodes[Steps.back().Id];
  if (Writer.Op->is(OpId::ScalarMov32, OpId::ScalarMov64))
    return !Writer.Srcs[0].isReg();
  return Writer.Op->isValu() && And.Op->is(OpId::ScalarAnd) &&
         Mask.Value == sreg::VccLo;
}

static void sinkCondition(const Program &P, Block &B) {
  MutableArrayRef<Step> Body = B.Steps;
  while (!Body.empty() && P.Nodes[Body.back().Id].IsTerminator)
    Body = Body.drop_back();
  if (Body.size() == B.Steps.size() ||
      !P.Nodes[B.Steps[Body.size()].Id].Op->is(OpId::BranchOnVcc))
    return;
  MutableArrayRef<Step> Head = upToWriter(P, Body, Operand::sgpr(sreg::VccLo));
  if (Head.empty() || !endsInFoldableAnd(P, Head))
    return;

  // It may pass other writes of SCC if nothing reads SCC afterwards.
  const Node &And = P.Nodes[Head.back().Id];
  Operand Scc = Operand::sgpr(sreg::Scc);
  bool IsSccRead = B.ScalarLiveOut[sreg::Scc] ||
                   any_of(drop_begin(B.Steps, Head.size()), [&](Step At) {
                     return overlaps(P.Nodes[At.Id].Srcs, Scc);
                   });
  Node Moving = And;
  if (!IsSccRead)
    erase(Moving.Defs, Scc);
  if (any_of(drop_begin(Body, Head.size()), [&](Step At) {
        return P.Nodes[At.Id].IsBarrier ||
               mustKeepOrder(Moving, P.Nodes[At.Id]);
      }))
    return;
  LLVM_DEBUG(dbgs() << P.Name << ": a condition moves down "
                    << Body.size() - Head.size() << " steps\n");
  std::rotate(Head.end() - 1, Head.end(), Body.end());
}

void tandem::sinkBranchConditions(Program &P) {
  for (Block &B : P.Blocks)
    sinkCondition(P, B);
}

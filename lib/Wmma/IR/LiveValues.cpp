//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which values are live where, for estimates of register pressure.
//===----------------------------------------------------------------------===//

#include "LiveValues.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace tandem;

using LiveOuts = DenseMap<BasicBlock *, ValueSet>;

static void addTo(LiveOuts &LiveOut, Value &V, BasicBlock &Home) {
  SmallVector<BasicBlock *> Work;
  for (const Use &U : V.uses()) {
    auto *User = cast<Instruction>(U.getUser());
    if (auto *Phi = dyn_cast<PHINode>(User))
      Work.push_back(Phi->getIncomingBlock(U));
    else if (User->getParent() != &Home)
      append_range(Work, predecessors(User->getParent()));
  }
  while (!Work.empty()) {
    BasicBlock *Block = Work.pop_back_val();
    if (LiveOut[Block].insert(&V) && Block != &Home)
      append_range(Work, predecessors(Block));
  }
}

void tandem::walkLiveValues(Function &F, LiveVisitor After,
                            LiveVisitor Before) {
  LiveOuts LiveOut;
  for (Argument &Arg : F.args())
    addTo(LiveOut, Arg, F.getEntryBlock());
  for (Instruction &I : instructions(F))
    addTo(LiveOut, I, *I.getParent());

  for (BasicBlock &Block : F) {
    ValueSet Live = std::move(LiveOut[&Block]);
    for (Instruction &I : reverse(Block)) {
      After(I, Live);
      if (isa<PHINode>(I)) {
        Live.insert(&I);
        continue;
      }
      Live.remove(&I);
      for (Value *Operand : I.operands())
        if (isa<Instruction, Argument>(Operand))
          Live.insert(Operand);
      Before(I, Live);
    }
  }
}

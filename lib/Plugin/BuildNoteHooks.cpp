//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the pass that marks code objects.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Annotations/WriteBuildNote.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Pass.h"

using namespace llvm;
using namespace tandem;

namespace {
struct BuildNotePass : ModulePass {
  static inline char ID = 0;
  const TargetMachine &TM;

  explicit BuildNotePass(const TargetMachine &TM) : ModulePass(ID), TM(TM) {}
  StringRef getPassName() const override { return "tandem-mark"; }
  bool runOnModule(Module &M) override {
    return writeBuildNotes(M, TM, TANDEM_VERSION);
  }
};
} // namespace

void tandem::addBuildNotePasses(const Backend &B) {
  B.Passes.add(new BuildNotePass(B.Target));
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// `llc -run-pass=tandem-validate` runs the validator on versions that a test
/// spells out. It compares each function `x.SUFFIX` with the `x.before` above
/// it, and prints the verdict. The pass is in no pipeline.
//===----------------------------------------------------------------------===//

#include "tandem/Validate/Validator.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

namespace {

class ValidateTestPass : public MachineFunctionPass {
public:
  static char ID;
  ValidateTestPass() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    auto [Case, Suffix] = MF.getName().rsplit('.');
    LLVMContext &Context = MF.getFunction().getContext();
    if (!MF.getTarget().getTargetTriple().isAMDGCN() ||
        !MF.getProperties().hasNoVRegs())
      Context.emitError("tandem-validate: '" + MF.getName() +
                        "' is not amdgcn code after register allocation");
    else if (Suffix == "before")
      Recorded.try_emplace(Case, MF);
    else if (auto Before = Recorded.find(Case); Before == Recorded.end())
      Context.emitError("tandem-validate: no function '" + Case +
                        ".before' comes before '" + MF.getName() + "'");
    else if (Error Failure = Before->second.check(MF))
      outs() << MF.getName() << ": rejected: " << toString(std::move(Failure))
             << '\n';
    else
      outs() << MF.getName() << ": proved\n";
    return false;
  }

private:
  StringMap<Validator> Recorded;
};

} // namespace

char ValidateTestPass::ID = 0;

static RegisterPass<ValidateTestPass>
    Registration("tandem-validate", "Tandem: compare versions of a function");

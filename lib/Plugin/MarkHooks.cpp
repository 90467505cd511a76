//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the pass that marks code objects.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Object/Mark.h"
#include "tandem/Support/Options.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

using namespace llvm;
using namespace tandem;

namespace {
struct MarkPass : ModulePass {
  static inline char ID = 0;
  std::string DefaultCpu;

  explicit MarkPass(StringRef DefaultCpu)
      : ModulePass(ID), DefaultCpu(DefaultCpu) {}
  StringRef getPassName() const override { return "tandem-mark"; }
  bool runOnModule(Module &M) override;
};
} // namespace

bool MarkPass::runOnModule(Module &M) {
  std::map<std::string, std::vector<std::string>> FunctionsByOptions;
  for (const Function &F : M) {
    Attribute Cpu = F.getFnAttribute("target-cpu");
    Options Chosen = optionsOrOff(F);
    if (F.isDeclarationForLinker() || Chosen.isOff() ||
        !findChip(Cpu.isValid() ? Cpu.getValueAsString() : DefaultCpu))
      continue;
    raw_string_ostream Name(FunctionsByOptions[Chosen.str()].emplace_back());
    Mangler().getNameWithPrefix(Name, &F, /*CannotUsePrivateLabel=*/false);
  }
  for (const auto &[Text, Functions] : FunctionsByOptions) {
    LLVMContext &Context = M.getContext();
    MDNode *Mark = MDNode::get(
        Context,
        MDString::get(Context, formatMark(TANDEM_VERSION, Text, Functions)));
    NamedMDNode *Idents = M.getOrInsertNamedMetadata("llvm.ident");
    if (!is_contained(Idents->operands(), Mark))
      Idents->addOperand(Mark);
  }
  return !FunctionsByOptions.empty();
}

void tandem::addMarkPasses(const Backend &B) {
  B.Passes.add(new MarkPass(B.Target.getTargetCPU()));
}

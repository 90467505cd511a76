//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A mark is an llvm.ident string, which becomes part of the .comment section.
//===----------------------------------------------------------------------===//

#include "tandem/Annotations/WriteBuildNote.h"
#include "tandem/Object/BuildNote.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/FunctionTarget.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"
#include <map>

using namespace llvm;
using namespace tandem;

bool tandem::writeBuildNotes(Module &M, const TargetMachine &TM,
                             StringRef Version) {
  std::map<std::string, std::vector<MarkedFunction>> FunctionsByOptions;
  for (const Function &F : M) {
    Options Chosen = optionsOrOff(F);
    if (F.isDeclarationForLinker() || Chosen.isOff() || !chipOf(F, &TM))
      continue;
    MarkedFunction &Marked = FunctionsByOptions[Chosen.str()].emplace_back();
    Marked.WaveSize = waveSizeOf(F, &TM);
    raw_string_ostream Name(Marked.Name);
    Mangler().getNameWithPrefix(Name, &F, /*CannotUsePrivateLabel=*/false);
  }
  for (const auto &[Text, Functions] : FunctionsByOptions) {
    LLVMContext &Context = M.getContext();
    MDNode *Mark = MDNode::get(
        Context, MDString::get(Context, formatMark(Version, Text, Functions)));
    NamedMDNode *Idents = M.getOrInsertNamedMetadata("llvm.ident");
    if (!is_contained(Idents->operands(), Mark))
      Idents->addOperand(Mark);
  }
  return !FunctionsByOptions.empty();
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A build note is an llvm.ident string, which becomes part of the .comment
/// section.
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
  std::map<std::string, std::vector<NotedFunction>> FunctionsByOptions;
  for (const Function &F : M) {
    Options Chosen = optionsOrOff(F);
    if (F.isDeclarationForLinker() || Chosen.isOff() || !chipOf(F, &TM))
      continue;
    NotedFunction &Noted = FunctionsByOptions[Chosen.str()].emplace_back();
    Noted.WaveSize = waveSizeOf(F, &TM);
    raw_string_ostream Name(Noted.Name);
    Mangler().getNameWithPrefix(Name, &F, /*CannotUsePrivateLabel=*/false);
  }
  for (const auto &[Text, Functions] : FunctionsByOptions) {
    LLVMContext &Context = M.getContext();
    MDNode *Note = MDNode::get(
        Context,
        MDString::get(Context, formatBuildNote(Version, Text, Functions)));
    NamedMDNode *Idents = M.getOrInsertNamedMetadata("llvm.ident");
    if (!is_contained(Idents->operands(), Note))
      Idents->addOperand(Note);
  }
  return !FunctionsByOptions.empty();
}

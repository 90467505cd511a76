//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Brings options from source annotations into the IR, and checks all options.
//===----------------------------------------------------------------------===//

#include "tandem/Annotations/ReadOptions.h"
#include "tandem/Isa/Chip.h"
#include "tandem/Support/Diagnostics.h"
#include "tandem/Support/Options.h"
#include "tandem/Target/Calls.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace tandem;

/// Marks a module whose compilation has already failed on its options.
static constexpr StringLiteral ReportedMark = "tandem.bad.options";

/// Bitcode that names no processor may still be compiled for gfx11.
static bool mayBeGfx11(const Function &F) {
  StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  return Cpu.empty() || findChip(Cpu);
}

static MapVector<Function *, std::string> annotatedOptions(Module &M) {
  MapVector<Function *, std::string> Result;
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return Result;
  for (Value *Row : Table->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Row);
    if (!Entry || Entry->getNumOperands() < 2)
      continue;
    auto *F = dyn_cast<Function>(Entry->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (!F || !mayBeGfx11(*F) ||
        !getConstantStringInfo(Entry->getOperand(1), Text) ||
        !Text.consume_front("tandem:"))
      continue;
    std::string &Joined = Result[F];
    Joined += (Joined.empty() ? "" : ",") + Text.str();
  }
  return Result;
}

static bool copyAnnotations(Module &M) {
  bool Changed = false;
  for (auto &[F, Text] : annotatedOptions(M)) {
    StringRef Own = F->getFnAttribute(OptionsAttribute).getValueAsString();
    if (Own.contains(Text))
      continue;
    F->addFnAttr(OptionsAttribute, Own.empty() ? Text : Text + "," + Own.str());
    Changed = true;
  }
  return Changed;
}

static SmallVector<std::string, 0> optionErrors(const Module &M) {
  if (Error E = globalOptions().takeError())
    return {toString(std::move(E))};
  SmallVector<std::string, 0> Errors;
  for (const Function &F : M) {
    if (!F.hasFnAttribute(OptionsAttribute))
      continue;
    StringRef Name = F.getName();
    if (Name.consume_front(KernelCopyPrefix))
      if (const Function *Kernel = M.getFunction(Name))
        if (Kernel->getFnAttribute(OptionsAttribute) ==
            F.getFnAttribute(OptionsAttribute))
          continue;
    if (Error E = optionsFor(F).takeError())
      Errors.push_back(toString(std::move(E)));
  }
  return Errors;
}

bool tandem::readOptions(Module &M) {
  if (!M.getTargetTriple().isAMDGCN() || M.getNamedMetadata(ReportedMark))
    return false;
  bool Changed = copyAnnotations(M);
  SmallVector<std::string, 0> Errors = optionErrors(M);
  if (Errors.empty())
    return Changed;
  M.getOrInsertNamedMetadata(ReportedMark);
  for (const std::string &Message : Errors)
    reportError(M.getContext(), DiagnosticInfoGeneric("tandem: " + Message));
  return true;
}

void tandem::warnIfBackendIsClosed(Module &M) {
  // Only llc has this flag, so its type is known.
  auto *NewPm = static_cast<cl::opt<bool> *>(
      cl::getRegisteredOptions().lookup("enable-new-pm"));
  if (!NewPm || !*NewPm || !M.getTargetTriple().isAMDGCN())
    return;
  readOptions(M);
  if (all_of(M, [](const Function &F) {
        return F.isDeclaration() || !mayBeGfx11(F) || optionsOrOff(F).isOff();
      }))
    return;
  M.getContext().diagnose(DiagnosticInfoGeneric(
      "tandem: plugins cannot extend the pipeline of -enable-new-pm, so this "
      "is stock LLVM's code, hazardous pairs included; drop the flag to use "
      "Tandem",
      DS_Warning));
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration with LLVM.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Annotations/ReadOptions.h"
#include "tandem/Support/Options.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tandem;

static const std::string OptionsHelp =
    ("Tandem's options, comma-separated: " + OptionsSummary).str();
static cl::list<std::string> OptionsFlag(
    "tandem", cl::value_desc("options"), cl::desc(OptionsHelp),
    cl::callback([](const std::string &Text) { addFlagOptions(Text); }));

static const void *stockPassId(const char *StockName) {
  const PassInfo *Stock =
      PassRegistry::getPassRegistry()->getPassInfo(StringRef(StockName));
  if (!Stock)
    reportFatalUsageError(Twine("tandem: this LLVM has no pass '") + StockName +
                          "'; Tandem needs an unpatched LLVM 22");
  return Stock->getTypeInfo();
}

void tandem::insertAfter(const Backend &B, const char *StockName,
                         const void *Inserted) {
  B.Config.insertPass(stockPassId(StockName), Inserted);
}

// LLVM inserts only after a pass. So the new one takes the stock pass's place,
// and what stood there follows it.
void tandem::insertBefore(const Backend &B, const char *StockName,
                          const void *Inserted) {
  const void *Stock = stockPassId(StockName);
  B.Config.insertPass(Inserted, B.Config.getPassSubstitution(Stock));
  B.Config.substitutePass(Stock, Inserted);
}

// A static object, because `-load` in lld never asks for the plugin's info.
static RegisterTargetPassConfigCallback
    BackendHook([](TargetMachine &Target, legacy::PassManagerBase &Passes,
                   TargetPassConfig *Config) {
      if (!Target.getTargetTriple().isAMDGCN())
        return;
      Backend B{Target, Passes, *Config};
      addKernelPasses(B);
      // Steps come before repairs, which must see the code that they write.
      addStepPasses(B);
      addRepairPasses(B);
      addWmmaPasses(B);
      addSpillPasses(B);
      addPairingPasses(B);
      addBuildNotePasses(B);
      addDebugPasses(B);
    });

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Tandem", TANDEM_VERSION,
          [](PassBuilder &Builder) {
            registerKernelPasses(Builder);
            registerStepPasses(Builder);
            registerWmmaPasses(Builder);
          },
          beforeCodeGeneration};
}

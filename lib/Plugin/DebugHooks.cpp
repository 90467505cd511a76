//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM_DEBUG and STATISTIC under an LLVM without assertions, such as Debian's.
/// Its library has the machinery for both, but not the flags that turn them on.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/Support/Diagnostics.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace tandem;

#ifdef NDEBUG
void tandem::addDebugPasses(const Backend &) {}
#else
static cl::opt<std::string> DebugOnly(
    "tandem-debug-only", cl::value_desc("names"),
    cl::desc("Trace these passes and phases of Tandem, or 'all'"),
    cl::callback([](const std::string &List) {
      SmallVector<std::string> Names(split(List, ','));
      auto Types =
          map_to_vector(Names, [](auto &Name) { return Name.c_str(); });
      DebugFlag = true;
      setCurrentDebugTypes(Types.data(), List == "all" ? 0 : Types.size());
    }));

static cl::opt<bool>
    Stats("tandem-stats",
          cl::desc("Print Tandem's counters after code generation"),
          cl::callback([](const bool &) {
            EnableStatistics(/*DoPrintOnExit=*/false);
          }));

namespace {
/// clang and lld exit without running destructors, so a pass does the printing.
struct StatsPrinter : ImmutablePass {
  static inline char ID = 0;
  StatsPrinter() : ImmutablePass(ID) {}
  bool doFinalization(Module &M) override {
    if (M.getName() != TrialModuleName)
      PrintStatistics(errs());
    return false;
  }
};
} // namespace

void tandem::addDebugPasses(const Backend &B) {
  if (Stats)
    B.Passes.add(new StatsPrinter);
}
#endif

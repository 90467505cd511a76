//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the report and diff commands share, and the report's text and JSON.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_REPORT_H
#define TANDEM_UTILS_TANDEM_REPORT_H

#include "Command.h"
#include "tandem/Analysis/Advice.h"
#include "tandem/Analysis/KernelCost.h"

namespace tandem {

/// The flags that set the model's assumptions.
class CostFlags {
public:
  explicit CostFlags(Command &Owner);
  llvm::Expected<CostOptions> options() const;
  /// Prints each of the \p Warnings once, and one for a flag without effect.
  void warn(llvm::ArrayRef<std::string> Warnings) const;

private:
  llvm::Error addLaunch(CostOptions &Options) const;

  llvm::cl::opt<double> TripCount, HitRate, Clock;
  llvm::cl::opt<std::string> WorkgroupSize, Group, Grid, CardName;
  llvm::cl::opt<unsigned> DynamicLds;
  llvm::cl::list<std::string> Arguments, Loops;
};

/// Whether \p F can be launched as \p Options say.
llvm::Error checkLaunch(const CodeObject &Object, const DecodedFunction &F,
                        const CostOptions &Options);

/// Why a launch that can be costed could not run, or else empty.
std::string launchWarning(const DecodedFunction &F, const CostOptions &Options);

/// The kernels; or all functions, where there is no kernel.
std::vector<const DecodedFunction *> entryPoints(const CodeObject &Object);

struct CostedKernel {
  const CodeObject &Object;
  const DecodedFunction &Function;
  KernelCost Cost;
  /// See ObjectNumbers.
  unsigned ObjectNumber = 1;
  std::vector<Advice> Advised = {};
};

/// With three significant digits or more, and no exponent.
std::string figure(double Value);

/// The loop's "file:line", or empty without -g.
std::string loopSource(const CostedKernel &K, const LoopCost &Loop);

/// All but the line with its name.
void printKernel(llvm::raw_ostream &OS, const CostedKernel &K);
llvm::json::Object kernelToJson(const CostedKernel &K);
llvm::json::Array listingToJson(const CostedKernel &K);

void printAdvice(llvm::raw_ostream &OS, const CostedKernel &K);
llvm::json::Array adviceToJson(const CostedKernel &K);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_REPORT_H

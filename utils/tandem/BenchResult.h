//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What tandem bench concludes from its runs.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_BENCHRESULT_H
#define TANDEM_UTILS_TANDEM_BENCHRESULT_H

#include "llvm/Support/JSON.h"
#include <set>

namespace tandem {

/// One run of the user's program.
struct BenchRun {
  /// Seconds, or the figure that it printed.
  double Figure = 0;
  /// The lines of standard output that are compared.
  std::vector<std::string> Lines;
  /// A hash of each file that is compared.
  std::vector<uint64_t> Files;
  /// Tandem's own, from standard error.
  std::vector<std::string> Warnings;
};

struct BenchRuns {
  /// What BenchRun::Figure is: "wall seconds", "time" or "rate".
  llvm::StringRef Measure;
  llvm::ArrayRef<std::string> FileNames;
  /// Runs with the same index ran one after the other.
  std::vector<BenchRun> Stock, Tandem;
  /// The text of the log of compiles.
  std::string Log;
  /// Those of all runs, the warm-ups included.
  std::set<std::string> Warnings;
};

/// The command's JSON: "speed", "outputs", "predictions" and "warnings".
llvm::json::Object summarize(const BenchRuns &Runs);

bool outputsDiffer(const llvm::json::Object &Summary);

void printSummary(const llvm::json::Object &Summary, llvm::raw_ostream &Out);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_BENCHRESULT_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What tandem bench concludes from its runs.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_BENCHRESULT_H
#define TANDEM_UTILS_TANDEM_BENCHRESULT_H

#include "llvm/Support/JSON.h"

namespace tandem {

/// One run of the user's program.
struct BenchRun {
  /// Seconds, or the figure that it printed.
  double Figure = 0;
  /// The lines of standard output that are compared.
  std::vector<std::string> Lines;
  /// A hash of each file that is compared.
  std::vector<uint64_t> Files;
};

struct BenchRuns {
  /// What BenchRun::Figure is: "wall seconds", "time" or "rate".
  llvm::StringRef Measure;
  llvm::ArrayRef<std::string> FileNames;
  /// Runs with the same index ran one after the other.
  std::vector<BenchRun> Stock, Tandem;
  /// The text of the log of compiles.
  std::string Log;
};

/// The fields "speed", "outputs" and "predictions" of the command's JSON.
llvm::json::Object summarize(const BenchRuns &Runs);

bool outputsDiffer(const llvm::json::Object &Summary);

void printSummary(const llvm::json::Object &Summary, llvm::raw_ostream &Out);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_BENCHRESULT_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The parts of tandem diff: matching two builds, and showing the result.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_DIFF_H
#define TANDEM_UTILS_TANDEM_DIFF_H

#include "Report.h"

namespace tandem::diff {

/// One build of a kernel.
struct Side {
  std::string Name;
  llvm::StringRef Chip;
  /// The name of its code object, and the end of that: "(member.o)" or empty.
  std::string File, Member;
  /// See ObjectNumbers.
  unsigned ObjectNumber = 1;
  /// A hash of the names of all kernels in its code object.
  uint64_t Neighbours = 0;
  KernelCost Cost;
  /// Why it cannot be costed as stated, or could not run so.
  std::string Refusal, Warning;
  /// The positions in --loop that are loops of this kernel.
  std::vector<uint64_t> StatedLoops;
  /// From kernelForPage; empty if the page leaves its code out.
  std::string Listing;
};

enum class Verdict { Hurt, Helped, Unchanged, OnlyBefore, OnlyAfter };

struct Comparison {
  /// The path within the folders; empty for two files.
  std::string File;
  std::optional<Side> Before, After;

  const Side &either() const { return Before ? *Before : *After; }
  bool isMatched() const { return Before && After; }
  /// Of the modelled cycles per work-item; 1 for a kernel on one side only.
  double ratio() const;
  /// Halving and doubling are changes of the same size.
  double sizeOfChange() const;
};

struct Comparisons {
  std::vector<Comparison> Kernels;
  /// In percent. Smaller changes count as none.
  double Threshold = 0;

  Verdict verdict(const Comparison &C) const;
  size_t count(Verdict V) const;
};

/// An empty path stands for a file that one side lacks.
struct FilePair {
  std::string Label, Before, After;
};

/// The files that may hold code, by their paths in the two folders.
llvm::Expected<std::vector<FilePair>> matchFiles(llvm::StringRef BeforeFolder,
                                                 llvm::StringRef AfterFolder);

/// Appends the kernels of one pair of files to \p Result.
void matchKernels(llvm::StringRef File, std::vector<Side> Before,
                  std::vector<Side> After, std::vector<Comparison> &Result);

void printAsText(const Comparisons &All);
void printAsJson(const Comparisons &All);
/// \p Before and \p After name the two builds.
void writePageData(llvm::json::OStream &J, const Comparisons &All,
                   llvm::StringRef Before, llvm::StringRef After);

} // namespace tandem::diff

#endif // TANDEM_UTILS_TANDEM_DIFF_H

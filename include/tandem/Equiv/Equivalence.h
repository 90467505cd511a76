//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs two builds of a kernel on the same generated inputs, and compares the
/// memory that they write.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EQUIV_EQUIVALENCE_H
#define TANDEM_EQUIV_EQUIVALENCE_H

#include "tandem/Emulator/Launch.h"
#include <map>

namespace tandem {

struct EquivalenceOptions {
  uint64_t Seed = 1;
  /// Multiplies the trials and steps that a kernel may take.
  unsigned Effort = 1;
  /// Wave instructions of the first build in one trial, at an effort of 1.
  uint64_t TrialSteps = 300'000;
  /// No more trials are made once this many are compared.
  unsigned EnoughCompared = UINT_MAX;
  /// In place of the launch that is derived from the kernel.
  std::optional<Dim3> Grid, Group;
};

/// The largest grid that race detection can tell apart.
inline constexpr uint64_t MaxComparedItems = 16384;

/// Static counts over a kernel and its callees.
struct Coverage {
  uint64_t Instructions = 0, InstructionsExecuted = 0;
  uint64_t Pairs = 0, PairsExecuted = 0;
  /// A loop is repeated if a wave made a second trip through it.
  uint64_t Loops = 0, LoopsEntered = 0, LoopsRepeated = 0;
  /// The address and the assembly line of each instruction that was executed.
  std::vector<std::pair<uint64_t, uint32_t>> Executed;
};

/// Words of one buffer that the second build reads and the first never touches.
/// They are no difference, since a compiler may drop a load that is not needed.
struct ExtraReads {
  uint64_t Words = 0;
  /// The lowest such word of the first trial that had any, in bytes.
  int64_t Offset = 0;
};

struct Comparison {
  enum VerdictTy { Same, Different, Inconclusive };

  /// One build, over the trials that were compared.
  struct Side {
    ExecutionCounts Counts;
    Coverage Covered;
  };

  VerdictTy Verdict = Inconclusive;
  /// Unless Same: a short keyword, and a sentence with the details.
  std::string Cause, Reason;
  /// Set if the usual group sizes gave no verdict, and this one did.
  std::optional<Dim3> OnlyGroup;
  unsigned Trials = 0, TrialsCompared = 0;
  /// The trials that were set aside, by cause.
  std::map<std::string, unsigned> TrialsDiscarded;
  uint64_t BytesCompared = 0;
  std::array<Side, 2> Sides;
  /// By the number of the buffer's argument.
  std::map<unsigned, ExtraReads> ReadsOfSecondAlone;
};

class EquivalenceChecker {
public:
  /// \p FirstAssembly is the text that \p First was read from, if any. Its
  /// comments tell which registers are undefined.
  EquivalenceChecker(const CodeObject &First, const CodeObject &Second,
                     EquivalenceOptions Options = {},
                     llvm::StringRef FirstAssembly = "");
  ~EquivalenceChecker();

  /// \p Sinks, where not null, receive the launches that were compared.
  Comparison compare(const DecodedFunction &First,
                     const DecodedFunction &Second,
                     std::array<TraceSink *, 2> Sinks = {});

private:
  struct Impl;
  std::unique_ptr<Impl> State;
};

} // namespace tandem

#endif // TANDEM_EQUIV_EQUIVALENCE_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Several waves on one SIMD. Of those that can issue, the one with the
/// highest priority goes first, and then the oldest.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_SIMD_H
#define TANDEM_MODEL_SIMD_H

#include "tandem/Model/Scoreboard.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <vector>

namespace tandem {

/// One executed instruction.
struct TraceStep {
  /// Null ends the wave.
  const Inst *I = nullptr;
  /// For a branch: control left the straight line.
  bool Taken = false;
  /// In wave64: one half of EXEC is zero, so the hardware skips that pass.
  bool HalfIsEmpty = false;
  AccessShape Access = {};
};

struct TimelineEvent : Issued {
  unsigned Wave = 0;
  /// The position in the wave's trace, from 0.
  uint64_t Step = 0;
  const Inst *I = nullptr;
};

struct SimdResult {
  /// From the first issue until the last wave could issue again.
  Cycles Total = 0;
  UnitCycles Busy;
  Cycles BankStall = 0;
  /// When each wave ended.
  std::vector<Cycles> WaveEnd;
};

/// Gives the next step of a wave.
using TraceSource = llvm::function_ref<TraceStep(unsigned Wave)>;
using EventSink = llvm::function_ref<void(const TimelineEvent &)>;

/// Starts \p Waves waves together and runs them to their ends. A barrier holds
/// each run of \p WavesPerGroup waves; 0 makes them all one workgroup. Events
/// come in order of issue.
SimdResult simulate(const Machine &M, unsigned Waves, TraceSource NextStep,
                    unsigned WavesPerGroup = 0, EventSink OnIssue = nullptr);

/// The same for stored traces, one for each wave.
SimdResult simulate(const Machine &M,
                    llvm::ArrayRef<llvm::ArrayRef<TraceStep>> Traces,
                    unsigned WavesPerGroup = 0, EventSink OnIssue = nullptr);

/// Runs \p Body \p Iterations times in each of \p Waves waves.
SimdResult simulateLoop(const Machine &M, llvm::ArrayRef<TraceStep> Body,
                        unsigned Waves, uint64_t Iterations,
                        EventSink OnIssue = nullptr);

/// SIMD cycles per iteration and wave, without the start and the end.
struct SteadyState {
  Cycles PerIteration = 0;
  UnitCycles Busy;
  Cycles BankStall = 0;
};
SteadyState steadyState(const Machine &M, llvm::ArrayRef<TraceStep> Body,
                        unsigned Waves);

} // namespace tandem

#endif // TANDEM_MODEL_SIMD_H

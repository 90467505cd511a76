//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the run and equiv commands share.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_RUNSUPPORT_H
#define TANDEM_UTILS_TANDEM_RUNSUPPORT_H

#include "Command.h"
#include "tandem/Emulator/Launch.h"
#include "tandem/Model/Simd.h"

namespace tandem {

/// Feeds the traces of a kernel's launches to the cycle model. All waves go
/// through one SIMD, as many at a time as the kernel's occupancy allows.
class CycleCounter final : public TraceSink {
public:
  /// With \p FillsSimd, a launch that is too small to reach the occupancy is
  /// costed as its share of one that does.
  CycleCounter(const CodeObject &Object, const DecodedFunction &Kernel,
               bool FillsSimd)
      : Target(*Object.Target), Kernel(Kernel), FillsSimd(FillsSimd) {}

  void addGroup(llvm::MutableArrayRef<Trace> Waves, uint32_t LdsBytes) override;
  void endLaunch() override { simulateWaiting(); }
  void abandon() override { Total.reset(); }

  /// Unset if a trace did not fit in memory.
  std::optional<Cycles> Total = 0;

private:
  void simulateWaiting();

  const Chip &Target;
  const DecodedFunction &Kernel;
  const bool FillsSimd;
  unsigned Resident = 1, WavesPerGroup = 1;
  std::vector<Trace> Waiting, Previous;
  Cycles PreviousCycles = 0;
};

std::vector<llvm::StringRef> kernelSymbols(llvm::ArrayRef<CodeObject> Objects);

/// Parses "X", "X,Y" or "X,Y,Z" for the flag \p Flag.
llvm::Expected<llvm::SmallVector<uint64_t, 3>>
parseDimensions(llvm::StringRef Flag, llvm::StringRef Text, uint64_t Min,
                uint64_t Max);
/// The same for a size, whose missing dimensions are 1.
llvm::Expected<Dim3> parseSize(llvm::StringRef Flag, llvm::StringRef Text);

llvm::json::Object countsToJson(const ExecutionCounts &Counts);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_RUNSUPPORT_H

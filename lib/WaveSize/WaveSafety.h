//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Whether a kernel can tell its wave size.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_WAVESIZE_WAVESAFETY_H
#define TANDEM_LIB_WAVESIZE_WAVESAFETY_H

#include <optional>
#include <string>

namespace llvm {
class Function;
class Instruction;
class TargetMachine;
} // namespace llvm

namespace tandem {

struct WaveBlocker {
  /// Null if the cause is a property of the kernel itself.
  const llvm::Instruction *At = nullptr;
  /// Completes "keeps wave32: ".
  std::string Reason;
};

/// The first thing that forbids moving \p Kernel to the other wave size.
/// Whatever is not known to be harmless forbids it.
std::optional<WaveBlocker> findWaveBlocker(llvm::Function &Kernel,
                                           const llvm::TargetMachine &TM);

} // namespace tandem

#endif // TANDEM_LIB_WAVESIZE_WAVESAFETY_H

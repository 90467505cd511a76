//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Proof that two versions of a machine function compute the same.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_VALIDATE_VALIDATOR_H
#define TANDEM_VALIDATE_VALIDATOR_H

#include "llvm/Support/Error.h"
#include <memory>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace tandem {

/// Records a function after register allocation, to check a later version of it
/// with the same blocks and edges.
class Validator {
public:
  explicit Validator(const llvm::MachineFunction &Before);
  ~Validator();

  /// Fails unless \p After is proved to compute what the recorded version does.
  llvm::Error check(const llvm::MachineFunction &After) const;

private:
  struct Recording;
  std::unique_ptr<Recording> Recorded;
};

} // namespace tandem

#endif // TANDEM_VALIDATE_VALIDATOR_H

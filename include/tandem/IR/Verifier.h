//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Checks that a program is well formed. Whether it computes the right values
/// is the job of lib/Validate.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_VERIFIER_H
#define TANDEM_IR_VERIFIER_H

#include "tandem/IR/Program.h"
#include "llvm/Support/Error.h"

namespace tandem {

/// How much can be asked of the pairs at some point of the pipeline.
enum class PairState : uint8_t {
  /// They are hints. Their instructions may have been rewritten since.
  Stale,
  /// Their forms fit together, but their registers may not.
  Planned,
  /// They can be emitted as they stand.
  Legal,
};

/// The error names the first fault, with its block and instruction.
llvm::Error verify(const Program &P, PairState Pairs);

} // namespace tandem

#endif // TANDEM_IR_VERIFIER_H

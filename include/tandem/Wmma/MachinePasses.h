//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The machine passes for WMMA.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_MACHINEPASSES_H
#define TANDEM_WMMA_MACHINEPASSES_H

namespace tandem {

// Each of these registers its pass, once, and returns the pass's ID.

/// tandem-wmma-constants: writes a constant accumulator as an inline operand.
/// Runs on SSA form, before dead instructions are removed.
const void *registerWmmaConstantsPass();

/// tandem-wmma-starts: writes any other constant accumulator in place. Runs on
/// SSA form, after the last machine-cse.
const void *registerWmmaAccumulatorInitPass();

/// tandem-wmma-dpp: folds the moves of an expanded WMMA into its dots. Runs on
/// SSA form.
const void *registerWmmaDppPass();

/// tandem-wmma-delays: removes s_delay_alu between WMMAs that chain on C.
const void *registerWmmaDelaysPass();

} // namespace tandem

#endif // TANDEM_WMMA_MACHINEPASSES_H

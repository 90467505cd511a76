//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The machine passes that schedule and pair.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_CODEGEN_PAIRPASSES_H
#define TANDEM_CODEGEN_PAIRPASSES_H

namespace tandem {

/// tandem-pair: orders instructions, chooses VGPRs and forms pairs. It runs
/// after gcn-create-vopd, so that LLVM's wait and hazard passes see its result.
const void *pairPassId();

/// tandem-check-pairs: an error for any bad pair in the final code.
const void *checkPairsPassId();

/// Makes the passes known by name, for -run-pass and -stop-after.
void registerPairPasses();

} // namespace tandem

#endif // TANDEM_CODEGEN_PAIRPASSES_H

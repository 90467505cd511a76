//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the pairing passes.
//===----------------------------------------------------------------------===//

#include "Hooks.h"
#include "tandem/CodeGen/PairPasses.h"

using namespace tandem;

// At load time, because llc looks up -run-pass before it builds a pipeline.
[[maybe_unused]] static const bool IsRegistered = (registerPairPasses(), true);

void tandem::addPairingPasses(const Backend &B) {
  insertAfter(B, "gcn-create-vopd", pairPassId());
  insertAfter(B, "branch-relaxation", checkPairsPassId());
}

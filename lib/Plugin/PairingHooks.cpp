//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the pairing passes.
//===----------------------------------------------------------------------===//

#include "Hooks.h"

void tandem::addPairingPasses(const Backend &) {}

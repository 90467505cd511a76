//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the WMMA passes.
//===----------------------------------------------------------------------===//

#include "Hooks.h"

void tandem::registerWmmaPasses(llvm::PassBuilder &) {}
void tandem::addWmmaPasses(const Backend &) {}

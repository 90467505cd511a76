//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the passes that look at whole kernels.
//===----------------------------------------------------------------------===//

#include "Hooks.h"

void tandem::registerKernelPasses(llvm::PassBuilder &) {}
void tandem::addKernelPasses(const Backend &) {}

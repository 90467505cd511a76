//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Registration of the pass that marks code objects.
//===----------------------------------------------------------------------===//

#include "Hooks.h"

void tandem::addMarkPasses(const Backend &) {}

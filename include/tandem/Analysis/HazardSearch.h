//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Predicts whether LLVM would be slow to compile a kernel in wave64.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ANALYSIS_HAZARDSEARCH_H
#define TANDEM_ANALYSIS_HAZARDSEARCH_H

#include "tandem/Object/CodeObject.h"

namespace tandem {

/// Whether LLVM's search for wave64 hazards would take much longer than the
/// rest of the compilation of \p Kernel and its callees, judging by their
/// wave32 code. This function's own time is linear in their size.
bool hasSlowWave64HazardSearch(const CodeObject &Object,
                               const DecodedFunction &Kernel);

} // namespace tandem

#endif // TANDEM_ANALYSIS_HAZARDSEARCH_H

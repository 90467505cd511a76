//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The passes that repair LLVM 22's miscompiles. See docs/repairs.md.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_REPAIR_REPAIRS_H
#define TANDEM_REPAIR_REPAIRS_H

#include "llvm/ADT/ArrayRef.h"

namespace tandem {

/// Where one pass goes in the code generation pipeline.
struct RepairPlace {
  enum SideTy { Before, After };

  const void *PassId;
  SideTy Side;
  const char *StockPass;
};

/// The first call registers the passes with LLVM.
llvm::ArrayRef<RepairPlace> repairPlaces();

} // namespace tandem

#endif // TANDEM_REPAIR_REPAIRS_H

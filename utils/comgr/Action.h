//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What the shim does in place of amd_comgr_do_action.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_COMGR_ACTION_H
#define TANDEM_UTILS_COMGR_ACTION_H

#include "Comgr.h"

namespace tandem::comgr {

/// Runs an action of \p Comgr, with Tandem as the code generator for gfx11.
Status doAction(const Library &Comgr, int Kind, Handle Info, Handle Inputs,
                Handle Results);

} // namespace tandem::comgr

#endif // TANDEM_UTILS_COMGR_ACTION_H

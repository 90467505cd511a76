//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Liveness of physical VGPRs.
///
/// Every work-item follows some path of the control flow graph, and an
/// instruction writes only the lanes of the work-items that run it. So an
/// assignment that respects this liveness is right under divergence, just as
/// the register allocator's is. lift() deals with the two exceptions:
/// whole-wave registers are not in Program::Usable, and registers that are live
/// at a duplicated end of an `if` are pinned.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_LIVENESS_H
#define TANDEM_IR_LIVENESS_H

#include "tandem/IR/Program.h"

namespace tandem {

/// The registers that are live into each block. Also sets Block::LiveOut.
std::vector<VgprSet> computeLiveness(Program &P);

/// Turns the registers that are live after \p N into those live before it.
void stepBackward(const Node &N, VgprSet &Live);

} // namespace tandem

#endif // TANDEM_IR_LIVENESS_H

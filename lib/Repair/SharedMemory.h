//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which memory accesses a fence has to order.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_REPAIR_SHAREDMEMORY_H
#define TANDEM_LIB_REPAIR_SHAREDMEMORY_H

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace tandem {

/// Whether \p MI may access memory that another work-item can write or, for a
/// store, read. Private memory and memory that stays constant do not count.
bool accessesSharedMemory(const llvm::MachineInstr &MI);

} // namespace tandem

#endif // TANDEM_LIB_REPAIR_SHAREDMEMORY_H

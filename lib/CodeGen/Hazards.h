//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the pairs that the hardware can get wrong.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_CODEGEN_HAZARDS_H
#define TANDEM_LIB_CODEGEN_HAZARDS_H

#include "tandem/Isa/Chip.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace tandem {

/// The instructions that may read a VGPR which a DPP instruction wrote last, on
/// a chip where a pair must not. Values from other functions and from inline
/// assembly count as such.
llvm::DenseSet<const llvm::MachineInstr *>
findDppReaders(const llvm::MachineFunction &MF, const Chip &Target);

struct BadPair {
  llvm::MachineInstr *Pair;
  llvm::StringRef Reason;
};

/// The illegal and the hazardous pairs.
llvm::SmallVector<BadPair> findBadPairs(llvm::MachineFunction &MF,
                                        const Chip &Target);

} // namespace tandem

#endif // TANDEM_LIB_CODEGEN_HAZARDS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a kernel's attributes and options say about its workgroups.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_TARGET_WORKGROUPSIZES_H
#define TANDEM_TARGET_WORKGROUPSIZES_H

#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace tandem {

/// In work-items.
struct WorkgroupSizes {
  enum SourceTy {
    /// Nothing but the language's own limit is known.
    Default,
    /// The kernel has an upper bound, such as __launch_bounds__.
    Bound,
    /// The kernel allows one size, or `group=` names it.
    Exact,
  };

  /// Every launch lies within these, whatever the options say.
  unsigned Min = 1, Max = 1;
  /// The size to cost the kernel at.
  unsigned Expected = 1;
  SourceTy Source = Default;
};

/// What reqd_work_group_size gives for x, y or z; 0 if the kernel has none.
uint64_t requiredSizeAlong(const llvm::Function &Kernel, unsigned Axis);

WorkgroupSizes workgroupSizesOf(const llvm::Function &Kernel);

/// How many low bits of workitem.id.x are those of the lane number in every
/// launch. It is 0 for a function that is no kernel.
unsigned laneBitsOfItemId(const llvm::Function &F, unsigned WaveSize);

/// Whether every group of every launch has a multiple of \p Count work-items.
bool groupsAreMultiplesOf(const llvm::Function &Kernel, unsigned Count);

} // namespace tandem

#endif // TANDEM_TARGET_WORKGROUPSIZES_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a kernel's metadata say about the launches that suit it.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_LAUNCHES_H
#define TANDEM_LIB_EQUIV_LAUNCHES_H

#include "tandem/Emulator/Wave.h"
#include <array>

namespace tandem::emu {

bool haveSameArguments(const KernelInfo &A, const KernelInfo &B);

/// Local pointers share the LDS that is free.
std::vector<ArgumentValue> makeArguments(const KernelInfo &Info,
                                         uint32_t FreeLds);

/// The bytes of LDS that neither kernel takes for itself.
uint32_t freeLds(std::array<const DecodedFunction *, 2> Kernels);

/// From 1 to 3, by the ids that the kernel asks for.
unsigned dimensionsUsed(const KernelInfo &Info);

/// A kernel that limits its group size may be right only at that size. HIP's
/// kernels often take one row for each wave.
llvm::SmallVector<Dim3> groupsAtLimit(const KernelInfo &Info);

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_LAUNCHES_H

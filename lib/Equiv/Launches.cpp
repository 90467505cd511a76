//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads a kernel's arguments and descriptor.
//===----------------------------------------------------------------------===//

#include "Launches.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

static SmallVector<const KernelArgument *>
explicitArguments(const KernelInfo &Info) {
  SmallVector<const KernelArgument *> Arguments;
  for (const KernelArgument &Argument : Info.Arguments)
    if (!Argument.isHidden())
      Arguments.push_back(&Argument);
  return Arguments;
}

bool emu::haveSameArguments(const KernelInfo &A, const KernelInfo &B) {
  return equal(explicitArguments(A), explicitArguments(B),
               [](const KernelArgument *X, const KernelArgument *Y) {
                 return X->Offset == Y->Offset && X->Size == Y->Size &&
                        X->ValueKind == Y->ValueKind;
               });
}

std::vector<ArgumentValue> emu::makeArguments(const KernelInfo &Info,
                                              uint32_t FreeLds) {
  std::vector<ArgumentValue> Values;
  unsigned NumLocal = 0;
  for (const KernelArgument *Argument : explicitArguments(Info)) {
    ArgumentValue &Value = Values.emplace_back();
    if (Argument->ValueKind == "dynamic_shared_pointer")
      Value.Kind = ArgumentValue::Local;
    else if (Argument->ValueKind != "by_value")
      Value.Kind = ArgumentValue::Buffer;
    NumLocal += Value.Kind == ArgumentValue::Local;
  }
  for (ArgumentValue &Value : Values)
    if (Value.Kind == ArgumentValue::Local)
      Value.LocalBytes = alignDown(FreeLds / NumLocal, 256);
  return Values;
}

uint32_t emu::freeLds(std::array<const DecodedFunction *, 2> Kernels) {
  uint64_t Used = alignTo(
      std::max(Kernels[0]->Kernel->LdsBytes, Kernels[1]->Kernel->LdsBytes),
      256);
  return MaxLdsBytes - std::min<uint64_t>(Used, MaxLdsBytes);
}

unsigned emu::dimensionsUsed(const KernelInfo &Info) {
  using namespace amdhsa;
  unsigned ByItem =
      AMDHSA_BITS_GET(Info.Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  unsigned ByGroup =
      Info.Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z   ? 2
      : Info.Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y ? 1
                                                                  : 0;
  return std::min(std::max(ByItem, ByGroup), 2u) + 1;
}

SmallVector<Dim3> emu::groupsAtLimit(const KernelInfo &Info) {
  uint32_t Limit = Info.MaxWorkgroupSize;
  if (Info.RequiredWorkgroupSize || Limit % 32 || Limit >= 1024)
    return {};
  if (dimensionsUsed(Info) == 1 || Limit == 32)
    return {{Limit, 1, 1}};
  return {{32, Limit / 32, 1}, {Limit, 1, 1}};
}

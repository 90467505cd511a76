//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads the workgroup sizes that a kernel allows and expects.
//===----------------------------------------------------------------------===//

#include "tandem/Target/WorkgroupSizes.h"
#include "tandem/Support/Options.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Metadata.h"
#include "llvm/IR/Module.h"
#include <algorithm>

using namespace llvm;
using namespace tandem;

static constexpr unsigned HardwareLimit = 1024, UsualSize = 256;

uint64_t tandem::requiredSizeAlong(const Function &Kernel, unsigned Axis) {
  const MDNode *Sizes = Kernel.getMetadata("reqd_work_group_size");
  if (!Sizes || Sizes->getNumOperands() != 3)
    return 0;
  auto *Size =
      mdconst::dyn_extract_or_null<ConstantInt>(Sizes->getOperand(Axis));
  return Size ? Size->getLimitedValue(HardwareLimit + 1) : 0;
}

/// 0 if the kernel requires no size that a launch could have.
static unsigned requiredSize(const Function &Kernel) {
  uint64_t Product = requiredSizeAlong(Kernel, 0) *
                     requiredSizeAlong(Kernel, 1) *
                     requiredSizeAlong(Kernel, 2);
  return Product <= HardwareLimit ? Product : 0;
}

WorkgroupSizes tandem::workgroupSizesOf(const Function &Kernel) {
  if (unsigned Size = requiredSize(Kernel))
    return {Size, Size, Size, WorkgroupSizes::Exact};

  auto [Low, High] = Kernel.getFnAttribute("amdgpu-flat-work-group-size")
                         .getValueAsString()
                         .split(',');
  unsigned Min = 0, Max = 0;
  // LLVM ignores a bad range too.
  if (Low.trim().getAsInteger(0, Min) || High.trim().getAsInteger(0, Max) ||
      Min < 1 || Min > Max || Max > HardwareLimit) {
    Min = 1;
    Max = HardwareLimit;
  }
  if (unsigned Named = optionsOrOff(Kernel).GroupSize; Named || Min == Max)
    return {Min, Max, std::clamp(Named, Min, Max), WorkgroupSizes::Exact};

  // Clang writes the language's limit on a kernel that has no bound of its own.
  bool IsOpenCl = Kernel.hasMetadata("kernel_arg_addr_space");
  if (Min == 1 && Max == (IsOpenCl ? UsualSize : HardwareLimit))
    return {Min, Max, UsualSize, WorkgroupSizes::Default};
  return {Min, Max, Max, WorkgroupSizes::Bound};
}

/// Triton launches groups of one dimension and of the largest size allowed, but
/// does not say so in the IR. Its modules have MLIR's name, and its LDS array
/// or preloaded arguments.
static bool isTritonKernel(const Function &Kernel) {
  const Module &M = *Kernel.getParent();
  return M.getSourceFileName() == "LLVMDialectModule" &&
         (M.getNamedGlobal("global_smem") ||
          Kernel.hasParamAttribute(0, Attribute::InReg)) &&
         !M.getFunction("llvm.amdgcn.workitem.id.y") &&
         !M.getFunction("llvm.amdgcn.workitem.id.z");
}

/// Otherwise the last group of a grid may be smaller than the rest.
static bool hasEqualGroups(const Function &Kernel) {
  return Kernel.getFnAttribute("uniform-work-group-size").getValueAsString() ==
         "true";
}

unsigned tandem::laneBitsOfItemId(const Function &F, unsigned WaveSize) {
  if (F.getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return 0;
  // Work-items fill the waves in order, so x starts anew within a wave unless
  // the group's width prevents it.
  unsigned AllBits = Log2_32(WaveSize);
  uint64_t Width = requiredSizeAlong(F, 0);
  if (!Width)
    return isTritonKernel(F) ? AllBits : 0;
  if (requiredSizeAlong(F, 1) == 1 && requiredSizeAlong(F, 2) == 1)
    return AllBits;
  return hasEqualGroups(F) ? std::min<unsigned>(AllBits, countr_zero(Width))
                           : 0;
}

bool tandem::groupsAreMultiplesOf(const Function &Kernel, unsigned Count) {
  WorkgroupSizes Sizes = workgroupSizesOf(Kernel);
  return Sizes.Max % Count == 0 &&
         (isTritonKernel(Kernel) ||
          (Sizes.Min == Sizes.Max && hasEqualGroups(Kernel)));
}

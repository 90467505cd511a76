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
#include <algorithm>

using namespace llvm;
using namespace tandem;

static constexpr unsigned HardwareLimit = 1024, UsualSize = 256;

/// 0 if the kernel requires no size that a launch could have.
static unsigned requiredSize(const Function &Kernel) {
  const MDNode *Sizes = Kernel.getMetadata("reqd_work_group_size");
  if (!Sizes || Sizes->getNumOperands() != 3)
    return 0;
  uint64_t Product = 1;
  for (const MDOperand &Size : Sizes->operands()) {
    auto *Value = mdconst::dyn_extract_or_null<ConstantInt>(Size);
    Product *= Value ? Value->getLimitedValue(HardwareLimit + 1) : 0;
  }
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

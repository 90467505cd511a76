//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The remarks and attributes of steps.
//===----------------------------------------------------------------------===//

#include "tandem/Target/Step.h"
#include "tandem/Support/Remarks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tandem;

template <typename Remark>
static void announce(const Step &S, StringRef Kind, const Instruction &At,
                     const Twine &Text) {
  DEBUG_WITH_TYPE(S.Name, dbgs() << S.Name << ": in '" << S.F.getName() << "', "
                                 << Text << ": " << At << '\n');
  Remark Result(S.Name, Kind, locationOf(S.F, &At), &S.F.getEntryBlock());
  Result << "in '" << typename Remark::Argument("Kernel", S.F.getName())
         << "', " << Text.str();
  S.F.getContext().diagnose(Result);
}

void Step::report(const Instruction &At, const Twine &What) {
  Changed = true;
  announce<OptimizationRemark>(*this, "Changed", At, What);
}

void Step::decline(const Instruction &At, const Twine &Why) const {
  announce<OptimizationRemarkMissed>(*this, "Declined", At, Why);
}

SmallVector<StringRef> tandem::stepsIn(const Function &F, StringRef Attribute) {
  SmallVector<StringRef> Names;
  F.getFnAttribute(Attribute).getValueAsString().split(
      Names, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return Names;
}

void tandem::addStepTo(Function &F, StringRef Attribute, StringRef Name) {
  SmallVector<StringRef> Names = stepsIn(F, Attribute);
  if (!is_contained(Names, Name))
    Names.push_back(Name);
  F.addFnAttr(Attribute, join(Names, ","));
}

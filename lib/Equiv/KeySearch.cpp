//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// In a run whose results are dropped, one work-item passes every test of
/// equality. The random words that it was compared with are then set to its
/// values, so that it passes by itself in the run that counts.
//===----------------------------------------------------------------------===//

#include "Inputs.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

namespace {
class ForcedRun final : public CompareObserver {
public:
  ForcedRun(Inputs &In, function_ref<void(CompareObserver &)> Run) : In(In) {
    Run(*this);
  }
  bool forcesEqual(uint32_t Item, uint32_t A, uint32_t B,
                   bool IsOrdered) override;
  /// False if there was nothing to set.
  bool setKeys() const;

  /// A - B in the first forced test that had no key on either side.
  uint32_t Gap = 0;

private:
  Inputs &In;
  std::optional<uint32_t> Chosen;
  DenseMap<uint64_t, uint32_t> Matches;
};
} // namespace

bool ForcedRun::forcesEqual(uint32_t Item, uint32_t A, uint32_t B,
                            bool IsOrdered) {
  // Small values are counts and indices, whose tests must be left alone.
  auto IsSmall = [](uint32_t Value) { return isInt<20>(int32_t(Value)); };
  if (Chosen.value_or(Item) != Item)
    return false;
  for (auto [Key, Other] : {std::pair(B, A), std::pair(A, B)}) {
    uint64_t Address = IsSmall(Key) ? 0 : In.findKey(Key);
    if (!Address)
      continue;
    Chosen = Item;
    return Matches.try_emplace(Address, Other).first->second == Other;
  }
  if (IsOrdered || IsSmall(A) || IsSmall(B))
    return false;
  Chosen = Item;
  Gap = Gap ? Gap : A - B;
  return true;
}

bool ForcedRun::setKeys() const {
  for (auto [Address, Value] : Matches)
    In.setKey(Address, Value);
  return !Matches.empty();
}

/// Closes \p Gap if one side of its test adds or subtracts a rotation of the
/// key. Flipping the key's lowest bit shows the rotation and the sign.
static bool solveFor(Inputs &In, uint64_t Address, uint32_t Gap,
                     function_ref<void(CompareObserver &)> Run) {
  const uint32_t Old = In.key(Address);
  In.setKey(Address, Old ^ 1);
  uint32_t Change = ForcedRun(In, Run).Gap - Gap;
  uint32_t Slope = Old & 1 ? -Change : Change;
  if (isPowerOf2_32(Slope) || isPowerOf2_32(-Slope)) {
    int Rotation = countr_zero(Slope);
    uint32_t Key = rotl(Old, Rotation);
    // Later tests may depend on this key, and their keys may move the gap once.
    for (unsigned Round = 0; Round < 2; ++Round) {
      Key += isPowerOf2_32(Slope) ? -Gap : Gap;
      In.setKey(Address, rotr(Key, Rotation));
      ForcedRun(In, Run).setKeys();
      if (Gap = ForcedRun(In, Run).Gap; Gap == 0)
        return true;
    }
  }
  In.setKey(Address, Old);
  return false;
}

bool emu::searchKeys(Inputs &In, function_ref<void(CompareObserver &)> Run) {
  ForcedRun First(In, Run);
  if (!First.setKeys())
    return false;
  if (uint32_t Gap = First.Gap ? ForcedRun(In, Run).Gap : 0)
    for (uint64_t Address : to_vector(In.sharedKeys()))
      if (solveFor(In, Address, Gap, Run))
        break;
  return true;
}

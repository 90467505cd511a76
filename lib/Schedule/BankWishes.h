//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which slots would like to be in different banks.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_SCHEDULE_BANKWISHES_H
#define TANDEM_LIB_SCHEDULE_BANKWISHES_H

#include "tandem/Schedule/Program.h"

namespace tandem {

class BankWishes {
public:
  struct Wish {
    Slot Owner, Other;
    /// Weighted cycles that are lost if the two share a bank.
    float Cost;
  };

  explicit BankWishes(const Program &P);

  llvm::ArrayRef<Wish> operator[](Slot S) const {
    return {Wishes.data() + FirstWish[S], Wishes.data() + FirstWish[S + 1]};
  }

  /// The weighted pairs that the slot is an operand of.
  float pairWeight(Slot S) const { return PairWeights[S]; }

private:
  std::vector<Wish> Wishes;
  std::vector<uint32_t> FirstWish;
  std::vector<float> PairWeights;
};

} // namespace tandem

#endif // TANDEM_LIB_SCHEDULE_BANKWISHES_H

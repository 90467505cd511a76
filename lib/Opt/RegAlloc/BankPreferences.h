//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which VGPRs should be in different banks, and what it costs if they are not.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OPT_REGALLOC_BANKPREFERENCES_H
#define TANDEM_LIB_OPT_REGALLOC_BANKPREFERENCES_H

#include "tandem/IR/Program.h"

namespace tandem {

class BankPreferences {
public:
  struct Preference {
    VgprId Owner, Other;
    /// Weighted cycles that are lost if the two share a bank.
    float Cost;
  };

  explicit BankPreferences(const Program &P);

  llvm::ArrayRef<Preference> operator[](VgprId S) const {
    return {Preferences.data() + FirstPreference[S],
            Preferences.data() + FirstPreference[S + 1]};
  }

  /// The number of pairs that use \p S, each weighted by its block.
  float pairWeight(VgprId S) const { return PairWeights[S]; }

private:
  std::vector<Preference> Preferences;
  std::vector<uint32_t> FirstPreference;
  std::vector<float> PairWeights;
};

} // namespace tandem

#endif // TANDEM_LIB_OPT_REGALLOC_BANKPREFERENCES_H

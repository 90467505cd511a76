//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A set of physical VGPRs. Unlike std::bitset, it finds its members quickly.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_ISA_VGPRSET_H
#define TANDEM_ISA_VGPRSET_H

#include "tandem/Isa/Chip.h"
#include "llvm/ADT/bit.h"
#include <array>

namespace tandem {

class VgprSet {
public:
  /// The registers below \p End.
  static VgprSet below(unsigned End) {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords && End > 64 * W; ++W)
      Result.Words[W] = End >= 64 * W + 64 ? ~0ULL : (1ULL << End % 64) - 1;
    return Result;
  }
  static VgprSet inBank(unsigned Bank) {
    VgprSet Result;
    Result.Words.fill(0x1111111111111111ULL << Bank);
    return Result;
  }

  bool test(unsigned Reg) const { return Words[Reg / 64] >> Reg % 64 & 1; }
  void set(unsigned Reg) { Words[Reg / 64] |= 1ULL << Reg % 64; }
  void reset(unsigned Reg) { Words[Reg / 64] &= ~(1ULL << Reg % 64); }

  VgprSet &operator|=(const VgprSet &Other) {
    for (unsigned W = 0; W != NumWords; ++W)
      Words[W] |= Other.Words[W];
    return *this;
  }
  VgprSet operator|(VgprSet Other) const { return Other |= *this; }
  VgprSet operator&(VgprSet Other) const {
    for (unsigned W = 0; W != NumWords; ++W)
      Other.Words[W] &= Words[W];
    return Other;
  }
  VgprSet operator~() const {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords; ++W)
      Result.Words[W] = ~Words[W];
    return Result;
  }
  /// Each register minus \p Amount, which is less than 64.
  VgprSet operator>>(unsigned Amount) const {
    VgprSet Result;
    for (unsigned W = 0; W != NumWords; ++W) {
      Result.Words[W] = Words[W] >> Amount;
      if (Amount && W + 1 != NumWords)
        Result.Words[W] |= Words[W + 1] << (64 - Amount);
    }
    return Result;
  }
  bool operator==(const VgprSet &Other) const { return Words == Other.Words; }

  /// The lowest register, or MaxVgprs if there is none.
  unsigned first() const {
    for (unsigned W = 0; W != NumWords; ++W)
      if (Words[W])
        return 64 * W + llvm::countr_zero(Words[W]);
    return MaxVgprs;
  }
  unsigned count() const {
    unsigned Count = 0;
    for (uint64_t Word : Words)
      Count += llvm::popcount(Word);
    return Count;
  }
  template <typename Fn> void forEach(Fn Visit) const {
    for (unsigned W = 0; W != NumWords; ++W)
      for (uint64_t Rest = Words[W]; Rest; Rest &= Rest - 1)
        Visit(64 * W + llvm::countr_zero(Rest));
  }

private:
  static constexpr unsigned NumWords = MaxVgprs / 64;
  std::array<uint64_t, NumWords> Words = {};
};

} // namespace tandem

#endif // TANDEM_ISA_VGPRSET_H

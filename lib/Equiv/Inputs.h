//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The initial memory of one trial. A word gets its value when either build
/// first reads it, and keeps it for both.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_INPUTS_H
#define TANDEM_LIB_EQUIV_INPUTS_H

#include "Usage.h"
#include "tandem/Emulator/Wave.h"
#include "llvm/ADT/StringMap.h"

namespace tandem::emu {

/// The first read of a word.
struct FirstRead {
  const Usage &Use;
  /// The word after it is the high half of a pointer.
  bool StartsPointer = false;
  /// All lanes read it.
  bool IsScalar = false;
  /// The width of the load, up to four.
  unsigned Bytes = 4;
  /// It may be the high half of a 64-bit integer argument.
  bool EndsLongArgument = false;
};

class Inputs {
public:
  /// \p Extent is the size of the grid's longest side. Unless \p Length is 0,
  /// sizes and counts are chosen to give loops about that many trips.
  Inputs(uint64_t Seed, unsigned Trial, uint32_t Extent, unsigned Length);

  uint32_t word(uint64_t Address, const FirstRead &Read);
  /// A key is a word of random bits that the kernel may compare a hash with.
  uint32_t key(uint64_t Address) const { return Words.lookup(Address); }
  void setKey(uint64_t Address, uint32_t Value) {
    Words[Address] = makeKey(Address, Value);
  }
  /// The address of the word that holds this random bit pattern, or zero.
  uint64_t findKey(uint32_t Value) const { return Keys.lookup(Value); }
  bool hasKeys() const { return !Keys.empty(); }
  /// The addresses of the first few keys that all lanes read.
  llvm::ArrayRef<uint64_t> sharedKeys() const { return SharedKeys; }

  /// Variables lie at other addresses in each build, so they go by name.
  unsigned windowOfVariable(llvm::StringRef Name);
  bool isSpareWindow(unsigned Window) const {
    return Window >= FirstSpareWindow && Window - FirstSpareWindow < NumSpare;
  }

private:
  uint32_t generate(uint64_t Address, const FirstRead &Read);
  uint32_t makeFloat(uint64_t Random) const;
  uint32_t makeKey(uint64_t Address, uint32_t Bits);
  uint32_t makeQuantity(uint64_t Address, const FirstRead &Read,
                        uint64_t Random) const;
  uint32_t makeChoice(llvm::ArrayRef<int32_t> Constants, uint64_t Random) const;
  unsigned newWindow();

  uint64_t Seed;
  /// What this trial uses for sizes, loop counts and indices, and how often it
  /// chooses each kind of unusual value.
  uint32_t Extent, Count, FirstIndex;
  unsigned OddPercent, FlagPercent, NegativePercent, SpecialPercent;
  bool HasWideKeys, HasSmallLongs, HasLongLoops;

  llvm::DenseMap<uint64_t, uint32_t> Words;
  llvm::DenseMap<uint64_t, uint64_t> Keys;
  llvm::SmallVector<uint64_t, 16> SharedKeys;
  llvm::StringMap<unsigned> Variables;
  unsigned NumSpare = 0;
};

/// Finds inputs for a kernel that only writes when a computed value matches
/// one in memory, as a hash search does. \p Run runs the kernel with an
/// observer and drops the results. False if no input was changed.
bool searchKeys(Inputs &In, llvm::function_ref<void(CompareObserver &)> Run);

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_INPUTS_H

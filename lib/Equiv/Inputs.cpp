//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses values that let a kernel get far: sizes that fit the grid, short
/// loops, the constants that it tests for, and floats of moderate size.
//===----------------------------------------------------------------------===//

#include "Inputs.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

namespace {
/// Draws several choices from one random number.
class Dice {
public:
  explicit Dice(uint64_t Seed) : State(Seed) {}
  uint32_t bits() { return State = mix(State, 0); }
  uint32_t below(uint32_t Limit) { return bits() % Limit; }
  bool chance(unsigned Percent) { return below(100) < Percent; }
  uint32_t oneOf(ArrayRef<uint32_t> Values) {
    return Values[below(Values.size())];
  }

private:
  uint64_t State;
};
} // namespace

Inputs::Inputs(uint64_t BaseSeed, unsigned Trial, uint32_t GridExtent,
               unsigned Length)
    : Seed(mix(BaseSeed, Trial)), HasLongLoops(Length) {
  Dice D(Seed);
  // The first two trials have no odd sizes or special values, so that they are
  // likely to run to the end.
  bool IsTidy = Trial < 2;
  Extent = IsTidy ? GridExtent
                  : D.oneOf({GridExtent, GridExtent, 2 * GridExtent,
                             GridExtent - GridExtent / 8 - 1, 4 * GridExtent});
  Count = Trial == 0   ? 3
          : Trial == 1 ? 16
                       : D.oneOf({1, 2, 4, 5, 8, 32, Extent});
  OddPercent = IsTidy ? 0 : D.oneOf({0, 10, 30});
  FlagPercent = D.oneOf({20, 50, 50, 85});
  NegativePercent = Trial == 0 ? 0 : D.oneOf({0, 15, 50});
  SpecialPercent = IsTidy ? 0 : D.oneOf({0, 1, 10});
  HasWideKeys = Trial % 2 == 0;
  FirstIndex = Trial / 2 % 4;
  // What looks like a 64-bit size may be two 32-bit ones, so not in all trials.
  HasSmallLongs = Trial % 3 != 2;
  if (HasLongLoops) {
    Count = Length;
    // Some lanes make a trip more than others.
    Extent = GridExtent * Length + GridExtent * 3 / 8 + 4;
  }
}

unsigned Inputs::newWindow() {
  return FirstSpareWindow + NumSpare++ % (NumWindows - FirstSpareWindow);
}

unsigned Inputs::windowOfVariable(StringRef Name) {
  unsigned &Window = Variables[Name];
  return Window ? Window : Window = newWindow();
}

/// Read as f32, as two f16 or bf16, or as either half of an f64, the word is
/// finite and of moderate size. So its type need not be known.
uint32_t Inputs::makeFloat(uint64_t Random) const {
  Dice D(Random);
  if (D.chance(SpecialPercent))
    return D.oneOf({0, 0, 0, 0x80000000, 0x3f800000, 0x3f800000, 0xbf800000,
                    0x3f000000, 0x40000000, 0x00012345, 0x4b000001});
  uint32_t High = 0x3d80 + D.below(NegativePercent ? 0x300 : 0x220);
  uint32_t Low = 0x3800 + D.below(0x800);
  return (High | D.chance(NegativePercent) << 15) << 16 | Low |
         D.chance(50) << 15;
}

uint32_t Inputs::makeKey(uint64_t Address, uint32_t Bits) {
  Keys[Bits] = Address;
  return Bits;
}

uint32_t Inputs::makeChoice(ArrayRef<int32_t> Constants,
                            uint64_t Random) const {
  Dice D(Random);
  uint32_t Constant = Constants[D.below(Constants.size())];
  if (Constants.size() == 1 && Constant <= 1)
    return D.chance(FlagPercent) ? 1 + (Constant && D.chance(50)) : 0;
  return Constant + D.oneOf({0, 0, 0, 1, 1, Constant ? ~0u : 0});
}

uint32_t Inputs::makeQuantity(uint64_t Address, const FirstRead &Read,
                              uint64_t Random) const {
  Dice D(Random);
  const Usage &Use = Read.Use;
  if (D.chance(OddPercent))
    return !Use.Constants.empty() && D.chance(50)
               ? makeChoice(Use.Constants, D.bits())
               : D.oneOf({0, 1, 1, 2, 3, 4, Count, Extent});
  if (Address >> WindowBits == KernargWindow)
    return Use.IsVectorBound || Use.IsMultiplied ? Extent
           : Use.IsScalarBound                   ? Count
           : Use.IsIndex                         ? 0
                                                 : 1 + D.below(8);
  if (HasLongLoops && Use.IsScalarBound && !Use.IsIndex)
    return Count;
  if (Read.IsScalar)
    return Use.IsVectorBound && Use.IsMultiplied ? Extent : D.below(6);
  // An index for each lane may be where it writes, so they must differ.
  if (Use.IsIndex && !Use.IsScalarBound && HasWideKeys)
    return (Address / 4 + FirstIndex) % 65536;
  return D.below(HasWideKeys ? 4 : 12);
}

uint32_t Inputs::generate(uint64_t Address, const FirstRead &Read) {
  const Usage &Use = Read.Use;
  uint64_t Random = mix(Seed, Address);
  Dice D(~Random);
  bool IsArgument = Address >> WindowBits == KernargWindow;
  if (Use.IsFloat)
    return makeFloat(Random);
  if (Use.IsPointer)
    return windowAddress(newWindow()) >> 32;
  if (Read.StartsPointer)
    return 0;
  if (Use.IsDescriptor)
    return D.bits();
  if (Read.EndsLongArgument && HasSmallLongs &&
      (Use.isQuantity() || Use.IsMultiplied))
    return 0;
  bool IsKey = HasWideKeys && !IsArgument && Use.IsVectorBound &&
               !Use.IsIndex && !Use.IsNumber && !Use.IsScalarBound &&
               Use.Constants.empty();
  if (IsKey)
    return makeKey(Address, D.bits());
  if (Use.isQuantity() || (Use.IsMultiplied && IsArgument))
    return makeQuantity(Address, Read, Random);
  if (!Use.Constants.empty())
    return makeChoice(Use.Constants, Random);
  if (!Use.IsBits && !Use.IsMultiplied)
    return makeFloat(Random);
  // Bits that are mostly set let a run pass a series of bitmap tests.
  uint32_t Bits = D.bits();
  return makeKey(Address, HasWideKeys ? Bits | D.bits() : Bits);
}

uint32_t Inputs::word(uint64_t Address, const FirstRead &Read) {
  if (auto Known = Words.find(Address); Known != Words.end())
    return Known->second;
  uint32_t Value = generate(Address, Read);
  // Small integers in narrow fields each need their own value.
  if (Value < 256 && !Read.Use.IsFloat)
    for (unsigned Byte = Read.Bytes; Byte < 4; Byte += Read.Bytes)
      Value |= (generate(Address + Byte, Read) & 0xff) << 8 * Byte;
  if (Read.IsScalar && findKey(Value) == Address && SharedKeys.size() < 16)
    SharedKeys.push_back(Address);
  return Words[Address] = Value;
}

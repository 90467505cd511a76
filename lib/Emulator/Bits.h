//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Bit operations that the scalar and vector units share.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EMULATOR_BITS_H
#define TANDEM_LIB_EMULATOR_BITS_H

#include "llvm/ADT/bit.h"
#include <climits>
#include <cstdint>
#include <type_traits>

namespace tandem::emu {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

template <class T> inline constexpr unsigned BitsIn = CHAR_BIT * sizeof(T);

/// The counts give all ones when they find no bit.
template <class T> U32 leadingZeros(T X) {
  return X ? llvm::countl_zero(X) : ~0u;
}
template <class T> U32 trailingZeros(T X) {
  return X ? llvm::countr_zero(X) : ~0u;
}
template <class T> U32 leadingSigns(T X) {
  return leadingZeros(std::make_unsigned_t<T>(X < 0 ? ~X : X));
}

template <class T> T shiftLeft(T X, U32 Count) {
  return T(X << Count % BitsIn<T>);
}
/// Arithmetic for signed types.
template <class T> T shiftRight(T X, U32 Count) {
  return T(X >> Count % BitsIn<T>);
}

/// Extends the field's sign for signed types.
template <class T> T extractField(T X, U32 Offset, U32 Width) {
  T Shifted = shiftRight(X, Offset);
  if (Width == 0 || Width >= BitsIn<T>)
    return Width ? Shifted : 0;
  unsigned Unused = BitsIn<T> - Width;
  return T(std::make_unsigned_t<T>(Shifted) << Unused) >> Unused;
}

template <class T> T fieldMask(U32 Width, U32 Offset) {
  return shiftLeft<T>(shiftLeft<T>(1, Width) - 1, Offset);
}

inline U32 packHalves(U16 Low, U16 High) { return U32(High) << 16 | Low; }

} // namespace tandem::emu

#endif // TANDEM_LIB_EMULATOR_BITS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Where a piece of code starts and ends, among bytes that do not say: in a
/// host program's data, or in files that were joined.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_EXTENTS_H
#define TANDEM_LIB_OBJECT_EXTENTS_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace tandem {

inline constexpr llvm::StringLiteral CompressedMagic = "CCOB";

/// Of a compressed offload bundle of this version.
inline unsigned compressedHeaderSize(unsigned Version) {
  return Version == 1 ? 20 : Version == 2 ? 24 : 32;
}

/// The size of the AMDGPU ELF file that starts \p Bytes, up to the end of its
/// section headers, which LLVM's tools write last. 0 if there is no such file.
uint64_t sizeOfCodeObject(llvm::StringRef Bytes);

/// The offset of the first code object or compressed bundle in \p Bytes.
std::optional<size_t> findEmbeddedCode(llvm::StringRef Bytes);

/// The size of the Zstandard frame that starts \p Bytes, unless it is cut off.
std::optional<uint64_t> sizeOfZstdFrame(llvm::StringRef Bytes);

/// The size of the zlib stream that starts \p Bytes and holds \p Unpacked.
std::optional<uint64_t> sizeOfZlibStream(llvm::StringRef Bytes,
                                         llvm::StringRef Unpacked);

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_EXTENTS_H

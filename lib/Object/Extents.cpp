//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// LLVM's decompressors do not tell how much they read. Sources: RFC 8878 for
/// Zstandard, and RFC 1950 for zlib.
//===----------------------------------------------------------------------===//

#include "Extents.h"
#include "Processors.h"
#include "llvm/Object/ELFTypes.h"
#include "llvm/Object/OffloadBundle.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace tandem;

uint64_t tandem::sizeOfCodeObject(StringRef Bytes) {
  if (!processorOfElf(Bytes))
    return 0;
  object::ELF64LE::Ehdr Header;
  memcpy(&Header, Bytes.data(), sizeof(Header));
  uint64_t Size = SaturatingMultiplyAdd<uint64_t>(
      Header.e_shnum, sizeof(object::ELF64LE::Shdr), Header.e_shoff);
  return Header.e_shnum && Size <= Bytes.size() ? Size : 0;
}

/// The magic alone also occurs in every program that reads bundles.
static bool startsCompressedBundle(StringRef Bytes) {
  if (!Bytes.starts_with(CompressedMagic))
    return false;
  auto Header = expectedToOptional(
      object::CompressedOffloadBundle::CompressedBundleHeader::tryParse(Bytes));
  if (!Header)
    return false;
  bool IsZstd = Header->CompressionFormat == compression::Format::Zstd;
  return Bytes.substr(compressedHeaderSize(Header->Version))
      .starts_with(IsZstd ? "\x28\xb5\x2f\xfd" : "\x78");
}

std::optional<size_t> tandem::findEmbeddedCode(StringRef Bytes) {
  for (size_t At = 0; (At = Bytes.find_first_of("\177C", At)) != Bytes.npos;
       ++At)
    if (sizeOfCodeObject(Bytes.substr(At)) ||
        startsCompressedBundle(Bytes.substr(At)))
      return At;
  return std::nullopt;
}

std::optional<uint64_t> tandem::sizeOfZstdFrame(StringRef Bytes) {
  constexpr unsigned MagicSize = 4, RepeatedByte = 1;
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(MagicSize);
  unsigned Flags = Data.getU8(At);
  bool HasChecksum = Flags & 4, IsOneSegment = Flags & 32;
  unsigned WindowBytes = !IsOneSegment;
  unsigned DictionaryBytes = (1 << (Flags & 3)) / 2;
  unsigned SizeBytes = Flags >> 6 ? 1 << (Flags >> 6) : IsOneSegment;
  Data.skip(At, WindowBytes + DictionaryBytes + SizeBytes);
  for (bool IsLast = false; At && !IsLast;) {
    uint32_t Block = Data.getU24(At);
    IsLast = Block & 1;
    Data.skip(At, (Block >> 1 & 3) == RepeatedByte ? 1 : Block >> 3);
  }
  Data.skip(At, HasChecksum ? 4 : 0);
  if (errorToBool(At.takeError()))
    return std::nullopt;
  return At.tell();
}

std::optional<uint64_t> tandem::sizeOfZlibStream(StringRef Bytes,
                                                 StringRef Unpacked) {
  // The stream ends with the Adler-32 checksum of what it holds.
  constexpr uint32_t Modulus = 65521;
  uint32_t Low = 1, High = 0;
  for (unsigned char Byte : Unpacked) {
    Low = (Low + Byte) % Modulus;
    High = (High + Low) % Modulus;
  }
  char Checksum[4];
  support::endian::write32be(Checksum, High << 16 | Low);
  size_t At = Bytes.find(StringRef(Checksum, sizeof(Checksum)));
  if (At == Bytes.npos)
    return std::nullopt;
  return At + sizeof(Checksum);
}

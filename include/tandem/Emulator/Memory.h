//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// What a wave sees of global memory and LDS.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EMULATOR_MEMORY_H
#define TANDEM_EMULATOR_MEMORY_H

#include "tandem/Emulator/Instruction.h"
#include "tandem/Emulator/Launch.h"

namespace tandem::emu {

/// Each buffer lies in the middle of its own window of the address space, so
/// that a stray index cannot reach another buffer.
inline constexpr unsigned WindowBits = 36;
enum Window : unsigned {
  KernargWindow = 1,
  PacketWindow = 2,
  FirstArgumentWindow = 16,
  ImageWindow = ImageBase >> WindowBits,
  FirstSpareWindow = 0x800,
  NumWindows = SharedBase >> WindowBits,
};
constexpr uint64_t windowAddress(unsigned Number) {
  return (uint64_t(2) * Number + 1) << (WindowBits - 1);
}
/// The most LDS that one group can have.
inline constexpr uint32_t MaxLdsBytes = 64 << 10;

/// Texels that image stores write are given addresses from here.
inline constexpr uint64_t TexelBase = uint64_t(1) << 60;

struct Access {
  WaveState &By;
  unsigned Lane = 0;
  /// The register of the instruction's destination that takes the first byte.
  unsigned FirstRegister = 0;
  bool IsScalar = false;
  bool IsAtomic = false;
  /// Atomics with the same nonzero key give one result in any order.
  uint8_t CommutesAs = 0;
};

class Memory {
public:
  virtual ~Memory() = default;

  /// These fail if the bytes are out of bounds. An LDS address is an offset
  /// from SharedBase, whose bounds the caller has checked.
  virtual bool read(uint64_t Address, void *To, unsigned Size,
                    const Access &A) = 0;
  virtual bool write(uint64_t Address, const void *From, unsigned Size,
                     const Access &A) = 0;
  /// Sets kernel arguments or the dispatch packet.
  virtual void preset(uint64_t Address, llvm::ArrayRef<uint8_t> Bytes) = 0;
  /// Says where a bad address lies, for a message.
  virtual std::string describe(uint64_t Address) const = 0;

  /// Whether a bad address is an index off some buffer, and no wild pointer.
  virtual bool isNearBuffer(uint64_t Address) const { return false; }

  virtual void beginGroup(uint32_t LdsBytes) = 0;
  /// All earlier accesses of the group come before all later ones.
  virtual void synchronize() {}
  /// The accesses up to the next call are those of one instruction's lanes.
  virtual void beginInstruction() {}
  /// The group's LDS, if reading it needs no bookkeeping; else empty.
  virtual llvm::ArrayRef<uint8_t> plainLds() const { return {}; }
  /// Whether image instructions run, with a hash of their operands in place of
  /// a real texel.
  virtual bool hasAbstractImages() const { return false; }
};

/// A well-mixed function of a seed and a value, the same on every host.
inline uint64_t mix(uint64_t Seed, uint64_t Value) {
  uint64_t X = (Seed ^ Seed >> 29) * 0x9e3779b97f4a7c15 + Value + 1;
  X = (X ^ X >> 30) * 0xbf58476d1ce4e5b9;
  X = (X ^ X >> 27) * 0x94d049bb133111eb;
  return X ^ X >> 31;
}

} // namespace tandem::emu

#endif // TANDEM_EMULATOR_MEMORY_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// VGPR banks and the operand cache. The cache is undocumented, and this is an
/// inferred mechanism that gives the measured costs.
///
/// Each of the four banks delivers one register per cycle, and keeps the last
/// one that it gave to each of the three source ports. A pair, or a one-pass
/// wave64 instruction, takes a second cycle if it needs more than four
/// uncached 32-lane operands, or two from a bank that could not fetch one
/// ahead because the instruction before used it. Any instruction does so with
/// three from one bank.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_OPERANDSUPPLY_H
#define TANDEM_MODEL_OPERANDSUPPLY_H

#include "tandem/Model/Timing.h"

namespace tandem {

inline constexpr unsigned NumSourcePorts = 3;

/// The VGPRs that one issue slot reads, by half and port.
struct VgprReads {
  static constexpr uint16_t None = 0xffff;

  enum ShapeTy : uint8_t {
    Single, ///< 32 lanes per cycle. Only half 0 is used.
    Pair,
    OnePass64, ///< 64 lanes per cycle. Only half 0 is used.
  };

  uint16_t Regs[2][NumSourcePorts] = {{None, None, None}, {None, None, None}};
  ShapeTy Shape = Single;

  VgprReads() = default;
  /// For a full-rate VALU instruction; slower ones have time to read.
  explicit VgprReads(const Inst &I);
  VgprReads(const Operation &Alone, ShapeTy Shape);
};

/// The state that a run of one wave leaves in the banks: free to copy.
class OperandSupply {
public:
  OperandSupply() { reset(); }
  void reset();

  /// The cycles that \p Reads would add to one pass: 0, 0.25 or 1.
  Cycles stall(const VgprReads &Reads) const;

  /// Performs the reads, and returns their stall.
  Cycles read(const VgprReads &Reads);

  /// A write drops the cached copy.
  void write(unsigned Vgpr) {
    for (uint16_t &Entry : Cached[Vgpr % NumVgprBanks])
      if (Entry == Vgpr)
        Entry = VgprReads::None;
  }

  bool isCached(unsigned Vgpr, unsigned Port) const {
    return Cached[Vgpr % NumVgprBanks][Port] == Vgpr;
  }

  /// The cycles that banks would add to any instruction, WMMA included.
  Cycles stall(const Inst &I, const Chip &C, unsigned WaveSize) const;

  /// Performs the reads and writes of any instruction, and returns its stall.
  Cycles step(const Inst &I, const Chip &C, unsigned WaveSize);

private:
  struct Fetch {
    Cycles Stall;
    uint8_t Banks;
  };
  Fetch fetch(const VgprReads &Reads) const;
  Cycles readWave64(const Operation &Op, bool IsDpp, const Chip &C);
  void write(const Operation &Op);

  uint16_t Cached[NumVgprBanks][NumSourcePorts];
  /// One bit for each bank that the last instruction fetched from.
  uint8_t BusyBanks;
};

/// Whether two of a WMMA's A, B and C start in one bank.
bool hasWmmaBankClash(const Inst &Wmma);

} // namespace tandem

#endif // TANDEM_MODEL_OPERANDSUPPLY_H

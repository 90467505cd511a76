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
#include "llvm/ADT/STLExtras.h"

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

/// Keeps, for each source port, the last \p Ways registers that it read from
/// each of \p Banks banks.
template <unsigned Banks, unsigned Ways> class OperandCache {
public:
  OperandCache() { std::fill_n(&Entries[0][0][0], sizeof(Entries) / 4, Empty); }

  bool contains(uint32_t Vgpr, unsigned Port) const {
    return llvm::is_contained(Entries[Vgpr % Banks][Port], Vgpr);
  }
  void read(uint32_t Vgpr, unsigned Port) {
    uint32_t *Recent = Entries[Vgpr % Banks][Port];
    uint32_t *Evicted = std::find(Recent, Recent + Ways - 1, Vgpr);
    std::move_backward(Recent, Evicted, Evicted + 1);
    *Recent = Vgpr;
  }
  /// A write drops the cached copies of its results.
  void write(const Operation &Op) {
    for (const Operand &Def : Op.Defs)
      for (unsigned Part = 0; Def.isVgpr() && Part != Def.Width; ++Part)
        for (auto &Recent : Entries[(Def.Value + Part) % Banks])
          std::replace(Recent, Recent + Ways, Def.Value + Part, Empty);
  }

private:
  static constexpr uint32_t Empty = ~0U;
  uint32_t Entries[Banks][NumSourcePorts][Ways];
};

/// For virtual VGPRs, whose banks are not known yet. A register usually
/// survives one other read through its port, which goes to another bank.
using UnbankedOperandCache = OperandCache<1, 2>;

/// The state of the banks and their cache, for one wave. Cheap to copy.
class OperandSupply {
public:
  void reset() { *this = {}; }

  /// The cycles that \p Reads would add to one pass: 0, 0.25 or 1.
  Cycles stall(const VgprReads &Reads) const;

  /// Performs the reads, and returns their stall.
  Cycles read(const VgprReads &Reads);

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

  OperandCache<NumVgprBanks, 1> Cache;
  /// One bit for each bank that the last instruction fetched from.
  uint8_t BusyBanks = 0;
};

/// Whether two of a WMMA's A, B and C start in one bank.
bool hasWmmaBankClash(const Inst &Wmma);

} // namespace tandem

#endif // TANDEM_MODEL_OPERANDSUPPLY_H

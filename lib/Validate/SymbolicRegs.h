//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The symbolic register file of one wave, within one block.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_SYMBOLICREGS_H
#define TANDEM_LIB_VALIDATE_SYMBOLICREGS_H

#include "TargetFacts.h"
#include <array>

namespace tandem::validate {

/// The old version's claims that a value is undefined are believed. The new
/// version's are not: its registers hold what the hardware would leave there.
enum class Version { Before, After };

using CellValues = std::array<ValueRef, NumCells>;

class SymbolicRegs {
public:
  /// Unless \p SplitHalves, the cells of high halves are not used.
  SymbolicRegs(TargetFacts &Target, ValueGraph &G, Version Side,
               bool SplitHalves)
      : Target(Target), G(G), Side(Side), SplitHalves(SplitHalves) {}

  void enterBlock(const CellValues &Entry);
  const CellValues &state() const { return Cells; }

  ValueRef read(Span S, unsigned Dword);
  void write(Span S, unsigned Dword, ValueRef V);
  /// Makes these cells undefined.
  void forget(const CellSet &Set);
  /// Appends EXEC.
  void readExec(llvm::SmallVectorImpl<ValueRef> &Out) const;

  /// To be called after a write to EXEC that turns no lane on.
  void lanesLeft();
  /// To be called after one that may. \p Rejoin marks the end of an `if`.
  void lanesJoined(bool Rejoin);

  /// The instruction that new nodes are credited to.
  ValueOrigin Here;

private:
  void writeVector(unsigned Cell, ValueRef V);

  TargetFacts &Target;
  ValueGraph &G;
  Version Side;
  bool SplitHalves;
  CellValues Cells;
  /// The VGPR cells written, and the first node made, since lanes last joined.
  std::bitset<FirstSgprCell> Written;
  unsigned RegionStart = 0;
  unsigned Joins = 0;
  /// The registers at each lanesLeft() of this block that is not yet undone.
  std::vector<CellValues> LeftBehind;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_SYMBOLICREGS_H

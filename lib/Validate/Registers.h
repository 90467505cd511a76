//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The symbolic register file of one wave, within one block.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_VALIDATE_REGISTERS_H
#define TANDEM_LIB_VALIDATE_REGISTERS_H

#include "Machine.h"
#include <array>

namespace tandem::validate {

/// The old version's claims that a value is undefined are believed. The new
/// version's are not: its registers hold what the hardware would leave there.
enum class Version { Before, After };

using State = std::array<Term, NumSlots>;

class Registers {
public:
  /// Unless \p SplitHalves, the slots of high halves are not used.
  Registers(Machine &Target, Graph &G, Version Side, bool SplitHalves)
      : Target(Target), G(G), Side(Side), SplitHalves(SplitHalves) {}

  void enterBlock(const State &Entry);
  const State &state() const { return Slots; }

  Term read(Span S, unsigned Dword);
  void write(Span S, unsigned Dword, Term V);
  /// Makes these slots undefined.
  void forget(const SlotSet &Set);
  /// Appends EXEC.
  void readExec(llvm::SmallVectorImpl<Term> &Out) const;

  /// To be called after a write to EXEC that turns no lane on.
  void lanesLeft();
  /// To be called after any other. \p Rejoin marks the end of an `if`.
  void lanesJoined(bool Rejoin);

  /// The instruction that new nodes are credited to.
  Origin Here;

private:
  void writeVector(unsigned Slot, Term V);

  Machine &Target;
  Graph &G;
  Version Side;
  bool SplitHalves;
  State Slots;
  /// The VGPR slots written, and the first node made, since lanes last joined.
  std::bitset<FirstSgprSlot> Written;
  unsigned RegionStart = 0;
  unsigned Joins = 0;
  /// What the lanes that left within this block still hold.
  std::vector<State> LeftBehind;
};

} // namespace tandem::validate

#endif // TANDEM_LIB_VALIDATE_REGISTERS_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// VGPR banks and the operand cache.
//===----------------------------------------------------------------------===//

#include "tandem/Model/OperandSupply.h"
#include "tandem/Model/Parameters.h"
#include <algorithm>

using namespace tandem;

static void collect(const Operation &Op, uint16_t (&Regs)[NumSourcePorts]) {
  size_t Ports = std::min<size_t>(Op.Srcs.size(), NumSourcePorts);
  for (size_t Port = 0; Port != Ports; ++Port)
    if (Op.Srcs[Port].isVgpr())
      Regs[Port] = Op.Srcs[Port].Value;
}

VgprReads::VgprReads(const Inst &I) : Shape(I.isPair() ? Pair : Single) {
  collect(I, Regs[0]);
  if (I.isPair())
    collect(I.Y, Regs[1]);
}

VgprReads::VgprReads(const Operation &Alone, ShapeTy Shape) : Shape(Shape) {
  collect(Alone, Regs[0]);
}

bool tandem::hasWmmaBankClash(const Inst &Wmma) {
  unsigned Seen = 0;
  for (const Operand &Src : llvm::ArrayRef(Wmma.Srcs).take_front(3)) {
    if (!Src.isVgpr())
      continue;
    unsigned Bank = 1u << Src.Value % NumVgprBanks;
    if (Seen & Bank)
      return true;
    Seen |= Bank;
  }
  return false;
}

static Cycles wmmaStall(const Inst &I, const Chip &C) {
  return hasWmmaBankClash(I)
             ? Cycles(timingOf(I, C, 32).Interval) / param::WmmaClashPeriod
             : 0;
}

static bool sourcesShareBank(const uint16_t (&Regs)[NumSourcePorts]) {
  return Regs[0] != VgprReads::None && Regs[1] != VgprReads::None &&
         Regs[0] != Regs[1] && (Regs[0] ^ Regs[1]) % NumVgprBanks == 0;
}

OperandSupply::Fetch OperandSupply::fetch(const VgprReads &Reads) const {
  bool IsPair = Reads.Shape == VgprReads::Pair;
  uint16_t Missed[2 * NumSourcePorts];
  unsigned NumMissed = 0;
  // The banks that deliver at least one, two and three registers.
  uint8_t Once = 0, Twice = 0, Thrice = 0;
  for (unsigned Half = 0; Half != (IsPair ? 2 : 1); ++Half)
    for (unsigned Port = 0; Port != NumSourcePorts; ++Port) {
      uint16_t Reg = Reads.Regs[Half][Port];
      if (Reg == VgprReads::None || Cache.contains(Reg, Port) ||
          std::count(Missed, Missed + NumMissed, Reg))
        continue;
      Missed[NumMissed++] = Reg;
      uint8_t Bank = 1u << Reg % NumVgprBanks;
      Thrice |= Twice & Bank;
      Twice |= Once & Bank;
      Once |= Bank;
    }

  bool Retries = Thrice;
  if (Reads.Shape != VgprReads::Single)
    Retries |= (Twice & BusyBanks) ||
               (IsPair ? NumMissed : 2 * NumMissed) > NumVgprBanks;
  if (Retries)
    return {param::BankRetry, Once};
  if (IsPair &&
      (sourcesShareBank(Reads.Regs[0]) || sourcesShareBank(Reads.Regs[1])))
    return {param::SameBankSources, Once};
  return {0, Once};
}

Cycles OperandSupply::stall(const VgprReads &Reads) const {
  return fetch(Reads).Stall;
}

Cycles OperandSupply::read(const VgprReads &Reads) {
  Fetch F = fetch(Reads);
  BusyBanks = F.Banks;
  for (const auto &Half : Reads.Regs)
    for (unsigned Port = 0; Port != NumSourcePorts; ++Port)
      if (Half[Port] != VgprReads::None)
        Cache.read(Half[Port], Port);
  return F.Stall;
}

Cycles OperandSupply::readWave64(const Operation &Op, bool IsDpp,
                                 const Chip &C) {
  if (isOnePass(Op, IsDpp, C))
    return read(VgprReads(Op, VgprReads::OnePass64));
  return 2 * read(VgprReads(Op, VgprReads::Single));
}

Cycles OperandSupply::stall(const Inst &I, const Chip &C,
                            unsigned WaveSize) const {
  if (I.Op->Class == OpClass::Valu && WaveSize != 64)
    return stall(VgprReads(I));
  return OperandSupply(*this).step(I, C, WaveSize);
}

Cycles OperandSupply::step(const Inst &I, const Chip &C, unsigned WaveSize) {
  Cycles Stall = 0;
  if (I.Op->isWmma()) {
    // A WMMA reads so many registers that it evicts the whole operand cache.
    reset();
    return wmmaStall(I, C);
  }
  if (I.Op->Class != OpClass::Valu) {
    if (I.Op->isValu())
      read(VgprReads(I));
  } else if (WaveSize != 64) {
    Stall = read(VgprReads(I));
  } else {
    Stall = readWave64(I, I.IsDpp, C);
    if (I.isPair())
      Stall += readWave64(I.Y, /*IsDpp=*/false, C);
  }
  Cache.write(I);
  Cache.write(I.Y);
  return Stall;
}

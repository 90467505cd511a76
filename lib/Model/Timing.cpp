//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Issue interval and latency by class.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Timing.h"
#include "tandem/Model/Parameters.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;
using namespace tandem;

StringRef tandem::describe(Unit U) {
  static constexpr StringLiteral Names[NumUnits] = {
      "none",          "VALU", "transcendental", "SALU",
      "scalar memory", "LDS",  "vector memory"};
  return Names[static_cast<unsigned>(U)];
}

static bool readsThreeVgprs(const Operation &Op) {
  const auto &S = Op.Srcs;
  return S.size() >= 3 && S[0].isVgpr() && S[1].isVgpr() && S[2].isVgpr() &&
         S[0] != S[1] && S[0] != S[2] && S[1] != S[2];
}

bool tandem::isOnePass(const Operation &Op, bool IsDpp, const Chip &C) {
  if (IsDpp)
    return false;
  switch (Op.Op->Role) {
  case OpRole::OnePass:
    return true;
  case OpRole::OnePassOnRdna35:
    return C.IsRdna35;
  case OpRole::OnePassMix:
    return !readsThreeVgprs(Op);
  default:
    return Op.Op->isWmma();
  }
}

static Timing ldsTiming(const Opcode &Op, AccessShape Access, bool IsCuMode) {
  using namespace param;
  unsigned Dwords = divideCeil(Op.AccessBytes, 4);
  unsigned Passes = Access.Passes ? Access.Passes : Dwords;
  unsigned Least = Op.Role == OpRole::LanePermute ? LdsPermuteInterval
                   : Op.Role == OpRole::Store     ? LdsStoreInterval
                   : Op.AccessBytes == 1          ? LdsByteLoadInterval
                                                  : LdsLoadInterval;
  Cycles Interval = std::max(Least, Passes * 4 * LdsBanks / LdsBytesPerCycle);
  return {IsCuMode ? Interval / LdsCuModeGain : Interval,
          LdsLatency + LdsLatencyPerDword * std::max(Passes, Dwords),
          Unit::Lds};
}

static Timing vectorMemoryTiming(const Opcode &Op, const Chip &C,
                                 AccessShape Access) {
  using namespace param;
  unsigned Rate = C.IsRdna35 ? L0BytesPerCycleRdna35 : L0BytesPerCycleRdna3;
  unsigned Bytes = std::max<unsigned>(Op.AccessBytes * 32, CacheLineBytes);
  unsigned ForBytes = divideNearest(Bytes, Rate);
  unsigned Interval =
      std::max<unsigned>(ForBytes, Access.Passes * L0LineInterval);
  return {Cycles(Interval), L0Latency + Access.MissCycles + Interval - ForBytes,
          Unit::VectorMemory};
}

static Timing wave32Timing(const Opcode &Op, const Chip &C, AccessShape Access,
                           bool IsCuMode) {
  using namespace param;
  if (Access.IsEmpty)
    return {1, 1, Op.Class == OpClass::Lds ? Unit::Lds : Unit::VectorMemory};
  switch (Op.Class) {
  case OpClass::Valu:
    return {ValuInterval, ValuLatency, Unit::Valu};
  case OpClass::Dot4:
    return {Dot4Interval, ValuLatency, Unit::Valu};
  case OpClass::Permlane:
    return {PermlaneInterval, ValuLatency, Unit::Valu};
  case OpClass::IntMul:
    return {IntMulInterval, IntMulLatency, Unit::Valu};
  case OpClass::Shift64:
    return {Shift64Interval, Shift64Latency, Unit::Valu};
  case OpClass::Trans:
    return {TransInterval, TransLatency, Unit::Trans};
  case OpClass::Fp64:
    return {Fp64Interval, Fp64Latency, Unit::Valu};
  case OpClass::Fp64Trans:
    return {Fp64Interval, Fp64TransLatency, Unit::Valu};
  case OpClass::Wmma:
    return {WmmaInterval, WmmaInterval + WmmaDrain, Unit::Valu};
  case OpClass::WmmaIu4:
    return {WmmaIu4Interval, WmmaIu4Interval + WmmaDrain, Unit::Valu};
  case OpClass::Salu:
  case OpClass::Branch:
    return {1, SaluLatency, Unit::Salu};
  case OpClass::SaluFloat:
    return {1, SaluFloatLatency, Unit::Salu};
  case OpClass::ScalarLoad:
    return {1, ScalarLoadLatency, Unit::ScalarMemory};
  case OpClass::Lds:
    return ldsTiming(Op, Access, IsCuMode);
  case OpClass::VectorMemory:
    return vectorMemoryTiming(Op, C, Access);
  case OpClass::Delay:
    return {0, 0, Unit::None};
  case OpClass::Barrier:
  case OpClass::Wait:
  case OpClass::Control:
  case OpClass::Export:
  case OpClass::Unknown:
    return {1, 1, Unit::None};
  }
  llvm_unreachable("unknown class");
}

Timing tandem::timingOf(const Inst &I, const Chip &C, unsigned WaveSize,
                        AccessShape Access, bool IsCuMode) {
  Timing T = wave32Timing(*I.Op, C, Access, IsCuMode);
  if (I.IsDpp)
    T.Latency += param::DppLatency;
  bool IsPerLane =
      I.Op->isValu() || T.Pipe == Unit::Lds || T.Pipe == Unit::VectorMemory;
  if (WaveSize != 64 || !IsPerLane)
    return T;

  T.Passes = isOnePass(I, I.IsDpp, C) ? 1 : 2;
  unsigned Issues = T.Passes;
  if (I.isPair())
    Issues += isOnePass(I.Y, /*IsDpp=*/false, C) ? 1 : 2;
  T.Latency += (Issues - 1) * T.Interval;
  T.Interval *= Issues;
  return T;
}

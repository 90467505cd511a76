//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Issue interval and latency by class.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Timing.h"
#include "tandem/Model/Parameters.h"
#include "llvm/Support/ErrorHandling.h"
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

static Timing ldsTiming(const Opcode &Op) {
  using namespace param;
  unsigned Dwords = (Op.AccessBytes + 3) / 4;
  unsigned Least = Op.Role == OpRole::LanePermute ? LdsPermuteInterval
                   : Op.Role == OpRole::Store     ? LdsStoreInterval
                                                  : LdsLoadInterval;
  return {std::max(Least, Dwords * 4 * 32 / LdsBytesPerCycle),
          LdsLatency + LdsLatencyPerDword * Dwords, Unit::Lds};
}

static Timing vectorMemoryTiming(const Opcode &Op, const Chip &C) {
  using namespace param;
  unsigned Rate = C.IsRdna35 ? L0BytesPerCycleRdna35 : L0BytesPerCycleRdna3;
  unsigned Bytes = std::max<unsigned>(Op.AccessBytes * 32, CacheLineBytes);
  return {(Bytes + Rate / 2) / Rate, L0Latency, Unit::VectorMemory};
}

static Timing wave32Timing(const Opcode &Op, const Chip &C) {
  using namespace param;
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
    return ldsTiming(Op);
  case OpClass::VectorMemory:
    return vectorMemoryTiming(Op, C);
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

Timing tandem::timingOf(const Inst &I, const Chip &C, unsigned WaveSize) {
  Timing T = wave32Timing(*I.Op, C);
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

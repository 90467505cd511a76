//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The timing engine. The fields of waits are those of the RDNA 3
/// ISA guide, section 16.5.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Scoreboard.h"
#include "tandem/Isa/Encoding.h"
#include "tandem/Model/Parameters.h"

using namespace llvm;
using namespace tandem;

StringRef tandem::describe(StallCause Cause) {
  static constexpr StringLiteral Names[] = {
      "none",      "dependence", "s_delay_alu", "memory",
      "unit busy", "branch",     "barrier"};
  return Names[static_cast<unsigned>(Cause)];
}

static bool isMemory(Unit U) { return U >= Unit::ScalarMemory; }

static unsigned field(unsigned Imm, unsigned Low, unsigned Bits) {
  return Imm >> Low & ((1u << Bits) - 1);
}

static Cycles wmmaChainGap(const Chip &C) {
  return C.IsRdna35 ? param::WmmaChainRdna35 : param::WmmaChainRdna3;
}

namespace {
/// The scoreboard entries of an operand: VGPRs first, then scalar registers.
struct Slots {
  unsigned Begin = 0, End = 0;

  explicit Slots(const Operand &Op) {
    if (Op.isVgpr()) {
      Begin = Op.Value;
      End = std::min(Begin + Op.Width, MaxVgprs);
    } else if (Op.isSgpr() && Op.Value != sreg::Null) {
      Begin = MaxVgprs + Op.Value;
      End = std::min<unsigned>(Begin + Op.Width, MaxVgprs + sreg::Count);
    }
  }
};
} // namespace

Cycles SharedUnits::admits(const Inst &I, const Timing &T) const {
  switch (T.Pipe) {
  case Unit::None:
    return 0;
  case Unit::Valu:
  case Unit::Trans:
    return std::max({FreeAt[Unit::Valu], FreeAt[T.Pipe], IssueFreeAt});
  case Unit::Salu:
    return I.Op->Class == OpClass::Branch ? IssueFreeAt : FreeAt[Unit::Salu];
  case Unit::ScalarMemory:
    return FreeAt[T.Pipe];
  default:
    return FreeAt[T.Pipe] - param::MemoryQueue;
  }
}

Cycles WaveState::readyAt(const Operand &Reg) const {
  Cycles Time = 0;
  for (Slots S(Reg); S.Begin < S.End; ++S.Begin)
    Time = std::max(Time, Ready[S.Begin]);
  return Time;
}

void WaveState::addArrivals(const Operation &Half, Unit Pipe,
                            Arrivals &A) const {
  bool IsWmma = Half.Op->isWmma();
  Cycles ToMemory = isMemory(Pipe) && Pipe != Unit::ScalarMemory
                        ? param::ValuToMemory - param::ValuLatency
                        : 0;
  for (size_t Port = 0; Port != Half.Srcs.size(); ++Port)
    for (Slots S(Half.Srcs[Port]); S.Begin < S.End; ++S.Begin) {
      Cycles Time = Ready[S.Begin];
      switch (WrittenBy[S.Begin]) {
      case Producer::Valu:
      case Producer::Trans:
        A.Valu = std::max(A.Valu, Time + ToMemory);
        break;
      case Producer::Wmma:
        // The accumulator goes straight back into the next WMMA.
        if (IsWmma && Port >= 2)
          Time += wmmaChainGap(*M.Target) - param::WmmaDrain;
        A.Other = std::max(A.Other, Time + ToMemory);
        break;
      case Producer::Salu:
        A.Other = std::max(A.Other, Time);
        break;
      case Producer::Memory:
        A.Memory = std::max(A.Memory, Time);
        break;
      }
    }

  // The compiler also waits before it overwrites the target of a load.
  if (M.Mode == Sync::Dependences && !isMemory(Pipe))
    for (const Operand &Def : Half.Defs)
      for (Slots S(Def); S.Begin < S.End; ++S.Begin)
        if (WrittenBy[S.Begin] == Producer::Memory)
          A.Memory = std::max(A.Memory, Ready[S.Begin]);
}

bool WaveState::readsRecentTrans(const Inst &I) const {
  for (const RecentTrans &Trans : Recent) {
    if (Trans.Vgpr >= MaxVgprs ||
        ValuDone.Count - Trans.ValuCount > param::TransUseWindow ||
        WrittenBy[Trans.Vgpr] != Producer::Trans)
      continue;
    for (const Operation *Half : {static_cast<const Operation *>(&I), &I.Y})
      for (const Operand &Src : Half->Srcs)
        if (Src.isVgpr() && Trans.Vgpr - Src.Value < Src.Width)
          return true;
  }
  return false;
}

WaveState::Readiness WaveState::ready(const Inst &I, const Timing &T) const {
  Readiness R{Next, NextCause, 0};
  if (T.Pipe == Unit::None)
    return R;
  auto WaitFor = [&R](Cycles Time, StallCause Cause) {
    if (Time > R.At)
      R = {Time, Cause, 0};
  };

  Arrivals A;
  addArrivals(I, T.Pipe, A);
  if (I.isPair())
    addArrivals(I.Y, T.Pipe, A);
  bool IsValu = I.Op->isValu();
  if ((T.Pipe != Unit::Salu && T.Pipe != Unit::ScalarMemory) ||
      I.Op->Role == OpRole::ExecJump)
    A.Other = std::max(A.Other, Ready[MaxVgprs + sreg::ExecLo]);
  if (I.Op->Class == OpClass::Branch)
    WaitFor(std::max(A.Valu, A.Other) + param::CompareToBranch -
                param::SaluLatency,
            StallCause::Branch);
  if (IsValu && M.Mode == Sync::Dependences && M.Target->HasTransUseHazard &&
      readsRecentTrans(I))
    A.Other = std::max(A.Other, AllValuDone);

  WaitFor(A.Memory, StallCause::Memory);
  WaitFor(A.Other, StallCause::Dependence);
  Cycles InPipeline = A.Valu - std::max(R.At, ValuReleased);
  WaitFor(A.Valu, StallCause::Dependence);
  if (IsValu && M.Mode == Sync::AsWritten) {
    InPipeline = std::min(InPipeline, Cycles(T.Latency) - T.Interval);
    Cycles Filled = T.Latency * (1 - 1.0 / param::WavesInPipeline);
    R.Unannounced = std::max(InPipeline - Filled, 0.0);
  }
  return R;
}

Cycles WaveState::start(const Inst &I, const Timing &T, const Readiness &R,
                        const SharedUnits &Units) {
  Cycles At = std::max(R.At, Units.admits(I, T));
  if (!I.Op->isValu())
    return At;
  Cycles Gap = Units.LastValuWasWmma && !I.Op->isWmma() ? param::WmmaExit : 0;
  return std::max(At, Units.FreeAt[Unit::Valu] + std::max(Gap, R.Unannounced));
}

void WaveState::holdUntil(Cycles Time, StallCause Cause) {
  if (Time > Next) {
    Next = Time;
    NextCause = Cause;
  }
}

void WaveState::define(const Inst &I, Cycles Time, Producer By) {
  for (const Operation *Half : {static_cast<const Operation *>(&I), &I.Y})
    for (const Operand &Def : Half->Defs)
      for (Slots S(Def); S.Begin < S.End; ++S.Begin) {
        Ready[S.Begin] = Time;
        WrittenBy[S.Begin] = By;
      }
  LastResult = std::max(LastResult, Time);
}

void WaveState::runValu(const Inst &I, const Timing &T, SharedUnits &Units,
                        Issued &Result) {
  bool IsTrans = T.Pipe == Unit::Trans, IsWmma = I.Op->isWmma();
  if (M.Mode == Sync::Dependences && M.Target->HasTransUseHazard &&
      readsRecentTrans(I))
    Recent[0] = Recent[1] = {};

  Cycles Held = IsTrans ? T.Passes : Result.Busy;
  Result.ValuBusy += Held;
  if (Units.LastValuWasWmma && !IsWmma)
    Result.ValuBusy += param::WmmaExit;
  Units.LastValuWasWmma = IsWmma;
  Units.IssueFreeAt = Result.At + 1;
  Units.FreeAt[T.Pipe] = Result.At + Result.Busy;
  Units.FreeAt[Unit::Valu] = ValuReleased = Result.At + Held;
  AllValuDone = std::max(AllValuDone, Result.Done);

  if (IsTrans) {
    TransDone.push(Result.Done);
    Recent[1] = Recent[0];
    Recent[0] = {I.Defs.empty() ? ~0u : I.Defs[0].Value, ValuDone.Count};
    define(I, Result.Done, Producer::Trans);
  } else if (IsWmma) {
    // An s_delay_alu on a WMMA ends when the next WMMA can read its result.
    ValuDone.push(ValuReleased + wmmaChainGap(*M.Target));
    define(I, Result.Done, Producer::Wmma);
  } else {
    ValuDone.push(Result.Done);
    define(I, Result.Done, Producer::Valu);
  }
}

void WaveState::runMemory(const Inst &I, const Timing &T, SharedUnits &Units,
                          Issued &Result) {
  Cycles Start = std::max(Result.At, Units.FreeAt[T.Pipe]);
  Units.FreeAt[T.Pipe] = Start + T.Interval;
  Result.Done = Start + T.Latency;
  if (T.Pipe != Unit::VectorMemory) {
    // Results return in order of issue.
    LdsAndScalar.push(std::max(Result.Done, LdsAndScalar.back(0)));
  } else if (I.Op->AccessBytes) {
    if (I.Defs.empty())
      StoresDone = std::max(StoresDone, Result.Done);
    else
      Loads.push(Result.Done = std::max(Result.Done, Loads.back(0)));
  }
  // The data pass through the ports of the register file, which the VALU then
  // has to do without.
  if (M.Mode == Sync::AsWritten && T.Pipe != Unit::ScalarMemory) {
    Result.ValuBusy =
        T.Passes * I.Op->AccessBytes * param::ValuCyclesPerDword / 4;
    Units.FreeAt[Unit::Valu] =
        std::max(Units.FreeAt[Unit::Valu], Result.At) + Result.ValuBusy;
  }
  define(I, Result.Done, Producer::Memory);
}

void WaveState::runScalar(const Inst &I, const Timing &T, SharedUnits &Units,
                          bool Taken, Issued &Result) {
  define(I, Result.Done, Producer::Salu);
  if (I.Op->Class != OpClass::Branch) {
    Units.FreeAt[Unit::Salu] = Result.At + T.Interval;
    SaluIssued = Result.At;
    return;
  }
  holdUntil(Result.At + (Taken ? param::BranchTaken : param::BranchNotTaken),
            StallCause::Branch);
  if (!Taken)
    return;
  Units.IssueFreeAt = Result.At + param::BranchRefetch;
  Result.ValuBusy = std::max(
      Units.IssueFreeAt - std::max(Result.At, Units.FreeAt[Unit::Valu]), 0.0);
}

Cycles WaveState::delayEnd(unsigned Id) const {
  if (DelayFields::waitsForValu(Id))
    return ValuDone.back(Id - DelayFields::ValuDep1);
  if (Id >= DelayFields::TransDep1 && Id < DelayFields::Reserved)
    return TransDone.back(Id - DelayFields::TransDep1);
  if (Id > DelayFields::Reserved && Id <= DelayFields::SaluCycle3)
    return SaluIssued + 1 + (Id - DelayFields::Reserved);
  return 0;
}

void WaveState::runDelay(unsigned Imm) {
  DelayFields Fields(Imm);
  holdUntil(delayEnd(Fields.First), StallCause::Delay);
  LaterDelayIn = Fields.Skip;
  LaterDelay = Fields.Second;
  if (!LaterDelayIn)
    holdUntil(delayEnd(LaterDelay), StallCause::Delay);
}

Cycles WaveState::waitEnd(const Inst &I) const {
  switch (I.Op->Role) {
  case OpRole::WaitCounters:
    return std::max(Loads.back(field(I.Imm, 10, 6)),
                    LdsAndScalar.back(field(I.Imm, 4, 6)));
  case OpRole::WaitLoads:
    return Loads.back(I.Imm);
  case OpRole::WaitLdsAndScalar:
    return LdsAndScalar.back(I.Imm);
  case OpRole::WaitStores:
    return I.Imm ? 0 : StoresDone;
  case OpRole::WaitAlu: {
    unsigned VaVdst = field(I.Imm, 12, 4), VaSdst = field(I.Imm, 9, 3);
    unsigned VaVcc = field(I.Imm, 1, 1), SaSdst = field(I.Imm, 0, 1);
    return std::max(VaVdst && VaSdst && VaVcc ? ValuDone.back(VaVdst)
                                              : AllValuDone,
                    SaSdst ? 0 : SaluIssued + param::SaluLatency);
  }
  case OpRole::WaitIdle:
    return LastResult;
  default:
    return 0;
  }
}

void WaveState::runControl(const Inst &I) {
  if (I.Op->Class == OpClass::Wait) {
    bool IsAlu = I.Op->Role == OpRole::WaitAlu;
    holdUntil(waitEnd(I), IsAlu ? StallCause::Dependence : StallCause::Memory);
    if (IsAlu && !field(I.Imm, 12, 4))
      Recent[0] = Recent[1] = {};
  } else if (I.Op->Class == OpClass::Barrier) {
    holdUntil(Next + param::BarrierLatency, StallCause::Barrier);
  } else if (I.Op->is(OpId::SetPriority)) {
    Priority = field(I.Imm, 0, 2);
  } else if (I.Op->Role == OpRole::Nop) {
    holdUntil(Next + field(I.Imm, 0, 7), StallCause::Delay);
  } else if (I.Op->Role == OpRole::Sleep) {
    holdUntil(Next + param::SleepUnit * field(I.Imm, 0, 7), StallCause::Delay);
  }
}

Issued WaveState::issue(const Inst &I, const Timing &T, const Readiness &R,
                        SharedUnits &Units, bool Taken) {
  Issued Result;
  Result.At = Result.Done = start(I, T, R, Units);
  // A delay takes no issue cycle. Its wait is charged to the next instruction.
  if (I.Op->Class == OpClass::Delay) {
    runDelay(I.Imm);
    return Result;
  }

  Result.Pipe = T.Pipe;
  Result.Passes = T.Passes;
  Result.Stall = Result.At - Unstalled;
  Result.Cause = Result.At > R.At ? StallCause::UnitBusy : R.Cause;
  Result.BankStall = Supply.step(I, *M.Target, M.WaveSize);
  Result.Busy = T.Pipe == Unit::None ? 0 : T.Interval + Result.BankStall;
  Result.ValuBusy = R.Unannounced;
  Result.Done = Result.At + T.Latency + Result.BankStall;
  Next = Unstalled = Result.At + 1;
  NextCause = StallCause::None;

  if (I.Op->isValu())
    runValu(I, T, Units, Result);
  else if (isMemory(T.Pipe))
    runMemory(I, T, Units, Result);
  else if (T.Pipe == Unit::Salu)
    runScalar(I, T, Units, Taken, Result);
  else
    runControl(I);

  Units.Busy[Unit::Valu] += Result.ValuBusy;
  if (T.Pipe != Unit::Valu)
    Units.Busy[T.Pipe] += Result.Busy;
  if (LaterDelayIn && !--LaterDelayIn)
    holdUntil(delayEnd(LaterDelay), StallCause::Delay);
  return Result;
}

Cycles Scoreboard::earliestIssue(const Inst &I) const {
  Timing T = timing(I);
  return WaveState::start(I, T, Wave.ready(I, T), Units);
}

Cycles Scoreboard::valuCycles(const Inst &I) const {
  if (!I.Op->isValu())
    return 0;
  Timing T = timing(I);
  if (T.Pipe == Unit::Trans)
    return T.Passes;
  const Machine &M = Wave.machine();
  return T.Interval + Wave.supply().stall(I, *M.Target, M.WaveSize);
}

Issued Scoreboard::issue(const Inst &I, bool Taken, AccessShape Access) {
  Timing T = timing(I, Access);
  return Wave.issue(I, T, Wave.ready(I, T), Units, Taken);
}

Cycles tandem::sharedCycles(Cycles Busy, Cycles Alone, unsigned Waves) {
  Waves = std::max(Waves, 1u);
  if (Busy <= 0)
    return Alone / Waves;
  // Waves alternate between the unit and being away from it. Erlang's loss
  // formula gives the chance that all are away, which leaves the unit idle.
  double Away = std::max(Alone - Busy, 0.0) / Busy, Idle = 1;
  for (unsigned Count = 1; Count <= Waves; ++Count)
    Idle = Away * Idle / (Count + Away * Idle);
  return Busy / (1 - Idle);
}

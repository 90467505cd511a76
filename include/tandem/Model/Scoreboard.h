//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The timing engine: an incremental scoreboard for one wave. The scheduler
/// and the kernel analysis step one of these; Simd.h interleaves several over
/// one set of units. Nothing here allocates.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_MODEL_SCOREBOARD_H
#define TANDEM_MODEL_SCOREBOARD_H

#include "tandem/Model/OperandSupply.h"
#include <algorithm>

namespace tandem {

/// Whether the code already has its waits and delays.
enum class Sync : uint8_t {
  /// Final code. A VALU stall that no s_delay_alu announced happens inside
  /// the pipeline, where it also holds up other waves.
  AsWritten,
  /// Dependences stand in for the waits and delays that the compiler adds
  /// later, the wait after a transcendental included. Any that are in the
  /// stream still count.
  Dependences,
};

struct Machine {
  const Chip *Target = nullptr;
  unsigned WaveSize = 32;
  Sync Mode = Sync::AsWritten;
  /// Each workgroup stays on one CU, with its half of the LDS.
  bool IsCuMode = false;
};

/// Why an instruction issued later than the cycle after the one before it.
enum class StallCause : uint8_t {
  None,
  Dependence,
  Delay, ///< s_delay_alu
  Memory,
  UnitBusy,
  Branch,
  Barrier,
};
llvm::StringRef describe(StallCause Cause);

/// What happened to one instruction.
struct Issued {
  Cycles At = 0;
  /// When its results are ready.
  Cycles Done = 0;
  /// How long the wave waited for it.
  Cycles Stall = 0;
  /// How long it holds its unit, and the VALU. The two differ for
  /// transcendentals, taken branches and stalls inside the pipeline.
  Cycles Busy = 0, ValuBusy = 0;
  /// The part of Busy that is due to VGPR banks.
  Cycles BankStall = 0;
  Unit Pipe = Unit::None;
  StallCause Cause = StallCause::None;
  uint8_t Passes = 1;
};

/// The units of one SIMD.
struct SharedUnits {
  UnitCycles FreeAt;
  /// Cycles of work so far.
  UnitCycles Busy;
  /// VALU instructions and branches pass one issue stage.
  Cycles IssueFreeAt = 0;
  bool LastValuWasWmma = false;

  /// When an instruction with timing \p T finds room.
  Cycles admits(const Inst &I, const Timing &T) const;
};

/// The state of one wave.
class WaveState {
public:
  explicit WaveState(const Machine &M) : M(M) {}

  struct Readiness {
    Cycles At;
    StallCause Cause;
    /// The part of the wait that no other wave can use.
    Cycles Unannounced;
  };

  /// When the wave could issue \p I if the units were free.
  Readiness ready(const Inst &I, const Timing &T) const;

  /// When \p I starts, once it has won its turn.
  static Cycles start(const Inst &I, const Timing &T, const Readiness &R,
                      const SharedUnits &Units);

  /// \p R is ready(I, T). \p Taken is for branches.
  Issued issue(const Inst &I, const Timing &T, const Readiness &R,
               SharedUnits &Units, bool Taken);

  /// Keeps the wave from issuing before \p Time.
  void holdUntil(Cycles Time, StallCause Cause);

  const Machine &machine() const { return M; }
  const OperandSupply &supply() const { return Supply; }
  OperandSupply &supply() { return Supply; }
  Cycles now() const { return Next; }
  /// From 0 to 3, as s_setprio left it.
  unsigned priority() const { return Priority; }
  Cycles readyAt(const Operand &Reg) const;
  /// When every result so far is ready.
  Cycles drained() const { return std::max(Next, LastResult); }

private:
  /// The times of the latest events of one kind.
  template <unsigned Size> struct History {
    Cycles Times[Size] = {};
    unsigned Count = 0;

    void push(Cycles Time) { Times[Count++ % Size] = Time; }
    /// Age 0 is the latest.
    Cycles back(unsigned Age) const {
      return Age < Size && Age < Count ? Times[(Count - 1 - Age) % Size] : 0;
    }
  };

  enum class Producer : uint8_t { Salu, Valu, Trans, Wmma, Memory };
  static constexpr unsigned NumRegs = MaxVgprs + sreg::Count;

  /// When the operands are ready, by where they come from.
  struct Arrivals {
    Cycles Valu = 0, Other = 0, Memory = 0;
  };
  void addArrivals(const Operation &Half, Unit Pipe, Arrivals &A) const;
  bool readsRecentTrans(const Inst &I) const;
  Cycles delayEnd(unsigned Id) const;
  Cycles waitEnd(const Inst &I) const;
  void runValu(const Inst &I, const Timing &T, SharedUnits &Units,
               Issued &Result);
  void runMemory(const Inst &I, const Timing &T, SharedUnits &Units,
                 Issued &Result);
  void runScalar(const Inst &I, const Timing &T, SharedUnits &Units, bool Taken,
                 Issued &Result);
  void runControl(const Inst &I);
  void runDelay(unsigned Imm);
  void define(const Inst &I, Cycles Time, Producer By);

  Machine M;
  Cycles Next = 0;
  StallCause NextCause = StallCause::None;
  /// When the wave would issue next if nothing held it up.
  Cycles Unstalled = 0;
  Cycles LastResult = 0;
  OperandSupply Supply;
  uint8_t Priority = 0;

  Cycles Ready[NumRegs] = {};
  Producer WrittenBy[NumRegs] = {};

  /// Results, for s_delay_alu and s_waitcnt_depctr.
  History<4> ValuDone, TransDone;
  Cycles AllValuDone = 0, SaluIssued = 0;
  /// When this wave's last VALU instruction let go of the VALU.
  Cycles ValuReleased = 0;
  /// The second half of the last s_delay_alu, and the instructions until it
  /// applies.
  uint8_t LaterDelay = 0, LaterDelayIn = 0;
  /// The last two transcendentals, for the wait on gfx110x.
  struct RecentTrans {
    uint32_t Vgpr = ~0u;
    unsigned ValuCount = 0;
  };
  RecentTrans Recent[2];

  /// Completions, by the counter that s_waitcnt names.
  History<64> Loads, LdsAndScalar;
  Cycles StoresDone = 0;
};

/// One wave alone on a SIMD. About 5 KiB, and trivially copyable.
class Scoreboard {
public:
  explicit Scoreboard(const Machine &M) : Wave(M) {}
  Scoreboard(const Chip &Target, unsigned WaveSize, Sync Mode)
      : Wave(Machine{&Target, WaveSize, Mode}) {}

  void reset() { *this = Scoreboard(Wave.machine()); }

  /// When \p I would issue if it came next.
  Cycles earliestIssue(const Inst &I) const;

  /// How long \p I would hold the VALU if it came next, operand supply
  /// included; 0 for other units.
  Cycles valuCycles(const Inst &I) const;

  /// \p Taken is for branches.
  Issued issue(const Inst &I, bool Taken = false, AccessShape Access = {});

  /// The first cycle at which the wave can issue again.
  Cycles now() const { return Wave.now(); }
  /// When every result so far is ready.
  Cycles drained() const { return Wave.drained(); }
  /// When a VALU instruction can read \p Reg.
  Cycles readyAt(const Operand &Reg) const { return Wave.readyAt(Reg); }
  /// The cycles of work that \p U has been given.
  Cycles busy(Unit U) const { return Units.Busy[U]; }
  const OperandSupply &supply() const { return Wave.supply(); }
  unsigned priority() const { return Wave.priority(); }

private:
  Timing timing(const Inst &I, AccessShape Access = {}) const {
    const Machine &M = Wave.machine();
    return timingOf(I, *M.Target, M.WaveSize, Access, M.IsCuMode);
  }

  WaveState Wave;
  SharedUnits Units;
};

/// SIMD cycles per wave when \p Waves waves share it, each keeping its busiest
/// unit for \p Busy cycles and taking \p Alone cycles with the SIMD to itself.
/// A queueing formula, so it is smooth where a simulation is not.
Cycles sharedCycles(Cycles Busy, Cycles Alone, unsigned Waves);

} // namespace tandem

#endif // TANDEM_MODEL_SCOREBOARD_H

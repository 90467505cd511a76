//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The state of one wave, and of the launch that it belongs to.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EMULATOR_WAVE_H
#define TANDEM_EMULATOR_WAVE_H

#include "tandem/Emulator/Memory.h"
#include "tandem/Emulator/Numerics.h"
#include "llvm/Support/MathExtras.h"
#include <functional>

namespace tandem::emu {

/// Watches 32-bit integer compares, and may change their results.
class CompareObserver {
public:
  virtual ~CompareObserver() = default;
  /// Whether work-item \p Item should see the two values as equal.
  virtual bool forcesEqual(uint32_t Item, uint32_t A, uint32_t B,
                           bool IsOrdered) = 0;
};

/// One launch: runs its workgroups in turn, and their waves in time slices.
class Dispatch {
public:
  Dispatch(BoundCode &Code, const DecodedFunction &Kernel,
           const LaunchShape &Shape, Memory &Mem)
      : Code(Code), Kernel(Kernel), Info(*Kernel.Kernel), Shape(Shape),
        Mem(Mem), Executed(Code.size()), Jumps(Code.size()) {}

  /// A Buffer argument gets the address of its window. A Value without bytes is
  /// not set, so that the memory can generate it.
  void run(llvm::ArrayRef<ArgumentValue> Arguments);
  /// Keeps the first fault.
  void fail(Fault::KindTy Kind, const llvm::Twine &Message);

  BoundCode &Code;
  const DecodedFunction &Kernel;
  const KernelInfo &Info;
  const LaunchShape Shape;
  Memory &Mem;

  LaunchLimits Limits;
  TraceSink *Sink = nullptr;
  AccessSink *Accesses = nullptr;
  OverReads *Tolerated = nullptr;
  CompareObserver *Observer = nullptr;
  /// What registers and scratch memory hold before they are written.
  uint32_t Uninitialized = 0;
  /// If set, it is called before each instruction, and may change registers.
  std::function<void(WaveState &)> BeforeStep;

  uint32_t LdsBytes = 0;
  /// The scratch memory of one work-item.
  uint32_t ScratchBytes = 0;
  Dim3 GroupId = {0, 0, 0};

  ExecutionCounts Counts;
  /// By BoundInst::Index: how often it ran, with a lane on if it needs one,
  /// and how often control then went elsewhere than to the next instruction.
  std::vector<uint64_t> Executed, Jumps;
  std::optional<Fault> Failure;
  /// The first barrier that a wave reached with a write to LDS in flight. It
  /// is no fault in itself, since a barrier need not be there to order memory.
  std::optional<Fault> UnfencedBarrier;

private:
  void checkShape();
  void setArguments(llvm::ArrayRef<ArgumentValue> Arguments);
  void setHiddenArgument(const KernelArgument &Argument);
  void setPacket();
  void startWave(WaveState &W, const Dim3 &Size, unsigned First);
  void setScalarRegisters(WaveState &W, unsigned Number, unsigned NumWaves);
  void runGroup();
  void runWaves(llvm::MutableArrayRef<WaveState> Waves);
  void failAtStepLimit(llvm::MutableArrayRef<WaveState> Waves,
                       uint64_t Stalled);

  uint32_t ItemsStarted = 0;
};

/// Loads in flight. Memory is read at once; this only checks the waits.
class LoadTracker {
public:
  void issue(const BoundInst &I);
  /// Retires all but the newest operations of each counter.
  void wait(unsigned VectorLeft, unsigned LdsLeft);
  /// A load that \p I should have waited for, or null.
  const BoundInst *conflict(const BoundInst &I) const {
    return IsIdle ? nullptr : findConflict(I);
  }
  /// An LDS instruction with no result that was not waited for, or null.
  const BoundInst *pendingLdsWrite() const;

private:
  const BoundInst *findConflict(const BoundInst &I) const;

  struct Queue {
    llvm::SmallVector<const BoundInst *, 16> Operations;
    RegisterSet Pending;
    void keepNewest(unsigned Count);
  };
  /// By the bit number of the Counter.
  std::array<Queue, 3> Queues;
  RegisterSet Pending;
  bool IsIdle = true;
};

class WaveState {
public:
  enum StateTy { Running, AtBarrier, Ended };

  explicit WaveState(Dispatch &Launch);

  /// Executes at most \p Steps instructions.
  void run(uint64_t Steps);
  void jump(uint64_t Address);
  Fault makeFault(Fault::KindTy Kind, const llvm::Twine &Message,
                  std::optional<unsigned> Lane = std::nullopt) const;
  /// Stops the launch.
  void fail(Fault::KindTy Kind, const llvm::Twine &Message,
            std::optional<unsigned> Lane = std::nullopt);

  uint32_t *vgpr(unsigned Reg) {
    assert(Reg < NumVgprs && "mayExecute checks the VGPRs that are named");
    return &Vgprs[Reg * Size];
  }
  uint64_t allLanes() const { return llvm::maskTrailingOnes<uint64_t>(Size); }
  uint64_t exec() const { return pair(sreg::ExecLo) & allLanes(); }
  uint32_t &scc() { return Sgprs[sreg::Scc]; }

  /// Reads a scalar register or a constant.
  uint64_t scalar(const Arg &A) const {
    return !A.isSgpr() ? A.Bits : A.Width == 1 ? Sgprs[A.Reg] : pair(A.Reg);
  }
  /// Writes to `null` are dropped.
  void setScalar(const Arg &A, uint64_t Value) {
    if (!A.isSgpr())
      return;
    Sgprs[A.Reg] = Value;
    if (A.Width > 1)
      Sgprs[A.Reg + 1] = Value >> 32;
  }
  /// Reads any operand of one or two registers, without modifiers.
  uint64_t lane(const Arg &A, unsigned Lane) {
    if (!A.isVgpr())
      return scalar(A);
    uint64_t High = A.Width > 1 ? vgpr(A.Reg + 1)[Lane] : 0;
    return High << 32 | vgpr(A.Reg)[Lane];
  }

  /// The fields of the MODE register. 16-bit and 64-bit floats share theirs.
  Rounding rounding(ArgType T) const {
    return Rounding(Mode >> (T == ArgType::F32 ? 0 : 2) & 3);
  }
  bool flushesInputs(ArgType T) const { return !(denormals(T) & 1); }
  bool flushesResults(ArgType T) const { return !(denormals(T) & 2); }
  bool clampsNanToZero() const { return Mode >> 8 & 1; }
  bool isIeee() const { return Mode >> 9 & 1; }
  bool saturatesHalves() const { return Mode >> 23 & 1; }

  Dispatch &Launch;
  const unsigned Size;
  const unsigned NumVgprs;
  StateTy State = Running;
  const BoundInst *Current = nullptr;
  const BoundInst *Next = nullptr;
  uint32_t Mode = 0;
  /// The wave's place in its group, and lane 0's number in the launch.
  unsigned Number = 0;
  uint32_t FirstItem = 0;
  std::array<uint32_t, sreg::Count> Sgprs;
  std::vector<uint32_t> Vgprs;
  /// All of lane 0's scratch memory, then lane 1's, and so on.
  std::vector<uint8_t> Scratch;
  LoadTracker Loads;
  TraceSink::Trace Trace;

private:
  uint64_t pair(unsigned Reg) const {
    return uint64_t(Sgprs[Reg + 1]) << 32 | Sgprs[Reg];
  }
  unsigned denormals(ArgType T) const {
    return Mode >> (T == ArgType::F32 ? 4 : 6);
  }
  bool mayExecute(const BoundInst &I);
};

/// Calls \p Visit with the number of each set bit.
template <class Fn> void forEachLane(uint64_t Mask, Fn Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(unsigned(llvm::countr_zero(Mask)));
}

} // namespace tandem::emu

#endif // TANDEM_EMULATOR_WAVE_H

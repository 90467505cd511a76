//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Runs one kernel of a code object on the CPU.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_EMULATOR_LAUNCH_H
#define TANDEM_EMULATOR_LAUNCH_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/PointerIntPair.h"

namespace tandem {

using Dim3 = std::array<uint32_t, 3>;

struct LaunchShape {
  /// In work-items. The last group of a dimension may be partial.
  Dim3 Grid = {1, 1, 1};
  Dim3 Group = {1, 1, 1};
  std::array<uint64_t, 3> Offset = {0, 0, 0};
  unsigned Dimensions = 1;
  /// LDS after the kernel's own, as for HIP's `extern __shared__`.
  uint32_t DynamicLdsBytes = 0;
};

struct ArgumentValue {
  enum KindTy { Value, Buffer, Local };

  KindTy Kind = Value;
  /// The value, or the buffer's contents, which a launch updates.
  std::vector<uint8_t> Bytes;
  uint32_t LocalBytes = 0;
};

/// What all waves of a launch executed.
struct ExecutionCounts {
  uint64_t Waves = 0;
  uint64_t Instructions = 0;
  /// A pair takes one slot.
  uint64_t ValuSlots = 0;
  uint64_t Pairs = 0;

  ExecutionCounts &operator+=(const ExecutionCounts &Other) {
    Waves += Other.Waves;
    Instructions += Other.Instructions;
    ValuSlots += Other.ValuSlots;
    Pairs += Other.Pairs;
    return *this;
  }
};

/// Receives the instructions that a launch executes, a workgroup at a time.
class TraceSink {
public:
  /// The flag marks a wave64 with no lane on in one of its halves.
  using Executed = llvm::PointerIntPair<const DecodedInst *, 1, bool>;
  using Trace = std::vector<Executed>;

  virtual ~TraceSink() = default;
  /// One trace for each wave, to keep. \p LdsBytes includes dynamic LDS.
  virtual void addGroup(llvm::MutableArrayRef<Trace> Waves,
                        uint32_t LdsBytes) = 0;
  virtual void endLaunch() = 0;
  /// The traces of one group outgrew the memory limit, and no more follow.
  virtual void abandon() = 0;
};

/// Where up to 32 lanes read or write at once.
struct MemoryRequest {
  bool IsLds = false;
  /// At each address.
  unsigned Bytes = 0;
  uint32_t Active = 0;
  std::array<uint64_t, 32> Addresses = {};
};

/// Receives the addresses of each LDS and vector memory instruction.
class AccessSink {
public:
  virtual ~AccessSink() = default;
  /// \p LdsBytes includes dynamic LDS.
  virtual void beginGroup(unsigned Waves, uint32_t LdsBytes) = 0;
  /// What 32 lanes of the current group's wave number \p Wave ask for. An
  /// instruction with two addresses, for one, makes several requests.
  virtual void addAccess(unsigned Wave, const DecodedInst &I, bool Writes,
                         llvm::ArrayRef<MemoryRequest> Requests) = 0;
};

/// The reads that ran off a buffer, LDS or scratch memory, and gave zeros.
struct OverReads {
  /// One for each lane.
  uint64_t Count = 0;
  /// The message of the fault that the first would have been.
  std::string First;
};

/// What follows a launch. Each may be null.
struct LaunchObservers {
  TraceSink *Trace = nullptr;
  AccessSink *Accesses = nullptr;
  /// If set, an over-read is recorded here and is no fault.
  OverReads *Tolerated = nullptr;
};

/// Why a launch stopped early.
class Fault : public llvm::ErrorInfo<Fault> {
public:
  enum KindTy {
    Unsupported,
    BadLaunch,
    OutOfBounds,
    MissingWait,
    BadRegister,
    BadJump,
    Trap,
    Deadlock,
    StepLimit,
    MemoryLimit,
    Race,
    AtomicOrder,
  };
  static char ID;

  Fault(KindTy Kind, std::string Message)
      : Kind(Kind), Message(std::move(Message)) {}
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;
  /// "out-of-bounds", "race" and so on.
  llvm::StringRef kindName() const;

  KindTy Kind;
  /// Names the instruction, its address, and the work-item where known.
  std::string Message;
  /// The instruction's address in the code object.
  uint64_t Address = 0;
};

struct LaunchLimits {
  /// Wave instructions, over all waves.
  uint64_t Steps = 1'000'000'000;
  /// Buffers, scratch memory and traces.
  uint64_t MemoryBytes = uint64_t(2) << 30;
};

/// \p Arguments has one entry for each argument that is not hidden. Fails with
/// a Fault.
llvm::Expected<ExecutionCounts> launchKernel(
    const CodeObject &Object, const DecodedFunction &Kernel,
    const LaunchShape &Shape, llvm::MutableArrayRef<ArgumentValue> Arguments,
    const LaunchLimits &Limits = {}, const LaunchObservers &Observers = {});

} // namespace tandem

#endif // TANDEM_EMULATOR_LAUNCH_H

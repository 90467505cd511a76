//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Sets up a launch as the runtime and the hardware would, and runs its groups.
//===----------------------------------------------------------------------===//

#include "tandem/Emulator/Wave.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace tandem;
using namespace tandem::emu;

/// The stack of a kernel with recursion, indirect calls or dynamic allocas.
static constexpr uint32_t DynamicStackBytes = 16 << 10;
static constexpr uint32_t MaxScratchBytes = 256 << 10;
static constexpr uint32_t MaxKernargBytes = 1 << 20;
/// A wave that spins on a flag must let the wave that sets it run.
static constexpr uint64_t TimeSlice = 1 << 14;

static uint64_t volume(const Dim3 &Size) {
  return SaturatingMultiply<uint64_t>(uint64_t(Size[0]) * Size[1], Size[2]);
}

static void presetNumber(Memory &Mem, uint64_t Address, uint64_t Value,
                         unsigned Size) {
  Mem.preset(Address, {reinterpret_cast<const uint8_t *>(&Value),
                       std::min<size_t>(Size, sizeof(Value))});
}

void Dispatch::fail(Fault::KindTy Kind, const Twine &Message) {
  if (!Failure)
    Failure.emplace(Kind, Message.str());
}

void Dispatch::checkShape() {
  if (volume(Shape.Grid) == 0 || volume(Shape.Group) == 0)
    return fail(Fault::BadLaunch, "the grid or the group is empty");
  const auto &Required = Info.RequiredWorkgroupSize;
  if (Required && *Required != Shape.Group)
    return fail(Fault::BadLaunch,
                formatv("the kernel requires groups of {0},{1},{2}",
                        (*Required)[0], (*Required)[1], (*Required)[2]));
  unsigned Most = std::min(Info.MaxWorkgroupSize, 1024u);
  if (volume(Shape.Group) > Most)
    return fail(Fault::BadLaunch, "the kernel allows at most " + Twine(Most) +
                                      " work-items in a group");
  if (volume(Shape.Grid) / Kernel.WaveSize > Limits.Steps)
    return fail(Fault::StepLimit, "the grid has more waves than the limit of " +
                                      Twine(Limits.Steps) + " steps");
  if (Info.KernargBytes > MaxKernargBytes)
    return fail(Fault::MemoryLimit, "more than 1 MiB of kernel arguments");
  if (Info.ScratchBytes > MaxScratchBytes)
    return fail(Fault::MemoryLimit,
                "more than 256 KiB of scratch memory for each work-item");
  ScratchBytes = alignTo(Info.ScratchBytes, 4) +
                 (Info.UsesDynamicStack ? DynamicStackBytes : 0);
  if (ScratchBytes * volume(Shape.Group) > Limits.MemoryBytes)
    fail(Fault::MemoryLimit, "scratch memory exceeds the memory limit");
}

void Dispatch::setHiddenArgument(const KernelArgument &Argument) {
  StringRef Kind = Argument.ValueKind;
  unsigned Axis = Kind.consume_back("_z") ? 2 : Kind.consume_back("_y") ? 1 : 0;
  Kind.consume_back("_x");
  // Services of the runtime, such as printf and the heap, get null pointers.
  uint64_t Value =
      StringSwitch<uint64_t>(Kind)
          .Case("hidden_block_count", Shape.Grid[Axis] / Shape.Group[Axis])
          .Case("hidden_group_size", Shape.Group[Axis])
          .Case("hidden_remainder", Shape.Grid[Axis] % Shape.Group[Axis])
          .Case("hidden_global_offset", Shape.Offset[Axis])
          .Case("hidden_grid_dims", Shape.Dimensions)
          .Case("hidden_dynamic_lds_size", LdsBytes - Info.LdsBytes)
          .Case("hidden_shared_base", SharedBase >> 32)
          .Case("hidden_private_base", PrivateBase >> 32)
          .Default(0);
  presetNumber(Mem, windowAddress(KernargWindow) + Argument.Offset, Value,
               Argument.Size);
}

void Dispatch::setArguments(ArrayRef<ArgumentValue> Arguments) {
  uint64_t Lds = uint64_t(Info.LdsBytes) + Shape.DynamicLdsBytes;
  unsigned Number = 0;
  uint64_t End = 0;
  for (const ArgumentValue &Value : Arguments) {
    // Without metadata, the arguments follow each other, aligned by size.
    KernelArgument Declared;
    if (Number < Info.Arguments.size()) {
      Declared = Info.Arguments[Number];
    } else {
      Declared.Size = Value.Kind == ArgumentValue::Buffer  ? 8
                      : Value.Kind == ArgumentValue::Local ? 4
                                                           : Value.Bytes.size();
      Declared.Offset =
          alignTo(End, PowerOf2Ceil(std::clamp(Declared.Size, 1u, 16u)));
    }
    End = uint64_t(Declared.Offset) + Declared.Size;
    if (End > MaxKernargBytes || FirstArgumentWindow + Number >= ImageWindow)
      return fail(Fault::MemoryLimit, "too many kernel arguments");
    uint64_t Address = windowAddress(KernargWindow) + Declared.Offset;
    if (Value.Kind == ArgumentValue::Value) {
      Mem.preset(Address, Value.Bytes);
    } else if (Value.Kind == ArgumentValue::Buffer) {
      presetNumber(Mem, Address, windowAddress(FirstArgumentWindow + Number),
                   Declared.Size);
    } else {
      Lds = alignTo(Lds, std::max(Declared.PointeeAlign, 16u));
      presetNumber(Mem, Address, Lds, Declared.Size);
      Lds += Value.LocalBytes;
    }
    ++Number;
  }
  if (Lds > MaxLdsBytes)
    return fail(Fault::BadLaunch, "the launch needs " + Twine(Lds) +
                                      " bytes of LDS, and a group has " +
                                      Twine(MaxLdsBytes));
  LdsBytes = Lds;
  for (const KernelArgument &Argument : Info.Arguments)
    if (Argument.isHidden() && Argument.Offset < MaxKernargBytes)
      setHiddenArgument(Argument);
}

/// The fields of hsa_kernel_dispatch_packet_t that kernels read.
void Dispatch::setPacket() {
  const uint64_t Packet = windowAddress(PacketWindow);
  Mem.preset(Packet, std::array<uint8_t, 64>{});
  presetNumber(Mem, Packet + 2, Shape.Dimensions, 2);
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    presetNumber(Mem, Packet + 4 + 2 * Axis, Shape.Group[Axis], 2);
    presetNumber(Mem, Packet + 12 + 4 * Axis, Shape.Grid[Axis], 4);
  }
  presetNumber(Mem, Packet + 24, ScratchBytes, 4);
  presetNumber(Mem, Packet + 28, LdsBytes, 4);
  presetNumber(Mem, Packet + 32, ImageBase + Info.DescriptorAddress, 8);
  presetNumber(Mem, Packet + 40, windowAddress(KernargWindow), 8);
}

void Dispatch::setScalarRegisters(WaveState &W, unsigned Number,
                                  unsigned NumWaves) {
  unsigned Reg = 0;
  auto Push = [&](bool IsEnabled, unsigned Width, uint64_t Value) {
    for (; IsEnabled && Width; --Width, Value >>= 32)
      W.Sgprs[Reg++] = Value;
  };
  unsigned User = Info.CodeProperties;
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, 4, 0);
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, 2,
       windowAddress(PacketWindow));
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, 2, 0);
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, 2,
       windowAddress(KernargWindow));
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, 2, 0);
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, 2, 0);
  Push(User & KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, 1,
       ScratchBytes);

  uint32_t System = Info.Rsrc2;
  Reg = AMDHSA_BITS_GET(System, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  Push(System & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, 1, GroupId[0]);
  Push(System & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, 1, GroupId[1]);
  Push(System & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, 1, GroupId[2]);
  Push(System & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO, 1,
       uint32_t(Number == 0) << 31 | Number << 20 | NumWaves);
}

/// Starts the wave whose lane 0 is work-item \p First of a group of \p Size.
void Dispatch::startWave(WaveState &W, const Dim3 &Size, unsigned First) {
  unsigned NumLanes = std::min<unsigned>(W.Size, volume(Size) - First);
  unsigned LastAxis =
      AMDHSA_BITS_GET(Info.Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  for (unsigned Lane = 0; Lane < NumLanes; ++Lane) {
    unsigned Item = First + Lane, Row = Item / Size[0];
    W.vgpr(0)[Lane] = Item % Size[0] |
                      (LastAxis > 0 ? Row % Size[1] << 10 : 0) |
                      (LastAxis > 1 ? Row / Size[1] << 20 : 0);
  }
  W.Number = First / W.Size;
  W.FirstItem = ItemsStarted + First;
  setScalarRegisters(W, W.Number, divideCeil(volume(Size), W.Size));
  W.setScalar(Arg::sgpr(sreg::ExecLo, 2), maskTrailingOnes<uint64_t>(NumLanes));
  auto IsSet = [this](uint32_t Bit) { return uint32_t(!!(Info.Rsrc1 & Bit)); };
  W.Mode = (Info.Rsrc1 >> COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xff) |
           IsSet(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP) << 8 |
           IsSet(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE) << 9 |
           IsSet(COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL) << 23;
  W.Current = W.Next = Code.code(Kernel).data();
  ++Counts.Waves;
}

/// \p Stalled is the number of steps since the last barrier opened.
void Dispatch::failAtStepLimit(MutableArrayRef<WaveState> Waves,
                               uint64_t Stalled) {
  auto Find = [&](WaveState::StateTy State) {
    return find_if(Waves, [=](const WaveState &W) { return W.State == State; });
  };
  WaveState *Busy = Find(WaveState::Running),
            *Waiting = Find(WaveState::AtBarrier);
  if (Waiting != Waves.end() && Stalled > Limits.Steps / 2)
    Waiting->fail(Fault::Deadlock,
                  "barrier deadlock: wave " + Twine(Busy->Number) +
                      " has not arrived after " + Twine(Stalled) + " steps");
  else
    Busy->fail(Fault::StepLimit,
               "step limit of " + Twine(Limits.Steps) + " reached");
}

void Dispatch::runWaves(MutableArrayRef<WaveState> Waves) {
  const uint64_t GroupStart = Counts.Instructions;
  uint64_t LastBarrier = GroupStart;
  auto AnyIs = [&](WaveState::StateTy State) {
    return any_of(Waves, [=](const WaveState &W) { return W.State == State; });
  };
  while (!Failure) {
    if (!AnyIs(WaveState::Running)) {
      // As in the hardware, waves that have ended do not hold a barrier up.
      if (!AnyIs(WaveState::AtBarrier))
        return;
      for (WaveState &W : Waves)
        if (W.State == WaveState::AtBarrier)
          W.State = WaveState::Running;
      Mem.synchronize();
      LastBarrier = Counts.Instructions;
    }
    if (Counts.Instructions >= Limits.Steps)
      return failAtStepLimit(Waves, Counts.Instructions - LastBarrier);
    for (WaveState &W : Waves)
      if (!Failure)
        W.run(std::min(TimeSlice, Limits.Steps - Counts.Instructions));
    // A trace that outgrows the limit is given up, and the launch goes on.
    if (Sink && (Counts.Instructions - GroupStart) * sizeof(void *) >
                    Limits.MemoryBytes / 4) {
      Sink->abandon();
      Sink = nullptr;
    }
  }
}

void Dispatch::runGroup() {
  Dim3 Size;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Size[Axis] = std::min(Shape.Group[Axis],
                          Shape.Grid[Axis] - GroupId[Axis] * Shape.Group[Axis]);
  std::vector<WaveState> Waves;
  Waves.reserve(divideCeil(volume(Size), Kernel.WaveSize));
  for (unsigned First = 0; First < volume(Size); First += Kernel.WaveSize)
    startWave(Waves.emplace_back(*this), Size, First);
  ItemsStarted += volume(Size);
  Mem.beginGroup(LdsBytes);
  if (Accesses)
    Accesses->beginGroup(Waves.size(), LdsBytes);
  runWaves(Waves);
  if (!Sink || Failure)
    return;
  std::vector<TraceSink::Trace> Traces;
  for (WaveState &W : Waves)
    Traces.push_back(std::move(W.Trace));
  Sink->addGroup(Traces, LdsBytes);
}

void Dispatch::run(ArrayRef<ArgumentValue> Arguments) {
  checkShape();
  if (!Failure)
    setArguments(Arguments);
  if (Failure)
    return;
  setPacket();
  Dim3 Groups;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Groups[Axis] = divideCeil(Shape.Grid[Axis], Shape.Group[Axis]);
  for (uint64_t Number = 0; Number < volume(Groups) && !Failure; ++Number) {
    uint64_t Row = Number / Groups[0];
    GroupId = {uint32_t(Number % Groups[0]), uint32_t(Row % Groups[1]),
               uint32_t(Row / Groups[1])};
    runGroup();
  }
  if (Sink && !Failure)
    Sink->endLaunch();
}

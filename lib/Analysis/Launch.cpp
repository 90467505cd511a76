//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The state in which a wave starts, as LLVM's AMDGPUUsage describes it.
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace tandem;

static constexpr unsigned UsualWorkgroupSize = 256;
/// Without a grid, the launch has this many work-items, in a row or a square.
static constexpr unsigned UsualGridSide = 1024;
static constexpr unsigned UsualGridSize = UsualGridSide * UsualGridSide;

static constexpr uint64_t ArgumentsAddress = uint64_t(1) << BufferBits;
static constexpr uint64_t PacketAddress = uint64_t(2) << BufferBits;
static constexpr uint64_t FirstBuffer = 3;

static Extent groupShape(const DecodedFunction &F, const CostOptions &Options) {
  if (Options.Group)
    return *Options.Group;
  unsigned Size = Options.WorkgroupSize;
  if (!F.Kernel)
    return {Size ? Size : UsualWorkgroupSize, 1, 1};
  if (const auto &Required = F.Kernel->RequiredWorkgroupSize) {
    double Items = double((*Required)[0]) * (*Required)[1] * (*Required)[2];
    if (Items >= 1 && Items <= 1024 && (!Size || Size == Items))
      return *Required;
  }
  if (!Size)
    Size = std::clamp(F.Kernel->MaxWorkgroupSize, 1u, UsualWorkgroupSize);
  // A kernel that reads the y of its work-items gets a group near to a square.
  bool ReadsY = F.Kernel->Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID;
  bool IsFlat = Options.Grid && (*Options.Grid)[1] == 1;
  unsigned Rows = 1;
  while (ReadsY && !IsFlat && Size % (2 * Rows) == 0 && 4 * Rows * Rows <= Size)
    Rows *= 2;
  return {Size / Rows, Rows, 1};
}

static Extent usualGrid(const DecodedFunction &F) {
  if (F.Kernel &&
      F.Kernel->Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y)
    return {UsualGridSide, UsualGridSide, 1};
  return {UsualGridSize, 1, 1};
}

AssumedLaunch::AssumedLaunch(const CodeObject &Object, const DecodedFunction &F,
                             const CostOptions &Options, unsigned WaveSize,
                             unsigned Vgprs)
    : F(F),
      Device(Options.Device ? *Options.Device : defaultCard(*Object.Target)),
      Group(groupShape(F, Options)), HasGrid(Options.Grid) {
  Extent Grid = Options.Grid.value_or(usualGrid(F));
  for (unsigned Axis = 0; Axis != 3; ++Axis) {
    assert(Group[Axis] && Grid[Axis] && "an empty launch");
    Groups[Axis] = divideCeil(Grid[Axis], Group[Axis]);
    // The fields of an HSA kernel dispatch packet.
    store(PacketAddress + 4 + 2 * Axis, Group[Axis], 2, Basis::Exact);
    store(PacketAddress + 12 + 4 * Axis, Grid[Axis], 4,
          HasGrid ? Basis::Exact : Basis::Guessed);
  }
  unsigned Lds =
      F.Kernel ? SaturatingAdd(F.Kernel->LdsBytes, Options.DynamicLdsBytes) : 0;
  Resident = occupancyOf(*Object.Target, {WaveSize, Vgprs, Lds, groupSize(),
                                          !F.Kernel || F.Kernel->IsWgpMode});
  if (F.Kernel)
    setArguments(Options);
}

void AssumedLaunch::store(uint64_t Address, uint64_t Bits, unsigned Bytes,
                          Basis From) {
  for (unsigned Byte = 0; Byte != std::min(Bytes, 8u); ++Byte, ++Address) {
    Scalar &Dword = Memory.try_emplace(alignDown(Address, 4), Scalar::exact(0))
                        .first->second;
    Dword = Scalar::of(Dword.Bits | uint32_t(Bits >> 8 * Byte & 0xff)
                                        << Address % 4 * 8,
                       std::max(From, Dword.From));
  }
}

/// Two dwords of a structure may be a pointer. Each dword gets another value,
/// so that no two such pointers are near each other.
void AssumedLaunch::guess(uint32_t Offset, uint32_t Bytes) {
  constexpr uint32_t MaxArgumentBytes = 4096;
  HasGuesses = true;
  if (Bytes <= 8)
    return store(ArgumentsAddress + Offset, GuessedArgument, Bytes,
                 Basis::Guessed);
  for (uint32_t At = 0; At < std::min(Bytes, MaxArgumentBytes); At += 4)
    store(ArgumentsAddress + Offset + At, GuessedArgument + 128 * (Offset + At),
          std::min(Bytes - At, 4u), Basis::Guessed);
}

void AssumedLaunch::setHiddenArgument(const KernelArgument &Argument,
                                      unsigned DynamicLds) {
  StringRef Kind = Argument.ValueKind;
  unsigned Axis = Kind.ends_with("_y") ? 1 : Kind.ends_with("_z") ? 2 : 0;
  auto Set = [&](uint64_t Value, Basis From = Basis::Exact) {
    store(ArgumentsAddress + Argument.Offset, Value, Argument.Size, From);
  };
  if (Kind.starts_with("hidden_block_count"))
    Set(Groups[Axis], HasGrid ? Basis::Exact : Basis::Guessed);
  else if (Kind.starts_with("hidden_group_size"))
    Set(Group[Axis]);
  else if (Kind.starts_with("hidden_remainder") ||
           Kind.starts_with("hidden_global_offset"))
    Set(0);
  else if (Kind == "hidden_grid_dims")
    Set(Groups[2] > 1 ? 3 : Groups[1] > 1 ? 2 : 1);
  else if (Kind == "hidden_dynamic_lds_size")
    Set(DynamicLds);
}

static uint64_t bitsOf(StatedArgument Value, const KernelArgument &Argument) {
  bool IsReal = Value.Real || Argument.TypeName == "float" ||
                Argument.TypeName == "double";
  if (!IsReal)
    return Value.Integer;
  double Real = Value.Real.value_or(Value.Integer);
  return Argument.Size == 8 ? bit_cast<uint64_t>(Real)
                            : bit_cast<uint32_t>(float(Real));
}

void AssumedLaunch::setArguments(const CostOptions &Options) {
  if (F.Kernel->Arguments.empty() && F.Kernel->KernargBytes)
    guess(0, F.Kernel->KernargBytes);
  for (auto [Index, Argument] : enumerate(F.Kernel->Arguments)) {
    uint64_t Address = ArgumentsAddress + Argument.Offset;
    auto Stated = Options.Arguments.find(Index);
    if (Argument.isHidden())
      setHiddenArgument(Argument, Options.DynamicLdsBytes);
    else if (Argument.ValueKind == "dynamic_shared_pointer")
      store(Address, F.Kernel->LdsBytes, Argument.Size, Basis::Exact);
    else if (Argument.ValueKind != "by_value")
      // In the middle of its range, as offsets can be negative.
      store(Address, (2 * (FirstBuffer + Index) + 1) << (BufferBits - 1),
            Argument.Size, Basis::Exact);
    else if (Stated != Options.Arguments.end() && Argument.Size <= 8)
      store(Address, bitsOf(Stated->second, Argument), Argument.Size,
            Basis::Exact);
    else
      guess(Argument.Offset, Argument.Size);
  }
}

void AssumedLaunch::initialize(WaveValues &Values, Extent GroupId,
                               unsigned Wave) const {
  assert(F.Kernel && "a device function starts with unknown registers");
  unsigned Next = 0;
  auto AddUserSgprs = [&](unsigned Property, unsigned Count,
                          uint64_t Pointer = 0) {
    if (!(F.Kernel->CodeProperties & Property))
      return;
    if (Pointer) {
      Values.Sgprs[Next] = Scalar::exact(Lo_32(Pointer));
      Values.Sgprs[Next + 1] = Scalar::exact(Hi_32(Pointer));
    }
    Next += Count;
  };
  AddUserSgprs(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, 4);
  AddUserSgprs(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, 2, PacketAddress);
  AddUserSgprs(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, 2);
  AddUserSgprs(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, 2,
               ArgumentsAddress);

  uint32_t Rsrc2 = F.Kernel->Rsrc2;
  Next = AMDHSA_BITS_GET(Rsrc2, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  for (unsigned Axis = 0; Axis != 3; ++Axis)
    if (Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X << Axis)
      Values.Sgprs[Next++] = Scalar::exact(GroupId[Axis]);

  // v0 holds the three coordinates of the work-item, in ten bits each.
  unsigned First = Wave * F.WaveSize;
  unsigned Lanes = std::min(groupSize() - First, F.WaveSize);
  Vector Ids;
  Ids.Low = Ids.High = LaneBases::of(Basis::Exact);
  for (unsigned Lane = 0; Lane != F.WaveSize; ++Lane) {
    unsigned Item = First + Lane, Row = Item / Group[0];
    Ids.Lanes[Lane] =
        Item % Group[0] | Row % Group[1] << 10 | Row / Group[1] << 20;
  }
  Values.start(maskTrailingOnes<uint64_t>(Lanes), &Memory);
  Values.Vgprs.write(0, Ids);
}

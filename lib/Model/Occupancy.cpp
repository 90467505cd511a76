//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The waves that fit in the registers and the LDS.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Occupancy.h"
#include "tandem/Model/Parameters.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;
using namespace tandem;

namespace {
struct RegisterFile {
  unsigned Size, Granule;

  RegisterFile(bool IsLarge, unsigned WaveSize)
      : Size((IsLarge ? param::LargeFileVgprs : param::SmallFileVgprs) * 32 /
             WaveSize),
        Granule((IsLarge ? param::LargeFileGranule : param::SmallFileGranule) *
                32 / WaveSize) {}

  unsigned waves(unsigned Vgprs) const {
    unsigned Allocated = alignTo(std::clamp(Vgprs, 1u, MaxVgprs), Granule);
    return std::min<unsigned>(Size / Allocated, param::WaveSlots);
  }
  unsigned topOfStep(unsigned Vgprs) const {
    return std::min<unsigned>(alignDown(Size / waves(Vgprs), Granule),
                              MaxVgprs);
  }
};
} // namespace

StringRef tandem::describe(OccupancyLimit Limit) {
  switch (Limit) {
  case OccupancyLimit::WaveSlots:
    return "wave slots";
  case OccupancyLimit::Vgprs:
    return "VGPRs";
  case OccupancyLimit::Lds:
    return "LDS";
  case OccupancyLimit::WorkgroupSize:
    return "workgroup size";
  }
  llvm_unreachable("unknown occupancy limit");
}

unsigned tandem::wavesForVgprs(const Chip &C, unsigned WaveSize,
                               unsigned Vgprs) {
  return RegisterFile(C.HasLargeRegisterFile, WaveSize).waves(Vgprs);
}

unsigned tandem::maxVgprsAtSameOccupancy(const Chip &C, unsigned WaveSize,
                                         unsigned Vgprs) {
  auto Top = [&](bool IsLarge) {
    return RegisterFile(IsLarge, WaveSize).topOfStep(Vgprs);
  };
  return C.IsGeneric ? std::min(Top(true), Top(false))
                     : Top(C.HasLargeRegisterFile);
}

Occupancy tandem::occupancyOf(const Chip &C, const ResourceUse &Use) {
  assert((Use.WaveSize == 32 || Use.WaveSize == 64) && "unknown wave size");
  unsigned Cus = Use.IsWgpMode ? 2 : 1;
  unsigned Simds = param::SimdsPerWgp * Cus / 2;
  uint64_t GroupWaves =
      divideCeil(std::max(Use.WorkgroupSize, 1u), Use.WaveSize);

  unsigned ByVgprs = wavesForVgprs(C, Use.WaveSize, Use.Vgprs);
  uint64_t Groups = uint64_t(ByVgprs) * Simds / GroupWaves;
  OccupancyLimit Limit = ByVgprs < param::WaveSlots ? OccupancyLimit::Vgprs
                                                    : OccupancyLimit::WaveSlots;
  auto Waves = [&] {
    return std::clamp<uint64_t>(
        divideCeil(std::max<uint64_t>(Groups, 1) * GroupWaves, Simds), 1,
        ByVgprs);
  };
  if (Limit == OccupancyLimit::WaveSlots && Waves() < ByVgprs)
    Limit = OccupancyLimit::WorkgroupSize;

  if (Use.LdsBytes) {
    uint64_t Before = Waves();
    uint64_t Allocated = alignTo(uint64_t(Use.LdsBytes), param::LdsGranule);
    Groups = std::min(Groups, param::LdsBytesPerWgp * Cus / 2 / Allocated);
    if (Waves() < Before)
      Limit = OccupancyLimit::Lds;
  }
  Groups = std::max<uint64_t>(Groups, 1);
  return {static_cast<unsigned>(Waves()), Limit,
          static_cast<unsigned>(Groups * 2 / Cus),
          std::min<double>(double(Groups * GroupWaves) / Simds, Waves())};
}

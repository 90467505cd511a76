//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Caches, cache lines and LDS banks.
//===----------------------------------------------------------------------===//

#include "tandem/Model/Memory.h"
#include "tandem/Model/Parameters.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

MemoryLevels tandem::memoryLevels(const Card &C) {
  using namespace param;
  constexpr double MiB = 1 << 20;
  double Wgps = C.wgps(), Simds = C.simds(), GHz = C.Clock / 1000.0;
  double L0 = findChip(C.ChipName)->IsRdna35 ? L0BytesPerCycleRdna35
                                             : L0BytesPerCycleRdna3;
  MemoryLevels Levels = {
      {"L0", L0Latency, L0, 2 * L0Bytes, 1},
      {"L1", L1Latency, L1BytesPerCycle, L1Bytes, Wgps / C.ShaderArrays},
      {"L2", L2Latency, L2BytesPerCycle, C.L2MiB * MiB, Wgps}};
  if (C.InfinityCacheMiB)
    Levels.push_back({"Infinity Cache", InfinityCacheNanoseconds * GHz,
                      C.InfinityCacheBytesPerCycle / Simds,
                      C.InfinityCacheMiB * MiB, Wgps});
  Levels.push_back({"DRAM", DramNanoseconds * GHz,
                    C.DramGBPerSecond / GHz / Simds, 0, Wgps});
  return Levels;
}

/// The distinct blocks of \p BlockBytes bytes that the \p Active lanes touch.
static SmallVector<uint64_t, 128> blocksOf(ArrayRef<uint64_t> Addresses,
                                           uint32_t Active, unsigned Bytes,
                                           unsigned BlockBytes) {
  assert(Addresses.size() <= 32 && "wave64 accesses memory in two halves");
  SmallVector<uint64_t, 128> Blocks;
  for (auto [Lane, Address] : enumerate(Addresses)) {
    if (!(Active >> Lane & 1))
      continue;
    unsigned Count = divideCeil(Address % BlockBytes + Bytes, BlockBytes);
    for (unsigned Part = 0; Part != Count; ++Part)
      Blocks.push_back(Address / BlockBytes + Part);
  }
  sort(Blocks);
  Blocks.erase(unique(Blocks), Blocks.end());
  return Blocks;
}

unsigned tandem::cacheLines(ArrayRef<uint64_t> Addresses, uint32_t Active,
                            unsigned Bytes) {
  return blocksOf(Addresses, Active, Bytes, param::CacheLineBytes).size();
}

/// The most dwords that one bank has to give.
static unsigned fullestBank(ArrayRef<uint64_t> Addresses, uint32_t Active,
                            unsigned Bytes) {
  unsigned Dwords[param::LdsBanks] = {};
  for (uint64_t Dword : blocksOf(Addresses, Active, Bytes, 4))
    ++Dwords[Dword % param::LdsBanks];
  return *max_element(Dwords);
}

unsigned tandem::ldsPasses(ArrayRef<uint64_t> Addresses, uint32_t Active,
                           unsigned Bytes) {
  // The lanes that a wide access serves together, as SHARK measured them.
  static constexpr uint32_t Halves[] = {0x0000ffff, 0xffff0000};
  static constexpr uint32_t Quarters[] = {0x00f0000f, 0x000f00f0, 0xf0000f00,
                                          0x0f00f000};
  if (Bytes <= 4)
    return fullestBank(Addresses, Active, Bytes);
  unsigned Passes = 0;
  for (uint32_t Lanes : Bytes <= 8 ? ArrayRef(Halves) : ArrayRef(Quarters))
    Passes += fullestBank(Addresses, Active & Lanes, Bytes);
  // Without conflicts, groups of lanes that read the same data can merge.
  if (Passes <= divideCeil(Bytes, 4))
    return std::max<unsigned>(fullestBank(Addresses, Active, Bytes),
                              std::ceil(Passes * param::LdsBroadcastPasses));
  return Passes;
}

unsigned tandem::passesOf(const Opcode &Op, ArrayRef<uint64_t> Addresses,
                          uint32_t Active) {
  if (Op.Class != OpClass::Lds)
    return cacheLines(Addresses, Active, Op.AccessBytes);
  // A second address moves all lanes alike, so it has the same conflicts.
  unsigned Parts = Op.HasTwoAddresses ? 2 : 1;
  return Parts * ldsPasses(Addresses, Active, Op.AccessBytes / Parts);
}

double tandem::instructionMissRate(uint64_t CodeBytes) {
  if (CodeBytes <= param::InstructionCacheBytes)
    return 0;
  return 1 - double(param::InstructionCacheBytes) / CodeBytes;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Simulates a card's caches and LDS banks on the addresses of a launch.
///
/// The emulator runs one group after another, while a card runs many at once,
/// and they share and evict each other's lines. So the accesses of as many
/// groups as are resident are recorded first. They are then replayed together,
/// each wave making one access in its turn.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_RUNCACHES_H
#define TANDEM_UTILS_TANDEM_RUNCACHES_H

#include "tandem/Emulator/Launch.h"
#include "tandem/Model/Memory.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/JSON.h"
#include <list>
#include <map>

namespace tandem {

/// Fully associative, and evicts the line that was used least recently.
class LruCache {
public:
  explicit LruCache(size_t Lines) : Capacity(Lines) {}

  /// Whether the cache held \p Line. It does afterwards.
  bool touch(uint64_t Line);

private:
  size_t Capacity;
  /// The latest first.
  std::list<uint64_t> Order;
  llvm::DenseMap<uint64_t, std::list<uint64_t>::iterator> Places;
};

class CacheSimulator final : public AccessSink {
public:
  /// Recorded accesses are replayed early once they take \p MaxBytes.
  CacheSimulator(const CodeObject &Object, const DecodedFunction &Kernel,
                 const Card &Device, uint64_t MaxBytes);

  void beginGroup(unsigned Waves, uint32_t LdsBytes) override;
  void addAccess(unsigned Wave, const DecodedInst &I, bool Writes,
                 llvm::ArrayRef<MemoryRequest> Requests) override;
  /// Sends what has been recorded through the caches. A launch ends with it.
  void replay();

  void print(llvm::raw_ostream &OS) const;
  llvm::json::Object toJson() const;

private:
  /// One instruction's sums over the launch, in LDS or in vector memory.
  struct Totals {
    const DecodedInst *I = nullptr;
    bool IsLds = false, Writes = false;
    /// Of 32 lanes each.
    uint64_t Executions = 0;
    /// Cache lines or bank passes, and the same for consecutive addresses.
    uint64_t Passes = 0, FewestPasses = 0;
    /// The passes above the fewest, in the executions that had any.
    uint64_t Excess = 0;
    /// The lines that each level served.
    std::array<uint64_t, MaxMemoryLevels> Served = {};
  };

  struct RecordedWave {
    unsigned Wgp = 0;
    /// Each access with the end of its part of Lines.
    std::vector<std::pair<Totals *, size_t>> Accesses;
    std::vector<uint64_t> Lines;
  };

  void serve(unsigned Wgp, uint64_t Line, Totals &By);
  /// The sums over all instructions of one kind.
  Totals sum(bool IsLds) const;

  const CodeObject &Object;
  const DecodedFunction &Kernel;
  const Card &Device;
  const uint64_t MaxBytes;
  const MemoryLevels Levels;
  /// For each level but DRAM, its copies on the card.
  std::vector<std::vector<LruCache>> Caches;

  /// By the instruction's address, and whether they are in LDS.
  std::map<std::pair<uint64_t, bool>, Totals> Instructions;
  std::vector<RecordedWave> Recorded;
  size_t FirstWaveOfGroup = 0;
  uint64_t Groups = 0, RecordedBytes = 0;
};

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_RUNCACHES_H

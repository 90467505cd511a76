//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Memory whose buffers have no end and fill in when first read. It records
/// what is written, and finds races between work-items.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_EQUIV_OPENMEMORY_H
#define TANDEM_LIB_EQUIV_OPENMEMORY_H

#include "Inputs.h"
#include "UndefinedValues.h"
#include "llvm/ADT/SmallSet.h"

namespace tandem::emu {

/// A variable of the code object that a kernel or the host may change.
struct Variable {
  const Symbol *Sym;
  /// Empty for zeros, which the host may have replaced: these are inputs.
  llvm::ArrayRef<uint8_t> Initial;
};

/// One build, and what is worked out once for all of its runs.
struct Build {
  explicit Build(const CodeObject &Object, llvm::StringRef Assembly = "");

  BoundCode Code;
  UsageAnalysis Usages;
  UndefinedValues Undefined;
  /// In order of address.
  std::vector<Variable> Variables;
};

class OpenMemory final : public Memory {
public:
  /// \p WaveSize is the smaller of the two builds' wave sizes.
  OpenMemory(Build &Of, const KernelInfo &Info, Inputs &In, unsigned WaveSize,
             bool StopsAtRace);

  bool read(uint64_t Address, void *To, unsigned Size,
            const Access &A) override;
  bool write(uint64_t Address, const void *From, unsigned Size,
             const Access &A) override;
  void preset(uint64_t Address, llvm::ArrayRef<uint8_t> Bytes) override;
  std::string describe(uint64_t Address) const override;
  void beginGroup(uint32_t LdsBytes) override;
  void synchronize() override { ++Epoch; }
  void beginInstruction() override { ++Step; }
  bool hasAbstractImages() const override { return true; }

  /// Outside LDS.
  uint64_t bytesWritten() const;
  /// The sorted addresses of the words that the two runs leave different.
  std::vector<uint64_t> differencesFrom(OpenMemory &Other);
  /// The sorted addresses of the words of buffer arguments that this run reads
  /// and \p Other does not touch.
  std::vector<uint64_t> readsBeyond(const OpenMemory &Other) const;
  std::string describeDifference(OpenMemory &Other, uint64_t Address);
  /// Whether several work-items ran the access with this BoundInst::Index.
  bool isSharedAccess(uint32_t Index) const { return Accessors[Index] == Many; }

  struct Conflict : Fault {
    Conflict(Fault What, uint32_t Index, bool IsInLds)
        : Fault(std::move(What)), Index(Index), IsInLds(IsInLds) {}

    /// The BoundInst::Index of the later access.
    uint32_t Index;
    bool IsInLds;
  };
  /// The first race or order-dependent atomic.
  std::optional<Conflict> Race;
  /// The first conflict that only the program order of a wave settles. One in
  /// global memory replaces one in LDS.
  std::optional<Conflict> Exchange;
  /// The numbers of the buffer arguments that the code compares with null.
  llvm::SmallSet<unsigned, 8> OptionalBuffers;

private:
  static constexpr unsigned PageSize = 256;
  /// Work-items count from 1 here.
  static constexpr uint16_t Many = UINT16_MAX;

  /// An epoch is a stretch between the barriers of one group.
  struct Touch {
    uint32_t Epoch = 0;
    uint16_t Item = 0;
    bool IsAtomic : 1;
    /// Other lanes of the item's wave touched the cell too.
    bool IsShared : 1;
    uint8_t CommutesAs = 0;
  };
  struct Cell {
    Touch Write = {}, Read = {};
    uint32_t WriteStep = 0;
  };
  /// What puts an earlier access before the current one.
  enum class AccessOrder { Certain, WithinWave, None };
  struct Page {
    uint8_t Data[PageSize] = {};
    /// For each word, one bit for each byte.
    uint8_t Valid[PageSize / 4] = {}, Written[PageSize / 4] = {};
    /// One for each word, until a narrower access splits them into bytes.
    std::vector<Cell> Cells;
  };

  Page &pageOf(uint64_t Address);
  bool translate(uint64_t &Address, unsigned Size, const Access &A);
  bool readConstant(uint64_t Address, void *To, unsigned Size, bool MayOverrun);
  void fill(Page &P, uint64_t Address, const FirstRead &Read);
  void fillFor(Page &P, uint64_t Address, unsigned Word, unsigned Size,
               const Access &A);
  void noteOptionalBuffers(uint64_t Offset, unsigned Size, const Access &A);
  uint32_t finalWord(uint64_t Address);
  std::optional<std::string> symbolicPointer(uint64_t Address);

  llvm::MutableArrayRef<Cell> cellsOf(Page &P, unsigned Offset, unsigned Size);
  Touch touchBy(const Access &A);
  AccessOrder orderOf(const Touch &Old, const Access &A) const;
  static void merge(Touch &Old, const Touch &New, AccessOrder Between);
  void checkRead(Page &P, uint64_t Address, unsigned Size, const Access &A);
  void checkWrite(Page &P, uint64_t Address, const uint8_t *From, unsigned Size,
                  const Access &A);
  void noteConflict(AccessOrder Between, Fault::KindTy Kind, uint64_t Address,
                    const Access &A);

  Build &Of;
  const KernelInfo &Info;
  Inputs &In;
  const unsigned WaveSize;
  const bool StopsAtRace;
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> Pages;
  std::pair<uint64_t, Page *> LastPage = {0, nullptr};
  llvm::DenseMap<unsigned, const Variable *> VariableInWindow;
  std::vector<uint16_t> Accessors;
  uint32_t Epoch = 0, GroupEpoch = 0, GroupNumber = 0, Step = 0;
};

} // namespace tandem::emu

#endif // TANDEM_LIB_EQUIV_OPENMEMORY_H

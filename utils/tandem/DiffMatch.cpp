//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds which file and which kernel of one build is which of the other.
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;
using namespace tandem;
using namespace tandem::diff;

static bool mayHoldCode(StringRef Path) {
  file_magic Magic;
  return Path.ends_with(".s") ||
         is_contained({".o", ".co", ".hsaco"}, sys::path::extension(Path)) ||
         (!identify_magic(Path, Magic) &&
          is_contained({file_magic::elf_relocatable, file_magic::elf_executable,
                        file_magic::elf_shared_object, file_magic::archive,
                        file_magic::offload_bundle, file_magic::offload_binary,
                        file_magic::offload_bundle_compressed},
                       Magic));
}

/// Paths relative to \p Folder.
static Expected<std::set<std::string>> listFiles(StringRef Folder) {
  std::set<std::string> Paths;
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           It(Folder, Code, /*follow_symlinks=*/false),
       End;
       It != End && !Code; It.increment(Code))
    if (sys::fs::is_regular_file(It->path()) && mayHoldCode(It->path()))
      Paths.insert(
          StringRef(It->path()).drop_front(Folder.size()).ltrim('/').str());
  if (Code)
    return createStringError(Folder + ": " + Code.message());
  return Paths;
}

static std::string stemOf(StringRef Path) {
  return Path.drop_back(sys::path::extension(Path).size()).str();
}

Expected<std::vector<FilePair>> diff::matchFiles(StringRef BeforeFolder,
                                                 StringRef AfterFolder) {
  std::set<std::string> Before, After;
  if (Error E = listFiles(BeforeFolder).moveInto(Before))
    return E;
  if (Error E = listFiles(AfterFolder).moveInto(After))
    return E;
  auto In = [](StringRef Folder, StringRef Path) {
    return (Folder.rtrim('/') + "/" + Path).str();
  };
  std::multimap<std::string, std::string> SpareByStem;
  for (const std::string &Path : After)
    if (!Before.count(Path))
      SpareByStem.emplace(stemOf(Path), Path);
  std::vector<FilePair> Pairs;
  for (const std::string &Path : Before) {
    FilePair &Pair = Pairs.emplace_back(FilePair{Path, In(BeforeFolder, Path)});
    if (After.count(Path)) {
      Pair.After = In(AfterFolder, Path);
    } else if (auto It = SpareByStem.find(stemOf(Path));
               It != SpareByStem.end()) {
      Pair.After = In(AfterFolder, It->second);
      SpareByStem.erase(It);
    }
  }
  for (const std::string &Path : make_second_range(SpareByStem))
    Pairs.push_back({Path, "", In(AfterFolder, Path)});
  return Pairs;
}

namespace {
/// What two kernels must share besides the name.
struct Likeness {
  bool Member, Neighbours;
};
} // namespace

/// Kernels of one name match within the same member of an archive first. A
/// program's objects have no names, and are known by the kernels that they
/// hold. What is still alike matches in order.
static constexpr Likeness ClosestFirst[] = {
    {true, true}, {true, false}, {false, true}, {false, false}};

void diff::matchKernels(StringRef File, std::vector<Side> Before,
                        std::vector<Side> After,
                        std::vector<Comparison> &Result) {
  // Two builds for one chip each are compared even if the chips differ.
  auto HasOneChip = [](ArrayRef<Side> Kernels) {
    return all_of(Kernels,
                  [&](const Side &K) { return K.Chip == Kernels[0].Chip; });
  };
  bool IgnoreChip = HasOneChip(Before) && HasOneChip(After);
  std::vector<Side *> Partners(Before.size());
  std::set<const Side *> Taken;
  for (Likeness Shared : ClosestFirst) {
    using Key = std::tuple<StringRef, StringRef, StringRef, uint64_t>;
    auto KeyOf = [&](const Side &K) {
      return Key(K.Name, IgnoreChip ? StringRef() : K.Chip,
                 Shared.Member ? StringRef(K.Member) : StringRef(),
                 Shared.Neighbours ? K.Neighbours : 0);
    };
    std::multimap<Key, Side *> Free;
    for (Side &K : After)
      if (!Taken.count(&K))
        Free.emplace(KeyOf(K), &K);
    for (auto [K, Partner] : zip_equal(Before, Partners))
      if (auto [It, End] = Free.equal_range(KeyOf(K)); !Partner && It != End) {
        Partner = It->second;
        Taken.insert(Partner);
        Free.erase(It);
      }
  }
  for (auto [K, Partner] : zip_equal(Before, Partners)) {
    Result.push_back({File.str(), std::move(K)});
    if (Partner)
      Result.back().After = std::move(*Partner);
  }
  for (Side &K : After)
    if (!Taken.count(&K))
      Result.push_back({File.str(), std::nullopt, std::move(K)});
}

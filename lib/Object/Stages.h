//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The stages of reading. Assembly is assembled first, so that all inputs take
/// one path: load the image, find the kernels, decode the functions.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_STAGES_H
#define TANDEM_LIB_OBJECT_STAGES_H

#include "tandem/Isa/TargetBindings.h"
#include "tandem/Object/Reader.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace llvm {
class MCTargetAsmParser;
} // namespace llvm

namespace tandem {

struct McTarget;

inline constexpr uint64_t MiB = 1 << 20;
inline constexpr uint64_t MaxFileBytes = 4096 * MiB;
inline constexpr uint64_t MaxAssemblyBytes = 256 * MiB;
/// Of one code object.
inline constexpr uint64_t MaxCodeBytes = 64 * MiB;
inline constexpr uint64_t MaxImageBytes = 1024 * MiB;

inline llvm::Error tooLarge(const llvm::Twine &What, uint64_t Limit) {
  return llvm::createStringError(What + " is larger than the limit of " +
                                 llvm::Twine(Limit / MiB) + " MiB");
}

/// Whether a literal is part of the opcode, as in fmaak and fmamk.
bool hasConstantOperand(llvm::ArrayRef<uint8_t> Bytes,
                        const llvm::MCInstrDesc &Desc, bool IsDpp);

/// Fills in all but the wave size of \p Result, and the mnemonic of an
/// instruction that is no pair. Fails as Decoder::operation does.
bool readOperands(const DecodedInst &I, unsigned Side,
                  llvm::ArrayRef<uint8_t> Bytes, const McTarget &Mc,
                  DecodedOperation &Result);

/// `null` and the aperture registers take no register port, so as sources they
/// count as inline constants.
inline Operand asSource(Operand Reg) {
  bool IsConstant = !Reg.isReg() || Reg == Operand::sgpr(sreg::Null);
  return IsConstant ? Operand::constant(0) : Reg;
}

/// A pair in assembly that breaks a rule of the encoding.
struct IllegalPair {
  std::array<PairHalf, 2> Halves;
  std::string Text;
};

/// If \p Mnemonic, a part of \p Buffer, starts a pair with no encoding, reads
/// up to the end of the statement. Otherwise leaves the parser where it is.
std::optional<IllegalPair> parseIllegalPair(llvm::MCTargetAsmParser &Target,
                                            llvm::StringRef Buffer,
                                            llvm::StringRef Mnemonic);

/// Where an instruction of an assembly file went.
struct Placement {
  unsigned Section = 0;
  uint64_t Offset = 0;
  uint32_t Line = 0;
  /// For a pair with no encoding, an index into Assembly::IllegalPairs. Its
  /// bytes are a placeholder.
  uint32_t IllegalPair = DecodedInst::NoIndex;
};

struct Assembly {
  llvm::SmallVector<char, 0> Elf;
  std::vector<Placement> Placements;
  std::vector<IllegalPair> IllegalPairs;
  bool NamesTarget = false;
};

struct AssemblySource {
  llvm::StringRef Name;
  llvm::StringRef Text;
  /// The lines of the file that come before Text.
  unsigned LinesBefore = 0;
};

/// UTF-8 without a byte order mark, with each line ended by a line feed.
std::string normalizeAssembly(llvm::StringRef Bytes);

/// Errors start with the name and the line.
llvm::Expected<Assembly> assemble(const AssemblySource &Source, const Chip &C);

/// A symbol in a section of code.
struct CodeLabel {
  std::string Name;
  uint64_t Size = 0;
  bool IsFunction = false;
  bool IsGlobal = false;
};

struct SourceRow {
  uint64_t Address = 0;
  uint32_t File = DecodedInst::NoIndex;
  uint32_t Line = 0;
};

/// What an ELF file says beyond the segments and symbols of its CodeObject.
struct ElfFacts {
  /// By section index; unset for a section outside the image.
  std::vector<std::optional<uint64_t>> SectionAddresses;
  std::map<uint64_t, CodeLabel> Labels;
  std::vector<llvm::StringRef> MetadataNotes;
  llvm::StringRef Comments;
  /// In order of address. Each row holds until the next.
  std::vector<SourceRow> SourceRows;
};

/// Fills in the segments, symbols and source files of \p Object.
llvm::Expected<ElfFacts> loadElf(llvm::StringRef Bytes, bool SourceLines,
                                 CodeObject &Object);

struct KernelEntry {
  std::string Name;
  unsigned WaveSize = 32;
  KernelInfo Info;
};
/// By the address of the first instruction.
using KernelMap = std::map<uint64_t, KernelEntry>;

llvm::Expected<KernelMap> readKernels(const CodeObject &Object,
                                      const ElfFacts &Facts);

/// Fills in the functions of \p Object. \p Source is null for a binary.
llvm::Error decodeFunctions(const ElfFacts &Facts, KernelMap Kernels,
                            const Assembly *Source, unsigned WaveSize,
                            CodeObject &Object);

/// A jump or call whose destination is known.
struct Jump {
  uint32_t From = 0;
  uint64_t To = 0;
  bool IsCall = false;
};

/// Follows addresses from s_getpc_b64 in program order, as compilers emit them.
std::vector<Jump> findJumps(const CodeObject &Object, const DecodedFunction &F);

/// Where other functions start inside \p F, in code that has lost its symbols:
/// the addresses that no instruction falls into and none of \p Jumps crosses.
std::vector<uint64_t> findFunctionStarts(const DecodedFunction &F,
                                         llvm::ArrayRef<Jump> Jumps);

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_STAGES_H

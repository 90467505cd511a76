//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// One gfx11 code object: its functions as decoded instructions, its kernels'
/// descriptors and metadata, and its memory image. Reader.h makes them.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_CODEOBJECT_H
#define TANDEM_OBJECT_CODEOBJECT_H

#include "tandem/Object/Decoder.h"
#include <array>
#include <string>
#include <vector>

namespace tandem {

/// The address at which every image is relocated. Each `Address` below is an
/// offset from here, and equals the address in a linked file.
inline constexpr uint64_t ImageBase = uint64_t(0x7f00) << 32;

struct DecodedInst : Inst {
  static constexpr uint32_t NoIndex = ~0u;

  llvm::MCInst MC;
  uint64_t Address = 0;
  /// For a branch, long ones through s_setpc_b64 included: the index of its
  /// target in the same function.
  uint32_t Target = NoIndex;
  /// For a direct call or tail call: an index into CodeObject::Functions.
  uint32_t Callee = NoIndex;
  /// The line of an assembly file, from 1; else 0.
  uint32_t AsmLine = 0;
  /// Under -g, the source line and an index into CodeObject::SourceFiles.
  uint32_t SourceLine = 0;
  uint32_t SourceFile = NoIndex;
  /// False for four bytes that are no instruction, and for a pair in assembly
  /// that has no encoding. MC then means nothing, and Op is never null.
  bool IsValid = true;

  /// Whether the next instruction can run after this one.
  bool fallsThrough() const {
    return Op->Role != OpRole::Jump && Op->Role != OpRole::SetPc &&
           Op->Role != OpRole::End;
  }
};

struct KernelArgument {
  std::string Name;
  std::string TypeName;
  /// "global_buffer", "by_value", "hidden_block_count_x" and so on.
  std::string ValueKind;
  uint32_t Offset = 0;
  uint32_t Size = 0;
  uint32_t PointeeAlign = 0;

  bool isHidden() const {
    return llvm::StringRef(ValueKind).starts_with("hidden_");
  }
};

/// A kernel's descriptor and metadata.
struct KernelInfo {
  /// The descriptor. llvm/Support/AMDHSAKernelDescriptor.h names the bits.
  uint64_t DescriptorAddress = 0;
  uint32_t LdsBytes = 0;
  uint32_t ScratchBytes = 0;
  uint32_t KernargBytes = 0;
  uint32_t Rsrc1 = 0, Rsrc2 = 0;
  uint16_t CodeProperties = 0;
  /// What the descriptor asks for, in whole encoding blocks.
  unsigned AllocatedVgprs = 0;
  bool UsesDynamicStack = false;
  /// A workgroup may spread over both CUs of a WGP.
  bool IsWgpMode = false;

  /// Hand-written assembly may have no metadata. Then the register counts come
  /// from the descriptor and the code, and the rest keeps its default.
  bool HasMetadata = false;
  /// Callees included.
  unsigned Vgprs = 0, Sgprs = 0;
  unsigned VgprSpills = 0;
  unsigned MaxWorkgroupSize = 1024;
  std::optional<std::array<unsigned, 3>> RequiredWorkgroupSize;
  std::vector<KernelArgument> Arguments;
};

/// A kernel or a device function.
struct DecodedFunction {
  std::string Name;
  uint64_t Address = 0;
  /// In bytes, without padding.
  uint64_t Size = 0;
  /// A device function has that of its callers.
  unsigned WaveSize = 32;
  /// A wave64 kernel calls it, whatever size its other callers have.
  bool IsCalledInWave64 = false;
  /// Bytes between functions, which nothing shows to be code.
  bool MayBeData = false;
  /// The highest registers that its own instructions name, plus one.
  unsigned VgprsNamed = 0, SgprsNamed = 0;
  std::optional<KernelInfo> Kernel;
  /// The options that Tandem compiled it with; unset if Tandem did not.
  std::optional<std::string> TandemOptions;
  std::vector<DecodedInst> Insts;
};

/// One section of the image, with relocations applied.
struct Segment {
  std::string Name;
  uint64_t Address = 0;
  uint64_t Size = 0;
  /// Empty for a section of zeros.
  std::vector<uint8_t> Bytes;
  bool IsWritable = false;
  bool IsExecutable = false;
};

struct Symbol {
  std::string Name;
  uint64_t Address = 0;
  uint64_t Size = 0;
  bool IsFunction = false;
};

struct CodeObject {
  /// The file, and the member or bundle entry within it.
  std::string Name;
  const Chip *Target = nullptr;
  bool IsAssembly = false;
  /// In order of address.
  std::vector<DecodedFunction> Functions;
  std::vector<Segment> Segments;
  /// The defined ones. Relocations against others resolve to address 0.
  std::vector<Symbol> Symbols;
  std::vector<std::string> SourceFiles;
  /// The version of Tandem that left its build note here, or empty.
  std::string TandemVersion;
  /// A description of each piece of code that is in no function.
  std::vector<std::string> Unread;

  /// The decoders for wave32 and wave64, where a function has that size.
  std::array<std::unique_ptr<Decoder>, 2> Decoders;
  /// The text of each pair that has no encoding, by address.
  std::vector<std::pair<uint64_t, std::string>> IllegalPairs;

  const Decoder &decoder(const DecodedFunction &F) const {
    return *Decoders[F.WaveSize == 64];
  }
  std::string text(const DecodedFunction &F, const DecodedInst &I) const;

  /// These return null where there is none.
  const DecodedFunction *findFunction(llvm::StringRef FunctionName) const;
  const DecodedFunction *functionAt(uint64_t Address) const;

  /// The stored bytes from \p Address to the end of its segment.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t Address) const;
};

} // namespace tandem

#endif // TANDEM_OBJECT_CODEOBJECT_H

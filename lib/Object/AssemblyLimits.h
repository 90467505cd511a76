//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A few lines of assembly can ask for endless text or data. LLVM's assembler
/// would try to produce it; these checks refuse first.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H
#define TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class MCAsmParser;
class MCAssembler;
namespace vfs {
class FileSystem;
} // namespace vfs
} // namespace llvm

namespace tandem {

/// Counts the text that macros, repetitions and included files add, and the
/// data that LLVM writes out as it parses.
class ExpansionBudget {
public:
  /// Call it before LLVM reads the operands of each statement, and parse no
  /// further after a failure.
  llvm::Error admit(llvm::MCAsmParser &Parser, llvm::StringRef Directive);

private:
  unsigned NumBuffers = 1;
  uint64_t Bytes = 0, DataBytes = 0;
};

/// \p Text with each macro made to pass the budget as it starts. Refuses an
/// expression that would overflow the stack of LLVM's parser.
llvm::Expected<std::string> guardAssembly(llvm::StringRef Text);

/// Opens only regular files that are within the limit on assembly.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeIncludeFileSystem();

/// Refuses fills and alignments that would take long to write, and far more
/// code than the \p NumInsts parsed instructions account for.
llvm::Error checkAssembledSize(const llvm::MCAssembler &Assembler,
                               uint64_t NumInsts);

/// The last resort, for a size that is known only once the code is laid out.
class BoundedOutput final : public llvm::raw_pwrite_stream {
public:
  explicit BoundedOutput(llvm::SmallVectorImpl<char> &Bytes)
      : raw_pwrite_stream(/*Unbuffered=*/true), Bytes(Bytes) {}

private:
  void write_impl(const char *Data, size_t Size) override;
  void pwrite_impl(const char *Data, size_t Size, uint64_t Offset) override {
    std::copy_n(Data, Size, Bytes.begin() + Offset);
  }
  uint64_t current_pos() const override { return Bytes.size(); }

  llvm::SmallVectorImpl<char> &Bytes;
};

} // namespace tandem

#endif // TANDEM_LIB_OBJECT_ASSEMBLYLIMITS_H

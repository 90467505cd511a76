//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads any compiler's output: assembly, relocatable and linked code objects,
/// offload bundles and binaries, and host files and archives that hold them.
/// Safe on several threads. The results do not refer to the input.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_OBJECT_READER_H
#define TANDEM_OBJECT_READER_H

#include "tandem/Object/CodeObject.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tandem {

struct ReadOptions {
  /// The chip of assembly that names none. In a file with code for several
  /// chips, only this one's is read.
  const Chip *Target = nullptr;
  /// The wave size of code that no kernel descriptor covers; 0 to infer it.
  /// Assembly without symbols becomes one function.
  unsigned WaveSize = 0;
  /// Reads the DWARF line table, if there is one.
  bool SourceLines = false;
  /// A sound file without gfx11 code is no error.
  bool AllowNoCode = false;
  /// If set, gains a line for each piece that was passed over although it may
  /// be code for gfx11, or for Target if that is set. Each starts with the
  /// file's name.
  std::vector<std::string> *Unread = nullptr;
};

using CodeObjectVisitor = llvm::function_ref<llvm::Error(CodeObject)>;

/// Hands over one code object at a time, since a library can hold thousands.
/// Fails if there is none for gfx11. Errors start with the file's name.
llvm::Error forEachCodeObject(llvm::MemoryBufferRef Input,
                              const ReadOptions &Options,
                              CodeObjectVisitor Visit);
/// The path "-" is standard input.
llvm::Error forEachCodeObject(llvm::StringRef Path, const ReadOptions &Options,
                              CodeObjectVisitor Visit);

/// The file that this thread is reading, or empty: for a handler of LLVM's
/// fatal errors.
llvm::StringRef fileBeingRead();

/// All code objects at once.
llvm::Expected<std::vector<CodeObject>>
readCodeObjects(llvm::MemoryBufferRef Input, const ReadOptions &Options = {});
llvm::Expected<std::vector<CodeObject>>
readCodeObjects(llvm::StringRef Path, const ReadOptions &Options = {});

} // namespace tandem

#endif // TANDEM_OBJECT_READER_H

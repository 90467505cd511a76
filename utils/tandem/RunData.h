//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Kernel arguments from the command line, and buffers in .npy and raw files.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_RUNDATA_H
#define TANDEM_UTILS_TANDEM_RUNDATA_H

#include "tandem/Emulator/Launch.h"

namespace tandem {

struct ElementType;

/// How a buffer's bytes are laid out, for writing and printing them.
struct ArrayLayout {
  const ElementType *Element = nullptr;
  /// The header of the .npy file that the buffer came from, if any.
  std::string NpyHeader;
};

struct ParsedArgument {
  ArgumentValue Value;
  ArrayLayout Layout;
  /// The file that the value came from, if any.
  std::string File;
  /// Whether the text or a .npy header gave the type of the elements.
  bool StatesType = false;
};

/// Parses the text of one --arg. \p Slot, if known, gives a bare number its
/// type. No buffer may exceed \p MaxBytes.
llvm::Expected<ParsedArgument> parseArgument(llvm::StringRef Text,
                                             const KernelArgument *Slot,
                                             uint64_t MaxBytes);

/// Why a parameter of the OpenCL or C++ type \p TypeName would misread
/// \p Argument, or empty. That is no error, since kernels do reinterpret bits.
std::string describeMismatch(const ParsedArgument &Argument,
                             llvm::StringRef TypeName);

void writeNpy(llvm::raw_ostream &OS, llvm::ArrayRef<uint8_t> Bytes,
              const ArrayLayout &Layout);

/// The elements as text, with enough digits to read floats back exactly.
std::vector<std::string> formatElements(llvm::ArrayRef<uint8_t> Bytes,
                                        const ArrayLayout &Layout);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_RUNDATA_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A program and its arguments, with the searches and edits that clang's and
/// lld's flags need.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_INVOCATION_H
#define TANDEM_LIB_LAUNCHER_INVOCATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace tandem {

/// A flag that ends in '=' is joined to its value; any other flag has its
/// value in the next word.
struct Invocation {
  std::vector<std::string> Words;

  /// The program's file name.
  llvm::StringRef tool() const;
  bool has(llvm::StringRef Word) const;
  /// The rest of each word that starts with \p Prefix.
  std::vector<llvm::StringRef> suffixes(llvm::StringRef Prefix) const;
  std::vector<llvm::StringRef> values(llvm::StringRef Flag) const;
  /// The last value, or else empty.
  llvm::StringRef value(llvm::StringRef Flag) const;

  void add(llvm::ArrayRef<std::string> More);
  /// Adds \p Flag before the other flags, and so behind any wrapper programs.
  void addFirst(llvm::StringRef Flag);
  void remove(llvm::StringRef Word);
  void removeWithValue(llvm::StringRef Flag);
  void setOutput(llvm::StringRef Path);

  /// The same with each `@FILE` replaced by its words.
  llvm::Expected<Invocation> expanded() const;
  /// The words from \p First on, as clang prints a job or reads a response
  /// file.
  std::string quoted(size_t First = 0) const;
};

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_INVOCATION_H

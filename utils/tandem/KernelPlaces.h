//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells kernels of the same name apart, by file and code object.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_KERNELPLACES_H
#define TANDEM_UTILS_TANDEM_KERNELPLACES_H

#include "tandem/Object/CodeObject.h"
#include <map>

namespace tandem {

/// A program has a nameless code object for each source file, and members of an
/// archive can share a name. So those of one input are numbered.
class ObjectNumbers {
public:
  /// From 1, among the objects with this name and chip.
  unsigned next(const CodeObject &Object) {
    return ++Counts[{Object.Name, Object.Target}];
  }

private:
  std::map<std::pair<std::string, const Chip *>, unsigned> Counts;
};

struct KernelPlace {
  std::string Kernel, File;
  llvm::StringRef Chip;
  unsigned ObjectNumber = 1;
};

/// Each kernel's file, with its object's number where two would look alike.
std::vector<std::string> describePlaces(llvm::ArrayRef<KernelPlace> Places);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_KERNELPLACES_H

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// C++ names of kernels, and what the value of --kernel selects.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_KERNELNAMES_H
#define TANDEM_UTILS_TANDEM_KERNELNAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace tandem {

/// The name as in the source, where that differs from the symbol; else empty.
std::string demangledName(llvm::StringRef Symbol);

/// The types that a C++ symbol gives its parameters, such as "float const*".
std::vector<std::string> parameterTypes(llvm::StringRef Symbol);

/// For `void ns::scale<int, 3>(int*)`, `ns::scale<int,3>` is a whole name, with
/// or without the return type and the parameters. `ns::scale` and `scale` are
/// partial ones.
enum class NameMatch { None, Partial, Whole };
NameMatch matchKernelName(llvm::StringRef Name, llvm::StringRef Symbol);

/// The one of \p Symbols that \p Name matches best, or empty if it matches
/// none. If there are several, the error lists them.
llvm::Expected<llvm::StringRef>
selectKernel(llvm::StringRef Name, llvm::ArrayRef<llvm::StringRef> Symbols);

/// The first few of \p Symbols as in the source, for a message.
std::string listKernels(llvm::ArrayRef<llvm::StringRef> Symbols);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_KERNELNAMES_H

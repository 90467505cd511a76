//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Finds the best way to compile each kernel, by trial.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_SEARCH_SEARCH_H
#define TANDEM_SEARCH_SEARCH_H

namespace llvm {
class Module;
} // namespace llvm

namespace tandem {

class TrialCompiler;

inline constexpr char SearchName[] = "tandem-search";

/// Gives each kernel the attributes under which its code is modelled fastest,
/// as far as its `search` option allows. \returns whether the module changed.
bool searchStrategies(llvm::Module &M, TrialCompiler &Trials);

} // namespace tandem

#endif // TANDEM_SEARCH_SEARCH_H

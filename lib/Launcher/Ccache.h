//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Keeps ccache from serving stock and Tandem objects for each other, on
/// whichever side of the launcher it stands.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_LIB_LAUNCHER_CCACHE_H
#define TANDEM_LIB_LAUNCHER_CCACHE_H

#include "BackEnd.h"

namespace tandem {

/// Whether the program is ccache, or a link to it with a compiler's name.
bool isCcache(const Invocation &Command);

/// `tandem cc ccache COMPILER`: runs ccache with Tandem's key in its hash, and
/// has it put the launcher in front of the compiler on a miss.
llvm::Expected<int> runThroughCcache(const Launch &Request, Workspace &Space,
                                     const Invocation &Command);

/// `ccache tandem cc COMPILER`: whether ccache is asking for the preprocessed
/// text that it will hash.
bool isPreprocessingForCcache(const Invocation &Command);

/// Preprocesses, and adds to the text what ccache cannot see by itself.
int preprocessForCcache(const Launch &Request, Workspace &Space,
                        const Invocation &Command);

} // namespace tandem

#endif // TANDEM_LIB_LAUNCHER_CCACHE_H

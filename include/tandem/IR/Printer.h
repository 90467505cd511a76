//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// A program as text, for people and for tests.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_PRINTER_H
#define TANDEM_IR_PRINTER_H

#include "tandem/IR/Program.h"
#include "llvm/Support/raw_ostream.h"

namespace tandem {

/// Physical VGPRs are written v3 and v[4:7], and virtual ones %3 and %[4:7].
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, Operand O);
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Node &N);
/// The halves of a pair are written in the forms that they will be issued in.
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Program &P);

} // namespace tandem

#endif // TANDEM_IR_PRINTER_H

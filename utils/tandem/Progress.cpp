//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Draws the line of progress.
//===----------------------------------------------------------------------===//

#include "Progress.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tandem;

static constexpr char EraseLine[] = "\r\x1b[K";

void Progress::show(const Twine &Text) {
  if (Clock::now() < Next || !errs().is_displayed())
    return;
  Next = Clock::now() + std::chrono::milliseconds(100);
  errs() << (EraseLine + ("tandem: " + Text)).str();
  IsShown = true;
}

void Progress::showFile(size_t FileIndex, size_t NumFiles, StringRef Item,
                        size_t ItemIndex) {
  show("file " + Twine(FileIndex + 1) + " of " + Twine(NumFiles) + ", " + Item +
       " " + Twine(ItemIndex + 1));
}

void Progress::clear() {
  if (std::exchange(IsShown, false))
    errs() << EraseLine;
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The self-contained pages that report and diff write under --html.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_PAGE_H
#define TANDEM_UTILS_TANDEM_PAGE_H

#include "OutputFiles.h"
#include "Report.h"

namespace tandem {

enum class Page { Report, Diff };

/// Writes the data that a page's script reads.
using PageData = std::function<void(llvm::json::OStream &)>;

/// The --html flag of one command.
class HtmlFlag : public llvm::cl::opt<std::string> {
public:
  HtmlFlag(Command &Owner, llvm::StringRef Help);

  /// The page to write, or none without the flag. \p Data is called when the
  /// file is written.
  llvm::Expected<std::vector<OutputFile>> files(Page Kind, PageData Data) const;
};

/// A JSON object with the figures, the code and the timeline of a kernel that
/// was costed with CostOptions::Annotate.
std::string kernelForPage(const CostedKernel &K);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_PAGE_H

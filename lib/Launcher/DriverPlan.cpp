//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Sorts the output of `-###` into the banner, diagnostics and jobs.
//===----------------------------------------------------------------------===//

#include "DriverPlan.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral BannerLines[] = {
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
    " (in-process)"};

/// Takes one job off \p Text. Each word is quoted, and may hold line breaks.
static Invocation takeJob(StringRef &Text) {
  Invocation Job;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  while (Text.starts_with(" \"")) {
    size_t End = 2;
    while (End < Text.size() && Text[End] != '"')
      End += Text[End] == '\\' ? 2 : 1;
    // Word by word, because the tokenizer would drop an empty one.
    SmallVector<const char *, 1> Word;
    cl::TokenizeGNUCommandLine(Text.take_front(End + 1), Saver, Word);
    Job.Words.emplace_back(Word.empty() ? "" : Word[0]);
    Text = Text.substr(End + 1);
  }
  Text.consume_front("\n");
  return Job;
}

Expected<DriverPlan> tandem::askDriver(Workspace &Space, Invocation Command) {
  Command.addFirst("-###");
  ScopedVariable Temporaries("TMPDIR", Space.folder());
  Finished Answer = Space.query(Command);
  if (Answer.Status)
    return createStringError("'" + Command.tool() + " -###' fails");

  DriverPlan Plan;
  for (StringRef Text = Answer.Messages; !Text.empty();) {
    if (Text.starts_with(" \"")) {
      Plan.Jobs.push_back(takeJob(Text));
      continue;
    }
    StringRef Line;
    std::tie(Line, Text) = Text.split('\n');
    bool IsBanner = any_of(
        BannerLines, [&](StringRef Start) { return Line.starts_with(Start); });
    if (Text.starts_with(BannerLines[0])) {
      IsBanner = true;
      Line.split("clang version ").second.consumeInteger(10, Plan.Version);
    }
    (IsBanner ? Plan.Banner : Plan.Diagnostics) += Line.str() + '\n';
  }
  return Plan;
}

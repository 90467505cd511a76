//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The frame that every command of the tandem program shares.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_UTILS_TANDEM_COMMAND_H
#define TANDEM_UTILS_TANDEM_COMMAND_H

#include "tandem/Object/Reader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

namespace tandem {

/// The exit status of a command that did its job. An Error becomes status 2.
enum class Outcome { Fine = 0, Findings = 1 };

struct ProgramOperands;

/// A static object of this type adds a command. Its options name it in
/// `cl::sub`, and are defined after it in the same file.
class Command : public llvm::cl::SubCommand {
public:
  using Handler = llvm::Expected<Outcome> (*)();

  /// \p Summary is one line. \p Details follows the options in --help.
  Command(llvm::StringRef Name, llvm::StringRef Summary,
          llvm::StringRef Details, Handler Run);

  static llvm::ArrayRef<Command *> all();

  const llvm::StringRef Details;
  const Handler Run;
  ProgramOperands *Program = nullptr;
};

/// For a command that runs a program: all that follows the command's own flags,
/// exactly as given. LLVM's parser never sees these words.
struct ProgramOperands {
  ProgramOperands(Command &Owner, llvm::StringRef Name) : Name(Name) {
    Owner.Program = this;
  }

  /// What --help calls the program.
  const llvm::StringRef Name;
  llvm::ArrayRef<const char *> Words;
};

/// The --json flag of one command.
struct JsonFlag : llvm::cl::opt<bool> {
  explicit JsonFlag(Command &Owner);
};

/// The flags that say how to read a command's input: --mcpu and --wave.
class InputFlags {
public:
  explicit InputFlags(Command &Owner);
  llvm::Expected<ReadOptions> options() const;

private:
  llvm::cl::opt<std::string> Cpu;
  llvm::cl::opt<unsigned> Wave;
};

/// A JSON string for a name from a user's file, which may not be UTF-8.
llvm::json::Value jsonText(llvm::StringRef Text);

/// \p Text with control characters escaped, for a terminal.
std::string printable(llvm::StringRef Text);

/// The help of a flag, followed by its default.
llvm::cl::desc helpWithDefault(llvm::StringRef Help, double Default);

/// "1 pair", "2 pairs".
std::string counted(uint64_t Count, llvm::StringRef Noun);

/// The instruction's line in an assembly file, or else its address.
std::string position(const DecodedInst &I);

/// "file:line" under -g, or else empty.
std::string sourceLocation(const CodeObject &Object, const DecodedInst &I);

/// Writes \p Document to standard output.
void printJson(const llvm::json::Value &Document);

} // namespace tandem

#endif // TANDEM_UTILS_TANDEM_COMMAND_H

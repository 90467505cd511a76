//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses a command, prints help, and turns every failure into status 2.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Signals.h"
#include <unistd.h>

using namespace llvm;
using namespace tandem;

static constexpr int FailureStatus = 2;

static int fail(const Twine &Message) {
  SmallVector<StringRef> Lines;
  std::string Text = Message.str();
  StringRef(Text).rtrim().split(Lines, '\n');
  errs() << "tandem: error: " << join(map_range(Lines, printable), "\n")
         << '\n';
  return FailureStatus;
}

/// Prints \p Text from column \p Indent, breaking lines between words.
static void printWrapped(StringRef Text, unsigned Indent) {
  constexpr unsigned Width = 80;
  unsigned Margin = 0;
  for (StringRef Rest : split(Text.trim('\n'), '\n')) {
    outs().indent(std::exchange(Margin, Indent));
    while (Indent + Rest.size() > Width) {
      size_t Space = Rest.rfind(' ', Width - Indent + 1);
      if (Space == StringRef::npos)
        break;
      outs() << Rest.take_front(Space) << '\n';
      outs().indent(Indent);
      Rest = Rest.drop_front(Space + 1);
    }
    outs() << Rest << '\n';
  }
}

static void printRows(std::vector<std::pair<std::string, StringRef>> Rows) {
  sort(Rows);
  size_t Width = 0;
  for (const auto &Row : Rows)
    Width = std::max(Width, Row.first.size());
  for (const auto &[Name, Help] : Rows) {
    outs() << "  " << left_justify(Name, Width + 2);
    printWrapped(Help, Width + 4);
  }
}

static void printOverview() {
  outs() << "Checks, costs and runs code for AMD gfx11 GPUs (RDNA 3 and 3.5), "
            "without a GPU.\n\nUsage: tandem COMMAND [OPTIONS] FILE...\n\n"
            "Commands:\n";
  std::vector<std::pair<std::string, StringRef>> Rows;
  for (const Command *C : Command::all())
    Rows.emplace_back(C->getName(), C->getDescription());
  printRows(Rows);
  outs() << '\n';
  printWrapped(
      "A FILE is any compiler's output: assembly, a code object, an offload "
      "bundle, or a program, library or archive with HIP code inside.\n\n"
      "'tandem COMMAND --help' explains a command; 'tandem --version' prints "
      "the version.\n\nExit status: 0 fine, 1 findings or differences, 2 the "
      "command could not do its job.",
      0);
}

static void printHelp(const Command &C) {
  printWrapped(C.getDescription(), 0);
  outs() << "\nUsage: tandem " << C.getName() << " [OPTIONS]";
  for (const cl::Option *Positional : C.PositionalOpts)
    outs() << ' ' << Positional->HelpStr;
  if (C.Program)
    outs() << " [--] " << C.Program->Name << " [ARG...]";
  outs() << "\n\nOptions:\n";
  std::vector<std::pair<std::string, StringRef>> Rows;
  for (const auto &[Name, Option] : C.OptionsMap) {
    // LLVM adds options of its own to every command.
    if (!Option->Subs.contains(&C) || Option->getOptionHiddenFlag())
      continue;
    std::string Spelling = (Name.size() == 1 ? "-" : "--") + Name.str();
    if (Option->getValueExpectedFlag() == cl::ValueRequired)
      Spelling +=
          "=" + (Option->ValueStr.empty() ? "VALUE" : Option->ValueStr.upper());
    Rows.emplace_back(Spelling, Option->HelpStr);
  }
  printRows(Rows);
  outs() << '\n';
  printWrapped(C.Details, 0);
}

static const Command *findCommand(StringRef Name) {
  for (const Command *C : Command::all())
    if (C->getName() == Name)
      return C;
  return nullptr;
}

static bool asksForHelp(StringRef Argument) {
  return is_contained({"--help", "-help", "-h"}, Argument);
}

/// Says what is wrong with the arguments before LLVM's parser does, which would
/// accept its own hundreds of options and blame "positional arguments".
static Error checkFlags(const Command &C, ArrayRef<const char *> Arguments) {
  unsigned NumFiles = 0;
  bool IsValue = false, OnlyFiles = false;
  for (StringRef Argument : Arguments) {
    if (std::exchange(IsValue, false))
      continue;
    if (OnlyFiles || !Argument.starts_with("-") || Argument == "-") {
      ++NumFiles;
      continue;
    }
    if ((OnlyFiles = Argument == "--"))
      continue;
    const cl::Option *Option =
        C.OptionsMap.lookup(Argument.ltrim('-').split('=').first);
    if (!Option || !Option->Subs.contains(&C))
      return createStringError("unknown option '" + Argument + "'");
    IsValue = Option->getValueExpectedFlag() == cl::ValueRequired &&
              !Argument.contains('=');
  }
  for (auto [Index, Positional] : enumerate(C.PositionalOpts))
    if (Index >= NumFiles && is_contained({cl::Required, cl::OneOrMore},
                                          Positional->getNumOccurrencesFlag()))
      return createStringError("missing " + Positional->HelpStr);
  if (NumFiles > C.PositionalOpts.size() &&
      none_of(C.PositionalOpts, [](const cl::Option *Positional) {
        return is_contained({cl::ZeroOrMore, cl::OneOrMore},
                            Positional->getNumOccurrencesFlag());
      }))
    return createStringError("too many files");
  if (C.Program && C.Program->Words.empty())
    return createStringError("missing " + C.Program->Name);
  return Error::success();
}

/// Hands the program and its arguments to \p C, and returns the words before.
static ArrayRef<const char *> splitOffProgram(const Command &C,
                                              ArrayRef<const char *> Words) {
  for (size_t I = 2; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (Word == "--" || !Word.starts_with("-")) {
      C.Program->Words = Words.drop_front(Word == "--" ? I + 1 : I);
      return Words.take_front(I);
    }
    const cl::Option *Option = C.OptionsMap.lookup(Word.ltrim('-'));
    if (Option && Option->getValueExpectedFlag() == cl::ValueRequired)
      ++I;
  }
  return Words;
}

static int runCommand(const Command &C, ArrayRef<const char *> Arguments) {
  std::string Problem = toString(checkFlags(C, Arguments.drop_front(2)));
  raw_string_ostream Errors(Problem);
  if (!Problem.empty() ||
      !cl::ParseCommandLineOptions(Arguments.size(), Arguments.data(), "",
                                   &Errors)) {
    StringRef Reason = StringRef(Problem).split('\n').first;
    Reason.consume_front("tandem: ");
    return fail((Reason.empty() ? "bad arguments" : Reason) + "; see 'tandem " +
                C.getName() + " --help'");
  }
  Expected<Outcome> Result = C.Run();
  return Result ? static_cast<int>(*Result)
                : fail(toString(Result.takeError()));
}

static int dispatch(ArrayRef<const char *> Arguments) {
  if (Arguments.size() < 2)
    return fail("no command; see 'tandem --help'");
  StringRef First = Arguments[1];
  if (is_contained({"--version", "-version", "version"}, First)) {
    outs() << "tandem " TANDEM_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    return 0;
  }
  bool IsHelp = First == "help" || asksForHelp(First);
  if (IsHelp && Arguments.size() == 2) {
    printOverview();
    return 0;
  }
  StringRef Name = Arguments[IsHelp ? 2 : 1];
  const Command *C = findCommand(Name);
  if (!C)
    return fail("unknown command '" + Name + "'; see 'tandem --help'");
  if (C->Program)
    Arguments = splitOffProgram(*C, Arguments);
  if (none_of(Arguments, asksForHelp) && !IsHelp)
    return runCommand(*C, Arguments);
  printHelp(*C);
  return 0;
}

[[noreturn]] static void onFatalError(void *, const char *Reason, bool) {
  sys::RunInterruptHandlers();
  StringRef File = fileBeingRead();
  _exit(fail(File + (File.empty() ? "" : ": ") +
             "LLVM cannot process the input: " + Reason));
}

int main(int Argc, const char **Argv) {
  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(onFatalError);
  install_out_of_memory_new_handler();
  int Status = dispatch(ArrayRef(Argv, Argc));
  outs().flush();
  if (std::error_code Code = outs().error()) {
    outs().clear_error();
    return fail("cannot write the output: " + Code.message());
  }
  return Status;
}

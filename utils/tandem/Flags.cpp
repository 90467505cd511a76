//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// tandem flags: what a build passes to load the plugin. TandemEnable.cmake
/// adds the same to a CMake target.
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "Installation.h"
#include "tandem/Support/Options.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tandem;

static Expected<Outcome> runFlags();

static Command Flags(
    "flags", "Print the compiler flags that load the plugin",
    "Pass the flags to both the compile and the link step: with -fgpu-rdc, LTO "
    "or the new offload driver, the linker generates the GPU code. They are "
    "quoted for a shell, so paste them or use them from a Makefile.\n\n"
    "Example: HIPFLAGS += $(shell tandem flags --options=wave=64)",
    runFlags);
static cl::opt<std::string>
    Tool("for", cl::init("hip"), cl::value_desc("tool"), cl::sub(Flags),
         cl::desc("hip (the default) or opencl for clang; llc, opt or lld"));
static const std::string OptionsHelp =
    ("Tandem's options, comma-separated: " + OptionsSummary).str();
static cl::opt<std::string> OptionString("options", cl::value_desc("list"),
                                         cl::sub(Flags), cl::desc(OptionsHelp));
static cl::opt<bool> OnlyPlugin("plugin", cl::sub(Flags),
                                cl::desc("Print only the plugin's path"));
static JsonFlag Json(Flags);

static Expected<std::vector<std::string>> flagsFor(const std::string &Plugin) {
  std::vector<std::string> Result;
  // With spaces the list would need quotes, which $(tandem flags) passes on.
  std::string List = OptionString;
  erase_if(List, isSpace);
  // An option can be parsed only after the plugin that defines it is loaded.
  auto Add = [&](std::vector<std::string> Load, std::vector<std::string> Pass) {
    append_range(Result, Load);
    Pass.back() += "-tandem=" + List;
    if (!List.empty())
      append_range(Result, Pass);
  };
  if (Tool == "llc" || Tool == "opt") {
    Add({"-load-pass-plugin=" + Plugin}, {""});
  } else if (Tool == "lld") {
    Add({"--load-pass-plugin=" + Plugin, "-mllvm=-load=" + Plugin},
        {"-mllvm="});
  } else if (Tool == "hip" || Tool == "opencl") {
    std::string Linker = Tool == "hip" ? "-Xoffload-linker" : "-Xlinker";
    Result.push_back("--start-no-unused-arguments");
    Add({"-fpass-plugin=" + Plugin}, {"-Xclang", "-mllvm", "-Xclang", ""});
    Add({Linker, "-mllvm=-load=" + Plugin}, {Linker, "-mllvm="});
    if (auto Include = expectedToOptional(findIncludeFolder("tandem/wmma.h")))
      Result.push_back("-I" + *Include);
    Result.push_back("--end-no-unused-arguments");
  } else {
    return createStringError(
        "unknown tool '" + Tool +
        "'; the valid ones are hip, opencl, llc, opt, lld");
  }
  return Result;
}

static std::string shellQuoted(const std::string &Word) {
  if (all_of(Word, [](char C) { return isAlnum(C) || strchr("+,-./:=@_", C); }))
    return Word;
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

static Expected<Outcome> runFlags() {
  if (Error E = Options().apply(OptionString))
    return E;
  Expected<std::string> Folder = findLibraryFolder("libTandem.so");
  if (!Folder)
    return Folder.takeError();
  std::string Plugin = *Folder + "/libTandem.so";
  Expected<std::vector<std::string>> Words = flagsFor(Plugin);
  if (!Words)
    return Words.takeError();
  if (Json)
    printJson(
        json::Object{{"plugin", jsonText(Plugin)},
                     {"flags", json::Array(map_range(*Words, jsonText))}});
  else
    outs() << (OnlyPlugin ? Plugin : join(map_range(*Words, shellQuoted), " "))
           << '\n';
  return Outcome::Fine;
}

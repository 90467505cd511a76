//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Calls into comgr.
//===----------------------------------------------------------------------===//

#include "Comgr.h"
#include <dlfcn.h>

using namespace tandem::comgr;

/// Calls the function amd_comgr_NAME, and says whether it succeeded.
template <typename... Types>
bool Library::call(const char *Name, Types... Arguments) const {
  void *Function = dlsym(Scope, (std::string("amd_comgr_") + Name).c_str());
  return Function && reinterpret_cast<Status (*)(Types...)>(Function)(
                         Arguments...) == Success;
}

/// comgr's getters give the size when the buffer is null, and else fill it.
template <typename... Types>
std::optional<std::string> Library::readString(const char *Name,
                                               Types... Arguments) const {
  size_t Size = 0;
  if (!call(Name, Arguments..., &Size, static_cast<char *>(nullptr)))
    return std::nullopt;
  std::string Text(Size, '\0');
  if (!call(Name, Arguments..., &Size, Text.data()))
    return std::nullopt;
  return Text;
}

size_t Library::majorVersion() const {
  size_t Major = 0, Minor = 0;
  if (void *Function = dlsym(Scope, "amd_comgr_get_version"))
    reinterpret_cast<void (*)(size_t *, size_t *)>(Function)(&Major, &Minor);
  return Major;
}

std::optional<ActionKinds> Library::actionKinds() const {
  switch (majorVersion()) {
  case 2:
    return ActionKinds{6, 16};
  case 3:
    return ActionKinds{4, 13};
  default:
    return std::nullopt;
  }
}

// The size of a name or an option counts its terminator, which c_str() drops.
std::string Library::isaName(Handle Info) const {
  return readString("action_info_get_isa_name", Info).value_or("").c_str();
}

std::optional<Words> Library::options(Handle Info) const {
  size_t Count = 0;
  if (!call("action_info_get_option_list_count", Info, &Count))
    return std::nullopt;
  Words Options;
  for (size_t I = 0; I < Count; ++I) {
    auto Option = readString("action_info_get_option_list_item", Info, I);
    if (!Option)
      return std::nullopt;
    Options.emplace_back(Option->c_str());
  }
  return Options;
}

bool Library::setOptions(Handle Info, const Words &Options) const {
  std::vector<const char *> Pointers;
  for (const std::string &Option : Options)
    Pointers.push_back(Option.c_str());
  return call("action_info_set_option_list", Info, Pointers.data(),
              Pointers.size());
}

std::optional<std::vector<File>> Library::read(Handle Set,
                                               DataKind Kind) const {
  size_t Count = 0;
  if (!call("action_data_count", Set, Kind, &Count))
    return std::nullopt;
  std::vector<File> Files;
  for (size_t I = 0; I < Count; ++I) {
    Handle Data;
    if (!call("action_data_get_data", Set, Kind, I, &Data))
      return std::nullopt;
    auto Name = readString("get_data_name", Data);
    auto Bytes = readString("get_data", Data);
    call("release_data", Data);
    if (!Name || !Bytes)
      return std::nullopt;
    Files.push_back({Name->c_str(), std::move(*Bytes)});
  }
  return Files;
}

Status Library::add(Handle Set, DataKind Kind,
                    const std::vector<File> &Files) const {
  for (const auto &[Name, Bytes] : Files) {
    // Most logs are empty. comgr refuses to set no bytes, and to get unset
    // ones.
    if (Bytes.empty())
      continue;
    Handle Data;
    if (!call("create_data", Kind, &Data))
      return Failure;
    bool Added = call("set_data", Data, Bytes.size(), Bytes.data()) &&
                 call("set_data_name", Data, Name.c_str()) &&
                 call("data_set_add", Set, Data);
    call("release_data", Data);
    if (!Added)
      return Failure;
  }
  return Success;
}

std::optional<Outputs> Library::run(int Kind, Handle Info, const Words &Options,
                                    Handle Inputs) const {
  std::optional<Words> Saved = options(Info);
  Handle Results;
  if (!Saved || !call("create_data_set", &Results))
    return std::nullopt;
  bool Done = setOptions(Info, Options) &&
              Original(Kind, Info, Inputs, Results) == Success;
  setOptions(Info, *Saved);
  auto Relocatables = read(Results, DataKind::Relocatable);
  auto Logs = read(Results, DataKind::Log);
  call("destroy_data_set", Results);
  if (!Done || !Relocatables || !Logs)
    return std::nullopt;
  return Outputs{std::move(*Relocatables), std::move(*Logs)};
}

std::optional<Outputs> Library::run(int Kind, Handle Info, const Words &Options,
                                    const File &Bitcode) const {
  Handle Inputs;
  if (!call("create_data_set", &Inputs))
    return std::nullopt;
  std::optional<Outputs> Result;
  if (add(Inputs, DataKind::Bitcode, {Bitcode}) == Success)
    Result = run(Kind, Info, Options, Inputs);
  call("destroy_data_set", Inputs);
  return Result;
}

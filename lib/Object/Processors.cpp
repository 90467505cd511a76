//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Source: LLVM's AMDGPUUsage, and its ELF.h for the chips after LLVM 22. Since
/// llvm/llvm-project pull request 206480, the architecture may be spelled
/// amdgpu, followed by the chip's version.
//===----------------------------------------------------------------------===//

#include "Processors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace tandem;

using ElfHeader = object::ELF64LE::Ehdr;

/// Empty for a number that names no known chip.
static StringRef processorNumbered(unsigned Machine) {
  // The numbers within LLVM 22's range that it has no name for. Asked about
  // one, it stops the program.
  static constexpr std::pair<unsigned, StringLiteral> Gaps[] = {
      {0x27, ""},        {0x40, "gfx940"},          {0x4b, "gfx941"},
      {0x4d, ""},        {0x50, "gfx1310"},         {0x56, ""},
      {0x57, "gfx1154"}, {0x5b, "gfx12-5-generic"}, {0x5c, "gfx1172"},
      {0x5d, "gfx1170"}, {0x5e, "gfx1171"}};
  for (const auto &[Number, Name] : Gaps)
    if (Machine == Number)
      return Name;
  if (Machine < EF_AMDGPU_MACH_AMDGCN_FIRST ||
      Machine > EF_AMDGPU_MACH_AMDGCN_LAST)
    return "";
  // LLVM's table is open only to a file, for which a bare header will do.
  ElfHeader Bare{};
  Bare.e_machine = EM_AMDGPU;
  Bare.e_flags = Machine;
  StringRef Bytes(reinterpret_cast<const char *>(&Bare), sizeof(Bare));
  return cantFail(object::ELF64LEObjectFile::create({Bytes, ""}))
      .tryGetCPUName()
      .value_or("");
}

std::optional<std::string> tandem::processorOfElf(StringRef Bytes) {
  ElfHeader Header;
  if (Bytes.size() < sizeof(Header))
    return std::nullopt;
  memcpy(&Header, Bytes.data(), sizeof(Header));
  if (!Header.checkMagic() || Header.e_machine != EM_AMDGPU)
    return std::nullopt;
  unsigned Machine = Header.e_flags & EF_AMDGPU_MACH;
  if (StringRef Name = processorNumbered(Machine); !Name.empty())
    return Name.str();
  return "an unknown chip with ELF number 0x" +
         utohexstr(Machine, /*LowerCase=*/true);
}

SmallVector<StringRef, 1> tandem::targetsOfAssembly(StringRef Text) {
  SmallVector<StringRef, 1> Ids;
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.ltrim();
    if (Line.starts_with(".amdgcn_target") ||
        Line.starts_with(".amd_amdgpu_isa"))
      if (StringRef Id = Line.split('"').second.split('"').first; !Id.empty())
        Ids.push_back(Id);
  }
  return Ids;
}

bool tandem::isAmdgpuTarget(StringRef Id) {
  return any_of(split(Id, '-'), [](StringRef Part) {
    return Part == "amdgcn" || Part.starts_with("amdgpu");
  });
}

std::string tandem::processorOfTarget(StringRef Id) {
  if (!isAmdgpuTarget(Id))
    return Id.str();
  if (size_t At = Id.find("-gfx"); At != Id.npos)
    return Id.slice(At + 1, Id.find_first_of(":+", At)).str();
  // amdgpu11.00 is gfx1100, amdgpu9.4 gfx9-4-generic, amdgpu11 gfx11-generic.
  auto [Major, Rest] = Id.split("amdgpu").second.split('-').first.split('.');
  if (Major.empty())
    return Id.str();
  if (Rest.size() == 2)
    return ("gfx" + Major + Rest).str();
  return ("gfx" + Major + (Rest.empty() ? "" : "-") + Rest + "-generic").str();
}

bool tandem::isOtherFamily(StringRef Processor) {
  // LLVM has dropped these two.
  if (is_contained({"gfx940", "gfx941"}, Processor))
    return true;
  return !Processor.starts_with("gfx11") &&
         AMDGPU::parseArchAMDGCN(Processor) != AMDGPU::GK_NONE;
}

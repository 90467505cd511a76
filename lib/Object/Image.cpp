//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Loads an AMDGPU ELF file as a runtime would. A relocatable file is laid out
/// and linked on the way. Source: LLVM's AMDGPUUsage, "Relocation Records".
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace tandem;

using ElfFile = object::ELF64LEFile;
using SectionHeader = ElfFile::Elf_Shdr;
using ElfSymbol = ElfFile::Elf_Sym;

namespace {
class Loader {
public:
  Loader(const ElfFile &File, ArrayRef<SectionHeader> Sections,
         CodeObject &Object)
      : File(File), Sections(Sections), Object(Object),
        IsLinked(File.getHeader().e_type != ET_REL) {}

  Error load();
  void readSourceLines(const object::ObjectFile &Binary);

  ElfFacts Facts;

private:
  Error layOut();
  Error readSection(const SectionHeader &Section);
  Error readSymbols(const SectionHeader &Table);
  Error relocate(const SectionHeader &Table);
  Error patch(uint64_t Place, uint32_t Type, uint64_t Value, uint64_t Addend);
  uint64_t gotEntry(uint64_t Value);
  std::optional<uint64_t> sectionAddress(uint64_t Index) const {
    return Index < Sections.size() ? Facts.SectionAddresses[Index]
                                   : std::nullopt;
  }
  std::optional<uint64_t> addressOf(const ElfSymbol &S) const;

  const ElfFile &File;
  ArrayRef<SectionHeader> Sections;
  CodeObject &Object;
  bool IsLinked;
  /// The global offset table that a linker would add.
  Segment Got{".got"};
  std::map<uint64_t, uint64_t> GotEntries;
};
} // namespace

Error Loader::layOut() {
  constexpr uint64_t MaxAlignment = 1 << 16;
  uint64_t End = 0, CodeBytes = 0, StoredBytes = 0;
  Facts.SectionAddresses.resize(Sections.size());
  for (auto [Index, S] : enumerate(Sections)) {
    StringRef Name = expectedToOptional(File.getSectionName(S)).value_or("");
    if ((S.sh_flags & SHF_EXECINSTR) && S.sh_size &&
        (!(S.sh_flags & SHF_ALLOC) || S.sh_type == SHT_NOBITS))
      Object.Unread.push_back(
          ("section '" + Name + "', which is not stored or not loaded").str());
    if (!(S.sh_flags & SHF_ALLOC))
      continue;
    uint64_t Alignment = std::clamp<uint64_t>(S.sh_addralign, 4, MaxAlignment);
    Segment New{Name.str(),
                IsLinked ? uint64_t(S.sh_addr) : alignTo(End, Alignment),
                S.sh_size};
    New.IsWritable = S.sh_flags & SHF_WRITE;
    New.IsExecutable = S.sh_flags & SHF_EXECINSTR;
    if (SaturatingAdd(New.Address, New.Size) > ImageBase)
      return createStringError("section '" + New.Name +
                               "' lies outside the address space");
    if (S.sh_type != SHT_NOBITS) {
      Expected<ArrayRef<uint8_t>> Bytes = File.getSectionContents(S);
      if (!Bytes)
        return Bytes.takeError();
      if (New.IsExecutable && (CodeBytes += New.Size) > MaxCodeBytes)
        return tooLarge("the code", MaxCodeBytes);
      if ((StoredBytes += New.Size) > MaxImageBytes)
        return tooLarge("the data", MaxImageBytes);
      New.Bytes = *Bytes;
    }
    Facts.SectionAddresses[Index] = New.Address;
    End = std::max(End, New.Address + New.Size);
    if (New.Size)
      Object.Segments.push_back(std::move(New));
  }
  Got.Address = alignTo(End, 8);
  sort(Object.Segments, [](const Segment &A, const Segment &B) {
    return A.Address < B.Address;
  });
  for (size_t I = 1; I < Object.Segments.size(); ++I)
    if (const Segment &Before = Object.Segments[I - 1];
        Before.Address + Before.Size > Object.Segments[I].Address)
      return createStringError("section '" + Before.Name +
                               "' overlaps the next one");
  return Error::success();
}

std::optional<uint64_t> Loader::addressOf(const ElfSymbol &S) const {
  std::optional<uint64_t> Section =
      S.isUndefined() ? std::nullopt : sectionAddress(S.st_shndx);
  if (!Section)
    return std::nullopt;
  return S.st_value + (IsLinked ? 0 : *Section);
}

Error Loader::readSymbols(const SectionHeader &Table) {
  auto Symbols = File.symbols(&Table);
  if (!Symbols)
    return Symbols.takeError();
  Expected<StringRef> Names = File.getStringTableForSymtab(Table);
  if (!Names)
    return Names.takeError();
  for (const ElfSymbol &S : *Symbols) {
    Expected<StringRef> Name = S.getName(*Names);
    if (!Name)
      return Name.takeError();
    if (Name->empty() || S.getType() == STT_SECTION)
      continue;
    bool IsFunction = S.getType() == STT_FUNC;
    if (IsFunction && !S.isUndefined() && S.st_shndx < Sections.size() &&
        !(Sections[S.st_shndx].sh_flags & SHF_EXECINSTR))
      Object.Unread.push_back(
          ("'" + *Name + "', whose section is not executable").str());
    std::optional<uint64_t> Address = addressOf(S);
    if (!Address)
      continue;
    Object.Symbols.push_back({Name->str(), *Address, S.st_size, IsFunction});
    if (!(Sections[S.st_shndx].sh_flags & SHF_EXECINSTR))
      continue;
    CodeLabel New{Name->str(), S.st_size, IsFunction, S.isExternal()};
    CodeLabel &Label = Facts.Labels.try_emplace(*Address, New).first->second;
    if (std::tie(New.IsFunction, New.IsGlobal) >
        std::tie(Label.IsFunction, Label.IsGlobal))
      Label = New;
  }
  return Error::success();
}

uint64_t Loader::gotEntry(uint64_t Value) {
  auto [It, IsNew] = GotEntries.try_emplace(Value, Got.Address + Got.Size);
  if (IsNew) {
    Got.Bytes.resize(Got.Size += 8);
    support::endian::write64le(&Got.Bytes[Got.Size - 8], Value);
  }
  return ImageBase + It->second;
}

Error Loader::patch(uint64_t Place, uint32_t Type, uint64_t Value,
                    uint64_t Addend) {
  if (is_contained(
          {R_AMDGPU_GOTPCREL, R_AMDGPU_GOTPCREL32_LO, R_AMDGPU_GOTPCREL32_HI},
          Type))
    Value = gotEntry(Value);
  uint64_t Absolute = Value + Addend;
  uint64_t Relative = Absolute - (ImageBase + Place);
  auto Write = [&](uint64_t Bits, unsigned Size) -> Error {
    ArrayRef<uint8_t> Bytes = Object.bytesAt(Place);
    if (Bytes.size() < Size)
      return createStringError("a relocation lies outside its section");
    support::ulittle64_t Little(Bits);
    memcpy(const_cast<uint8_t *>(Bytes.data()), &Little, Size);
    return Error::success();
  };
  switch (Type) {
  case R_AMDGPU_NONE:
    return Error::success();
  case R_AMDGPU_ABS32:
  case R_AMDGPU_ABS32_LO:
    return Write(Absolute, 4);
  case R_AMDGPU_ABS32_HI:
    return Write(Hi_32(Absolute), 4);
  case R_AMDGPU_ABS64:
    return Write(Absolute, 8);
  case R_AMDGPU_RELATIVE64:
    return Write(ImageBase + Addend, 8);
  case R_AMDGPU_REL32:
  case R_AMDGPU_REL32_LO:
  case R_AMDGPU_GOTPCREL:
  case R_AMDGPU_GOTPCREL32_LO:
    return Write(Relative, 4);
  case R_AMDGPU_REL32_HI:
  case R_AMDGPU_GOTPCREL32_HI:
    return Write(Hi_32(Relative), 4);
  case R_AMDGPU_REL64:
    return Write(Relative, 8);
  case R_AMDGPU_REL16:
    return Write(int64_t(Relative - 4) / 4, 2);
  default:
    return createStringError("unknown relocation type " + Twine(Type));
  }
}

Error Loader::relocate(const SectionHeader &Table) {
  // A linked file may keep the relocations that the linker has applied.
  if (IsLinked ? !(Table.sh_flags & SHF_ALLOC) : !sectionAddress(Table.sh_info))
    return Error::success();
  uint64_t Start = IsLinked ? 0 : *sectionAddress(Table.sh_info);
  auto Relocations = File.relas(Table);
  if (!Relocations)
    return Relocations.takeError();
  auto Symbols = File.getSection(Table.sh_link);
  if (!Symbols)
    return Symbols.takeError();
  for (const ElfFile::Elf_Rela &R : *Relocations) {
    Expected<const ElfSymbol *> S = File.getRelocationSymbol(R, *Symbols);
    if (!S)
      return S.takeError();
    uint64_t Value = 0;
    if (*S && (*S)->isAbsolute())
      Value = (*S)->st_value;
    else if (auto Address = *S ? addressOf(**S) : std::nullopt)
      Value = ImageBase + *Address;
    if (Error E = patch(Start + R.r_offset, R.getType(/*isMips64EL=*/false),
                        Value, R.r_addend))
      return E;
  }
  return Error::success();
}

Error Loader::readSection(const SectionHeader &Section) {
  if (Section.sh_type == SHT_RELA)
    return relocate(Section);
  bool IsNote = Section.sh_type == SHT_NOTE;
  if (!IsNote && expectedToOptional(File.getSectionName(Section)) != ".comment")
    return Error::success();
  Expected<ArrayRef<uint8_t>> Bytes = File.getSectionContents(Section);
  if (!Bytes)
    return Bytes.takeError();
  if (!IsNote) {
    Facts.Comments = toStringRef(*Bytes);
    return Error::success();
  }
  DataExtractor Notes(*Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(0);
  while (At && !Notes.eof(At)) {
    uint64_t NameSize = Notes.getU32(At), Size = Notes.getU32(At);
    uint32_t Type = Notes.getU32(At);
    StringRef Name = Notes.getBytes(At, alignTo(NameSize, 4));
    StringRef Body = Notes.getBytes(At, alignTo(Size, 4));
    if (Type == NT_AMDGPU_METADATA && Name.starts_with("AMDGPU"))
      Facts.MetadataNotes.push_back(Body.take_front(Size));
  }
  return At.takeError();
}

Error Loader::load() {
  if (Sections.empty())
    return createStringError("it has no section headers");
  if (Error E = layOut())
    return E;
  // A stripped file has only the dynamic symbols.
  for (unsigned Type : {SHT_SYMTAB, SHT_DYNSYM}) {
    const auto *Table = find_if(
        Sections, [&](const SectionHeader &S) { return S.sh_type == Type; });
    if (Table == Sections.end())
      continue;
    if (Error E = readSymbols(*Table))
      return E;
    break;
  }
  for (const SectionHeader &Section : Sections)
    if (Error E = readSection(Section))
      return E;
  if (Got.Size)
    Object.Segments.push_back(std::move(Got));
  return Error::success();
}

/// Broken debug information costs only the source lines.
void Loader::readSourceLines(const object::ObjectFile &Binary) {
  // LLVM ends the program on a relocation that it cannot read.
  if (!IsLinked && !all_of(Sections, [&](const SectionHeader &S) {
        return S.sh_type == SHT_RELA
                   ? !errorToBool(File.relas(S).takeError())
                   : S.sh_type != SHT_REL && S.sh_type != SHT_CREL;
      }))
    return;
  auto Ignore = [](Error E) { consumeError(std::move(E)); };
  std::unique_ptr<DWARFContext> Dwarf = DWARFContext::create(
      Binary, DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
      Ignore, Ignore);
  for (const auto &Unit : Dwarf->compile_units()) {
    const DWARFDebugLine::LineTable *Table =
        Dwarf->getLineTableForUnit(Unit.get());
    if (!Table)
      continue;
    DenseMap<unsigned, uint32_t> Files;
    for (const DWARFDebugLine::Row &Row : Table->Rows) {
      auto [It, IsNew] = Files.try_emplace(Row.File, DecodedInst::NoIndex);
      if (std::string Name;
          IsNew &&
          Table->getFileNameByIndex(
              Row.File, Unit->getCompilationDir(),
              DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, Name)) {
        It->second = Object.SourceFiles.size();
        Object.SourceFiles.push_back(Name);
      }
      uint64_t Address = Row.Address.Address;
      if (!IsLinked)
        Address += sectionAddress(Row.Address.SectionIndex).value_or(0);
      bool HasLine =
          !Row.EndSequence && Row.Line && It->second != DecodedInst::NoIndex;
      // Of several rows for one address, the last holds.
      if (!Facts.SourceRows.empty() &&
          Facts.SourceRows.back().Address == Address)
        Facts.SourceRows.pop_back();
      Facts.SourceRows.push_back(HasLine
                                     ? SourceRow{Address, It->second, Row.Line}
                                     : SourceRow{Address});
    }
  }
  // One sequence may start where another ends.
  sort(Facts.SourceRows, [](const SourceRow &A, const SourceRow &B) {
    return std::pair(A.Address, A.Line != 0) <
           std::pair(B.Address, B.Line != 0);
  });
}

Expected<ElfFacts> tandem::loadElf(StringRef Bytes, bool SourceLines,
                                   CodeObject &Object) {
  auto Binary = object::ELF64LEObjectFile::create(MemoryBufferRef(Bytes, ""));
  if (!Binary)
    return Binary.takeError();
  const ElfFile &File = Binary->getELFFile();
  if (File.getHeader().getFileClass() != ELFCLASS64 ||
      File.getHeader().getDataEncoding() != ELFDATA2LSB)
    return createStringError("it is not 64-bit and little-endian");
  auto Sections = File.sections();
  if (!Sections)
    return Sections.takeError();
  Loader L(File, *Sections, Object);
  if (Error E = L.load())
    return E;
  if (SourceLines)
    L.readSourceLines(*Binary);
  return std::move(L.Facts);
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells the kinds of input apart, and unwraps containers. Sources: clang's
/// ClangOffloadBundler and OffloadingDesign documents.
//===----------------------------------------------------------------------===//

#include "Extents.h"
#include "Processors.h"
#include "Stages.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Object/OffloadBundle.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace llvm;
using namespace tandem;

static constexpr StringLiteral BundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
static constexpr StringLiteral OffloadBinaryMagic = "\x10\xff\x10\xad";

namespace {
/// Each read function takes the name of its bytes, which starts its errors.
class Unwrapper {
public:
  Unwrapper(const ReadOptions &Options, CodeObjectVisitor Visit)
      : Options(Options), Visit(Visit) {}
  Error readFile(StringRef Name, StringRef Bytes);

private:
  Error read(StringRef Name, StringRef Bytes);
  Error readEntry(StringRef Name, StringRef Id, StringRef Bytes);
  Error readContainerOrPassOver(StringRef Name, const Twine &What,
                                StringRef Bytes);
  Error readEmbedded(StringRef Name, StringRef Bytes);
  void readBitcode(StringRef Name, StringRef Bytes);
  Error readText(StringRef Name, StringRef Bytes);
  Error readAssembly(const AssemblySource &Source);
  Error readCodeObject(StringRef Name, StringRef Bytes, const Chip &C,
                       const Assembly *Source);
  Error readHostObject(StringRef Name, StringRef Bytes);
  Error readHostSection(StringRef Name, StringRef Title, StringRef Bytes);
  Error readArchive(StringRef Name, StringRef Bytes);
  Error readContainers(StringRef Name, StringRef Bytes);
  // These three return the size of the container at the start of Bytes.
  Expected<uint64_t> readBundle(StringRef Name, StringRef Bytes);
  Expected<uint64_t> readCompressed(StringRef Name, StringRef Bytes);
  Expected<uint64_t> readOffloadBinary(StringRef Name, StringRef Bytes);
  const Chip *select(StringRef Name, StringRef Processor);
  bool mayBeWanted(StringRef Processor) const;
  void passOver(StringRef Name, const Twine &What);

  const ReadOptions &Options;
  CodeObjectVisitor Visit;
  unsigned Depth = 0;
  unsigned NumFound = 0;
  /// The pieces that were read, known to be for another chip, or passed over.
  unsigned NumAccountedFor = 0;
  /// What the enclosing entry of a container says that its code is for.
  std::string EntryProcessor;
  std::string LastPassedOver;
  bool SawBitcode = false;
  std::set<std::string> OtherProcessors;
};
} // namespace

static Error fail(StringRef Name, const Twine &Message) {
  return createStringError(Name + ": " + Message);
}

static Error damaged(StringRef Name, StringRef Kind, Error Cause) {
  return fail(Name, "truncated or damaged " + Kind + ": " +
                        toString(std::move(Cause)));
}

static bool isText(StringRef Bytes) {
  return hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}) ||
         none_of(Bytes.take_front(4096), [](unsigned char C) {
           return C < ' ' && !isSpace(C) && C != '\x1b';
         });
}

/// Whether text that names no target has instructions for an AMD GPU.
static bool hasInstructions(StringRef Text) {
  return Text.contains("v_dual_") || Text.contains("s_endpgm");
}

static bool isListing(StringRef Text) {
  return Text.contains("file format elf64-amdgpu") ||
         Text.contains("Disassembly of section") ||
         any_of(split(Text, '\n'), [](StringRef Line) {
           // As in "0000000000001600 <nbody>:".
           return Line.rtrim().ends_with(">:") &&
                  Line.drop_while(isHexDigit).ltrim().starts_with("<");
         });
}

void Unwrapper::passOver(StringRef Name, const Twine &What) {
  ++NumAccountedFor;
  LastPassedOver = What.str();
  if (Options.Unread)
    Options.Unread->push_back((Name + ": not read: " + What).str());
}

/// \p Processor is empty where nothing names one.
bool Unwrapper::mayBeWanted(StringRef Processor) const {
  if (Options.Target && Processor.starts_with("gfx"))
    return Processor == Options.Target->Name;
  return !isOtherFamily(Processor);
}

const Chip *Unwrapper::select(StringRef Name, StringRef Processor) {
  ++NumAccountedFor;
  const Chip *C = findChip(Processor);
  if (C && (!Options.Target || C == Options.Target))
    return C;
  OtherProcessors.insert(Processor.str());
  if (!Options.Target && !isOtherFamily(Processor)) {
    bool EntrySaysMore = !EntryProcessor.empty() && EntryProcessor != Processor;
    passOver(Name, "code for " + Processor +
                       (EntrySaysMore ? " (" + EntryProcessor + ")" : "") +
                       ", which Tandem does not support; --mcpu reads one "
                       "chip's code alone");
  }
  return nullptr;
}

Error Unwrapper::readCodeObject(StringRef Name, StringRef Bytes, const Chip &C,
                                const Assembly *Source) {
  CodeObject Object{Name.str(), &C, Source != nullptr};
  StringRef Kind = Source ? "assembly" : "code object";
  Expected<ElfFacts> Facts = loadElf(Bytes, Options.SourceLines, Object);
  if (!Facts)
    return damaged(Name, Kind, Facts.takeError());
  Expected<KernelMap> Kernels = readKernels(Object, *Facts);
  if (!Kernels)
    return damaged(Name, Kind, Kernels.takeError());
  if (Error E = decodeFunctions(*Facts, std::move(*Kernels), Source,
                                Options.WaveSize, Object))
    return damaged(Name, Kind, std::move(E));
  if (Source && !Source->NamesTarget && Object.Functions.empty())
    return fail(Name, "no instructions");
  for (StringRef What : Object.Unread)
    passOver(Name, What);
  ++NumFound;
  return Visit(std::move(Object));
}

Error Unwrapper::readAssembly(const AssemblySource &Source) {
  const Chip *C = Options.Target ? Options.Target : &allChips().front();
  SmallVector<StringRef, 1> Ids = targetsOfAssembly(Source.Text);
  if (!Ids.empty())
    C = select(Source.Name, processorOfTarget(Ids.front()));
  if (!C) {
    for (StringRef Id : drop_begin(Ids))
      if (Id != Ids.front() && select(Source.Name, processorOfTarget(Id)))
        return fail(Source.Name, "the assembly names more than one chip");
    return Error::success();
  }
  Expected<Assembly> Assembled = assemble(Source, *C);
  if (!Assembled && isListing(Source.Text)) {
    consumeError(Assembled.takeError());
    return fail(Source.Name, "this is a disassembler's listing, not assembly; "
                             "pass the binary that it was made from");
  }
  if (!Assembled)
    return Assembled.takeError();
  return readCodeObject(Source.Name,
                        {Assembled->Elf.data(), Assembled->Elf.size()}, *C,
                        &*Assembled);
}

Error Unwrapper::readText(StringRef Name, StringRef Bytes) {
  if (Bytes.size() > MaxAssemblyBytes)
    return fail(Name, toString(tooLarge("the assembly", MaxAssemblyBytes)));
  std::string Normal = normalizeAssembly(Bytes);
  StringRef Text = Normal;
  std::string Start = (BundleMagic + "__START__ ").str();
  if (!Text.contains(Start))
    return readAssembly({Name, Text});
  // A bundle of assembly: one part for each target, between marker comments.
  for (size_t Done = 0;;) {
    size_t At = Text.find(Start, Done);
    if (hasInstructions(Text.slice(Done, At)))
      passOver(Name, "assembly outside the parts of its bundle");
    if (At == Text.npos)
      return Error::success();
    auto [Id, Part] = Text.drop_front(At + Start.size()).split('\n');
    size_t End = Part.find((BundleMagic + "__END__").str());
    if (End == Part.npos)
      return fail(Name, "truncated offload bundle: a part has no end marker");
    Done = Part.data() - Text.data() + End;
    Part = Part.take_front(Part.rfind('\n', End) + 1);
    unsigned LinesBefore = Text.take_front(At).count('\n') + 1;
    if (!targetsOfAssembly(Part).empty()) {
      if (Error E = readAssembly({Name, Part, LinesBefore}))
        return E;
    } else if (isAmdgpuTarget(Id) && !Part.trim().empty() &&
               mayBeWanted(processorOfTarget(Id.trim()))) {
      passOver(Name, "the part for " + Id.trim() + ", which names no target");
    }
  }
}

/// The contents decide what is read. \p Id says what must not go unnoticed.
Error Unwrapper::readEntry(StringRef Name, StringRef Id, StringRef Bytes) {
  bool IsAmdgpu = isAmdgpuTarget(Id);
  SaveAndRestore Entry(EntryProcessor, IsAmdgpu ? processorOfTarget(Id) : "");
  unsigned Before = NumAccountedFor;
  if (Error E = read(Name, Bytes))
    return E;
  if (IsAmdgpu && !Bytes.empty() && NumAccountedFor == Before &&
      mayBeWanted(EntryProcessor))
    passOver(Name, "the entry for " + Id + ", which is in no known format");
  return Error::success();
}

Expected<uint64_t> Unwrapper::readBundle(StringRef Name, StringRef Bytes) {
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(BundleMagic.size());
  uint64_t End = 0;
  for (uint64_t Left = Data.getU64(At); At && Left; --Left) {
    uint64_t Offset = Data.getU64(At), Size = Data.getU64(At);
    StringRef Id = Data.getBytes(At, Data.getU64(At));
    if (!At)
      break;
    if (SaturatingAdd(Offset, Size) > Bytes.size())
      return fail(Name, "truncated or damaged offload bundle: an entry ends "
                        "after the bundle");
    End = std::max(End, Offset + Size);
    if (Error E = readEntry(Name, Id, Bytes.substr(Offset, Size)))
      return E;
  }
  if (!At)
    return damaged(Name, "offload bundle", At.takeError());
  return std::max(End, At.tell());
}

Expected<uint64_t> Unwrapper::readCompressed(StringRef Name, StringRef Bytes) {
  using object::CompressedOffloadBundle;
  constexpr StringLiteral Kind = "compressed offload bundle";
  auto Header =
      CompressedOffloadBundle::CompressedBundleHeader::tryParse(Bytes);
  if (!Header)
    return damaged(Name, Kind, Header.takeError());
  // Version 1 has no size, so the compressed data must tell where it ends.
  uint64_t HeaderSize = compressedHeaderSize(Header->Version);
  StringRef Packed = Bytes.substr(HeaderSize);
  bool IsZstd = Header->CompressionFormat == compression::Format::Zstd;
  uint64_t Size = Header->FileSize.value_or(Bytes.size());
  if (!Header->FileSize && IsZstd)
    Size = HeaderSize + sizeOfZstdFrame(Packed).value_or(Packed.size());
  if (Size > Bytes.size() || Size <= HeaderSize)
    return damaged(Name, Kind, createStringError("its size is wrong"));
  if (Header->UncompressedFileSize > MaxFileBytes)
    return fail(Name, toString(tooLarge("the unpacked bundle", MaxFileBytes)));
  // LLVM allocates what the header asks for. Zstandard's densest block holds
  // 128 KiB in four bytes.
  constexpr uint64_t MaxRatio = 128 * 1024 / 4;
  if (Header->UncompressedFileSize > Size * MaxRatio)
    return damaged(Name, Kind, createStringError("its unpacked size is wrong"));
  auto Unpacked =
      CompressedOffloadBundle::decompress(*MemoryBuffer::getMemBuffer(
          Bytes.take_front(Size), Name, /*RequiresNullTerminator=*/false));
  if (!Unpacked)
    return damaged(Name, Kind, Unpacked.takeError());
  StringRef Plain = (*Unpacked)->getBuffer();
  if (!Header->FileSize && !IsZstd)
    Size = HeaderSize + sizeOfZlibStream(Packed, Plain).value_or(0);
  if (Error E = readContainerOrPassOver(Name, "a compressed bundle", Plain))
    return E;
  return Size;
}

/// object::OffloadBinary does not check its offsets, so they are read here.
Expected<uint64_t> Unwrapper::readOffloadBinary(StringRef Name,
                                                StringRef Bytes) {
  constexpr StringLiteral Kind = "offload binary";
  constexpr uint64_t EntrySize = 40, StringsField = 8;
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(OffloadBinaryMagic.size());
  uint32_t Version = Data.getU32(At);
  uint64_t Size = Data.getU64(At), Entry = Data.getU64(At);
  // Version 1 has one entry, and gives its size here.
  uint64_t Count = Data.getU64(At);
  if (At && Version != 1 && Version != 2)
    return fail(Name, "an offload binary of unknown version " + Twine(Version));
  if (At && (Size > Bytes.size() || Size < At.tell()))
    return damaged(Name, Kind, createStringError("its size is wrong"));
  for (Count = Version == 1 ? 1 : Count; At && Count;
       --Count, Entry += EntrySize) {
    At.seek(SaturatingAdd(Entry, StringsField));
    uint64_t Strings = Data.getU64(At), NumStrings = Data.getU64(At);
    uint64_t Offset = Data.getU64(At), ImageSize = Data.getU64(At);
    StringMap<StringRef> Values;
    for (At.seek(Strings); At && NumStrings; --NumStrings) {
      uint64_t Key = Data.getU64(At), Value = Data.getU64(At);
      Data.skip(At, Version == 1 ? 0 : sizeof(uint64_t));
      Values[Data.getCStrRef(&Key)] = Data.getCStrRef(&Value);
    }
    if (!At)
      break;
    if ((ImageSize && !Offset) || SaturatingAdd(Offset, ImageSize) > Size)
      return damaged(Name, Kind, createStringError("its size is wrong"));
    std::string Id =
        (Values.lookup("triple") + "--" + Values.lookup("arch")).str();
    if (Error E = readEntry(Name, Id, Bytes.substr(Offset, ImageSize)))
      return E;
  }
  if (!At)
    return damaged(Name, Kind, At.takeError());
  return Size;
}

/// For a place that holds nothing but code for GPUs.
Error Unwrapper::readContainerOrPassOver(StringRef Name, const Twine &What,
                                         StringRef Bytes) {
  unsigned Before = NumAccountedFor;
  if (Error E = read(Name, Bytes))
    return E;
  if (NumAccountedFor == Before && !Bytes.starts_with(BundleMagic) &&
      !Bytes.starts_with(OffloadBinaryMagic) &&
      !Bytes.starts_with(CompressedMagic))
    passOver(Name, What + ", which is empty or in no known format");
  return Error::success();
}

/// Programs that load their kernels by hand keep them among their data.
Error Unwrapper::readEmbedded(StringRef Name, StringRef Bytes) {
  while (std::optional<size_t> At = findEmbeddedCode(Bytes)) {
    Bytes = Bytes.drop_front(*At);
    uint64_t Size = sizeOfCodeObject(Bytes);
    if (Error E = Size ? read(Name, Bytes.take_front(Size))
                       : readCompressed(Name, Bytes).moveInto(Size))
      return E;
    Bytes = Bytes.drop_front(Size);
  }
  return Error::success();
}

void Unwrapper::readBitcode(StringRef Name, StringRef Bytes) {
  SawBitcode = true;
  std::string Triple =
      expectedToOptional(getBitcodeTargetTriple({Bytes, Name})).value_or("");
  // A host's bitcode can hold a bundle, which is not aligned to bytes there.
  if ((isAmdgpuTarget(Triple) || Bytes.contains("__hip_fatbin")) &&
      mayBeWanted(EntryProcessor))
    passOver(Name,
             "LLVM bitcode" +
                 (EntryProcessor.empty() ? "" : " for " + EntryProcessor) +
                 "; compile or link it first");
}

/// A linker joins the containers of all its inputs, with zeros between them.
Error Unwrapper::readContainers(StringRef Name, StringRef Bytes) {
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    auto ReadOne =
        Bytes.starts_with(BundleMagic)          ? &Unwrapper::readBundle
        : Bytes.starts_with(CompressedMagic)    ? &Unwrapper::readCompressed
        : Bytes.starts_with(OffloadBinaryMagic) ? &Unwrapper::readOffloadBinary
                                                : nullptr;
    if (!ReadOne)
      return fail(Name, "unknown data follows an offload bundle");
    Expected<uint64_t> Size = (this->*ReadOne)(Name, Bytes);
    if (!Size)
      return Size.takeError();
    Bytes = Bytes.drop_front(*Size);
  }
  return Error::success();
}

Error Unwrapper::readHostObject(StringRef Name, StringRef Bytes) {
  auto File = object::ObjectFile::createObjectFile({Bytes, Name});
  if (!File)
    return damaged(Name, "object file", File.takeError());
  for (const object::SectionRef &Section : (*File)->sections()) {
    StringRef Title = expectedToOptional(Section.getName()).value_or("");
    Expected<StringRef> Contents = Section.getContents();
    if (!Contents)
      return damaged(Name, "object file", Contents.takeError());
    if (Error E = readHostSection(Name, Title, *Contents))
      return E;
  }
  return Error::success();
}

Error Unwrapper::readHostSection(StringRef Name, StringRef Title,
                                 StringRef Bytes) {
  // COFF cuts the names of an image's sections to eight characters.
  if (Title.starts_with(".hip_fat") || Title == ".llvm.offloading")
    return readContainerOrPassOver(Name, "section '" + Title + "'",
                                   Bytes.ltrim('\0'));
  if (Title.consume_front(BundleMagic))
    return readEntry(Name, Title, Bytes.ltrim('\0'));
  return readEmbedded(Name, Bytes);
}

Error Unwrapper::readArchive(StringRef Name, StringRef Bytes) {
  auto Archive = object::Archive::create({Bytes, Name});
  if (!Archive)
    return damaged(Name, "archive", Archive.takeError());
  Error Broken = Error::success();
  std::vector<object::Archive::Child> Members;
  for (const object::Archive::Child &Member : (*Archive)->children(Broken))
    Members.push_back(Member);
  if (Broken)
    return damaged(Name, "archive", std::move(Broken));
  for (const object::Archive::Child &Member : Members) {
    Expected<MemoryBufferRef> Buffer = Member.getMemoryBufferRef();
    if (!Buffer)
      return damaged(Name, "archive", Buffer.takeError());
    if (Error E = read((Name + "(" + Buffer->getBufferIdentifier() + ")").str(),
                       Buffer->getBuffer()))
      return E;
  }
  return Error::success();
}

Error Unwrapper::read(StringRef Name, StringRef Bytes) {
  constexpr unsigned MaxDepth = 8;
  if (Depth == MaxDepth)
    return fail(Name, "containers are nested too deeply");
  SaveAndRestore Nested(Depth, Depth + 1);
  // LLVM reads ELF structures in place, so they must be aligned.
  std::unique_ptr<MemoryBuffer> Aligned;
  if (!isAddrAligned(Align(8), Bytes.data())) {
    Aligned = MemoryBuffer::getMemBufferCopy(Bytes);
    Bytes = Aligned->getBuffer();
  }

  if (std::optional<std::string> Processor = processorOfElf(Bytes)) {
    if (const Chip *C = select(Name, *Processor))
      if (Error E = readCodeObject(Name, Bytes, *C, nullptr))
        return E;
    // More may have been joined to it.
    uint64_t Size = sizeOfCodeObject(Bytes);
    return Size ? readEmbedded(Name, Bytes.substr(Size)) : Error::success();
  }
  file_magic Magic = identify_magic(Bytes);
  switch (Magic) {
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
  case file_magic::offload_binary:
    return readContainers(Name, Bytes);
  case file_magic::archive:
    return readArchive(Name, Bytes);
  case file_magic::bitcode:
    readBitcode(Name, Bytes);
    return Error::success();
  default:
    break;
  }
  if (Bytes.starts_with("\177ELF") || Magic == file_magic::coff_object ||
      Magic == file_magic::pecoff_executable)
    return readHostObject(Name, Bytes);
  // A container may hold anything beside code; a file that was named may not.
  bool IsNamed = Depth == 1;
  if (isText(Bytes) && (IsNamed || !targetsOfAssembly(Bytes).empty()))
    return readText(Name, Bytes);
  if (IsNamed)
    return fail(Name, "binary data that is not a code object, an offload "
                      "bundle, an archive or a host binary");
  if (isText(Bytes) && hasInstructions(Bytes) && mayBeWanted(EntryProcessor))
    passOver(Name, "assembly that names no target");
  return readEmbedded(Name, Bytes);
}

static thread_local StringRef CurrentFile;

StringRef tandem::fileBeingRead() { return CurrentFile; }

Error Unwrapper::readFile(StringRef Name, StringRef Bytes) {
  SaveAndRestore Reading(CurrentFile, Name);
  if (Bytes.empty())
    return fail(Name, "the file is empty");
  if (Error E = read(Name, Bytes))
    return E;
  if (NumFound || Options.AllowNoCode)
    return Error::success();
  std::string Message =
      "no " + (Options.Target ? Options.Target->Name.str() : "gfx11") +
      " machine code";
  if (!OtherProcessors.empty())
    Message += "; it has code for " + join(OtherProcessors, ", ");
  if (OtherProcessors.count("gfx700"))
    Message += "; llc names that chip when it is not given -mcpu";
  if (SawBitcode)
    Message += "; it holds LLVM bitcode, so compile or link it first";
  if (!SawBitcode && OtherProcessors.empty() && !LastPassedOver.empty())
    Message += "; not read: " + LastPassedOver;
  return fail(Name, Message);
}

Error tandem::forEachCodeObject(MemoryBufferRef Input,
                                const ReadOptions &Options,
                                CodeObjectVisitor Visit) {
  return Unwrapper(Options, Visit)
      .readFile(Input.getBufferIdentifier(), Input.getBuffer());
}

/// A pipe tells no size, and may never end.
static Expected<SmallString<0>> readStream(StringRef Path) {
  Expected<sys::fs::file_t> File = Path == "-"
                                       ? sys::fs::getStdinHandle()
                                       : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return File.takeError();
  scope_exit Close([&] {
    if (Path != "-")
      sys::fs::closeFile(*File);
  });
  constexpr size_t Chunk = 64 * 1024;
  SmallString<0> Bytes;
  for (size_t Size = 0;;) {
    Bytes.resize_for_overwrite(Size + Chunk);
    Expected<size_t> Count =
        sys::fs::readNativeFile(*File, {&Bytes[Size], Chunk});
    if (!Count)
      return Count.takeError();
    Bytes.truncate(Size += *Count);
    if (!*Count)
      return Bytes;
    if (Size > MaxAssemblyBytes)
      return tooLarge("input from a pipe", MaxAssemblyBytes);
  }
}

Error tandem::forEachCodeObject(StringRef Path, const ReadOptions &Options,
                                CodeObjectVisitor Visit) {
  using sys::fs::file_type;
  bool IsStdin = Path == "-";
  sys::fs::file_status Status;
  if (std::error_code Code =
          IsStdin ? std::error_code() : sys::fs::status(Path, Status))
    return fail(Path, Code.message());
  if (is_contained({file_type::character_file, file_type::block_file},
                   Status.type()))
    return fail(Path, "a device is not a file of code");
  if (Status.getSize() > MaxFileBytes)
    return fail(Path, toString(tooLarge("the file", MaxFileBytes)));
  if (IsStdin || Status.type() == file_type::fifo_file) {
    StringRef Name = IsStdin ? "<stdin>" : Path;
    Expected<SmallString<0>> Bytes = readStream(Path);
    if (!Bytes)
      return fail(Name, toString(Bytes.takeError()));
    return forEachCodeObject({*Bytes, Name}, Options, Visit);
  }
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return fail(Path, Buffer.getError().message());
  return forEachCodeObject((*Buffer)->getMemBufferRef(), Options, Visit);
}

template <typename InputTy>
static Expected<std::vector<CodeObject>> readAll(InputTy Input,
                                                 const ReadOptions &Options) {
  std::vector<CodeObject> Objects;
  if (Error E = forEachCodeObject(Input, Options, [&](CodeObject Object) {
        Objects.push_back(std::move(Object));
        return Error::success();
      }))
    return E;
  return Objects;
}

Expected<std::vector<CodeObject>>
tandem::readCodeObjects(MemoryBufferRef Input, const ReadOptions &Options) {
  return readAll(Input, Options);
}

Expected<std::vector<CodeObject>>
tandem::readCodeObjects(StringRef Path, const ReadOptions &Options) {
  return readAll(Path, Options);
}

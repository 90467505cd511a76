//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tells the kinds of input apart, and unwraps containers. Sources: clang's
/// ClangOffloadBundler and OffloadingDesign documents.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "tandem/Object/Mark.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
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
static constexpr StringLiteral CompressedMagic = "CCOB";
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
  Error readText(StringRef Name, StringRef Bytes);
  Error readAssembly(const AssemblySource &Source);
  Error readCodeObject(StringRef Name, StringRef Bytes, const Chip &C,
                       const Assembly *Source);
  Error readHostObject(StringRef Name, StringRef Bytes);
  Error readArchive(StringRef Name, StringRef Bytes);
  Error readContainers(StringRef Name, StringRef Bytes);
  // These three return the size of the container at the start of Bytes.
  Expected<uint64_t> readBundle(StringRef Name, StringRef Bytes);
  Expected<uint64_t> readCompressed(StringRef Name, StringRef Bytes);
  Expected<uint64_t> readOffloadBinary(StringRef Name, StringRef Bytes);
  const Chip *select(StringRef Processor);

  const ReadOptions &Options;
  CodeObjectVisitor Visit;
  unsigned Depth = 0;
  unsigned NumFound = 0;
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

const Chip *Unwrapper::select(StringRef Processor) {
  const Chip *C = findChip(Processor);
  if (C && (!Options.Target || C == Options.Target))
    return C;
  OtherProcessors.insert(Processor.str());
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
  applyMarks(Facts->Comments, Object);
  ++NumFound;
  return Visit(std::move(Object));
}

Error Unwrapper::readAssembly(const AssemblySource &Source) {
  const Chip *C = Options.Target ? Options.Target : &allChips().front();
  if (StringRef Id = targetOfAssembly(Source.Text); !Id.empty()) {
    size_t Start = Id.find("-gfx");
    C = select(Start == Id.npos || !Id.starts_with("amdgcn-")
                   ? Id
                   : Id.drop_front(Start + 1).split(':').first);
  }
  if (!C)
    return Error::success();
  Expected<Assembly> Assembled = assemble(Source, *C);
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
  for (size_t At = Text.find(Start); At != Text.npos;
       At = Text.find(Start, At + 1)) {
    StringRef Part = Text.drop_front(At).split('\n').second;
    size_t End = Part.find((BundleMagic + "__END__").str());
    if (End == Part.npos)
      return fail(Name, "truncated offload bundle: a part has no end marker");
    Part = Part.take_front(Part.rfind('\n', End) + 1);
    unsigned LinesBefore = Text.take_front(At).count('\n') + 1;
    if (!targetOfAssembly(Part).empty())
      if (Error E = readAssembly({Name, Part.str(), LinesBefore}))
        return E;
  }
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
    if (Size && Id.contains("amdgcn"))
      if (Error E = read(Name, Bytes.substr(Offset, Size)))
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
  constexpr uint64_t LargestHeader = 32;
  uint64_t Size = Header->FileSize.value_or(Bytes.size());
  if (Size > Bytes.size() || Size < LargestHeader)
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
  if (Error E = read(Name, (*Unpacked)->getBuffer()))
    return E;
  return Size;
}

/// object::OffloadBinary does not check its offsets, so they are read here.
Expected<uint64_t> Unwrapper::readOffloadBinary(StringRef Name,
                                                StringRef Bytes) {
  constexpr uint64_t SizeField = 8, ImageField = 24;
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(SizeField);
  uint64_t Size = Data.getU64(At), Entry = Data.getU64(At);
  At.seek(SaturatingAdd(Entry, ImageField));
  uint64_t Offset = Data.getU64(At), ImageSize = Data.getU64(At);
  if (!At)
    return damaged(Name, "offload binary", At.takeError());
  if (!Offset || Size > Bytes.size() || SaturatingAdd(Offset, ImageSize) > Size)
    return fail(Name, "truncated or damaged offload binary: its size is wrong");
  if (Error E = read(Name, Bytes.substr(Offset, ImageSize)))
    return E;
  return Size;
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
    // COFF cuts the names of an image's sections to eight characters.
    if (!Title.starts_with(".hip_fat") && Title != ".llvm.offloading" &&
        !(Title.starts_with(BundleMagic) && Title.contains("amdgcn")))
      continue;
    Expected<StringRef> Contents = Section.getContents();
    if (!Contents)
      return damaged(Name, "object file", Contents.takeError());
    if (Error E = read(Name, Contents->ltrim('\0')))
      return E;
  }
  return Error::success();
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
    const Chip *C = select(*Processor);
    return C ? readCodeObject(Name, Bytes, *C, nullptr) : Error::success();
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
    SawBitcode = true;
    return Error::success();
  default:
    break;
  }
  if (Bytes.starts_with("\177ELF") || Magic == file_magic::coff_object ||
      Magic == file_magic::pecoff_executable)
    return readHostObject(Name, Bytes);
  // A container may hold anything beside code; a file that was named may not.
  bool IsNamed = Depth == 1;
  if (isText(Bytes) && (IsNamed || !targetOfAssembly(Bytes).empty()))
    return readText(Name, Bytes);
  if (IsNamed)
    return fail(Name, "binary data that is not a code object, an offload "
                      "bundle, an archive or a host binary");
  return Error::success();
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

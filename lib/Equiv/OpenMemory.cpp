//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Two accesses race if different work-items make them, one changes the byte,
/// and no barrier of their group lies between. The exception is an exchange:
/// two instructions of one wave, which access memory in program order.
//===----------------------------------------------------------------------===//

#include "OpenMemory.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstring>

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

/// A page and its cells take about 1.7 KiB.
static constexpr size_t MaxPages = 200'000;

static const Segment *segmentAt(const CodeObject &Object, uint64_t Address) {
  for (const Segment &S : Object.Segments)
    if (Address - S.Address < S.Size)
      return &S;
  return nullptr;
}

Build::Build(const CodeObject &Object, StringRef Assembly)
    : Code(Object), Usages(Code), Undefined(Assembly) {
  for (const Symbol &Sym : Object.Symbols) {
    const Segment *S = segmentAt(Object, Sym.Address);
    if (Sym.IsFunction || !Sym.Size || !S || S->IsExecutable)
      continue;
    ArrayRef<uint8_t> Bytes = Object.bytesAt(Sym.Address).take_front(Sym.Size);
    bool IsZero = all_of(Bytes, [](uint8_t Byte) { return Byte == 0; });
    if (IsZero || S->IsWritable)
      Variables.push_back({&Sym, IsZero ? ArrayRef<uint8_t>() : Bytes});
  }
  sort(Variables, [](const Variable &A, const Variable &B) {
    return std::tie(A.Sym->Address, A.Sym->Name) <
           std::tie(B.Sym->Address, B.Sym->Name);
  });
}

OpenMemory::OpenMemory(Build &Of, const KernelInfo &Info, Inputs &In,
                       unsigned WaveSize, bool StopsAtRace)
    : Of(Of), Info(Info), In(In), WaveSize(WaveSize), StopsAtRace(StopsAtRace),
      Accessors(Of.Code.size()) {}

static bool isLds(uint64_t Address) {
  return Address >> 32 == SharedBase >> 32;
}
static bool isLaunchData(uint64_t Address) {
  return Address >> WindowBits < FirstArgumentWindow;
}

OpenMemory::Page &OpenMemory::pageOf(uint64_t Address) {
  uint64_t Number = Address / PageSize;
  if (LastPage.first != Number) {
    std::unique_ptr<Page> &P = Pages[Number];
    if (!P)
      P = std::make_unique<Page>();
    LastPage = {Number, P.get()};
  }
  return *LastPage.second;
}

/// Gives the address that is the same in both builds. Fails for constants of
/// the code object and for addresses in no buffer.
bool OpenMemory::translate(uint64_t &Address, unsigned Size, const Access &A) {
  if (Pages.size() > MaxPages)
    A.By.fail(Fault::MemoryLimit, "the run touches too much memory");
  uint64_t Window = Address >> WindowBits;
  if (isLds(Address)) {
    Address += uint64_t(GroupNumber) * MaxLdsBytes;
    return true;
  }
  if (Window == KernargWindow || Window == PacketWindow)
    return Address - windowAddress(Window) <
           alignTo(Window == PacketWindow ? 64 : Info.KernargBytes, 16);
  if (Address >= TexelBase)
    return A.By.Current->Def->Flags & Definition::AccessesImage;
  if (Window != ImageWindow)
    return Window - FirstArgumentWindow < Info.Arguments.size() ||
           (Window < NumWindows && In.isSpareWindow(Window));

  uint64_t Offset = Address - ImageBase;
  auto After = partition_point(Of.Variables, [=](const Variable &V) {
    return V.Sym->Address <= Offset;
  });
  if (After == Of.Variables.begin())
    return false;
  const Variable &V = *--After;
  if (Offset - V.Sym->Address + (A.IsScalar ? 1 : Size) > V.Sym->Size)
    return false;
  Window = In.windowOfVariable(V.Sym->Name);
  VariableInWindow[Window] = &V;
  Address = windowAddress(Window) + Offset - V.Sym->Address;
  return true;
}

bool OpenMemory::readConstant(uint64_t Address, void *To, unsigned Size,
                              bool MayOverrun) {
  const CodeObject &Object = Of.Code.Object;
  const Segment *S = segmentAt(Object, Address - ImageBase);
  if (!S || (!MayOverrun && Address - ImageBase + Size > S->Address + S->Size))
    return false;
  std::memset(To, 0, Size);
  copy(Object.bytesAt(Address - ImageBase).take_front(Size),
       static_cast<uint8_t *>(To));
  return true;
}

/// Gives the bytes of a word that were not written their initial values.
void OpenMemory::fill(Page &P, uint64_t Address, const FirstRead &Read) {
  uint8_t Initial[4] = {};
  unsigned Window = Address >> WindowBits;
  const Variable *V =
      In.isSpareWindow(Window) ? VariableInWindow.lookup(Window) : nullptr;
  if (!V || V->Initial.empty())
    support::endian::write32le(Initial, In.word(Address, Read));
  else if (uint64_t At = Address - windowAddress(Window);
           At < V->Initial.size())
    copy(V->Initial.drop_front(At).take_front(4), Initial);
  unsigned Offset = Address % PageSize;
  for (unsigned Byte = 0; Byte < 4; ++Byte)
    if (!(P.Valid[Offset / 4] >> Byte & 1))
      P.Data[Offset + Byte] = Initial[Byte];
  P.Valid[Offset / 4] = 15;
}

/// Whether it may be a 64-bit integer. Only OpenCL's metadata names types, and
/// there the name of a vector ends in its length.
static bool mayBeLong(const KernelArgument &Argument) {
  return Argument.Size == 8 && Argument.Offset % 8 == 0 &&
         !StringRef(Argument.TypeName).ends_with("2");
}

void OpenMemory::fillFor(Page &P, uint64_t Address, unsigned Word,
                         unsigned Size, const Access &A) {
  const BoundInst &Load = *A.By.Current;
  bool StartsPointer =
      Address % 8 == 0 && Of.Usages.of(Load, Word + 1).IsPointer;
  bool EndsLongArgument =
      Address >> WindowBits == KernargWindow &&
      any_of(Info.Arguments, [=](const KernelArgument &Argument) {
        return mayBeLong(Argument) &&
               Address == windowAddress(KernargWindow) + Argument.Offset + 4;
      });
  fill(P, Address,
       {Of.Usages.of(Load, Word), StartsPointer, A.IsScalar, std::min(Size, 4u),
        EndsLongArgument});
}

/// \p A reads \p Size bytes at \p Offset of the kernel's arguments.
void OpenMemory::noteOptionalBuffers(uint64_t Offset, unsigned Size,
                                     const Access &A) {
  for (auto [Number, Argument] : enumerate(Info.Arguments)) {
    uint64_t Within = Argument.Offset - Offset;
    if (Within < Size && Argument.ValueKind == "global_buffer" &&
        is_contained(
            Of.Usages.of(*A.By.Current, A.FirstRegister + Within / 4).Constants,
            0))
      OptionalBuffers.insert(Number);
  }
}

bool OpenMemory::read(uint64_t Address, void *To, unsigned Size,
                      const Access &A) {
  if (!translate(Address, Size, A))
    return readConstant(Address, To, Size, A.IsScalar);
  if (Address >> WindowBits == KernargWindow)
    noteOptionalBuffers(Address - windowAddress(KernargWindow), Size, A);
  for (unsigned Done = 0, Piece; Done < Size; Done += Piece) {
    uint64_t At = Address + Done;
    unsigned Offset = At % PageSize;
    Piece = std::min(Size - Done, PageSize - Offset);
    Page &P = pageOf(At);
    for (uint64_t Word = At & ~uint64_t(3); Word < At + Piece; Word += 4)
      if (P.Valid[Word % PageSize / 4] != 15)
        fillFor(P, Word, A.FirstRegister + (Word + 3 - Address) / 4, Size, A);
    if (!A.IsAtomic && !isLaunchData(At))
      checkRead(P, At, Piece, A);
    std::memcpy(static_cast<uint8_t *>(To) + Done, P.Data + Offset, Piece);
  }
  return true;
}

bool OpenMemory::write(uint64_t Address, const void *From, unsigned Size,
                       const Access &A) {
  if (isLaunchData(Address) || !translate(Address, Size, A))
    return false;
  const auto *Bytes = static_cast<const uint8_t *>(From);
  for (unsigned Done = 0, Piece; Done < Size; Done += Piece) {
    unsigned Offset = (Address + Done) % PageSize;
    Piece = std::min(Size - Done, PageSize - Offset);
    Page &P = pageOf(Address + Done);
    checkWrite(P, Address + Done, Bytes + Done, Piece, A);
    std::memcpy(P.Data + Offset, Bytes + Done, Piece);
    for (unsigned Byte = Offset; Byte < Offset + Piece; ++Byte) {
      P.Valid[Byte / 4] |= 1 << Byte % 4;
      P.Written[Byte / 4] |= 1 << Byte % 4;
    }
  }
  return true;
}

void OpenMemory::preset(uint64_t Address, ArrayRef<uint8_t> Bytes) {
  for (uint8_t Byte : Bytes) {
    Page &P = pageOf(Address);
    unsigned Offset = Address++ % PageSize;
    P.Data[Offset] = Byte;
    P.Valid[Offset / 4] |= 1 << Offset % 4;
  }
}

void OpenMemory::beginGroup(uint32_t) {
  GroupEpoch = ++Epoch;
  ++GroupNumber;
}

std::string OpenMemory::describe(uint64_t Address) const {
  if (isLds(Address))
    return formatv("offset {0} of LDS", Address % MaxLdsBytes);
  if (Address >= TexelBase && Address < 2 * TexelBase)
    return "a texel of an image";
  uint64_t Window = Address >> WindowBits;
  std::string Offset =
      formatv("offset {0} of ", int64_t(Address - windowAddress(Window)));
  if (Window - FirstArgumentWindow < Info.Arguments.size())
    return Offset + "argument " + std::to_string(Window - FirstArgumentWindow);
  if (Window >= NumWindows || !In.isSpareWindow(Window))
    return formatv("address {0:x}, which is in no buffer", Address);
  const Variable *V = VariableInWindow.lookup(Window);
  return Offset + (V ? V->Sym->Name : "a buffer that the inputs point to");
}

MutableArrayRef<OpenMemory::Cell> OpenMemory::cellsOf(Page &P, unsigned Offset,
                                                      unsigned Size) {
  if (P.Cells.empty())
    P.Cells.resize(PageSize / 4);
  if (P.Cells.size() < PageSize) {
    if ((Offset | Size) % 4 == 0)
      return {&P.Cells[Offset / 4], Size / 4};
    P.Cells.resize(PageSize);
    for (unsigned Byte = PageSize; Byte-- > 0;)
      P.Cells[Byte] = P.Cells[Byte / 4];
  }
  return {&P.Cells[Offset], Size};
}

OpenMemory::Touch OpenMemory::touchBy(const Access &A) {
  uint16_t Item = A.By.FirstItem + A.Lane + 1;
  uint16_t &Accessor = Accessors[A.By.Current->Index];
  Accessor = Accessor && Accessor != Item ? Many : Item;
  return {Epoch, Item, A.IsAtomic, /*IsShared=*/false, A.CommutesAs};
}

OpenMemory::AccessOrder OpenMemory::orderOf(const Touch &Old,
                                            const Access &A) const {
  if (Old.Epoch != Epoch)
    return Old.Epoch && Old.Epoch < GroupEpoch ? AccessOrder::None
                                               : AccessOrder::Certain;
  unsigned Lane = Old.Item - 1 - A.By.FirstItem;
  if (Old.Item == Many || Lane / WaveSize != A.Lane / WaveSize)
    return AccessOrder::None;
  return Lane == A.Lane && !Old.IsShared ? AccessOrder::Certain
                                         : AccessOrder::WithinWave;
}

/// Records \p New in \p Old. An earlier access that is not ordered before it
/// can still conflict with later ones, so then both are remembered.
void OpenMemory::merge(Touch &Old, const Touch &New, AccessOrder Between) {
  if (Between == AccessOrder::None)
    Old.Item = Many;
  else if (Between == AccessOrder::WithinWave)
    Old.IsShared = true;
  else
    Old = New;
}

void OpenMemory::noteConflict(AccessOrder Between, Fault::KindTy Kind,
                              uint64_t Address, const Access &A) {
  if (Between == AccessOrder::Certain || Race)
    return;
  bool IsRace = Between == AccessOrder::None;
  if (!IsRace && Exchange && (!Exchange->IsInLds || isLds(Address)))
    return;
  std::string What = Kind == Fault::Race
                         ? "work-items race for "
                         : "the result depends on the order of atomics at ";
  (IsRace ? Race : Exchange) =
      Conflict{A.By.makeFault(Kind, What + describe(Address), A.Lane),
               A.By.Current->Index, isLds(Address)};
  if (IsRace && StopsAtRace)
    A.By.fail(Kind, What + describe(Address), A.Lane);
}

void OpenMemory::checkRead(Page &P, uint64_t Address, unsigned Size,
                           const Access &A) {
  Touch Now = touchBy(A);
  for (Cell &C : cellsOf(P, Address % PageSize, Size)) {
    AccessOrder AfterWrite = orderOf(C.Write, A);
    // A scalar load has its own cache, which does not see the wave's stores.
    if (AfterWrite == AccessOrder::WithinWave && A.IsScalar)
      AfterWrite = AccessOrder::None;
    if (AfterWrite != AccessOrder::Certain)
      noteConflict(AfterWrite,
                   C.Write.IsAtomic ? Fault::AtomicOrder : Fault::Race, Address,
                   A);
    merge(C.Read, Now, orderOf(C.Read, A));
  }
}

void OpenMemory::checkWrite(Page &P, uint64_t Address, const uint8_t *From,
                            unsigned Size, const Access &A) {
  Touch Now = touchBy(A);
  unsigned Offset = Address % PageSize;
  bool IsRepeat = std::memcmp(P.Data + Offset, From, Size) == 0;
  Fault::KindTy Kind = A.IsAtomic ? Fault::AtomicOrder : Fault::Race;
  for (Cell &C : cellsOf(P, Offset, Size)) {
    bool Commutes = A.IsAtomic || C.Write.IsAtomic
                        ? Now.CommutesAs && Now.CommutesAs == C.Write.CommutesAs
                        : IsRepeat;
    AccessOrder AfterWrite = orderOf(C.Write, A);
    noteConflict(orderOf(C.Read, A), Kind, Address, A);
    if (!Commutes)
      noteConflict(AfterWrite, Kind, Address, A);
    // The lanes of one instruction write in no particular order.
    if (std::exchange(C.WriteStep, Step) == Step &&
        AfterWrite == AccessOrder::WithinWave &&
        !(A.IsAtomic ? Now.CommutesAs : IsRepeat))
      noteConflict(AccessOrder::None, Kind, Address, A);
    // An item's own earlier write is still unordered against other items.
    bool Mixes = C.Write.Epoch == Epoch && C.Write.CommutesAs != Now.CommutesAs;
    merge(C.Write, Now, AfterWrite);
    if (Mixes)
      C.Write.CommutesAs = 0;
  }
}

uint64_t OpenMemory::bytesWritten() const {
  uint64_t Count = 0;
  for (const auto &[Number, P] : Pages)
    if (!isLds(Number * PageSize))
      for (uint8_t Bytes : P->Written)
        Count += popcount(Bytes);
  return Count;
}

uint32_t OpenMemory::finalWord(uint64_t Address) {
  Page &P = pageOf(Address);
  if (P.Valid[Address % PageSize / 4] != 15)
    fill(P, Address, {Usage()});
  return support::endian::read32le(P.Data + Address % PageSize);
}

/// If a pointer into the code object starts at \p Address: what it points to.
std::optional<std::string> OpenMemory::symbolicPointer(uint64_t Address) {
  uint64_t Offset =
      Make_64(finalWord(Address + 4), finalWord(Address)) - ImageBase;
  const CodeObject &Object = Of.Code.Object;
  const Segment *S = segmentAt(Object, Offset);
  if (!S)
    return std::nullopt;
  for (const Symbol &Sym : Object.Symbols)
    if (Offset - Sym.Address < Sym.Size)
      return Sym.Name + "+" + std::to_string(Offset - Sym.Address);
  return S->Name + "+" + std::to_string(Offset - S->Address);
}

std::vector<uint64_t> OpenMemory::differencesFrom(OpenMemory &Other) {
  std::vector<uint64_t> Words;
  for (OpenMemory *Side : {this, &Other})
    for (const auto &[Number, P] : Side->Pages)
      for (unsigned Word = 0; Word < PageSize / 4; ++Word)
        if (P->Written[Word] && !isLds(Number * PageSize))
          Words.push_back(Number * PageSize + 4 * Word);
  erase_if(Words, [&](uint64_t Address) {
    if (finalWord(Address) == Other.finalWord(Address))
      return true;
    std::optional<std::string> Target = symbolicPointer(Address);
    return Target && Target == Other.symbolicPointer(Address);
  });
  sort(Words);
  Words.erase(unique(Words), Words.end());
  return Words;
}

std::vector<uint64_t> OpenMemory::readsBeyond(const OpenMemory &Other) const {
  std::vector<uint64_t> Words;
  for (const auto &[Number, P] : Pages) {
    uint64_t Window = Number * PageSize >> WindowBits;
    if (Window - FirstArgumentWindow >= Info.Arguments.size())
      continue;
    auto Theirs = Other.Pages.find(Number);
    for (unsigned Word = 0; Word < PageSize / 4; ++Word)
      if (P->Valid[Word] && !P->Written[Word] &&
          (Theirs == Other.Pages.end() || !Theirs->second->Valid[Word]))
        Words.push_back(Number * PageSize + 4 * Word);
  }
  sort(Words);
  return Words;
}

std::string OpenMemory::describeDifference(OpenMemory &Other,
                                           uint64_t Address) {
  auto Show = [Address](OpenMemory &Side) -> std::string {
    if (!Side.pageOf(Address).Written[Address % PageSize / 4])
      return "nothing";
    uint32_t Word = Side.finalWord(Address);
    return formatv("{0:x8} ({1:e7} as f32)", Word, bit_cast<float>(Word));
  };
  return "at " + describe(Address) + ", the first build writes " + Show(*this) +
         " and the second " + Show(Other);
}

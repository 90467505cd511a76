//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Cuts the code of an image into functions and decodes them. Code that no
/// symbol covers, as in a stripped file, becomes functions too, so that a
/// check misses nothing.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "tandem/Object/BuildNote.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace tandem;

namespace {
struct Piece {
  DecodedFunction Function;
  uint64_t End = 0;
  /// No symbol gives its size, so a call into it starts another function.
  bool IsOpen = true;
  bool IsDecoded = false;
  std::vector<Jump> Jumps;
};

class FunctionBuilder {
public:
  FunctionBuilder(const ElfFacts &Facts, const Assembly *Source,
                  CodeObject &Object);
  void cut(const Segment &Code, KernelMap &Kernels);
  Error splitUnnamedPieces();
  Error decodeAll(unsigned WaveSize, const BuildNotes &Notes);
  Error finish(const KernelMap &Kernels);

private:
  bool isPadding(uint64_t Address) const;
  Piece &addPiece(uint64_t Start, uint64_t End);
  Piece *pieceStartingAt(uint64_t Address);
  Error decode(Piece &P, unsigned WaveSize);
  Error decodeWithCallees(Piece &Root, unsigned WaveSize);
  void decodeAt(Decoder &D, ArrayRef<uint8_t> Bytes, DecodedInst &I) const;
  void addSourceLines(DecodedFunction &F) const;
  void link(DecodedFunction &F, ArrayRef<Jump> Jumps) const;
  void noteUnread(const KernelMap &Kernels);

  const ElfFacts &Facts;
  const Assembly *Source;
  CodeObject &Object;
  DenseMap<uint64_t, const Placement *> Placements;
  std::map<uint64_t, Piece> Pieces;
};
} // namespace

FunctionBuilder::FunctionBuilder(const ElfFacts &Facts, const Assembly *Source,
                                 CodeObject &Object)
    : Facts(Facts), Source(Source), Object(Object) {
  if (!Source)
    return;
  Placements.reserve(Source->Placements.size());
  for (const Placement &P : Source->Placements) {
    std::optional<uint64_t> Section = Facts.SectionAddresses[P.Section];
    if (!Section)
      continue;
    Placements[*Section + P.Offset] = &P;
    if (P.IllegalPair != DecodedInst::NoIndex)
      Object.IllegalPairs.emplace_back(
          *Section + P.Offset, Source->IllegalPairs[P.IllegalPair].Text);
  }
  sort(Object.IllegalPairs, less_first());
}

bool FunctionBuilder::isPadding(uint64_t Address) const {
  constexpr uint32_t Nop = 0xbf800000, CodeEnd = 0xbf9f0000;
  uint32_t Word = support::endian::read32le(Object.bytesAt(Address).data());
  return is_contained({0u, Nop, CodeEnd}, Word) &&
         !Placements.contains(Address);
}

Piece &FunctionBuilder::addPiece(uint64_t Start, uint64_t End) {
  Piece &P = Pieces[Start];
  P.End = End;
  P.Function.Address = Start;
  auto Label = Facts.Labels.find(Start);
  P.Function.Name = Label != Facts.Labels.end()
                        ? Label->second.Name
                        : "code_at_0x" + utohexstr(Start, /*LowerCase=*/true);
  return P;
}

void FunctionBuilder::cut(const Segment &Code, KernelMap &Kernels) {
  uint64_t End = Code.Address + Code.Bytes.size();
  // The start of each function, and its size if a symbol gives one.
  std::map<uint64_t, uint64_t> Starts;
  uint64_t Covered = 0;
  for (const auto &[Address, Label] :
       make_range(Facts.Labels.lower_bound(Code.Address),
                  Facts.Labels.lower_bound(End)))
    if (Label.IsFunction || (Label.IsGlobal && Address >= Covered)) {
      Starts[Address] = std::min(Label.Size, End - Address);
      Covered = Address + Starts[Address];
    }
  for (const auto &Kernel :
       make_range(Kernels.lower_bound(Code.Address), Kernels.lower_bound(End)))
    Starts.try_emplace(Kernel.first, 0);
  Starts[End] = 0;

  uint64_t Uncovered = Code.Address;
  for (auto It = Starts.begin();; ++It) {
    auto [Start, Size] = *It;
    while (Uncovered + 4 <= Start && isPadding(Uncovered))
      Uncovered += 4;
    if (Uncovered + 4 <= Start)
      addPiece(Uncovered, Start);
    if (Start == End)
      return;
    uint64_t Next = std::next(It)->first;
    Uncovered = Size ? std::min(Start + Size, Next) : Next;
    Piece &P = addPiece(Start, Uncovered);
    P.IsOpen = !Size;
    if (auto Kernel = Kernels.find(Start); Kernel != Kernels.end()) {
      P.Function.Name = Kernel->second.Name;
      P.Function.WaveSize = Kernel->second.WaveSize;
      P.Function.Kernel = std::move(Kernel->second.Info);
    }
  }
}

Piece *FunctionBuilder::pieceStartingAt(uint64_t Address) {
  auto It = Pieces.upper_bound(Address);
  if (It == Pieces.begin())
    return nullptr;
  Piece &P = (--It)->second;
  if (It->first == Address)
    return &P;
  if (!P.IsOpen || P.IsDecoded || Address >= P.End || Address % 4)
    return nullptr;
  return &addPiece(Address, std::exchange(P.End, Address));
}

void FunctionBuilder::decodeAt(Decoder &D, ArrayRef<uint8_t> Bytes,
                               DecodedInst &I) const {
  const Placement *P = Placements.lookup(I.Address);
  I.AsmLine = P ? P->Line : 0;
  Inst &Plain = I;
  if (P && P->IllegalPair != DecodedInst::NoIndex) {
    const auto &[X, Y] = Source->IllegalPairs[P->IllegalPair].Halves;
    Plain = {asOperation(X), asOperation(Y)};
    I.Size = 8;
    I.IsValid = false;
  } else if (!D.decode(Bytes, I.MC, Plain)) {
    static const Opcode NoInstruction{".long"};
    Plain = Inst();
    I.Op = &NoInstruction;
    I.IsValid = false;
  }
}

static void countRegisters(const Operation &Op, DecodedFunction &F) {
  for (const Operand &Reg : concat<const Operand>(Op.Defs, Op.Srcs))
    if (Reg.isVgpr())
      F.VgprsNamed = std::max(F.VgprsNamed, Reg.Value + Reg.Width);
    else if (Reg.isSgpr() && Reg.Value < sreg::VccLo)
      F.SgprsNamed = std::max(F.SgprsNamed, Reg.Value + Reg.Width);
}

Error FunctionBuilder::decode(Piece &P, unsigned WaveSize) {
  std::unique_ptr<Decoder> &D = Object.Decoders[WaveSize == 64];
  if (!D)
    if (Error E = Decoder::create(*Object.Target, WaveSize).moveInto(D))
      return E;
  DecodedFunction &F = P.Function;
  F.WaveSize = WaveSize;
  F.Insts.clear();
  ArrayRef<uint8_t> Bytes =
      Object.bytesAt(F.Address).take_front(P.End - F.Address);
  F.Insts.reserve(Bytes.size() / 4);
  for (size_t Offset = 0; Offset + 4 <= Bytes.size();) {
    DecodedInst &I = F.Insts.emplace_back();
    I.Address = F.Address + Offset;
    decodeAt(*D, Bytes.drop_front(Offset), I);
    Offset += I.Size;
  }
  while (!F.Insts.empty() && isPadding(F.Insts.back().Address))
    F.Insts.pop_back();
  F.Size = F.Insts.empty()
               ? 0
               : F.Insts.back().Address + F.Insts.back().Size - F.Address;
  P.Jumps = findJumps(Object, F);
  P.IsDecoded = true;
  return Error::success();
}

Error FunctionBuilder::decodeWithCallees(Piece &Root, unsigned WaveSize) {
  SmallVector<Piece *> Work = {&Root};
  while (!Work.empty()) {
    Piece &P = *Work.pop_back_val();
    if (!P.IsDecoded)
      if (Error E = decode(P, WaveSize))
        return E;
    for (const Jump &J : P.Jumps)
      if (Piece *Callee = pieceStartingAt(J.To);
          Callee && !Callee->IsDecoded && !Callee->Function.Kernel)
        Work.push_back(Callee);
  }
  return Error::success();
}

/// The wave size that the function's scalar handling of EXEC reveals, or 0.
static unsigned revealedWaveSize(const DecodedFunction &F) {
  for (const DecodedInst &I : F.Insts) {
    if (I.Op->Class != OpClass::Salu)
      continue;
    // s_and_saveexec and its kin name a mask as wide as the EXEC they write.
    if (I.Defs.size() > 1 && I.Defs[1].isExec())
      return 32 * std::max(I.Defs[0].Width, I.Srcs[0].Width);
    if (is_contained(concat<const Operand>(I.Defs, I.Srcs),
                     Operand::sgpr(sreg::ExecLo, 2)))
      return 64;
  }
  return 0;
}

/// Neighbours in a stripped file can differ in wave size.
Error FunctionBuilder::splitUnnamedPieces() {
  // Assembly without symbols is one function.
  if (Source && Pieces.size() == 1)
    return Error::success();
  std::vector<uint64_t> Starts;
  for (auto &[Address, P] : Pieces) {
    if (P.Function.Kernel || Facts.Labels.count(Address))
      continue;
    if (Error E = decode(P, 32))
      return E;
    P.IsDecoded = false;
    append_range(Starts, findFunctionStarts(P.Function, P.Jumps));
    P.Function.Insts = std::vector<DecodedInst>();
  }
  uint64_t Address = 0;
  for (uint64_t Start : Starts) {
    Address = std::max(Address, Start);
    while (Object.bytesAt(Address).size() >= 8 && isPadding(Address))
      Address += 4;
    pieceStartingAt(Address);
  }
  return Error::success();
}

static bool hasUnknownCallee(const Piece &P) {
  return count_if(P.Function.Insts, [](const DecodedInst &I) {
           return I.Op->Role == OpRole::Call;
         }) > count_if(P.Jumps, [](const Jump &J) { return J.IsCall; });
}

/// A function gets the wave size of the first of these that gives one: a kernel
/// that calls it, \p WaveSize, Tandem's build note, its use of EXEC, and the
/// kernels around it.
Error FunctionBuilder::decodeAll(unsigned WaveSize, const BuildNotes &Notes) {
  bool HasWave32 = false, HasWave64 = false;
  for (Piece &P : make_second_range(Pieces)) {
    if (!P.Function.Kernel)
      continue;
    (P.Function.WaveSize == 64 ? HasWave64 : HasWave32) = true;
    if (Error E = decodeWithCallees(P, P.Function.WaveSize))
      return E;
  }
  bool CallsUnknown = any_of(make_second_range(Pieces), hasUnknownCallee);
  unsigned Usual = HasWave64 && !HasWave32 ? 64 : 32;

  auto Evident = [&](const DecodedFunction &F) {
    unsigned Given = WaveSize ? WaveSize : Notes.waveSizeOf(F.Name);
    return Given ? Given : revealedWaveSize(F);
  };
  // Compilers form pairs only in wave32, so they are a fault only if a kernel
  // may reach them through a pointer.
  auto Likely = [&](const DecodedFunction &F) {
    bool HasPair = any_of(F.Insts, [](const Inst &I) { return I.isPair(); });
    return HasPair && !CallsUnknown ? 32 : Usual;
  };
  using SizeRule = function_ref<unsigned(const DecodedFunction &)>;
  for (SizeRule Rule : {SizeRule(Evident), SizeRule(Likely)})
    for (Piece &P : make_second_range(Pieces)) {
      if (P.IsDecoded)
        continue;
      if (Error E = decode(P, Usual))
        return E;
      unsigned Size = Rule(P.Function);
      P.IsDecoded = Size == Usual;
      if (Error E = Size ? decodeWithCallees(P, Size) : Error::success())
        return E;
    }
  return Error::success();
}

void FunctionBuilder::addSourceLines(DecodedFunction &F) const {
  ArrayRef<SourceRow> Rows = Facts.SourceRows;
  const SourceRow *Next = partition_point(
      Rows, [&](const SourceRow &Row) { return Row.Address < F.Address; });
  for (DecodedInst &I : F.Insts) {
    while (Next != Rows.end() && Next->Address <= I.Address)
      ++Next;
    if (Next != Rows.begin()) {
      I.SourceFile = Next[-1].File;
      I.SourceLine = Next[-1].Line;
    }
  }
}

void FunctionBuilder::link(DecodedFunction &F, ArrayRef<Jump> Jumps) const {
  for (const Jump &J : Jumps) {
    const DecodedFunction *Owner = Object.functionAt(J.To);
    if (Owner == &F && !J.IsCall) {
      auto To = partition_point(
          F.Insts, [&](const DecodedInst &I) { return I.Address < J.To; });
      if (To != F.Insts.end() && To->Address == J.To)
        F.Insts[J.From].Target = To - F.Insts.begin();
    } else if (Owner && Owner->Address == J.To) {
      F.Insts[J.From].Callee = Owner - Object.Functions.data();
    }
  }
}

static bool runsOffItsEnd(const DecodedFunction &F) {
  return F.Insts.empty() ||
         !is_contained({OpClass::Branch, OpClass::Control},
                       F.Insts.back().Op->Class) ||
         F.Insts.back().Op->is(OpId::Clause);
}

static void followCalls(std::vector<DecodedFunction> &Functions) {
  SmallVector<const DecodedFunction *> Wave64;
  for (const DecodedFunction &F : Functions) {
    if (F.Kernel && F.WaveSize == 64)
      Wave64.push_back(&F);
    for (const DecodedInst &I : F.Insts)
      if (I.Callee != DecodedInst::NoIndex)
        Functions[I.Callee].MayBeData = false;
  }
  while (!Wave64.empty())
    for (const DecodedInst &I : Wave64.pop_back_val()->Insts)
      if (I.Callee != DecodedInst::NoIndex &&
          !std::exchange(Functions[I.Callee].IsCalledInWave64, true))
        Wave64.push_back(&Functions[I.Callee]);
}

void FunctionBuilder::noteUnread(const KernelMap &Kernels) {
  for (const auto &[Address, Kernel] : Kernels)
    if (!Pieces.count(Address) && !Facts.Labels.count(Address))
      Object.Unread.push_back("kernel '" + Kernel.Name +
                              "', whose section is not executable");
  if (!Source)
    return;
  for (const Placement &P : Source->Placements) {
    std::optional<uint64_t> Section = Facts.SectionAddresses[P.Section];
    uint64_t Address = Section.value_or(0) + P.Offset;
    const DecodedFunction *F = Section ? Object.functionAt(Address) : nullptr;
    auto IsBefore = [&](const DecodedInst &I) { return I.Address < Address; };
    if (F && partition_point(F->Insts, IsBefore) != F->Insts.end() &&
        partition_point(F->Insts, IsBefore)->Address == Address)
      continue;
    Object.Unread.push_back("the instruction on line " + utostr(P.Line) +
                            (F ? ", which overlaps the data before it"
                               : ", whose section is not executable"));
    return;
  }
}

Error FunctionBuilder::finish(const KernelMap &Kernels) {
  std::vector<std::vector<Jump>> Jumps;
  for (auto &[Address, P] : Pieces) {
    DecodedFunction &F = P.Function;
    auto Label = Facts.Labels.find(Address);
    bool IsFunction = Label != Facts.Labels.end() && Label->second.IsFunction;
    if (Source && Source->NamesTarget && P.IsOpen && !F.Kernel && IsFunction &&
        runsOffItsEnd(F))
      return createStringError("it ends in the middle of '" + F.Name + "'");
    if (F.Insts.empty())
      continue;
    F.MayBeData = Pieces.size() > 1 && !F.Kernel && !IsFunction &&
                  !Placements.contains(Address) && runsOffItsEnd(F);
    for (const DecodedInst &I : F.Insts) {
      countRegisters(I, F);
      countRegisters(I.Y, F);
    }
    if (F.Kernel && !F.Kernel->HasMetadata)
      F.Kernel->Sgprs = F.SgprsNamed;
    addSourceLines(F);
    Object.Functions.push_back(std::move(F));
    Jumps.push_back(std::move(P.Jumps));
  }
  for (auto [F, Its] : zip(Object.Functions, Jumps))
    link(F, Its);
  followCalls(Object.Functions);
  noteUnread(Kernels);
  return Error::success();
}

Error tandem::decodeFunctions(const ElfFacts &Facts, KernelMap Kernels,
                              const Assembly *Source, unsigned WaveSize,
                              CodeObject &Object) {
  FunctionBuilder Builder(Facts, Source, Object);
  for (const Segment &S : Object.Segments)
    if (S.IsExecutable)
      Builder.cut(S, Kernels);
  BuildNotes Notes(Facts.Comments);
  if (Error E = Builder.splitUnnamedPieces())
    return E;
  if (Error E = Builder.decodeAll(WaveSize, Notes))
    return E;
  if (Error E = Builder.finish(Kernels))
    return E;
  Notes.applyTo(Object);
  return Error::success();
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Loads, stores and atomics in every address space, and abstract images.
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "InstructionTable.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

namespace {

enum class Space : uint8_t { Global, Flat, Scratch, Lds, Buffer };
enum class Verb : uint8_t { Load, Store, Atomic };

/// Those up to Xor give the same result in any order.
enum class AtomicOp : uint8_t {
  Add,
  Sub,
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  And,
  Or,
  Xor,
  Swap,
  CompareSwap,
  Increment,
  Decrement,
  ReverseSub,
  ClampedSub,
  MaskOr,
  AddFloat,
  MinFloat,
  MaxFloat,
};

/// A memory instruction's Param.
struct Form {
  Space Where : 4;
  Verb What : 4;
  uint8_t Bytes;
  AtomicOp Op;
  /// A 16-bit access of one half of a register.
  Arg::PartTy Part : 2;
  bool IsSigned : 1;
  /// For LDS: 0 for one address, 1 for two, and 2 for two whose offsets count
  /// in units of 64 elements.
  uint8_t TwoAddresses : 2;
  /// For LDS atomics.
  bool Returns : 1;

  static Form of(const Action &A) { return bit_cast<Form>(A.Def->Param); }
};

/// Buffer addressing flags in Imm[1].
enum : int32_t { HasOffset = 1, HasIndex = 2 };

/// Nothing for a buffer access outside the descriptor's range, which reads
/// zero and writes nothing.
using Address = std::optional<U64>;

} // namespace

static bool bindMemory(Action &A, const DecodedOperation &S) {
  const Form F = Form::of(A);
  ArrayRef<DecodedOperand> Args = S.Args;
  SmallVector<Arg, 3> Data;
  bool Returns =
      F.What == Verb::Load || (F.What == Verb::Atomic && (F.Returns || S.Glc));
  if (F.Where == Space::Buffer) {
    // One operand is both the data and the result.
    if (F.What != Verb::Load)
      Data.push_back(Args.front());
    if (Returns)
      A.Dst = Args.front();
    if (F.What == Verb::Atomic)
      A.Dst.Width = F.Bytes / 4;
    A.Src.assign(Args.begin() + 1, Args.end());
    A.Imm[1] = (S.OffEn ? HasOffset : 0) | (S.IdxEn ? HasIndex : 0);
  } else {
    if (Returns)
      A.Dst = Args.front();
    for (const DecodedOperand &Each : drop_begin(Args, Returns))
      (!A.Src.empty() && Each.isVgpr() ? Data : A.Src).push_back(Each);
  }
  A.NumAddressArgs = A.Src.size();
  A.Dst.Part = F.Part;
  for (Arg &Each : Data)
    Each.Part = F.Bytes < 4 && F.Part == Arg::Whole ? Arg::Low : F.Part;
  A.Src.append(Data);

  A.Imm[0] = S.Immediate;
  if (F.TwoAddresses) {
    int Unit = F.Bytes * (F.TwoAddresses == 1 ? 1 : 64);
    A.Imm[0] = (S.Immediate & 0xff) * Unit;
    A.Imm[1] = (S.Immediate >> 8) * Unit;
  }
  if (F.Where == Space::Lds || F.Where == Space::Flat)
    A.Counters |= LdsCounter;
  if (F.Where != Space::Lds && Returns)
    A.Counters |= VectorCounter;
  return true;
}

static U64 descriptorBase(WaveState &W, const Arg &Descriptor) {
  return W.scalar(Descriptor) & maskTrailingOnes<U64>(48);
}

static Address bufferAddress(WaveState &W, const Action &A, unsigned Lane,
                             unsigned Extra, unsigned Bytes) {
  const U32 *Descriptor = &W.Sgprs[A.Src[1].Reg];
  U32 Stride = Descriptor[1] >> 16 & 0x3fff, Records = Descriptor[2];
  if (Descriptor[1] >> 30 || Descriptor[3] >> 23 & 1) {
    W.fail(Fault::Unsupported, "unsupported swizzled buffer", Lane);
    return std::nullopt;
  }
  U64 Operand = W.lane(A.Src[0], Lane);
  U64 Index = A.Imm[1] & HasIndex ? U32(Operand) : 0;
  U32 Offset = A.Imm[0] + Extra;
  if (A.Imm[1] & HasOffset)
    Offset += A.Imm[1] & HasIndex ? Operand >> 32 : Operand;
  U64 ScalarOffset = U32(W.scalar(A.Src[2])), End = U64(Offset) + Bytes;
  const bool OutOfRangeBySelect[] = {Index >= Records || End > Stride,
                                     Index >= Records, Records == 0,
                                     End + ScalarOffset > Records};
  if (OutOfRangeBySelect[Descriptor[3] >> 28 & 3])
    return std::nullopt;
  return descriptorBase(W, A.Src[1]) + ScalarOffset + Index * Stride + Offset;
}

/// The flat address of \p Bytes bytes that lie \p Extra into a lane's access.
static Address addressOf(WaveState &W, const Action &A, unsigned Lane,
                         unsigned Extra, unsigned Bytes) {
  Space Where = Form::of(A).Where;
  if (Where == Space::Buffer)
    return bufferAddress(W, A, Lane, Extra, Bytes);
  U64 Sum = W.lane(A.Src[0], Lane) + A.Imm[0] + I32(Extra);
  if (A.NumAddressArgs > 1)
    Sum += W.scalar(A.Src[1]);
  return Where == Space::Lds       ? SharedBase + U32(Sum)
         : Where == Space::Scratch ? PrivateBase + U32(Sum)
                                   : Sum;
}

static bool isPrivate(U64 At) { return At >> 32 == PrivateBase >> 32; }
static bool isShared(U64 At) { return At >> 32 == SharedBase >> 32; }

/// Fails, with no fault, if any of the bytes is out of bounds.
static bool tryTransfer(const Access &By, U64 At, void *Data, unsigned Bytes,
                        bool IsWrite) {
  Dispatch &Launch = By.By.Launch;
  U64 End = U64(U32(At)) + Bytes;
  if (isPrivate(At)) {
    if (End > Launch.ScratchBytes)
      return false;
    void *Stored =
        &By.By.Scratch[size_t(By.Lane) * Launch.ScratchBytes + U32(At)];
    std::memcpy(IsWrite ? Stored : Data, IsWrite ? Data : Stored, Bytes);
    return true;
  }
  if (isShared(At) && End > Launch.LdsBytes)
    return false;
  return IsWrite ? Launch.Mem.write(At, Data, Bytes, By)
                 : Launch.Mem.read(At, Data, Bytes, By);
}

static std::string describeOutOfBounds(const Dispatch &Launch, U64 At,
                                       unsigned Bytes, bool IsWrite) {
  auto Within = [At](StringRef Name, U32 Size) {
    return formatv("offset {0} of {1} ({2} bytes)", I32(At), Name, Size).str();
  };
  return formatv("out-of-bounds {0} of {1} bytes at {2}",
                 IsWrite ? "write" : "read", Bytes,
                 isPrivate(At)  ? Within("scratch memory", Launch.ScratchBytes)
                 : isShared(At) ? Within("LDS", Launch.LdsBytes)
                                : Launch.Mem.describe(At));
}

static void transfer(const Access &By, U64 At, void *Data, unsigned Bytes,
                     bool IsWrite) {
  if (tryTransfer(By, At, Data, Bytes, IsWrite))
    return;
  Dispatch &Launch = By.By.Launch;
  auto Lane = By.IsScalar ? std::nullopt : std::optional(By.Lane);
  auto Message = [&] {
    return describeOutOfBounds(Launch, At, Bytes, IsWrite);
  };
  if (!Launch.Tolerated || IsWrite || By.IsAtomic ||
      !(isPrivate(At) || isShared(At) || Launch.Mem.isNearBuffer(At)))
    return By.By.fail(Fault::OutOfBounds, Message(), Lane);

  if (!Launch.Tolerated->Count++)
    Launch.Tolerated->First =
        By.By.makeFault(Fault::OutOfBounds, Message(), Lane).Message;
  // A wide load may straddle the end, and still needs the bytes before it.
  for (auto [Offset, Byte] :
       enumerate(MutableArrayRef(static_cast<uint8_t *>(Data), Bytes)))
    if (!tryTransfer(By, At + Offset, &Byte, 1, /*IsWrite=*/false))
      Byte = 0;
}

/// Adds the requests for \p Bytes bytes that lie \p Extra into the accesses of
/// 32 lanes from \p First on.
static void addRequests(WaveState &W, const Action &A, unsigned First,
                        unsigned Extra, unsigned Bytes,
                        SmallVectorImpl<MemoryRequest> &Requests) {
  MemoryRequest Lds{/*IsLds=*/true, Bytes}, Global{false, Bytes};
  MemoryRequest Scratch{false, std::min(Bytes, 4u)};
  forEachLane(U32(W.exec() >> First), [&](unsigned Lane) {
    Address At = addressOf(W, A, First + Lane, Extra, std::min(Bytes, 4u));
    if (!At)
      return;
    MemoryRequest &To = isShared(*At) ? Lds : isPrivate(*At) ? Scratch : Global;
    To.Active |= 1u << Lane;
    To.Addresses[Lane] = *At;
    // The hardware interleaves the scratch memory of a wave's lanes by dwords.
    if (&To == &Scratch)
      To.Addresses[Lane] = PrivateBase + (U64(W.FirstItem) << 20) +
                           U64(U32(*At) / 4) * 4 * W.Size + 4 * (First + Lane) +
                           *At % 4;
  });
  for (const MemoryRequest *Request : {&Lds, &Global})
    if (Request->Active)
      Requests.push_back(*Request);
  for (unsigned Done = 0; Scratch.Active && Done < Bytes; Done += 4) {
    Requests.push_back(Scratch);
    for (U64 &At : Scratch.Addresses)
      At += 4 * W.Size;
  }
}

/// Call it before the instruction overwrites its address.
static void reportAddresses(WaveState &W, const Action &A) {
  const Form F = Form::of(A);
  for (unsigned First = 0; W.Launch.Accesses && First < W.Size; First += 32) {
    SmallVector<MemoryRequest, 2> Requests;
    addRequests(W, A, First, 0, F.Bytes, Requests);
    if (F.TwoAddresses)
      addRequests(W, A, First, A.Imm[1] - A.Imm[0], F.Bytes, Requests);
    if (!Requests.empty())
      W.Launch.Accesses->addAccess(W.Number, *W.Current->Source,
                                   F.What != Verb::Load, Requests);
  }
}

/// Moves one lane's data, which for two addresses is both elements.
static void transferLane(WaveState &W, const Action &A, unsigned Lane,
                         U32 *Data, bool IsWrite) {
  const Form F = Form::of(A);
  // A buffer's range is checked for each 32 bits.
  unsigned Piece = F.Where == Space::Buffer ? std::min(+F.Bytes, 4) : F.Bytes;
  unsigned Total = F.TwoAddresses ? 2 * F.Bytes : F.Bytes;
  for (unsigned Done = 0; Done < Total; Done += Piece) {
    unsigned Extra = F.TwoAddresses && Done ? A.Imm[1] - A.Imm[0] : Done;
    if (Address At = addressOf(W, A, Lane, Extra, Piece))
      transfer({W, Lane, Done / 4}, *At, Data + Done / 4, Piece, IsWrite);
  }
}

static void beginAccess(WaveState &W) {
  W.Launch.Mem.beginInstruction();
  // Compilers drop the barriers of a group that fits in one wave.
  if (W.Launch.Info.MaxWorkgroupSize <= W.Size)
    W.Launch.Mem.synchronize();
}

/// A shortcut for the loads of tiled kernels. Returns the lanes that are left,
/// because they are out of bounds or the load has another form.
static U64 loadWordsFromLds(WaveState &W, const Action &A) {
  const Form F = Form::of(A);
  U64 Left = W.exec();
  if (F.Where != Space::Lds || F.Bytes < 4 || F.TwoAddresses)
    return Left;
  ArrayRef<uint8_t> Lds = W.Launch.Mem.plainLds();
  const U32 *Addresses = W.vgpr(A.Src[0].Reg);
  U32 *To = W.vgpr(A.Dst.Reg);
  forEachLane(Lds.empty() ? 0 : Left, [&, Stride = W.Size](unsigned Lane) {
    U64 At = U32(Addresses[Lane] + A.Imm[0]);
    if (At + F.Bytes > Lds.size())
      return;
    for (unsigned Word = 0; Word < F.Bytes / 4; ++Word)
      std::memcpy(To + Word * Stride + Lane, &Lds[At + 4 * Word], 4);
    Left &= ~(U64(1) << Lane);
  });
  return Left;
}

static void load(WaveState &W, const Action &A) {
  const Form F = Form::of(A);
  beginAccess(W);
  reportAddresses(W, A);
  forEachLane(loadWordsFromLds(W, A), [&](unsigned Lane) {
    U32 Data[4] = {};
    transferLane(W, A, Lane, Data, /*IsWrite=*/false);
    if (F.IsSigned)
      Data[0] = SignExtend32(Data[0], 8 * F.Bytes);
    U32 Old = W.vgpr(A.Dst.Reg)[Lane];
    if (F.Part != Arg::Whole)
      Data[0] = F.Part == Arg::Low ? packHalves(Data[0], Old >> 16)
                                   : packHalves(Old, Data[0]);
    for (unsigned Reg = 0; Reg < A.Dst.Width; ++Reg)
      W.vgpr(A.Dst.Reg + Reg)[Lane] = Data[Reg];
  });
}

/// The words of all data operands, in order.
static std::array<U32, 4> dataOf(WaveState &W, const Action &A, unsigned Lane) {
  std::array<U32, 4> Data = {};
  unsigned Count = 0;
  for (const Arg &Each : drop_begin(A.Src, A.NumAddressArgs))
    for (unsigned Reg = 0; Reg < Each.Width && Count < Data.size(); ++Reg)
      Data[Count++] =
          W.vgpr(Each.Reg + Reg)[Lane] >> (Each.Part == Arg::High ? 16 : 0);
  return Data;
}

static void store(WaveState &W, const Action &A) {
  beginAccess(W);
  reportAddresses(W, A);
  forEachLane(W.exec(), [&](unsigned Lane) {
    transferLane(W, A, Lane, dataOf(W, A, Lane).data(), /*IsWrite=*/true);
  });
}

template <class U> static U applyAtomic(AtomicOp Op, U Old, U X, U Y) {
  using I = std::make_signed_t<U>;
  using F = std::conditional_t<sizeof(U) == 4, float, double>;
  auto AsFloats = [&](F (*Combine)(F, F)) {
    F Result = Combine(bit_cast<F>(Old), bit_cast<F>(X));
    return bit_cast<U>(std::isnan(Result) ? F(NAN) : Result);
  };
  switch (Op) {
  case AtomicOp::Add:
    return Old + X;
  case AtomicOp::Sub:
    return Old - X;
  case AtomicOp::MinSigned:
    return std::min<I>(Old, X);
  case AtomicOp::MinUnsigned:
    return std::min(Old, X);
  case AtomicOp::MaxSigned:
    return std::max<I>(Old, X);
  case AtomicOp::MaxUnsigned:
    return std::max(Old, X);
  case AtomicOp::And:
    return Old & X;
  case AtomicOp::Or:
    return Old | X;
  case AtomicOp::Xor:
    return Old ^ X;
  case AtomicOp::Swap:
    return X;
  case AtomicOp::CompareSwap:
    return Old == Y ? X : Old;
  case AtomicOp::Increment:
    return Old >= X ? 0 : Old + 1;
  case AtomicOp::Decrement:
    return Old == 0 || Old > X ? X : Old - 1;
  case AtomicOp::ReverseSub:
    return X - Old;
  case AtomicOp::ClampedSub:
    return Old < X ? 0 : Old - X;
  case AtomicOp::MaskOr:
    return (Old & ~X) | Y;
  case AtomicOp::AddFloat:
    return AsFloats([](F P, F Q) { return P + Q; });
  case AtomicOp::MinFloat:
    return AsFloats([](F P, F Q) { return std::fmin(P, Q); });
  case AtomicOp::MaxFloat:
    return AsFloats([](F P, F Q) { return std::fmax(P, Q); });
  }
  llvm_unreachable("unknown atomic");
}

static void atomic(WaveState &W, const Action &A) {
  const Form F = Form::of(A);
  beginAccess(W);
  reportAddresses(W, A);
  Access By{W};
  By.IsAtomic = true;
  if (!A.Dst.isVgpr() && F.Op <= AtomicOp::Xor)
    By.CommutesAs = F.Bytes << 4 | uint8_t(std::max(F.Op, AtomicOp::Sub));
  forEachLane(W.exec(), [&](unsigned Lane) {
    By.Lane = Lane;
    U64 Old = 0;
    if (Address At = addressOf(W, A, Lane, 0, F.Bytes)) {
      std::array<U32, 4> X = dataOf(W, A, Lane);
      transfer(By, *At, &Old, F.Bytes, /*IsWrite=*/false);
      U64 New = F.Bytes == 4 ? applyAtomic<U32>(F.Op, Old, X[0], X[1])
                             : applyAtomic<U64>(F.Op, Old, Make_64(X[1], X[0]),
                                                Make_64(X[3], X[2]));
      transfer(By, *At, &New, F.Bytes, /*IsWrite=*/true);
    }
    for (unsigned Reg = 0; A.Dst.isVgpr() && Reg < A.Dst.Width; ++Reg)
      W.vgpr(A.Dst.Reg + Reg)[Lane] = Old >> 32 * Reg;
  });
}

static void addRow(InstructionTable &T, const Twine &Name, Form F) {
  static constexpr Definition::Handler ByVerb[] = {load, store, atomic};
  T.add(Name, bindMemory, ByVerb[unsigned(F.What)], bit_cast<U32>(F));
}

static void addTransfers(InstructionTable &T, StringRef Prefix, Space Where) {
  auto Add = [&](Verb What, const Twine &Name, uint8_t Bytes,
                 Arg::PartTy Part = Arg::Whole, bool IsSigned = false) {
    addRow(T, Prefix + (What == Verb::Load ? "_load_" : "_store_") + Name,
           Form{Where, What, Bytes, {}, Part, IsSigned});
  };
  // LDS names put "d16" after the type, and the others put it before.
  auto Half = [Where](StringRef Ty, Arg::PartTy Part) {
    std::string D16 = Part == Arg::High ? "d16_hi" : "d16";
    if (Where == Space::Lds)
      return (Ty + "_" + D16).str();
    return D16 + "_" + (Ty == "u16" ? "b16" : Ty.str());
  };
  for (uint8_t Bytes : {4, 8, 12, 16})
    for (Verb What : {Verb::Load, Verb::Store})
      Add(What, "b" + Twine(8 * Bytes), Bytes);
  for (StringRef Ty : {"u8", "i8", "u16", "i16"}) {
    uint8_t Bytes = Ty.ends_with("8") ? 1 : 2;
    Add(Verb::Load, Ty, Bytes, Arg::Whole, Ty[0] == 'i');
    for (Arg::PartTy Part : {Arg::Low, Arg::High})
      Add(Verb::Load, Half(Ty, Part), Bytes, Part, Ty[0] == 'i');
  }
  for (auto [Ty, Bytes] : {std::pair("b8", 1), std::pair("b16", 2)}) {
    Add(Verb::Store, Ty, Bytes);
    Add(Verb::Store, Half(Ty, Arg::High), Bytes, Arg::High);
  }
}

static void addTwoAddressTransfers(InstructionTable &T) {
  for (auto [Name, What] :
       {std::pair("ds_load", Verb::Load), std::pair("ds_store", Verb::Store)})
    for (uint8_t Bytes : {4, 8}) {
      Form F{Space::Lds, What, Bytes};
      F.TwoAddresses = 1;
      addRow(T, Twine(Name) + "_2addr_b" + Twine(8 * Bytes), F);
      F.TwoAddresses = 2;
      addRow(T, Twine(Name) + "_2addr_stride64_b" + Twine(8 * Bytes), F);
    }
}

static void addAtomics(InstructionTable &T, StringRef Prefix, Space Where) {
  static constexpr struct {
    StringLiteral Name, Ty;
    AtomicOp Op;
  } Rows[] = {
      {"add", "u", AtomicOp::Add},
      {"sub", "u", AtomicOp::Sub},
      {"min", "i", AtomicOp::MinSigned},
      {"min", "u", AtomicOp::MinUnsigned},
      {"max", "i", AtomicOp::MaxSigned},
      {"max", "u", AtomicOp::MaxUnsigned},
      {"and", "b", AtomicOp::And},
      {"or", "b", AtomicOp::Or},
      {"xor", "b", AtomicOp::Xor},
      {"swap", "b", AtomicOp::Swap},
      {"storexchg", "b", AtomicOp::Swap},
      {"cmpswap", "b", AtomicOp::CompareSwap},
      {"cmpstore", "b", AtomicOp::CompareSwap},
      {"inc", "u", AtomicOp::Increment},
      {"dec", "u", AtomicOp::Decrement},
      {"rsub", "u", AtomicOp::ReverseSub},
      {"csub", "u", AtomicOp::ClampedSub},
      {"mskor", "b", AtomicOp::MaskOr},
      {"add", "f", AtomicOp::AddFloat},
      {"min", "f", AtomicOp::MinFloat},
      {"max", "f", AtomicOp::MaxFloat},
  };
  for (const auto &Row : Rows)
    for (uint8_t Bytes : {4, 8}) {
      Form F{Where, Verb::Atomic, Bytes, Row.Op};
      std::string Ty = ("_" + Row.Ty + Twine(8 * Bytes)).str();
      if (Where != Space::Lds) {
        addRow(T, Prefix + "_atomic_" + Row.Name + Ty, F);
        continue;
      }
      addRow(T, "ds_" + Row.Name + Ty, F);
      F.Returns = true;
      addRow(T, "ds_" + Row.Name + "_rtn" + Ty, F);
    }
}

static bool bindScalarLoad(Action &A, const DecodedOperation &S) {
  A.Dst = S.Args.front();
  A.Src.assign(S.Args.begin() + 1, S.Args.end());
  // The scalar offset is optional.
  A.Src.resize(2, Arg::constant(Arg::Integer, 0));
  A.NumAddressArgs = A.Src.size();
  A.Imm[0] = S.Immediate;
  A.Counters = ScalarCounter;
  return A.Dst.isSgpr();
}

static Access scalarAccess(WaveState &W) {
  beginAccess(W);
  Access By{W, W.exec() ? unsigned(countr_zero(W.exec())) : 0};
  By.IsScalar = true;
  return By;
}

static void scalarLoad(WaveState &W, const Action &A) {
  U64 At = (W.scalar(A.Src[0]) + W.scalar(A.Src[1]) + A.Imm[0]) & ~U64(3);
  transfer(scalarAccess(W), At, &W.Sgprs[A.Dst.Reg], 4 * A.Dst.Width,
           /*IsWrite=*/false);
}

static void scalarBufferLoad(WaveState &W, const Action &A) {
  const U32 *Descriptor = &W.Sgprs[A.Src[0].Reg];
  U64 Size = U64(std::max(Descriptor[1] >> 16 & 0x3fff, 1u)) * Descriptor[2];
  U64 Base = descriptorBase(W, A.Src[0]);
  U64 Offset = (W.scalar(A.Src[1]) + A.Imm[0]) & ~U64(3);
  Access By = scalarAccess(W);
  for (; By.FirstRegister < A.Dst.Width; ++By.FirstRegister, Offset += 4) {
    U32 &Word = W.Sgprs[A.Dst.Reg + By.FirstRegister] = 0;
    if (Offset < Size)
      transfer(By, Base + Offset, &Word, 4, /*IsWrite=*/false);
  }
}

/// The Param of an image instruction. A query takes only a mip level.
enum ImageVerb : uint32_t { ReadTexel, WriteTexel, QuerySize };

/// An odd number of 16-bit coordinates leaves half a register undefined.
static void markUnusedHalf(Action &A, const DecodedOperation &S) {
  unsigned Count =
      S.NumCoordinates + bool(A.Def->Flags & Definition::HasMipLevel);
  if (Count % 2 == 0 && A.Def->Param != QuerySize)
    return;
  Arg *Last = find_if(A.Src, [](const Arg &Each) { return Each.isSgpr(); }) - 1;
  Arg Odd = *Last;
  Odd.Reg += --Last->Width;
  Odd.Width = 1;
  Odd.Part = Arg::Low;
  A.Src.insert(Last + 1, Odd);
}

/// Src holds the coordinates, the descriptors, and
/// then a store's data.
static bool bindImage(Action &A, const DecodedOperation &S) {
  A.Src.assign(S.Args.begin() + 1, S.Args.end());
  if (S.A16)
    markUnusedHalf(A, S);
  A.NumAddressArgs = A.Src.size();
  A.Imm[0] = S.DMask;
  for (char C : S.Mnemonic)
    A.Imm[1] = mix(A.Imm[1], C);
  if (A.Def->Param == WriteTexel) {
    A.Src.push_back(S.Args.front());
  } else {
    A.Dst = S.Args.front();
    A.Counters = VectorCounter;
  }
  return !S.D16;
}

static U64 hashOperands(WaveState &W, const Action &A, Arg::KindTy Kind,
                        unsigned Lane, U64 Hash) {
  for (const Arg &Each : ArrayRef(A.Src).take_front(A.NumAddressArgs)) {
    U32 Mask = Each.Part == Arg::Low ? 0xffff : ~0u;
    for (unsigned Word = 0; Each.Kind == Kind && Word < Each.Width; ++Word)
      Hash = mix(Hash, Each.isVgpr() ? W.vgpr(Each.Reg + Word)[Lane] & Mask
                                     : W.Sgprs[Each.Reg + Word]);
  }
  return Hash;
}

/// A read gives values in [0, 1) that depend on all operands. A write goes to
/// an address that depends on the descriptor and the coordinates.
static void accessImage(WaveState &W, const Action &A) {
  if (!W.Launch.Mem.hasAbstractImages())
    return W.fail(Fault::Unsupported, "unsupported image instruction");
  beginAccess(W);
  U64 Image = hashOperands(W, A, Arg::Sgpr, 0, A.Imm[1]);
  forEachLane(W.exec(), [&](unsigned Lane) {
    U64 Texel = hashOperands(W, A, Arg::Vgpr, Lane, Image);
    if (A.Def->Param == WriteTexel)
      return transfer({W, Lane}, TexelBase | Texel >> 8 << 4,
                      dataOf(W, A, Lane).data(),
                      4 * std::min(+A.Src.back().Width, 4), /*IsWrite=*/true);
    // A gather has four results for one channel.
    U32 Channels = popcount(U32(A.Imm[0])) == A.Dst.Width ? A.Imm[0] : 15;
    for (unsigned Reg = 0; Reg < A.Dst.Width; ++Reg, Channels &= Channels - 1)
      W.vgpr(A.Dst.Reg + Reg)[Lane] =
          bit_cast<U32>((mix(Texel, countr_zero(Channels)) >> 40) * 0x1p-24f);
  });
}

void emu::addMemoryOps(InstructionTable &T) {
  for (auto [Prefix, Where] :
       {std::pair("global", Space::Global), std::pair("flat", Space::Flat),
        std::pair("scratch", Space::Scratch), std::pair("ds", Space::Lds),
        std::pair("buffer", Space::Buffer)}) {
    addTransfers(T, Prefix, Where);
    addAtomics(T, Prefix, Where);
  }
  addTwoAddressTransfers(T);
  for (unsigned Bits = 32; Bits <= 512; Bits *= 2) {
    T.add("s_load_b" + Twine(Bits), bindScalarLoad, scalarLoad);
    T.add("s_buffer_load_b" + Twine(Bits), bindScalarLoad, scalarBufferLoad);
  }
  auto AddImages = [&](ArrayRef<StringRef> Names, ImageVerb What,
                       unsigned Flags = 0) {
    for (StringRef Name : Names)
      T.add("image_" + Name, bindImage, accessImage, What)
          .with(Definition::AccessesImage | Flags);
  };
  AddImages({"load", "sample", "sample_lz", "sample_d", "gather4_lz"},
            ReadTexel);
  AddImages({"load_mip", "sample_l", "gather4_l"}, ReadTexel,
            Definition::HasMipLevel);
  AddImages({"store"}, WriteTexel);
  AddImages({"store_mip"}, WriteTexel, Definition::HasMipLevel);
  AddImages({"get_resinfo"}, QuerySize);
}

//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Follows a loaded word forward through copies and integer arithmetic.
//===----------------------------------------------------------------------===//

#include "Usage.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

namespace {

/// How far a value is from the loaded word.
enum class Distance : uint8_t { Same, Offset, Derived };

/// What an instruction does with an integer source.
enum class Role {
  Copy,
  Add,
  Multiply,
  Mask,
  Mix,
  Compare,
  Convert,
  Float,
  Other
};

/// A register, or a lane of a VGPR that holds a spilled SGPR.
using ValueHome = uint32_t;
using Holders = SmallVector<std::pair<ValueHome, Distance>, 4>;

class Tracer {
public:
  Tracer(BoundCode &Code, Usage &Found) : Code(Code), Found(Found) {}
  void trace(const BoundInst &Load, unsigned Word);

private:
  void followPath(const BoundInst *I, Holders Live);
  void noteUse(const Action &A, unsigned Index, unsigned Word, Distance D);
  void noteCompare(const Action &A, unsigned Index, Distance D);
  void step(const Action &A, const Holders &Before, Holders &After);
  void branchTo(const BoundInst *Target, const Holders &Live);

  BoundCode &Code;
  Usage &Found;
  unsigned StepsLeft = 20000;
  SmallVector<std::pair<const BoundInst *, Holders>, 8> Work;
  DenseMap<const BoundInst *, Holders> Seen;
};

} // namespace

static Role roleOf(const Action &A) {
  // By the start of the mnemonic, after "s_" or "v_". The first match decides.
  static const std::pair<Role, SmallVector<StringRef>> Rows[] = {
      {Role::Copy, {"mov", "cndmask", "cselect", "read", "writelane"}},
      {Role::Add, {"add_co", "add_u32", "addc", "sub_co", "subb"}},
      {Role::Multiply, {"mul", "mad"}},
      {Role::Mask, {"and_b"}},
      {Role::Float, {"dot2"}},
      {Role::Mix,
       {"xor", "xad", "not", "and", "bf", "bit", "align", "perm", "dot",
        "wmma"}},
      {Role::Compare, {"cmp"}},
      {Role::Convert, {"cvt"}}};
  auto IsWideMask = [](const Arg &Source) {
    return Source.isConstant() && Source.Bits >= 31 && isMask_32(Source.Bits);
  };
  for (const auto &[R, Prefixes] : Rows)
    for (StringRef Prefix : Prefixes)
      if (A.Def->Name.drop_front(2).starts_with(Prefix))
        // A mask of the low bits leaves a small value as it is.
        return R != Role::Mask             ? R
               : any_of(A.Src, IsWideMask) ? Role::Copy
                                           : Role::Mix;
  return Role::Other;
}

static ValueHome placeOf(const Action &A, const Arg &Operand, unsigned Word) {
  ValueHome Reg = (Operand.isVgpr() ? 256 : 0) + Operand.Reg + Word;
  bool IsLane = Operand.isVgpr() && A.Op->is(OpId::ReadLane, OpId::WriteLane);
  return IsLane ? Reg + 1024 * (A.Src[1].Bits % 64 + 1) : Reg;
}

void Tracer::noteCompare(const Action &A, unsigned Index, Distance D) {
  const Arg &Other = A.Src[!Index];
  if (D == Distance::Same && Other.isConstant()) {
    if (!is_contained(Found.Constants, int32_t(Other.Bits)))
      Found.Constants.push_back(Other.Bits);
    return;
  }
  (A.Def->Vector ? Found.IsVectorBound : Found.IsScalarBound) = true;
}

void Tracer::noteUse(const Action &A, unsigned Index, unsigned Word,
                     Distance D) {
  const Arg &Source = A.Src[Index];
  bool IsImage = A.Def->Flags & Definition::AccessesImage;
  if (Index < A.NumAddressArgs) {
    if (Source.isSgpr() && Source.Width > 2 && IsImage)
      Found.IsDescriptor |= D == Distance::Same;
    else if (Word == 1 && Source.Width == 2 && D != Distance::Derived)
      Found.IsPointer |= !IsImage;
    else
      Found.IsIndex = true;
  } else if (isFloat(Source.As) || roleOf(A) == Role::Float) {
    Found.IsFloat |= D == Distance::Same;
  } else if (!A.NumAddressArgs) {
    Role R = roleOf(A);
    Found.IsMultiplied |= R == Role::Multiply && Index < 2;
    Found.IsBits |= R == Role::Mix;
    Found.IsNumber |= R == Role::Convert;
    if (R == Role::Compare && Index < 2)
      noteCompare(A, Index, D);
  }
}

/// How far the result is from the word, if it is still followed.
static std::optional<Distance> distanceAfter(const Action &A, unsigned Index,
                                             Distance D) {
  if (!A.Dst.isReg() || A.NumAddressArgs || isFloat(A.Src[Index].As))
    return std::nullopt;
  switch (roleOf(A)) {
  case Role::Copy:
    return D;
  case Role::Add:
    return std::max(D, Distance::Offset);
  case Role::Multiply:
    return std::max(D, Index == 2 ? Distance::Offset : Distance::Derived);
  case Role::Other:
    return Distance::Derived;
  default:
    return std::nullopt;
  }
}

void Tracer::step(const Action &A, const Holders &Before, Holders &After) {
  for (const Arg *Result : {&A.Dst, &A.MaskDst})
    if (Result->isReg())
      erase_if(After, [&, First = placeOf(A, *Result, 0)](auto Holder) {
        return Holder.first - First < Result->Width;
      });
  for (auto [Index, Source] : enumerate(A.Src)) {
    if (!Source.isReg() || Source.As == ArgType::Mask)
      continue;
    ValueHome First = placeOf(A, Source, 0);
    for (auto [Where, D] : Before) {
      unsigned Word = Where - First;
      if (Word >= Source.Width)
        continue;
      noteUse(A, Index, Word, D);
      std::optional<Distance> Next = distanceAfter(A, Index, D);
      std::pair Result(placeOf(A, A.Dst, Word < A.Dst.Width ? Word : 0),
                       Next.value_or(D));
      if (Next && After.size() < 16 && !is_contained(After, Result))
        After.push_back(Result);
    }
  }
}

void Tracer::branchTo(const BoundInst *Target, const Holders &Live) {
  Holders &Old = Seen[Target];
  Holders New;
  copy_if(Live, std::back_inserter(New),
          [&](auto Holder) { return !is_contained(Old, Holder); });
  Old.append(New);
  if (!New.empty())
    Work.emplace_back(Target, New);
}

void Tracer::followPath(const BoundInst *I, Holders Live) {
  for (; I->Def && !Live.empty() && StepsLeft && !Found.IsFloat; ++I) {
    --StepsLeft;
    Holders Before = Live;
    step(*I, Before, Live);
    if (I->Y)
      step(*I->Y, Before, Live);
    if (I->Source->Callee != DecodedInst::NoIndex)
      branchTo(Code.code(Code.Object.Functions[I->Source->Callee]).data(),
               Live);
    bool FallsThrough = I->Source->fallsThrough();
    if (I->Target) {
      branchTo(I->Target, Live);
      if (FallsThrough)
        branchTo(I + 1, Live);
    }
    if (I->Target || !FallsThrough)
      return;
  }
}

void Tracer::trace(const BoundInst &Load, unsigned Word) {
  branchTo(&Load + 1, {{placeOf(Load, Load.Dst, Word), Distance::Same}});
  while (!Work.empty()) {
    auto [Start, Live] = Work.pop_back_val();
    followPath(Start, std::move(Live));
  }
}

const Usage &UsageAnalysis::of(const BoundInst &Load, unsigned Word) {
  std::unique_ptr<Usage> &Found = Known[{Load.Index, Word}];
  if (!Found) {
    Found = std::make_unique<Usage>();
    if (Load.Dst.isReg() && Word < Load.Dst.Width)
      Tracer(Code, *Found).trace(Load, Word);
  }
  return *Found;
}

static bool mayReadOnEntry(const BoundInst *Entry, unsigned Sgpr) {
  auto Covers = [Sgpr](const Arg &A) {
    return A.isSgpr() && Sgpr - A.Reg < A.Width;
  };
  DenseSet<const BoundInst *> Seen;
  for (SmallVector<const BoundInst *> Work = {Entry}; !Work.empty();) {
    const BoundInst *I = Work.pop_back_val();
    if (!Seen.insert(I).second)
      continue;
    if (!I->Def || any_of(I->Src, Covers) ||
        (I->Y && any_of(I->Y->Src, Covers)) || I->Op->Role == OpRole::Call ||
        I->Op->Role == OpRole::SetPc)
      return true;
    if (Covers(I->Dst) || Covers(I->MaskDst) || I->Op->Role == OpRole::End)
      continue;
    if (I->Target)
      Work.push_back(I->Target);
    if (I->Source->fallsThrough())
      Work.push_back(I + 1);
  }
  return false;
}

bool emu::mayReadGroupId(BoundCode &Code, const DecodedFunction &Kernel) {
  using namespace amdhsa;
  uint32_t Rsrc2 = Kernel.Kernel->Rsrc2;
  return Rsrc2 & (COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y |
                  COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z) ||
         (Rsrc2 & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X &&
          mayReadOnEntry(
              Code.code(Kernel).data(),
              AMDHSA_BITS_GET(Rsrc2,
                              COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT)));
}

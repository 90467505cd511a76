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

enum class Role { Copy, Add, Multiply, Mix, Compare, Convert, Other };

/// A register, or a lane of a VGPR that holds a spilled SGPR.
using Place = uint32_t;
using Holders = SmallVector<std::pair<Place, Distance>, 4>;

class Tracer {
public:
  Tracer(Program &Code, Usage &Found) : Code(Code), Found(Found) {}
  void trace(const Instruction &Load, unsigned Word);

private:
  void followPath(const Instruction *I, Holders Live);
  void noteUse(const Action &A, unsigned Index, unsigned Word, Distance D);
  void noteCompare(const Action &A, unsigned Index, Distance D);
  void step(const Action &A, const Holders &Before, Holders &After);
  void branchTo(const Instruction *Target, const Holders &Live);

  Program &Code;
  Usage &Found;
  unsigned StepsLeft = 20000;
  SmallVector<std::pair<const Instruction *, Holders>, 8> Work;
  DenseMap<const Instruction *, Holders> Seen;
};

} // namespace

static Role roleOf(const Action &A) {
  StringRef Name = A.Def->Name.drop_front(2);
  auto StartsWithAny = [Name](std::initializer_list<StringRef> Prefixes) {
    return any_of(Prefixes, [=](StringRef P) { return Name.starts_with(P); });
  };
  if (StartsWithAny({"mov", "cndmask", "cselect", "read", "writelane"}))
    return Role::Copy;
  // Masking a small value leaves it as it is.
  if (Name.starts_with("and_b") && any_of(A.Src, [](const Arg &Source) {
        return Source.isConstant() && Source.Bits >= 31 &&
               isMask_32(Source.Bits);
      }))
    return Role::Copy;
  if (StartsWithAny({"add_co", "add_u32", "addc", "sub_co", "subb"}))
    return Role::Add;
  if (StartsWithAny({"mul", "mad"}))
    return Role::Multiply;
  if (StartsWithAny({"xor", "xad", "not", "and", "bf", "bit", "align", "perm",
                     "dot", "wmma"}))
    return Role::Mix;
  if (StartsWithAny({"cmp"}))
    return Role::Compare;
  return StartsWithAny({"cvt"}) ? Role::Convert : Role::Other;
}

static Place placeOf(const Action &A, const Arg &Operand, unsigned Word) {
  Place Reg = (Operand.isVgpr() ? 256 : 0) + Operand.Reg + Word;
  bool IsLane = Operand.isVgpr() && (A.Def->Name == "v_readlane_b32" ||
                                     A.Def->Name == "v_writelane_b32");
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
  if (Index < A.NumAddressArgs) {
    if (Source.isSgpr() && Source.Width > 2 && A.Def->Name.starts_with("image"))
      Found.IsDescriptor |= D == Distance::Same;
    else if (Word == 1 && Source.Width == 2 && D != Distance::Derived)
      Found.IsPointer |= !A.Def->Name.starts_with("image");
    else
      Found.IsIndex = true;
  } else if (isFloat(Source.As) || A.Def->Name.starts_with("v_dot2")) {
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
    if (!Source.isReg() || Source.As == Type::Mask)
      continue;
    Place First = placeOf(A, Source, 0);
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

void Tracer::branchTo(const Instruction *Target, const Holders &Live) {
  Holders &Old = Seen[Target];
  Holders New;
  copy_if(Live, std::back_inserter(New),
          [&](auto Holder) { return !is_contained(Old, Holder); });
  Old.append(New);
  if (!New.empty())
    Work.emplace_back(Target, New);
}

void Tracer::followPath(const Instruction *I, Holders Live) {
  for (; I->Def && !Live.empty() && StepsLeft && !Found.IsFloat; ++I) {
    --StepsLeft;
    Holders Before = Live;
    step(*I, Before, Live);
    if (I->Y)
      step(*I->Y, Before, Live);
    if (I->Source->Callee != DecodedInst::NoIndex)
      branchTo(Code.code(Code.Object.Functions[I->Source->Callee]).data(),
               Live);
    StringRef Name = I->Def->Name;
    bool FallsThrough =
        Name != "s_branch" && Name != "s_endpgm" && Name != "s_setpc_b64";
    if (I->Target) {
      branchTo(I->Target, Live);
      if (FallsThrough)
        branchTo(I + 1, Live);
    }
    if (I->Target || !FallsThrough)
      return;
  }
}

void Tracer::trace(const Instruction &Load, unsigned Word) {
  branchTo(&Load + 1, {{placeOf(Load, Load.Dst, Word), Distance::Same}});
  while (!Work.empty()) {
    auto [Start, Live] = Work.pop_back_val();
    followPath(Start, std::move(Live));
  }
}

const Usage &UsageAnalysis::of(const Instruction &Load, unsigned Word) {
  std::unique_ptr<Usage> &Found = Known[{Load.Index, Word}];
  if (!Found) {
    Found = std::make_unique<Usage>();
    if (Load.Dst.isReg() && Word < Load.Dst.Width)
      Tracer(Code, *Found).trace(Load, Word);
  }
  return *Found;
}

static bool mayReadOnEntry(const Instruction *Entry, unsigned Sgpr) {
  auto Covers = [Sgpr](const Arg &A) {
    return A.isSgpr() && Sgpr - A.Reg < A.Width;
  };
  DenseSet<const Instruction *> Seen;
  for (SmallVector<const Instruction *> Work = {Entry}; !Work.empty();) {
    const Instruction *I = Work.pop_back_val();
    if (!Seen.insert(I).second)
      continue;
    if (!I->Def || any_of(I->Src, Covers) ||
        (I->Y && any_of(I->Y->Src, Covers)) ||
        is_contained({"s_swappc_b64", "s_setpc_b64", "s_call_b64"},
                     I->Def->Name))
      return true;
    if (Covers(I->Dst) || Covers(I->MaskDst) || I->Def->Name == "s_endpgm")
      continue;
    if (I->Target)
      Work.push_back(I->Target);
    if (I->Def->Name != "s_branch")
      Work.push_back(I + 1);
  }
  return false;
}

bool emu::mayReadGroupId(Program &Code, const DecodedFunction &Kernel) {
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

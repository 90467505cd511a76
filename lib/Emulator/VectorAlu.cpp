//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Reads the operands of VALU instructions and writes their results.
//===----------------------------------------------------------------------===//

#include "VectorAlu.h"
#include <cfenv>
#include <cmath>
#include <cstring>

using namespace llvm;

namespace tandem::emu {

Definition makeVectorRow(void (*Compute)(Lanes &), ArgType Result,
                         ArrayRef<ArgType> Parameters, unsigned Flags) {
  Definition Row{bindVector, runVector};
  Row.Vector = Compute;
  Row.Result = Result;
  Row.Flags = Flags;
  copy_if(Parameters, std::back_inserter(Row.Sources),
          [](ArgType T) { return T != ArgType::None; });
  return Row;
}

void addCompare(InstructionTable &T, const Twine &Name, Definition Row,
                uint32_t Param) {
  Row.Param = Param;
  T.add("v_cmp_" + Name, Row);
  T.add("v_cmpx_" + Name, Row).with(Definition::WritesExec);
}

/// Registers name their halves; other operands go by op_sel.
static void selectHalf(Arg &A, bool IsHigh) {
  if (A.Part == Arg::Whole && is16Bit(A.As))
    A.Part = IsHigh ? Arg::High : Arg::Low;
}

bool bindVector(Action &A, const DecodedOperation &S) {
  const Definition &Def = *A.Def;
  ArrayRef<DecodedOperand> Args = S.Args;
  if (Def.Result != ArgType::Mask) {
    A.Dst = Args.consume_front();
    A.Dst.As = Def.Result;
    selectHalf(A.Dst, S.OpSel & 8);
  }
  if (Def.Flags & Definition::WritesExec)
    A.MaskDst = S.laneMask(sreg::ExecLo);
  else if (Def.Result == ArgType::Mask || Def.Flags & Definition::WritesMask)
    A.MaskDst = Args.consume_front();

  A.Src.assign(Args.begin(), Args.end());
  if (Def.Flags & Definition::Accumulates)
    A.Src.push_back(A.Dst);
  if (A.Src.size() < Def.Sources.size() && Def.Sources.back() == ArgType::Mask)
    A.Src.push_back(S.laneMask(sreg::VccLo));
  if (A.Src.size() != Def.Sources.size())
    return false;
  for (auto [Index, Source] : enumerate(A.Src)) {
    Source.setType(Def.Sources[Index]);
    selectHalf(Source, S.OpSel >> Index & 1);
  }

  A.Clamp = S.Clamp && Def.Result != ArgType::Mask;
  A.Scale = S.Scale;
  if (S.Dpp)
    A.Dpp = std::make_unique<LaneShuffle>(*S.Dpp);
  A.IsPlainFloat = Def.Bind == bindVector && Def.Result == ArgType::F32 &&
                   !A.Clamp && !A.Scale && !A.Dpp &&
                   !(Def.Flags & (Definition::Flushes | Definition::Selects)) &&
                   all_of(A.Src, [](const Arg &Each) {
                     return Each.isVgpr() && Each.As == ArgType::F32 &&
                            !Each.Abs && !Each.Neg;
                   });
  return !A.Clamp || isFloat(Def.Result) || Def.Flags & Definition::Saturates ||
         isFloat(Def.Sources.front());
}

namespace {

/// The fields of a float's highest word.
struct FloatLayout {
  uint32_t Sign, Exponent, Quiet;

  explicit FloatLayout(ArgType T)
      : Sign(is16Bit(T) ? 0x8000 : 0x80000000),
        Exponent(T == ArgType::F16   ? 0x7c00
                 : T == ArgType::F32 ? 0x7f800000
                                     : 0x7ff00000),
        Quiet((Exponent & -Exponent) >> 1) {}

  bool isNan(uint32_t Top, uint32_t Rest) const {
    return int32_t((Top & ~Sign) | (Rest != 0)) > int32_t(Exponent);
  }
};

/// Sets the host's rounding mode for a scope.
class HostRounding {
public:
  explicit HostRounding(Rounding Mode) : IsSet(Mode != Rounding::NearestEven) {
    static constexpr int Modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
                                    FE_TOWARDZERO};
    if (IsSet)
      std::fesetround(Modes[unsigned(Mode)]);
  }
  ~HostRounding() {
    if (IsSet)
      std::fesetround(FE_TONEAREST);
  }

private:
  bool IsSet;
};

} // namespace

/// \p Rest is the low word of a double, or null.
static void flushDenormals(ArgType T, uint32_t *Top, uint32_t *Rest) {
  const FloatLayout F(T);
  for (unsigned I = 0; Rest && I < BatchSize; ++I)
    Rest[I] = Top[I] & F.Exponent ? Rest[I] : 0;
  for (unsigned I = 0; I < BatchSize; ++I)
    Top[I] &= Top[I] & F.Exponent ? ~0u : F.Sign;
}

static void canonicalizeNans(ArgType T, uint32_t *Top, uint32_t *Rest) {
  const FloatLayout F(T);
  if (!Rest) {
    for (unsigned I = 0; I < BatchSize; ++I)
      Top[I] = F.isNan(Top[I], 0) ? F.Exponent | F.Quiet : Top[I];
    return;
  }
  for (unsigned I = 0; I < BatchSize; ++I) {
    if (F.isNan(Top[I], Rest[I])) {
      Top[I] = F.Exponent | F.Quiet;
      Rest[I] = 0;
    }
  }
}

static void shuffleLanes(const LaneShuffle &Dpp, uint32_t *Values, Lanes &L) {
  uint32_t Before[BatchSize];
  std::memcpy(Before, Values, sizeof(Before));
  uint32_t Readable = Dpp.ReadsInactive ? ~0u : L.Active;
  for (unsigned Lane = 0; Lane < BatchSize; ++Lane) {
    int InRow = Dpp.From[Lane % 16];
    unsigned From = (Lane & 16) | InRow;
    bool IsValid = InRow >= 0 && Readable >> From & 1;
    Values[Lane] = IsValid ? Before[From] : 0;
    if (!IsValid && !Dpp.ZeroIfInvalid)
      L.Active &= ~(1u << Lane);
  }
  L.Active &= Dpp.Enabled >> L.FirstLane;
}

static void stageSource(WaveState &W, const Arg &Source, uint32_t *Low,
                        uint32_t *High, unsigned FirstLane) {
  if (Source.isVgpr()) {
    std::memcpy(Low, W.vgpr(Source.Reg) + FirstLane, 4 * BatchSize);
    if (High)
      std::memcpy(High, W.vgpr(Source.Reg + 1) + FirstLane, 4 * BatchSize);
    return;
  }
  uint64_t Value = W.scalar(Source);
  std::fill_n(Low, BatchSize, uint32_t(Value));
  if (High)
    std::fill_n(High, BatchSize, uint32_t(Value >> 32));
}

static void readSource(WaveState &W, const Action &A, const Arg &Source,
                       unsigned Index, Lanes &L) {
  const unsigned Flags = A.Def->Flags;
  const ArgType T = Source.As;
  bool Flush = isFloat(T) && !(Flags & Definition::KeepsDenormalInputs) &&
               (W.flushesInputs(T) || Flags & Definition::Flushes);
  bool Quiet = Flags & Definition::Selects && !W.isIeee();
  bool Shuffle = A.Dpp && Index == (Flags & Definition::ShufflesSecond ? 1 : 0);
  if (Source.isVgpr() && Source.Part == Arg::Whole && !Source.Abs &&
      !Source.Neg && !Flush && !Quiet && !Shuffle) {
    L.Low[Index] = W.vgpr(Source.Reg) + L.FirstLane;
    L.High[Index] = L.Low[Index] + W.Size;
    return;
  }

  uint32_t *Low = L.Staging[Index][0];
  uint32_t *High = is64Bit(T) ? L.Staging[Index][1] : nullptr;
  L.Low[Index] = Low;
  L.High[Index] = High;
  stageSource(W, Source, Low, High, L.FirstLane);
  if (Shuffle)
    shuffleLanes(*A.Dpp, Low, L);
  if (Source.Part != Arg::Whole)
    for (unsigned I = 0, Shift = Source.Part == Arg::High ? 16 : 0;
         I < BatchSize; ++I)
      Low[I] = Low[I] >> Shift & 0xffff;

  uint32_t *Top = High ? High : Low, *Rest = High ? Low : nullptr;
  if (Source.Abs || Source.Neg) {
    uint32_t Sign = FloatLayout(T).Sign;
    uint32_t Keep = Source.Abs ? ~Sign : ~0u, Flip = Source.Neg ? Sign : 0;
    for (unsigned I = 0; I < BatchSize; ++I)
      Top[I] = (Top[I] & Keep) ^ Flip;
  }
  if (Flush)
    flushDenormals(T, Top, Rest);
  if (Quiet)
    canonicalizeNans(T, Top, Rest);
  // The mixed-precision instructions widen their f16 sources.
  if (T == ArgType::F16 && A.Def->Sources[Index] == ArgType::F32)
    for (unsigned I = 0; I < BatchSize; ++I)
      Low[I] = bit_cast<uint32_t>(float(fromHalf(Low[I])));
}

template <class T>
static void scaleAndClamp(const WaveState &W, const Action &A, Lanes &L) {
  // Output modifiers only act outside IEEE mode, with denormals flushed.
  bool Scales = A.Scale && !W.isIeee() && W.flushesResults(TypeOf<T>);
  L.Low[0] = L.Out;
  L.High[0] = L.OutHigh;
  for (unsigned Lane = 0; Lane < BatchSize; ++Lane) {
    double Value = getLane<T>(L, 0, Lane);
    if (Scales)
      Value = Value == 0 ? 0 : std::ldexp(Value, A.Scale);
    if (A.Clamp && (!std::isnan(Value) || W.clampsNanToZero()))
      Value = Value > 0 ? std::min(Value, 1.0) : 0;
    setLane(L, Lane, T(Value));
  }
}

static void finishFloats(WaveState &W, const Action &A, Lanes &L) {
  const ArgType T = A.Def->Result;
  if (A.Clamp || A.Scale)
    (T == ArgType::F16   ? scaleAndClamp<Float16>
     : T == ArgType::F32 ? scaleAndClamp<float>
                         : scaleAndClamp<double>)(W, A, L);
  if (T == ArgType::F16 && W.saturatesHalves())
    W.fail(Fault::Unsupported, "unsupported mode FP16_OVFL");
  uint32_t *Top = T == ArgType::F64 ? L.OutHigh : L.Out;
  uint32_t *Rest = T == ArgType::F64 ? L.Out : nullptr;
  if (W.flushesResults(T) || A.Def->Flags & Definition::Flushes)
    flushDenormals(T, Top, Rest);
  canonicalizeNans(T, Top, Rest);
}

static void observeCompare(WaveState &W, Lanes &L) {
  bool IsOrdered = !(L.Param & Less) != !(L.Param & Greater);
  forEachLane(L.Active, [&](unsigned Lane) {
    if (!W.Launch.Observer->forcesEqual(W.FirstItem + L.FirstLane + Lane,
                                        L.Low[0][Lane], L.Low[1][Lane],
                                        IsOrdered))
      return;
    L.MaskOut &= ~(1u << Lane);
    setLane(L, Lane, bool(L.Param & Equal));
  });
}

static bool hasNan(const uint32_t *Floats) {
  unsigned Found = 0;
  for (unsigned I = 0; I < BatchSize; ++I)
    Found |= -unsigned(std::isnan(bit_cast<float>(Floats[I])));
  return Found;
}

/// A shortcut for the commonest case, f32 with no modifier and the default
/// mode.
static bool computePlainFloats(WaveState &W, const Action &A, Lanes &L) {
  if (!A.IsPlainFloat || W.rounding(ArgType::F32) != Rounding::NearestEven ||
      W.flushesInputs(ArgType::F32) || W.flushesResults(ArgType::F32))
    return false;
  for (auto [Index, Source] : enumerate(A.Src))
    L.Low[Index] = W.vgpr(Source.Reg) + L.FirstLane;
  A.Def->Vector(L);
  if (hasNan(L.Out))
    canonicalizeNans(ArgType::F32, L.Out, nullptr);
  return true;
}

void computeBatch(WaveState &W, const Action &A, ArrayRef<Arg> Sources,
                  unsigned FirstLane, Lanes &L) {
  const Definition &Def = *A.Def;
  L.FirstLane = FirstLane;
  L.Active = W.exec() >> FirstLane;
  L.MaskOut = 0;
  L.Param = Def.Param | A.Imm[0];
  L.Clamp = A.Clamp;
  if (computePlainFloats(W, A, L))
    return;
  for (unsigned Index = 0; Index < Sources.size(); ++Index) {
    if (Sources[Index].As == ArgType::Mask)
      L.MaskIn = W.scalar(Sources[Index]) >> FirstLane;
    else
      readSource(W, A, Sources[Index], Index, L);
  }
  if (!isFloat(Def.Result)) {
    Def.Vector(L);
    if (Def.Flags & Definition::ComparesWords && W.Launch.Observer)
      observeCompare(W, L);
    return;
  }
  L.HalfRounding = Def.Flags & Definition::IgnoresRounding
                       ? Rounding::NearestEven
                       : W.rounding(Def.Result);
  HostRounding Scope(L.HalfRounding);
  Def.Vector(L);
  finishFloats(W, A, L);
}

static void writeActive(uint32_t *To, const uint32_t *From, uint32_t Active) {
  if (Active == ~0u)
    std::memcpy(To, From, 4 * BatchSize);
  else
    forEachLane(Active, [&](unsigned Lane) { To[Lane] = From[Lane]; });
}

void writeBatch(WaveState &W, const Arg &Dst, const Lanes &L) {
  if (!Dst.isVgpr())
    return;
  uint32_t *To = W.vgpr(Dst.Reg) + L.FirstLane;
  if (Dst.Part == Arg::Whole) {
    writeActive(To, L.Out, L.Active);
    if (Dst.Width > 1)
      writeActive(To + W.Size, L.OutHigh, L.Active);
    return;
  }
  unsigned Shift = Dst.Part == Arg::High ? 16 : 0;
  forEachLane(L.Active, [&](unsigned Lane) {
    To[Lane] = (To[Lane] & ~(0xffffu << Shift)) | L.Out[Lane] << Shift;
  });
}

void runVector(WaveState &W, const Action &A) {
  Lanes L;
  uint64_t Mask = 0;
  for (unsigned First = 0; First < W.Size; First += BatchSize) {
    if (uint32_t(W.exec() >> First) == 0)
      continue;
    computeBatch(W, A, A.Src, First, L);
    writeBatch(W, A.Dst, L);
    Mask |= uint64_t(L.MaskOut & L.Active) << First;
  }
  W.setScalar(A.MaskDst, Mask);
}

void runPair(WaveState &W, const Action &X) {
  assert(W.Size == BatchSize && "pairs run only in wave32");
  const Action &Y = *W.Current->Y;
  Lanes OfX, OfY;
  computeBatch(W, X, X.Src, 0, OfX);
  computeBatch(W, Y, Y.Src, 0, OfY);
  writeBatch(W, X.Dst, OfX);
  writeBatch(W, Y.Dst, OfY);
}

} // namespace tandem::emu

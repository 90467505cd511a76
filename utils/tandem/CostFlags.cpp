//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// The flags with which report and diff learn about a launch.
//===----------------------------------------------------------------------===//

#include "Report.h"
#include "RunSupport.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tandem;

static constexpr unsigned MaxGroupSize = 1024, MaxLdsBytes = 65536;
static constexpr double MaxTrips = 1e6;

CostFlags::CostFlags(Command &Owner)
    : TripCount(
          "trip-count", cl::value_desc("n"), cl::sub(Owner),
          cl::init(CostOptions().TripCount),
          helpWithDefault(
              "The iterations to assume for each loop whose count is not known",
              CostOptions().TripCount)),
      HitRate("hit-rate", cl::value_desc("0..1"), cl::sub(Owner),
              cl::desc("The hit rate to assume for each cache level (default: "
                       "from the addresses)")),
      Clock("clock", cl::value_desc("MHz"), cl::sub(Owner),
            cl::desc("The clock for the predicted time (default: the card's)")),
      WorkgroupSize("workgroup-size", cl::value_desc("n"), cl::sub(Owner),
                    cl::desc("The work-items to assume in a workgroup "
                             "(default: the required size, or up to 256)")),
      Group("group", cl::value_desc("x,y,z"), cl::sub(Owner),
            cl::desc("The same, with the shape of the workgroup")),
      Grid("grid", cl::value_desc("x,y,z"), cl::sub(Owner),
           cl::desc("Work-items in the launch; report then predicts its time")),
      CardName(
          "card", cl::value_desc("name"), cl::sub(Owner),
          cl::desc("The card, such as 7900XTX (default: the chip's largest)")),
      DynamicLds("dynamic-lds", cl::value_desc("bytes"), cl::sub(Owner),
                 cl::desc("The LDS that the launch adds to each workgroup")),
      Arguments("arg", cl::value_desc("n=value"), cl::sub(Owner),
                cl::CommaSeparated,
                cl::desc("The value of scalar argument n (from 0)")),
      Loops("loop", cl::value_desc("position=n"), cl::sub(Owner),
            cl::CommaSeparated,
            cl::desc("The iterations of the loop that report lists at this "
                     "address or line")) {}

static Error parseArgument(StringRef Text, CostOptions &Options) {
  auto [Number, Value] = Text.split('=');
  unsigned Index;
  StatedArgument Result;
  uint64_t Unsigned;
  unsigned Radix = Value.contains_insensitive("0x") ? 0 : 10;
  bool IsValid = true;
  if (!Value.getAsInteger(Radix, Unsigned))
    Result.Integer = Unsigned;
  else if (Value.getAsInteger(Radix, Result.Integer))
    IsValid = !Value.getAsDouble(Result.Real.emplace());
  if (!IsValid || Number.getAsInteger(10, Index))
    return createStringError(
        "--arg=" + Text +
        ": expected the argument's index and a number, as in 3=4096");
  Options.Arguments[Index] = Result;
  return Error::success();
}

static Error parseLoop(StringRef Text, CostOptions &Options) {
  auto [Where, Count] = Text.split('=');
  uint64_t Position;
  double Trips;
  if (Where.getAsInteger(0, Position) || Count.getAsDouble(Trips) ||
      !(Trips >= 0 && Trips <= MaxTrips))
    return createStringError("--loop=" + Text +
                             ": expected a loop's address or line and up to "
                             "1000000 iterations, as in 0x1a00=64");
  Options.LoopTrips[Position] = Trips;
  return Error::success();
}

/// One number gives the size and leaves the shape open, unless \p IsShape.
static Error parseGroup(StringRef Flag, StringRef Text, bool IsShape,
                        CostOptions &Options) {
  Expected<Dim3> Size = parseSize(Flag, Text);
  double Items = Size ? double((*Size)[0]) * (*Size)[1] * (*Size)[2] : 0;
  consumeError(Size.takeError());
  if (Items < 1 || Items > MaxGroupSize)
    return createStringError(
        "--" + Flag + " must be from 1 to 1024 work-items, as N or X,Y,Z");
  Options.WorkgroupSize = Items;
  if (IsShape || Text.contains(','))
    Options.Group = *Size;
  return Error::success();
}

Error CostFlags::addLaunch(CostOptions &Options) const {
  if (Group.getNumOccurrences() && WorkgroupSize.getNumOccurrences())
    return createStringError("give --group or --workgroup-size, not both");
  for (const auto *Flag : {&Group, &WorkgroupSize})
    if (Flag->getNumOccurrences())
      if (Error E = parseGroup(Flag->ArgStr, *Flag, Flag == &Group, Options))
        return E;
  if (Grid.getNumOccurrences())
    if (Error E = parseSize("grid", Grid).moveInto(Options.Grid))
      return E;
  Options.DynamicLdsBytes = DynamicLds;
  if (CardName.getNumOccurrences() && !(Options.Device = findCard(CardName)))
    return createStringError(
        "unknown card '" + CardName + "'; the known ones are " +
        join(map_range(allCards(),
                       [](const Card &C) -> StringRef { return C.Name; }),
             ", "));
  if (Clock.getNumOccurrences() && !(Clock >= 100 && Clock <= 10000))
    return createStringError("--clock must be from 100 to 10000 MHz");
  Options.Clock = Clock;
  for (StringRef Text : Arguments)
    if (Error E = parseArgument(Text, Options))
      return E;
  return Error::success();
}

Expected<CostOptions> CostFlags::options() const {
  if (!(TripCount >= 1 && TripCount <= MaxTrips))
    return createStringError("--trip-count must be from 1 to 1000000");
  if (!(HitRate >= 0 && HitRate <= 1))
    return createStringError("--hit-rate must be from 0 to 1");
  CostOptions Result;
  Result.TripCount = TripCount;
  if (HitRate.getNumOccurrences())
    Result.HitRate = HitRate;
  for (StringRef Text : Loops)
    if (Error E = parseLoop(Text, Result))
      return E;
  if (Error E = addLaunch(Result))
    return E;
  return Result;
}

/// Only OpenCL records the types of arguments.
static bool isIntegerType(StringRef Name) {
  Name.consume_front("u");
  return is_contained({"char", "short", "int", "long"}, Name);
}

Error tandem::checkLaunch(const CodeObject &Object, const DecodedFunction &F,
                          const CostOptions &Options) {
  if (!F.Kernel)
    return Error::success();
  auto Refuse = [&](const Twine &Why) {
    return createStringError(Object.Name + ": " + F.Name + " " + Why);
  };
  if (Options.Device && !Object.Target->IsGeneric &&
      Options.Device->ChipName != Object.Target->Name)
    return Refuse("is built for " + Object.Target->Name + ", but the " +
                  Options.Device->Name + " is " + Options.Device->ChipName);
  if (Options.DynamicLdsBytes &&
      uint64_t(F.Kernel->LdsBytes) + Options.DynamicLdsBytes > MaxLdsBytes)
    return Refuse(formatv(
        "has {0} B of LDS, so --dynamic-lds={1} passes the limit of {2} B",
        F.Kernel->LdsBytes, Options.DynamicLdsBytes, MaxLdsBytes));
  ArrayRef<KernelArgument> Arguments = F.Kernel->Arguments;
  for (auto [Index, Value] : Options.Arguments) {
    if (Index >= Arguments.size() || Arguments[Index].ValueKind != "by_value" ||
        Arguments[Index].Size > 8)
      return Refuse("has no scalar argument " + Twine(Index) +
                    " for --arg; they count from 0, pointers included");
    if (Value.Real && isIntegerType(Arguments[Index].TypeName))
      return Refuse(formatv("takes {0} as argument {1}, so --arg needs a whole "
                            "number without a point or an exponent",
                            Arguments[Index].TypeName, Index));
    unsigned Bits = 8 * std::max(Arguments[Index].Size, 1u);
    if (Value.Real
            ? Bits < 32 ||
                  (Bits == 32 && std::isfinite(*Value.Real) &&
                   std::abs(*Value.Real) > std::numeric_limits<float>::max())
            : !isIntN(Bits, Value.Integer) && !isUIntN(Bits, Value.Integer))
      return Refuse(formatv(
          "has {0} bits for argument {1}, too few for the value in --arg", Bits,
          Index));
  }
  return Error::success();
}

std::string tandem::launchWarning(const DecodedFunction &F,
                                  const CostOptions &Options) {
  if (!F.Kernel || !Options.WorkgroupSize)
    return "";
  if (const auto &Required = F.Kernel->RequiredWorkgroupSize) {
    auto [X, Y, Z] = *Required;
    if (Options.Group ? *Options.Group != *Required
                      : Options.WorkgroupSize != double(X) * Y * Z)
      return formatv("{0} requires workgroups of {1},{2},{3}, so the stated "
                     "launch would fail",
                     F.Name, X, Y, Z);
  }
  if (Options.WorkgroupSize > F.Kernel->MaxWorkgroupSize)
    return formatv("{0} allows workgroups of at most {1}, so the stated launch "
                   "would fail",
                   F.Name, F.Kernel->MaxWorkgroupSize);
  return "";
}

void CostFlags::warn(ArrayRef<std::string> Warnings) const {
  SmallSetVector<StringRef, 4> Distinct(Warnings.begin(), Warnings.end());
  if (Clock.getNumOccurrences() && !Grid.getNumOccurrences())
    Distinct.insert("--clock has no effect without --grid");
  for (StringRef Text : Distinct)
    if (!Text.empty())
      errs() << "tandem: warning: " << printable(Text) << '\n';
}

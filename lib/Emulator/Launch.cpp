//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Launches a kernel on buffers of known size.
//===----------------------------------------------------------------------===//

#include "tandem/Emulator/Launch.h"
#include "tandem/Emulator/Wave.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstring>

using namespace llvm;
using namespace tandem;
using namespace tandem::emu;

char Fault::ID;

void Fault::log(raw_ostream &OS) const { OS << Message; }

std::error_code Fault::convertToErrorCode() const {
  return inconvertibleErrorCode();
}

StringRef Fault::kindName() const {
  static constexpr StringLiteral Names[] = {
      "unsupported",  "bad-launch",   "out-of-bounds", "missing-wait",
      "bad-register", "bad-jump",     "trap",          "deadlock",
      "step-limit",   "memory-limit", "race",          "atomic-order"};
  return Names[Kind];
}

namespace {

/// Memory in which every byte belongs to an allocation that was set up first.
class BoundedMemory final : public Memory {
public:
  BoundedMemory(const CodeObject &Object, const KernelInfo &Info,
                MutableArrayRef<ArgumentValue> Arguments);

  bool read(uint64_t Address, void *To, unsigned Size,
            const Access &A) override;
  bool write(uint64_t Address, const void *From, unsigned Size,
             const Access &A) override;
  void preset(uint64_t Address, ArrayRef<uint8_t> Bytes) override;
  std::string describe(uint64_t Address) const override;
  bool isNearBuffer(uint64_t Address) const override {
    return any_of(Allocations, [=](const Allocation &R) {
      return R.Start >> WindowBits == Address >> WindowBits;
    });
  }
  void beginGroup(uint32_t LdsBytes) override { Lds.assign(LdsBytes, 0); }
  ArrayRef<uint8_t> plainLds() const override { return Lds; }

private:
  struct Allocation {
    std::string Name;
    uint64_t Start;
    std::vector<uint8_t> *Bytes;
    bool IsWritable;

    bool contains(uint64_t Address) const {
      return Address - Start < Bytes->size();
    }
  };

  const Allocation *find(uint64_t Address);

  std::vector<uint8_t> Lds, Kernarg, Packet;
  std::vector<std::vector<uint8_t>> Sections;
  std::vector<Allocation> Allocations;
  size_t LastFound = 0;
};

} // namespace

BoundedMemory::BoundedMemory(const CodeObject &Object, const KernelInfo &Info,
                             MutableArrayRef<ArgumentValue> Arguments)
    : Kernarg(alignTo(Info.KernargBytes, 16)),
      Sections(Object.Segments.size()) {
  Allocations = {
      {"LDS", SharedBase, &Lds, true},
      {"the kernel arguments", windowAddress(KernargWindow), &Kernarg, false},
      {"the dispatch packet", windowAddress(PacketWindow), &Packet, false}};
  for (auto [Number, Argument] : enumerate(Arguments))
    if (Argument.Kind == ArgumentValue::Buffer)
      Allocations.push_back({"argument " + std::to_string(Number),
                             windowAddress(FirstArgumentWindow + Number),
                             &Argument.Bytes, true});
  for (auto [S, Bytes] : zip_equal(Object.Segments, Sections)) {
    Bytes = S.Bytes;
    Bytes.resize(S.Size);
    Allocations.push_back(
        {"section " + S.Name, ImageBase + S.Address, &Bytes, S.IsWritable});
  }
}

const BoundedMemory::Allocation *BoundedMemory::find(uint64_t Address) {
  if (Allocations[LastFound].contains(Address))
    return &Allocations[LastFound];
  for (LastFound = Allocations.size(); LastFound > 0;)
    if (Allocations[--LastFound].contains(Address))
      return &Allocations[LastFound];
  return nullptr;
}

bool BoundedMemory::read(uint64_t Address, void *To, unsigned Size,
                         const Access &A) {
  const Allocation *R = find(Address);
  if (!R)
    return false;
  size_t Offset = Address - R->Start, Left = R->Bytes->size() - Offset;
  if (Size > Left) {
    // Compilers widen scalar loads past the end of their data.
    if (!A.IsScalar)
      return false;
    std::memset(To, 0, Size);
    Size = Left;
  }
  std::memcpy(To, R->Bytes->data() + Offset, Size);
  return true;
}

bool BoundedMemory::write(uint64_t Address, const void *From, unsigned Size,
                          const Access &) {
  const Allocation *R = find(Address);
  if (!R || !R->IsWritable || !R->contains(Address + Size - 1))
    return false;
  std::memcpy(R->Bytes->data() + (Address - R->Start), From, Size);
  return true;
}

void BoundedMemory::preset(uint64_t Address, ArrayRef<uint8_t> Bytes) {
  unsigned Window = Address >> WindowBits;
  std::vector<uint8_t> &To = Window == KernargWindow ? Kernarg : Packet;
  size_t Offset = Address - windowAddress(Window);
  To.resize(std::max(To.size(), Offset + Bytes.size()));
  copy(Bytes, To.begin() + Offset);
}

std::string BoundedMemory::describe(uint64_t Address) const {
  const Allocation *Nearest = nullptr;
  for (const Allocation &R : Allocations)
    if (R.Start >> WindowBits == Address >> WindowBits &&
        (!Nearest || R.Start <= Address))
      Nearest = &R;
  if (!Nearest)
    return formatv("address {0:x}, which is in no buffer", Address);
  return formatv("offset {0} of {1} ({2} bytes{3})",
                 int64_t(Address - Nearest->Start), Nearest->Name,
                 Nearest->Bytes->size(),
                 Nearest->IsWritable ? "" : ", read-only");
}

static Error checkArguments(const KernelInfo &Info,
                            ArrayRef<ArgumentValue> Arguments) {
  auto Refuse = [](const Twine &Why) {
    return make_error<Fault>(Fault::BadLaunch, Why.str());
  };
  if (!Info.HasMetadata)
    return Error::success();
  size_t Wanted = count_if(
      Info.Arguments, [](const KernelArgument &A) { return !A.isHidden(); });
  if (Wanted != Arguments.size())
    return Refuse("expected " + Twine(Wanted) + " arguments, got " +
                  Twine(Arguments.size()));
  for (auto [Number, Value] : enumerate(Arguments)) {
    const KernelArgument &Declared = Info.Arguments[Number];
    std::string Name = "argument " + std::to_string(Number);
    bool IsLocal = Declared.ValueKind == "dynamic_shared_pointer";
    if (IsLocal != (Value.Kind == ArgumentValue::Local))
      return Refuse(Name + (IsLocal ? " is" : " is not") + " a local pointer");
    if (Value.Kind == ArgumentValue::Buffer && Declared.Size != 8)
      return Refuse(Name + " is a value of " + Twine(Declared.Size) +
                    " bytes, not a buffer");
    if (Value.Kind == ArgumentValue::Value &&
        Value.Bytes.size() != Declared.Size)
      return Refuse(Name + " has " + Twine(Declared.Size) + " bytes, not " +
                    Twine(Value.Bytes.size()));
  }
  return Error::success();
}

Expected<ExecutionCounts> tandem::launchKernel(
    const CodeObject &Object, const DecodedFunction &Kernel,
    const LaunchShape &Shape, MutableArrayRef<ArgumentValue> Arguments,
    const LaunchLimits &Limits, const LaunchObservers &Observers) {
  if (Error E = checkArguments(*Kernel.Kernel, Arguments))
    return E;
  uint64_t Bytes = Kernel.Kernel->KernargBytes;
  for (const Segment &S : Object.Segments)
    Bytes = SaturatingAdd(Bytes, S.Size);
  for (const ArgumentValue &Argument : Arguments)
    Bytes = SaturatingAdd<uint64_t>(Bytes, Argument.Bytes.size());
  if (Bytes > Limits.MemoryBytes)
    return make_error<Fault>(Fault::MemoryLimit,
                             "buffers and variables exceed the memory limit");

  BoundCode Code(Object);
  BoundedMemory Mem(Object, *Kernel.Kernel, Arguments);
  Dispatch Launch(Code, Kernel, Shape, Mem);
  Launch.Limits = Limits;
  Launch.Sink = Observers.Trace;
  Launch.Accesses = Observers.Accesses;
  Launch.Tolerated = Observers.Tolerated;
  Launch.run(Arguments);
  if (Launch.Failure)
    return make_error<Fault>(*Launch.Failure);
  return Launch.Counts;
}

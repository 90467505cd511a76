//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Kernel descriptors and metadata. Source: LLVM's AMDGPUUsage.
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace llvm::amdhsa;
using namespace tandem;

/// msgpack::Document trusts its input, so the tree is built here.
static std::optional<json::Value> readTree(msgpack::Reader &Reader,
                                           unsigned Depth) {
  constexpr unsigned MaxDepth = 32;
  msgpack::Object Node;
  if (Depth > MaxDepth || expectedToOptional(Reader.read(Node)) != true)
    return std::nullopt;
  switch (Node.Kind) {
  case msgpack::Type::Int:
    return Node.Int;
  case msgpack::Type::UInt:
    return Node.UInt;
  case msgpack::Type::Boolean:
    return Node.Bool;
  case msgpack::Type::String:
    return json::isUTF8(Node.Raw) ? Node.Raw.str() : json::fixUTF8(Node.Raw);
  case msgpack::Type::Array: {
    json::Array Items;
    for (size_t I = 0; I != Node.Length; ++I) {
      std::optional<json::Value> Item = readTree(Reader, Depth + 1);
      if (!Item)
        return std::nullopt;
      Items.push_back(std::move(*Item));
    }
    return json::Value(std::move(Items));
  }
  case msgpack::Type::Map: {
    json::Object Fields;
    for (size_t I = 0; I != Node.Length; ++I) {
      std::optional<json::Value> Key = readTree(Reader, Depth + 1);
      std::optional<json::Value> Value = readTree(Reader, Depth + 1);
      if (!Key || !Value)
        return std::nullopt;
      Fields[Key->getAsString().value_or("").str()] = std::move(*Value);
    }
    return json::Value(std::move(Fields));
  }
  default:
    return json::Value(nullptr);
  }
}

static uint32_t number(const json::Object &Map, StringRef Key,
                       uint32_t Default = 0) {
  return Map.getInteger(Key).value_or(Default);
}

static std::string text(const json::Object &Map, StringRef Key) {
  return Map.getString(Key).value_or("").str();
}

static SmallVector<const json::Object *> maps(const json::Object &Map,
                                              StringRef Key) {
  SmallVector<const json::Object *> Result;
  if (const json::Array *Items = Map.getArray(Key))
    for (const json::Value &Item : *Items)
      if (const json::Object *Fields = Item.getAsObject())
        Result.push_back(Fields);
  return Result;
}

static void applyMetadata(const json::Object &Map, KernelInfo &Info) {
  Info.HasMetadata = true;
  Info.Vgprs = std::min(number(Map, ".vgpr_count"), MaxVgprs);
  Info.Sgprs = number(Map, ".sgpr_count");
  Info.VgprSpills = number(Map, ".vgpr_spill_count");
  auto AsWorkgroupSize = [Max = Info.MaxWorkgroupSize](int64_t Size) {
    return Size >= 1 && Size <= Max ? unsigned(Size) : Max;
  };
  Info.MaxWorkgroupSize =
      AsWorkgroupSize(number(Map, ".max_flat_workgroup_size"));
  if (const json::Array *Size = Map.getArray(".reqd_workgroup_size");
      Size && Size->size() == 3)
    for (auto [To, From] : zip(Info.RequiredWorkgroupSize.emplace(), *Size))
      To = AsWorkgroupSize(From.getAsInteger().value_or(1));
  Info.Arguments.clear();
  for (const json::Object *Arg : maps(Map, ".args"))
    Info.Arguments.push_back({text(*Arg, ".name"), text(*Arg, ".type_name"),
                              text(*Arg, ".value_kind"),
                              number(*Arg, ".offset"), number(*Arg, ".size"),
                              number(*Arg, ".pointee_align")});
}

static KernelEntry readDescriptor(const Symbol &S, const uint8_t *Bytes) {
  using namespace support::endian;
  KernelEntry Entry{StringRef(S.Name).drop_back(strlen(".kd")).str()};
  KernelInfo &Info = Entry.Info;
  Info.DescriptorAddress = S.Address;
  Info.LdsBytes = read32le(Bytes + GROUP_SEGMENT_FIXED_SIZE_OFFSET);
  Info.ScratchBytes = read32le(Bytes + PRIVATE_SEGMENT_FIXED_SIZE_OFFSET);
  Info.KernargBytes = read32le(Bytes + KERNARG_SIZE_OFFSET);
  Info.Rsrc1 = read32le(Bytes + COMPUTE_PGM_RSRC1_OFFSET);
  Info.Rsrc2 = read32le(Bytes + COMPUTE_PGM_RSRC2_OFFSET);
  Info.CodeProperties = read16le(Bytes + KERNEL_CODE_PROPERTIES_OFFSET);
  Info.UsesDynamicStack =
      Info.CodeProperties & KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK;
  Info.IsWgpMode = Info.Rsrc1 & COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE;
  bool IsWave32 =
      Info.CodeProperties & KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;
  Entry.WaveSize = IsWave32 ? 32 : 64;
  unsigned Blocks =
      1 + (Info.Rsrc1 & COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
  Info.AllocatedVgprs = std::min(Blocks * (IsWave32 ? 8 : 4), MaxVgprs);
  Info.Vgprs = Info.AllocatedVgprs;
  return Entry;
}

Expected<KernelMap> tandem::readKernels(const CodeObject &Object,
                                        const ElfFacts &Facts) {
  KernelMap Kernels;
  StringMap<KernelInfo *> BySymbol;
  for (const Symbol &S : Object.Symbols) {
    if (S.IsFunction || !StringRef(S.Name).ends_with(".kd"))
      continue;
    ArrayRef<uint8_t> Bytes = Object.bytesAt(S.Address);
    if (Bytes.size() < sizeof(kernel_descriptor_t))
      return createStringError("the descriptor '" + S.Name + "' is cut short");
    uint64_t Entry =
        S.Address +
        support::endian::read64le(&Bytes[KERNEL_CODE_ENTRY_BYTE_OFFSET_OFFSET]);
    if (!Facts.Labels.count(Entry) && Object.bytesAt(Entry).empty())
      return createStringError("the descriptor '" + S.Name +
                               "' points to no code");
    auto It = Kernels.emplace(Entry, readDescriptor(S, Bytes.data())).first;
    BySymbol[S.Name] = &It->second.Info;
  }
  for (StringRef Note : Facts.MetadataNotes) {
    msgpack::Reader Reader(Note);
    std::optional<json::Value> Root = readTree(Reader, 0);
    if (!Root || !Root->getAsObject())
      return createStringError("its metadata cannot be read");
    for (const json::Object *Map : maps(*Root->getAsObject(), "amdhsa.kernels"))
      if (KernelInfo *Info = BySymbol.lookup(text(*Map, ".symbol")))
        applyMetadata(*Map, *Info);
  }
  return Kernels;
}

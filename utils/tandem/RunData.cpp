//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Element types, argument syntax and the .npy format.
//===----------------------------------------------------------------------===//

#include "RunData.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tandem;

struct tandem::ElementType {
  StringLiteral Name, OpenClName, NpyName;
  unsigned Bytes;
  /// Null for integers.
  const fltSemantics &(*Semantics)() = nullptr;

  bool isSigned() const { return Name.front() == 'i'; }
};

/// NumPy has no bf16, so those are written as their bits.
static constexpr ElementType ElementTypes[] = {
    {"u8", "uchar", "u1", 1},
    {"i8", "char", "i1", 1},
    {"u16", "ushort", "u2", 2},
    {"i16", "short", "i2", 2},
    {"u32", "uint", "u4", 4},
    {"i32", "int", "i4", 4},
    {"u64", "ulong", "u8", 8},
    {"i64", "long", "i8", 8},
    {"f16", "half", "f2", 2, APFloat::IEEEhalf},
    {"bf16", "__bf16", "u2", 2, APFloat::BFloat},
    {"f32", "float", "f4", 4, APFloat::IEEEsingle},
    {"f64", "double", "f8", 8, APFloat::IEEEdouble},
};
static constexpr StringLiteral NpyMagic = "\x93NUMPY";

static const ElementType *findType(StringLiteral ElementType::*Field,
                                   StringRef Name) {
  const ElementType *Found = find_if(
      ElementTypes, [&](const ElementType &T) { return T.*Field == Name; });
  return Found == std::end(ElementTypes) ? nullptr : Found;
}

/// The element type of "float4*", "unsigned int const*" and the like, or null.
static const ElementType *elementOf(StringRef TypeName) {
  if (TypeName.consume_front("HIP_vector_type<"))
    TypeName = TypeName.split(',').first;
  for (StringRef Suffix : {"*", " const", " volatile", " vector["})
    TypeName = TypeName.split(Suffix).first;
  StringRef Scalar =
      StringSwitch<StringRef>(TypeName)
          .Case("signed char", "char")
          .Case("unsigned char", "uchar")
          .Case("unsigned short", "ushort")
          .Case("unsigned int", "uint")
          .Cases({"unsigned long", "unsigned long long"}, "ulong")
          .Case("long long", "long")
          .Cases({"_Float16", "__half", "__half2"}, "half")
          .Cases({"__bf16", "std::bfloat16_t", "__hip_bfloat16"}, "__bf16")
          .Default(TypeName.rtrim("0123456789"));
  return findType(&ElementType::OpenClName, Scalar);
}

static Expected<uint64_t> parseElement(StringRef Text, const ElementType &T) {
  auto Refuse = [&] {
    return createStringError("'" + Text + "' is not a value of type " + T.Name);
  };
  unsigned Bits = 8 * T.Bytes;
  if (T.Semantics) {
    APFloat Value(T.Semantics());
    auto Status = Value.convertFromString(Text, APFloat::rmNearestTiesToEven);
    if (errorToBool(Status.takeError()) || *Status & APFloat::opOverflow)
      return Refuse();
    return Value.bitcastToAPInt().getZExtValue();
  }
  int64_t Signed;
  uint64_t Unsigned;
  unsigned Radix = Text.contains_insensitive('x') ? 0 : 10;
  if (T.isSigned() && !Text.getAsInteger(Radix, Signed) && isIntN(Bits, Signed))
    return Signed;
  if ((!T.isSigned() || Radix == 0) && !Text.getAsInteger(Radix, Unsigned) &&
      isUIntN(Bits, Unsigned))
    return Unsigned;
  return Refuse();
}

static Error appendElements(std::vector<uint8_t> &Bytes, StringRef List,
                            const ElementType &T) {
  for (StringRef Text : split(List, ',')) {
    Expected<uint64_t> Value = parseElement(Text, T);
    if (!Value)
      return Value.takeError();
    for (unsigned Byte = 0; Byte < T.Bytes; ++Byte)
      Bytes.push_back(*Value >> 8 * Byte);
  }
  return Error::success();
}

/// The text after `'Key':` in a header.
static StringRef npyField(StringRef Header, StringRef Key) {
  return Header.split(("'" + Key + "':").str()).second.ltrim();
}

/// Removes the header from \p Data.
static Error parseNpyHeader(StringRef &Data, ArrayLayout &Layout) {
  if (!Data.starts_with(NpyMagic) || Data.size() < 12)
    return createStringError("not a .npy file");
  uint64_t Size = Data[6] == 1
                      ? 10 + support::endian::read16le(Data.data() + 8)
                      : 12ull + support::endian::read32le(Data.data() + 8);
  if (Size > Data.size())
    return createStringError("the .npy header is cut short");
  StringRef Header = Data.take_front(Size);
  Data = Data.drop_front(Size);
  StringRef Type = npyField(Header, "descr").substr(1).split('\'').first;
  Layout.Element = findType(&ElementType::NpyName, Type.ltrim("<|="));
  if (!Layout.Element)
    return createStringError(
        "the .npy type '" + Type +
        "' is not a little-endian integer or float; convert it with astype");
  if (!npyField(Header, "fortran_order").starts_with("False"))
    return createStringError("the .npy array is not in C order; convert it "
                             "with numpy.ascontiguousarray");
  uint64_t Bytes = Layout.Element->Bytes;
  for (StringRef Side :
       split(npyField(Header, "shape").substr(1).split(')').first, ',')) {
    uint64_t Length = 1;
    if (!Side.trim().empty() && Side.trim().getAsInteger(10, Length))
      return createStringError("the .npy shape is not a list of numbers");
    Bytes = SaturatingMultiply(Bytes, Length);
  }
  if (Bytes != Data.size())
    return createStringError("the .npy shape needs " + Twine(Bytes) +
                             " bytes, and the file has " + Twine(Data.size()));
  Layout.NpyHeader = Header;
  return Error::success();
}

static Error tooLarge() {
  return createStringError("the buffer exceeds the memory limit");
}

/// A zip file's first entry has its name from byte 30.
static bool isNpz(StringRef Data) {
  return Data.size() > 30 && Data.starts_with("PK\3\4") &&
         Data.substr(30, support::endian::read16le(Data.data() + 26))
             .ends_with(".npy");
}

static Error readBuffer(StringRef Path, uint64_t MaxBytes, ParsedArgument &To) {
  sys::fs::file_status Status;
  if (std::error_code EC = sys::fs::status(Path, Status))
    return errorCodeToError(EC);
  if (!sys::fs::is_regular_file(Status))
    return createStringError("not a regular file");
  if (Status.getSize() > MaxBytes)
    return tooLarge();
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return errorCodeToError(File.getError());
  StringRef Data = (*File)->getBuffer();
  if (isNpz(Data) || Path.ends_with_insensitive(".npz"))
    return createStringError("a .npz archive is not read; save the one array "
                             "with numpy.save");
  To.File = Path;
  To.StatesType = Data.starts_with(NpyMagic);
  if (To.StatesType || Path.ends_with_insensitive(".npy"))
    if (Error E = parseNpyHeader(Data, To.Layout))
      return E;
  To.Value.Bytes.assign(Data.bytes_begin(), Data.bytes_end());
  return Error::success();
}

/// \p Values are repeated to fill the buffer.
static Error makeBuffer(StringRef Count, StringRef Values, uint64_t MaxBytes,
                        ParsedArgument &To) {
  const ElementType &T = *To.Layout.Element;
  std::vector<uint8_t> Pattern;
  if (Error E = appendElements(Pattern, Values.empty() ? "0" : Values, T))
    return E;
  uint64_t Length = Pattern.size() / T.Bytes;
  if (!Count.empty() && Count.getAsInteger(10, Length))
    return createStringError("'" + Count + "' is not a number of elements");
  if (Length > MaxBytes / T.Bytes)
    return tooLarge();
  if (!Values.empty() && Length * T.Bytes < Pattern.size())
    return createStringError("there are more values than elements");
  std::vector<uint8_t> &Bytes = To.Value.Bytes = std::move(Pattern);
  size_t Filled = Bytes.size();
  for (Bytes.resize(Length * T.Bytes); Filled < Bytes.size(); Filled *= 2)
    std::copy_n(Bytes.begin(), std::min(Filled, Bytes.size() - Filled),
                Bytes.begin() + Filled);
  return Error::success();
}

static Error parseInto(StringRef Text, const KernelArgument *Slot,
                       uint64_t MaxBytes, ParsedArgument &To) {
  ArgumentValue &Value = To.Value;
  To.Layout.Element = Slot ? elementOf(Slot->TypeName) : nullptr;
  if (Text.consume_front("@")) {
    // A file also serves for a structure that is passed by value.
    bool IsValue = Slot && Slot->ValueKind == "by_value";
    Value.Kind = IsValue ? ArgumentValue::Value : ArgumentValue::Buffer;
    return readBuffer(Text, MaxBytes, To);
  }
  if (Text.consume_front("local:")) {
    Value.Kind = ArgumentValue::Local;
    if (Text.getAsInteger(10, Value.LocalBytes))
      return createStringError("expected a number of bytes");
    return Error::success();
  }
  if (Text == "null") {
    Value.Bytes.resize(Slot ? std::min(Slot->Size, 8u) : 8);
    return Error::success();
  }
  auto [Head, Values] = Text.split(':');
  auto [Name, Count] = Head.split('[');
  if (const ElementType *T = findType(&ElementType::Name, Name))
    To.Layout.Element = T;
  else if (To.Layout.Element && Slot->ValueKind == "by_value" && Head == Text)
    return appendElements(Value.Bytes, Text, *To.Layout.Element);
  else
    return createStringError("expected TYPE:VALUE, TYPE[COUNT], @FILE, "
                             "local:BYTES or null, with a type such as f32");
  To.StatesType = true;
  if (!Count.consume_back("]")) {
    if (Slot && Slot->ValueKind == "global_buffer")
      return createStringError("this argument is a buffer");
    return appendElements(Value.Bytes, Values, *To.Layout.Element);
  }
  Value.Kind = ArgumentValue::Buffer;
  return makeBuffer(Count, Values, MaxBytes, To);
}

Expected<ParsedArgument> tandem::parseArgument(StringRef Text,
                                               const KernelArgument *Slot,
                                               uint64_t MaxBytes) {
  ParsedArgument Parsed;
  if (Error E = parseInto(Text, Slot, MaxBytes, Parsed))
    return createStringError("--arg=" + Text.take_front(200) + ": " +
                             toString(std::move(E)));
  const ElementType *&Element = Parsed.Layout.Element;
  if (!Element || Parsed.Value.Bytes.size() % Element->Bytes)
    Element = findType(&ElementType::Name, "u8");
  return Parsed;
}

/// What \p Data seems to be, if not raw elements; else empty.
static StringRef guessFormat(StringRef Data) {
  if (Data.starts_with("PK\3\4") || Data.starts_with("\x1f\x8b\x08"))
    return "an archive";
  if (Data.find_first_not_of("0123456789+-.eE[],; \t\r\n") == Data.npos &&
      Data.find_first_of(", \n") != Data.npos)
    return "text";
  return "";
}

std::string tandem::describeMismatch(const ParsedArgument &Argument,
                                     StringRef TypeName) {
  const ElementType *Declared = elementOf(TypeName);
  // A pointer to bytes may stand for any data.
  if (!Declared || (Declared->Bytes == 1 && TypeName.contains('*')))
    return "";
  std::string Takes = ("the kernel takes " + TypeName + ", but ").str();
  if (!Argument.StatesType) {
    StringRef Format = guessFormat(toStringRef(Argument.Value.Bytes));
    if (Argument.File.empty() || Format.empty())
      return "";
    return Takes + "the file looks like " + Format.str() +
           "; its bytes are passed as they are";
  }
  const ElementType &Given = *Argument.Layout.Element;
  // Signs do not matter, and NumPy holds bf16 as u16.
  bool IsAlike = (Given.Bytes == Declared->Bytes &&
                  Given.Semantics == Declared->Semantics) ||
                 Given.NpyName == Declared->NpyName;
  if (!IsAlike)
    return Takes + "this is " + Given.Name.str() +
           "; its bytes are passed without conversion";
  if (TypeName.ends_with("3*") &&
      npyField(Argument.Layout.NpyHeader, "shape").contains(" 3)"))
    return Takes + "the rows have 3 elements, and such a vector has room for 4";
  return "";
}

void tandem::writeNpy(raw_ostream &OS, ArrayRef<uint8_t> Bytes,
                      const ArrayLayout &Layout) {
  if (Layout.NpyHeader.empty()) {
    const ElementType &T = *Layout.Element;
    std::string Fields = ("{'descr': '" + Twine(T.Bytes == 1 ? '|' : '<') +
                          T.NpyName + "', 'fortran_order': False, 'shape': (" +
                          Twine(Bytes.size() / T.Bytes) + ",), }")
                             .str();
    // Version 1.0, and a header that ends at byte 128.
    OS << NpyMagic << StringRef("\x01\x00\x76\x00", 4)
       << left_justify(Fields, 0x75) << '\n';
  }
  OS << Layout.NpyHeader << toStringRef(Bytes);
}

static std::string formatElement(uint64_t Bits, const ElementType &T) {
  if (!T.Semantics)
    return T.isSigned() ? itostr(SignExtend64(Bits, 8 * T.Bytes))
                        : utostr(Bits);
  double Value =
      APFloat(T.Semantics(), APInt(8 * T.Bytes, Bits)).convertToDouble();
  std::string Text;
  raw_string_ostream(Text) << format("%.*g", 1 + 2 * int(T.Bytes), Value);
  return Text;
}

std::vector<std::string> tandem::formatElements(ArrayRef<uint8_t> Bytes,
                                                const ArrayLayout &Layout) {
  std::vector<std::string> Texts;
  const ElementType &T = *Layout.Element;
  for (; !Bytes.empty(); Bytes = Bytes.drop_front(T.Bytes)) {
    uint64_t Bits = 0;
    for (unsigned Byte = 0; Byte < T.Bytes; ++Byte)
      Bits |= uint64_t(Bytes[Byte]) << 8 * Byte;
    Texts.push_back(formatElement(Bits, T));
  }
  return Texts;
}

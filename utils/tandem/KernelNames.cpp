//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Compares a name with each way of writing a demangled symbol.
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <cstdlib>

using namespace llvm;
using namespace tandem;

/// The demangler recurses as deeply as a name is long.
static constexpr size_t MaxSymbolLength = 4096;

namespace {
/// For `void ns::f<3>(int)`: "void", "ns::f<3>", "ns::f" and "(int)".
struct Signature {
  std::string Result, Name, Template, Parameters;
};
} // namespace

std::string tandem::demangledName(StringRef Symbol) {
  std::string Name = Symbol.size() <= MaxSymbolLength ? demangle(Symbol) : "";
  return Name == Symbol ? "" : Name;
}

static std::optional<Signature> signatureOf(StringRef Symbol) {
  // With -fgpu-rdc, a static kernel has a suffix after a dot.
  std::string Mangled = Symbol.split('.').first.str();
  ItaniumPartialDemangler Parts;
  if (Mangled.size() > MaxSymbolLength ||
      Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return std::nullopt;
  auto Take = [](char *Text) {
    std::string Copy = Text ? Text : "";
    std::free(Text);
    return Copy;
  };
  std::string Scope = Take(Parts.getFunctionDeclContextName(nullptr, nullptr));
  return Signature{Take(Parts.getFunctionReturnType(nullptr, nullptr)),
                   Take(Parts.getFunctionName(nullptr, nullptr)),
                   Scope + (Scope.empty() ? "" : "::") +
                       Take(Parts.getFunctionBaseName(nullptr, nullptr)),
                   Take(Parts.getFunctionParameters(nullptr, nullptr))};
}

std::vector<std::string> tandem::parameterTypes(StringRef Symbol) {
  std::optional<Signature> S = signatureOf(Symbol);
  if (!S || S->Parameters.size() <= 2)
    return {};
  std::vector<std::string> Types(1);
  int Depth = 0;
  for (char C : StringRef(S->Parameters).drop_front().drop_back()) {
    Depth += is_contained({'<', '('}, C) - is_contained({'>', ')'}, C);
    if (C == ',' && !Depth)
      Types.emplace_back();
    else if (C != ' ' || !Types.back().empty())
      Types.back() += C;
  }
  return Types;
}

/// Drops what people and demanglers write differently: spaces, the suffix of a
/// number such as 3u, and the place of `const`.
static std::string normalized(StringRef Name) {
  auto IsLetter = [](char C) { return isAlnum(C) || C == '_'; };
  std::string Result;
  bool IsConst = false;
  while (!(Name = Name.ltrim()).empty()) {
    StringRef Token =
        IsLetter(Name[0]) ? Name.take_while(IsLetter) : Name.take_front();
    Name = Name.drop_front(Token.size());
    if (Token == "const") {
      IsConst = true;
      continue;
    }
    if (is_contained({"*", "&", ",", ">", ")"}, Token) &&
        std::exchange(IsConst, false))
      Result += " const";
    Result += isDigit(Token[0]) ? Token.rtrim("uUlL") : Token;
  }
  return IsConst ? Result + " const" : Result;
}

NameMatch tandem::matchKernelName(StringRef Name, StringRef Symbol) {
  if (Name == Symbol)
    return NameMatch::Whole;
  std::optional<Signature> S = signatureOf(Symbol);
  if (!S)
    return NameMatch::None;
  std::string Wanted = normalized(Name);
  for (const std::string &Form :
       {S->Name, S->Name + S->Parameters, S->Result + " " + S->Name,
        S->Result + " " + S->Name + S->Parameters,
        "void " + S->Name + S->Parameters, demangledName(Symbol)})
    if (normalized(Form) == Wanted)
      return NameMatch::Whole;
  for (const std::string &Form :
       {S->Name, S->Name + S->Parameters, S->Template})
    if (StringRef("::" + normalized(Form)).ends_with("::" + Wanted))
      return NameMatch::Partial;
  return NameMatch::None;
}

/// Each of the first few of \p Symbols once, as \p Describe gives it.
static std::string listSome(ArrayRef<StringRef> Symbols, StringRef Separator,
                            function_ref<std::string(StringRef)> Describe) {
  constexpr size_t MaxListed = 20;
  SetVector<StringRef> Distinct(from_range, Symbols);
  SmallVector<std::string> Items =
      map_to_vector(Distinct.getArrayRef().take_front(MaxListed), Describe);
  if (Distinct.size() > MaxListed)
    Items.push_back("and " + utostr(Distinct.size() - MaxListed) + " more");
  return join(Items, Separator);
}

std::string tandem::listKernels(ArrayRef<StringRef> Symbols) {
  return listSome(Symbols, ", ", [](StringRef Symbol) {
    std::optional<Signature> S = signatureOf(Symbol);
    return S ? S->Name : Symbol.str();
  });
}

Expected<StringRef> tandem::selectKernel(StringRef Name,
                                         ArrayRef<StringRef> Symbols) {
  if (const StringRef *Exact = find(Symbols, Name); Exact != Symbols.end())
    return *Exact;
  SmallVector<StringRef> Whole, Partial;
  for (StringRef Symbol : Symbols)
    if (NameMatch Match = matchKernelName(Name, Symbol);
        Match != NameMatch::None)
      (Match == NameMatch::Whole ? Whole : Partial).push_back(Symbol);
  ArrayRef<StringRef> Best = Whole.empty() ? Partial : Whole;
  if (all_equal(Best))
    return Best.empty() ? StringRef() : Best.front();
  return createStringError(
      "'" + Name + "' is ambiguous; give one of these names or symbols:\n  " +
      listSome(Best, "\n  ", [](StringRef Symbol) {
        return demangledName(Symbol) + "  " + Symbol.str();
      }));
}

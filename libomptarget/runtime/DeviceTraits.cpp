#include "libomptarget/runtime/DeviceTraits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>

namespace ferry {
namespace {

using Numbers = std::vector<int32_t>; ///< Ascending.

constexpr unsigned DeepestNesting = 32;
constexpr llvm::StringLiteral Blanks = " \t\r\n\"'";

/// Empty if there is no such trait. Name and Value are in lower case.
std::optional<bool> hasTrait(const DeviceOffer &Offer, llvm::StringRef Name,
                             llvm::StringRef Value) {
  const bool IsCpu = Offer.Info.Kind == FERRY_DEVICE_CPU;
  if (Name == "kind") {
    if (!llvm::is_contained({"any", "nohost", "host", "cpu", "gpu", "fpga"}, Value))
      return std::nullopt;
    return Value == "any" || Value == "nohost" || Value == (IsCpu ? "cpu" : "gpu");
  }
  if (Name == "vendor")
    return Value.equals_insensitive(Offer.Info.Vendor);
  if (Name == "arch" || Name == "isa")
    return Value.equals_insensitive(Offer.Info.Architecture) ||
           (Offer.Driver.name() == "CUDA" && (Value == "nvptx" || Value == "nvptx64"));
  if (Name == "uid") {
    const auto Uid = llvm::expectedToOptional(Offer.Driver.identify(Offer.Index));
    return Uid && Value.equals_insensitive(*Uid);
  }
  return std::nullopt;
}

/// Evaluates as it reads. After the first mistake it reads nothing more.
class Matcher {
public:
  Matcher(llvm::StringRef Text, llvm::ArrayRef<DeviceOffer> Offers)
      : Rest(Text), Offers(Offers), All(Offers.size()) {
    std::iota(All.begin(), All.end(), 0);
  }

  llvm::Expected<TraitMatches> list() && {
    while (!Failed && !Rest.ltrim(Blanks).empty()) {
      for (const int32_t Number : take("*") ? All : either())
        if (!llvm::is_contained(Result.Numbers, Number))
          Result.Numbers.push_back(Number);
      take(",");
    }
    if (!Failed)
      return std::move(Result);
    return makeError(
        "at " + (Rest.empty() ? "the end" : "'" + Rest.str() + "'") +
        ", expected a list of numbers, *, and the traits kind(gpu), kind(cpu), "
        "vendor(V), arch(A), uid(U) and device_num(N), with !, &&, ||, parentheses up to " +
        llvm::Twine(DeepestNesting) + " deep, [I] or [FIRST:COUNT:STRIDE]");
  }

private:
  bool take(llvm::StringRef Token) {
    Rest = Rest.ltrim(Blanks);
    return !Failed && Rest.consume_front(Token);
  }
  void expect(llvm::StringRef Token) { Failed = !take(Token); }

  std::optional<int64_t> number() {
    int32_t Value = 0;
    if (take("-"))
      Failed = true;
    if (Failed || Rest.consumeInteger(10, Value))
      return std::nullopt;
    return Value;
  }

  Numbers either() {
    Numbers Sum = both();
    while (take("||")) {
      Numbers Wider;
      std::ranges::set_union(Sum, both(), std::back_inserter(Wider));
      Sum = std::move(Wider);
    }
    return Sum;
  }

  Numbers both() {
    Numbers Common = operand();
    while (take("&&")) {
      const Numbers Other = operand();
      std::erase_if(Common, [&](int32_t Number) { return !llvm::is_contained(Other, Number); });
    }
    return Common;
  }

  Numbers operand() {
    bool IsNegated = false;
    while (take("!"))
      IsNegated = !IsNegated;
    Numbers Found = primary();
    if (take("["))
      Found = section(Found);
    if (!IsNegated)
      return Found;
    Numbers Others;
    std::ranges::set_difference(All, Found, std::back_inserter(Others));
    return Others;
  }

  Numbers primary() {
    if (const std::optional<int64_t> Number = number())
      return numbered(*Number);
    if (take("device_num")) {
      expect("(");
      const std::optional<int64_t> Number = number();
      Failed |= !Number;
      expect(")");
      return numbered(Number.value_or(0));
    }
    if (!take("("))
      return trait();
    Failed = ++Depth > DeepestNesting;
    Numbers Inner = either();
    --Depth;
    expect(")");
    return Inner;
  }

  Numbers numbered(int64_t Number) {
    if (Number < std::ssize(All))
      return {static_cast<int32_t>(Number)};
    Result.Missing.push_back(Number);
    return {};
  }

  Numbers trait() {
    const auto [Name, Tail] = Rest.split('(');
    const size_t End = Tail.find(')');
    const llvm::StringRef Value = Tail.take_front(End).trim(Blanks);
    Failed |= End == llvm::StringRef::npos || Value.empty();
    Numbers Found;
    for (const int32_t Number : All) {
      const std::optional<bool> Has = hasTrait(Offers[Number], Name.rtrim(), Value);
      Failed |= !Has;
      if (Has == true)
        Found.push_back(Number);
    }
    if (!Failed)
      Rest = Tail.drop_front(End + 1);
    return Found;
  }

  Numbers section(const Numbers &Whole) {
    const std::optional<int64_t> First = number();
    const bool IsRange = take(":");
    int64_t Count = IsRange ? number().value_or(std::ssize(Whole)) : 1;
    const int64_t Stride = take(":") ? number().value_or(1) : 1;
    Failed |= Stride == 0 || !(First || IsRange);
    expect("]");
    Numbers Part;
    for (int64_t At = First.value_or(0); !Failed && At < std::ssize(Whole) && Count-- > 0;
         At += Stride)
      Part.push_back(Whole[At]);
    return Part;
  }

  llvm::StringRef Rest;
  llvm::ArrayRef<DeviceOffer> Offers;
  Numbers All;
  TraitMatches Result;
  unsigned Depth = 0;
  bool Failed = false;
};

} // namespace

llvm::Expected<TraitMatches> matchTraits(llvm::StringRef Text, llvm::ArrayRef<DeviceOffer> Offers) {
  return Matcher(Text.lower(), Offers).list();
}

} // namespace ferry

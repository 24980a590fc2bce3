#include "compiler/spirv/link/Printing.h"

#include "compiler/spirv/AddressSpaces.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry {
namespace {

SmallVector<CallInst *> printsIn(Module &M) {
  SmallVector<CallInst *> Found;
  for (Function &F : M)
    append_range(Found, callsIn(F, [](const CallBase &Call) {
                   return calleeName(Call) == "printf" && Call.getCalledFunction()->isDeclaration();
                 }));
  return Found;
}

/// %[Flags][Width][.Precision][Length]Kind. Precision includes its dot.
struct Conversion {
  StringRef Text, Flags, Width, Precision, Length;
  char Kind;

  static std::optional<Conversion> atStartOf(StringRef Format) {
    static const Regex Syntax(
        R"(^%([-+ #0]*)(\*|[0-9]*)(\.\*|\.[0-9]*)?(hh|h|ll|l|j|z|t)?([diouxXfFeEgGaAcsp%]))");
    SmallVector<StringRef, 6> Parts;
    if (!Syntax.match(Format, &Parts))
      return std::nullopt;
    return Conversion{Parts[0], Parts[1], Parts[2], Parts[3], Parts[4], Parts[5].front()};
  }
};

/// Rewrites one call as several: one for each run of conversions between strings.
class Splitter {
public:
  explicit Splitter(CallInst &Call) : Call(Call), Builder(&Call) {}

  Error split() {
    StringRef Format;
    if (!getConstantStringInfo(takeArgument(), Format))
      return refuse(*Call.getFunction(), "calls printf with a format that is not a literal");
    while (true) {
      StringRef Plain = Format.take_until([](char C) { return C == '%'; });
      Pending += Plain;
      Format = Format.drop_front(Plain.size());
      if (Format.empty())
        break;
      std::optional<Conversion> Next = Conversion::atStartOf(Format);
      if (!Next || !add(*Next))
        return refuse(*Call.getFunction(),
                      "calls printf with a conversion that they lack, or with no value for it: '" +
                          Format.take_until([](char C) { return C <= ' '; }) + "'");
      Format = Format.drop_front(Next->Text.size());
    }
    flush();
    replace(Call, Builder.getInt32(0));
    return Error::success();
  }

private:
  Value *takeArgument() { return Taken < Call.arg_size() ? Call.getArgOperand(Taken++) : nullptr; }

  /// The value of a width or a precision.
  Value *number(StringRef Text, int Default) {
    if (Text == "*")
      return takeArgument();
    Text.getAsInteger(10, Default);
    return ConstantInt::getSigned(Builder.getInt32Ty(), Default);
  }

  bool add(const Conversion &Next) {
    if (Next.Kind == '%') {
      Pending += "%%";
      return true;
    }
    Value *Width = number(Next.Width, 0);
    Value *Precision = number(Next.Precision.substr(1), Next.Precision.empty() ? -1 : 0);
    Value *Argument = takeArgument();
    if (!Argument)
      return false;
    if (Next.Kind == 's') {
      addString(Argument, Next.Flags.contains('-') ? Builder.CreateNeg(Width) : Width, Precision);
      return Next.Length.empty();
    }
    auto *FixedWidth = dyn_cast<ConstantInt>(Width);
    auto *FixedPrecision = dyn_cast<ConstantInt>(Precision);
    if (FixedWidth && FixedPrecision)
      addNumber(Next, Argument, FixedWidth->getSExtValue(), FixedPrecision->getSExtValue());
    return FixedWidth && FixedPrecision;
  }

  void addNumber(const Conversion &Next, Value *Number, int64_t Width, int64_t Precision) {
    bool IsAddress = Next.Kind == 'p';
    if (Number->getType()->isPointerTy())
      Number = Builder.CreatePtrToInt(Number, Builder.getInt64Ty());
    Pending += "%" + Next.Flags.str() + (IsAddress ? "#" : "");
    if (Width)
      Pending += std::to_string(Width);
    if (Precision >= 0)
      Pending += "." + std::to_string(Precision);
    if (Number->getType()->isIntegerTy(64))
      Pending += 'l';
    else if (Next.Length.starts_with("h"))
      Pending += Next.Length;
    Pending += IsAddress ? 'x' : Next.Kind;
    Numbers.push_back(Number);
  }

  void addString(Value *Text, Value *Width, Value *Precision) {
    StringRef Literal;
    if (getConstantStringInfo(Text, Literal) && Width == Builder.getInt32(0) &&
        Precision == Builder.getInt32(~0U)) {
      for (char C : Literal)
        Pending.append(C == '%' ? 2 : 1, C);
      return;
    }
    flush();
    callSupport(Builder, Builder.getVoidTy(), "__ferry_print_text", {Text, Width, Precision});
  }

  void flush() {
    if (Pending.empty())
      return;
    Numbers.insert(Numbers.begin(), Builder.CreateGlobalString(Pending));
    Builder.CreateCall(Call.getCalledFunction(), Numbers);
    Pending.clear();
    Numbers.clear();
  }

  CallInst &Call;
  IRBuilder<> Builder;
  unsigned Taken = 0;
  std::string Pending;
  SmallVector<Value *> Numbers;
};

} // namespace

void keepPrintsApart(Module &M) {
  for (CallInst *Call : printsIn(M))
    Call->addFnAttr(Attribute::NoMerge);
}

Error simplifyPrints(Module &M) {
  for (CallInst *Call : printsIn(M))
    if (Error Failure = Splitter(*Call).split())
      return Failure;
  return Error::success();
}

void lowerPrints(Module &M) {
  for (CallInst *Call : printsIn(M)) {
    IRBuilder<> Builder(Call);
    FunctionCallee Print = M.getOrInsertFunction(
        "_Z18__spirv_ocl_printfPU3AS2Kcz",
        FunctionType::get(Builder.getInt32Ty(), Builder.getPtrTy(SpirvConstant), true));
    cast<Function>(Print.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    StringRef Format;
    getConstantStringInfo(Call->getArgOperand(0), Format);
    Call->setCalledFunction(Print);
    Call->setArgOperand(0, Builder.CreateGlobalString(Format, "", SpirvConstant));
  }
}

} // namespace ferry

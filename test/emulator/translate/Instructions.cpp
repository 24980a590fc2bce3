#include "test/emulator/translate/Instructions.h"

#include "compiler/ir/Calls.h"
#include "test/emulator/Interface.h"
#include "test/emulator/translate/Calls.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ferry::emulator {
namespace {

/// One intrinsic or instruction, whose name is words between dots, as in "shfl.sync.down.i32".
class Replacer {
public:
  explicit Replacer(CallInst &Call) : Call(Call), Builder(&Call) {
    if (const auto *Text = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
      Name = Text->getAsmString();
      if (Name.contains("barrier.red.or")) // deviceRTL/arch/Nvptx.h wraps it in conversions.
        Name = "barrier.or.wrapped";
      else if (Name.contains("%globaltimer"))
        Name = "read.ptx.sreg.globaltimer";
      else if (Name.count(';') <= 1)
        Name = Name.trim().split(' ').first.rtrim(';');
    } else {
      Name = calleeName(Call);
      Name.consume_front("llvm.nvvm.");
    }
    if (!Name.contains(';'))
      Name.split(Words, '.');
  }

  void replace() {
    Value *Result = wideArithmetic();
    for (auto Kind : {&Replacer::place, &Replacer::wait, &Replacer::collective,
                      &Replacer::arithmetic, &Replacer::conversion, &Replacer::other})
      if (!Result && !Words.empty())
        Result = (this->*Kind)();
    if (!Result) {
      callDriver(Builder, "lacks", Builder.getVoidTy(), Builder.CreateGlobalString(Name));
      Result = nothing();
    }
    if (!Call.use_empty())
      Call.replaceAllUsesWith(as(Result, Call.getType()));
    Call.eraseFromParent();
  }

private:
  bool is(StringRef First) const { return Words.front() == First; }
  bool has(StringRef Word) const { return is_contained(Words, Word); }
  Value *nothing() {
    return PoisonValue::get(Call.use_empty() ? Builder.getInt32Ty() : Call.getType());
  }
  Value *operand(unsigned Index) { return Call.getArgOperand(Index); }
  Value *word(unsigned Index) {
    return Index < Call.arg_size() ? as(operand(Index), Builder.getInt32Ty()) : Builder.getInt32(0);
  }

  Value *as(Value *V, Type *To) {
    return V->getType()->isIntegerTy() && To->isIntegerTy() ? Builder.CreateZExtOrTrunc(V, To)
                                                            : Builder.CreateBitCast(V, To);
  }

  Rounding rounding() const {
    return has("rz")   ? Rounding::Zero
           : has("rm") ? Rounding::Down
           : has("rp") ? Rounding::Up
                       : Rounding::Nearest;
  }

  /// NVIDIA's math library chains carries to multiply, add and subtract numbers of two words.
  Value *wideArithmetic() {
    auto *Pair = dyn_cast<StructType>(Call.getType());
    if (!Pair || Pair->getNumElements() != 2 || !Name.contains(".cc."))
      return nullptr;
    Type *Word = Pair->getElementType(0);
    const unsigned Bits = Word->getIntegerBitWidth();
    auto Wide = [&](unsigned Index) {
      return Builder.CreateZExt(operand(Index), Builder.getIntNTy(2 * Bits));
    };
    auto Joined = [&](unsigned Low) {
      return Builder.CreateOr(Wide(Low), Builder.CreateShl(Wide(Low + 1), Bits));
    };
    Value *Result = nullptr;
    if (Call.arg_size() == 4)
      Result = Name.contains("sub.cc") ? Builder.CreateSub(Joined(0), Joined(2))
                                       : Builder.CreateAdd(Joined(0), Joined(2));
    else
      Result = Builder.CreateMul(Wide(0), Wide(1));
    if (Call.arg_size() == 3)
      Result = Builder.CreateAdd(Result, Wide(2));
    Value *Low = Builder.CreateInsertValue(nothing(), as(Result, Word), 0);
    return Builder.CreateInsertValue(Low, as(Builder.CreateLShr(Result, Bits), Word), 1);
  }

  Value *place() {
    if (!Name.starts_with("read.ptx.sreg."))
      return nullptr;
    if (has("warpsize"))
      return Builder.getInt32(32);
    if (has("globaltimer") || has("clock") || has("clock64"))
      return callDriver(Builder, "clock", Builder.getInt64Ty());
    const auto Which = StringSwitch<std::optional<Register>>(Words[3])
                           .Case("tid", Register::Thread)
                           .Case("ntid", Register::BlockSize)
                           .Case("ctaid", Register::Block)
                           .Case("nctaid", Register::GridSize)
                           .Case("laneid", Register::Lane)
                           .Default(std::nullopt);
    if (!Which)
      return nullptr;
    Type *Word = Builder.getInt32Ty();
    Value *All = Call.getModule()->getOrInsertGlobal("emulated_registers", Word);
    return Builder.CreateLoad(
        Word, Builder.CreateConstGEP1_32(Word, All,
                                         static_cast<uint32_t>(*Which) + has("y") + 2 * has("z")));
  }

  Value *wait() {
    if (is("membar") || is("fence")) // Threads take turns, so all see the same order.
      return nothing();
    if (is("nanosleep"))
      return callDriver(Builder, "pause", Builder.getVoidTy());
    if (!is("barrier") || has("arrive") || has("cluster"))
      return nullptr;
    const Tally Kind = has("or")     ? Tally::Any
                       : has("and")  ? Tally::All
                       : has("popc") ? Tally::Count
                                     : Tally::None;
    Value *Zero = Builder.getInt32(0);
    return callDriver(Builder, "barrier", Builder.getInt32Ty(),
                      {has("wrapped") ? Zero : word(0), has("count") ? word(1) : Zero,
                       constant(Builder, Kind),
                       Kind == Tally::None ? Zero : word(Call.arg_size() - 1)});
  }

  Value *collective() {
    if (is("activemask"))
      return callDriver(Builder, "active_lanes", Builder.getInt32Ty());
    if (!has("sync") || Words.size() < 3 || Call.getType()->isStructTy() || has("i64"))
      return nullptr;
    const auto Kind =
        StringSwitch<std::optional<Collective>>((Words[0] + "." + Words[is("shfl") ? 2 : 1]).str())
            .Case("bar.warp", Collective::Sync)
            .Case("shfl.idx", Collective::Index)
            .Case("shfl.up", Collective::Up)
            .Case("shfl.down", Collective::Down)
            .Case("shfl.bfly", Collective::Butterfly)
            .Case("vote.ballot", Collective::Ballot)
            .Case("vote.any", Collective::Any)
            .Case("vote.all", Collective::All)
            .Case("match.any", Collective::Match)
            .Default(std::nullopt);
    return Kind ? callDriver(Builder, "collective", Builder.getInt32Ty(),
                             {constant(Builder, *Kind), word(0), word(1), word(2), word(3)})
                : nullptr;
  }

  /// The approximate instructions become exact, and none flushes small numbers to zero.
  Value *arithmetic() {
    Type *Real = Call.getType();
    const auto Kind = StringSwitch<std::optional<Arithmetic>>(Words[0])
                          .Case("add", Arithmetic::Add)
                          .Case("mul", Arithmetic::Multiply)
                          .Case("div", Arithmetic::Divide)
                          .Case("fma", Arithmetic::Fma)
                          .Case("sqrt", Arithmetic::Sqrt)
                          .Case("rcp", Arithmetic::Reciprocal)
                          .Case("rsqrt", Arithmetic::ReciprocalSqrt)
                          .Case("ex2", Arithmetic::Exp2)
                          .Case("lg2", Arithmetic::Log2)
                          .Case("sin", Arithmetic::Sin)
                          .Case("cos", Arithmetic::Cos)
                          .Default(std::nullopt);
    if (!Kind || !(Real->isFloatTy() || Real->isDoubleTy()))
      return nullptr;
    SmallVector<Value *> Arguments{constant(Builder, *Kind), constant(Builder, rounding())};
    append_range(Arguments, Call.args());
    Arguments.resize(5, ConstantFP::getZero(Real));
    return callDriver(Builder, Real->isFloatTy() ? "float" : "double", Real, Arguments);
  }

  Value *conversion() {
    auto [From, To] = Words[0].split('2');
    if (Name == "d2i.hi" || Name == "d2i.lo")
      return Builder.CreateLShr(as(operand(0), Builder.getInt64Ty()), has("hi") ? 32 : 0);
    if (Name == "lohi.i2d")
      return Builder.CreateOr(as(operand(0), Builder.getInt64Ty()),
                              Builder.CreateShl(as(operand(1), Builder.getInt64Ty()), 32));
    auto IsReal = [](StringRef Type) { return Type == "f" || Type == "d"; };
    auto IsInteger = [](StringRef Type) { return is_contained({"i", "ui", "ll", "ull"}, Type); };
    if (IsReal(From) && IsInteger(To)) {
      constexpr Intrinsic::ID Rounders[] = {Intrinsic::roundeven, Intrinsic::trunc,
                                            Intrinsic::floor, Intrinsic::ceil};
      return Builder.CreateIntrinsic(
          Call.getType(), To[0] == 'u' ? Intrinsic::fptoui_sat : Intrinsic::fptosi_sat,
          Builder.CreateUnaryIntrinsic(Rounders[static_cast<size_t>(rounding())], operand(0)));
    }
    if (!IsReal(To) || !has("rn"))
      return nullptr;
    return IsReal(From)     ? Builder.CreateFPCast(operand(0), Call.getType())
           : From[0] == 'u' ? Builder.CreateUIToFP(operand(0), Call.getType())
                            : Builder.CreateSIToFP(operand(0), Call.getType());
  }

  Value *other() {
    const auto Same = StringSwitch<Intrinsic::ID>(Words[0])
                          .Case("fabs", Intrinsic::fabs)
                          .Case("floor", Intrinsic::floor)
                          .Case("ceil", Intrinsic::ceil)
                          .Case("trunc", Intrinsic::trunc)
                          .Case("round", Intrinsic::roundeven)
                          .Case("fmax", Intrinsic::maximumnum)
                          .Case("fmin", Intrinsic::minimumnum)
                          .Default(Intrinsic::not_intrinsic);
    if (Same && !has("nan") && !has("xorsign"))
      return Builder.CreateIntrinsic(Call.getType(), Same, SmallVector<Value *>(Call.args()));
    if (is("saturate"))
      return Builder.CreateMinNum(
          Builder.CreateMaxNum(operand(0), ConstantFP::getZero(Call.getType())),
          ConstantFP::get(Call.getType(), 1));
    if (is("mulhi")) {
      const unsigned Bits = Call.getType()->getIntegerBitWidth();
      auto Wide = [&](unsigned Index) {
        return Builder.CreateIntCast(operand(Index), Builder.getIntNTy(2 * Bits),
                                     Words[1][0] != 'u');
      };
      return Builder.CreateLShr(Builder.CreateMul(Wide(0), Wide(1)), Bits);
    }
    if (Name == "isspacep.local")
      return callDriver(Builder, "is_on_stack", Builder.getInt1Ty(), operand(0));
    if (is("reflect") || is("__nvvm_reflect"))
      return Builder.getInt32(0);
    if (Name.empty() && Call.arg_size() <= 1) // It only hides a value from the optimiser.
      return Call.arg_empty() ? nothing() : operand(0);
    return nullptr;
  }

  CallInst &Call;
  IRBuilder<> Builder;
  StringRef Name;
  SmallVector<StringRef> Words; ///< Empty for several instructions.
};

bool isNvidias(const CallBase &Call) {
  return Call.isInlineAsm() || calleeName(Call).starts_with("llvm.nvvm.") ||
         calleeName(Call) == "__nvvm_reflect";
}

} // namespace

void replaceInstructions(Function &F) {
  for (CallInst *Call : callsIn(F, isNvidias))
    Replacer(*Call).replace();
  for (CallInst *Trap : callsIn(F, [](const CallBase &Call) {
         return is_contained({Intrinsic::trap, Intrinsic::ubsantrap, Intrinsic::debugtrap},
                             Call.getIntrinsicID());
       })) {
    IRBuilder<> Builder(Trap);
    callDriver(Builder, "trap", Builder.getVoidTy());
    Trap->eraseFromParent();
  }
  for (BasicBlock &Block : F)
    if (isa<UnreachableInst>(Block.getTerminator())) {
      IRBuilder<> Builder(Block.getTerminator());
      callDriver(Builder, "trap", Builder.getVoidTy());
    }
}

} // namespace ferry::emulator

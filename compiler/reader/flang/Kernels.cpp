#include "compiler/reader/flang/Kernels.h"

#include "abi/KernelName.h"
#include "abi/MapFlags.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Launches.h"
#include "compiler/reader/flang/LaunchSite.h"
#include "compiler/reader/flang/Places.h"
#include "compiler/reader/flang/Records.h"
#include "compiler/reader/flang/Scalars.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr char KernelAttribute[] = "ferry-fortran-kernel";
/// A GPU takes 4 KiB of them, and Ferry needs some for itself.
constexpr size_t MostParameters = 384;

/// The items of a variable with a descriptor: the whole, three parts of it, and the data.
enum DescribedItem : uint8_t { Whole, FirstPart, Data = 4, DescribedItems };
/// A descriptor's words. Each dimension has a lower bound, an extent and a stride in bytes.
enum Word : uint8_t { Address, ElementBytes, Header, Extent = 4, Stride, PerDimension = 3 };

/// flang passes a scalar by storing it in a pointer's place. Null for any other value.
Type *scalarIn(const Value &Base) {
  if (const auto *Load = dyn_cast<LoadInst>(&Base);
      Load && isa<AllocaInst>(Load->getPointerOperand()))
    for (const User *Each : Load->getPointerOperand()->users())
      if (const auto *Store = dyn_cast<StoreInst>(Each);
          Store && !Store->getValueOperand()->getType()->isPointerTy())
        return Store->getValueOperand()->getType();
  return nullptr;
}

class KernelMaker {
public:
  KernelMaker(const LaunchSite &Site, const Target &Source, const Notes &Known)
      : Site(Site), Source(Source), Known(Known), Region(*Site.fallback().getCalledFunction()),
        Layout(Region.getDataLayout()), Host(&Site.call()), Given(Site.load(Host)) {}

  /// False if the launch does not match the source.
  bool plan() {
    const size_t Parameters =
        count_if(Given, [](const Item &Each) { return Each.Type & MapParameter; });
    if (Parameters > Region.arg_size() ||
        Source.Mapped.size() != static_cast<size_t>(count_if(Given, [](const Item &Each) {
          return !(Each.Type & MapMemberOf);
        })))
      return false;
    while (Inputs.size() < Region.arg_size() - Parameters)
      passValue(*Site.fallback().getArgOperand(Inputs.size()));
    size_t Next = 0;
    for (const Variable &Each : Source.Mapped) {
      const size_t First = Next;
      do
        Given[Next++].Name = Each.Name;
      while (Next < Given.size() && Given[Next].Type & MapMemberOf);
      passVariable(Each, First, MutableArrayRef(Given).slice(First, Next - First));
    }
    return true;
  }

  void build(const std::string &Name) {
    Site.store(Items, Host);
    SmallVector<Value *> Arguments{ConstantPointerNull::get(Host.getPtrTy())};
    for (const Item &Each : Items)
      if (Each.Type & MapParameter)
        Arguments.push_back(Numbers.contains(Each.Base)
                                ? Host.CreatePtrToInt(Each.Base, Host.getInt64Ty())
                                : Each.Base);
    Function *Kernel =
        createHelper(Region, map_to_vector(Arguments, std::mem_fn(&Value::getType)), Name);
    Kernel->setAttributes({});
    Kernel->addFnAttr(KernelAttribute);
    IRBuilder<> Device(&Kernel->getEntryBlock());
    Argument *Next = Kernel->getArg(0) + 1;
    Device.CreateCall(&Region,
                      map_to_vector(Inputs, [&](const Input &Make) { return Make(Device, Next); }));
    Device.CreateRetVoid();
    tidy(*Kernel);

    CallInst &Fallback = Site.fallback();
    IRBuilder<>(&Fallback).CreateCall(Kernel, Arguments);
    Fallback.eraseFromParent();
  }

private:
  /// Makes an argument of the region from the kernel's next parameters.
  using Input = std::function<Value *(IRBuilderBase &, Argument *&Next)>;

  void addNumber(Value *Number) {
    Value *Bits = Host.CreateIntToPtr(Number, Host.getPtrTy());
    Numbers.insert(Bits);
    Items.push_back({Bits, Bits, Host.getInt64(8), ConstantPointerNull::get(Host.getPtrTy()),
                     MapLiteral | MapParameter});
  }

  void passValue(Value &Number) {
    addNumber(Host.CreateZExt(&Number, Host.getInt64Ty()));
    Inputs.emplace_back([To = Number.getType()](IRBuilderBase &Device, Argument *&Next) {
      return Device.CreateTrunc(Next++, To);
    });
  }

  void passVariable(const Variable &Named, unsigned Index, MutableArrayRef<Item> Own) {
    const bool IsDescribed = Named.DescriptorBytes && Own.size() == DescribedItems &&
                             Own[Data].Type & MapPointerAndObject;
    const bool IsParameter = Own[Whole].Type & MapParameter;
    for (Item &Each : Own)
      if (Named.HoldsOnlyNumbers && !(Each.Type & MapLiteral))
        Each.Type |= MapOnlyNumbers;
    // flang only allocates the data of a `declare target` variable, even if that is not present.
    for (Item &Each : Own)
      if (Each.Type & MapImplicit && Each.Type & MapPointerAndObject &&
          Known.ForDevice.contains(Site.baseWhenMet(Index)->getName()))
        Each.Type |= MapTo | MapFrom;
    if (IsDescribed && Named.IsOnlyPrivate && (Own[Data].Type & MapImplicit)) // See passNothing.
      Own[Data].Type &= ~uint64_t{MapTo | MapFrom};
    if (IsDescribed && IsParameter && passDescribed(Named, Index, Own))
      return;
    if (IsDescribed) {
      coverGaps(Own[Data], *Own[Whole].Base, Named);
      for (Item &Each : Own.take_front(Data))
        Each.Type &= ~MapPresent;
    }
    Type *Scalar = Own[Whole].Type & MapLiteral ? scalarIn(*Site.baseWhenMet(Index)) : nullptr;
    const bool IsWhole =
        IsParameter && Own.size() == 1 && Own[Whole].Type & (MapImplicit | MapLiteral);
    if (IsWhole && !Scalar && !Site.hasMappers() && isUnused())
      return passNothing();
    if (IsWhole && (Named.IsString || (Named.IsTarget && Scalar) ||
                    (Source.IsConcurrent && Named.NumberBytes && isWritten())))
      passByAddress(Own[Whole], Named);
    else if (Scalar && Named.IsOptional)
      passOptional(Own[Whole], Index);
    else if (Scalar && isSharedByTeams(inside()))
      passInMemory(Own[Whole], Scalar);
    else if (Scalar)
      return passScalar(Own[Whole], Scalar);
    if (IsParameter)
      Inputs.emplace_back([](IRBuilderBase &, Argument *&Next) { return Next++; });
    const size_t First = Items.size();
    // Beside a mapper flang adds members, which that makes needless, and gives some the mapper too.
    if (Named.HasMapper && !Named.NamesMembers && !Named.DescriptorBytes)
      Own = Own.take_front();
    for (Item &Each : Own.drop_front(Named.HasMapper ? 1 : Own.size()))
      Each.Mapper = Host.CreateSelect(Host.CreateICmpEQ(Each.Mapper, Own[Whole].Mapper),
                                      ConstantPointerNull::get(Host.getPtrTy()), Each.Mapper);
    append_range(Items, Own);
    if (StructType *Object = StructType::getTypeByName(Host.getContext(), Named.PartlyMappedType))
      addOtherComponents(First, Layout.getTypeAllocSize(Object));
  }

  /// The item at First spans its members, which end the list.
  void addOtherComponents(size_t First, uint64_t Bytes) {
    Item &Span = Items[First];
    Span.Begin = Span.Base;
    Span.Bytes = Host.getInt64(Bytes);
    Span.Type |= MapImplicit;
    Item All = Span;
    All.Type = MapImplicit | (Items.back().Type & (MapMemberOf | MapTo | MapFrom));
    Items.insert(Items.begin() + static_cast<ptrdiff_t>(First) + 1, All);
  }

  Argument &inside() const { return *Region.getArg(Inputs.size()); }
  bool isWritten() const { return !Uses::of(inside(), 0, Layout).onlyReads(); }

  bool isUnused() const {
    const Uses Inside = Uses::of(inside(), 0, Layout);
    return Inside.onlyReads() && !Inside.Reads && !Inside.TestsPresence;
  }

  /// As for a loop's counter, or the original of a private array. Under `nowait`, that would be
  /// copied back after its procedure has returned.
  void passNothing() {
    Inputs.emplace_back([](IRBuilderBase &Device, Argument *&) {
      return ConstantPointerNull::get(Device.getPtrTy());
    });
  }

  void passInMemory(Item &Own, Type *Scalar) {
    AllocaInst *Copy = createLocal(*Site.call().getFunction(), Own.Base->getType());
    Host.CreateStore(Own.Base, Copy);
    Own.Base = Own.Begin = Copy;
    Own.Type = (Own.Type & ~MapLiteral) | MapPrivate | MapTo;
    // A construct whose `if` fails calls the region with the original.
    for (User *Each : Region.users())
      if (auto *Call = cast<CallInst>(Each); Call != &Site.fallback()) {
        IRBuilder<> Builder(Call);
        Use &Original = Call->getArgOperandUse(Inputs.size());
        AllocaInst *OnHost = createLocal(*Call->getFunction(), Scalar);
        Builder.CreateStore(Builder.CreateLoad(Scalar, Original), OnHost);
        Original = OnHost;
      }
  }

  /// flang takes a string for a scalar, and of a short one passes only the first character.
  void passByAddress(Item &Own, const Variable &Named) {
    if (Own.Type & MapLiteral)
      Own.Base = Own.Begin = Site.fallback().getArgOperand(Inputs.size());
    Own.Type = (Own.Type & ~MapLiteral) | MapTo | (isWritten() ? uint64_t{MapFrom} : 0);
    if (Named.NumberBytes)
      localise(inside(), Named.NumberBytes, true);
  }

  /// flang reads its value even if it is absent, and then shows it as present.
  void passOptional(Item &Own, unsigned Index) {
    for (User *Each : cast<LoadInst>(Site.baseWhenMet(Index))->getPointerOperand()->users())
      if (auto *Store = dyn_cast<StoreInst>(Each))
        if (auto *Read = dyn_cast<LoadInst>(Store->getValueOperand())) {
          Store->setOperand(0, Constant::getNullValue(Read->getType()));
          RecursivelyDeleteTriviallyDeadInstructions(Read);
        }
    Own.Base = Own.Begin = Site.fallback().getArgOperand(Inputs.size());
    Own.Type = (Own.Type & ~MapLiteral) | MapPrivate | MapTo;
  }

  void passScalar(const Item &Own, Type *Scalar) {
    if (inside().use_empty())
      return passNothing();
    makePrivate(inside(), Scalar);
    Items.push_back(Own);
    Numbers.insert(Own.Base);
    Inputs.emplace_back([](IRBuilderBase &Device, Argument *&Next) {
      AllocaInst *Local = Device.CreateAlloca(Next->getType());
      Device.CreateStore(Next++, Local);
      return Local;
    });
  }

  Value *loadWord(Value &Descriptor, unsigned Index) {
    return Host.CreateLoad(Host.getInt64Ty(),
                           Host.CreateConstGEP1_32(Host.getInt64Ty(), &Descriptor, Index));
  }

  /// flang maps as many bytes as the elements have, also where they lie apart.
  void coverGaps(Item &Of, Value &Descriptor, const Variable &Named) {
    if (StringRef(Named.Name).contains('(') || Named.IsAllocatable || !Named.Rank)
      return;
    Value *Zero = Host.getInt64(0), *Low = Zero, *High = loadWord(Descriptor, ElementBytes);
    Value *First = Host.CreateLoad(Host.getPtrTy(), &Descriptor);
    Value *IsEmpty = Host.CreateIsNull(First);
    for (unsigned At = 0; At < Named.Rank * PerDimension; At += PerDimension) {
      Value *Steps = Host.CreateSub(loadWord(Descriptor, At + Extent), Host.getInt64(1));
      Value *Reach = Host.CreateMul(Steps, loadWord(Descriptor, At + Stride));
      IsEmpty = Host.CreateOr(IsEmpty, Host.CreateIsNeg(Steps));
      Low = Host.CreateAdd(Low, Host.CreateBinaryIntrinsic(Intrinsic::smin, Reach, Zero));
      High = Host.CreateAdd(High, Host.CreateBinaryIntrinsic(Intrinsic::smax, Reach, Zero));
    }
    Of.Begin = Host.CreatePtrAdd(First, Host.CreateSelect(IsEmpty, Zero, Low));
    Value *Bytes = Host.CreateSelect(IsEmpty, Zero, Host.CreateSub(High, Low));
    // What lies in the gaps would come back without having gone.
    if ((Of.Type & (MapTo | MapFrom)) == MapFrom)
      Bytes = Host.CreateSelect(Host.CreateICmpSGT(Bytes, Of.Bytes), Host.getInt64(SizeWithGaps),
                                Bytes);
    Of.Bytes = Bytes;
  }

  bool passDescribed(const Variable &Named, unsigned Index, MutableArrayRef<Item> Own) {
    // For an optional argument that is absent, flang maps a descriptor that it has not filled.
    if (auto *Local = dyn_cast<AllocaInst>(Site.baseWhenMet(Index)))
      IRBuilder<>(Local->getNextNode())
          .CreateMemSet(Local, Host.getInt8(0), Named.DescriptorBytes, Align(8));
    Uses Inside = Uses::of(inside(), Named.DescriptorBytes, Layout);
    if (!Inside.onlyReads() || (Named.IsOfDerivedType && Site.hasMappers()) ||
        Items.size() + Inside.Words.count() + Source.Mapped.size() > MostParameters)
      return false;
    Inside.Words.reset(Address);
    if (Inside.TestsPresence)
      Inside.Words.set(Header);

    Site.keepBytesAtBase(Index + FirstPart, Named.DescriptorBytes);
    Value &Descriptor = *Own[FirstPart].Base;
    Item Alone = Own[Data];
    coverGaps(Alone, Descriptor, Named);
    Alone.Base = Host.CreateLoad(Host.getPtrTy(), &Descriptor);
    Alone.Type = (Alone.Type & ~(MapMemberOf | MapPointerAndObject)) | MapParameter;
    Items.push_back(Alone);
    for (const unsigned Each : Inside.Words.set_bits())
      addNumber(loadWord(Descriptor, Each));
    Inputs.emplace_back([Inside](IRBuilderBase &Device, Argument *&Next) {
      return rebuildDescriptor(Inside, Device, Next);
    });
    return true;
  }

  static Value *rebuildDescriptor(const Uses &Inside, IRBuilderBase &Device, Argument *&Next) {
    SmallVector<Type *> Words(Inside.Words.size(), Device.getInt64Ty());
    Words[Address] = Device.getPtrTy();
    auto *Record = StructType::get(Device.getContext(), Words);
    Value *Local = Device.CreateAlloca(Record), *Result = Local;
    Device.CreateStore(Next++, Local);
    for (const unsigned Each : Inside.Words.set_bits()) {
      if (Each == Header && Inside.TestsPresence)
        Result = Device.CreateSelect(Device.CreateIsNull(Next),
                                     Constant::getNullValue(Local->getType()), Local);
      Device.CreateStore(Next++, Device.CreateStructGEP(Record, Local, Each));
    }
    return Result;
  }

  const LaunchSite &Site;
  const Target &Source;
  const Notes &Known;
  Function &Region;
  const DataLayout &Layout;
  IRBuilder<> Host;
  std::vector<Item> Given, Items;
  SmallPtrSet<Value *, 8> Numbers; ///< The bases that are no addresses.
  std::vector<Input> Inputs;
};

/// flang's name holds the procedure's symbol, and users know it by another.
std::string renameEntry(Function &Region, Function &Procedure, unsigned Line) {
  Module &M = *Region.getParent();
  const std::string Old = Region.getName().str();
  std::string New =
      formatv("{0}0_{1:x-}_{2}_l{3}", abi::KernelPrefix, xxh3_64bits(Old), nameOf(Procedure), Line);
  constexpr unsigned NameField = 5;
  M.getNamedGlobal("." + Old + ".region_id")->setName("." + New + ".region_id");
  cast<GlobalVariable>(
      M.getNamedGlobal(".offloading.entry." + Old)->getInitializer()->getOperand(NameField))
      ->replaceInitializer(ConstantDataArray::getString(M.getContext(), New));
  return New;
}

/// Only the region's name has its line, and its number among those of that line.
std::pair<const Target *, unsigned> findSource(const Function &Region, const Function &Procedure,
                                               const Notes &Known) {
  const auto [LineText, NumberText] = Region.getName().rsplit("_l").second.split('_');
  unsigned Line = 0, Number = 0;
  to_integer(LineText, Line);
  to_integer(NumberText, Number);
  const auto Found = Known.Targets.find({Procedure.getName().rtrim('_').str(), Line});
  return {Found != Known.Targets.end() && Number < Found->second.size() ? &Found->second[Number]
                                                                        : nullptr,
          Line};
}

/// For a region that nothing launches, as when its `if` is a false constant.
void keepOnHost(Module &Host, const std::string &Name, const Notes &Known) {
  Host.getNamedGlobal(".offloading.entry." + Name)->eraseFromParent();
  Host.getNamedGlobal("." + Name + ".region_id")->eraseFromParent();
  Function *Region = Host.getFunction(Name);
  if (!Region || Region->use_empty())
    return;
  const Target *Source =
      findSource(*Region, procedureOf(*cast<CallInst>(Region->user_back())->getFunction()), Known)
          .first;
  const auto Addresses =
      to_vector(make_filter_range(make_pointer_range(Region->args()), [](const Argument *Each) {
        return Each->getType()->isPointerTy();
      }));
  // One in `declare target` has no parameter.
  if (Source && Source->Mapped.size() == Addresses.size())
    for (const auto &[Named, Original] : zip(Source->Mapped, Addresses))
      if (Named.IsByCopy && Named.NumberBytes)
        makePrivate(*Original, Type::getIntNTy(Host.getContext(), 8 * Named.NumberBytes));
}

} // namespace

Error makeKernels(Module &Host, const Notes &Known) {
  CallList Launches;
  for (Function &F : Host)
    append_range(Launches, callsIn(F, Role::Launch));
  for (CallInst *Call : Launches) {
    const LaunchSite Site(*Call);
    Function &Procedure = procedureOf(*Call->getFunction());
    Function &Region = *Site.fallback().getCalledFunction();
    const auto [Source, Line] = findSource(Region, Procedure, Known);
    if (DISubprogram *Scope = Call->getFunction()->getSubprogram())
      Call->setDebugLoc(DILocation::get(Host.getContext(), Line, 0, Scope));
    if (!Source)
      return unknownForm(*Call);
    if (Source->DefersPrivateCopy)
      return createStringError(prefixOf(*Call) +
                               "flang mishandles a private copy of an array or an object on a "
                               "target construct with 'nowait'; drop 'nowait', or map it");
    KernelMaker Maker(Site, *Source, Known);
    if (!Maker.plan())
      return unknownForm(*Call);
    Maker.build(renameEntry(Region, Procedure, Line));
  }
  for (const StringRef Name : kernelsOf(Host))
    if (Function *Region = Host.getFunction(Name); !Region || !isMadeKernel(*Region))
      keepOnHost(Host, Name.str(), Known);
  return Error::success();
}

bool isMadeKernel(const Function &F) { return F.hasFnAttribute(KernelAttribute); }

} // namespace ferry::flang

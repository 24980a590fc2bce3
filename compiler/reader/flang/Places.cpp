#include "compiler/reader/flang/Places.h"

#include "abi/MapFlags.h"
#include "compiler/driver/FortranProtocol.h"
#include "compiler/reader/Launches.h"
#include "compiler/reader/flang/Records.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry::flang {
namespace {

Constant *createText(Module &M, const std::string &Text) {
  return IRBuilder<>(M.getContext()).CreateGlobalString(Text, "ferry.text", 0, &M);
}

std::string pathOf(const DILocation &At) {
  SmallString<128> Path = At.getFilename();
  sys::path::make_absolute(At.getDirectory(), Path);
  return Path.str().str();
}

void describePlace(CallInst &Call) {
  if (const DILocation *At = Call.getDebugLoc())
    setPlace(Call, *createText(*Call.getModule(), formatv(";{0};{1};{2};{3};;", pathOf(*At),
                                                          nameOf(procedureOf(*Call.getFunction())),
                                                          At->getLine(), At->getColumn())));
}

/// The items of one variable, of which flang names only some.
void nameMembers(MutableArrayRef<StringRef> Names) {
  if (Names.size() > 1 && Names[0] == "unknown")
    Names[0] = Names[1];
  // Data behind a descriptor may carry the name of an earlier construct's section.
  for (size_t Index = 1; Index < Names.size(); ++Index)
    if (Names[Index] == "unknown" ||
        (!Names[Index].contains('%') && !Names[Index - 1].contains('%')))
      Names[Index] = Names[Index - 1];
}

SmallVector<uint64_t> flagsIn(const GlobalVariable &Table) {
  SmallVector<uint64_t> Flags;
  for (size_t Index = 0; Index < Table.getValueType()->getArrayNumElements(); ++Index)
    Flags.push_back(
        cast<ConstantInt>(Table.getInitializer()->getAggregateElement(Index))->getZExtValue());
  return Flags;
}

/// Returns their names.
SmallVector<StringRef> describeItems(GlobalVariable &NameTable, GlobalVariable &TypeTable,
                                     bool HasMappers, const StringSet<> &Yielding,
                                     const Notes &Known) {
  SmallVector<StringRef> Names = map_to_vector(NameTable.getInitializer()->operands(), itemName);
  SmallVector<uint64_t> Types = flagsIn(TypeTable);
  const bool IsPlain =
      !HasMappers && none_of(Types, [](uint64_t Each) { return Each & MapReturn; });
  for (size_t First = 0, End = 1; First < Names.size(); First = End++) {
    while (End < Names.size() && Types[End] & MapMemberOf)
      ++End;
    const MutableArrayRef<StringRef> Own = MutableArrayRef(Names).slice(First, End - First);
    nameMembers(Own);
    if (IsPlain && Own.size() > 1 && Types[End - 1] & MapPointerAndObject &&
        none_of(Own, [](StringRef Each) { return Each == "unknown" || Each.contains('%'); }))
      Types[First] |= MapDescriptor;
  }
  for (auto [Name, Type] : zip(Names, Types)) {
    if (Name != "unknown" && Known.HoldsOnlyNumbers.lookup(Name))
      Type |= MapOnlyNumbers;
    if (Yielding.contains(fortran::pathOf(Name)))
      Type |= MapYields;
  }
  Module &M = *NameTable.getParent();
  TypeTable.setInitializer(ConstantDataArray::get(M.getContext(), Types));
  NameTable.setInitializer(ConstantArray::get(
      cast<ArrayType>(NameTable.getValueType()),
      map_to_vector(Names, [&](StringRef Each) { return createItemName(M, Each); })));
  return Names;
}

/// Gives a data construct with mappers the line of the first of Left that fits it, and returns
/// that.
DataConstruct restoreLine(CallInst &Call, const GlobalVariable &Names,
                          std::vector<DataConstruct> &Left) {
  const auto Found = find_if(Left, [&](const DataConstruct &Each) {
    return Each.IsExit == calleeName(Call).contains("_end") &&
           Each.Procedure == procedureOf(*Call.getFunction()).getName().rtrim('_') &&
           any_of(Names.getInitializer()->operands(),
                  [&](const Value *Item) { return Each.Items.contains(itemName(Item)); });
  });
  if (Found == Left.end() || !Call.getDebugLoc())
    return {};
  Call.setDebugLoc(DILocation::get(Call.getContext(), Found->At.Line, Found->At.Column,
                                   Call.getDebugLoc()->getScope()));
  DataConstruct Taken = std::move(*Found);
  Left.erase(Found);
  return Taken;
}

/// Its name is only a place; without one it has its variable's. And a descriptor, which is
/// `always`, must go to the device even if the clause sends no data.
void mendComponent(CallInst *Push) {
  constexpr unsigned TypeOperand = 4, NameOperand = 5;
  IRBuilder<> Builder(Push);
  Value *Type = Push->getArgOperand(TypeOperand);
  Value *IsDescriptor = Builder.CreateICmpEQ(Builder.CreateAnd(Type, MapAlways | MapFrom),
                                             Builder.getInt64(MapAlways));
  Push->setArgOperand(TypeOperand,
                      Builder.CreateSelect(IsDescriptor, Builder.CreateOr(Type, MapTo), Type));
  Push->setArgOperand(NameOperand, ConstantPointerNull::get(Builder.getPtrTy()));
}

/// flang would move as many bytes as the elements have, from the first on.
void stopAtGaps(CallInst &Call, ArrayRef<StringRef> Names, const GlobalVariable &Types,
                const Notes &Known) {
  constexpr unsigned BasesOperand = 3, SizesOperand = 5;
  const std::string Procedure = procedureOf(*Call.getFunction()).getName().rtrim('_').str();
  const auto Bases = accessesOf<StoreInst>(*getUnderlyingObject(Call.getArgOperand(BasesOperand)));
  const auto Sizes = accessesOf<StoreInst>(*getUnderlyingObject(Call.getArgOperand(SizesOperand)));
  for (const auto &[Index, Type] : enumerate(flagsIn(Types))) {
    const StringRef Name = Names[Index];
    const auto Offset = static_cast<int64_t>(8 * Index);
    StoreInst *Base = Bases.lookup(Offset), *Size = Sizes.lookup(Offset);
    if (!Base || !Size || Name.contains('(') ||
        !Known.MayHaveGaps.contains({Procedure, Name.str()}))
      continue;
    Value *Descriptor = Base->getValueOperand();
    if (auto *Data = dyn_cast<LoadInst>(Descriptor); Data && !(Type & MapMemberOf))
      Descriptor = Data->getPointerOperand();
    else if (!(Type & MapPointerAndObject))
      continue;
    IRBuilder<> Builder(Size);
    Value *Bytes = Size->getValueOperand();
    Value *IsWhole =
        Builder.CreateCall(Call.getModule()->getOrInsertFunction(
                               "_FortranAIsContiguous", Builder.getInt1Ty(), Builder.getPtrTy()),
                           Descriptor);
    Size->setOperand(0, Builder.CreateSelect(Builder.CreateOr(IsWhole, Builder.CreateIsNull(Bytes)),
                                             Bytes, Builder.getInt64(SizeWithGaps)));
  }
}

/// See compiler/driver/FortranDirectives.h.
void restoreUpdate(CallInst &Call, GlobalVariable &Types) {
  SmallVector<uint64_t> Flags = flagsIn(Types);
  if (none_of(Flags, [](uint64_t Each) { return Each & MapHold; }))
    return;
  for (uint64_t &Each : Flags)
    Each &= ~uint64_t{MapHold};
  Types.setInitializer(ConstantDataArray::get(Call.getContext(), Flags));
  Call.setCalledFunction(Call.getModule()->getOrInsertFunction("__tgt_target_data_update_mapper",
                                                               Call.getFunctionType()));
}

} // namespace

Function &procedureOf(Function &F) {
  Function *Outer = F.getParent()->getFunction(F.getName().split("..omp_par").first);
  return Outer ? *Outer : F;
}

std::string nameOf(Function &Procedure) {
  const DISubprogram *Source = Procedure.getSubprogram();
  return (Source ? Source->getName() : Procedure.getName()).lower();
}

std::string prefixOf(const Instruction &I) {
  const DILocation *At = nullptr;
  // flang gives the start of a construct no line, so the next that has one stands for it.
  for (bool IsReached = false; const Instruction &Each : instructions(*I.getFunction())) {
    IsReached |= &Each == &I;
    At = IsReached && !At ? Each.getDebugLoc().get() : At;
  }
  return At ? formatv("{0}:{1}: ", pathOf(*At), At->getLine()).str()
            : ("in " + I.getFunction()->getName() + ": ").str();
}

Error unknownForm(const Instruction &Construct) {
  return createStringError(prefixOf(Construct) +
                           "this construct has a form that Ferry does not know; "
                           "compile with a release of flang that Ferry was built for");
}

/// flang's texts are ";file;name;line;column;;".
StringRef itemName(const Value *Item) {
  StringRef Text =
      cast<ConstantDataArray>(cast<GlobalVariable>(Item)->getInitializer())->getAsCString();
  for (int Field = 0; Field < 4; ++Field)
    Text = Text.rsplit(';').first;
  return Text.rsplit(';').second;
}

Constant *createItemName(Module &M, StringRef Name) {
  return createText(M, formatv(";{0};unknown;0;0;;", Name.empty() ? "unknown" : Name));
}

void describeConstructs(Module &Host, const Notes &Known) {
  constexpr unsigned TypesOperand = 6, NamesOperand = 7, MappersOperand = 8;
  // The two ends of `target data` share their names, and only the first has the directive's line.
  DenseMap<Value *, Value *> PlaceOfNames;
  std::vector<DataConstruct> WithMappers = Known.WithMappers;
  for (Function &F : Host)
    for_each(callsIn(F, "__tgt_push_mapper_component"), mendComponent);
  for (const StringRef Kind : {"kernel", "data_begin", "data_update", "data_end"})
    for (Function &F : Host)
      for (CallInst *Call : callsIn(F, ("__tgt_target_" + Kind).str())) {
        auto *Names = Kind == "kernel"
                          ? nullptr
                          : dyn_cast<GlobalVariable>(Call->getArgOperand(NamesOperand));
        if (Value *Earlier = PlaceOfNames.lookup(Names)) {
          Call->setArgOperand(0, Earlier);
          continue;
        }
        const bool HasMappers = Names && !isa<Constant>(Call->getArgOperand(MappersOperand));
        const DataConstruct Noted =
            HasMappers ? restoreLine(*Call, *Names, WithMappers) : DataConstruct{};
        describePlace(*Call);
        if (Names) {
          auto &Types = *cast<GlobalVariable>(Call->getArgOperand(TypesOperand));
          stopAtGaps(*Call, describeItems(*Names, Types, HasMappers, Noted.Yielding, Known), Types,
                     Known);
          if (Names->hasOneUse())
            restoreUpdate(*Call, Types);
          PlaceOfNames[Names] = Call->getArgOperand(0);
        }
      }
}

} // namespace ferry::flang

#include "compiler/acc/Data.h"

#include "abi/OpenAccAbi.h"

#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;

std::string asLiteral(StringRef Text) {
  std::string Literal;
  llvm::raw_string_ostream(Literal).write_escaped(Text);
  return '"' + Literal + '"';
}

template <class Clause> std::optional<int> withModifiers(const OpenACCClause &Any, int Flags) {
  const auto *Known = dyn_cast<Clause>(&Any);
  if (!Known)
    return std::nullopt;
  using enum OpenACCModifierKind;
  const auto Has = [&](OpenACCModifierKind Bits) {
    return (Known->getModifierList() & Bits) != Invalid;
  };
  return Flags | (Has(Zero) ? abi::AccZero : 0) | (Has(Always | AlwaysIn) ? abi::AccAlwaysIn : 0) |
         (Has(Always | AlwaysOut) ? abi::AccAlwaysOut : 0);
}

/// Empty unless it is a data clause.
std::optional<int> flagsOf(const OpenACCClause &Clause, const Directive &Says) {
  for (const std::optional<int> Flags :
       {withModifiers<OpenACCCopyClause>(Clause, abi::AccIn | abi::AccOut),
        withModifiers<OpenACCCopyInClause>(Clause, abi::AccIn),
        withModifiers<OpenACCCopyOutClause>(Clause, abi::AccOut),
        withModifiers<OpenACCCreateClause>(Clause, 0)})
    if (Flags)
      return Flags;
  const int Presence =
      Says.find<OpenACCIfPresentClause>() ? abi::AccMayBeAbsent : abi::AccMustBePresent;
  switch (Clause.getClauseKind()) {
    using enum OpenACCClauseKind;
  case Present:
    return abi::AccMustBePresent;
  case UseDevice:
    return Presence | abi::AccImplicit;
  case NoCreate:
    return abi::AccMayBeAbsent;
  case Delete:
  case DeviceResident:
    return 0;
  case Attach:
  case Detach:
    return abi::AccPointerOnly;
  case Device:
    return Presence | abi::AccIn;
  case Self:
    if (Says.Kind != OpenACCDirectiveKind::Update)
      return std::nullopt;
    [[fallthrough]];
  case Host:
    return Presence | abi::AccOut;
  default:
    return std::nullopt;
  }
}

/// The length that a parameter was declared with, as an array. Empty for anything else.
std::string declaredLength(const Item &Named, const Unit &In) {
  const auto *Parameter = Named.IsOfRoot ? dyn_cast<ParmVarDecl>(Named.Root) : nullptr;
  const ArrayType *Type =
      Parameter ? In.Context.getAsArrayType(Parameter->getOriginalType()) : nullptr;
  if (const auto *Fixed = dyn_cast_or_null<ConstantArrayType>(Type))
    return std::to_string(Fixed->getZExtSize());
  const auto *Varying = dyn_cast_or_null<VariableArrayType>(Type);
  return Varying && Varying->getSizeExpr() ? In.text(Varying->getSizeExpr()) : "";
}

/// 1, 0, or an expression that a template's instance can answer.
std::string isPointerText(QualType Type, const std::string &Object) {
  if (Type.isNull() || (Type->isDependentType() && !Type->isPointerType() && !Type->isArrayType()))
    return "__is_pointer(__typeof__(" + Object + "))";
  return Type->isPointerType() ? "1" : "0";
}

/// The address of the outermost struct of which Member is a part, or 0.
std::string structOf(const Expr *Member, const Unit &In) {
  std::string Address = "0";
  while (const auto *Part = dyn_cast<MemberExpr>(Member)) {
    if (!isa<FieldDecl>(Part->getMemberDecl()))
      break;
    Member = Part->getBase()->IgnoreParenImpCasts();
    if (Part->isArrow())
      return In.text(Member);
    Address = "__builtin_addressof(" + In.text(Member) + ")";
  }
  return Address;
}

/// Bytes may stand for anything.
bool holdsOnlyNumbers(QualType Type, const ASTContext &Context) {
  Type = Context.getBaseElementType(Type);
  if (const RecordDecl *Record = Type->getAsRecordDecl()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Record);
    return Record->isCompleteDefinition() && (!Class || Class->isCLike()) &&
           llvm::all_of(Record->fields(), [&](const FieldDecl *Each) {
             return holdsOnlyNumbers(Each->getType(), Context);
           });
  }
  return Type->isArithmeticType() && !Type->isCharType();
}

/// For the flags of an item with such elements. Type is null or dependent if only an instance
/// knows.
std::string numbersFlag(QualType Type, const std::string &Element, const Unit &In) {
  if (Type.isNull() || Type->isDependentType())
    return formatv("(__is_arithmetic(__typeof__({0})) && sizeof({0}) > 1) * {1}", Element,
                   int{abi::AccOnlyNumbers});
  return std::to_string(holdsOnlyNumbers(Type, In.Context) ? abi::AccOnlyNumbers : 0);
}

std::string describe(const DataItem &Each, const Unit &In) {
  const std::string Base = "(" + In.text(Each.Base) + ")", Address = "__builtin_addressof" + Base;
  const bool IsWhole = Each.Shape.empty() && !isa<CXXThisExpr>(Each.Base) &&
                       (Each.Flags & abi::AccOrTarget || declaredLength(Each, In).empty());
  std::string Pointer = "0", Numbers = "0", Dimensions;
  const size_t Rank = Each.Flags & abi::AccPointerOnly ? 0 : std::max<size_t>(Each.Shape.size(), 1);
  if (Rank == 0) {
    Pointer = "__builtin_addressof(" + In.text(Each.Whole) + ")";
  } else if (IsWhole) {
    Dimensions = ", 0L, 1L, (long)sizeof(__typeof__" + Base + "), 0L";
    Numbers = numbersFlag(Each.Base->getType(), Base, In);
  } else {
    // Kernels look a local pointer up for themselves.
    if (Each.Base->isLValue() && !(Each.IsOfRoot && Each.Root->hasLocalStorage() &&
                                   !Each.Root->getType()->isReferenceType()))
      Pointer = isPointerText(Each.Base->getType(), Base) + " ? (void *)" + Address + " : 0";
    std::string Array = Base;
    QualType Type = Each.Base->getType();
    for (size_t Index = 0; Index < Rank; ++Index, Array += "[0]") {
      const Bounds Section = boundsOf(Each, Index, In);
      Dimensions +=
          formatv(", (long)({0}), (long)({1}), (long)sizeof(__typeof__({2}[0])), (long){3}",
                  Section.First, Section.Length, Array, isPointerText(Type, Array));
      const ArrayType *Known = Type.isNull() ? nullptr : Type->getAsArrayTypeUnsafe();
      Type = Known ? Known->getElementType() : Type.isNull() ? Type : Type->getPointeeType();
    }
    Numbers = numbersFlag(Type, Array, In);
  }
  return formatv(", {0}, {1} | {7}, (void *){2}, (void *)({3}), (void *)({4}), {5}{6}",
                 asLiteral(In.text(Each.Whole)), Each.Flags, IsWhole ? Address : Base, Pointer,
                 structOf(Each.Base, In), Rank, Dimensions, Numbers);
}

} // namespace

std::vector<DataItem> dataItemsOf(const Directive &Says, const Unit &In) {
  std::vector<DataItem> All;
  for (const OpenACCClause *Clause : Says.Clauses) {
    const std::optional<int> Flags = flagsOf(*Clause, Says);
    if (!Flags)
      continue;
    const auto *Self = dyn_cast<OpenACCSelfClause>(Clause);
    for (const Expr *Written :
         Self ? Self->getVarList() : cast<OpenACCClauseWithVarList>(Clause)->getVarList()) {
      DataItem Next{Item(Written),
                    *Flags | (Says.find<OpenACCFinalizeClause>() ? abi::AccFinal : 0)};
      const bool IsLookedUp = Next.Flags & (abi::AccMustBePresent | abi::AccMayBeAbsent) ||
                              Says.Kind == OpenACCDirectiveKind::ExitData;
      if (Next.isBarePointer() && IsLookedUp && !(Next.Flags & abi::AccPointerOnly))
        Next.Flags |= abi::AccOrTarget;
      const auto Same = llvm::find_if(All, [&](const DataItem &Each) {
        return In.text(Each.Whole) == In.text(Next.Whole) &&
               !((Each.Flags | Next.Flags) & (abi::AccPointerOnly | abi::AccMayBeAbsent));
      });
      if (Same == All.end())
        All.push_back(Next);
      else
        Same->Flags |= Next.Flags;
    }
  }
  return All;
}

Bounds boundsOf(const Item &Section, size_t Dimension, const Unit &In) {
  const std::string Declared = Dimension == 0 ? declaredLength(Section, In) : "";
  if (Section.Shape.empty())
    return {"0", Declared.empty() ? "1" : Declared};
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Section.Shape[Dimension]))
    return {In.text(Element->getIdx()), "1"};
  const auto &Range = cast<ArraySectionExpr>(*Section.Shape[Dimension]);
  const std::string First = Range.getLowerBound() ? In.text(Range.getLowerBound()) : "0";
  if (Range.getLength() || Range.getColonLocFirst().isInvalid())
    return {First, Range.getLength() ? In.text(Range.getLength()) : "1"};
  std::string Array = "(" + In.text(Section.Base) + ")";
  for (size_t Outer = 0; Outer < Dimension; ++Outer)
    Array += "[0]";
  return {First, Declared.empty()
                     ? formatv("sizeof {0} / sizeof {0}[0] - ({1})", Array, First).str()
                     : formatv("({0}) - ({1})", Declared, First).str()};
}

Mention Scope::mentionOf(const VarDecl &Variable) const {
  Mention Found{In.Declared.contains(&Variable), In.Declared.contains(&Variable)};
  for (const Directive &Says : Around) {
    for (const DataItem &Each : dataItemsOf(Says, In)) {
      if (Each.Root != &Variable)
        continue;
      const bool IsSure = !Says.find<OpenACCIfClause>() || &Says == &Around.back();
      Found.IsNamed = true;
      Found.IsWhole |= Each.IsOfRoot && Each.Shape.empty();
      Found.HasSection |= IsSure && Each.IsOfRoot &&
                          (!Each.Shape.empty() || Each.Flags & abi::AccOrTarget ||
                           !declaredLength(Each, In).empty());
    }
    for (const Item &Each : Says.items<OpenACCDevicePtrClause>())
      Found.IsDevicePointer |= Each.Root == &Variable;
  }
  Found.IsNamed |= Found.IsDevicePointer;
  return Found;
}

std::optional<OpenACCDefaultClauseKind> Scope::defaultKind() const {
  for (const Directive &Says : llvm::reverse(Around))
    if (const auto *Clause = Says.find<OpenACCDefaultClause>())
      return Clause->getDefaultClauseKind();
  return std::nullopt;
}

Calls::Calls(const Directive &Says, const Scope &At)
    : IsAsync(Says.find<OpenACCAsyncClause>()), Says(Says), In(At.In),
      Function(At.Function.getNameAsString()), Suffix(std::to_string(In.Text.numberOf(Says.At))) {
  Site = asLiteral("acc " + Says.name() + '\0') + place(Says.At);
  if (Says.find<OpenACCIfClause>() ||
      (Says.Kind != OpenACCDirectiveKind::Update && Says.find<OpenACCSelfClause>()))
    Condition = "__acc_if_" + Suffix;
  Queue = IsAsync ? "__acc_queue_" + Suffix : std::to_string(abi::AccNoQueue);
}

std::string Calls::place(SourceLocation At) const {
  const PresumedLoc Place = In.Context.getSourceManager().getPresumedLoc(At);
  return asLiteral(formatv(";{0};{1};{2};{3};acc {4};", Place.getFilename(), Function,
                           Place.getLine(), Place.getColumn(), Says.name())
                       .str());
}

std::string Calls::prologue() const {
  std::string Text;
  if (!Condition.empty()) {
    const auto *If = Says.find<OpenACCIfClause>();
    const auto *Self =
        Says.Kind != OpenACCDirectiveKind::Update ? Says.find<OpenACCSelfClause>() : nullptr;
    Text += formatv("const int {0} = ({1}) && !({2}); ", Condition,
                    If ? In.text(If->getConditionExpr()) : "1",
                    !Self                      ? "0"
                    : Self->hasConditionExpr() ? In.text(Self->getConditionExpr())
                                               : "1");
  }
  if (const auto *Async = Says.find<OpenACCAsyncClause>())
    Text += formatv(
        "const int {0} = {1} ? (int)({2}) : {3}; ", Queue, Condition.empty() ? "1" : Condition,
        Async->hasIntExpr() ? In.text(Async->getIntExpr()) : std::to_string(abi::AccDefaultQueue),
        abi::AccNoQueue);
  for (const OpenACCClause *Each : Says.Clauses)
    if (const auto *Wait = dyn_cast<OpenACCWaitClause>(Each))
      Text += wait(Wait->getDevNumExpr(), Wait->getQueueIdExprs());
  return Text;
}

std::string Calls::arguments(ArrayRef<DataItem> Items) const {
  std::string Text = Queue + ", " + std::to_string(Items.size());
  for (const DataItem &Each : Items)
    Text += describe(Each, In);
  return Text;
}

std::string Calls::region(ArrayRef<DataItem> Items) const {
  if (Items.empty())
    return "";
  return formatv("void *__acc_region_{0} __attribute__((cleanup(__ferry_acc_end))) = {1} ? "
                 "__ferry_acc_begin({2}, {3}) : 0; ",
                 Suffix, Condition.empty() ? "1" : Condition, Site, arguments(Items));
}

std::string Calls::move(int Action, ArrayRef<DataItem> Items) const {
  return formatv("if ({0}) __ferry_acc_move({1}, {2}, {3}); ", Condition.empty() ? "1" : Condition,
                 Site, Action, arguments(Items));
}

std::string Calls::wait(const Expr *Device, ArrayRef<Expr *> Queues) const {
  std::string Text =
      formatv("__ferry_acc_wait({0}, (int)({1}), {2}, {3}", Site,
              Device ? In.text(Device) : std::to_string(abi::AccNoNumber), Queue, Queues.size());
  for (const Expr *Each : Queues)
    Text += ", (int)(" + In.text(Each) + ")";
  return Text + "); ";
}

std::string Calls::control() const {
  const auto Call = [&](int Action, StringRef Type, const OpenACCClauseWithSingleIntExpr *Number) {
    return formatv("__ferry_acc_control({0}, {1}, {2}, (int)({3})); ", Site, Action,
                   asLiteral(Type),
                   Number ? In.text(Number->getIntExpr()) : std::to_string(abi::AccNoNumber))
        .str();
  };
  SmallVector<StringRef> Types;
  for (const OpenACCClause *Each : Says.Clauses)
    if (const auto *List = dyn_cast<OpenACCDeviceTypeClause>(Each))
      for (const DeviceTypeArgument &Type : List->getArchitectures())
        Types.push_back(Type.getIdentifierInfo() ? Type.getIdentifierInfo()->getName() : "");
  const auto *Number = Says.find<OpenACCDeviceNumClause>();
  const int Action = Says.Kind == OpenACCDirectiveKind::Init  ? abi::AccInit
                     : Says.Kind == OpenACCDirectiveKind::Set ? abi::AccChoose
                                                              : abi::AccShutDown;
  if (Types.empty() && (Number || Action != abi::AccChoose))
    Types = {""};
  std::string Text;
  for (const StringRef Type : Types)
    Text += Call(Action, Type, Number);
  if (const auto *Default = Says.find<OpenACCDefaultAsyncClause>())
    Text += Call(abi::AccChooseQueue, "", Default);
  return Text;
}

} // namespace ferry::acc

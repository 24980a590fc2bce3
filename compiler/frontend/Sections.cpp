#include "compiler/frontend/Sections.h"

#include "compiler/driver/PluginProtocol.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// As in `Rows[J:1]`, where what follows lies behind that one pointer.
bool picksOnePointer(const Expr *Subscript, const ASTContext &Context) {
  const auto *Section = dyn_cast<ArraySectionExpr>(Subscript);
  const Expr *Length = Section ? Section->getLength() : nullptr;
  const auto Count = Length ? Length->getIntegerConstantExpr(Context) : std::nullopt;
  return Count && *Count == 1 && ArraySectionExpr::getBaseOriginalType(Section)->isPointerType();
}

/// The subscripts at an item's end from its first section on, outermost first.
SmallVector<Expr *> subscriptsOf(Expr *Item, const ASTContext &Context) {
  SmallVector<Expr *> Found;
  for (Item = Item->IgnoreParenImpCasts(); isa<ArraySectionExpr, ArraySubscriptExpr>(Item);) {
    Found.insert(Found.begin(), Item);
    auto *Section = dyn_cast<ArraySectionExpr>(Item);
    Item = (Section ? Section->getBase() : cast<ArraySubscriptExpr>(Item)->getBase())
               ->IgnoreParenImpCasts();
  }
  while (!Found.empty() && (!isa<ArraySectionExpr>(Found[0]) || picksOnePointer(Found[0], Context)))
    Found.erase(Found.begin());
  return Found;
}

/// Messages and profiles name an item as Clang prints it, so a part must still look as it was
/// Written.
Expr *disguise(Expr *Value, Expr *Written, const Editor &Edit) {
  if (!Written)
    Written = Edit.function("", Edit.Context.getFunctionType(Value->getType(), {}, {}));
  return PseudoObjectExpr::Create(Edit.Context, Written, {Value}, 0);
}

Expr *bytesOf(QualType Type, const Editor &Edit) {
  ASTContext &Context = Edit.Context;
  if (const ArrayType *Array = Context.getAsArrayType(Type);
      Array && Type->isVariablyModifiedType())
    return new (Context)
        UnaryExprOrTypeTraitExpr(UETT_SizeOf, Context.getTrivialTypeSourceInfo(Type),
                                 Context.UnsignedLongTy, Edit.Here, Edit.Here);
  return Edit.number(Context.getTypeSizeInChars(Type).getQuantity());
}

Expr *lengthOf(ArraySectionExpr &Section, QualType Whole, QualType Element, const Editor &Edit) {
  if (Section.getLength() || Section.getColonLocFirst().isInvalid())
    return Section.getLength() ? Edit.wide(Section.getLength()) : Edit.number(1);
  Expr *Step = Section.getStride() ? Section.getStride() : Edit.number(1);
  Expr *Rest = Edit.compute(bytesOf(Whole, Edit), BO_Div, bytesOf(Element, Edit));
  if (Section.getLowerBound())
    Rest = Edit.compute(Rest, BO_Sub, Section.getLowerBound());
  return Edit.compute(Edit.compute(Edit.compute(Rest, BO_Add, Step), BO_Sub, Edit.number(1)),
                      BO_Div, Step);
}

void markItem(Expr *Item, const Editor &Edit) {
  const SmallVector<Expr *> Subscripts = subscriptsOf(Item, Edit.Context);
  if (Subscripts.empty() ||
      (Subscripts.size() == 1 && !cast<ArraySectionExpr>(Subscripts[0])->getStride()))
    return;
  auto &Outermost = *cast<ArraySectionExpr>(Subscripts.front());
  SmallVector<Expr *> Arguments{Outermost.getLowerBound() ? Edit.wide(Outermost.getLowerBound())
                                                          : Edit.number(0)};
  QualType Type = ArraySectionExpr::getBaseOriginalType(Outermost.getBase());
  for (Expr *Each : Subscripts) {
    const QualType Whole = Type;
    if (Each != Subscripts.front() && !Whole->isArrayType()) {
      Edit.refuse(Item->getExprLoc(),
                  "the rows of this section lie behind pointers, and Clang would update only the "
                  "first; update them one by one, in a loop");
      return;
    }
    Type = Whole->isArrayType() ? Edit.Context.getAsArrayType(Whole)->getElementType()
                                : Whole->getPointeeType();
    auto *Section = dyn_cast<ArraySectionExpr>(Each);
    if (!Section)
      continue;
    Arguments.push_back(lengthOf(*Section, Whole, Type, Edit));
    Arguments.push_back(Edit.compute(bytesOf(Type, Edit), BO_Mul,
                                     Section->getStride() ? Section->getStride() : Edit.number(1)));
    Section->setLength(disguise(Edit.number(1), Section->getLength(), Edit));
    if (Section->getStride())
      Section->setStride(disguise(Edit.number(1), Section->getStride(), Edit));
  }
  Arguments.append({Edit.number(1), bytesOf(Type, Edit)});

  FunctionProtoType::ExtProtoInfo Variadic;
  Variadic.Variadic = true;
  const QualType Number = Edit.Context.UnsignedLongTy;
  Expr *Marker =
      Edit.function(abi::SectionMarker, Edit.Context.getFunctionType(Number, Number, Variadic));
  Expr *Call = CallExpr::Create(Edit.Context, Marker, Arguments, Number, VK_PRValue, Edit.Here, {});
  Outermost.setLowerBound(disguise(Call, Outermost.getLowerBound(), Edit));
}

template <class Clause> void markItems(OMPTargetUpdateDirective &Directive, const Editor &Edit) {
  for (const Clause *Each : Directive.getClausesOfKind<Clause>()) {
    auto &Items = *const_cast<Clause *>(Each);
    for (Expr *Item : Items.getVarRefs())
      markItem(Item, Edit);
    for (OMPClauseMappableExprCommon::MappableComponent &Part : Items.getComponentsRef())
      Part.AssociatedExpressionNonContiguousPr.setInt(false);
  }
}

} // namespace

void markSections(OMPTargetUpdateDirective &Directive, const Editor &Edit) {
  markItems<OMPToClause>(Directive, Edit);
  markItems<OMPFromClause>(Directive, Edit);
}

} // namespace ferry::frontend

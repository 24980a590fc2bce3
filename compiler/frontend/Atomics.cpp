#include "compiler/frontend/Atomics.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// Takes the largest parts of an atomic statement that make calls and do not use its variable.
class Operands {
public:
  Operands(const Expr &Updated, const Editor &Edit) : Edit(Edit), Updated(shapeOf(Updated)) {}

  void takeFrom(Stmt &Parent) {
    forEachPart(Parent, [&](Stmt *&Part) {
      if (!contains(Part, [](const Stmt &Each) { return isa<CallExpr>(Each); }))
        return;
      auto *Value = dyn_cast<Expr>(Part);
      if (Value && !Value->refersToBitField() &&
          (isUpdated(*Value) ||
           !contains(Value, [&](const Stmt &Each) { return isUpdated(Each); })))
        Part = Value->isGLValue() ? savePlace(Value) : save(Value);
      else
        takeFrom(*Part);
    });
  }

  SmallVector<Stmt *> Declarations;

private:
  llvm::FoldingSetNodeID shapeOf(const Expr &Value) const {
    llvm::FoldingSetNodeID Shape;
    Value.IgnoreParens()->Profile(Shape, Edit.Context, /*Canonical=*/true);
    return Shape;
  }

  bool isUpdated(const Stmt &Part) const {
    return isa<Expr>(Part) && shapeOf(cast<Expr>(Part)) == Updated;
  }

  Expr *save(Expr *Value) {
    ASTContext &Context = Edit.Context;
    // Clang takes a variable for a local by the kind of its scope.
    auto *Scope = CapturedDecl::Create(Context, Context.getTranslationUnitDecl(), 0);
    auto *Variable =
        VarDecl::Create(Context, Scope, Edit.Here, Edit.Here, &Context.Idents.get("operand"),
                        Value->getType(), nullptr, SC_None);
    Variable->setInit(Value);
    Variable->setImplicit();
    Declarations.push_back(new (Context) DeclStmt(DeclGroupRef(Variable), Edit.Here, Edit.Here));
    return ImplicitCastExpr::Create(Context, Value->getType(), CK_LValueToRValue,
                                    DeclRefExpr::Create(Context, {}, {}, Variable, false, Edit.Here,
                                                        Value->getType(), VK_LValue),
                                    nullptr, VK_PRValue, {});
  }

  Expr *savePlace(Expr *Place) {
    const QualType Type = Place->getType();
    Expr *Address =
        UnaryOperator::Create(Edit.Context, Place, UO_AddrOf, Edit.Context.getPointerType(Type),
                              VK_PRValue, OK_Ordinary, Edit.Here, false, {});
    return UnaryOperator::Create(Edit.Context, save(Address), UO_Deref, Type, VK_LValue,
                                 OK_Ordinary, Edit.Here, false, {});
  }

  const Editor &Edit;
  const llvm::FoldingSetNodeID Updated;
};

} // namespace

Stmt *lockWideAtomic(OMPAtomicDirective &Directive, const Editor &Edit) {
  const QualType Type = Directive.getX() ? Directive.getX()->getType() : QualType();
  if (Type.isNull() || Type->isDependentType() ||
      (!Type->isAnyComplexType() && Edit.Context.getTypeSize(Type) <= 64))
    return &Directive;
  Operands Early(*Directive.getX(), Edit);
  Early.takeFrom(Directive);
  const DeclarationNameInfo Name(&Edit.Context.Idents.get("__ferry_wide_atomics"), Edit.Here);
  Early.Declarations.push_back(
      OMPCriticalDirective::Create(Edit.Context, Name, Directive.getBeginLoc(),
                                   Directive.getEndLoc(), {}, Directive.getAssociatedStmt()));
  return Edit.block(Early.Declarations);
}

} // namespace ferry::frontend

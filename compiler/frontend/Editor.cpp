#include "compiler/frontend/Editor.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace ferry::frontend {

bool Editor::isForGpu() const {
  const llvm::Triple &Target = Context.getTargetInfo().getTriple();
  return isForDevice() && (Target.isNVPTX() || Target.isSPIRV());
}

void Editor::refuse(SourceLocation Place, const llvm::Twine &Why) const {
  if (Within) {
    Postponed.emplace_back(Within, Place, Why.str());
    return;
  }
  DiagnosticsEngine &Engine = Context.getDiagnostics();
  Engine.Report(Place, Engine.getCustomDiagID(DiagnosticsEngine::Error, "ferry: %0")) << Why.str();
}

void Editor::refuseWhatWasPostponed() {
  for (const auto &[Owner, Place, Why] : std::exchange(Postponed, {}))
    if (OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Owner))
      refuse(Place, Why);
}

Expr *Editor::number(uint64_t Value) const {
  return IntegerLiteral::Create(Context, llvm::APInt(64, Value), Context.UnsignedLongTy, Here);
}

Expr *Editor::as(QualType Type, Expr *Value) const {
  auto Convert = [&](CastKind Kind, QualType To) {
    Value = ImplicitCastExpr::Create(Context, To.getUnqualifiedType(), Kind, Value, nullptr,
                                     VK_PRValue, {});
  };
  if (Value->isGLValue())
    Convert(CK_LValueToRValue, Value->getType());
  if (!Context.hasSameUnqualifiedType(Type, Value->getType()))
    Convert(CK_IntegralCast, Type);
  return Value;
}

Expr *Editor::compute(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
  return BinaryOperator::Create(Context, wide(Left), wide(Right), Operator, Context.UnsignedLongTy,
                                VK_PRValue, OK_Ordinary, Here, {});
}

Expr *Editor::compare(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
  const QualType Type = Right->getType();
  return BinaryOperator::Create(Context, as(Type, Left), as(Type, Right), Operator, Context.IntTy,
                                VK_PRValue, OK_Ordinary, Here, {});
}

Expr *Editor::choose(Expr *Test, Expr *Then, Expr *Else) const {
  return new (Context) ConditionalOperator(Test, Here, wide(Then), Here, wide(Else),
                                           Context.UnsignedLongTy, VK_PRValue, OK_Ordinary);
}

Expr *Editor::assign(Expr *Place, Expr *Value) const {
  return BinaryOperator::Create(Context, Place, as(Place->getType(), Value), BO_Assign,
                                Place->getType().getUnqualifiedType(), VK_PRValue, OK_Ordinary,
                                Here, {});
}

Expr *Editor::sequence(Expr *First, Expr *Then) const {
  return BinaryOperator::Create(Context, First, Then, BO_Comma, Then->getType(), VK_PRValue,
                                OK_Ordinary, Here, {});
}

Expr *Editor::valueOf(VarDecl &Variable) const {
  return as(Variable.getType(), DeclRefExpr::Create(Context, {}, {}, &Variable, false, Here,
                                                    Variable.getType(), VK_LValue));
}

Expr *Editor::function(StringRef Name, QualType Type) const {
  DeclContext *Scope = Context.getTranslationUnitDecl();
  if (Context.getLangOpts().CPlusPlus)
    Scope = LinkageSpecDecl::Create(Context, Scope, Here, Here, LinkageSpecLanguageIDs::C, false);
  auto *Declared = FunctionDecl::Create(Context, Scope, Here, Here, &Context.Idents.get(Name), Type,
                                        nullptr, SC_Extern);
  SmallVector<ParmVarDecl *> Parameters;
  for (const QualType Each : Type->castAs<FunctionProtoType>()->param_types())
    Parameters.push_back(ParmVarDecl::Create(Context, Declared, Here, Here, nullptr, Each, nullptr,
                                             SC_None, nullptr));
  Declared->setParams(Parameters);
  Expr *Named = DeclRefExpr::Create(Context, {}, {}, Declared, false, Here, Type, VK_LValue);
  return ImplicitCastExpr::Create(Context, Context.getPointerType(Type), CK_FunctionToPointerDecay,
                                  Named, nullptr, VK_PRValue, {});
}

Expr *Editor::call(StringRef Name, QualType Result, ArrayRef<Expr *> Arguments) const {
  SmallVector<QualType> Types;
  for (const Expr *Each : Arguments)
    Types.push_back(Each->getType());
  return CallExpr::Create(Context, function(Name, Context.getFunctionType(Result, Types, {})),
                          Arguments, Result, VK_PRValue, Here, {});
}

Stmt *Editor::block(ArrayRef<Stmt *> Statements) const {
  return CompoundStmt::Create(Context, Statements, {}, Here, Here);
}

void Editor::setClauses(OMPExecutableDirective &Directive, ArrayRef<OMPClause *> Clauses) const {
  OMPChildren &Old = *Directive.Data;
  void *Memory = Context.Allocate(
      OMPChildren::size(Clauses.size(), Old.hasAssociatedStmt(), Old.getNumChildren()));
  Directive.Data = OMPChildren::Create(Memory, Clauses,
                                       Old.hasAssociatedStmt() ? Old.getAssociatedStmt() : nullptr,
                                       Old.getNumChildren());
  llvm::copy(Old.getChildren(), Directive.Data->getChildren().begin());
}

void forEachPart(Stmt &Parent, llvm::function_ref<void(Stmt *&)> Visit) {
  for (Stmt *&Child : Parent.children()) {
    auto *Layer = dyn_cast_or_null<CapturedStmt>(Child);
    while (Layer && isa<CapturedStmt>(Layer->getCapturedStmt()))
      Layer = cast<CapturedStmt>(Layer->getCapturedStmt());
    if (Layer) {
      Stmt *&Body = Layer->getStoredStmts()[Layer->capture_size()];
      Visit(Body);
      Layer->getCapturedDecl()->setBody(Body);
    } else if (Child) {
      Visit(Child);
    }
  }
}

bool contains(Stmt *Root, llvm::function_ref<bool(const Stmt &)> Test) {
  SmallVector<Stmt *> Pending{Root};
  while (!Pending.empty()) {
    Stmt *Next = Pending.pop_back_val();
    if (Test(*Next))
      return true;
    forEachPart(*Next, [&](Stmt *Part) { Pending.push_back(Part); });
  }
  return false;
}

VarDecl *variableOf(const Stmt *Value) {
  const auto *Computed = dyn_cast_or_null<Expr>(Value);
  const auto *Name = Computed ? dyn_cast<DeclRefExpr>(Computed->IgnoreParenImpCasts()) : nullptr;
  return Name ? dyn_cast<VarDecl>(const_cast<ValueDecl *>(Name->getDecl())) : nullptr;
}

} // namespace ferry::frontend

#include "compiler/acc/Unit.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace ferry::acc {
namespace {

/// Of a section or a subscript. Null for any other expression.
const Expr *arrayOf(const Expr *Part) {
  if (const auto *Section = dyn_cast<ArraySectionExpr>(Part))
    return Section->getBase()->IgnoreParenImpCasts();
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Part);
  return Element ? Element->getBase()->IgnoreParenImpCasts() : nullptr;
}

bool hasSection(const Expr *Part) {
  return Part && (isa<ArraySectionExpr>(Part) || hasSection(arrayOf(Part)));
}

/// Whether a `device_type` clause names the type or, if that is empty, all others.
bool names(const OpenACCDeviceTypeClause &Clause, StringRef Type) {
  return llvm::any_of(Clause.getArchitectures(), [&](const DeviceTypeArgument &Each) {
    const IdentifierInfo *Name = Each.getIdentifierInfo();
    return Name ? !Type.empty() && Name->getName().ends_with_insensitive(Type) : Type.empty();
  });
}

} // namespace

const VarDecl *variableOf(const Stmt *Value) {
  const auto *Computed = dyn_cast_or_null<Expr>(Value);
  const auto *Name = Computed ? dyn_cast<DeclRefExpr>(Computed->IgnoreParenImpCasts()) : nullptr;
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable ? Variable->getCanonicalDecl() : nullptr;
}

std::string pathOf(const Stmt &Place, const Unit &In) {
  std::string Path;
  for (const Expr *Next = dyn_cast<MemberExpr>(&Place); Next;) {
    const Expr *Part = std::exchange(Next, nullptr)->IgnoreParenImpCasts();
    if (const auto *Member = dyn_cast<MemberExpr>(Part)) {
      Path += Member->getMemberDecl()->getNameAsString() + ".";
      Next = Member->getBase();
    } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Part)) {
      Path += In.text(Element->getIdx()) + "]";
      Next = Element->getBase();
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Part);
               Unary && Unary->getOpcode() == UO_Deref) {
      Next = Unary->getSubExpr();
    } else {
      const VarDecl *Root = variableOf(Part);
      Path += Root ? std::to_string(Root->getLocation().getRawEncoding()) : In.text(Part);
    }
  }
  return Path;
}

bool isScalar(const VarDecl &Variable) {
  const QualType Type = Variable.getType().getNonReferenceType();
  return Type->isScalarType() || Type->isTemplateTypeParmType() ||
         isa<DependentNameType, AutoType>(Type.getCanonicalType()) ||
         Type->isSpecificBuiltinType(BuiltinType::Dependent);
}

bool isPointer(const VarDecl &Variable) {
  return Variable.getType().getNonReferenceType()->isPointerType();
}

std::string signatureOf(const FunctionDecl &Function) {
  std::string Text = Function.getQualifiedNameAsString();
  for (const ParmVarDecl *Each : Function.parameters())
    Text += "," + Each->getType().getCanonicalType().getUnqualifiedType().getAsString();
  return Text + ")";
}

Item::Item(const Expr *Written) : Whole(Written->IgnoreParenImpCasts()), Base(Whole) {
  while (arrayOf(Base) && (Shape.empty() || hasSection(Base) || Base->getType()->isArrayType())) {
    Shape.insert(Shape.begin(), Base);
    Base = arrayOf(Base);
  }
  const Expr *Outermost = Base;
  for (const Expr *Next = Base; Next;) {
    Outermost = Next->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(Outermost);
    const auto *Open = dyn_cast<CXXDependentScopeMemberExpr>(Outermost);
    Next = Member                              ? Member->getBase()
           : Open && !Open->isImplicitAccess() ? Open->getBase()
                                               : arrayOf(Outermost);
  }
  Root = variableOf(Outermost);
  IsOfRoot = Root && Outermost == Base;
  const auto *Member = dyn_cast<MemberExpr>(Base);
  IsPart = Member ? !isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()) : Root && !IsOfRoot;
}

Directive::Directive(const OpenACCConstructStmt &Construct, const Unit &In)
    : Directive(Construct.getDirectiveKind(), Construct.getBeginLoc(), Construct.clauses(), In) {}

Directive::Directive(OpenACCDirectiveKind Kind, SourceLocation At,
                     ArrayRef<const OpenACCClause *> All, const Unit &In)
    : Kind(Kind), At(At) {
  using enum OpenACCDirectiveKind;
  if (Kind == Init || Kind == Shutdown || Kind == Set) {
    Clauses.assign(All.begin(), All.end());
    return;
  }
  for (const StringRef Type : {StringRef(In.DeviceType), StringRef()}) {
    bool IsNamed = false;
    for (bool Applies = false; const OpenACCClause *Each : All) {
      if (const auto *Types = dyn_cast<OpenACCDeviceTypeClause>(Each))
        Applies = names(*Types, Type);
      else if (Applies)
        Clauses.push_back(Each);
      IsNamed |= Applies;
    }
    if (IsNamed)
      break;
  }
  for (const OpenACCClause *Each : All.take_until(llvm::IsaPred<OpenACCDeviceTypeClause>)) {
    const auto Operator = In.Operators.find(Each->getBeginLoc());
    if (Operator == In.Operators.end()) {
      Clauses.push_back(Each);
      continue;
    }
    for (const Expr *Written : cast<OpenACCPrivateClause>(Each)->getVarList()) {
      const Item Reduced(Written);
      Reductions.push_back(
          {Operator->second, Reduced.Root, In.text(Written), Reduced.Base->getType()});
    }
  }
}

std::string Directive::name() const {
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Stream << Kind;
  return Name;
}

unsigned Unit::lineOf(SourceLocation At) const {
  return Context.getSourceManager().getPresumedLineNumber(At);
}

void Unit::refuse(SourceLocation At, const llvm::Twine &Why) {
  DiagnosticsEngine &Engine = Context.getDiagnostics();
  if (Refused.insert(At).second)
    Engine.Report(At, Engine.getCustomDiagID(DiagnosticsEngine::Error, "ferry: %0")) << Why.str();
}

} // namespace ferry::acc

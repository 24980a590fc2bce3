#include "compiler/frontend/Globals.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace ferry::frontend {

VarDecl &createReferrer(const Editor &Edit) {
  using Directive = OMPDeclareTargetDeclAttr;
  ASTContext &Context = Edit.Context;
  const SourceManager &Files = Context.getSourceManager();
  const SourceLocation Top = Files.getLocForStartOfFile(Files.getMainFileID());
  Expr *Zero = Edit.number(0);
  auto *Referrer =
      VarDecl::Create(Context, Context.getTranslationUnitDecl(), Top, Top,
                      &Context.Idents.get("__ferry_declared"), Zero->getType(), nullptr, SC_Static);
  Referrer->setInit(Zero);
  Referrer->addAttr(NoDebugAttr::CreateImplicit(Context));
  Referrer->addAttr(Directive::CreateImplicit(
      Context, Directive::MT_To, Edit.isForDevice() ? Directive::DT_NoHost : Directive::DT_Host,
      nullptr, false, 1));
  return *Referrer;
}

void referTo(ArrayRef<VarDecl *> Globals, VarDecl &Referrer, const Editor &Edit) {
  using Directive = OMPDeclareTargetDeclAttr;
  ASTContext &Context = Edit.Context;
  SmallVector<Expr *> Addresses;
  for (VarDecl *Each : Globals) {
    const auto How = Directive::isDeclareTargetDeclaration(Each);
    const QualType Type = Each->getType();
    if (!How || Type->isScalarType() || Type->isReferenceType() ||
        Directive::getDeviceType(Each) != Directive::DT_Any || How == Directive::MT_Link)
      continue;
    Expr *Named = DeclRefExpr::Create(Context, {}, {}, Each, false, Edit.Here, Type, VK_LValue);
    Expr *Address = UnaryOperator::Create(Context, Named, UO_AddrOf, Context.getPointerType(Type),
                                          VK_PRValue, OK_Ordinary, Edit.Here, false, {});
    Addresses.push_back(ImplicitCastExpr::Create(Context, Context.VoidPtrTy, CK_BitCast, Address,
                                                 nullptr, VK_PRValue, {}));
  }
  if (Addresses.empty())
    return;
  auto *List = new (Context) InitListExpr(Context, Edit.Here, Addresses, Edit.Here);
  List->setType(Context.getConstantArrayType(Context.VoidPtrTy, llvm::APInt(64, Addresses.size()),
                                             nullptr, ArraySizeModifier::Normal, 0));
  Referrer.setType(List->getType());
  Referrer.setInit(List);
}

} // namespace ferry::frontend

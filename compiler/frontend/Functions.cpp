#include "compiler/frontend/Functions.h"

#include "abi/Libdevice.h"
#include "abi/VirtualFunctions.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace ferry::frontend {
namespace {

bool isDeclareTarget(const FunctionDecl &Function) {
  const auto *Directive = Function.getMostRecentDecl()->getAttr<OMPDeclareTargetDeclAttr>();
  return Directive && Directive->getDevType() != OMPDeclareTargetDeclAttr::DT_Host;
}

} // namespace

SmallVector<Decl *> markVirtualFunctions(CXXRecordDecl &Class, const Editor &Edit) {
  SmallVector<Decl *> Marked;
  for (CXXMethodDecl *Method : Class.methods()) {
    // The device never destroys the host's objects, and a deleting destructor would make it reserve
    // a heap.
    if (!Method->isVirtual() || isa<CXXDestructorDecl>(Method) || !isDeclareTarget(*Method))
      continue;
    FunctionDecl *Definition = Method->getDefinition();
    Marked.push_back(Definition ? Definition : Method);
    Marked.back()->addAttr(
        AnnotateAttr::CreateImplicit(Edit.Context, abi::VirtualFunctionMark, nullptr, 0));
    if (Definition && Method->isUsed() && Edit.isForGpu())
      Definition->addAttr(UsedAttr::CreateImplicit(Edit.Context));
  }
  return Marked;
}

void showInstance(LambdaExpr &Generic, const Editor &Edit) {
  if (!contains(Generic.getBody(), [](const Stmt &Each) {
        const auto *Directive = dyn_cast<OMPExecutableDirective>(&Each);
        return Directive && isOpenMPTargetExecutionDirective(Directive->getDirectiveKind());
      }))
    return;
  SmallVector<Stmt *> Bodies;
  for (const FunctionDecl *Each : Generic.getDependentCallOperator()->specializations())
    Bodies.push_back(Each->getBody());
  if (Bodies.size() > 1 || llvm::is_contained(Bodies, nullptr))
    Edit.refuse(
        Generic.getBeginLoc(),
        "Clang can compile the kernels of a generic lambda only if it has one instance and no "
        "declared return type; make it a function template");
  else
    Generic.getStoredStmts()[Generic.capture_size()] = Edit.block(Bodies);
}

void callNvidiasMaths(CallExpr &Call, const Editor &Edit) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || Callee->isDefined() ||
      !(Callee->getBuiltinID() || Callee->isExternC()) ||
      !Callee->getType()->isFunctionProtoType() || !Call.getNumArgs() ||
      !Call.getArg(0)->getType()->isRealFloatingType())
    return;
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  // As nvcc does under --use_fast_math, but for powf, which would fail for a negative base.
  if (StringRef Plain = Name.starts_with("__nv_") ? Name.drop_front(5) : Name;
      Edit.Context.getLangOpts().FastMath &&
      llvm::is_contained({"sinf", "cosf", "sincosf", "expf", "exp10f", "logf", "log2f", "log10f"},
                         Plain))
    return Call.setCallee(Edit.function(("__nv_fast_" + Plain).str(), Callee->getType()));
  const bool IsFloat = Call.getArg(0)->getType()->isSpecificBuiltinType(BuiltinType::Float);
  StringRef Stem = IsFloat ? Name.drop_back() : Name;
  std::string Known = Name.str();
  if (Stem == "lrint" || Stem == "lround") // A long has as many bits as a long long.
    Known.insert(0, "l");
  else if (!llvm::is_contained(abi::LibdeviceFunctions, Stem))
    return;
  if (!IsFloat || Name.ends_with("f"))
    Call.setCallee(Edit.function("__nv_" + Known, Callee->getType()));
}

} // namespace ferry::frontend

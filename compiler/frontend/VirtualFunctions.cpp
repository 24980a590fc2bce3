/// \file
/// The front-end plugin: marks the virtual functions that are `declare target`, for
/// compiler/host/VirtualCalls.h. Left alone, Clang emits an inline one for the device only if
/// device code constructs an object of its class.
#include "abi/VirtualFunctions.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace ferry {
namespace {

bool isDeclareTarget(const FunctionDecl &Function) {
  const auto *Directive = Function.getMostRecentDecl()->getAttr<OMPDeclareTargetDeclAttr>();
  return Directive && Directive->getDevType() != OMPDeclareTargetDeclAttr::DT_Host;
}

class Marker : public ASTConsumer {
public:
  explicit Marker(CompilerInstance &Compiler) : Compiler(Compiler) {}

  void HandleTagDeclDefinition(TagDecl *Definition) override {
    if (auto *Class = dyn_cast<CXXRecordDecl>(Definition);
        Class && !Class->isDependentContext() && Class->isPolymorphic() &&
        !Compiler.getSourceManager().isInSystemHeader(Class->getLocation()))
      Classes.push_back(Class);
  }

  /// A directive may follow the class, so the marking waits for the end of the file.
  void HandleTranslationUnit(ASTContext &Context) override {
    if (Context.getDiagnostics().hasErrorOccurred())
      return;
    for (CXXRecordDecl *Class : std::exchange(Classes, {}))
      for (CXXMethodDecl *Method : Class->methods())
        // The device never destroys the host's objects, and a deleting destructor would make it
        // reserve a heap.
        if (Method->isVirtual() && !isa<CXXDestructorDecl>(Method) && isDeclareTarget(*Method))
          mark(*Method, Context);
  }

private:
  void mark(CXXMethodDecl &Method, ASTContext &Context) {
    FunctionDecl *Definition = Method.getDefinition();
    FunctionDecl &Marked = Definition ? *Definition : Method;
    Marked.addAttr(AnnotateAttr::CreateImplicit(Context, abi::VirtualFunctionMark, nullptr, 0));
    const llvm::Triple &Target = Context.getTargetInfo().getTriple();
    if (Definition && Method.isUsed() && (Target.isNVPTX() || Target.isSPIRV()))
      Marked.addAttr(UsedAttr::CreateImplicit(Context));
    Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(&Marked));
  }

  CompilerInstance &Compiler;
  std::vector<CXXRecordDecl *> Classes;
};

class MarkAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return std::make_unique<Marker>(Compiler);
  }
  bool ParseArgs(const CompilerInstance &Compiler, const std::vector<std::string> &) override {
    return Compiler.getLangOpts().CPlusPlus;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how Clang finds a plugin.
const FrontendPluginRegistry::Add<MarkAction> Entry("ferry", "mark virtual device functions");

} // namespace
} // namespace ferry

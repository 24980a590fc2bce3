/// \file
/// The front-end plugin. It sees each function just before Clang compiles it, repairs what Clang
/// would get wrong, and refuses at the user's line what cannot be repaired.
#include "compiler/driver/PluginProtocol.h"
#include "compiler/frontend/Agreement.h"
#include "compiler/frontend/Allocators.h"
#include "compiler/frontend/Atomics.h"
#include "compiler/frontend/Directives.h"
#include "compiler/frontend/Functions.h"
#include "compiler/frontend/Globals.h"
#include "compiler/frontend/Iterators.h"
#include "compiler/frontend/Loops.h"
#include "compiler/frontend/Preprocessing.h"
#include "compiler/frontend/Reductions.h"
#include "compiler/frontend/Sections.h"
#include "compiler/frontend/Sharing.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace ferry::frontend {
namespace {

class Repairer : public SemaConsumer {
public:
  explicit Repairer(CompilerInstance &Compiler)
      : Compiler(Compiler), Edit(Compiler.getASTContext()), Sides(Edit) {
    watchPreprocessor(Compiler.getPreprocessor(), Sides, Edit);
    if (!Edit.isForGpu())
      return;
    // Clang is to leave all locals on the stack, of any size and with their alignment. The pass
    // plugin moves those that must be shared or cannot grow there.
    Compiler.getLangOpts().OpenMPCUDAMode = true;
    Compiler.getTarget().VLASupported = true;
  }

  void InitializeSema(Sema &) override {
    // The code generator has read the mode by now. The parser would take it to forbid sharing.
    Compiler.getLangOpts().OpenMPCUDAMode = false;
    Referrer = &createReferrer(Edit);
    Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Referrer));
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *Each : Group)
      visit(*Each);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *Function) override { visit(*Function); }

  void HandleTagDeclDefinition(TagDecl *Definition) override {
    if (auto *Class = dyn_cast<CXXRecordDecl>(Definition);
        Class && !Class->isDependentContext() && Class->isPolymorphic() &&
        !Compiler.getSourceManager().isInSystemHeader(Class->getLocation()))
      Classes.push_back(Class);
  }

  /// A directive may follow a class, so the marking waits for the end of the file.
  void HandleTranslationUnit(ASTContext &Context) override {
    Edit.refuseWhatWasPostponed();
    if (Context.getDiagnostics().hasErrorOccurred())
      return;
    SmallVector<Decl *> Late;
    for (CXXRecordDecl *Class : std::exchange(Classes, {}))
      Late.append(markVirtualFunctions(*Class, Edit));
    referTo(Globals, *Referrer, Edit);
    if (Decl *Record = Sides.record())
      Late.push_back(Record);
    for (Decl *Each : Late)
      Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Each));
  }

private:
  struct Place {
    const ValueDecl *Owner;
    bool IsInRegion;
  };

  void visit(Decl &Declared) {
    // Only the survey of compiler/acc/ skips bodies, and it needs the others as they were written.
    if (Declared.isTemplated() || Declared.isInvalidDecl() ||
        Compiler.getFrontendOpts().SkipFunctionBodies ||
        Compiler.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    if (auto *Function = dyn_cast<FunctionDecl>(&Declared)) {
      if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
          Seen.insert(Function).second)
        visitParts(*Function->getBody(), {Function, false});
    } else if (auto *Variable = dyn_cast<VarDecl>(&Declared)) {
      if (Stmt *Value = Variable->getInit(); Value && Seen.insert(Variable).second) {
        Globals.push_back(Variable);
        visit(Value, {Variable, false});
      }
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(Declared)) {
      for (Decl *Each : cast<DeclContext>(Declared).noload_decls())
        visit(*Each);
    }
  }

  /// Goes by a list, as an expression may nest deeper than the stack.
  void visitParts(Stmt &Root, Place In) {
    for (SmallVector<Stmt *> Pending{&Root}; !Pending.empty();)
      forEachPart(*Pending.pop_back_val(), [&](Stmt *&Part) {
        if (isa<OMPExecutableDirective, LambdaExpr, CallExpr, DeclStmt>(Part))
          visit(Part, In);
        else
          Pending.push_back(Part);
      });
  }

  void visit(Stmt *&Node, Place In) {
    Edit.Here = Node->getBeginLoc();
    if (auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
      Sides.numberLambda(*Lambda->getLambdaClass());
      if (Lambda->isGenericLambda() && Edit.isForDevice())
        showInstance(*Lambda, Edit);
      if (Lambda->isGenericLambda() || !Seen.insert(Lambda->getCallOperator()).second)
        return;
    } else if (auto *Call = dyn_cast<CallExpr>(Node);
               Call && Edit.Context.getTargetInfo().getTriple().isNVPTX()) {
      callNvidiasMaths(*Call, Edit);
    } else if (auto *Locals = dyn_cast<DeclStmt>(Node)) {
      if (In.IsInRegion)
        keepInitialisers(*Locals);
      if (Edit.isForGpu())
        markAllocated(*Locals, Edit);
    } else if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node)) {
      const OpenMPDirectiveKind Kind = Directive->getDirectiveKind();
      In.IsInRegion |= isOpenMPTargetExecutionDirective(Kind);
      repair(*Directive, In);
      if (isOpenMPTargetExecutionDirective(Kind) || isOpenMPTargetDataManagementDirective(Kind)) {
        nameInitialDevice(*Directive, Edit);
        markImplicitMaps(*Directive, Edit);
        Node = repeatForIterators(*Directive, honourNowaitCondition(*Directive, Edit), Edit);
      }
      visitParts(*Directive, In);
      if (auto *Atomic = dyn_cast<OMPAtomicDirective>(Directive); Atomic && Edit.isForGpu())
        Node = lockWideAtomic(*Atomic, Edit);
      return;
    }
    visitParts(*Node, In);
  }

  /// Clang lets all threads repeat the declaration of an unused variable before a region.
  void keepInitialisers(DeclStmt &Locals) const {
    for (Decl *Each : Locals.decls())
      if (auto *Variable = dyn_cast<VarDecl>(Each);
          Variable && ((Variable->hasInit() && Variable->getInit()->HasSideEffects(Edit.Context)) ||
                       Variable->needsDestruction(Edit.Context)))
        Variable->setIsUsed();
  }

  void repair(OMPExecutableDirective &Directive, Place In) {
    const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
    if (auto *Update = dyn_cast<OMPTargetUpdateDirective>(&Directive);
        Update && !Edit.isForDevice())
      markSections(*Update, Edit);
    avoidOddAtomics(Directive, Edit);
    renameMaskedWithTasks(Directive, Edit);
    // Otherwise the host's own constructs are Clang's affair. A device never runs them.
    if (!In.IsInRegion && !Edit.isForDevice())
      return;
    Edit.Within = In.IsInRegion ? nullptr : In.Owner;
    if (isOpenMPTargetExecutionDirective(Kind)) {
      Sides.compare(Directive);
      shareTargetVariables(Directive, Edit);
      makeAllocators(Directive, Edit);
    }
    if (auto *Loops = dyn_cast<OMPLoopDirective>(&Directive)) {
      if (In.IsInRegion && isOpenMPLoopBoundSharingDirective(Kind) && !Sides.countsAlike(*Loops))
        Compiler.getCodeGenOpts().DefaultFunctionAttrs.emplace_back(abi::UnlikeLoopsMark);
      recountLoops(*Loops, Edit);
      shortenEmptyTaskloop(*Loops, Edit);
      runScanInOrder(*Loops, Edit);
      runTaskloopInOrder(*Loops, Edit);
      renameMaskedTaskloop(*Loops, Edit);
    }
    if (Edit.isForGpu()) {
      addCancellationPoints(Directive, Edit);
      allocateCopies(Directive, Edit);
    } else {
      measureSectionsOfTasks(Directive, Edit);
    }
    refuseIgnoredClauses(Directive, Edit);
    if (isOpenMPParallelDirective(Kind) && isOpenMPTaskLoopDirective(Kind))
      refuseLostWrites(Directive, Edit);
    if (auto *Task = dyn_cast<OMPTaskDirective>(&Directive);
        Task && In.IsInRegion && Edit.isForDevice())
      refuseLostGlobals(*Task, Edit);
    Edit.Within = nullptr;
  }

  CompilerInstance &Compiler;
  Editor Edit;
  Agreement Sides;
  llvm::DenseSet<const Decl *> Seen;
  std::vector<CXXRecordDecl *> Classes;
  std::vector<VarDecl *> Globals;
  VarDecl *Referrer = nullptr;
};

class RepairAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return std::make_unique<Repairer>(Compiler);
  }
  bool ParseArgs(const CompilerInstance &Compiler, const std::vector<std::string> &) override {
    const LangOptions &Language = Compiler.getLangOpts();
    return Language.OpenMPIsTargetDevice || !Language.OMPTargetTriples.empty();
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how Clang finds a plugin.
const FrontendPluginRegistry::Add<RepairAction> Entry("ferry", "repair OpenMP constructs");

} // namespace
} // namespace ferry::frontend

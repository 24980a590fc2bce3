#include "compiler/acc/Callees.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace ferry::acc {
namespace {

bool isOfSystem(const Decl &Declared) {
  return Declared.isImplicit() ||
         Declared.getASTContext().getSourceManager().isInSystemHeader(Declared.getLocation());
}

/// Calls Visit for each function that Caller may reach, with its uses if they are known. A null
/// function is unknown. Those of the system's headers are not looked into.
void forEachCallee(const Uses &Caller, const Unit &In,
                   llvm::function_ref<void(const FunctionDecl *, const Uses *)> Visit) {
  llvm::SetVector<const FunctionDecl *> All;
  const auto Add = [&](const Uses &From) {
    for (const Expr *Call : From.Calls)
      All.insert(calleeOf(*Call));
  };
  Add(Caller);
  for (size_t Index = 0; Index < All.size(); ++Index) {
    const FunctionDecl *Next = All[Index];
    if (!Next || isOfSystem(*Next) || !Next->getBody() ||
        !In.Routines.lookup(Next->getCanonicalDecl()).Bound.empty()) {
      Visit(Next, nullptr);
      continue;
    }
    const Uses Inside(Next->getBody(), In);
    Visit(Next, &Inside);
    Add(Inside);
  }
}

/// The host and each device have their own declarations of these, and must agree.
bool isMaths(const FunctionDecl &Function) {
  const auto TakesNumber = [](const ParmVarDecl *Each) {
    const QualType Type = Each->getType().getNonReferenceType();
    return Type->isArithmeticType() &&
           (!Each->getType()->isReferenceType() || Type.isConstQualified());
  };
  const auto TakesFloat = [](const ParmVarDecl *Each) { return Each->getType()->isFloatingType(); };
  return isOfSystem(Function) && Function.getIdentifier() &&
         llvm::all_of(Function.parameters(), TakesNumber) &&
         (Function.isConstexpr() || llvm::any_of(Function.parameters(), TakesFloat) ||
          llvm::is_contained({"abs", "labs", "llabs", "min", "max"}, Function.getName()));
}

bool isPure(const FunctionDecl *Function, const Uses *Inside) {
  if (!Inside)
    return Function && (isMaths(*Function) || Function->hasAttr<ConstAttr>());
  return llvm::all_of(Inside->Accesses, [](const Access &Each) {
    const VarDecl *Root = Each.Root;
    if (!Root || Each.follows())
      return false;
    const QualType Type = Root->getType();
    return (Root->hasLocalStorage() && !Type->isReferenceType()) ||
           (!Each.writes() && Type.getNonReferenceType().isConstant(Root->getASTContext()));
  });
}

} // namespace

bool isPure(const Expr &Call, const Unit &In) {
  Uses Only({}, In);
  Only.Calls = {&Call};
  bool AllAre = true;
  forEachCallee(Only, In, [&](const FunctionDecl *Each, const Uses *Inside) {
    AllAre &= isPure(Each, Inside);
  });
  return AllAre;
}

bool mayBeAtomic(const Uses &Caller, const Unit &In) {
  bool MayBe = Caller.HasAtomics;
  forEachCallee(Caller, In, [&](const FunctionDecl *Each, const Uses *Inside) {
    MayBe |= Inside ? Inside->HasAtomics
                    : !Each || !isOfSystem(*Each) ||
                          StringRef(Each->getQualifiedNameAsString()).contains("atomic") ||
                          Each->getNameAsString().starts_with("__sync");
  });
  return MayBe;
}

Level levelOf(const FunctionDecl &Function, const Unit &In) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern(false);
  for (const FunctionDecl *Each : {&Function, Pattern ? Pattern : &Function})
    if (const auto Known = In.Routines.find(Each->getCanonicalDecl()); Known != In.Routines.end())
      return Known->second.Outermost;
  Level Found = Level::Sequential;
  if (const Stmt *Body = Function.getBody(); Body && In.Text.hasDirectives(*Body))
    walk(Body, [&](const Stmt &Node) {
      if (const auto *Loop = dyn_cast<OpenACCLoopConstruct>(&Node)) {
        const Directive Says(*Loop, In);
        Found = std::max(Found, Says.find<OpenACCGangClause>()     ? Level::Gang
                                : Says.find<OpenACCWorkerClause>() ? Level::Worker
                                : Says.find<OpenACCVectorClause>() ? Level::Vector
                                                                   : Level::Sequential);
      }
      return !isa<OpenACCComputeConstruct, OpenACCCombinedConstruct>(Node);
    });
  return Found;
}

Level levelOfCalls(const Uses &Caller, const Unit &In) {
  Level Found = Level::Sequential;
  forEachCallee(Caller, In, [&](const FunctionDecl *Each, const Uses *) {
    Found = Each ? std::max(Found, levelOf(*Each, In)) : Found;
  });
  return Found;
}

void checkGlobalsOfCallees(const Uses &Caller, Unit &In) {
  forEachCallee(Caller, In, [&](const FunctionDecl *Function, const Uses *Inside) {
    for (const Access &Each : Inside ? ArrayRef(Inside->Accesses) : ArrayRef<Access>()) {
      const VarDecl *Global = Each.Root;
      if (!Global || !Global->isFileVarDecl() || isOfSystem(*Global) ||
          In.Declared.contains(Global) || In.Linked.contains(Global) ||
          OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Global->getMostRecentDecl()))
        continue;
      if (Global->getType().isConstant(In.Context) && Global->getAnyInitializer())
        In.Constants.insert(Global);
      else
        In.refuse(Each.Place->getBeginLoc(),
                  "'" + Function->getNameAsString() +
                      "' runs on the device, which lacks the global '" + Global->getName() +
                      "'; add '#pragma acc declare create(" + Global->getName() +
                      ")' after it and update it, or pass it as an argument");
    }
  });
}

void bindCalls(const Stmt &Body, Unit &In) {
  if (In.isForDevice())
    walk(&Body, [&](const Stmt &Node) {
      const auto *Call = dyn_cast<CallExpr>(&Node);
      const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      const std::string Bound = Callee ? In.Routines.lookup(Callee->getCanonicalDecl()).Bound : "";
      if (!Bound.empty()) {
        const std::string Type = "__typeof__(" + In.text(Call->getCallee()) + ") ";
        In.Text.wrapOperand(*Call->getCallee(),
                            "(1 ? ({ extern " + Type + Bound + "; &" +
                                StringRef(Bound).split(' ').first + "; }) : ",
                            ")");
      }
      return true;
    });
}

} // namespace ferry::acc

#include "compiler/frontend/Agreement.h"

#include "compiler/driver/PluginProtocol.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// The record is comments in the host's assembly: this, a key, a tab and a value.
constexpr StringRef LineStart = "# ferry ";

/// Equal for two expressions that do the same to the same variables and numbers.
std::string fingerprint(const Expr &Whole, const ASTContext &Context) {
  std::string Text;
  llvm::SmallPtrSet<const Stmt *, 32> Seen;
  for (SmallVector<const Stmt *> Pending{&Whole}; !Pending.empty();) {
    const auto *Part = dyn_cast_or_null<Expr>(Pending.pop_back_val());
    if (!Part || !Seen.insert(Part).second)
      continue;
    Text += Part->getStmtClassName() + Part->getType().getCanonicalType().getAsString();
    if (const auto *Binary = dyn_cast<BinaryOperator>(Part)) {
      Text += Binary->getOpcodeStr();
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Part)) {
      Text += UnaryOperator::getOpcodeStr(Unary->getOpcode());
    } else if (Expr::EvalResult Known;
               !isa<CastExpr, ParenExpr>(Part) && Part->EvaluateAsRValue(Known, Context)) {
      Text += Known.Val.getAsString(Context, Part->getType());
      continue;
    } else if (const auto *Name = dyn_cast<DeclRefExpr>(Part)) {
      Text += Name->getDecl()->getNameAsString();
      if (const auto *Captured = dyn_cast<OMPCapturedExprDecl>(Name->getDecl()))
        Pending.push_back(Captured->getInit());
    }
    llvm::append_range(Pending, Part->children());
  }
  return llvm::utohexstr(llvm::xxh3_64bits(Text));
}

} // namespace

Agreement::Agreement(const Editor &Edit) : Edit(Edit) {
  const std::string &HostFile = Edit.Context.getLangOpts().OMPHostIRFile;
  setenv(abi::HostCodeVariable, HostFile.c_str(), /*overwrite=*/1);
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Problem;
  if (const auto Host =
          HostFile.empty() ? nullptr : llvm::getLazyIRFileModule(HostFile, Problem, Context, true))
    for (StringRef Line : llvm::split(Host->getModuleInlineAsm(), '\n'))
      if (Line.consume_front(LineStart))
        Noted.emplace(Line.split('\t').first, Line.split('\t').second);
}

void Agreement::numberLambda(CXXRecordDecl &Closure) {
  constexpr unsigned NextOnLine = 1000000;
  CXXRecordDecl::LambdaNumbering Numbering = Closure.getLambdaNumbering();
  if (Numbering.ManglingNumber)
    return;
  Numbering.ManglingNumber =
      Edit.Context.getSourceManager().getPresumedLineNumber(Closure.getLocation());
  while (!LambdaNumbers
              .emplace(Closure.getDeclContext()->getPrimaryContext(), Numbering.ManglingNumber)
              .second)
    Numbering.ManglingNumber += NextOnLine;
  Numbering.HasKnownInternalLinkage = true;
  Closure.setLambdaNumbering(Numbering);
}

std::string Agreement::placeOf(const Stmt &Directive) const {
  const PresumedLoc At = Edit.Context.getSourceManager().getPresumedLoc(Directive.getBeginLoc());
  return llvm::utohexstr(llvm::xxh3_64bits(llvm::sys::path::filename(At.getFilename()))) + ":" +
         std::to_string(At.getLine());
}

bool Agreement::countsAlike(const OMPLoopDirective &Loops) {
  const std::string Key =
      placeOf(Loops) + " counts " + fingerprint(*Loops.getNumIterations(), Edit.Context);
  if (!Edit.isForDevice() && !Noted.contains(Key))
    Noted.emplace(Key, "");
  return Noted.contains(Key);
}

void Agreement::compare(const OMPExecutableDirective &Target) {
  const std::string Place = placeOf(Target);
  std::string Names;
  for (const CapturedStmt::Capture &Each :
       Target.getCapturedStmt(llvm::omp::OMPD_target)->captures())
    Names += (Each.capturesThis()                ? "this"
              : Each.capturesVariableArrayType() ? "a length"
                                                 : Each.getCapturedVar()->getName())
                 .str() +
             ", ";

  // A template or a macro has several regions in one place. A kernel may leave out the last few.
  const auto [First, End] = Noted.equal_range(Place);
  const bool IsKnown =
      std::any_of(First, End, [&](const auto &Each) { return Each.second.starts_with(Names); });
  if (!IsKnown && !Edit.isForDevice())
    Noted.emplace(Place, Names);
  else if (!IsKnown && First != End)
    Edit.refuse(Target.getBeginLoc(),
                "this region uses (" + StringRef(Names).rtrim(", ") + ") on the device but (" +
                    StringRef(First->second).rtrim(", ") +
                    ") on the host, so its kernel would get the wrong values; begin the "
                    "region with '(void)x;' for each variable x that only one side of an #if or a "
                    "metadirective names");
}

std::string Agreement::hostsValue(const std::string &Key, const std::string &Value) {
  const auto Known = Noted.find(Key);
  return (Known != Noted.end() ? Known : Noted.emplace(Key, Value))->second;
}

Decl *Agreement::record() const {
  if (Edit.isForDevice() || Noted.empty())
    return nullptr;
  std::string Text;
  for (const auto &[Key, Value] : Noted)
    Text += (LineStart + Key + "\t" + Value + "\n").str();
  ASTContext &Context = Edit.Context;
  auto *Literal = StringLiteral::Create(
      Context, Text, StringLiteralKind::Ordinary, false,
      Context.getStringLiteralArrayType(Context.CharTy, Text.size()), SourceLocation());
  return FileScopeAsmDecl::Create(Context, Context.getTranslationUnitDecl(), Literal, {}, {});
}

} // namespace ferry::frontend

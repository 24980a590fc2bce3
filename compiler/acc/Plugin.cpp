/// \file
/// The plugin for -acc. At a file's first directive it has the file surveyed, and from then on
/// gives the parser the translation among the file's own tokens.
#include "abi/OpenAccAbi.h"
#include "compiler/acc/Survey.h"
#include "compiler/acc/Unit.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/SemaConsumer.h"

#define FERRY_TEXT(...) #__VA_ARGS__
#define FERRY_EXPANDED(...) FERRY_TEXT(__VA_ARGS__)

using namespace clang;

namespace ferry::acc {
namespace {

class Feeder : public SemaConsumer {
public:
  Feeder(CompilerInstance &Compiler, std::string DeviceType)
      : Compiler(Compiler), Lexer(Compiler.getPreprocessor()), DeviceType(std::move(DeviceType)) {
    const std::string Calls = FERRY_EXPANDED(FERRY_ACC_CALLS FERRY_ACC_LANE_CALLS);
    Lexer.setPredefines(
        "# 1 \"<built-in>\" 3\n" +
        (Compiler.getLangOpts().CPlusPlus ? "extern \"C\" {" + Calls + "}" : Calls) + "\n" +
        Lexer.getPredefines());
  }

  void InitializeSema(Sema &) override {
    intercept(Lexer, std::make_unique<Handler>(*this),
              [this](const Token &Next) { didRead(Next); });
  }

  /// A directive may come after what it names, so the marking waits for the end of the file.
  void HandleTranslationUnit(ASTContext &Context) override {
    if (Compiler.getLangOpts().OpenMPIsTargetDevice && !Made.ForDevice.empty() &&
        !Context.getDiagnostics().hasErrorOccurred())
      for (Decl *Each : std::exchange(Seen, {}))
        compileForDevice(*Each);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    llvm::append_range(Seen, Group);
    return true;
  }

private:
  struct Handler : PragmaHandler {
    explicit Handler(Feeder &Owner) : PragmaHandler("acc"), Owner(Owner) {}
    void HandlePragma(Preprocessor &Lexer, PragmaIntroducer Start, Token &Next) override {
      // With its macros, so that __COUNTER__ agrees with the survey's.
      while (!Next.isOneOf(tok::eod, tok::eof))
        Lexer.Lex(Next);
      Owner.didReadDirective(Start.Loc);
    }
    Feeder &Owner;
  };

  void didReadDirective(SourceLocation At) {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    if (Now.Directives == 0 && !Engine.hasErrorOccurred()) {
      std::optional<Translation> Found = survey(Compiler, DeviceType);
      Made = Found ? std::move(*Found) : Translation();
      // The survey has reported all errors of the file.
      Engine.ErrorOccurred = Engine.UncompilableErrorOccurred = !Found;
      Engine.setSuppressAllDiagnostics(!Found);
      // They are about OpenMP's rules for what is mapped.
      for (const char *Group : {"openmp-mapping", "openmp-target"})
        Engine.setSeverityForGroup(diag::Flavor::WarningOrError, Group, diag::Severity::Ignored,
                                   At);
    }
    Now = {Now.Directives + 1, 0};
    feed(At);
  }

  void didRead(const Token &Next) {
    if (Fed > 0) {
      --Fed;
      return;
    }
    ++Now.Tokens;
    feed(Next.getLocation());
  }

  void feed(SourceLocation Near) {
    const auto Found = Made.Text.find(Now);
    if (Found == Made.Text.end())
      return;
    const SourceManager &Files = Lexer.getSourceManager();
    std::vector<Token> Tokens;
    for (const Piece &Each : Found->second)
      split(Each.Text,
            Files.translateLineCol(Files.getDecomposedExpansionLoc(Near).first, Each.Line,
                                   Each.Column),
            Tokens);
    Fed += Tokens.size();
    enterTokens(Lexer, Tokens);
  }

  /// The tokens look like those of a macro that is used At, and draw no warnings.
  void split(const std::string &Text, SourceLocation At, std::vector<Token> &Into) {
    if (Text.empty())
      return;
    SourceManager &Files = Lexer.getSourceManager();
    Token Next;
    Next.startToken();
    Lexer.CreateString(Text, Next);
    const SourceLocation Spelt = Next.getLocation(),
                         Used = Files.createExpansionLoc(Spelt, At, At, Text.size());
    silence(Used);
    const char *Begin = Files.getCharacterData(Spelt);
    clang::Lexer Raw(Spelt, Lexer.getLangOpts(), Begin, Begin, Begin + Text.size());
    for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof); Raw.LexFromRawLexer(Next)) {
      const int Offset =
          static_cast<int>(Next.getLocation().getRawEncoding() - Spelt.getRawEncoding());
      if (Next.is(tok::raw_identifier))
        Lexer.LookUpIdentifierInfo(Next);
      Next.setLocation(Used.getLocWithOffset(Offset));
      if (Text[Offset] == '`' || Text[Offset] == '@')
        Next = annotation(
            Text[Offset] == '`' ? tok::annot_pragma_openmp : tok::annot_pragma_openmp_end, At);
      Into.push_back(Next);
    }
  }

  void silence(SourceLocation Expansion) {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    SourceManager &Files = Lexer.getSourceManager();
    if (!Quiet) {
      Quiet = &Engine.DiagStates.emplace_back(*Engine.GetCurDiagState());
      Quiet->IgnoreAllWarnings = true;
    }
    Engine.DiagStatesByLoc.getFile(Files, Files.getFileID(Expansion))
        ->StateTransitions.front()
        .State = Quiet;
  }

  void compileForDevice(Decl &Declared) {
    using Mark = OMPDeclareTargetDeclAttr;
    if (isa<NamespaceDecl, LinkageSpecDecl>(Declared))
      for (Decl *Each : cast<DeclContext>(Declared).noload_decls())
        compileForDevice(*Each);
    auto *Function = dyn_cast<FunctionDecl>(&Declared);
    auto *Constant = dyn_cast<VarDecl>(&Declared);
    const bool IsWanted =
        Function ? Function->doesThisDeclarationHaveABody() && !Function->isTemplated() &&
                       (Made.ForDevice.contains(signatureOf(*Function)) ||
                        Made.ForDevice.contains(Function->getNameAsString()))
                 : Constant && Constant->hasInit() &&
                       Made.ForDevice.contains(Constant->getQualifiedNameAsString());
    if (!IsWanted || Mark::isDeclareTargetDeclaration(cast<ValueDecl>(&Declared)))
      return;
    Declared.addAttr(Mark::CreateImplicit(Compiler.getASTContext(), Mark::MT_To, Mark::DT_Any,
                                          nullptr, false, 1));
    Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(&Declared));
  }

  CompilerInstance &Compiler;
  Preprocessor &Lexer;
  const std::string DeviceType;
  Translation Made;
  Anchor Now;
  size_t Fed = 0; ///< Those of the translation's tokens that the parser has yet to read.
  DiagnosticsEngine::DiagState *Quiet = nullptr;
  std::vector<Decl *> Seen;
};

class FeedAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return std::make_unique<Feeder>(Compiler, DeviceType);
  }
  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    DeviceType = Arguments.empty() ? "other" : Arguments.back();
    return !Compiler.getLangOpts().OpenACC;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  std::string DeviceType;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how Clang finds a plugin.
const FrontendPluginRegistry::Add<FeedAction> Entry("ferry_acc", "compile OpenACC's directives");

} // namespace
} // namespace ferry::acc

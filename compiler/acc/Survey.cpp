#include "compiler/acc/Survey.h"

#include "compiler/acc/Translator.h"

#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace ferry::acc {
namespace {

struct Findings {
  std::string DeviceType;
  bool KeepsSystemHeaders = false;
  bool HasSystemDirectives = false;
  llvm::DenseMap<SourceLocation, std::string> Operators{};
  std::set<std::string> RoutineNames;
  Translation Made;
};

bool isWord(const Token &Each, std::initializer_list<StringRef> Words) {
  return Each.is(tok::identifier) && llvm::is_contained(Words, Each.getIdentifierInfo()->getName());
}

/// Rewrites the forms that programs have and Clang refuses.
class Repairer : public PragmaHandler {
public:
  explicit Repairer(Findings &Found) : PragmaHandler("acc"), Found(Found) {}

  void HandlePragma(Preprocessor &Lexer, PragmaIntroducer Start, Token &Next) override {
    Found.HasSystemDirectives |= Lexer.getSourceManager().isInSystemHeader(Start.Loc);
    std::vector<Token> Words{annotation(tok::annot_pragma_openacc, Start.Loc)};
    for (Lexer.Lex(Next); !Next.isOneOf(tok::eod, tok::eof); Lexer.Lex(Next))
      Words.push_back(Next);
    Words.push_back(annotation(tok::annot_pragma_openacc_end, Next.getLocation()));
    if (isWord(Words[1], {"routine"}))
      repairRoutine(Words, Lexer);
    else if (isWord(Words[1], {"parallel", "serial", "loop"}) ||
             (isWord(Words[1], {"kernels"}) && isWord(Words[2], {"loop"})))
      repairClauses(Words, Lexer);
    enterTokens(Lexer, Words);
  }

private:
  /// The index of the parenthesis that closes the one at Open, or of the directive's end.
  static size_t closing(ArrayRef<Token> Words, size_t Open) {
    for (int Depth = 0; Open + 1 < Words.size(); ++Open) {
      Depth += Words[Open].is(tok::l_paren) - Words[Open].is(tok::r_paren);
      if (Depth == 0)
        break;
    }
    return Open;
  }

  void repairRoutine(std::vector<Token> &Words, Preprocessor &Lexer) const {
    size_t First = 2;
    if (Words[2].is(tok::l_paren)) {
      First = std::min(closing(Words, 2) + 1, Words.size() - 1);
      if (Words[First - 2].is(tok::identifier))
        Found.RoutineNames.insert(Lexer.getSpelling(Words[First - 2]));
    }
    if (llvm::any_of(llvm::drop_begin(Words, First), [](const Token &Each) {
          return isWord(Each, {"gang", "worker", "vector", "seq"});
        }))
      return;
    Token Sequential = Words[1];
    Sequential.setIdentifierInfo(Lexer.getIdentifierInfo("seq"));
    Words.insert(Words.begin() + static_cast<ptrdiff_t>(First), Sequential);
  }

  void repairClauses(std::vector<Token> &Words, Preprocessor &Lexer) const {
    for (size_t Name = 1; Name + 2 < Words.size(); ++Name) {
      if (Words[Name + 1].isNot(tok::l_paren))
        continue;
      const auto Arguments = Words.begin() + static_cast<ptrdiff_t>(Name + 2);
      const std::string Operator = Arguments->isAnnotation() ? "" : Lexer.getSpelling(*Arguments);
      if (isWord(Words[Name], {"reduction"}) &&
          llvm::is_contained({"+", "-", "*", "max", "min", "&", "|", "^", "&&", "||"}, Operator) &&
          Arguments[1].is(tok::colon)) {
        Found.Operators[Words[Name].getLocation()] = Operator == "-" ? "+" : Operator;
        Words[Name].setIdentifierInfo(Lexer.getIdentifierInfo("private"));
        Words.erase(Arguments, Arguments + 2);
      } else if (isWord(Words[Name], {"tile"})) {
        leaveSizesOpen(Words, Name + 2);
      }
      Name = closing(Words, Name + 1);
    }
  }

  /// Tiles are collapsed like any nest, so only their number counts.
  static void leaveSizesOpen(std::vector<Token> &Words, size_t First) {
    for (size_t Size = First; Size < closing(Words, First - 1); Size += 2) {
      size_t End = Size;
      while (End < closing(Words, First - 1) && Words[End].isNot(tok::comma))
        End = closing(Words, End) + 1;
      if (End == Size || End >= Words.size())
        return;
      Words.erase(Words.begin() + static_cast<ptrdiff_t>(Size + 1),
                  Words.begin() + static_cast<ptrdiff_t>(End));
      const SourceLocation At = Words[Size].getLocation();
      Words[Size].startToken();
      Words[Size].setKind(tok::star);
      Words[Size].setLocation(At);
    }
  }

  Findings &Found;
};

class Surveyor : public SemaConsumer {
public:
  Surveyor(Preprocessor &Lexer, Findings &Found)
      : Lexer(Lexer), Found(Found), Text(Lexer, Found.KeepsSystemHeaders) {}

  void InitializeSema(Sema &) override {
    intercept(Lexer, std::make_unique<Repairer>(Found),
              [this](const Token &Next) { Text.note(Next); });
  }

  bool shouldSkipFunctionBody(Decl *Function) override {
    return !Text.keeps(Function->getLocation());
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (Context.getDiagnostics().hasErrorOccurred() ||
        (Found.HasSystemDirectives && !Found.KeepsSystemHeaders))
      return;
    Unit In{Context, Text, Found.DeviceType, Found.Operators};
    Found.Made = translate(In, Found.RoutineNames);
  }

private:
  Preprocessor &Lexer;
  Findings &Found;
  Source Text;
};

class SurveyAction : public ASTFrontendAction {
public:
  explicit SurveyAction(Findings &Found) : Found(Found) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return std::make_unique<Surveyor>(Compiler.getPreprocessor(), Found);
  }

  Findings &Found;
};

/// Returns the number of errors.
unsigned parse(CompilerInstance &Real, Findings &Found) {
  auto Options = std::make_shared<CompilerInvocation>(Real.getInvocation());
  Options->getLangOpts().OpenACC = true;
  Options->getFrontendOpts().SkipFunctionBodies = true;
  Options->getDependencyOutputOpts() = {};
  Options->getDiagnosticOpts().IgnoreWarnings = true;
  Options->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  CompilerInstance Second(Options);
  Second.setVirtualFileSystem(&Real.getVirtualFileSystem());
  Second.setVerboseOutputStream(llvm::nulls());
  Second.createDiagnostics();
  // NVIDIA's compiler takes these too. A size on a loop of `parallel` has no effect.
  Second.getDiagnostics().setSeverity(diag::err_acc_routine_overload_set, diag::Severity::Ignored,
                                      {});
  Second.getDiagnostics().setSeverity(diag::err_acc_int_arg_invalid, diag::Severity::Ignored, {});
  SurveyAction Action(Found);
  Second.ExecuteAction(Action);
  return Second.getDiagnosticClient().getNumErrors();
}

} // namespace

std::optional<Translation> survey(CompilerInstance &Real, const std::string &DeviceType) {
  Findings Found{DeviceType};
  unsigned Errors = parse(Real, Found);
  if (Errors == 0 && Found.HasSystemDirectives) {
    Found = {DeviceType, /*KeepsSystemHeaders=*/true};
    Errors = parse(Real, Found);
  }
  Real.getDiagnosticClient().NumErrors += Errors;
  return Errors ? std::nullopt : std::optional(std::move(Found.Made));
}

void intercept(Preprocessor &Lexer, std::unique_ptr<PragmaHandler> Handler,
               llvm::unique_function<void(const Token &)> Watcher) {
  Lexer.RemovePragmaHandler(Handler.get()); // This goes by the name.
  Lexer.AddPragmaHandler(Handler.release());
  Lexer.setTokenWatcher([Earlier = std::move(Lexer.OnToken),
                         Watcher = std::move(Watcher)](const Token &Next) mutable {
    if (Earlier)
      Earlier(Next);
    Watcher(Next);
  });
}

void enterTokens(Preprocessor &Lexer, ArrayRef<Token> Tokens) {
  if (!Tokens.empty())
    Lexer.EnterTokenStream(Tokens.copy(Lexer.getPreprocessorAllocator()),
                           /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
}

Token annotation(tok::TokenKind Kind, SourceLocation At) {
  Token Made;
  Made.startToken();
  Made.setKind(Kind);
  Made.setLocation(At);
  Made.setAnnotationEndLoc(At);
  return Made;
}

} // namespace ferry::acc

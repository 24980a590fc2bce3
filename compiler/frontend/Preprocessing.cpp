#include "compiler/frontend/Preprocessing.h"

#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/Version.h"
#include "llvm/Frontend/OpenMP/OMP.h"

using namespace clang;

namespace ferry::frontend {
namespace {

class PragmaWatcher {
public:
  explicit PragmaWatcher(const Editor &Edit) : Edit(Edit) {}

  void operator()(const Token &Next) {
    if (Next.is(tok::annot_pragma_openmp)) {
      checkListItems(true, Next.getLocation());
      Words = {""};
      Depth = 0;
      Unknown = "";
    } else if (Next.is(tok::annot_pragma_openmp_end)) {
      Words.clear();
    } else if (!Words.empty()) {
      if (Words.size() > 2 && Words.back() == "(")
        checkArgument(Words[1], Words[Words.size() - 2], Next);
      Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
      Words.push_back(Next.is(tok::l_paren)      ? "("
                      : Next.is(tok::identifier) ? Next.getIdentifierInfo()->getName()
                                                 : "");
      HasSeenTarget |= Words.back() == "target";
      if (Depth == 0 && Words[1] == "target" && Words.back() == "induction")
        refuseWord(Next, "compute the variable from the loop's counter");
      else if (Words.size() == 2 && Words[1] == "taskgraph")
        refuseWord(Next, "use 'taskgroup'");
      else if (Depth == 0 && llvm::is_contained({"target", "teams", "distribute"}, Words[1]))
        checkWord(Next);
    } else if (HasSeenTarget) {
      checkListItems(false, Next.getLocation());
    }
  }

private:
  void checkArgument(StringRef Directive, StringRef Clause, const Token &First) const {
    if ((CLANG_VERSION_MAJOR < 22 || Edit.Context.getLangOpts().OpenMP < 60) &&
        Directive == "target" && Clause == "nowait")
      Edit.refuse(First.getLocation(),
                  "Clang drops a 'nowait' with a condition, and all clauses after it; use "
                  "Clang 22 with -fopenmp-version=60, or a plain 'nowait' and then 'taskwait' "
                  "where the condition is false");
    if (Directive == "metadirective" && Clause == "device_num" && First.is(tok::identifier))
      Edit.refuse(First.getLocation(), "Clang chooses this variant before it knows the device's "
                                       "number; choose with an 'if' statement");
  }

  /// At a word that it does not know, Clang warns and drops the rest of the directive.
  void checkWord(const Token &Next) {
    const IdentifierInfo *Word = Next.isAnnotation() ? nullptr : Next.getIdentifierInfo();
    if (!Word || llvm::is_contained({"target", "teams", "distribute", "parallel", "for", "loop",
                                     "simd", "enter", "exit", "data", "update"},
                                    Word->getName()))
      return;
    if (llvm::omp::getOpenMPClauseKind(Word->getName()) == llvm::omp::OMPC_unknown)
      Unknown = Unknown.empty() ? Word->getName() : Unknown;
    else if (!Unknown.empty())
      Edit.refuse(Next.getLocation(),
                  "Clang would drop this '" + Word->getName() + "', as it does not know the '" +
                      std::exchange(Unknown, "") + "' before it; correct or remove that");
  }

  /// Clang 19 would drop an `induction` and all after it. Clang 22 never gets past that name, and
  /// crashes on a `taskgraph`.
  void refuseWord(const Token &Word, StringRef Remedy) const {
    Edit.refuse(Word.getLocation(), "Clang cannot compile '" + Words.back() + "'; " + Remedy);
    auto &Name = const_cast<Token &>(Word);
    Name.setIdentifierInfo(&Edit.Context.Idents.get("_"));
    Name.setLength(1);
  }

  /// Clang tries each member access of a region as an item of `map`, and reports one that is none.
  /// That error belongs to directives alone.
  void checkListItems(bool On, SourceLocation From) {
    if (std::exchange(ChecksItems, On) != On)
      Edit.Context.getDiagnostics().setSeverity(
          diag::err_omp_non_lvalue_in_map_or_motion_clauses,
          On ? diag::Severity::Error : diag::Severity::Ignored, From);
  }

  const Editor &Edit;
  SmallVector<StringRef> Words; ///< Of the directive that is being read.
  int Depth = 0;                ///< Of parentheses in it.
  StringRef Unknown;            ///< Its first word outside them that is no clause.
  bool HasSeenTarget = false;
  bool ChecksItems = true;
};

/// Eigen takes its vector instructions, and with them the alignment of its types, from macros that
/// describe the host's processor. A device needs the host's alignment, and a GPU no such
/// instructions.
class EigenSettings : public PPCallbacks {
public:
  EigenSettings(Preprocessor &Source, Agreement &Sides, const Editor &Edit)
      : Source(Source), Sides(Sides), Edit(Edit) {}

  void MacroDefined(const Token &Name, const MacroDirective *Definition) override {
    const MacroInfo &Macro = *Definition->getMacroInfo();
    if (!Name.getIdentifierInfo()->isStr("EIGEN_IDEAL_MAX_ALIGN_BYTES") ||
        Macro.getNumTokens() != 1)
      return;
    auto &Bytes = const_cast<Token &>(Macro.getReplacementToken(0));
    Source.CreateString(Sides.hostsValue("eigen", Source.getSpelling(Bytes)), Bytes);
    if (Edit.isForGpu())
      Source.appendDefMacroDirective(Source.getIdentifierInfo("EIGEN_DONT_VECTORIZE"),
                                     Source.AllocateMacroInfo(Name.getLocation()));
  }

private:
  Preprocessor &Source;
  Agreement &Sides;
  const Editor &Edit;
};

} // namespace

void watchPreprocessor(Preprocessor &Source, Agreement &Sides, const Editor &Edit) {
  Source.setTokenWatcher(PragmaWatcher(Edit));
  Source.addPPCallbacks(std::make_unique<EigenSettings>(Source, Sides, Edit));
}

} // namespace ferry::frontend

/// \file
/// Clang compiles a file once for the host and once for each device, and takes for granted that
/// both find the same kernels with the same parameters.
#ifndef FERRY_COMPILER_FRONTEND_AGREEMENT_H
#define FERRY_COMPILER_FRONTEND_AGREEMENT_H

#include "compiler/frontend/Editor.h"

#include "clang/AST/DeclCXX.h"

#include <map>
#include <set>

namespace ferry::frontend {

class Agreement {
public:
  /// A device's compilation reads what the host's has left in its bitcode.
  explicit Agreement(const Editor &Edit);

  /// A kernel's name may hold those of lambdas, which Clang numbers in the order in which it
  /// happens to need them. This numbers one by its line.
  void numberLambda(clang::CXXRecordDecl &Closure);

  /// On the host, notes the region's parameters. On a device, refuses any others.
  void compare(const clang::OMPExecutableDirective &Target);
  /// On the host, notes how a `distribute` loop is counted. On a device, says if that is so.
  bool countsAlike(const clang::OMPLoopDirective &Loops);
  /// What Value is under that key in the host's compilation.
  std::string hostsValue(const std::string &Key, const std::string &Value);
  /// What the host's compilation must emit for those three, or null.
  clang::Decl *record() const;

private:
  std::string placeOf(const clang::Stmt &Directive) const;

  const Editor &Edit;
  std::multimap<std::string, std::string> Noted; ///< Parameters go by their region's place.
  std::set<std::pair<const clang::DeclContext *, unsigned>> LambdaNumbers;
};

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_AGREEMENT_H

/// \file
/// Whether a loop's iterations may run at the same time.
#ifndef FERRY_COMPILER_ACC_DEPENDENCE_H
#define FERRY_COMPILER_ACC_DEPENDENCE_H

#include "compiler/acc/Subscripts.h"
#include "compiler/acc/Team.h"

namespace ferry::acc {

struct Independence {
  std::string Obstacle; ///< Empty if they may.
  Conditions AtLaunch;  ///< What the host must find true first.
};

/// Whole is the loop with its directive, if it has one.
Independence testIndependence(const clang::Stmt &Whole, const clang::Stmt &Loop,
                              const Team &Around);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_DEPENDENCE_H

/// \file
/// What must be seen, or done, before there is a syntax tree.
#ifndef FERRY_COMPILER_FRONTEND_PREPROCESSING_H
#define FERRY_COMPILER_FRONTEND_PREPROCESSING_H

#include "compiler/frontend/Agreement.h"

#include "clang/Lex/Preprocessor.h"

namespace ferry::frontend {

/// Refuses the clauses of which Clang's parser leaves no trace, keeps it from rejecting `f(n).a` in
/// a region, and configures Eigen for devices.
void watchPreprocessor(clang::Preprocessor &Source, Agreement &Sides, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_PREPROCESSING_H

/// \file
/// Sections with gaps in `target update`. Clang loses steps, lengths and whole dimensions of them.
#ifndef FERRY_COMPILER_FRONTEND_SECTIONS_H
#define FERRY_COMPILER_FRONTEND_SECTIONS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Reduces each to its first element, whose subscript tells the rest to compiler/host/Sections.h.
void markSections(clang::OMPTargetUpdateDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_SECTIONS_H

/// \file
/// `parallel`, `serial` and `kernels`: their data, and their division into kernels.
#ifndef FERRY_COMPILER_ACC_COMPUTE_H
#define FERRY_COMPILER_ACC_COMPUTE_H

#include "compiler/acc/Data.h"

namespace ferry::acc {

void writeCompute(const clang::OpenACCConstructStmt &Construct, const Scope &Outside);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_COMPUTE_H

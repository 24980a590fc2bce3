#include "compiler/ir/Bitcode.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

#include <dlfcn.h>

using namespace llvm;

namespace ferry {

Expected<std::unique_ptr<Module>> loadOwnBitcode(StringRef Name, LLVMContext &Context) {
  Dl_info Plugin{};
  dladdr(reinterpret_cast<void *>(&loadOwnBitcode), &Plugin);
  SmallString<256> Path = sys::path::parent_path(Plugin.dli_fname);
  sys::path::append(Path, Name);
  SMDiagnostic Problem;
  if (std::unique_ptr<Module> Library = getLazyIRFileModule(Path, Problem, Context))
    return Library;
  return createStringError("cannot read the device runtime '" + Path +
                           "': " + Problem.getMessage() + "; install Ferry again");
}

} // namespace ferry

/// \file
/// An NVTX range around each construct, by which NVIDIA's profilers name and select its work.
#include "libomptarget/trace/Ranges.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <dlfcn.h>

namespace ferry::trace {
namespace {

class NvtxRanges final : public Sink {
public:
  Needs needs() const override { return {}; }

  // The name has none of the characters that ncu's filters reserve, unless its file's has.
  void begin(const Event &Work) override {
    if (!isConstruct(Work.What))
      return;
    const std::string Place = briefly(Work.Where);
    nvtxRangePushA((nameOf(Work) + (Place.empty() ? "" : " " + Place)).c_str());
  }

  void end(const Event &Work) override {
    if (isConstruct(Work.What))
      nvtxRangePop();
  }
};

} // namespace

// These are the two ways in which NVTX lets a tool inject itself. Ferry's own has the constructs.
std::unique_ptr<Sink> makeNvtxRanges() {
  const char *Tool = std::getenv(NvtxToolVariable);
  if (Tool ? std::string_view(Tool).ends_with(NvtxTool)
           : !dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject"))
    return nullptr;
  return std::make_unique<NvtxRanges>();
}

} // namespace ferry::trace

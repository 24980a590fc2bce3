#include "libomptarget/trace/views/Wording.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Path.h"

namespace ferry::trace {

static const char *orUnknown(const std::string *Text) {
  return Text && !Text->empty() ? Text->c_str() : "unknown";
}

const char *fileOf(const Site *Where) { return orUnknown(Where ? &Where->File : nullptr); }
const char *functionOf(const Site *Where) { return orUnknown(Where ? &Where->Function : nullptr); }
const char *textOf(const Label *Name) { return orUnknown(Name ? &Name->Text : nullptr); }

std::string briefly(const Site *Where) {
  if (!Where)
    return {};
  std::string Text =
      Where->File.empty() ? Where->Function : llvm::sys::path::filename(Where->File).str();
  return Where->Line ? Text + ":" + std::to_string(Where->Line) : Text;
}

const char *nameOf(Kind What) {
  switch (What) {
  case Kind::Discovery:
    return "find devices";
  case Kind::DeviceFound:
    return "device found";
  case Kind::DeviceStart:
    return "start device";
  case Kind::ImageLoad:
    return "load image";
  case Kind::ImageLink:
    return "link image";
  case Kind::EntriesInit:
    return "find variables";
  case Kind::ImageUnload:
    return "unload image";
  case Kind::Region:
    return "target";
  case Kind::EnterData:
    return "target enter data";
  case Kind::ExitData:
    return "target exit data";
  case Kind::Update:
    return "target update";
  case Kind::Allocate:
    return "allocate";
  case Kind::Free:
    return "free";
  case Kind::Upload:
    return "upload";
  case Kind::Download:
    return "download";
  case Kind::DeviceCopy:
    return "copy";
  case Kind::Fill:
    return "fill";
  case Kind::Associate:
    return "associate";
  case Kind::Disassociate:
    return "disassociate";
  case Kind::Launch:
    return "kernel";
  case Kind::Wait:
    return "wait";
  case Kind::HostFallback:
    return "host fallback";
  case Kind::Range:
    return "range";
  }
  llvm_unreachable("every kind has a name");
}

std::string nameOf(const Event &Work) {
  const bool IsOpenAcc = isConstruct(Work.What) && Work.Where && !Work.Where->Construct.empty();
  return IsOpenAcc ? Work.Where->Construct : nameOf(Work.What);
}

std::string constructAt(const Site *Where) {
  return Where && !Where->Construct.empty() ? " (" + Where->Construct + ")" : "";
}

std::string listed(const std::array<uint32_t, 3> &Extents) {
  return printed("%u,%u,%u", Extents[0], Extents[1], Extents[2]);
}

} // namespace ferry::trace

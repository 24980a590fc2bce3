/// \file
/// The tool that `ferry run` injects into NVTX, to hand the program's ranges to Ferry. It is a
/// library of its own because every process of the command that uses NVTX loads it.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <dlfcn.h>
#include <mutex>
#include <set>
#include <string>

namespace {

/// Null while the process has not loaded Ferry, which it may do for one library alone.
template <typename Function> Function *fromFerry(const char *Name) {
  static std::atomic<void *> Found;
  if (!Found)
    if (void *Library = dlopen("libferry.so.1", RTLD_LAZY | RTLD_NOLOAD))
      Found = dlsym(Library, Name);
  return reinterpret_cast<Function *>(Found.load());
}

std::string textOf(const char *Name) { return Name ? Name : ""; }

std::string textOf(const wchar_t *Name) {
  std::string Text;
  for (; Name && *Name; ++Name)
    Text += *Name < 128 ? static_cast<char>(*Name) : '?';
  return Text;
}

std::string textOf(const nvtxEventAttributes_t *Event) {
  if (!Event || Event->messageType == NVTX_MESSAGE_UNKNOWN)
    return "";
  if (Event->messageType == NVTX_MESSAGE_TYPE_UNICODE)
    return textOf(Event->message.unicode);
  return textOf(Event->message.ascii); // A registered string's handle is its text too.
}

/// The handle of a domain or a string. It lasts for ever.
template <typename Character> const char *keep(const Character *Name) {
  static std::mutex Mutex;
  static auto &Known = *new std::set<std::string>;
  const std::scoped_lock Lock(Mutex);
  return Known.insert(textOf(Name)).first->c_str();
}

template <typename Character> const char *keepIn(const char * /*Domain*/, const Character *Name) {
  return keep(Name);
}

template <typename Name> void *startIn(const char * /*Domain*/, const Name *Given) {
  auto *Open = fromFerry<void *(const char *)>("__tgt_ferry_open_range");
  return Open ? Open(textOf(Given).c_str()) : nullptr;
}

void endIn(const char * /*Domain*/, void *Range) {
  if (auto *Close = fromFerry<void(void *)>("__tgt_ferry_close_range"))
    Close(Range);
}

/// A list, so that it needs no destructor: those of the program may still use ranges.
struct Pushed {
  const char *Domain;
  void *Range;
  Pushed *Outer;
};
constinit thread_local Pushed *Innermost = nullptr;

template <typename Name> int pushIn(const char *Domain, const Name *Given) {
  Innermost = new Pushed{Domain, startIn(Domain, Given), Innermost};
  return NVTX_NO_PUSH_POP_TRACKING;
}

int popIn(const char *Domain) {
  Pushed **Link = &Innermost;
  while (*Link && (*Link)->Domain != Domain)
    Link = &(*Link)->Outer;
  if (const Pushed *Popped = *Link) {
    *Link = Popped->Outer;
    endIn(Domain, Popped->Range);
    delete Popped;
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <typename Name> void *start(const Name *Given) { return startIn(nullptr, Given); }
void end(void *Range) { endIn(nullptr, Range); }
template <typename Name> int push(const Name *Given) { return pushIn(nullptr, Given); }
int pop() { return popIn(nullptr); }

class Module {
public:
  Module(const NvtxExportTableCallbacks &Exports, NvtxCallbackModule Which) {
    Exports.GetModuleFunctionTable(Which, &Table, &Size);
  }

  template <typename Function> void set(unsigned Index, Function *Handler) const {
    if (Table && Index <= Size && Table[Index])
      *Table[Index] = reinterpret_cast<NvtxFunctionPointer>(Handler);
  }

private:
  NvtxFunctionTable Table = nullptr;
  unsigned Size = 0;
};

} // namespace

extern "C" [[gnu::visibility("default")]] int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t ExportTable) {
  using Event = nvtxEventAttributes_t;
  const auto *Exports =
      static_cast<const NvtxExportTableCallbacks *>(ExportTable(NVTX_ETID_CALLBACKS));
  if (!Exports)
    return 0;
  const Module Core(*Exports, NVTX_CB_MODULE_CORE), Domains(*Exports, NVTX_CB_MODULE_CORE2);
  Core.set(NVTX_CBID_CORE_RangeStartEx, start<Event>);
  Core.set(NVTX_CBID_CORE_RangeStartA, start<char>);
  Core.set(NVTX_CBID_CORE_RangeStartW, start<wchar_t>);
  Core.set(NVTX_CBID_CORE_RangeEnd, end);
  Core.set(NVTX_CBID_CORE_RangePushEx, push<Event>);
  Core.set(NVTX_CBID_CORE_RangePushA, push<char>);
  Core.set(NVTX_CBID_CORE_RangePushW, push<wchar_t>);
  Core.set(NVTX_CBID_CORE_RangePop, pop);
  Domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, startIn<Event>);
  Domains.set(NVTX_CBID_CORE2_DomainRangeEnd, endIn);
  Domains.set(NVTX_CBID_CORE2_DomainRangePushEx, pushIn<Event>);
  Domains.set(NVTX_CBID_CORE2_DomainRangePop, popIn);
  Domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, keepIn<char>);
  Domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, keepIn<wchar_t>);
  Domains.set(NVTX_CBID_CORE2_DomainCreateA, keep<char>);
  Domains.set(NVTX_CBID_CORE2_DomainCreateW, keep<wchar_t>);
  return 1;
}

/// \file
/// ACC_NOTIFY: a line in PGI's format for each step, before it is taken.
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include "llvm/ADT/StringRef.h"

namespace ferry::trace {
namespace {

enum Bit : uint32_t { Launches = 1, Transfers = 2, Regions = 4, Waits = 8, Allocations = 16 };

std::string placeOf(const Event &Work) {
  return printed("file=%s function=%s line=%u device=%d", fileOf(Work.Where),
                 functionOf(Work.Where), lineOf(Work.Where), Work.Device->Number);
}

/// PGI counts threads from 1.
std::string siteOf(const Event &Work) {
  return placeOf(Work) + printed(" threadid=%u", Work.Thread + 1);
}

std::string variableOf(const Event &Work) {
  return Work.Name ? " variable=" + Work.Name->Text : "";
}

std::string launchLine(const Event &Work) {
  const LaunchFacts &Launch = Work.Launch;
  return printed("launch %s kernel  %s host-threadid=%u num_teams=%lu thread_limit=%lu "
                 "kernelname=%s grid=<<<%s>>> block=<<<%s>>> shmem=%ub",
                 Work.Device->Plugin.c_str(), placeOf(Work).c_str(), Work.Thread,
                 product(Launch.Teams), product(Launch.Threads), Launch.Kernel->Name.c_str(),
                 listed(Launch.Teams).c_str(), listed(Launch.Threads).c_str(),
                 Launch.SharedBytes + Launch.Kernel->SharedBytes);
}

std::string transferLine(const Event &Work) {
  return printed("%s %s data  %s%s bytes=%lu", nameOf(Work.What), Work.Device->Plugin.c_str(),
                 siteOf(Work).c_str(), variableOf(Work).c_str(), Work.Bytes);
}

/// A mapped item is deleted, and the memory of omp_target_alloc is freed.
std::string allocationLine(const Event &Work) {
  const char *Verb = Work.What == Kind::Allocate ? "alloc" : Work.HostAddress ? "delete" : "free";
  return printed("%-6s %s data  devaddr=%#lx bytes=%lu %s%s", Verb, Work.Device->Plugin.c_str(),
                 Work.DeviceAddress, Work.Bytes, siteOf(Work).c_str(), variableOf(Work).c_str());
}

std::string constructOf(const Event &Work) {
  return Work.What == Kind::Region ? "compute"
                                   : llvm::StringRef(nameOf(Work.What)).split(' ').second.str();
}

class AccNotify final : public Sink {
public:
  explicit AccNotify(uint32_t Bits) : Bits(Bits) {}

  Needs needs() const override { return {}; }

  void begin(const Event &Work) override {
    if (Bits & Launches && Work.What == Kind::Launch)
      print(Work, launchLine(Work));
    else if (Bits & Transfers && Work.What >= Kind::Upload && Work.What <= Kind::Fill)
      print(Work, transferLine(Work));
    else if (Bits & Regions && isConstruct(Work.What))
      print(Work, "Enter " + constructOf(Work) +
                      (Work.What == Kind::Region ? " region " : " construct ") + siteOf(Work));
    else if (Bits & Waits && Work.What == Kind::Wait)
      print(Work, printed("Implicit wait  %s queue=%u", siteOf(Work).c_str(), Work.Queue));
  }

  void end(const Event &Work) override {
    if (Bits & Allocations && (Work.What == Kind::Allocate || Work.What == Kind::Free))
      print(Work, allocationLine(Work));
    else if (Bits & Regions && isConstruct(Work.What))
      print(Work, printed("Leave %s %s %s:%u device=%d threadid=%u", constructOf(Work).c_str(),
                          fileOf(Work.Where), functionOf(Work.Where), lineOf(Work.Where),
                          Work.Device->Number, Work.Thread + 1));
  }

private:
  static void print(const Event &Work, const std::string &Line) {
    printText(Line + constructAt(Work.Where) + "\n");
  }

  const uint32_t Bits;
};

} // namespace

std::unique_ptr<Sink> makeAccNotify() {
  const uint64_t Bits = numberSetting("ACC_NOTIFY").value_or(0);
  return Bits ? std::make_unique<AccNotify>(Bits) : nullptr;
}

} // namespace ferry::trace

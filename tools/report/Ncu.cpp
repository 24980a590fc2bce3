#include "tools/report/Ncu.h"

#include "abi/KernelName.h"
#include "libomptarget/support/Error.h"
#include "tools/report/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Program.h"

#include <cmath>

namespace ferry::report {
namespace {

using llvm::StringRef;
using profile::CountersRecord;
using profile::Crowding;

/// Gives a metric's value. `derive` asks for the same ones every time.
using Metrics = llvm::function_ref<double(const llvm::Twine &)>;

uint64_t whole(double Value) { return std::llround(Value); }
uint64_t share(double Percent) { return whole(Percent / 100 * profile::ShareScale); }

Crowding crowdingOf(Metrics Get) {
  auto Teams = [&](const char *By) { return Get("launch__occupancy_limit_" + llvm::Twine(By)); };
  // Of those that allow the fewest teams, the first.
  const std::pair<double, Crowding> Limits[] = {{Teams("warps"), Crowding::Nothing},
                                                {Teams("registers"), Crowding::Registers},
                                                {Teams("shared_mem"), Crowding::SharedMemory},
                                                {Teams("blocks"), Crowding::SmallTeams}};
  return std::ranges::min(Limits).second;
}

CountersRecord derive(Metrics Get) {
  auto Percent = [&](const char *Unit) {
    return Get(llvm::Twine(Unit) + ".avg.pct_of_peak_sustained_elapsed");
  };
  const double Cycles = Get("sm__cycles_elapsed.avg.per_second");
  auto Rate = [&](const char *Type) {
    auto Of = [&](const char *Operation) {
      return Get("smsp__sass_thread_inst_executed_op_" + llvm::Twine(Type) + Operation +
                 "_pred_on.sum.per_cycle_elapsed");
    };
    return whole(Cycles * (Of("add") + Of("mul") + 2 * Of("fma")));
  };
  auto PeakRate = [&](const char *Type) {
    return whole(Cycles * 2 *
                 Get("sm__sass_thread_inst_executed_op_" + llvm::Twine(Type) +
                     "fma_pred_on.sum.peak_sustained"));
  };
  CountersRecord Counted{
      .Time = whole(Get("gpu__time_duration.sum")),
      .ByteRate = whole(Get("dram__bytes.sum.per_second")),
      .PeakByteRate =
          whole(Get("dram__bytes.sum.peak_sustained") * Get("dram__cycles_elapsed.avg.per_second")),
      .SingleRate = Rate("f"),
      .PeakSingleRate = PeakRate("f"),
      .DoubleRate = Rate("d"),
      .PeakDoubleRate = PeakRate("d"),
      .ArithmeticShare = share(
          std::max({Percent("sm__pipe_fp64_cycles_active"), Percent("sm__pipe_fma_cycles_active"),
                    Percent("sm__pipe_alu_cycles_active"), Percent("sm__inst_executed_pipe_xu"),
                    Percent("sm__issue_active")})),
      .MemoryShare = share(Percent("gpu__compute_memory_throughput")),
      .OccupancyShare = share(Percent("sm__warps_active")),
      .MostOccupancyShare = share(Get("sm__maximum_warps_per_active_cycle_pct")),
      .GridShare = share(100 * Get("launch__waves_per_multiprocessor")),
      .Crowded = crowdingOf(Get)};
  for (const llvm::StringRef Access : {"ld", "st"}) {
    const double Sectors = Get("l1tex__t_sectors_pipe_lsu_mem_global_op_" + Access + ".sum");
    Counted.Accesses += whole(Get("l1tex__t_requests_pipe_lsu_mem_global_op_" + Access + ".sum"));
    Counted.Sectors += whole(Sectors);
    Counted.UsedBytes +=
        whole(Sectors *
              Get("smsp__sass_average_data_bytes_per_sector_mem_global_op_" + Access + ".ratio"));
  }
  return Counted;
}

/// ncu quotes every field.
llvm::SmallVector<StringRef> fieldsOf(StringRef Line) {
  llvm::SmallVector<StringRef> Fields;
  Line.rtrim().drop_front().drop_back().split(Fields, "\",\"");
  return Fields;
}

/// 0 for "n/a". Some versions group the digits.
double numberIn(StringRef Field) {
  std::string Digits = Field.str();
  std::erase(Digits, ',');
  double Value = 0;
  return llvm::to_float(Digits, Value) && Value >= 0 && std::isfinite(Value) ? Value : 0;
}

llvm::Error whyEmpty(StringRef Text) {
  if (Text.contains("ERR_NVGPUCTRPERM"))
    return makeError(
        "this machine lets only root read the GPU's counters, or another tool such as DCGM holds "
        "them; ask its administrator to set the nvidia module's option "
        "NVreg_RestrictProfilingToAdminUsers=0, or to run containers with CAP_SYS_ADMIN");
  if (const StringRef Said = Text.split("==ERROR== ").second.split('\n').first; !Said.empty())
    return makeError("ncu says: " + printable(validText(Said)) +
                     " Without --kernels, a profile needs no ncu");
  return makeError("ncu measured no kernel; check that the program runs regions on an NVIDIA GPU, "
                   "and that this ncu is as new as the driver");
}

} // namespace

llvm::Expected<std::string> findNcu() {
  llvm::ErrorOr<std::string> Found = llvm::sys::findProgramByName("ncu");
  if (!Found)
    return makeError(
        "--kernels needs NVIDIA's Nsight Compute, and there is no ncu in PATH; add the CUDA "
        "toolkit's bin folder to PATH, or install conda-forge's nsight-compute");
  return *Found;
}

std::vector<std::string> ncuCommand(const std::string &Ncu, const std::string &Log) {
  std::vector<std::string> Names;
  derive([&](const llvm::Twine &Name) {
    Names.push_back(Name.str());
    return 1.0;
  });
  // Caches and clocks stay as the program has them, so that the figures are those of its run.
  return {Ncu,
          "--config-file=0",
          "--target-processes=all",
          "--forward-signals",
          "--cache-control=none",
          "--clock-control=none",
          "--kernel-name-base=mangled",
          "--print-kernel-base=mangled",
          "--kernel-id=::regex:^" + std::string(abi::KernelPrefix) + ":1",
          "--csv",
          "--page=raw",
          "--print-units=base",
          "--metrics=" + llvm::join(Names, ","),
          "--log-file=" + Log};
}

llvm::Expected<std::vector<CountedKernel>> readNcuLog(StringRef Text) {
  std::vector<CountedKernel> Kernels;
  llvm::SmallVector<StringRef> Heading;
  for (const StringRef Line : llvm::split(Text, '\n')) {
    if (!Line.starts_with("\"") || Line.rtrim().size() < 2)
      continue;
    const llvm::SmallVector<StringRef> Fields = fieldsOf(Line);
    if (Fields.front() == "ID") {
      Heading = Fields;
      continue;
    }
    llvm::StringMap<StringRef> Row;
    for (const auto [Name, Value] : llvm::zip(Heading, Fields))
      Row[Name] = Value;
    const CountersRecord Counted =
        derive([&](const llvm::Twine &Name) { return numberIn(Row.lookup(Name.str())); });
    if (Counted.Time != 0) // The line of units has none.
      Kernels.push_back({std::string(abi::originalKernel(Row.lookup("Kernel Name"))), Counted});
  }
  if (Kernels.empty())
    return whyEmpty(Text);
  return Kernels;
}

} // namespace ferry::report

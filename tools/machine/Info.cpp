/// \file
/// `ferry info`.
#include "tools/machine/Commands.h"
#include "tools/machine/Machine.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

namespace ferry {
namespace {

constexpr int JsonVersion = 1;
constexpr unsigned LabelWidth = 28;

/// One fact about a device, for both forms of the listing. What a plugin cannot tell is null.
struct Fact {
  const char *Label;
  const char *Key;
  llvm::json::Value Value;
  std::string Text;
};

Fact textFact(const char *Label, const char *Key, const std::string &Text) {
  if (Text.empty())
    return {Label, Key, nullptr, {}};
  return {Label, Key, llvm::json::fixUTF8(Text), Text};
}

Fact numberFact(const char *Label, const char *Key, uint64_t Number, const std::string &Text = {}) {
  if (Number == 0)
    return {Label, Key, nullptr, {}};
  return {Label, Key, Number, Text.empty() ? std::to_string(Number) : Text};
}

std::vector<Fact> factsOf(const DeviceOffer &Device) {
  const ferry_device_info &Info = Device.Info;
  const auto Uid = llvm::expectedToOptional(Device.Driver.identify(Device.Index));
  const uint64_t Cores = uint64_t{Info.Multiprocessors} * Info.CoresPerMultiprocessor;
  const std::string Memory =
      formatBytes(Info.MemoryBytes) + " (" + std::to_string(Info.MemoryBytes >> 20) + " MiB)";
  return {textFact("Name", "name", Info.Name),
          textFact("Plugin", "plugin", Device.Driver.name().str()),
          textFact("Kind", "kind", Info.Kind == FERRY_DEVICE_CPU ? "cpu" : "gpu"),
          textFact("Vendor", "vendor", Info.Vendor),
          textFact("Architecture", "architecture", Info.Architecture),
          numberFact("Multiprocessors", "multiprocessors", Info.Multiprocessors),
          numberFact("Cores per multiprocessor", "cores_per_multiprocessor",
                     Info.CoresPerMultiprocessor),
          numberFact("Cores", "cores", Cores),
          numberFact("Warp size", "warp_size", Info.WarpSize),
          numberFact("Largest block", "max_threads_per_block", Info.MaxThreadsPerTeam,
                     std::to_string(Info.MaxThreadsPerTeam) + " threads"),
          numberFact("Memory", "memory_bytes", Info.MemoryBytes, Memory),
          textFact("Driver version", "driver_version", Info.DriverVersion),
          textFact("UID", "uid", Uid.value_or("")),
          textFact("Compile with", "compile_flags", Info.CompileFlags)};
}

void printListing(const Machine &Here, llvm::raw_ostream &Out) {
  const auto Mark = [&](int64_t Number) {
    return Here.DefaultDevice == Number ? " (default)" : "";
  };
  for (const auto &[Number, Device] : llvm::enumerate(Here.Devices)) {
    Out << "Device " << Number << Mark(static_cast<int64_t>(Number)) << '\n';
    for (const Fact &Each : factsOf(Device))
      if (!Each.Text.empty())
        Out << "  " << llvm::left_justify(std::string(Each.Label) + ":", LabelWidth) << Each.Text
            << '\n';
    Out << '\n';
  }
  Out << "The host is number " << Here.Devices.size() << Mark(std::ssize(Here.Devices)) << ".\n";
  for (const Absence &Each : Here.Absences)
    Out << "No " << Each.Plugin << " device: " << Each.Why << '\n';
  for (const std::string &Problem : Here.Problems)
    Out << "Problem: " << Problem << '\n';
}

void printJson(const Machine &Here, llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attributeArray("devices", [&] {
      for (size_t Number = 0; Number < Here.Devices.size(); ++Number)
        Json.object([&] {
          Json.attribute("number", Number);
          for (const Fact &Each : factsOf(Here.Devices[Number]))
            Json.attribute(Each.Key, Each.Value);
        });
    });
    Json.attribute("default_device", Here.DefaultDevice);
    Json.attribute("host_device", Here.Devices.size());
    Json.attributeArray("plugins_without_devices", [&] {
      for (const Absence &Each : Here.Absences)
        Json.value(
            llvm::json::Object{{"plugin", Each.Plugin}, {"reason", llvm::json::fixUTF8(Each.Why)}});
    });
    Json.attributeArray("problems", [&] {
      for (const std::string &Problem : Here.Problems)
        Json.value(llvm::json::fixUTF8(Problem));
    });
  });
  Out << '\n';
}

} // namespace

llvm::Error runInfo(CommandArguments Arguments) {
  for (const llvm::StringRef Argument : Arguments)
    if (Argument != "--json")
      return unexpectedArgument("info", Argument);
  (Arguments.empty() ? printListing : printJson)(Machine::survey(), llvm::outs());
  return llvm::Error::success();
}

} // namespace ferry

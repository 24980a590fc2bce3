/// \file
/// OMPT's callbacks for devices and target constructs (OpenMP 5.2, 19.5.2). libomp finds the tool
/// and keeps its callbacks; Ferry calls them.
#include "libomptarget/trace/Stream.h"
#include "libomptarget/trace/views/OmptDevice.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include <algorithm>
#include <shared_mutex>
#include <vector>

extern "C" {
void ompt_libomp_connect(ompt_start_tool_result_t *Library);
int __tgt_get_num_devices();
}

namespace ferry::trace {
namespace {

constexpr const char *Documentation =
    "Ferry gives OMPT records of constructs, data operations and kernels, and no native ones. "
    "Times are nanoseconds on CLOCK_MONOTONIC.";

/// What the tool may keep with the thread's construct, and with its operation. Until it does, they
/// hold the events' ids.
constinit thread_local ompt_data_t TargetData{};
constinit thread_local ompt_id_t OperationId = 0;

void *pointerTo(uintptr_t Address) { return reinterpret_cast<void *>(Address); }

ompt_target_t targetKindOf(const Event &Construct) {
  constexpr ompt_target_t Kinds[][2] = {{ompt_target, ompt_target_nowait},
                                        {ompt_target_enter_data, ompt_target_enter_data_nowait},
                                        {ompt_target_exit_data, ompt_target_exit_data_nowait},
                                        {ompt_target_update, ompt_target_update_nowait}};
  return Kinds[static_cast<int>(Construct.What) - static_cast<int>(Kind::Region)]
              [Construct.IsNowait];
}

/// OpenMP 5.2 has no type for a fill. A copy between devices goes as LLVM reports it.
constexpr std::pair<Kind, ompt_target_data_op_t> DataOperations[] = {
    {Kind::Allocate, ompt_target_data_alloc},
    {Kind::Free, ompt_target_data_delete},
    {Kind::Upload, ompt_target_data_transfer_to_device},
    {Kind::Download, ompt_target_data_transfer_from_device},
    {Kind::DeviceCopy, ompt_target_data_transfer_from_device},
    {Kind::Associate, ompt_target_data_associate},
    {Kind::Disassociate, ompt_target_data_disassociate}};

std::optional<ompt_record_target_data_op_t> dataOperationOf(const Event &Work) {
  const auto *Found =
      std::ranges::find_if(DataOperations, [&](auto Each) { return Each.first == Work.What; });
  if (Found == std::end(DataOperations))
    return std::nullopt;
  ompt_record_target_data_op_t Op{.optype = Found->second,
                                  .src_addr = pointerTo(Work.HostAddress),
                                  .src_device_num =
                                      Work.Peer ? Work.Peer->Number : __tgt_get_num_devices(),
                                  .dest_addr = pointerTo(Work.DeviceAddress),
                                  .dest_device_num = Work.Device->Number,
                                  .bytes = Work.Bytes,
                                  .codeptr_ra = Work.CodeAddress};
  if (Work.What == Kind::Free || Work.What == Kind::Download) {
    std::swap(Op.src_addr, Op.dest_addr);
    std::swap(Op.src_device_num, Op.dest_device_num);
  }
  return Op;
}

unsigned mapFlagsOf(const Item &Each, Kind Construct) {
  unsigned Flags = (Each.IsTo ? ompt_target_map_flag_to : 0) |
                   (Each.IsFrom ? ompt_target_map_flag_from : 0) |
                   (Each.IsDeleted ? ompt_target_map_flag_delete : 0);
  if (!Flags)
    Flags = Construct == Kind::ExitData ? ompt_target_map_flag_release : ompt_target_map_flag_alloc;
  return Flags | (Each.IsImplicit ? ompt_target_map_flag_implicit : 0);
}

/// The tool's callback for an event, or null. A tool may change its callbacks at any time.
#define CALLBACK(Name) callback<ompt_callback_##Name##_t>(ompt_callback_##Name)

class Ompt final : public Sink {
public:
  explicit Ompt(ompt_function_lookup_t Lookup)
      : GetCallback(reinterpret_cast<ompt_get_callback_t>(Lookup("ompt_get_callback"))),
        GetTaskData(reinterpret_cast<DataGetter>(Lookup("ompt_get_task_data"))),
        GetTargetTaskData(reinterpret_cast<DataGetter>(Lookup("ompt_get_target_task_data"))) {}

  Needs needs() const override {
    const std::shared_lock Lock(DevicesMutex);
    const bool Traces =
        std::ranges::any_of(Devices, [](const auto &Each) { return Each.second.isStarted(); });
    return {.Records = Traces,
            .DeviceTimes = Traces,
            .Items = CALLBACK(target_map) || CALLBACK(target_map_emi)};
  }

  void begin(const Event &Work) override {
    if (isConstruct(Work.What))
      TargetData.value = Work.Id;
    else if (Work.What != Kind::Wait)
      OperationId = Work.Id;
    dispatch(ompt_scope_begin, Work);
  }

  void end(const Event &Work) override {
    if (Work.What == Kind::DeviceStart)
      return initialize(*Work.Device);
    OmptDevice *Device = find(Work.Device);
    if (!Device)
      return;
    if (Work.What == Kind::ImageLoad || Work.What == Kind::ImageUnload)
      return tellOfImage(Work);
    dispatch(ompt_scope_end, Work);
    if (std::optional<ompt_record_ompt_t> Record =
            Device->isStarted() ? recordOf(Work) : std::nullopt)
      Device->expect(Work, *Record);
  }

  void list(Listing What, const Event &Construct, std::span<const Item> Items) override {
    if (What != Listing::Mapped || Construct.What == Kind::Update)
      return;
    std::vector<void *> OnHost, OnDevice;
    std::vector<size_t> Bytes;
    std::vector<unsigned> Flags;
    for (const Item &Each : Items) {
      OnHost.push_back(pointerTo(Each.HostAddress));
      OnDevice.push_back(pointerTo(Each.DeviceAddress));
      Bytes.push_back(Each.Bytes);
      Flags.push_back(mapFlagsOf(Each, Construct.What));
    }
    auto Call = [&](auto Callback, auto Target) {
      Callback(Target, Items.size(), OnHost.data(), OnDevice.data(), Bytes.data(), Flags.data(),
               Construct.CodeAddress);
    };
    if (auto Emi = CALLBACK(target_map_emi))
      Call(Emi, &TargetData);
    else if (auto Plain = CALLBACK(target_map))
      Call(Plain, Construct.Id);
  }

  void record(const Event &Done) override {
    if (OmptDevice *Device = find(Done.Device))
      Device->complete(Done);
  }

  /// Also when the tool ends first, by ompt_finalize_tool.
  void finish(Ending) override {
    if (IsFinishing.exchange(true))
      return;
    std::vector<OmptDevice *> All;
    {
      const std::shared_lock Lock(DevicesMutex);
      for (auto &[Number, Device] : Devices)
        All.push_back(&Device);
    }
    for (OmptDevice *Device : All) {
      Device->flush();
      if (auto Finalize = CALLBACK(device_finalize))
        Finalize(Device->facts().Number);
      Device->stop();
    }
  }

private:
  using DataGetter = ompt_data_t *(*)();

  template <typename Function> Function callback(ompt_callbacks_t Which) const {
    ompt_callback_t Found = nullptr;
    return GetCallback(Which, &Found) ? reinterpret_cast<Function>(Found) : nullptr;
  }

  OmptDevice *find(const DeviceFacts *Facts) {
    const std::shared_lock Lock(DevicesMutex);
    const auto Found = Facts ? Devices.find(Facts->Number) : Devices.end();
    return Found == Devices.end() ? nullptr : &Found->second;
  }

  void initialize(const DeviceFacts &Facts) {
    std::unique_lock Lock(DevicesMutex);
    OmptDevice &Added = Devices.try_emplace(Facts.Number, Facts).first->second;
    Lock.unlock();
    if (auto Initialize = CALLBACK(device_initialize))
      Initialize(Facts.Number, Facts.Info.Name, &Added, OmptDevice::lookup, Documentation);
  }

  /// An image's address is its module id. It is in no file that Ferry knows of.
  void tellOfImage(const Event &Work) const {
    void *const Unknown = pointerTo(UINTPTR_MAX);
    if (auto Load = CALLBACK(device_load); Load && Work.What == Kind::ImageLoad)
      Load(Work.Device->Number, nullptr, -1, Unknown, Work.Bytes, pointerTo(Work.HostAddress),
           Unknown, Work.HostAddress);
    if (auto Unload = CALLBACK(device_unload); Unload && Work.What == Kind::ImageUnload)
      Unload(Work.Device->Number, Work.HostAddress);
  }

  /// Only a construct with `nowait` has a target task that tools have seen.
  ompt_data_t *targetTaskOf(const Event &Work) const {
    return Work.IsNowait ? GetTargetTaskData() : nullptr;
  }

  void dispatch(ompt_scope_endpoint_t Endpoint, const Event &Work) const {
    if (isConstruct(Work.What))
      dispatchConstruct(Endpoint, Work);
    else if (Work.What == Kind::Launch)
      dispatchLaunch(Endpoint, Work);
    else if (std::optional<ompt_record_target_data_op_t> Op = dataOperationOf(Work))
      dispatchData(Endpoint, Work, *Op);
  }

  void dispatchConstruct(ompt_scope_endpoint_t Endpoint, const Event &Work) const {
    if (auto Emi = CALLBACK(target_emi))
      Emi(targetKindOf(Work), Endpoint, Work.Device->Number, GetTaskData(), targetTaskOf(Work),
          &TargetData, Work.CodeAddress);
    else if (auto Plain = CALLBACK(target))
      Plain(targetKindOf(Work), Endpoint, Work.Device->Number, GetTaskData(), Work.Id,
            Work.CodeAddress);
  }

  void dispatchLaunch(ompt_scope_endpoint_t Endpoint, const Event &Work) const {
    if (auto Emi = CALLBACK(target_submit_emi))
      Emi(Endpoint, &TargetData, &OperationId, Work.Launch.RequestedTeams);
    else if (auto Plain = CALLBACK(target_submit); Plain && Endpoint == ompt_scope_begin)
      Plain(Work.ConstructId, Work.Id, Work.Launch.RequestedTeams);
  }

  /// The plain callback comes once: for an allocation, when its address is known.
  void dispatchData(ompt_scope_endpoint_t Endpoint, const Event &Work,
                    const ompt_record_target_data_op_t &Op) const {
    const auto PlainEndpoint = Work.What == Kind::Allocate ? ompt_scope_end : ompt_scope_begin;
    if (!Work.ConstructId && Endpoint == ompt_scope_begin)
      TargetData = {};
    if (auto Emi = CALLBACK(target_data_op_emi))
      Emi(Endpoint, targetTaskOf(Work), &TargetData, &OperationId, Op.optype, Op.src_addr,
          Op.src_device_num, Op.dest_addr, Op.dest_device_num, Op.bytes, Op.codeptr_ra);
    else if (auto Plain = CALLBACK(target_data_op); Plain && Endpoint == PlainEndpoint)
      Plain(Work.ConstructId, Work.Id, Op.optype, Op.src_addr, Op.src_device_num, Op.dest_addr,
            Op.dest_device_num, Op.bytes, Op.codeptr_ra);
  }

  /// With the ids that the tool has seen or set, and no times yet.
  std::optional<ompt_record_ompt_t> recordOf(const Event &Work) const {
    auto RecordOf = [&](ompt_callbacks_t Type, decltype(ompt_record_ompt_t::record) Body) {
      return ompt_record_ompt_t{Type, ompt_time_none, Work.Thread, TargetData.value, Body};
    };
    if (isConstruct(Work.What)) {
      const ompt_data_t *Task = GetTaskData();
      return RecordOf(
          ompt_callback_target,
          {.target = {targetKindOf(Work), ompt_scope_begin, Work.Device->Number,
                      Task ? Task->value : ompt_id_none, TargetData.value, Work.CodeAddress}});
    }
    if (Work.What == Kind::Launch)
      return RecordOf(ompt_callback_target_submit,
                      {.target_kernel = {OperationId, Work.Launch.RequestedTeams,
                                         static_cast<unsigned>(product(Work.Launch.Teams))}});
    std::optional<ompt_record_target_data_op_t> Op = dataOperationOf(Work);
    if (!Op)
      return std::nullopt;
    Op->host_op_id = OperationId;
    return RecordOf(ompt_callback_target_data_op, {.target_data_op = *Op});
  }

  const ompt_get_callback_t GetCallback;
  const DataGetter GetTaskData;
  const DataGetter GetTargetTaskData;
  std::atomic<bool> IsFinishing = false;
  mutable std::shared_mutex DevicesMutex;
  std::map<int32_t, OmptDevice> Devices; ///< Those that have started, by number.
};

#undef CALLBACK

constinit Ompt *Connected = nullptr;

} // namespace

void connectOmptTool() {
  // libomp calls these only if there is a tool.
  static ompt_start_tool_result_t Library{
      .initialize =
          [](ompt_function_lookup_t Lookup, int, ompt_data_t *) {
            Connected = new Ompt(Lookup);
            addSink(std::unique_ptr<Sink>(Connected));
            return 1;
          },
      .finalize =
          [](ompt_data_t *) {
            if (isOn())
              Connected->finish(Ending::Exit);
          }};
  ompt_libomp_connect(&Library);
}

} // namespace ferry::trace

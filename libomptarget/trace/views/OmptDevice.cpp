#include "libomptarget/trace/views/OmptDevice.h"

#include "libomptarget/trace/Stream.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cstring>
#include <utility>

extern "C" double omp_get_wtime();

namespace ferry::trace {
namespace {

constexpr size_t RecordBytes = sizeof(ompt_record_ompt_t);

/// The types of record that there are, each with its other name.
constexpr std::pair<ompt_callbacks_t, ompt_callbacks_t> PlainAndEmi[] = {
    {ompt_callback_target, ompt_callback_target_emi},
    {ompt_callback_target_data_op, ompt_callback_target_data_op_emi},
    {ompt_callback_target_submit, ompt_callback_target_submit_emi}};

/// A buffer callback runs under a device's lock, and so may not take the stream's.
constinit thread_local bool IsInCallback = false;

constexpr uint64_t bitOf(unsigned Type) { return uint64_t{1} << Type; }

/// The name under which the tool has asked for records of a plain type, if it has.
std::optional<ompt_callbacks_t> selectedName(uint64_t Selected, ompt_callbacks_t Type) {
  for (auto [Plain, Emi] : PlainAndEmi)
    if (Type == Plain && Selected & (bitOf(Plain) | bitOf(Emi)))
      return Selected & bitOf(Plain) ? Plain : Emi;
  return std::nullopt;
}

OmptDevice &self(ompt_device_t *Device) { return *static_cast<OmptDevice *>(Device); }

/// A cursor is an offset in its buffer.
ompt_record_ompt_t *recordAt(ompt_buffer_t *Buffer, ompt_buffer_cursor_t Cursor) {
  return Buffer ? reinterpret_cast<ompt_record_ompt_t *>(static_cast<char *>(Buffer) + Cursor)
                : nullptr;
}

int advance(ompt_device_t *, ompt_buffer_t *, size_t Size, ompt_buffer_cursor_t Current,
            ompt_buffer_cursor_t *Next) {
  *Next = Current + RecordBytes;
  return *Next + RecordBytes <= Size;
}

double translateTime(ompt_device_t *, ompt_device_time_t Time) {
  static const double Offset = omp_get_wtime() - 1e-9 * now();
  return Offset + 1e-9 * Time;
}

/// Has the compiler check the function against the type that the standard gives it.
template <typename Standard> ompt_interface_fn_t entry(std::type_identity_t<Standard> Function) {
  return reinterpret_cast<ompt_interface_fn_t>(Function);
}

} // namespace

ompt_interface_fn_t OmptDevice::lookup(const char *Name) {
  const std::pair<llvm::StringRef, ompt_interface_fn_t> Entries[] = {
      {"ompt_get_device_num_procs", entry<ompt_get_device_num_procs_t>([](auto *Device) -> int {
         const ferry_device_info &Info = self(Device).Facts.Info;
         return Info.Multiprocessors * std::max(Info.CoresPerMultiprocessor, 1U);
       })},
      {"ompt_get_device_time", entry<ompt_get_device_time_t>([](auto *) { return now(); })},
      {"ompt_translate_time", entry<ompt_translate_time_t>(translateTime)},
      {"ompt_set_trace_ompt",
       entry<ompt_set_trace_ompt_t>([](auto *Device, unsigned Enable, unsigned Type) {
         return self(Device).select(Enable, Type);
       })},
      {"ompt_set_trace_native",
       entry<ompt_set_trace_native_t>([](auto...) { return ompt_set_never; })},
      {"ompt_start_trace",
       entry<ompt_start_trace_t>([](auto *Device, auto Request, auto Complete) -> int {
         return self(Device).start(Request, Complete);
       })},
      {"ompt_pause_trace", entry<ompt_pause_trace_t>([](auto *Device, int Begin) -> int {
         return self(Device).pause(Begin);
       })},
      {"ompt_flush_trace", entry<ompt_flush_trace_t>([](auto *Device) {
         self(Device).flush();
         return 1;
       })},
      {"ompt_stop_trace",
       entry<ompt_stop_trace_t>([](auto *Device) -> int { return self(Device).stop(); })},
      {"ompt_advance_buffer_cursor", entry<ompt_advance_buffer_cursor_t>(advance)},
      {"ompt_get_record_type", entry<ompt_get_record_type_t>([](auto *Buffer, auto) {
         return Buffer ? ompt_record_ompt : ompt_record_invalid;
       })},
      {"ompt_get_record_ompt", entry<ompt_get_record_ompt_t>(recordAt)}};
  for (const auto &[Known, Function] : Entries)
    if (Known == Name)
      return Function;
  return nullptr;
}

ompt_set_result_t OmptDevice::select(bool Enable, unsigned Type) {
  uint64_t Bits = 0;
  for (auto [Plain, Emi] : PlainAndEmi)
    if (Type == 0 || Type == Plain || Type == Emi)
      Bits |= Enable ? bitOf(Type ? Type : unsigned{Plain}) : bitOf(Plain) | bitOf(Emi);
  if (Enable)
    Selected |= Bits;
  else
    Selected &= ~Bits;
  return Bits ? ompt_set_always : ompt_set_never;
}

bool OmptDevice::start(ompt_callback_buffer_request_t NewRequest,
                       ompt_callback_buffer_complete_t NewComplete) {
  if (!NewRequest || !NewComplete)
    return false;
  {
    const std::scoped_lock Lock(Mutex);
    handOver();
    Request = NewRequest;
    Complete = NewComplete;
    IsPaused = false;
    IsStarted = true;
  }
  reviewNeeds();
  return true;
}

bool OmptDevice::pause(bool Begin) {
  IsPaused = Begin;
  return IsStarted;
}

void OmptDevice::flush() {
  if (IsInCallback)
    return;
  trace::flush();
  const std::scoped_lock Lock(Mutex);
  handOver();
}

bool OmptDevice::stop() {
  flush();
  {
    const std::scoped_lock Lock(Mutex);
    if (!IsStarted.exchange(false))
      return false;
    Expected.clear();
    handOver();
  }
  reviewNeeds();
  return true;
}

void OmptDevice::expect(const Event &Ended, const ompt_record_ompt_t &Record) {
  if (!IsStarted || IsPaused || !selectedName(Selected, Record.type))
    return;
  const std::scoped_lock Lock(Mutex);
  Expected.emplace(Ended.Id, Record);
}

void OmptDevice::complete(const Event &Done) {
  const std::scoped_lock Lock(Mutex);
  const auto Found = Expected.extract(Done.Id);
  if (!Found)
    return;
  ompt_record_ompt_t &Record = Found.mapped();
  const ompt_callbacks_t Plain = Record.type;
  Record.type = selectedName(Selected, Plain).value_or(Plain);
  const Interval Time = Done.OnDevice.End ? Done.OnDevice : Done.OnHost;
  Record.time = Time.Begin;
  if (Plain == ompt_callback_target_data_op) {
    Record.record.target_data_op.end_time = Time.End;
  } else if (Plain == ompt_callback_target_submit) {
    Record.record.target_kernel.end_time = Time.End;
  } else {
    append(Record);
    Record.record.target.endpoint = ompt_scope_end;
    Record.time = Time.End;
  }
  append(Record);
}

void OmptDevice::append(const ompt_record_ompt_t &Record) {
  if (!IsStarted)
    return;
  if (!Buffer) {
    const llvm::SaveAndRestore Calling(IsInCallback, true);
    Capacity = 0;
    Request(Facts.Number, &Buffer, &Capacity);
  }
  // A tool that gives no room loses the record, and is asked again for the next.
  if (Buffer && Capacity >= RecordBytes)
    std::memcpy(recordAt(Buffer, std::exchange(Filled, Filled + RecordBytes)), &Record,
                RecordBytes);
  if (Filled + RecordBytes > Capacity)
    handOver();
}

void OmptDevice::handOver() {
  const llvm::SaveAndRestore Calling(IsInCallback, true);
  if (ompt_buffer_t *Full = std::exchange(Buffer, nullptr))
    Complete(Facts.Number, Full, std::exchange(Filled, 0), /*begin=*/0, /*buffer_owned=*/1);
}

} // namespace ferry::trace

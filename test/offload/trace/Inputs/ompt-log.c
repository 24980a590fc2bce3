// An OMPT tool that prints each callback and record as a line of `key=value` words.
// LOG_EMI chooses the EMI callbacks, which number their constructs and operations from 1000.
// LOG_PAUSE pauses the trace during each `target update`.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

#define LOG(Format, ...) fprintf(stderr, "ompt " Format "\n", __VA_ARGS__)
#define LOOK_UP(Name) ((Name##_t)Lookup(#Name))

static ompt_device_t *Device;
static ompt_function_lookup_t Lookup;
static uint64_t LastId = 1000;

static uint64_t newId(void) { return __atomic_add_fetch(&LastId, 1, __ATOMIC_RELAXED); }

static void logOp(const char *What, int End, ompt_id_t Target, ompt_record_target_data_op_t Op) {
  LOG("%s end=%d target=%lu op=%lu type=%d from=%d to=%d source=%lu destination=%lu bytes=%zu "
      "code=%d",
      What, End, Target, Op.host_op_id, Op.optype, Op.src_device_num, Op.dest_device_num,
      (uintptr_t)Op.src_addr, (uintptr_t)Op.dest_addr, Op.bytes, Op.codeptr_ra != NULL);
}

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint, int Number,
                     ompt_data_t *Task, ompt_id_t Target, const void *Code) {
  LOG("target end=%d target=%lu kind=%d device=%d task=%d code=%d", Endpoint == ompt_scope_end,
      Target, Kind, Number, Task != NULL, Code != NULL);
  if (Kind == ompt_target_update && getenv("LOG_PAUSE"))
    LOOK_UP(ompt_pause_trace)(Device, Endpoint == ompt_scope_begin);
}

static void onTargetEmi(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint, int Number,
                        ompt_data_t *Task, ompt_data_t *TargetTask, ompt_data_t *Target,
                        const void *Code) {
  if (Endpoint == ompt_scope_begin)
    Target->value = newId();
  onTarget(Kind, Endpoint, Number, Task, Target->value, Code);
}

static void onData(ompt_id_t Target, ompt_id_t Id, ompt_target_data_op_t Type, void *Source,
                   int From, void *Destination, int To, size_t Bytes, const void *Code) {
  logOp("data", 1, Target,
        (ompt_record_target_data_op_t){Id, Type, Source, From, Destination, To, Bytes, 0, Code});
}

static void onDataEmi(ompt_scope_endpoint_t Endpoint, ompt_data_t *TargetTask, ompt_data_t *Target,
                      ompt_id_t *Id, ompt_target_data_op_t Type, void *Source, int From,
                      void *Destination, int To, size_t Bytes, const void *Code) {
  if (Endpoint == ompt_scope_begin)
    *Id = newId();
  logOp("data", Endpoint == ompt_scope_end, Target->value,
        (ompt_record_target_data_op_t){*Id, Type, Source, From, Destination, To, Bytes, 0, Code});
}

static void onSubmit(ompt_id_t Target, ompt_id_t Id, unsigned Teams) {
  LOG("submit end=1 target=%lu op=%lu teams=%u", Target, Id, Teams);
}

static void onSubmitEmi(ompt_scope_endpoint_t Endpoint, ompt_data_t *Target, ompt_id_t *Id,
                        unsigned Teams) {
  if (Endpoint == ompt_scope_begin)
    *Id = newId();
  LOG("submit end=%d target=%lu op=%lu teams=%u", Endpoint == ompt_scope_end, Target->value, *Id,
      Teams);
}

static void onMap(ompt_id_t Target, unsigned Count, void **OnHost, void **OnDevice, size_t *Bytes,
                  unsigned *Flags, const void *Code) {
  for (unsigned Index = 0; Index < Count; ++Index)
    LOG("map target=%lu host=%lu device=%lu bytes=%zu flags=%u", Target, (uintptr_t)OnHost[Index],
        (uintptr_t)OnDevice[Index], Bytes[Index], Flags[Index]);
}

static void onMapEmi(ompt_data_t *Target, unsigned Count, void **OnHost, void **OnDevice,
                     size_t *Bytes, unsigned *Flags, const void *Code) {
  onMap(Target->value, Count, OnHost, OnDevice, Bytes, Flags, Code);
}

static void logRecord(const ompt_record_ompt_t *Record) {
  if (Record->type == ompt_callback_target) {
    LOG("target-record end=%d target=%lu kind=%d", Record->record.target.endpoint == ompt_scope_end,
        Record->target_id, Record->record.target.kind);
  } else if (Record->type == ompt_callback_target_data_op) {
    logOp("data-record", 1, Record->target_id, Record->record.target_data_op);
  } else {
    const ompt_record_target_kernel_t *Kernel = &Record->record.target_kernel;
    LOG("submit-record end=1 target=%lu op=%lu teams=%u length=%ld", Record->target_id,
        Kernel->host_op_id, Kernel->requested_num_teams, Kernel->end_time - Record->time);
  }
}

// Room for three records and a half, so that buffers fill up.
static void onRequest(int Number, ompt_buffer_t **Buffer, size_t *Bytes) {
  *Bytes = 7 * sizeof(ompt_record_ompt_t) / 2;
  *Buffer = malloc(*Bytes);
  LOG("request device=%d", Number);
}

static void onComplete(int Number, ompt_buffer_t *Buffer, size_t Bytes, ompt_buffer_cursor_t Cursor,
                       int IsOwned) {
  for (int More = Bytes > 0;
       More && LOOK_UP(ompt_get_record_type)(Buffer, Cursor) == ompt_record_ompt;
       More = LOOK_UP(ompt_advance_buffer_cursor)(Device, Buffer, Bytes, Cursor, &Cursor))
    logRecord(LOOK_UP(ompt_get_record_ompt)(Buffer, Cursor));
  LOG("complete device=%d owned=%d", Number, IsOwned);
  free(Buffer);
  LOOK_UP(ompt_flush_trace)(Device); // Must not deadlock.
}

static void onInitialize(int Number, const char *Type, ompt_device_t *Handle,
                         ompt_function_lookup_t Given, const char *Documentation) {
  Device = Handle;
  Lookup = Given;
  int Selected = LOOK_UP(ompt_set_trace_ompt)(Device, 1, 0);
  LOG("initialize device=%d selected=%d started=%d", Number, Selected,
      LOOK_UP(ompt_start_trace)(Device, onRequest, onComplete));
}

static void onLoad(int Number, const char *File, int64_t Offset, void *InFile, size_t Bytes,
                   void *OnHost, void *OnDevice, uint64_t Module) {
  LOG("load device=%d bytes=%zu", Number, Bytes);
}

static void onFinalize(int Number) { LOG("finalize device=%d", Number); }

static int initialize(ompt_function_lookup_t Find, int Host, ompt_data_t *Data) {
  const ompt_set_callback_t Set = (ompt_set_callback_t)Find("ompt_set_callback");
#define SET(Name, Function) Set(ompt_callback_##Name, (ompt_callback_t)(Function))
  SET(device_initialize, onInitialize), SET(device_load, onLoad), SET(device_finalize, onFinalize);
  if (getenv("LOG_EMI")) {
    SET(target_emi, onTargetEmi), SET(target_data_op_emi, onDataEmi);
    SET(target_submit_emi, onSubmitEmi), SET(target_map_emi, onMapEmi);
  } else {
    SET(target, onTarget), SET(target_data_op, onData);
    SET(target_submit, onSubmit), SET(target_map, onMap);
  }
  LOG("start host=%d", Host);
  return 1;
}

static void finalize(ompt_data_t *Data) { LOG("stop now=%d", 1); }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Tool = {.initialize = initialize, .finalize = finalize};
  return &Tool;
}

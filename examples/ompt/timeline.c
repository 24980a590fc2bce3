// An OMPT tool that prints each kernel and data operation of a program, with the device's times.
//
//   ferry-cc -O2 -shared -fPIC timeline.c -o libtimeline.so
//   OMP_TOOL_LIBRARIES=./libtimeline.so ./app
//
// It asks each device for a trace when the device starts, and reads the buffers that come back.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

enum { MaxDevices = 64, BufferBytes = 256 * sizeof(ompt_record_ompt_t) };

// Each device has entry points of its own.
static struct Device {
  ompt_device_t *Handle;
  ompt_device_time_t Started;
  ompt_get_record_ompt_t GetRecord;
  ompt_advance_buffer_cursor_t Advance;
  ompt_translate_time_t TranslateTime;
  ompt_stop_trace_t StopTrace;
} Devices[MaxDevices];

static const char *nameOf(ompt_target_data_op_t Type) {
  switch (Type) {
  case ompt_target_data_alloc:
    return "alloc";
  case ompt_target_data_transfer_to_device:
    return "to-device";
  case ompt_target_data_transfer_from_device:
    return "from-device";
  case ompt_target_data_delete:
    return "delete";
  default:
    return "other";
  }
}

static void printSpan(int Number, ompt_device_time_t Begin, ompt_device_time_t End,
                      const char *What, size_t Amount, const char *Unit) {
  const struct Device *Own = &Devices[Number];
  double Origin = Own->TranslateTime(Own->Handle, Own->Started);
  double From = Own->TranslateTime(Own->Handle, Begin), To = Own->TranslateTime(Own->Handle, End);
  fprintf(stderr, "timeline: device %d at %12.2f us for %10.2f us: %s %zu %s\n", Number,
          1e6 * (From - Origin), 1e6 * (To - From), What, Amount, Unit);
}

static void printRecord(int Number, const ompt_record_ompt_t *Record) {
  if (Record->type == ompt_callback_target_submit) {
    const ompt_record_target_kernel_t *Kernel = &Record->record.target_kernel;
    printSpan(Number, Record->time, Kernel->end_time, "kernel", Kernel->granted_num_teams, "teams");
  } else if (Record->type == ompt_callback_target_data_op) {
    const ompt_record_target_data_op_t *Op = &Record->record.target_data_op;
    printSpan(Number, Record->time, Op->end_time, nameOf(Op->optype), Op->bytes, "bytes");
  }
}

static void onBufferRequest(int Number, ompt_buffer_t **Buffer, size_t *Bytes) {
  (void)Number;
  *Buffer = malloc(BufferBytes);
  *Bytes = *Buffer ? BufferBytes : 0;
}

static void onBufferComplete(int Number, ompt_buffer_t *Buffer, size_t Bytes,
                             ompt_buffer_cursor_t Cursor, int IsOwned) {
  const struct Device *Own = &Devices[Number];
  for (int More = Bytes > 0; More; More = Own->Advance(Own->Handle, Buffer, Bytes, Cursor, &Cursor))
    printRecord(Number, Own->GetRecord(Buffer, Cursor));
  if (IsOwned)
    free(Buffer);
}

#define LOOK_UP(Name) ((Name##_t)Lookup(#Name))

static void onDeviceInitialize(int Number, const char *Type, ompt_device_t *Handle,
                               ompt_function_lookup_t Lookup, const char *Documentation) {
  (void)Documentation;
  if (!Lookup || Number >= MaxDevices) {
    fprintf(stderr, "timeline: device %d (%s) is not traced\n", Number, Type);
    return;
  }
  Devices[Number] = (struct Device){.Handle = Handle,
                                    .Started = LOOK_UP(ompt_get_device_time)(Handle),
                                    .GetRecord = LOOK_UP(ompt_get_record_ompt),
                                    .Advance = LOOK_UP(ompt_advance_buffer_cursor),
                                    .TranslateTime = LOOK_UP(ompt_translate_time),
                                    .StopTrace = LOOK_UP(ompt_stop_trace)};
  LOOK_UP(ompt_set_trace_ompt)(Handle, 1, ompt_callback_target_submit);
  LOOK_UP(ompt_set_trace_ompt)(Handle, 1, ompt_callback_target_data_op);
  LOOK_UP(ompt_start_trace)(Handle, onBufferRequest, onBufferComplete);
  fprintf(stderr, "timeline: device %d is %s\n", Number, Type);
}

// Stopping a trace hands over its last buffer.
static void onDeviceFinalize(int Number) {
  if (Number < MaxDevices && Devices[Number].Handle)
    Devices[Number].StopTrace(Devices[Number].Handle);
}

static int initialize(ompt_function_lookup_t Lookup, int HostNumber, ompt_data_t *ToolData) {
  (void)HostNumber, (void)ToolData;
  LOOK_UP(ompt_set_callback)(ompt_callback_device_initialize, (ompt_callback_t)onDeviceInitialize);
  LOOK_UP(ompt_set_callback)(ompt_callback_device_finalize, (ompt_callback_t)onDeviceFinalize);
  return 1;
}

static void finalize(ompt_data_t *ToolData) { (void)ToolData; }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  (void)Version, (void)Runtime;
  static ompt_start_tool_result_t Tool = {.initialize = initialize, .finalize = finalize};
  return &Tool;
}

/// \file
/// The `interop` construct and its queries. An omp_interop_t points to a ForeignQueue.
///
/// The construct's task runs at once, as OpenMP allows even with `nowait`. So what it depends on is
/// done before the program queues anything, and what was queued is done before a later task exists.
#include "libomptarget/deferred/Tasks.h"
#include "libomptarget/device/ForeignQueue.h"
#include "libomptarget/process/Process.h"

#include <variant>

using namespace ferry;

namespace {

/// omp_interop_rc_t.
enum ReturnCode : int {
  NoValue = 1,
  Success = 0,
  Empty = -1,
  OutOfRange = -2,
  IsInteger = -3,
  IsPointer = -4,
  IsString = -5,
  OtherError = -6
};

struct Property {
  const char *Name;
  const char *Type;
  std::variant<std::monostate, intptr_t, void *, const char *> Value;

  /// The answer to a query for a type that the value does not have.
  ReturnCode mismatch() const {
    constexpr std::array Codes = {NoValue, IsInteger, IsPointer, IsString};
    return Codes[Value.index()];
  }
};

/// Id is an omp_interop_property_t; these count down from -1.
std::optional<Property> findProperty(const ForeignQueue *Object, int Id) {
  if (!Object)
    return std::nullopt;
  const ferry_native_handles &Native = Object->native();
  const std::array All = {
      Property{"fr_id", "omp_interop_fr_t", Native.RuntimeId},
      Property{"fr_name", "const char *", Native.RuntimeName},
      Property{"vendor", "int", Native.VendorId},
      Property{"vendor_name", "const char *", Native.VendorName},
      Property{"device_num", "int", Object->device().number()},
      Native.Platform ? Property{"platform", Native.PlatformType, Native.Platform}
                      : Property{"platform", nullptr, {}},
      Native.DeviceHandle ? Property{"device", Native.DeviceType, Native.DeviceHandle}
                          : Property{"device", "int", Native.Device},
      Property{"device_context", Native.ContextType, Native.Context},
      Property{"targetsync", Native.QueueType, Native.Queue}};
  if (Id >= 0 || Id < -std::ssize(All))
    return std::nullopt;
  return All[-Id - 1];
}

template <typename Type> Type query(const ForeignQueue *Object, int Id, int *Code) {
  const std::optional<Property> Found = findProperty(Object, Id);
  const Type *Value = Found ? std::get_if<Type>(&Found->Value) : nullptr;
  if (Code && Found)
    *Code = Value ? Success : Found->mismatch();
  else if (Code)
    *Code = Object ? OutOfRange : Empty;
  return Value ? *Value : Type{};
}

void awaitDependences(const clang::Location *Where, int32_t Thread, int32_t Count,
                      Dependence *Needs) {
  if (Count > 0)
    __kmpc_omp_wait_deps(Where, Thread, Count, Needs, 0, nullptr);
}

} // namespace

// Clang reports `init(target, targetsync)` as `target` alone, so every object gets a queue.
FERRY_EXPORT void __tgt_interop_init(const clang::Location *Where, int32_t Thread,
                                     ForeignQueue **Object, int32_t /*Kind*/, int32_t Device,
                                     int32_t Count, Dependence *Needs, int32_t /*Nowait*/) {
  awaitDependences(Where, Thread, Count, Needs);
  std::unique_ptr<ForeignQueue> Created;
  if (OffloadDevice *Target = deviceForConstruct(Where, Device))
    if (llvm::Error Err = ForeignQueue::create(Target->hardware()).moveInto(Created))
      fail(Where, "cannot initialise an interop object", std::move(Err));
  *Object = Created.release();
}

FERRY_EXPORT void __tgt_interop_use(const clang::Location *Where, int32_t Thread,
                                    ForeignQueue **Object, int32_t /*Device*/, int32_t Count,
                                    Dependence *Needs, int32_t /*Nowait*/) {
  awaitDependences(Where, Thread, Count, Needs);
  if (!*Object)
    return;
  if (llvm::Error Err = (*Object)->wait())
    fail(Where,
         "work on an interop stream failed on device " + llvm::Twine((*Object)->device().number()),
         std::move(Err));
}

FERRY_EXPORT void __tgt_interop_destroy(const clang::Location *Where, int32_t Thread,
                                        ForeignQueue **Object, int32_t Device, int32_t Count,
                                        Dependence *Needs, int32_t Nowait) {
  __tgt_interop_use(Where, Thread, Object, Device, Count, Needs, Nowait);
  delete std::exchange(*Object, nullptr);
}

// Ferry adds no property to those that OpenMP defines.
FERRY_EXPORT int omp_get_num_interop_properties(const ForeignQueue * /*Object*/) { return 0; }

FERRY_EXPORT intptr_t omp_get_interop_int(const ForeignQueue *Object, int Id, int *Code) {
  return query<intptr_t>(Object, Id, Code);
}

FERRY_EXPORT void *omp_get_interop_ptr(const ForeignQueue *Object, int Id, int *Code) {
  return query<void *>(Object, Id, Code);
}

FERRY_EXPORT const char *omp_get_interop_str(const ForeignQueue *Object, int Id, int *Code) {
  return query<const char *>(Object, Id, Code);
}

FERRY_EXPORT const char *omp_get_interop_name(const ForeignQueue *Object, int Id) {
  const std::optional<Property> Found = findProperty(Object, Id);
  return Found ? Found->Name : nullptr;
}

FERRY_EXPORT const char *omp_get_interop_type_desc(const ForeignQueue *Object, int Id) {
  const std::optional<Property> Found = findProperty(Object, Id);
  return Found ? Found->Type : nullptr;
}

FERRY_EXPORT const char *omp_get_interop_rc_desc(const ForeignQueue * /*Object*/, int Code) {
  switch (Code) {
  case NoValue:
    return "the property has no value for this runtime";
  case Success:
    return "success";
  case Empty:
    return "the object is omp_interop_none";
  case OutOfRange:
    return "there is no such property";
  case IsInteger:
    return "the property is an integer; use omp_get_interop_int";
  case IsPointer:
    return "the property is a pointer; use omp_get_interop_ptr";
  case IsString:
    return "the property is a string; use omp_get_interop_str";
  case OtherError:
    return "the query failed";
  default:
    return nullptr;
  }
}

// The name that libomp forwards to, where it comes first in the link order.
FERRY_EXPORT decltype(omp_get_interop_rc_desc) omp_get_interop_rec_desc
    __attribute__((alias("omp_get_interop_rc_desc")));

#include "libomptarget/trace/Catalogue.h"

#include "libomptarget/trace/Lane.h"

#include <atomic>
#include <set>
#include <tuple>

namespace ferry::trace {
namespace {

auto identity(const Site &Value) {
  return std::tie(Value.File, Value.Function, Value.Line, Value.Construct);
}
auto identity(const Label &Value) { return std::tie(Value.Text); }
auto identity(const KernelFacts &Value) {
  return std::tie(Value.Name, Value.Registers, Value.LocalBytes, Value.SharedBytes);
}

struct ByIdentity {
  template <typename T> bool operator()(const T &Left, const T &Right) const {
    return identity(Left) < identity(Right);
  }
};

constinit std::mutex CatalogueMutex;
constinit std::atomic<uint64_t> Generation = 0;

} // namespace

template <typename T> const T *intern(T Value) {
  static auto &Known = *new std::set<T, ByIdentity>;
  const std::scoped_lock Lock(CatalogueMutex);
  Value.Id = Known.size();
  return &*Known.insert(std::move(Value)).first;
}
template const Site *intern(Site);
template const Label *intern(Label);
template const KernelFacts *intern(KernelFacts);

uintptr_t recall(const void *Key, uint64_t Variant, llvm::function_ref<uintptr_t()> Find) {
  Lane::Answers &Memory = Lane::mine().answers();
  if (uint64_t Current = Generation.load(std::memory_order_acquire); Memory.Generation != Current)
    Memory = {Current};
  if (auto Known = Memory.ByQuestion.find({Key, Variant}); Known != Memory.ByQuestion.end())
    return Known->second;
  const uintptr_t Answer = Find();
  return Memory.ByQuestion[{Key, Variant}] = Answer;
}

void forgetKeys() { ++Generation; }

} // namespace ferry::trace

#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

struct Signature {
  StringRef Name; ///< One that ends in '_' stands for each width of a loop's counter.
  Role Does;
  /// A letter for each leading operand: 'n' a constant number, 'f' a function, '.' anything.
  StringRef Operands;
};

constexpr Signature Signatures[] = {
    {"__kmpc_target_init", Role::KernelEntry, "."},
    {"__kmpc_target_deinit", Role::KernelExit, ""},
    {"__kmpc_parallel_51", Role::Fork, ".....f..."},
    {"__kmpc_parallel_60", Role::Fork, ".....f..."},
    {"__kmpc_get_hardware_num_threads_in_block", Role::BlockSize, ""},
    {"__kmpc_global_thread_num", Role::Plumbing, ""},
    {"__kmpc_distribute_static_fini", Role::Plumbing, ""},
    {"__kmpc_reduction_get_fixed_buffer", Role::Plumbing, ""},
    {"__kmpc_alloc", Role::Allocate, ""},
    {"__kmpc_aligned_alloc", Role::Allocate, ""},
    {"__kmpc_distribute_static_init_", Role::DistributeLoop, "..n......"},
    {"__kmpc_for_static_init_", Role::StaticLoop, "..n......"},
    {"__kmpc_for_static_fini", Role::EndStaticLoop, ""},
    {"__kmpc_dispatch_init_", Role::DispatchedLoop, "..n...."},
    {"__kmpc_dispatch_next_", Role::DispatchStep, "."},
    {"__kmpc_dispatch_fini_", Role::DispatchStep, "."},
    {"__kmpc_dispatch_deinit", Role::DispatchStep, "."},
    {"__kmpc_nvptx_parallel_reduce_nowait_v2", Role::ReduceRegion, "...ff"},
    {"__kmpc_nvptx_teams_reduce_nowait_v2", Role::ReduceLeague, ".....ffffff"},
    {"__kmpc_copyprivate", Role::CopyPrivate, "....f."},
    {"__kmpc_cancel", Role::Cancel, "..n"},
    {"__kmpc_cancellationpoint", Role::CancellationPoint, "..n"},
    {"__kmpc_omp_task_alloc", Role::NewTask, "...nnf"},
    {"__kmpc_omp_task", Role::RunTask, ""},
    {"__kmpc_omp_task_with_deps", Role::RunTask, ""},
    {"__kmpc_omp_task_begin_if0", Role::BeginUndeferredTask, ""},
    {"__kmpc_omp_task_complete_if0", Role::EndUndeferredTask, ""},
    {"__kmpc_taskloop", Role::Taskloop, "..........."},
    {"__kmpc_taskloop_5", Role::Taskloop, "............"},
    {"__kmpc_error", Role::Print, ""},
    {"__llvm_omp_vprintf", Role::Print, ""},
    {"__tgt_target_kernel", Role::Launch, "......"},
    {"__tgt_target_data_update_mapper", Role::Update, "........"},
    {"__tgt_target_data_update_nowait_mapper", Role::Update, "........"},
    {"__tgt_target_data_begin_mapper", Role::EnterData, "........"},
    {"__tgt_target_data_begin_nowait_mapper", Role::EnterData, "........"},
    {"__kmpc_omp_target_task_alloc", Role::NewTargetTask, "...nnf"},
};

const Signature *signatureOf(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  if (!Name.starts_with("__"))
    return nullptr;
  const auto *Found = find_if(Signatures, [&](const Signature &Each) {
    return Each.Name.ends_with("_") ? Name.starts_with(Each.Name) : Name == Each.Name;
  });
  return Found == std::end(Signatures) ? nullptr : Found;
}

bool fits(const CallBase &Call, const Signature &Known) {
  return Call.arg_size() >= Known.Operands.size() &&
         all_of(zip(Known.Operands, Call.args()), [](auto Pair) {
           auto [Kind, Operand] = Pair;
           return (Kind != 'n' || isa<ConstantInt>(Operand)) &&
                  (Kind != 'f' || isa<Function>(Operand->stripPointerCasts()));
         });
}

} // namespace

Role roleOf(const CallBase &Call) {
  const Signature *Known = signatureOf(Call);
  return Known && fits(Call, *Known) ? Known->Does : Role::None;
}

bool hasRole(const CallBase &Call, ArrayRef<Role> Roles) {
  return is_contained(Roles, roleOf(Call));
}

CallList callsIn(Function &F, ArrayRef<Role> Roles) {
  return callsIn(F, [&](const CallBase &Call) { return hasRole(Call, Roles); });
}

Error acceptRuntimeCalls(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration() && F.getName().starts_with("__kmpc_"))
      markAsProvided(F);
    for (CallInst *Call : callsIn(F, signatureOf))
      if (roleOf(*Call) == Role::None)
        return createStringError("in " + demangle(F.getName()) + ", " + calleeName(*Call) +
                                 " has operands that Ferry does not know; compile with a release "
                                 "of Clang that Ferry was built for");
  }
  return Error::success();
}

bool isConstructCall(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  if (Name.starts_with("__ferry_"))
    return !Name.ends_with("alloc") && Name != "__ferry_free";
  return Name.starts_with("omp_set_") ||
         (Name.starts_with("__kmpc_") && roleOf(Call) != Role::Plumbing);
}

bool startsHostTeam(const CallBase &Call) { return calleeName(Call).starts_with("__kmpc_fork_"); }

bool callsLibomp(const CallBase &Call) {
  return calleeName(Call).starts_with("__kmpc_") || calleeName(Call).starts_with("omp_");
}

bool usesDevices(const Function &Callee) {
  const StringRef Name = Callee.getName();
  return Name.starts_with("__tgt_") || Name.starts_with("__ferry_acc_") ||
         Name.starts_with("acc_") ||
         (Name.starts_with("omp_") && (Name.contains("target") || Name.contains("mapped")));
}

void bindDataScopes(Module &M) {
  Function *Begin = M.getFunction("__tgt_target_data_begin_mapper");
  Function *End = M.getFunction("__tgt_target_data_end_mapper");
  if (!Begin || !End)
    return;
  // Only those share their array of base addresses.
  MapVector<const Value *, SmallVector<CallBase *, 2>> ByBases;
  for (Function *Callee : {Begin, End})
    for (User *Each : Callee->users())
      if (auto *Call = dyn_cast<CallBase>(Each); Call && Call->arg_size() > 3)
        ByBases[Call->getArgOperand(3)->stripPointerCasts()].push_back(Call);
  for (const auto &[Bases, Calls] : ByBases)
    if (isa<AllocaInst>(Bases) &&
        Calls.front()->getCalledOperand() != Calls.back()->getCalledOperand())
      for (CallBase *Call : Calls)
        Call->setCalledFunction(M.getOrInsertFunction(
            Call->getCalledOperand() == Begin ? "__tgt_ferry_begin_scope" : "__tgt_ferry_end_scope",
            Begin->getFunctionType(), Begin->getAttributes()));
}

void bindTaskCalls(Module &M) {
  if (M.getModuleFlag("openmp-device") || !M.getFunction("__kmpc_omp_target_task_alloc"))
    return;
  for (const std::string End :
       {"omp_target_task_alloc", "omp_task", "omp_task_with_deps", "taskgroup", "omp_taskwait"})
    if (Function *Callee = M.getFunction("__kmpc_" + End))
      Callee->setName("__tgt_ferry_" + End);
}

} // namespace ferry

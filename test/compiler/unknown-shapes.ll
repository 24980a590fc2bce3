; Code that no Clang emits takes the general form, or is an error.
; RUN: %opt %s -passes=ferry-read,ferry-static-locals,ferry-kernels | FileCheck %s
; RUN: %plan %s | FileCheck %s --check-prefix=PLAN
; RUN: sed 's/i32 33,/i32 %%kind,/' %s | not %opt -passes=ferry-read 2>&1 \
; RUN:   | FileCheck %s --check-prefix=OPERANDS
; RUN: sed 's/target_init(ptr @environment/target_init(ptr null/' %s | not %opt -passes=ferry-read 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ENVIRONMENT
; OPERANDS: ferry: in {{.*}}, __kmpc_for_static_init_4 has operands that Ferry does not know
; ENVIRONMENT: ferry: the kernel {{.*}} has an environment that Ferry does not know
target triple = "nvptx64-nvidia-cuda"

@environment = constant { { i8, i8, i8, i32, i32, i32, i32, i32 } }
    { { i8, i8, i8, i32, i32, i32, i32, i32 } { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0 } }
@_ZGVZ1fvE1x = global i8 0
@other = global i8 0

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; The loop's test does not compare its counter.
; PLAN: loop: among threads; ends by its own test
; CHECK-LABEL: define {{.*}}_unusual_
; CHECK: call i32 @__ferry_static_loop_32
; CHECK-NOT: %pieces
; CHECK: br i1 %more
define ptx_kernel void @__omp_offloading_1_1_unusual_l1(ptr %launch, i32 %kind) {
entry:
  %last = alloca i32
  %lower = alloca i32
  %upper = alloca i32
  %stride = alloca i32
  %role = call i32 @__kmpc_target_init(ptr @environment, ptr %launch)
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 4)
  br label %loop
loop:
  %first = load i32, ptr %lower
  %step = load i32, ptr %stride
  %next = add i32 %first, %step
  store i32 %next, ptr %lower
  %more = icmp sgt i32 99, %next
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@staticLocal
; CHECK-NEXT: call i1 @__ferry_enter_static(ptr @_ZGVZ1fvE1x
; CHECK: call void @__ferry_leave_static
; CHECK-NEXT: store i8 {{.*}}, ptr @other
define void @staticLocal() {
  %done = load i8, ptr @_ZGVZ1fvE1x
  store i8 1, ptr @_ZGVZ1fvE1x
  store i8 %done, ptr @other
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}

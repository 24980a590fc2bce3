; The steps on optimised code.
; RUN: %opt %s -passes=ferry-stack-atomics,ferry-divisions,ferry-lookups | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @onStack
; CHECK-NOT: atomicrmw
; CHECK: ret
define i32 @onStack() {
  %local = alloca i32
  %old = atomicrmw add ptr %local, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @inDoubt
; CHECK: @llvm.nvvm.isspacep.local
; CHECK: atomicrmw
define i32 @inDoubt(ptr %address) {
  %old = atomicrmw add ptr %address, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @__omp_offloading_1_1_global_l1
; CHECK-NEXT: atomicrmw
define ptx_kernel void @__omp_offloading_1_1_global_l1(ptr %address) {
  %old = atomicrmw add ptr %address, i32 1 monotonic
  ret void
}

; Only the first divisor is the same in every round.
; CHECK-LABEL: @__omp_offloading_1_1_divides_l1
; CHECK: udiv i32 -1,
; CHECK-NOT: udiv i32 -1,
; CHECK: ret void
define ptx_kernel void @__omp_offloading_1_1_divides_l1(ptr %out, i64 %by) {
entry:
  %outside = udiv i64 99, %by
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %fixed = udiv i64 %i, %by
  %varying = udiv i64 %fixed, %i
  store i64 %varying, ptr %out
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %outside
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare ptr @__ferry_find_function(ptr)

; CHECK-LABEL: @lookups
; CHECK-NEXT: store ptr @onStack
; CHECK-NEXT: call ptr @__ferry_find_function(ptr %unknown)
define ptr @lookups(ptr %unknown) {
  %own = call ptr @__ferry_find_function(ptr @onStack)
  store ptr %own, ptr %unknown
  %other = call ptr @__ferry_find_function(ptr %unknown)
  ret ptr %other
}

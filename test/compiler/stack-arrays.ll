; Which of the blocks that flang allocates in a parallel region move to the stack.
; REQUIRES: clang22
; RUN: %opt -passes=ferry-stack-arrays %s | FileCheck %s
%box = type { ptr, i64, i32, i8, i8, i8, i8 }

; CHECK-LABEL: @small(
; CHECK: alloca [4096 x i8]
; CHECK-NOT: call
define internal void @small(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 4096)
  call void @free(ptr %block)
  ret void
}

; CHECK-LABEL: @automatic(
; CHECK: alloca i64, i64
; CHECK-NOT: call
define internal void @automatic(ptr %thread, ptr %bound, ptr %shared) {
  %bytes = load i64, ptr %shared
  %block = call ptr @malloc(i64 %bytes)
  call void @free(ptr %block)
  ret void
}

; CHECK-LABEL: @described(
; CHECK: alloca [64 x i8]
; CHECK-NOT: call
define internal void @described(ptr %thread, ptr %bound, ptr %shared) {
  %local = alloca %box
  %block = call ptr @malloc(i64 64)
  %begun = insertvalue %box poison, ptr %block, 0
  %whole = insertvalue %box %begun, i8 0, 5
  store %box %whole, ptr %local
  %found = load ptr, ptr %local
  call void @free(ptr %found)
  ret void
}

; CHECK-LABEL: @large(
; CHECK: call ptr @malloc
define internal void @large(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 4097)
  call void @free(ptr %block)
  ret void
}

; CHECK-LABEL: @neverFreed(
; CHECK: call ptr @malloc
define internal void @neverFreed(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 64)
  ret void
}

; CHECK-LABEL: @kept(
; CHECK: call ptr @malloc
define internal void @kept(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 64)
  store ptr %block, ptr %shared
  call void @free(ptr %block)
  ret void
}

; CHECK-LABEL: @oneOfTwo(
; CHECK: call ptr @malloc
define internal void @oneOfTwo(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 64)
  %none = icmp eq ptr %shared, null
  %either = select i1 %none, ptr %block, ptr %shared
  call void @free(ptr %block)
  ret void
}

; CHECK-LABEL: @allocatable(
; CHECK: call ptr @malloc
define internal void @allocatable(ptr %thread, ptr %bound, ptr %shared) {
  %local = alloca %box
  %block = call ptr @malloc(i64 64)
  %begun = insertvalue %box poison, ptr %block, 0
  %whole = insertvalue %box %begun, i8 2, 5
  store %box %whole, ptr %local
  %found = load ptr, ptr %local
  call void @free(ptr %found)
  ret void
}

; CHECK-LABEL: @describedElsewhere(
; CHECK: call ptr @malloc
define internal void @describedElsewhere(ptr %thread, ptr %bound, ptr %shared) {
  %local = alloca %box
  %block = call ptr @malloc(i64 64)
  %begun = insertvalue %box poison, ptr %block, 0
  %whole = insertvalue %box %begun, i8 0, 5
  store %box %whole, ptr %shared
  %found = load ptr, ptr %shared
  call void @free(ptr %found)
  ret void
}

; CHECK-LABEL: @descriptorOverwritten(
; CHECK: call ptr @malloc
define internal void @descriptorOverwritten(ptr %thread, ptr %bound, ptr %shared) {
  %local = alloca %box
  %block = call ptr @malloc(i64 64)
  %begun = insertvalue %box poison, ptr %block, 0
  %whole = insertvalue %box %begun, i8 0, 5
  store %box %whole, ptr %local
  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr %shared, i64 24, i1 false)
  %found = load ptr, ptr %local
  call void @free(ptr %found)
  ret void
}

; CHECK-LABEL: @forksAgain(
; CHECK: call ptr @malloc
define internal void @forksAgain(ptr %thread, ptr %bound, ptr %shared) {
  %block = call ptr @malloc(i64 64)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @inner, ptr %block)
  call void @free(ptr %block)
  ret void
}

define internal void @inner(ptr %thread, ptr %bound, ptr %shared) {
  ret void
}

; CHECK-LABEL: @outsideRegions(
; CHECK: call ptr @malloc
define void @outsideRegions() {
  %block = call ptr @malloc(i64 64)
  call void @free(ptr %block)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @small, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @automatic, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @described, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @large, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @neverFreed, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @kept, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @oneOfTwo, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @allocatable, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @describedElsewhere, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @descriptorOverwritten, ptr null)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @forksAgain, ptr null)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)

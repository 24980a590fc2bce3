// The steps on code for the host and for the CPU device.
// RUN: %host-ir %s | %opt -passes=ferry-sections | FileCheck %s --check-prefix=SECTIONS
// RUN: %cpu-ir %s | %opt -passes=ferry-cpu-schedules | FileCheck %s --check-prefix=CPU
// RUN: %host-ir %s | %opt -passes=ferry-cpu-schedules | FileCheck %s --check-prefix=HOST
// RUN: %host-ir %s | %opt -passes=ferry-private-copies | FileCheck %s --check-prefix=COPIES
// RUN: %if clang22 %{ %host-ir %s | %opt -passes=ferry-member-pointers | FileCheck %s --check-prefix=MEMBER %}
// RUN: rm -f %t; %host-ir %s | __FERRY_REGION_REPORT=%t %opt -passes=ferry-report-data -o /dev/null
// RUN: FileCheck %s --check-prefix=REPORT --implicit-check-not=Named <%t

// MapStrided, MapDescribed and MapTo; then MapTo alone.
// SECTIONS: @.offload_maptypes = {{.*}} [i64 26388279066625]
// SECTIONS: @.offload_maptypes.{{.*}} [i64 1]
int Grid[8][8];
void sections(void) {
#pragma omp target update to(Grid[0 : 2][0 : 4 : 2])
#pragma omp target update to(Grid[0 : 2])
}

// CPU: call void @__kmpc_dispatch_init_4({{.*}}, i32 536870947,
// HOST: call void @__kmpc_dispatch_init_4({{.*}}, i32 1073741859,
// REPORT: not copied while a data construct maps it; otherwise implicitly copied in and out: Grid (256 bytes)
void schedules(void) {
  int Named[8];
#pragma omp target parallel for schedule(dynamic) map(Named)
  for (int I = 0; I < 8; ++I)
    Grid[0][I] = Named[I];
}

// COPIES-LABEL: define {{.*}}@deferred
// COPIES: call void @llvm.memcpy{{.*}}%Copied, i64 36,
// COPIES-LABEL: define {{.*}}@immediate
// COPIES-NOT: i64 36, i1
// COPIES: ret void
void deferred(void) {
  int Copied[9];
#pragma omp target nowait firstprivate(Copied)
  Copied[0] = 1;
}

void immediate(void) {
  int Copied[9];
#pragma omp target firstprivate(Copied)
  Copied[0] = 1;
}

// Only the first attachment is marked, and has its member's offset.
// MEMBER: @.offload_maptypes{{.*}} [i64 1, i64 {{[0-9]{6}[0-9]+}}, i64 1, i64 16384]
struct Holder {
  long Before;
  int *Data;
};
void members(struct Holder Given, int *Plain) {
#pragma omp target enter data map(to : Given.Data[0 : 4], Plain[0 : 4])
}

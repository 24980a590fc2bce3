// The steps on code for the host and for the CPU device.
// RUN: %host-ir %s | %opt -passes=ferry-sections | FileCheck %s --check-prefix=SECTIONS
// RUN: %cpu-ir %s | %opt -passes=ferry-cpu-schedules | FileCheck %s --check-prefix=CPU
// RUN: %host-ir %s | %opt -passes=ferry-cpu-schedules | FileCheck %s --check-prefix=HOST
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
// REPORT: implicitly copied in and out, unless present: Grid (256 bytes)
void schedules(void) {
  int Named[8];
#pragma omp target parallel for schedule(dynamic) map(Named)
  for (int I = 0; I < 8; ++I)
    Grid[0][I] = Named[I];
}

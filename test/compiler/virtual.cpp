// Addresses that the host took: of functions, and of virtual tables.
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-virtual-functions,ferry-indirect-calls \
// RUN:   | FileCheck %s --implicit-check-not='@__ferry_virtual_{{.*}}hostOnly'
// RUN: %host-ir %s | %opt -passes=ferry-virtual-tables | FileCheck %s --check-prefix=HOST
// CHECK: @__ferry_virtual__ZN5Shape4areaEv =
// HOST: c"__ferry_virtual__ZN5Shape4areaEv\00"
// HOST-NOT: c"__ferry_virtual__ZN5Other
// HOST: @ferry.slots =
#pragma omp begin declare target
struct Shape {
  virtual int area();
};
int Shape::area() { return 1; }
#pragma omp end declare target

struct Other {
  virtual int hostOnly();
};
int Other::hostOnly() { return 2; }

#pragma omp begin declare target
// CHECK-LABEL: define {{.*}}indirect
// CHECK: call ptr @__ferry_find_slot
// CHECK: call ptr @__ferry_device_function
int indirect(Shape &Each) { return Each.area(); }

// CHECK-LABEL: define {{.*}}direct
// CHECK-NOT: @__ferry
// CHECK: ret i32
int direct(Shape &Each) { return Each.Shape::area(); }
#pragma omp end declare target

// An OMPT tool that does nothing. With any tool, libomp asks for the devices while it starts.
#include <omp-tools.h>
#include <stdio.h>

static int start(ompt_function_lookup_t Lookup, int Host, ompt_data_t *Data) {
  (void)Lookup, (void)Data;
  printf("tool: the host is %d\n", Host);
  return 1;
}

static void finish(ompt_data_t *Data) { (void)Data; }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version, const char *Runtime) {
  static ompt_start_tool_result_t Result = {start, finish, {0}};
  (void)Version, (void)Runtime;
  return &Result;
}

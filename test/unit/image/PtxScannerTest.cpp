#include "base/PtxScanner.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

using namespace ferry;

namespace {

constexpr char Module[] = R"(// Generated
.version 8.5
.target sm_90
.file 1 "a{b;c.c"
.extern .func (.param .b32 func_retval0) vprintf
(
.param .b64 vprintf_param_0
)
;
.visible .global .align 4 .b8 Table[8] = {1, 2};

.weak .func  (.param .b32 func_retval0) twice(
.param .b32 twice_param_0
) // @twice
{
	{ // callseq 0 }
	st.v2.b32 	[%rd1], {%r1, %r2}; // two
	}
}
.visible .entry kernel()
.maxntid 128
{
	ret;
}
)";

std::vector<PtxLine> linesWhere(bool (*Wanted)(const PtxLine &)) {
  std::vector<PtxLine> Found;
  PtxScanner Lines(Module);
  while (const std::optional<PtxLine> Line = Lines.next())
    if (Wanted(*Line))
      Found.push_back(*Line);
  return Found;
}

} // namespace

TEST(PtxScanner, FindsTheEndOfEachStatement) {
  std::string Ends;
  for (const PtxLine &Line : linesWhere([](const PtxLine &Each) { return Each.EndsStatement; }))
    Ends.append(Line.Word).append(Line.Function) += '|';
  EXPECT_EQ(Ends, ".version|.target|.file||.global|}twice|}kernel|");
}

TEST(PtxScanner, SplitsAnInstructionAndNamesItsFunction) {
  const auto Stores = linesWhere([](const PtxLine &Each) { return Each.Word == "st.v2.b32"; });
  ASSERT_EQ(Stores.size(), 1U);
  EXPECT_EQ(Stores[0].Operands, "[%rd1], {%r1, %r2}");
  EXPECT_EQ(Stores[0].Function, "twice");
  EXPECT_TRUE(Stores[0].IsInBody);
}

TEST(PtxScanner, TakesNoValueOrHeadForABody) {
  EXPECT_EQ(linesWhere([](const PtxLine &Each) { return Each.IsInBody; }).size(), 8U);
}

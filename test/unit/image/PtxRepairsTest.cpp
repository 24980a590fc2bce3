#include "compiler/nvptx/PtxRepairs.h"

#include <gtest/gtest.h>

using ferry::ptx::repair;

TEST(PtxRepairs, CutsAWiderRegister) {
  EXPECT_EQ(repair("\tst.global.b32 \t[%rd1+4], %rd22; // low word\n"),
            "\t{ .reg .b32 %ferry_low1; cvt.u32.u64 %ferry_low1, %rd22; "
            "st.global.b32 \t[%rd1+4], %ferry_low1; } // low word\n");
  EXPECT_EQ(repair("\tst.u8 \t[%rd1], %r7;\n"),
            "\t{ .reg .b16 %ferry_low1; cvt.u16.u32 %ferry_low1, %r7; "
            "st.u8 \t[%rd1], %ferry_low1; }\n");
}

TEST(PtxRepairs, CutsEachRegisterOfAVector) {
  EXPECT_EQ(repair("\tst.v4.b8 \t[%rd1], {%rs1, 0, _, %rs4};\n"),
            "\t{ .reg .b16 %ferry_low1; cvt.u8.u16 %ferry_low1, %rs1; "
            ".reg .b16 %ferry_low4; cvt.u8.u16 %ferry_low4, %rs4; "
            "st.v4.b8 \t[%rd1], {%ferry_low1, 0, _, %ferry_low4}; }\n");
}

TEST(PtxRepairs, PutsTheNarrowStoresOfAResultTogether) {
  EXPECT_EQ(repair("\tst.param.b16 \t[func_retval0], %rs1;\n"
                   "\tst.param.b32 \t[func_retval0+4], %r1;\n"
                   "$L__tmp3:\n"
                   "\tbfe.u64 \t%rd2, %rd1, 8, 24;\n"
                   "\tst.param.b8 \t[func_retval0+2], %rd2;\n"
                   "\tret;\n"),
            "\tst.param.b32 \t[func_retval0+4], %r1;\n"
            "$L__tmp3:\n"
            "\tbfe.u64 \t%rd2, %rd1, 8, 24;\n"
            "\tst.param.b16 \t[func_retval0], %rs1;\n"
            "\t{ .reg .b16 %ferry_low1; cvt.u16.u64 %ferry_low1, %rd2; "
            "st.param.b8 \t[func_retval0+2], %ferry_low1; }\n"
            "\tret;\n");
}

TEST(PtxRepairs, KeepsAStoreInItsBlockAndBeforeInlineAssembly) {
  for (const std::string Next :
       {"\tret;", "\tbra.uni \t$L__BB0_2;", "\t@%p1 bra \t$L__BB0_2;", "\tbrx.idx \t%r1, $L_brx_0;",
        "$L__BB0_1:", "\t// begin inline asm"}) {
    const std::string Ptx = "\tst.param.b16 \t[func_retval0], %rs1;\n" + Next + "\n\tret;\n";
    EXPECT_EQ(repair(Ptx), Ptx);
  }
}

TEST(PtxRepairs, TakesShortExtremesIn32Bits) {
  EXPECT_EQ(repair("\tmax.s16 \t%rs20, %rs19, -3;\n"),
            "\t{ .reg .b32 %ferry_a, %ferry_b; cvt.s32.s16 %ferry_a, %rs19; "
            "cvt.s32.s16 %ferry_b, -3; max.s32 %ferry_a, %ferry_a, %ferry_b; "
            "cvt.u16.u32 %rs20, %ferry_a; }\n");
  EXPECT_EQ(repair("\tmin.u16 \t%rs1, %rs1, %rs2;\n"),
            "\t{ .reg .b32 %ferry_a, %ferry_b; cvt.u32.u16 %ferry_a, %rs1; "
            "cvt.u32.u16 %ferry_b, %rs2; min.u32 %ferry_a, %ferry_a, %ferry_b; "
            "cvt.u16.u32 %rs1, %ferry_a; }\n");
}

TEST(PtxRepairs, TakesHighWordsFromWholeProducts) {
  EXPECT_EQ(repair("\tmul.hi.u32 \t%r3, %r1, 613566757;\n"),
            "\t{ .reg .b64 %ferry_a; mul.wide.u32 %ferry_a, %r1, 613566757; "
            "mov.b64 {_, %r3}, %ferry_a; }\n");
  EXPECT_EQ(repair("\tmul.hi.s32 \t%r1, %r1, %r2;\n"),
            "\t{ .reg .b64 %ferry_a; mul.wide.s32 %ferry_a, %r1, %r2; "
            "mov.b64 {_, %r1}, %ferry_a; }\n");
}

TEST(PtxRepairs, LeavesAllElse) {
  const char *Ptx = "\tst.global.b32 \t[%rd1], %r2;\n"
                    "\tst.global.v2.b64 \t[%rd1], {%rd2, %rd3};\n"
                    "\tst.global.f32 \t[%rd1], %f2;\n"
                    "\tst.shared.b8 \t[%rd1], 7;\n"
                    "\tst.param.b16 \t[param0], %rs1;\n"
                    "\n"
                    "\tld.global.b8 \t%r1, [%rd1];\n"
                    "\t// st.b8 [%rd1], %r1;\n";
  EXPECT_EQ(repair(Ptx), Ptx);
}

TEST(PtxRepairs, GathersAWarpBeforeABarrierThatIsNotAligned) {
  for (const std::string Barrier : {"\tbarrier.sync \t0;\n", "\tbarrier.sync \t1, %r2;\n",
                                    "\t{ .reg .pred A; barrier.red.or.pred A, 0, A; }\n"})
    EXPECT_EQ(repair(Barrier), "\tbar.warp.sync -1;\n" + Barrier);
  EXPECT_EQ(repair("\tbar.sync \t0;\n"), "\tbar.sync \t0;\n");
}

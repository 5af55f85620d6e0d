// Most conditions in the RTL are enables, and most enables are low. With their bodies out of line, the code
// that does run takes half the jumps and fewer cache lines. The verilated chips are compiled with this file
// in front.
#pragma once

// All that Verilator's output includes comes first, so that only the output itself sees the macro.
#include <svdpi.h>
#include <verilated.h>
#include <verilated_cov.h>
#include <verilated_dpi.h>
#include <verilated_fst_c.h>

#define if(...) if (__builtin_expect_with_probability(static_cast<bool>(__VA_ARGS__), true, 0.25))

# y = exp(x) in FP32, as 2^n * exp(r), where n = round(x / ln 2) and r = x - n ln 2 is at most 0.35.

.require floating_point, "exp needs floating point"

.const COUNT = 500
.input  x float32[COUNT]
.output y float32[COUNT]
.buffer ROWS 4 * COUNT

# The first part of ln 2 has few bits, so that x less n times it is exact.
.const LN2 = 0.6931471805599453
.const LN2_HIGH = 355.0 / 512
.const LN2_LOW = LN2 - LN2_HIGH

# Eight rows are in flight at once, to fill the pipeline.
.const SLOTS = 8
.const GROUP = SLOTS * vector_lanes

load memory=x buffer=ROWS bytes=4 * COUNT signals=vector

vector waits=load signals=store counts=[SLOTS, steps, ceil_div(COUNT, GROUP)] lanes=vector_lanes
    stream0=ROWS[4 * vector_lanes, 0, 4 * GROUP] format0={element=float32 clipped}
    columns=0[vector_lanes, 0, GROUP] < COUNT

    # Beyond these bounds the result is zero or infinity. A NaN passes through.
    step fmax d=v0 a=in b=-104.0 load=0
    step fmin d=v0 a=v0 b=89.0

    # n goes to v1, and r to v0.
    step fmul d=v1 a=v0 b=1 / LN2
    step round_to_int d=v1 a=v1
    step to_float d=v2 a=v1
    step fma d=v0 a=v2 b=-LN2_HIGH c=v0
    step fma d=v0 a=v2 b=-LN2_LOW c=v0

    # Taylor's series for exp(r), by Horner's rule.
    step fma d=v2 a=v0 b=1.0 / 5040 c=1.0 / 720
    step fma d=v2 a=v2 b=v0 c=1.0 / 120
    step fma d=v2 a=v2 b=v0 c=1.0 / 24
    step fma d=v2 a=v2 b=v0 c=1.0 / 6
    step fma d=v2 a=v2 b=v0 c=0.5
    step fma d=v2 a=v2 b=v0 c=1.0
    step fma d=v2 a=v2 b=v0 c=1.0

    # Lanes are untyped, so adding to the exponent bits of 1.0 makes a power of two. Each half of n fits.
    step sra d=v3 a=v1 b=1
    step sub d=v1 a=v1 b=v3
    step madd d=v3 a=v3 b=1 << 23 c=1.0
    step madd d=v1 a=v1 b=1 << 23 c=1.0
    step fmul d=v2 a=v2 b=v3
    step fmul d=v2 a=v2 b=v1 store=0

store waits=vector buffer=ROWS memory=y bytes=4 * COUNT
halt

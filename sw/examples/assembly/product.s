# c = a x b, from int8 to int32. No size needs to be a multiple of the array: guards clip the last tiles.

.const ROWS = 10
.const DEPTH = 21
.const COLUMNS = 19

.input  a int8[ROWS, DEPTH]
.input  b int8[DEPTH, COLUMNS]
.output c int32[ROWS, COLUMNS]

.buffer A ROWS * DEPTH
.buffer B DEPTH * COLUMNS
.buffer C 4 * ROWS * COLUMNS

# `array` is the chip's N, so b is cut into N x N tiles on any chip.
.const TILES_DOWN = ceil_div(DEPTH, array)
.const TILES_ACROSS = ceil_div(COLUMNS, array)
.require ROWS * TILES_ACROSS <= accumulator_rows, "c does not fit in the accumulators"

load memory=b buffer=B bytes=DEPTH * COLUMNS signals=weights
load memory=a buffer=A bytes=ROWS * DEPTH signals=matrix

# Loop 0 reads the rows of one tile. Loop 1 goes down b, and loop 2 across it.
weights waits=load counts=[array, TILES_DOWN, TILES_ACROSS]
    source=B[COLUMNS, array * COLUMNS, array] element=int8 lanes=array
    guard0=0[1, array] < DEPTH
    columns=0[0, 0, array] < COLUMNS

# Every row of a meets each tile, as it leaves the weight FIFO. Going down b adds to the same sums.
matrix waits=load counts=[ROWS, TILES_DOWN, TILES_ACROSS] reduce=[1]
    source=A[DEPTH, array] element=int8 lanes=array
    columns=0[0, array] < DEPTH
    accumulator=0[1, 0, ROWS] signals=activate

# The activation stage may be narrower than the array, so loop 1 walks along an accumulator row.
activate waits=matrix counts=[ROWS, array / rescalers, TILES_ACROSS]
    accumulator=0[1, 0, ROWS] column=0[0, rescalers]
    channel=0[0, rescalers, array] < COLUMNS
    target=C[4 * COLUMNS, 4 * rescalers, 4 * array] element=int32 lanes=rescalers signals=store

store waits=activate buffer=C memory=c bytes=4 * ROWS * COLUMNS
halt

# y is x transposed. The unit turns one block at a time, and the strides put it in its mirrored place.

.const ROWS = 12
.const COLUMNS = 20
.const SIZE = 2  # Bytes in an element.

.input  x int16[ROWS, COLUMNS]
.output y int16[COLUMNS, ROWS]

.const BYTES = ROWS * COLUMNS * SIZE
.buffer X BYTES
.buffer Y BYTES

.const BLOCK = min(4, row_bytes / 4)
.require ROWS % BLOCK + COLUMNS % BLOCK == 0, "the blocks do not divide the matrix"

load memory=x buffer=X bytes=BYTES signals=transpose

# Loop 0 goes across x and so down y. Loop 1 does the opposite.
transpose waits=load counts=[COLUMNS / BLOCK, ROWS / BLOCK] element=int16 rows=BLOCK columns=BLOCK
    source=X[BLOCK * SIZE, BLOCK * COLUMNS * SIZE] source_pitch=COLUMNS * SIZE
    target=Y[BLOCK * ROWS * SIZE, BLOCK * SIZE] target_pitch=ROWS * SIZE
    signals=store

store waits=transpose buffer=Y memory=y bytes=BYTES
halt

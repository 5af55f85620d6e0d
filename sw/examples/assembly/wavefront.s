# c = a x b on the 4 x 4 chip, with numbers that are easy to follow in a waveform.
.chip tiny

.data a int8=[1, 2, 3, 4,   5, 6, 7, 8,   -1, -2, -3, -4,   10, 20, 30, 40]
.data b int8=[1, 2, -1, 4,   1, 1, -1, 3,   1, 2, -1, 2,   1, 1, -1, 1]
.output c int32[4, 4]

.buffer A 16
.buffer B 16
.buffer C 64

load memory=b buffer=B bytes=16 signals=weights
load memory=a buffer=A bytes=16 signals=matrix
weights waits=load counts=[4] source=B[4] element=int8 lanes=4
matrix waits=load counts=[4] source=A[4] element=int8 lanes=4 accumulator=0[1] signals=activate
activate waits=matrix counts=[4] accumulator=0[1] target=C[16] element=int32 lanes=4 signals=store
store waits=activate buffer=C memory=c bytes=64
halt

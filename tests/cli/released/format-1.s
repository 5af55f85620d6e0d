# The source of format-1.vtpu, which must stay as it is. y = max(x, floor)
.chip tiny
.input  x int8[1, 20]
.output y int8[1, 20] scale=0.5 zero_point=-3
.data floor int8=[-10, -9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
.layer "maximum" op="MAXIMUM" memory_bytes=60 marked_by=store
.buffer X 20
.buffer FLOOR 20

load memory=x buffer=X bytes=20
load memory=floor buffer=FLOOR bytes=20 signals=vector
vector waits=load signals=store counts=[1, steps, 20] lanes=1
    stream0=X[0, 0, 1] format0={element=int8}
    stream1=FLOOR[0, 0, 1] format1={element=int8}
    step add d=v0 a=in b=0 load=1
    step max d=v0 a=in b=v0 load=0 store=0
store waits=vector buffer=X memory=y bytes=20 mark
halt

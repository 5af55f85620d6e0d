# Each chip passes its x to the east. y is what came from the west, plus the chip's own number.
#
#   vtpu run sw/examples/assembly/ring.s --chips 4 --input x.npy

.const LENGTH = 8

.input  x int32[LENGTH]
.output y int32[LENGTH]

.const BYTES = 4 * LENGTH
.buffer MINE BYTES
.buffer THEIRS BYTES

.require link_bytes > 0, "the chip has no links"

load memory=x buffer=MINE bytes=BYTES signals=send
send waits=load east=MINE east_bytes=BYTES

# This does not wait for the send, so the two run at once.
receive west=THEIRS west_bytes=BYTES signals=vector

# In a pod, r1 starts as the chip's number.
vector waits=receive signals=store counts=[LENGTH] lanes=1 stream0=THEIRS[4] format0={element=int32}
    step add d=v0 a=in b=r1 load=0 store=0

store waits=vector buffer=THEIRS memory=y bytes=BYTES
halt

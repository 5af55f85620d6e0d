# Follows a linked list, and gathers the row of each node. The sequencer branches on data, with no host:
#
#   node = 0; count = 0
#   while 0 <= node < NODES and count < NODES:
#       rows[count] = table[node]; node = next[node]; count += 1
#
# The remaining rows are filled with -1.

.const NODES = 16
.const ROW_BYTES = 6

.input  table int8[NODES, ROW_BYTES]
.input  next int32[NODES]
.output rows int8[NODES, ROW_BYTES]
.output count int32[]
.data   blank int8=[-1, -1, -1, -1, -1, -1]

.buffer NEXT 4 * NODES
.buffer ROWS NODES * ROW_BYTES
.buffer COUNT 4

# Registers start at zero, but for r1.
.const node = r2
.const found = r3
.const nodes = r4
.const from = r5
.const to = r6

  load memory=next buffer=NEXT bytes=4 * NODES signals=sequencer
  load counts=[NODES] memory=blank[0] buffer=ROWS[ROW_BYTES] bytes=ROW_BYTES  # A stride of 0 repeats.
  sync sequencer waits=load
  move nodes, NODES

while:
  # The load takes the registers' values as it is queued, so the sequencer runs on without waiting for it.
  mul from, node, ROW_BYTES
  mul to, found, ROW_BYTES
  load memory=table + from buffer=ROWS + to bytes=ROW_BYTES
  add found, found, 1
  shl from, node, 2
  read node, NEXT + from
  blt node, r0, done
  bge node, nodes, done
  blt found, nodes, while

done:
  write COUNT, found
  sync load signals=store  # Once all the rows have arrived.
  store waits=load buffer=ROWS memory=rows bytes=NODES * ROW_BYTES
  store buffer=COUNT memory=count bytes=4
  halt

// One memory port's share of the loads: asks for bursts far ahead, and writes their beats to the buffer as they
// come. The buffer itself is the room for the data in flight, so only a note of each burst is kept here.
module tpu_load_port
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_dma_pkg::*;
  import tpu_float_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       valid_i,
  output logic       ready_o,
  input  transfer_t  transfer_i,
  input  logic       rounds_i,
  input  ticket_t    ticket_i,
  output logic       busy_o,

  // An instruction ends with a fence, which every port reaches before any passes it.
  output logic       room_o,
  input  logic       fence_i,
  output logic       at_fence_o,
  input  logic       pass_fence_i,

  output activity_e  activity_o,
  output logic       failed_o,
  output ticket_t    failed_ticket_o,

  output logic       request_valid_o,
  input  logic       request_ready_i,
  output burst_t     request_o,
  input  logic       beat_valid_i,
  output logic       beat_ready_o,
  input  read_beat_t beat_i,

  output access_t    write_o,
  output row_t       write_data_o,
  input  logic       write_granted_i
);
  localparam int unsigned MostBeats = DmaBytes / MemoryPorts / PortBytes;
  localparam int unsigned MostBursts = MostBeats < 64 ? MostBeats : 64;

  typedef logic [$clog2(MostBeats):0] beats_t;
  typedef struct packed {
    logic     fence;
    logic     rounds;
    ticket_t  ticket;
    address_t buffer;
    extent_t  low;
    extent_t  high;
  } note_t;

  beats_t in_flight_q;
  note_t note;
  logic noted, may_ask, asks, takes, writer_room, writer_idle, unused_outside;

  assign may_ask = room_o && in_flight_q <= beats_t'(MostBeats - BurstBytes / PortBytes);
  assign request_valid_o = valid_i && may_ask;
  assign request_o = transfer_i.burst;
  assign ready_o = may_ask && request_ready_i;
  assign asks = valid_i && ready_o;

  tpu_fifo #(.item_t(note_t), .Depth(MostBursts)) notes (
    .clk_i, .rst_ni, .room_o, .push_i(asks || fence_i),
    .item_i({fence_i, rounds_i, ticket_i, transfer_i.buffer, transfer_i.low, transfer_i.high}),
    .valid_o(noted), .pop_i(pass_fence_i || (takes && beat_i.last)), .item_o(note)
  );

  assign busy_o = noted;
  assign beat_ready_o = noted && !note.fence && writer_room;
  assign takes = beat_valid_i && beat_ready_o;
  assign at_fence_o = noted && note.fence && writer_idle;
  assign failed_o = takes && beat_i.error;
  assign failed_ticket_o = note.ticket;
  assign activity_o = takes ? ActivityBusy : !writer_room ? ActivityBuffer
                    : in_flight_q != '0 && !beat_valid_i ? ActivityMemory : ActivitySetup;

  function automatic beat_t rounded(logic [PortBytes/4-1:0][31:0] numbers);
    logic [PortBytes/4-1:0][15:0] halves;
    for (int unsigned number = 0; number < PortBytes / 4; number++) halves[number] = round_to_bf16(numbers[number]);
    return beat_t'(halves);
  endfunction

  logic [$clog2(BurstBytes)-1:0] offset_q;  // Of the next beat within its burst.
  logic push_q, rounds;
  lanes_t bytes;
  span_t span;
  beat_t data_q;

  assign rounds = FloatingPoint && note.rounds;
  assign bytes = beat_bytes(note.low, note.high, offset_q == '0, beat_i.last);
  assign span = '{
    address: note.buffer + (address_t'(offset_q) >> rounds),
    low: bytes.low >> rounds,
    high: bytes.high >> rounds
  };

  always_ff @(posedge clk_i) begin
    push_q <= takes;
    if (takes) begin
      data_q <= beat_i.data;
      if (rounds) data_q <= rounded(beat_i.data);
      offset_q <= beat_i.last ? '0 : offset_q + $bits(offset_q)'(PortBytes);
    end
    in_flight_q <= in_flight_q + (asks ? beats_t'(request_o.length) + 1'b1 : '0) - beats_t'(takes);
    if (!rst_ni) begin
      push_q <= 1'b0;
      offset_q <= '0;
      in_flight_q <= '0;
    end
  end

  tpu_row_writer #(.Bytes(PortBytes), .Places(4)) writer (
    .clk_i, .rst_ni, .room_o(writer_room), .reserve_i(takes), .span_i(span), .outside_o(unused_outside),
    .push_i(push_q), .row_i(data_q), .idle_o(writer_idle),
    .write_o, .data_o(write_data_o), .granted_i(write_granted_i)
  );
endmodule

// Reads or writes 32 bits of the unified buffer for the sequencer, one access at a time.
module tpu_scalar_access
  import tpu_buffer_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        valid_i,    // The inputs stay until `done_o`.
  input  logic        writes_i,
  input  logic [31:0] address_i,
  input  logic [31:0] value_i,
  output logic        done_o,
  output logic [31:0] value_o,
  output logic        outside_o,

  output access_t     read_o,
  input  logic        read_granted_i,
  input  row_t        read_data_i,
  output access_t     write_o,
  output row_t        write_data_o,
  input  logic        write_granted_i
);
  // The last two states are the buffer's latency.
  enum logic [2:0] {Idle, Locating, Asking, Waiting, Done} state_q;
  span_t span_q;
  access_t access_q;
  logic unused_data;

  assign outside_o = state_q == Locating && is_outside(span_q);
  assign read_o = state_q == Asking && !writes_i ? access_q : '0;
  assign write_o = state_q == Asking && writes_i ? access_q : '0;
  assign done_o = state_q == Done;
  assign value_o = read_data_i[31:0];
  assign unused_data = ^(read_data_i >> 32);

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle: begin
        if (valid_i) begin
          span_q <= '{address: address_i, low: '0, high: 4};
          write_data_o <= row_t'(value_i);
          state_q <= Locating;
        end
      end
      Locating: begin
        access_q <= locate(span_q);
        state_q <= Asking;
      end
      Asking: if (writes_i ? write_granted_i : read_granted_i) state_q <= Waiting;
      Waiting: state_q <= Done;
      default: state_q <= Idle;
    endcase
    if (!rst_ni) state_q <= Idle;
  end
endmodule

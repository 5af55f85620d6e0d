// Answers every request, and carries each out once and in the order of their numbers.
module tpu_link_server
  import tpu_link_pkg::*;
#(
  parameter logic [127:0] Name        = "",
  parameter int unsigned  ClockHz     = 0,
  parameter int unsigned  MemoryBytes = 0
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         irq_i,
  input  logic         dropped_i,

  input  logic         request_valid_i,
  output logic         request_ready_o,
  input  link_symbol_t request_i,
  output logic         reply_valid_o,
  input  logic         reply_ready_i,
  output link_symbol_t reply_o,

  output logic         start_memory_o,
  output logic         start_core_o,
  output link_access_t access_o,
  input  logic         finished_i,
  input  logic         failed_i,
  input  logic [31:0]  memory_data_i,  // Both in the cycle before `finished_i`.
  input  logic [31:0]  core_data_i
);
  localparam int unsigned KeptWords = 256;
  localparam int unsigned WaitBits = 24;

  enum logic [3:0] {
    Header, Subtract, Classify, Admit, SendWord, Next, Gather, Act, Access, Wait, Skip, SendAttempt, SendStatus,
    SendEnd
  } state_q;

  link_header_t header_q;
  link_status_t status_q;
  logic [31:0] expected_q, behind_q, word_q, kept, kept_q, facts[16];
  logic [15:0] dropped_q;
  logic [7:0] index_q;  // Counts the header's bytes, and then the reply's words.
  logic [3:0] strobes_q;
  logic [1:0] lane_q;
  logic fresh_q, recent_q, waited_q, to_core, writes, can_send;

  assign to_core = header_q.operation inside {LinkReadRegisters, LinkWriteRegister};
  assign writes = header_q.operation inside {LinkWriteMemory, LinkWriteRegister};
  assign can_send = !reply_valid_o;
  assign request_ready_o = state_q inside {Header, Skip} || (state_q == Gather && !request_i.ends);
  assign access_o = '{
    write: writes,
    address: {header_q.argument[31:2], 2'b0},
    data: word_q,
    strobes: strobes_q
  };

  assign facts = '{
    0: LinkVersion, 1: expected_q, 2: ClockHz, 3: MemoryBytes, 4: 32'(dropped_q),
    5: Name[31:0], 6: Name[63:32], 7: Name[95:64], 8: Name[127:96], default: '0
  };

  // Reading a register can remove a mark, so a repeated request is answered from here.
  tpu_ram #(.Depth(KeptWords), .Width(32)) kept_registers (
    .clk_i, .read_i(1'b1), .read_address_i(index_q), .read_data_o(kept),
    .write_i(state_q == Access && header_q.operation == LinkReadRegisters), .write_address_i(index_q),
    .write_strobes_i(1'b1), .write_data_i(word_q)
  );

  always_ff @(posedge clk_i) begin
    {start_memory_o, start_core_o} <= '0;
    kept_q <= kept;  // It is there by the time that an offset has been gathered.
    status_q.irq <= irq_i;
    if (dropped_i) dropped_q <= dropped_q + 1'b1;
    if (reply_ready_i) reply_valid_o <= 1'b0;

    case (state_q)
      Header: begin
        if (request_valid_i) begin
          header_q <= {request_i.data, header_q[$bits(header_q)-1:8]};
          index_q <= index_q + 1'b1;
          if (index_q == 8'(LinkHeaderBytes - 1)) state_q <= Subtract;
        end
      end
      Subtract: begin
        behind_q <= expected_q - header_q.number;
        state_q <= Classify;
      end
      Classify: begin
        automatic logic in_session = header_q.operation == LinkOpen || status_q.opened;
        automatic logic ordered = header_q.operation inside {[LinkOpen : LinkWriteRegister]} && in_session;
        fresh_q <= ordered && behind_q == '0;
        recent_q <= ordered && behind_q[31:8] == '0;
        state_q <= Admit;
      end
      Admit: begin
        status_q.accepted <= recent_q || header_q.operation == LinkHello;
        if (fresh_q) expected_q <= expected_q + 1'b1;
        if (fresh_q && header_q.operation == LinkOpen) begin
          expected_q <= header_q.argument;
          {status_q.opened, status_q.memory_failed, status_q.core_failed} <= 3'b100;
        end
        word_q <= header_q.number;
        index_q <= '1;  // The number comes before word 0.
        lane_q <= '0;
        state_q <= SendWord;
      end
      SendWord: begin
        if (can_send) begin
          {reply_valid_o, reply_o} <= {2'b10, word_q[7:0]};
          word_q <= word_q >> 8;
          lane_q <= lane_q + 1'b1;
          if (lane_q == '1) begin
            index_q <= index_q + 1'b1;
            state_q <= Next;
          end
        end
      end
      Next: begin
        strobes_q <= '0;
        waited_q <= 1'b0;
        if (writes) lane_q <= header_q.argument[1:0];
        word_q <= facts[index_q[3:0]];
        state_q <= Skip;
        if (status_q.accepted) begin
          case (header_q.operation)
            LinkHello: if (index_q != header_q.words) state_q <= SendWord;
            LinkReadMemory: if (index_q != header_q.words) state_q <= Act;
            LinkEcho, LinkReadRegisters: state_q <= Gather;
            LinkWriteMemory, LinkWriteRegister: if (fresh_q) state_q <= Gather;
            LinkWait: if (fresh_q) state_q <= Wait;
            default: ;
          endcase
        end
      end
      Gather: begin
        if (request_valid_i && request_i.ends) begin
          state_q <= writes && strobes_q != '0 ? Act : Skip;
        end else if (request_valid_i) begin
          word_q[8*lane_q+:8] <= request_i.data;
          strobes_q[lane_q] <= 1'b1;
          lane_q <= lane_q + 1'b1;
          if (lane_q == '1) state_q <= header_q.operation == LinkEcho ? SendWord : Act;
        end
      end
      Act: begin
        if (header_q.operation == LinkReadRegisters) header_q.argument <= word_q;
        start_memory_o <= !to_core;
        start_core_o <= to_core && fresh_q;
        if (to_core && !fresh_q) word_q <= kept_q;
        state_q <= to_core && !fresh_q ? SendWord : Access;
      end
      Access: begin
        if (!finished_i) begin
          if (!writes) word_q <= to_core ? core_data_i : memory_data_i;
        end else begin
          if (failed_i) word_q <= '0;
          if (failed_i && to_core) status_q.core_failed <= 1'b1;
          if (failed_i && !to_core) status_q.memory_failed <= 1'b1;
          header_q.argument <= {header_q.argument[31:2] + 1'b1, 2'b0};
          state_q <= writes ? Next : SendWord;
        end
      end
      Wait: begin
        header_q.argument[WaitBits-1:0] <= header_q.argument[WaitBits-1:0] - 1'b1;
        waited_q <= header_q.argument[WaitBits-1:0] == '0;
        if (waited_q || status_q.irq) state_q <= Skip;
      end
      Skip: if (request_valid_i && request_i.ends) state_q <= SendAttempt;
      SendAttempt: begin
        if (can_send) {reply_valid_o, reply_o} <= {2'b10, header_q.attempt};
        if (can_send) state_q <= SendStatus;
      end
      SendStatus: begin
        if (can_send) {reply_valid_o, reply_o} <= {2'b10, 8'(status_q)};
        if (can_send) state_q <= SendEnd;
      end
      default: begin
        index_q <= '0;
        if (can_send) {reply_valid_o, reply_o.ends} <= '1;
        if (can_send) state_q <= Header;
      end
    endcase

    if (!rst_ni) begin
      state_q <= Header;
      {status_q, expected_q, dropped_q, index_q} <= '0;
      {reply_valid_o, reply_o, start_memory_o, start_core_o} <= '0;
    end
  end
endmodule

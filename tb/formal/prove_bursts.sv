// Whatever a load's or a store's operands, each burst is aligned, stays within 4 KiB, and moves only bytes of the
// window. With the AXI writer's proof, no program can write outside its window.
module prove_bursts
  import tpu_config_pkg::*;
  import tpu_dma_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input logic                   clk_i,
  input logic                   resets_i,
  input set_t                   set_i,
  input logic                   start_i,
  input logic [31:0]            bytes_i,
  input logic                   halves_i,
  input logic [19:0]            page_i,
  input logic [31:0]            window_bytes_i,
  input logic [MemoryPorts-1:0] ready_i
);
  logic rst_n, busy;
  logic [31:0] window_q, window_bytes_q, first, start, rest;
  logic [MemoryPorts-1:0] valid;
  logic [33:0] bytes;
  fault_e fault;
  transfer_t transfer;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));

  // The registers ignore writes while a program runs.
  always_ff @(posedge clk_i) if (!rst_n) {window_q, window_bytes_q} <= {page_i, 12'b0, window_bytes_i};

  tpu_bursts bursts (
    .clk_i, .rst_ni(rst_n), .set_i, .start_i(start_i && !busy), .bytes_i, .halves_i, .window_address_i(window_q),
    .window_bytes_i(window_bytes_q), .busy_o(busy), .fault_o(fault), .valid_o(valid), .ready_i, .transfer_o(transfer)
  );
  formal_offer #($bits(transfer_t)) offer (clk_i, rst_n, valid != '0, (valid & ready_i) != '0, transfer);

  assign first = transfer.burst.address - window_q;
  assign bytes = 34'(transfer.burst.length) * PortBytes;
  assign {start, rest} = {bursts.memory_q - window_q, 32'(bursts.last_q)};

  always_comb begin
    if (rst_n) begin
      if (valid != '0) begin
        GoesToOnePort : assert ($onehot(valid));
        IsAligned : assert (transfer.burst.address % PortBytes == 0);
        StaysWithinAPage : assert (34'(transfer.burst.address[11:0]) + bytes + PortBytes <= PageBytes);
        StaysInTheWindow : assert (34'(first) + bytes + 34'(transfer.high) <= 34'(window_bytes_q));
        EndsAtTheWindowsEnd : cover (34'(first) + bytes + 34'(transfer.high) == 34'(window_bytes_q) && bytes > 0 && first > 0);
      end
      IsRefused : cover (fault == FaultMemoryRange);
      // For induction.
      assert (window_q[11:0] == '0 && $onehot(bursts.port_q));
      if (bursts.running_q && fault == FaultNone) begin
        assert (rest >= start % BurstBytes && 34'(start - start % BurstBytes) + 34'(rest) < 34'(window_bytes_q));
      end
    end
  end
endmodule

// Three FIFOs as valid/ready channels, and a RAM.
module tb_storage (
  input  logic        clk_i,
  input  logic        rst_ni,

  // FIFOs of 2 and of 5 entries, and a deep one of 8.
  input  logic        in_valid_i[3],
  output logic        in_ready_o[3],
  input  logic [31:0] in_i[3],
  output logic        out_valid_o[3],
  input  logic        out_ready_i[3],
  output logic [31:0] out_o[3],
  output logic        deep_empty_o,

  // 12 words of four bytes.
  input  logic        read_i,
  input  logic [3:0]  read_address_i,
  output logic [31:0] read_data_o,
  input  logic        write_i,
  input  logic [3:0]  write_address_i,
  input  logic [3:0]  write_strobes_i,
  input  logic [31:0] write_data_i
);
  for (genvar number = 0; number < 3; number++) begin : g_fifo
    logic push, pop;
    assign push = in_valid_i[number] && in_ready_o[number];
    assign pop = out_valid_o[number] && out_ready_i[number];

    if (number < 2) begin : g_shallow
      tpu_fifo #(.item_t(logic [31:0]), .Depth(number == 0 ? 2 : 5)) fifo (
        .clk_i, .rst_ni, .room_o(in_ready_o[number]), .push_i(push), .item_i(in_i[number]),
        .valid_o(out_valid_o[number]), .pop_i(pop), .item_o(out_o[number])
      );
    end else begin : g_deep
      tpu_deep_fifo #(.item_t(logic [31:0]), .Depth(8)) fifo (
        .clk_i, .rst_ni, .room_o(in_ready_o[number]), .push_i(push), .item_i(in_i[number]),
        .valid_o(out_valid_o[number]), .pop_i(pop), .item_o(out_o[number]), .empty_o(deep_empty_o)
      );
    end
  end

  tpu_ram #(.Depth(12), .Width(32), .Parts(4)) ram (.*);
endmodule

// The buffer's side of some clients' ports, for BufferModel: grants what it allows, and turns each granted
// access back into a span.
module tb_buffer_ports
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
#(
  parameter int unsigned Clients = 1
) (
  input  access_t            accesses_i[Clients],
  output logic [Clients-1:0] granted_o,
  input  logic [31:0]        allowed_i,
  output logic [63:0]        spans_o[Clients]
);
  function automatic logic [31:0] address_of(index_t index, bank_t bank, logic odd, offset_t offset);
    logic [31:0] address = '0;
    for (int unsigned place = 0; place < BufferBanks / 2; place++) begin
      logic [31:0] pair = 32'(index) * (BufferBanks / 2) + place;
      if (bank_of(pair, odd) == bank) address = (2 * pair + 32'(odd)) * RowBytes + 32'(offset);
    end
    return address;
  endfunction

  logic unused_allowed;
  assign unused_allowed = ^(allowed_i >> Clients);

  for (genvar client = 0; client < Clients; client++) begin : g_client
    access_t access;
    logic odd;

    assign access = accesses_i[client];
    assign odd = access.starts_odd;
    assign granted_o[client] = allowed_i[client] || access.banks == '0;

    always_comb begin
      spans_o[client] = '0;
      if (allowed_i[client] && access.banks != '0) begin
        spans_o[client] = {16'(access.high), 16'(access.low),
                           address_of(access.line_indices[odd], access.line_banks[odd], odd, access.offset)};
      end
    end
  end
endmodule

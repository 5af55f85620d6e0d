// Grants each client all the banks that it asks for, or none, in the same cycle. Client 0 comes first.
// Fixed priority starves nobody for long: a unit that runs ahead soon waits for the ones that it holds up.
module tpu_bank_arbiter
  import tpu_config_pkg::*;
  import tpu_buffer_pkg::*;
#(
  parameter int unsigned Clients = 2
) (
  input  access_t                accesses_i[Clients],
  output logic [Clients-1:0]     granted_o,            // Also set for a client that asks for nothing.
  output logic [Clients-1:0]     served_o,             // Granted, and has banks.
  output logic [BufferBanks-1:0] used_o,
  output index_t                 indices_o[BufferBanks],
  output logic [$clog2(Clients)-1:0] owners_o[BufferBanks]
);
  always_comb begin
    used_o = '0;
    granted_o = '1;
    served_o = '0;
    for (int unsigned bank = 0; bank < BufferBanks; bank++) begin
      indices_o[bank] = '0;
      owners_o[bank] = '0;
    end
    for (int unsigned client = 0; client < Clients; client++) begin
      if ((accesses_i[client].banks & used_o) != '0) begin
        granted_o[client] = 1'b0;
      end else if (accesses_i[client].banks != '0) begin
        served_o[client] = 1'b1;
        used_o |= accesses_i[client].banks;
        for (int unsigned bank = 0; bank < BufferBanks; bank++) begin
          if (accesses_i[client].banks[bank]) begin
            indices_o[bank] = accesses_i[client].line_indices[bank%2];
            owners_o[bank] = $clog2(Clients)'(client);
          end
        end
      end
    end
  end
endmodule

// Shares the buffer's ports and banks, for reads or for writes. Client c uses port c modulo `Ports`.
//
// A client is granted its access, in the same cycle, unless an earlier client asks for its port or for one of its
// banks. Whether that one is granted does not matter, so all clients are decided side by side.
// Fixed priority starves nobody for long: a unit that runs ahead soon waits for the ones that it holds up.
module tpu_bank_arbiter
  import tpu_config_pkg::*;
  import tpu_buffer_pkg::*;
#(
  parameter  int unsigned Clients  = 2,
  parameter  int unsigned Ports    = 1,
  localparam type         client_t = logic [$clog2(Clients)-1:0],
  localparam type         port_t   = logic [(Ports > 1 ? $clog2(Ports) : 1)-1:0]
) (
  input  logic               clk_i,
  input  access_t            accesses_i[Clients],
  output logic [Clients-1:0] granted_o,               // Also set for a client that asks for nothing.
  output logic [Ports-1:0]   claimed_o,
  output client_t            claimants_o[Ports],

  // In the cycle after the grant.
  output access_t            served_o[Ports],
  output banks_t             used_o,
  output index_t             indices_o[BufferBanks],
  output port_t              owners_o[BufferBanks]
);
  always_comb begin
    automatic banks_t wanted = '0;
    granted_o = '1;
    claimed_o = '0;
    for (int unsigned port = 0; port < Ports; port++) claimants_o[port] = client_t'(port);
    for (int unsigned client = 0; client < Clients; client++) begin
      if (accesses_i[client].banks != '0) begin
        granted_o[client] = !claimed_o[client%Ports] && (accesses_i[client].banks & wanted) == '0;
        if (!claimed_o[client%Ports]) claimants_o[client%Ports] = client_t'(client);
        claimed_o[client%Ports] = 1'b1;
        wanted |= accesses_i[client].banks;
      end
    end
  end

  for (genvar port = 0; port < Ports; port++) begin : g_port
    access_t served_q;

    always_ff @(posedge clk_i) begin
      if (claimed_o[port]) begin
        served_q <= accesses_i[claimants_o[port]];
        if (!granted_o[claimants_o[port]]) served_q.banks <= '0;
      end else begin
        served_q.banks <= '0;
      end
    end
    assign served_o[port] = served_q;
  end

  always_comb begin
    automatic index_t even = 'x, odd = 'x;
    used_o = '0;
    for (int unsigned bank = 0; bank < BufferBanks; bank++) {indices_o[bank], owners_o[bank]} = 'x;
    for (int unsigned port = 0; port < Ports; port++) begin
      if (served_o[port].banks != '0) begin
        even = index_of(served_o[port].span.address, 1'b0);
        odd = index_of(served_o[port].span.address, 1'b1);
        used_o |= served_o[port].banks;
        for (int unsigned bank = 0; bank < BufferBanks; bank++) begin
          if (served_o[port].banks[bank]) {indices_o[bank], owners_o[bank]} = {bank % 2 == 0 ? even : odd, port_t'(port)};
        end
      end
    end
  end
endmodule

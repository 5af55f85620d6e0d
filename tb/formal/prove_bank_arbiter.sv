// No two clients get one bank or one port. Priority is fixed, so a client can wait while earlier ones have rows left,
// but never longer: in each cycle that it waits, one of those rows is served.
module prove_bank_arbiter
  import tpu_buffer_pkg::*;
#(
  localparam int unsigned Clients = 5,
  localparam int unsigned Ports   = 3
) (
  input logic                    clk_i,
  input logic                    resets_i,
  input access_t [Clients-1:0]   wishes_i,
  input logic [Clients-1:0][3:0] rows_i     // That each client has to move, after a reset.
);
  logic rst_n;
  access_t accesses[Clients], served[Ports];
  logic [Clients-1:0] asks, granted, moves, moved_q;
  logic [Clients-1:0][3:0] left_q;
  access_t [Clients-1:0] accesses_q;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));

  tpu_bank_arbiter #(.Clients(Clients), .Ports(Ports)) arbiter (
    .clk_i, .accesses_i(accesses), .granted_o(granted), .claimed_o(), .claimants_o(), .served_o(served), .used_o(),
    .indices_o(), .owners_o()
  );

  assign moves = asks & granted;
  always_ff @(posedge clk_i) moved_q <= moves;

  for (genvar client = 0; client < Clients; client++) begin : g_client
    logic [7:0] earlier_left, earlier_at_start, earlier_rows_q, waited_q;

    assign accesses[client] = left_q[client] != '0 ? wishes_i[client] : '0;
    assign asks[client] = accesses[client].banks != '0;

    always_comb begin
      {earlier_left, earlier_at_start} = '0;
      for (int unsigned other = 0; other < client; other++) begin
        earlier_left += 8'(left_q[other]);
        earlier_at_start += 8'(rows_i[other]);
      end
    end

    always_ff @(posedge clk_i) begin
      accesses_q[client] <= accesses[client];
      left_q[client] <= rst_n ? left_q[client] - 4'(moves[client]) : rows_i[client];
      waited_q <= rst_n ? waited_q + 8'(!granted[client]) : '0;
      if (!rst_n) earlier_rows_q <= earlier_at_start;
    end

    always_comb begin
      if (rst_n) begin
        for (int unsigned other = 0; other < client; other++) begin
          if (moves[client] && moves[other]) begin
            assert ((accesses[client].banks & accesses[other].banks) == '0 && client % Ports != other % Ports);
          end
        end
        GetsWhatItAskedFor : assert (!moved_q[client] || served[client%Ports] == accesses_q[client]);
        WaitsOnlyForEarlierRows : assert (9'(waited_q) + 9'(earlier_left) <= 9'(earlier_rows_q));
        IsServedAfterWaiting : cover (moves[client] && waited_q == client);
      end
    end
  end
endmodule

// The control registers, and the interrupt. A register that does not exist reads as zero and ignores writes.
module tpu_control
  import tpu_config_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic                   clk_i,
  input  logic                   rst_ni,
  output logic                   irq_o,

  input  logic                   write_i,
  input  logic [11:0]            write_offset_i,
  input  logic [31:0]            write_data_i,
  input  logic [3:0]             write_strobes_i,
  input  logic                   read_i,
  input  logic [11:0]            read_offset_i,
  output logic [31:0]            read_data_o,

  output launch_t                launch_o,
  output logic                   running_o,
  output logic                   idle_o,  // Nothing here changes until the host comes.
  input  logic                   halted_i,
  input  report_t                reports_i[UnitCount],
  input  logic                   bus_idle_i,
  input  logic [MemoryPorts-1:0] beats_read_i,
  input  logic [MemoryPorts-1:0] beats_written_i,

  output link_orders_t           link_orders_o,
  input  logic                   links_awaited_i,
  input  link_e                  faulty_link_i,
  input  link_counts_t           link_counts_i[LinkCount]
);
  function automatic logic [31:0] written(logic [31:0] old);
    logic [3:0][7:0] bytes = old;
    for (int unsigned i = 0; i < 4; i++) if (write_strobes_i[i]) bytes[i] = write_data_i[8*i+:8];
    return bytes;
  endfunction

  // ---- Running a program ----

  command_t command;
  events_t outcome, events;
  fault_report_t fault;
  logic [31:0] pc;
  logic starts, busy, stalled, clears;

  assign command = write_i && 32'(write_offset_i) == CommandRegister ? command_t'(written('0)) : '0;
  assign clears = starts || !rst_ni;

  tpu_supervisor supervisor (
    .clk_i, .rst_ni, .command_i(command), .reports_i, .halted_i, .bus_idle_i, .links_awaited_i, .faulty_link_i,
    .stalled_o(stalled),
    .starts_o(starts), .running_o, .busy_o(busy), .outcome_o(outcome), .events_o(events), .fault_o(fault), .pc_o(pc)
  );

  logic [63:0] cycles, bytes_read, bytes_written;
  logic [31:0] activity_cycles[UnitCount];

  tpu_counters counters (
    .clk_i, .clear_i(clears), .running_i(running_o), .reports_i, .beats_read_i, .beats_written_i,
    .cycles_o(cycles), .bytes_read_o(bytes_read), .bytes_written_o(bytes_written),
    .activity_i(activity_e'(read_offset_i[2+:$bits(activity_e)])), .activity_cycles_o(activity_cycles)
  );

  // ---- Marks ----

  typedef struct packed {
    units_t      units;
    logic [31:0] cycle;
  } mark_t;

  units_t marking;
  mark_t mark;
  logic mark_room, has_mark, marks_lost_q, unused_empty;

  for (genvar unit = 0; unit < UnitCount; unit++) begin : g_mark
    assign marking[unit] = running_o && reports_i[unit].mark;
  end

  tpu_deep_fifo #(.item_t(mark_t), .Depth(MarkDepth)) marks (
    .clk_i, .rst_ni(!clears), .room_o(mark_room), .push_i(marking != '0 && mark_room), .item_i({marking, cycles[31:0]}),
    .valid_o(has_mark), .pop_i(has_mark && read_i && 32'(read_offset_i) == MarkCycleRegister), .item_o(mark),
    .empty_o(unused_empty)
  );

  always_ff @(posedge clk_i) marks_lost_q <= !clears && (marks_lost_q || (marking != '0 && !mark_room));

  // ---- Writes ----

  events_t enabled_q, pending_q;
  link_settings_t links_q;

  assign link_orders_o = '{settings: links_q, starts: clears, running: running_o, stalled: stalled};
  assign idle_o = !busy && !write_i && events == '0 && irq_o == ((pending_q & enabled_q) != '0);

  function automatic logic [31:0] page(logic [31:0] address);
    return address & ~(PageBytes - 1);
  endfunction

  always_ff @(posedge clk_i) begin
    pending_q <= pending_q | events;
    irq_o <= (pending_q & enabled_q) != '0;
    if (write_i) begin
      case (32'(write_offset_i))
        InterruptEnableRegister: enabled_q <= events_t'(written(32'(enabled_q)));
        InterruptPendingRegister: pending_q <= pending_q & ~events_t'(written('0)) | events;
        ProgramAddressRegister: if (!busy) launch_o.program_address <= page(written(launch_o.program_address));
        ProgramWordsRegister: if (!busy) launch_o.program_words <= written(launch_o.program_words);
        WindowAddressRegister: if (!busy) launch_o.window_address <= page(written(launch_o.window_address));
        WindowBytesRegister: if (!busy) launch_o.window_bytes <= written(launch_o.window_bytes);
        ArgumentRegister: launch_o.argument <= written(launch_o.argument);
        LinksRegister: if (HasLinks && !busy) links_q <= written(links_q);
        default: ;
      endcase
    end
    if (!rst_ni) {launch_o, enabled_q, pending_q, irq_o, links_q} <= '0;
  end

  // ---- Reads ----

  function automatic logic [31:0] register_at(logic [31:0] offset);
    localparam int unsigned UnitBytes = 4 * 2 ** $bits(activity_e);
    localparam int unsigned ActivitiesBytes = UnitBytes * 2 ** $bits(unit_e);  // They start at a multiple of this.
    localparam int unsigned LinkCountersBytes = 4 * LinkCounterCount * LinkCount;  // Likewise.
    unit_e unit = unit_e'(offset / UnitBytes);
    status_t status = '{busy: busy, done: outcome.done, faulted: outcome.faulted, marks_lost: marks_lost_q};
    if (offset / ActivitiesBytes == ActivitiesRegister / ActivitiesBytes) begin
      return 32'(unit) < UnitCount && PresentUnits[unit] ? activity_cycles[unit] : '0;
    end
    if (offset / LinkCountersBytes == LinkCountersRegister / LinkCountersBytes) begin
      return link_counts_i[offset/4/LinkCounterCount%LinkCount][offset/4%LinkCounterCount];
    end
    for (int unsigned number = 0; number < ParameterCount; number++) begin
      if (offset == ParametersRegister + 4 * number) return Parameters[number];
    end
    case (offset)
      IdentityRegister: return Identity;
      VersionRegister: return IsaVersion;
      StatusRegister: return 32'(status);
      InterruptEnableRegister: return 32'(enabled_q);
      InterruptPendingRegister: return 32'(pending_q);
      ProgramAddressRegister: return launch_o.program_address;
      ProgramWordsRegister: return launch_o.program_words;
      WindowAddressRegister: return launch_o.window_address;
      WindowBytesRegister: return launch_o.window_bytes;
      ArgumentRegister: return launch_o.argument;
      LinksRegister: return links_q;
      FaultRegister: return 32'(fault);
      ProgramCounterRegister: return pc;
      MarkUnitsRegister: return has_mark ? 32'(mark.units) : '0;
      MarkCycleRegister: return has_mark ? mark.cycle : '0;
      CyclesRegister: return cycles[31:0];
      CyclesRegister + 4: return cycles[63:32];
      BytesReadRegister: return bytes_read[31:0];
      BytesReadRegister + 4: return bytes_read[63:32];
      BytesWrittenRegister: return bytes_written[31:0];
      BytesWrittenRegister + 4: return bytes_written[63:32];
      default: return '0;
    endcase
  endfunction

  always_comb begin
    read_data_o = 'x;
    if (read_i) read_data_o = register_at(32'(read_offset_i));
  end
endmodule

// The types that pass between the sequencer, the units and the control block.
package tpu_pkg;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;

  typedef logic [ProgramBits-1:0] pc_t;
  typedef logic [UnitCount-1:0] units_t;  // Bit u stands for unit u.
  typedef logic signed [PositionBits-1:0] position_t;

  localparam bit HasLinks = LinkBytes > 0;
  localparam units_t PresentUnits = ~(units_t'(!Transposer) << UnitTranspose
                                    | units_t'(!HasLinks) << UnitSend | units_t'(!HasLinks) << UnitReceive);

  // What the host sets before it starts a program.
  typedef struct packed {
    logic [31:0] program_address;
    logic [31:0] program_words;
    logic [31:0] window_address;
    logic [31:0] window_bytes;
    logic [31:0] argument;
  } launch_t;

  // A word on its way to a unit, with its register operand already added.
  typedef struct packed {
    logic        sets;
    logic        runs;     // With neither of these, it is a `sync`.
    logic [7:0]  operand;
    logic [31:0] value;
    pc_t         pc;
  } queued_t;

  typedef struct packed {
    logic        valid;
    logic [7:0]  operand;
    logic [31:0] value;
  } set_t;

  // A unit overlaps a few instructions, and names each by a ticket.
  localparam int unsigned Tickets = 4;
  typedef logic [$clog2(Tickets)-1:0] ticket_t;

  // From a unit's queue to the unit.
  typedef struct packed {
    set_t    setting;
    logic    start;
    ticket_t ticket;  // Of the instruction that started last.
  } issue_t;

  // From a unit back to its queue.
  typedef struct packed {
    logic      holds_operands;  // From the cycle after `start`, for as long as they must not change.
    logic      finished;        // One pulse for each instruction, in order.
    activity_e activity;        // Read only while an instruction is unfinished.
    fault_e    fault;
    ticket_t   fault_ticket;
  } progress_t;

  typedef struct packed {
    units_t take;
    units_t give;
  } semaphore_use_t;

  typedef struct packed {
    units_t signalled;  // Bit u: a signal from unit u can be taken.
    units_t full;       // Bit u: no further signal to unit u fits.
  } semaphore_state_t;

  // From the sequencer and each unit's queue to the control block.
  typedef struct packed {
    activity_e   activity;
    logic        mark;
    fault_e      fault;
    logic [31:0] pc;  // The word at fault. The sequencer always gives its own.
  } report_t;

  // ---- Device memory ----

  // Bursts are aligned to this size, so none crosses a 4 KiB boundary. Two fit in a port's share of DmaBytes.
  localparam int unsigned BurstBytes = DmaBytes / MemoryPorts >= 1024 ? 512 : DmaBytes / MemoryPorts / 2;

  typedef logic [8*PortBytes-1:0] beat_t;

  typedef struct packed {
    logic [31:0] address;
    logic [7:0]  length;   // Beats less one, as in AXI.
  } burst_t;

  typedef struct packed {
    logic  error;
    logic  last;
    beat_t data;
  } read_beat_t;

  typedef struct packed {
    logic [PortBytes-1:0] strobes;
    beat_t                data;
  } write_beat_t;

  // ---- Elements ----

  // The base-two logarithm of an element's bytes.
  function automatic logic [1:0] element_size(element_e element);
    case (element)
      ElementInt8, ElementUint8: return 2'd0;
      ElementInt16, ElementUint16, ElementBf16: return 2'd1;
      default: return 2'd2;
    endcase
  endfunction

  function automatic logic is_float(element_e element);
    return element == ElementBf16 || element == ElementFloat32;
  endfunction

  // Whether this chip can write the element to the buffer.
  function automatic logic is_storable(element_e element);
    return element != ElementIndex && (FloatingPoint || !is_float(element));
  endfunction

  function automatic logic is_between_one_and(logic [9:0] count, logic [9:0] most);
    return count != '0 && count <= most;
  endfunction
endpackage

// The inter-chip interconnect: what crosses a link, and what passes between the links and the rest of the chip.
package tpu_ici_pkg;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;

  // A chip without links still has the types, and the pins.
  localparam int unsigned PayloadBits = LinkBytes > 0 ? 8 * LinkBytes : 8;
  localparam int unsigned ParcelBytes = ParcelFlits * PayloadBits / 8;
  localparam int unsigned Parcels = LinkFlits > 0 ? LinkFlits / ParcelFlits : 2;

  typedef logic [LinkCount-1:0] links_t;  // Bit l stands for link l.
  typedef logic [PayloadBits-1:0] payload_t;
  typedef logic [8*ParcelBytes-1:0] parcel_data_t;

  // As the header has them. Both ends count for ever, and these wrap at twice the largest window.
  typedef logic [8:0] flit_count_t;
  typedef logic [5:0] parcel_count_t;
  typedef logic [9:0] ending_t;
  typedef logic [9:0] distance_t;

  typedef logic [$clog2(Parcels)-1:0] slot_t;

  typedef struct packed {
    ending_t      ending;
    parcel_data_t data;
  } parcel_t;

  typedef struct packed {
    logic [31:0]  crc;
    payload_t     payload;
    flit_header_t header;
  } flit_t;

  localparam int unsigned FlitBits = $bits(flit_t);

  function automatic parcel_count_t parcel_of(flit_count_t number);
    return parcel_count_t'(32'(number) / ParcelFlits);
  endfunction

  function automatic logic [31:0] bytes_of(ending_t ending);
    return ending == '0 ? ParcelBytes : 32'(ending);
  endfunction

  typedef logic [PayloadBits+$bits(flit_header_t)-1:0] message_t;
  typedef message_t crc_taps_t[32];

  // Each bit of a CRC is the parity of some bits of the message.
  function automatic crc_taps_t crc_taps();
    crc_taps_t taps;
    for (int unsigned crc_bit = 0; crc_bit < 32; crc_bit++) begin
      logic [31:0] effect = 1;
      message_t own = '0;
      for (int unsigned i = 0; i < $bits(message_t); i++) begin
        effect = effect >> 1 ^ {32{effect[0]}} & 32'h82f6_3b78;
        own = {own[$bits(message_t)-2:0], effect[crc_bit]};
      end
      taps[crc_bit] = own;
    end
    return taps;
  endfunction

  localparam crc_taps_t CrcTaps = crc_taps();

  // CRC-32C of the header's bytes and then the payload's. It notices any five wrong bits, and any burst of 32.
  function automatic logic [31:0] crc_of(flit_header_t header, payload_t payload);
    message_t message = {payload, header} ^ message_t'(32'hffff_ffff);
    logic [31:0] crc = '0;
    for (int unsigned i = 0; i < 32; i++) crc = {~^(message & CrcTaps[i]), crc[31:1]};
    return crc;
  endfunction

  // From the send unit. A parcel reserves its place before it is read from the buffer.
  typedef struct packed {
    links_t wanted;  // A run on the link is unfinished.
    links_t reserves;
    links_t pushes;
  } sending_t;

  // From the receive unit. A parcel comes in the cycle after its pop.
  typedef struct packed {
    links_t wanted;
    links_t pops;
    links_t mismatched;
  } receiving_t;

  // To both.
  typedef struct packed {
    links_t room;
    links_t arrived;
    logic   settled;  // The neighbours have received all that was sent.
    fault_e send_fault;
    fault_e receive_fault;
  } link_state_t;

  // From the control block.
  typedef struct packed {
    link_settings_t settings;
    logic           starts;
    logic           running;
    logic           stalled;  // No unit works.
  } link_orders_t;

  typedef logic [LinkCounterCount-1:0][31:0] link_counts_t;
endpackage

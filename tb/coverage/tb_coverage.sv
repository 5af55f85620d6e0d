// Notes which instructions, faults and activities a chip meets, and adds them to events.txt in the working folder.
module tb_coverage
  import tpu_isa_pkg::*;
(
  input logic clk_i
);
  import "DPI-C" function void SaveLineCounts();

  bit opcodes[2**$bits(opcode_e)], steps[2**$bits(vector_op_e)], faults[2**$bits(fault_e)];
  bit runs[UnitCount], activities[UnitCount][2**$bits(activity_e)];

  always_ff @(posedge clk_i) begin
    if (tpu.running) begin
      if (tpu.core.sequencer.done || tpu.halted) opcodes[tpu.core.sequencer.word_q.opcode] <= 1'b1;
      if (tpu.core.vector.lanes.alu.valid_i) steps[tpu.core.vector.lanes.alu.op_i] <= 1'b1;
    end
    if (tpu.control.events.faulted) faults[tpu.control.fault.cause] <= 1'b1;
  end

  for (genvar unit = 0; unit < UnitCount; unit++) begin : g_unit
    always_ff @(posedge clk_i) if (tpu.running) activities[unit][tpu.reports[unit].activity] <= 1'b1;

    if (unit > 0) begin : g_queued
      always_ff @(posedge clk_i) if (tpu.running && tpu.core.progress[unit].finished) runs[unit] <= 1'b1;
    end
  end

  final begin
    int file;
    file = $fopen("events.txt", "a");
    foreach (opcodes[i]) if (opcodes[i]) $fdisplay(file, "opcode %0d", i);
    foreach (steps[i]) if (steps[i]) $fdisplay(file, "vector_op %0d", i);
    foreach (faults[i]) if (faults[i]) $fdisplay(file, "fault %0d", i);
    foreach (runs[i]) if (runs[i]) $fdisplay(file, "unit %0d", i);
    foreach (activities[i, j]) if (activities[i][j]) $fdisplay(file, "unit %0d activity %0d", i, j);
    $fclose(file);
    SaveLineCounts();
  end
endmodule

bind tpu tb_coverage coverage (.clk_i);

tpu_sdram_pkg.sv
tpu_burst_cursor.sv
tpu_memory_ports.sv
tpu_block_memory.sv
tpu_sdram_upkeep.sv
tpu_sdram.sv

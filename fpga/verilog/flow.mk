# Writes CHIP as plain Verilog. The top Makefile generates OUT's packages and then runs this.

OUT := build/verilog/$(CHIP)
SOURCES := $(OUT)/tpu_config_pkg.sv $(OUT)/tpu_isa_pkg.sv $(addprefix rtl/,$(file < rtl/sources.f))

.DELETE_ON_ERROR:

$(OUT).v: $(SOURCES) $(wildcard fpga/verilog/*.*) build/venv/yosys/installed
	$(YOSYS) -q -l $(OUT)/yosys.log -p "$(READ_SOURCES) --keep-hierarchy --top tpu $(SOURCES); \
	  script fpga/verilog/words.ys; write_verilog -noparallelcase $(OUT)/instances.v"
	python3 -B fpga/verilog/name_modules.py $(OUT)/instances.v $@.part
	mv $@.part $@

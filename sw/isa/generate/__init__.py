"""Build-time generators that turn isa.toml and the presets into C++, SystemVerilog and Markdown."""

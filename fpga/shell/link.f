tpu_link_pkg.sv
tpu_uart_rx.sv
tpu_uart_tx.sv
tpu_link_receiver.sv
tpu_link_sender.sv
tpu_link_port.sv
tpu_link_server.sv
tpu_link.sv

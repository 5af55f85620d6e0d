vtpu_library(driver SOURCES allocator.cc device.cc LINKS vtpu_isa)
vtpu_library(open_device SOURCES model_transport.cc open_device.cc LINKS vtpu_driver vtpu_platform vtpu_reference)

find_package(ZLIB REQUIRED)
vtpu_library(serial
  SOURCES link_frame.cc link_session.cc serial_port.cc serial_transport.cc
  LINKS vtpu_driver ZLIB::ZLIB)

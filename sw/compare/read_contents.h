#pragma once

#include "sw/driver/device.h"
#include "sw/reference/machine.h"

namespace vtpu::compare {

// Runs a program that copies the chip's RAMs out, and overwrites some of them as it goes. A simulated chip's
// first state follows from its seed, so one device can be spent to learn another's.
reference::Contents ReadContents(Device& device);

}  // namespace vtpu::compare

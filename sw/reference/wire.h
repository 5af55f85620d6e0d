// The links between the machines of a pod. They lose nothing, and take no time.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

#include "sw/isa/instruction.h"

namespace vtpu::reference {

struct Parcel {
  std::vector<std::byte> bytes;
  bool ends_run = false;
};

// One direction of a link: what one chip has sent, and the other has not yet received.
using Wire = std::deque<Parcel>;

// Null for a link that is not enabled.
struct LinkEnd {
  Wire* out = nullptr;
  Wire* in = nullptr;
};

using LinkEnds = std::array<LinkEnd, isa::kLinks.size()>;

}  // namespace vtpu::reference

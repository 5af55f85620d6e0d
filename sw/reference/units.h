// One function for each unit's instruction. Each takes it by value, as a coroutine outlives its call.
#pragma once

#include "sw/isa/units.h"
#include "sw/reference/storage.h"
#include "sw/reference/task.h"

namespace vtpu::reference {

Task Execute(isa::Load load, Port& port);
Task Execute(isa::Store store, Port& port);
Task Execute(isa::Weights weights, Port& port);
Task Execute(isa::Matrix matrix, Port& port);
Task Execute(isa::Activate activate, Port& port);
Task Execute(isa::Vector vector, Port& port);
Task Execute(isa::Transpose transpose, Port& port);
Task Execute(isa::Send send, Port& port);
Task Execute(isa::Receive receive, Port& port);

// The work of an iteration that handles so many bytes or products.
constexpr int64_t WorkOf(int64_t elements) { return 1 + elements / 256; }

}  // namespace vtpu::reference

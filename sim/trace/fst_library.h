#pragma once

namespace vtpu::sim {

// Whether a file that the FST library has closed since the last call is incomplete.
bool TakeFstWriteFailure();

}  // namespace vtpu::sim

// The yardstick for the simulation's speed.
#pragma once

namespace vtpu::bench {

// Of a plain triple loop on INT8 matrices of 512 x 512, the second transposed. It is the best of a few runs.
double ScalarLoopMacsPerSecond();

}  // namespace vtpu::bench

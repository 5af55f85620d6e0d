#pragma once

#include <cstdint>

#include "sw/import/tflite/schema_generated.h"

namespace vtpu::tflite {

// Throws InputError if a verified model has too many operators, or would be far larger than its file. Any
// number of a FlatBuffer's offsets may lead to the same list, which unpacking copies for each.
void RequireUnpackable(const schema::Model& model, int64_t file_bytes);

}  // namespace vtpu::tflite

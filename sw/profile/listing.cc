#include "sw/profile/listing.h"

#include "sw/isa/decoder.h"
#include "sw/isa/encoder.h"

namespace vtpu::profile {

void ForEachInstruction(std::span<const uint64_t> words,
                        const std::function<void(uint32_t word, const isa::Instruction&)>& visit) {
  isa::Encoder encoder;
  for (const isa::Instruction& instruction : isa::Decode(words)) {
    encoder.Add(instruction);
    if (!std::holds_alternative<isa::Label>(instruction.operation))
      visit(encoder.words().size() - 1, instruction);
  }
}

}  // namespace vtpu::profile

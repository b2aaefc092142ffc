#include "compiler/nir/analysis/frequency.h"

#include <algorithm>

namespace halfpipe::nir {

Frequencies estimate_frequencies(const Shader& shader, const Nesting& nesting)
{
   constexpr uint32_t iterations = 4;
   constexpr uint32_t most = 64;

   Frequencies frequencies(shader.blocks.size(), 1);
   for (const BlockId block : nesting.order()) {
      if (const ConstructId loop = nesting.loop(block))
         frequencies[block] = std::min(frequencies[nesting.before(loop)] * iterations, most);
   }
   return frequencies;
}

} // namespace halfpipe::nir

#include "compiler/nir/analysis/use_counts.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {

UseCounts count_uses(const Shader& shader)
{
   UseCounts counts(shader.num_values());
   for (const BlockId block : all_blocks(shader))
      for_each_use(shader, block, [&](Value source) { ++counts[source]; });
   return counts;
}

} // namespace halfpipe::nir

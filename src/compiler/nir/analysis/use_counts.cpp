#include "compiler/nir/analysis/use_counts.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {
namespace {

UseCounts count_uses_in(const Shader& shader, std::span<const BlockId> blocks)
{
   UseCounts counts(shader.num_values());
   for (const BlockId block : blocks)
      for_each_use(shader, block, [&](Value source) { ++counts[source]; });
   return counts;
}

} // namespace

UseCounts count_uses(const Shader& shader)
{
   return count_uses_in(shader, all_blocks(shader));
}

UseCounts count_uses(const Shader& shader, FunctionId function)
{
   return count_uses_in(shader, blocks_of(shader, function));
}

} // namespace halfpipe::nir

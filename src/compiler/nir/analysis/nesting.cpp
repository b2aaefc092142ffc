#include "compiler/nir/analysis/nesting.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir {

Nesting::Nesting(const Shader& shader)
   : order_(all_blocks(shader)), blocks_(shader.blocks.size()),
     constructs_(shader.constructs.size())
{
   for (uint32_t position = 0; position < order_.size(); ++position) {
      Place& place = blocks_[order_[position]];
      place.position = position;
      if (place.closes)
         constructs_[place.closes].end = position;

      const Exit exit = shader[order_[position]].exit;
      if (exit.kind != Exit::Kind::Enter)
         continue;
      const Construct& construct = shader[exit.construct];
      const bool is_loop = construct.kind == Construct::Kind::Loop;
      constructs_[exit.construct].begin = position + 1;
      blocks_[construct.first] = {.depth = place.depth + 1,
                                  .parent = exit.construct,
                                  .loop = is_loop ? exit.construct : place.loop};
      if (construct.else_first)
         blocks_[construct.else_first] = blocks_[construct.first];
      blocks_[construct.after] = place;
      blocks_[construct.after].closes = exit.construct;
   }
}

std::vector<ConstructId> innermost_loops(const Shader& shader, const Nesting& nesting)
{
   std::vector<ConstructId> loops;
   ConstructId latest;
   for (const BlockId block : nesting.order()) {
      const Exit exit = shader[block].exit;
      if (exit.kind == Exit::Kind::Enter && shader[exit.construct].kind == Construct::Kind::Loop)
         latest = exit.construct;
      else if (exit.kind == Exit::Kind::Repeat && exit.construct == latest)
         loops.push_back(latest);
   }
   return loops;
}

} // namespace halfpipe::nir

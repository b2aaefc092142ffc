// The walk that lower_int64 and lower_int8 share.

#pragma once

#include "compiler/nir/rewrite.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::nir {

/// Whether an instruction's result or one of its sources has this size.
inline bool involves_size(const Shader& shader, const Instr& instr, unsigned bit_size)
{
   return instr.bit_size == bit_size || std::ranges::any_of(instr.sources(), [&](Value source) {
             return shader[source].bit_size == bit_size;
          });
}

/// Rebuilds all that involves one size. `to_parts(b, value)` gives the values that stand for one of
/// that size, each of `part_size` bits, and `from_parts(b, parts)` is its inverse: phis carry the
/// parts instead. `lower(b, instr)` rewrites any other instruction.
template <typename ToParts, typename FromParts, typename Lower>
bool replace_size(Shader& shader, unsigned bit_size, unsigned part_size, ToParts to_parts,
                  FromParts from_parts, Lower lower)
{
   const std::vector<BlockId> blocks = all_blocks(shader);
   const auto involved = [&](Value value) {
      return involves_size(shader, shader[value], bit_size);
   };
   if (std::ranges::none_of(blocks, [&](BlockId block) {
          return std::ranges::any_of(shader[block].instrs, involved);
       }))
      return false;

   // An old phi stays in its block, for its sources, until the walk has passed all its edges.
   IdVector<Value, Values> new_phis(shader.num_values());
   for (const BlockId block : blocks) {
      const std::vector<Value> phis = shader[block].phis;
      const std::vector<Value> rest = std::exchange(shader[block].instrs, {});
      Builder b(shader, Builder::Style::Verbatim);
      b.move_to(block);
      for (const Value phi : phis) {
         if (shader[phi].bit_size != bit_size)
            continue;
         for (unsigned i = 0; i < div_round_up(bit_size, part_size); ++i)
            new_phis[phi].push_back(add_phi(shader, block, part_size));
         b.position = shader[phi].position;
         shader.replace(phi, from_parts(b, new_phis[phi]));
      }
      shader[block].instrs.insert(shader[block].instrs.end(), rest.begin(), rest.end());
   }

   Rewriter rewriter(shader);
   for (const BlockId block : blocks) {
      rewriter.rewrite_block(block, [&](Builder& b, Value value, Instr& instr) -> Rewritten {
         b.flags = {};
         return involved(value) ? lower(b, instr) : Rewritten{};
      });
      Builder& b = rewriter.builder;
      b.flags = {};
      for (const BlockId successor : successors(shader, b.block())) {
         for (const Value phi : shader[successor].phis) {
            if (shader[phi].bit_size != bit_size)
               continue;
            const Values parts = to_parts(b, shader.resolve(phi_source(shader, phi, b.block())));
            for (unsigned i = 0; i < parts.size(); ++i)
               phi_source(shader, new_phis[phi][i], b.block()) = parts[i];
         }
      }
   }
   rewriter.finish();
   return true;
}

} // namespace halfpipe::nir

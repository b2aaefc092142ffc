// Replaces a load by the value that was last stored to, or loaded from, the same address.
//
// A walk in program order remembers the latest scalars that were stored or loaded. It forgets those
// that a write or a barrier might touch. At the top of a loop, it forgets those that any iteration
// might touch.

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {
namespace {

// Keeping an older value live tends to cost more registers than loading it again.
constexpr size_t max_remembered = 64;

bool is_forwardable(const Instr& instr)
{
   return is_offset_access(instr) && instr.has_index(Index::access) &&
          !instr.access().has_any(AccessFlag::Volatile | AccessFlag::Coherent);
}

bool clobbers(const Instr& instr)
{
   return instr.is(Trait::Writes) || instr.op == Op::barrier;
}

class Forwarder {
public:
   Forwarder(Shader& shader, bool robust)
      : shader_(shader), robust_(robust), nesting_(shader), dominance_(shader, nesting_.order()),
        written_in_(shader.constructs.size())
   {
   }

   bool run()
   {
      find_writes();
      Rewriter rewriter(shader_, Builder::Style::Verbatim);
      for (const BlockId block : nesting_.order()) {
         if (const ConstructId loop = nesting_.loop(block); loop && shader_[loop].first == block)
            forget({.modes = written_in_[loop]});
         rewriter.rewrite_block(
            block, [&](Builder& b, Value value, Instr& instr) { return visit(b, value, instr); });
      }
      return rewriter.finish();
   }

private:
   struct Known {
      MemoryRange where; ///< One scalar.
      BlockId block;
      Value value;
      int component = -1; ///< Of `value`, if that is a load.
   };

   void find_writes()
   {
      for (const BlockId block : nesting_.order()) {
         const ConstructId parent = nesting_.parent(block);
         if (!parent)
            continue;
         if (const ConstructId closed = nesting_.closed_by(block))
            written_in_[parent] |= written_in_[closed];
         for (const Value value : shader_[block].instrs) {
            if (clobbers(shader_[value]))
               written_in_[parent] |= shader_.accessed_modes(shader_[value]);
         }
      }
   }

   Rewritten visit(Builder& b, Value value, const Instr& instr)
   {
      if (clobbers(instr))
         forget(MemoryRange::of(shader_, instr));
      // With robust access a store past the end of its buffer is dropped, and a load reads zero.
      if (!is_forwardable(instr) || (robust_ && instr.op == Op::store_ssbo))
         return {};

      const MemoryRange range = MemoryRange::of(shader_, instr);
      const bool is_load = instr.num_components > 0;
      if (is_load) {
         if (Values known = recall(b, range, instr); !known.empty())
            return known;
      }
      if (known_.size() > max_remembered)
         known_.erase(known_.begin(), known_.end() - max_remembered);
      for (unsigned i = 0; i < range.count; ++i) {
         known_.push_back(is_load
                             ? Known{range.scalar(i), instr.block, value, int(i)}
                             : Known{range.scalar(i), instr.block, instr.variadic_sources()[i]});
      }
      return {};
   }

   void forget(const MemoryRange& written)
   {
      std::erase_if(known_,
                    [&](const Known& known) { return known.where.may_overlap(shader_, written); });
   }

   const Known* find(const MemoryRange& scalar, BlockId block) const
   {
      for (const Known& known : known_) {
         if (known.where.has_origin_of(scalar) && known.where.begin == scalar.begin &&
             known.where.bit_size == scalar.bit_size && dominance_.dominates(known.block, block))
            return &known;
      }
      return nullptr;
   }

   /// The components of the load if all of them are known, and otherwise none.
   Values recall(Builder& b, const MemoryRange& range, const Instr& load)
   {
      SmallVector<Known, 4> found;
      for (unsigned i = 0; i < range.count; ++i) {
         const Known* known = find(range.scalar(i), load.block);
         if (!known)
            return {};
         found.push_back(*known);
      }

      Values values;
      for (const Known& known : found) {
         if (known.component >= 0)
            shader_[known.value].flags &= load.flags;
         values.push_back(known.component < 0 ? known.value
                                              : b.extract(known.value, known.component));
      }
      return values;
   }

   Shader& shader_;
   const bool robust_;
   const Nesting nesting_;
   const Dominance dominance_;
   IdVector<ConstructId, Modes> written_in_;
   std::vector<Known> known_;
};

} // namespace

bool opt_load_store(Shader& shader, const PipelineKey& key)
{
   const auto is_load = [](const Instr& instr) {
      return instr.is(Trait::Reads) && instr.num_components && is_forwardable(instr);
   };
   return any_instr(shader, is_load) && Forwarder(shader, key.robust_buffer_access).run();
}

} // namespace halfpipe::nir

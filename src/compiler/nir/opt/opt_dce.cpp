// Marks what side effects need, and removes the rest. Control flow is marked like values: a
// construct is needed if it holds something that is, or chooses the source of a needed phi, or
// holds a break from a construct that is needed. So dead loops and chains of dead ifs go at once.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/memory_access.h"
#include "compiler/nir/opt/opt.h"

#include <bit>

namespace halfpipe::nir {
namespace {

bool is_observable(const Instr& instr)
{
   return instr.is(Trait::SideEffect) || (instr.is(Trait::Reads) && is_volatile(instr));
}

class DeadCode {
public:
   explicit DeadCode(Shader& shader)
      : shader_(shader), nesting_(shader), used_(shader.num_values()),
        needed_(shader.constructs.size())
   {
   }

   bool run()
   {
      mark();
      for (const BlockId block : nesting_.order())
         sweep(block);
      if (has_dead_constructs_)
         remove_constructs();
      shader_.apply_replacements();
      return progress_;
   }

private:
   static constexpr uint16_t all_components = UINT16_MAX;

   void mark()
   {
      for (const BlockId block : nesting_.order()) {
         for (const Value value : shader_[block].instrs) {
            if (is_observable(shader_[value]))
               use(value);
         }
         // Without a way out, there is no block to go on with in its place.
         const ConstructId closed = nesting_.closed_by(block);
         if (closed && shader_[closed].kind == Construct::Kind::Loop &&
             shader_[block].predecessors.empty())
            need(closed);
      }
      while (!values_.empty() || !constructs_.empty()) {
         while (!values_.empty()) {
            const Value value = values_.back();
            values_.pop_back();
            mark_inputs(shader_[value]);
         }
         if (!constructs_.empty()) {
            const ConstructId construct = constructs_.back();
            constructs_.pop_back();
            mark_inputs(shader_[construct]);
         }
      }
   }

   void use(Value value, uint16_t components = all_components)
   {
      if (!std::exchange(used_[value], used_[value] | components))
         values_.push_back(value);
   }

   void need(ConstructId construct)
   {
      if (construct && !std::exchange(needed_[construct], true))
         constructs_.push_back(construct);
   }

   void mark_inputs(const Instr& instr)
   {
      if (!instr.block)
         return;
      need(nesting_.parent(instr.block));
      if (instr.op == Op::extract)
         return use(instr.source(0), 1U << instr.component() % 16);
      if (instr.op == Op::phi)
         need(nesting_.closed_by(instr.block));
      for (const Value source : instr.sources())
         use(source);
   }

   void mark_inputs(const Construct& construct)
   {
      if (construct.kind == Construct::Kind::If)
         use(construct.condition);
      need(nesting_.parent(construct.after));
      for (const BlockId exit : shader_[construct.after].predecessors)
         need(nesting_.parent(exit));
   }

   void sweep(BlockId id)
   {
      Block& block = shader_[id];
      progress_ |= std::erase_if(block.phis, [&](Value phi) { return !used_[phi]; }) > 0;
      progress_ |= std::erase_if(block.instrs,
                                 [&](Value value) { return !used_[value] || !trim(value); }) > 0;
      has_dead_constructs_ |=
         block.exit.kind == Exit::Kind::Enter && !needed_[block.exit.construct];
   }

   /// Drops unused components from both ends of a load, and renumbers its extracts, which come
   /// later. Returns whether the instruction stays.
   bool trim(Value value)
   {
      Instr& instr = shader_[value];
      if (instr.op == Op::extract && has_trimmed_) {
         const Value vector = instr.source(0);
         if (shader_[vector].num_components == 1) {
            shader_.replace(value, vector);
            return false;
         }
         if (is_offset_load(shader_[vector]))
            instr.set_component(instr.component() - std::countr_zero(used_[vector]));
      } else if (instr.num_components > 1 && used_[value] != all_components &&
                 is_offset_load(instr)) {
         const unsigned skipped = std::countr_zero(used_[value]);
         const unsigned count = std::bit_width(used_[value]) - skipped;
         if (count < instr.num_components) {
            instr.num_components = count;
            instr.set_base(instr.base() + skipped * instr.bit_size / 8);
            progress_ = has_trimmed_ = true;
         }
      }
      return true;
   }

   void remove_constructs()
   {
      for (const BlockId block : nesting_.order()) {
         const ConstructId parent = nesting_.parent(block);
         if (parent && !needed_[parent])
            continue;
         for (Exit exit = shader_[block].exit;
              exit.kind == Exit::Kind::Enter && !needed_[exit.construct];
              exit = shader_[block].exit)
            join_blocks(shader_, block, shader_[exit.construct].after);
      }
      progress_ = true;
   }

   Shader& shader_;
   const Nesting nesting_;
   IdVector<Value, uint16_t> used_; ///< A bit for each component that is read.
   IdVector<ConstructId, uint8_t> needed_;
   SmallVector<Value, 128> values_; ///< Marked, but their inputs not yet.
   SmallVector<ConstructId, 16> constructs_;
   bool has_dead_constructs_ = false;
   bool has_trimmed_ = false;
   bool progress_ = false;
};

} // namespace

bool opt_dce(Shader& shader)
{
   return DeadCode(shader).run();
}

} // namespace halfpipe::nir

// Dead code elimination: marks all that the side effects need, and removes the rest.
//
// Constructs are marked like values, so dead loops and chains of dead ifs go in one pass. A
// construct is needed if it holds something that is needed, if it chooses the source of a needed
// phi, or if it holds a break from a needed construct.

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"

#include <bit>

namespace halfpipe::nir {
namespace {

bool is_observable(const Shader& shader, const Instr& instr)
{
   if (instr.is(Trait::Kills))
      return shader.as_constant(instr.source(0)) != 0;
   return instr.is(Trait::SideEffect) || (instr.is(Trait::Reads) && is_volatile(instr));
}

/// A loop may read such memory only to wait until another invocation has written it.
bool reads_coherently(const Instr& instr)
{
   return instr.is(Trait::Reads) && instr.has_index(Index::access) &&
          instr.access().has(AccessFlag::Coherent);
}

class DeadCode {
public:
   explicit DeadCode(Shader& shader)
      : shader_(shader), nesting_(shader), uses_(shader.num_values()),
        needed_(shader.constructs.size())
   {
   }

   bool run()
   {
      mark();
      for (const BlockId block : to_sweep_)
         sweep(block);
      if (has_trimmed_) {
         for (const BlockId block : nesting_.order())
            renumber_extracts(block);
      }
      remove_constructs();
      shader_.apply_replacements();
      return progress_;
   }

private:
   static constexpr uint16_t all_components = UINT16_MAX;

   struct Use {
      uint16_t components = 0; ///< A bit for each that is read.
      uint8_t skipped = 0;     ///< How many were trimmed from the front.
      bool is_passed = false;  ///< Whether the backward walk has been here already.
   };

   /// Backwards, so that nearly every use is seen before its definition. The others are queued.
   void mark()
   {
      const std::vector<BlockId>& order = nesting_.order();
      for (size_t i = order.size(); i-- > 0;)
         mark_block(order[i]);
      while (!values_.empty() || !constructs_.empty()) {
         drain_constructs();
         while (!values_.empty()) {
            const Instr& instr = shader_[values_.back()];
            values_.pop_back();
            need(nesting_.parent(instr.block));
            mark_inputs(instr);
         }
      }
   }

   void mark_block(BlockId id)
   {
      const Block& block = shader_[id];
      bool holds_any = false;
      bool is_intact = true;
      for (const std::vector<Value>* list : {&block.instrs, &block.phis}) {
         for (size_t i = list->size(); i-- > 0;) {
            const Value value = (*list)[i];
            const Instr& instr = shader_[value];
            Use& use = uses_[value];
            if (!use.components &&
                (is_observable(shader_, instr) || (reads_coherently(instr) && nesting_.loop(id))))
               use.components = all_components;
            use.is_passed = true;
            is_intact &= use.components && !can_trim(instr, use.components);
            holds_any |= use.components != 0;
            if (use.components)
               mark_inputs(instr);
         }
      }
      if (!is_intact)
         to_sweep_.push_back(id);
      if (holds_any)
         need(nesting_.parent(id));
      // An endless loop stays. Removing it would make the unreachable block after it run.
      const ConstructId closed = nesting_.closed_by(id);
      if (closed && shader_[closed].kind == Construct::Kind::Loop && block.predecessors.empty())
         need(closed);
      drain_constructs();
   }

   void drain_constructs()
   {
      while (!constructs_.empty()) {
         const ConstructId construct = constructs_.back();
         constructs_.pop_back();
         mark_inputs(shader_[construct]);
      }
   }

   void use(Value value, uint16_t components = all_components)
   {
      Use& use = uses_[value];
      if (use.is_passed && !use.components)
         values_.push_back(value);
      use.components |= components;
   }

   void need(ConstructId construct)
   {
      if (construct && !std::exchange(needed_[construct], true))
         constructs_.push_back(construct);
   }

   void mark_inputs(const Instr& instr)
   {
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

   static bool can_trim(const Instr& instr, uint16_t used)
   {
      return instr.num_components > 1 && used != all_components &&
             !(used & 1 && used >> (instr.num_components - 1)) && is_offset_load(instr);
   }

   void sweep(BlockId id)
   {
      Block& block = shader_[id];
      progress_ |= std::erase_if(block.phis, [&](Value phi) { return !uses_[phi].components; }) > 0;
      progress_ |=
         std::erase_if(block.instrs, [&](Value value) { return !uses_[value].components; }) > 0;
      for (const Value value : block.instrs) {
         if (can_trim(shader_[value], uses_[value].components))
            trim(shader_[value], uses_[value]);
      }
   }

   /// Drops unused components from both ends of a load.
   void trim(Instr& load, Use& use)
   {
      use.skipped = std::countr_zero(use.components);
      load.num_components = std::bit_width(use.components) - use.skipped;
      load.set_base(load.base() + use.skipped * load.bit_size / 8);
      progress_ = has_trimmed_ = true;
   }

   void renumber_extracts(BlockId block)
   {
      for (const Value value : shader_[block].instrs) {
         Instr& extract = shader_[value];
         if (extract.op != Op::extract)
            continue;
         extract.set_component(extract.component() - uses_[extract.source(0)].skipped);
         if (shader_[extract.source(0)].num_components == 1)
            shader_.replace(value, extract.source(0));
      }
   }

   void remove_constructs()
   {
      for (const BlockId block : nesting_.order()) {
         const ConstructId parent = nesting_.parent(block);
         if (parent && !needed_[parent])
            continue;
         for (Exit exit = shader_[block].exit;
              exit.kind == Exit::Kind::Enter && !needed_[exit.construct];
              exit = shader_[block].exit) {
            join_blocks(shader_, block, shader_[exit.construct].after);
            progress_ = true;
         }
      }
   }

   Shader& shader_;
   const Nesting nesting_;
   IdVector<Value, Use> uses_;
   IdVector<ConstructId, uint8_t> needed_;
   SmallVector<Value, 128> values_; ///< Marked, but their inputs not yet.
   SmallVector<ConstructId, 16> constructs_;
   SmallVector<BlockId, 32> to_sweep_;
   bool has_trimmed_ = false;
   bool progress_ = false;
};

} // namespace

bool opt_dce(Shader& shader)
{
   return DeadCode(shader).run();
}

} // namespace halfpipe::nir

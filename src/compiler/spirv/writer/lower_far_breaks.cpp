// A far break notes how deep its target lies, and leaves only the innermost switch or loop. After
// each construct that it has to cross, a test sends it further.
//
//    outer: loop {                      outer: loop {
//       loop {                             leaving = none
//          if (c) break outer              loop {
//          ...                    ->          if (c) { leaving = depth of outer; break }
//       }                                     ...
//       ...                                }
//    }                                     if (leaving < depth of the inner loop) break
//                                          ...
//                                       }
//
// One variable serves all targets, so a switch whose cases fall through costs a test for each case.
// The new edges take away dominance, so values leave the crossed constructs through variables.

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/demote_values.h"
#include "compiler/spirv/writer/breaks.h"

namespace halfpipe::nir {
namespace {

using spirv::Breaks;

enum class Step : uint8_t { ToSwitchOrLoop, OneConstruct };

class FarBreaks {
public:
   FarBreaks(Shader& shader, Step step)
      : shader_(shader), step_(step), nesting_(shader), breaks_(shader, nesting_),
        crossings_(shader.constructs.size()), targets_(shader.constructs.size()),
        b_(shader, Builder::Style::Verbatim)
   {
   }

   bool lower()
   {
      for (const BlockId block : nesting_.order()) {
         if (needs_steps(block))
            plan(block);
      }
      if (far_.empty())
         return false;

      demote_crossing_values();
      leaving_ = add_variable(32, false);
      for (const ConstructId id : crossings_.keys()) {
         if (targets_.contains(id.index))
            demote_phis(shader_[id].after);
         if (crossings_[id])
            store(nesting_.before(id), leaving_, b_.imm(UINT32_MAX));
      }
      for (const BlockId block : far_) {
         store(block, leaving_, depth_of(shader_[block].exit.construct));
         set_exit(shader_, block, {Exit::Kind::Break, next_step(block)});
      }
      for (const ConstructId id : crossings_.keys()) {
         if (crossings_[id])
            add_tests(id, crossings_[id]);
      }
      shader_.apply_replacements();
      return true;
   }

private:
   /// Where far breaks go on to from the block after a construct.
   struct Crossing {
      ConstructId continued;
      ConstructId left;

      explicit operator bool() const { return continued || left; }
   };

   bool needs_steps(BlockId block) const
   {
      const auto [kind, target] = shader_[block].exit;
      if (kind != Exit::Kind::Break)
         return false;
      if (step_ == Step::ToSwitchOrLoop)
         return breaks_.kind(block) == Breaks::Kind::Far;
      if (breaks_.kind(block) == Breaks::Kind::Dead)
         return false;
      // `if (c) break` from the construct around it is as short as a step can be.
      const ConstructId parent = nesting_.parent(block);
      const bool is_short = shader_[parent].kind == Construct::Kind::If &&
                            nesting_.parent(shader_[parent].after) == target;
      return breaks_.is_switch(target) && parent != target && !is_short;
   }

   /// The construct that a step from `block` leaves.
   ConstructId next_step(BlockId block) const
   {
      return step_ == Step::OneConstruct ? nesting_.parent(block) : breaks_.breakable(block);
   }

   void plan(BlockId block)
   {
      const ConstructId target = shader_[block].exit.construct;
      far_.push_back(block);
      targets_.insert(target.index);
      for (ConstructId crossed = next_step(block); crossed != target;) {
         shader_.spend(1);
         const BlockId after = shader_[crossed].after;
         if (breaks_.is_continued(target) &&
             nesting_.loop(after) == nesting_.loop(shader_[target].after)) {
            crossings_[crossed].continued = target;
            return;
         }
         crossed = crossings_[crossed].left = next_step(after);
      }
   }

   void demote_crossing_values()
   {
      IdVector<BlockId, ConstructId> innermost_crossed(shader_.blocks.size());
      for (const BlockId block : nesting_.order()) {
         if (const ConstructId parent = nesting_.parent(block))
            innermost_crossed[block] =
               crossings_[parent] ? parent : innermost_crossed[nesting_.before(parent)];
      }
      demote_values(shader_, nesting_, [&](BlockId definition, BlockId use) {
         const ConstructId crossed = innermost_crossed[definition];
         return crossed && !nesting_.contains(crossed, use);
      });
   }

   VariableId add_variable(unsigned bit_size, bool is_relaxed)
   {
      const BaseType base = bit_size == 1 ? BaseType::Bool : BaseType::Uint;
      return shader_.variables.add({.type = shader_.types.scalar(base, bit_size),
                                    .function = shader_.entry_point,
                                    .relaxed = is_relaxed});
   }

   void store(BlockId block, VariableId variable, Value value)
   {
      b_.move_to(block);
      b_.store_deref(b_.deref_var(variable), std::array{value});
   }

   Value load(VariableId variable) { return b_.load_deref(b_.deref_var(variable))[0]; }
   Value depth_of(ConstructId construct)
   {
      return b_.imm(nesting_.depth(shader_[construct].after));
   }

   void demote_phis(BlockId block)
   {
      const std::vector<Value> rest = std::exchange(shader_[block].instrs, {});
      for (const Value phi : std::exchange(shader_[block].phis, {})) {
         const Instr& instr = shader_[phi];
         const VariableId variable = add_variable(instr.bit_size, instr.flags.has(Flag::Relaxed));
         for (uint32_t i = 0; i < instr.num_sources; ++i)
            store(shader_[block].predecessors[i], variable, instr.source(i));
         b_.move_to(block);
         shader_.replace(phi, load(variable));
      }
      shader_[block].instrs.insert(shader_[block].instrs.end(), rest.begin(), rest.end());
   }

   void add_tests(ConstructId crossed, Crossing crossing)
   {
      const BlockId after = shader_[crossed].after;
      // If only far breaks come here, the last of them need no test.
      if (shader_[after].exit.kind == Exit::Kind::Unreachable) {
         const ConstructId last =
            std::exchange(crossing.left ? crossing.left : crossing.continued, {});
         set_exit(shader_, after, {Exit::Kind::Break, last});
      }
      const std::vector<Value> rest = std::exchange(shader_[after].instrs, {});
      b_.move_to(after);
      const Value depth = load(leaving_);
      if (crossing.continued)
         b_.break_if(b_.ieq(depth, depth_of(crossing.continued)), crossing.continued);
      if (crossing.left)
         b_.break_if(b_.ult(depth, depth_of(crossed)), crossing.left);
      for (const Value value : rest)
         b_.keep(value);
   }

   Shader& shader_;
   const Step step_;
   const Nesting nesting_;
   const Breaks breaks_;
   IdVector<ConstructId, Crossing> crossings_;
   BitSet targets_;
   std::vector<BlockId> far_;
   Builder b_;
   VariableId leaving_;
};

} // namespace

bool lower_nested_breaks(Shader& shader)
{
   return !is_straight_line(shader) && FarBreaks(shader, Step::OneConstruct).lower();
}

bool lower_far_breaks(Shader& shader)
{
   return !is_straight_line(shader) && FarBreaks(shader, Step::ToSwitchOrLoop).lower();
}

} // namespace halfpipe::nir

// Two shaders that compute an invariant output by the same expression must get the same bits,
// whatever else they do. Exact rewrites keep that promise, so it is enough to take every freedom
// from the instructions that the output depends on, through memory and through branches too.

#include "compiler/nir/control_flow.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/varyings.h"
#include "util/bit_set.h"

namespace halfpipe::nir {
namespace {

class Propagation {
public:
   explicit Propagation(Shader& shader) : shader_(shader), seen_(shader.num_values()) {}

   void add(Value value)
   {
      if (seen_.insert(value.index))
         pending_.push_back(value);
   }

   void run()
   {
      while (!pending_.empty()) {
         Instr& instr = shader_[pending_.back()];
         pending_.pop_back();
         instr.flags = instr.flags.without(float_freedoms | Flag::Relaxed);
         for (const Value source : instr.sources())
            add(source);
         if (instr.op == Op::deref_var)
            shader_.variables[instr.variable()].relaxed = false;
         if (instr.is(Trait::Reads) && !shader_.is_pure(instr))
            add_writes(shader_.accessed_modes(instr));
         if (instr.op == Op::phi)
            add_conditions();
      }
   }

private:
   void add_writes(Modes modes)
   {
      if (modes_.has(modes))
         return;
      modes_ |= modes;
      for_each_instr(shader_, [&](Value value, const Instr& instr) {
         if (instr.is(Trait::Writes) && modes.has_any(shader_.accessed_modes(instr)))
            add(value);
      });
      add_conditions();
   }

   void add_conditions()
   {
      if (std::exchange(has_conditions_, true))
         return;
      for (const BlockId block : all_blocks(shader_)) {
         if (const Construct* branch = entered_if(shader_, block))
            add(branch->condition);
      }
   }

   Shader& shader_;
   BitSet seen_;
   std::vector<Value> pending_;
   Modes modes_;
   bool has_conditions_ = false;
};

} // namespace

bool propagate_invariant(Shader& shader)
{
   Values stores;
   for (const Value value : shader[output_block(shader)].instrs) {
      if (shader[value].op == Op::store_output && shader[value].invariant())
         stores.push_back(value);
   }
   if (stores.empty())
      return false;

   Propagation propagation(shader);
   for (const Value store : stores)
      propagation.add(store);
   propagation.run();
   return true;
}

} // namespace halfpipe::nir

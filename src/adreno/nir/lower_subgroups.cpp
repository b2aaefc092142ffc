// The hardware reads another invocation in two ways. movs reads one invocation for the whole wave,
// and shfl reads at one distance from each. So a shuffle is one instruction if its index is
// uniform, or is the invocation's own index and a uniform distance:
//
//    shuffle v, u              ->    read_invocation_adreno v, u
//    shuffle v, (own ^ u)      ->    shuffle_xor_adreno v, u
//
// Any other shuffle is a loop of the two. scans.cpp builds reductions and scans.

#include "adreno/nir/lower.h"
#include "adreno/nir/scans.h"
#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {
namespace {

/// How to lower one instruction. It is chosen first, since rewriting outdates the analysis.
struct Plan {
   Op op = Op::shuffle;   ///< For a shuffle, the one instruction that does it, if there is one.
   Value step;            ///< The instruction that applies the distance,
   unsigned distance = 0; ///< and which of its sources that is.
   bool is_converged = false;
};

class Planner {
public:
   explicit Planner(const Shader& shader) : shader_(shader), divergence_(shader) {}

   Plan plan(const Instr& instr) const
   {
      return instr.op == Op::shuffle ? plan_shuffle(instr)
                                     : Plan{.is_converged = is_converged(instr.block)};
   }

private:
   /// Looks through a mask that keeps a value within the subgroup.
   Value unwrapped(Value value) const
   {
      const Instr& instr = shader_[value];
      const bool wraps = instr.op == Op::iand &&
                         shader_.as_constant(instr.source(1)) == shader_.info.subgroup_size - 1;
      return wraps ? instr.source(0) : value;
   }

   /// Modulo the subgroup size, which is all that a shuffle at a distance depends on.
   bool is_own_index(Value value) const
   {
      const Op op = shader_[unwrapped(value)].op;
      return op == Op::load_subgroup_invocation || op == Op::load_local_invocation_index;
   }

   Plan plan_shuffle(const Instr& shuffle) const
   {
      const auto is_uniform = [&](Value value) {
         return !divergence_.is_divergent_at(value, shuffle.block);
      };
      if (is_uniform(shuffle.source(1)))
         return {Op::read_invocation_adreno};

      const Value index = unwrapped(shuffle.source(1));
      const Instr& step = shader_[index];
      const Op op = step.op == Op::ixor   ? Op::shuffle_xor_adreno
                    : step.op == Op::iadd ? Op::shuffle_down_adreno
                    : step.op == Op::isub ? Op::shuffle_up_adreno
                                          : Op::shuffle;
      if (op == Op::shuffle || !shader_.info.subgroup_size)
         return {};
      if (is_own_index(step.source(0)) && is_uniform(step.source(1)))
         return {op, index, 1};
      if (step.op != Op::isub && is_own_index(step.source(1)) && is_uniform(step.source(0)))
         return {op, index, 0};
      return {};
   }

   /// Whether every invocation of the wave runs the block together.
   bool is_converged(BlockId block) const
   {
      const Nesting& nesting = divergence_.nesting();
      for (; nesting.parent(block); block = nesting.before(nesting.parent(block))) {
         if (divergence_.is_divergent(nesting.parent(block)))
            return false;
      }
      return shader_.info.lowered.has(Lowering::Inlined);
   }

   const Shader& shader_;
   Divergence divergence_;
};

/// Each iteration takes the first invocation that still waits. It serves all that have the same
/// index as that one, and all whose index differs from their own in the same bits.
Value shuffle_in_loop(const Exchange& x, Value value, Value index)
{
   Builder& b = x.b;
   const Value flipped = b.ixor(index, x.own_index());
   const ConstructId loop = b.push_loop();
   const Value waiting = b.loop_phi(b.imm_bool(true));
   const Value so_far = b.loop_phi(value);

   const Value next_index = x.first_where(index, waiting);
   const Value same_index = b.ieq(index, next_index);
   const Value broadcast = b.bcsel(same_index, x.from_invocation(value, next_index), so_far);
   const Value next_flipped = x.first_where(flipped, waiting);
   const Value same_bits = b.ieq(flipped, next_flipped);
   const Value swapped = x.at_distance(Op::shuffle_xor_adreno, value, next_flipped);
   const Value result = b.bcsel(same_bits, swapped, broadcast);

   const Value still_waiting = b.iand(waiting, b.inot(b.ior(same_index, same_bits)));
   b.break_if(b.inot(b.vote_any(still_waiting)), loop);
   b.set_next(waiting, still_waiting);
   b.set_next(so_far, result);
   b.pop(loop);
   return result;
}

Value lower_shuffle(const Exchange& x, const Instr& shuffle, const Plan& plan)
{
   Builder& b = x.b;
   const Value value = shuffle.source(0);
   if (plan.step) {
      const Value distance = b.u2u(b[plan.step].source(plan.distance), 32);
      return x.at_distance(plan.op, value,
                           b.iand(distance, b.imm(b.shader.info.subgroup_size - 1)));
   }
   const Value index = b.u2u(shuffle.source(1), 32);
   return plan.op == Op::shuffle ? shuffle_in_loop(x, value, index)
                                 : x.from_invocation(value, index);
}

Rewritten lower(const Exchange& x, const Instr& instr, const Plan& plan)
{
   x.b.flags = {};
   switch (instr.op) {
   case Op::shuffle: return lower_shuffle(x, instr, plan);
   case Op::reduce:
   case Op::inclusive_scan:
   case Op::exclusive_scan: return build_scan(x, instr, plan.is_converged);
   default: break;
   }
   const bool moves_value = !instr.info().result.bit_size;
   if (!moves_value || instr.bit_size == 16 || instr.bit_size == 32)
      return {};
   return x.repeat_on(instr, instr.source(0));
}

} // namespace

bool lower_subgroups(Shader& shader, const isa::GpuInfo& gpu)
{
   const auto is_subgroup = [](const Instr& instr) { return instr.is(Trait::Subgroup); };
   if (!any_instr(shader, is_subgroup))
      return false;

   IdVector<Value, Plan> plans(shader.num_values());
   const Planner planner(shader);
   for_each_instr(shader, [&](Value value, const Instr& instr) {
      if (is_subgroup(instr))
         plans[value] = planner.plan(instr);
   });
   return rewrite(shader, [&](Builder& b, Value value, Instr& instr) {
      return is_subgroup(instr) ? lower({b, gpu}, instr, plans[value]) : Rewritten{};
   });
}

} // namespace halfpipe::nir

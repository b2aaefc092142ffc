// The hardware moves one value at a time across a wave, through a shared register. So shuffles and
// reductions become loops of such broadcasts, which all active invocations run together.
//
// A reduction first combines each *group* of 8 invocations, in three steps of brcst.active. Its
// loop then needs only one iteration for each group.

#include "adreno/nir/lower.h"
#include "compiler/nir/rewrite.h"
#include "util/bits.h"
#include "util/error.h"

#include <cmath>

namespace halfpipe::nir {
namespace {

/// Registers have 16 or 32 bits, so other sizes travel widened or in halves.
template <typename Move>
Value move_any_size(Builder& b, Value value, Move move)
{
   switch (b.size_of(value)) {
   case 1: return b.ine(move(b.b2i32(value)), b.imm(0));
   case 8: return b.u2u8(move(b.u2u32(value)));
   case 64: {
      const Value low = move(b.unpack_64_2x32_x(value));
      return b.pack_64_2x32(low, move(b.unpack_64_2x32_y(value)));
   }
   default: return move(value);
   }
}

Value broadcast(Builder& b, Value value, Value from_where)
{
   return move_any_size(
      b, value, [&](Value part) { return b.read_first_where(b.size_of(part), part, from_where); });
}

/// An iteration for each distinct index, so one if it is uniform.
Value shuffle(Builder& b, Value value, Value index)
{
   const Value invocation = b.load_subgroup_invocation();
   if (b[index].is_constant())
      return broadcast(b, value, b.ieq(invocation, index));

   const ConstructId loop = b.push_loop();
   const Value waiting = b.loop_phi(b.imm_bool(true));
   const Value so_far = b.loop_phi(value);
   const Value wanted = broadcast(b, index, waiting);
   const Value served = b.ieq(index, wanted);
   const Value result = b.bcsel(served, broadcast(b, value, b.ieq(invocation, wanted)), so_far);
   const Value still_waiting = b.iand(waiting, b.inot(served));
   b.break_if(b.inot(b.vote_any(still_waiting)), loop);
   b.set_next(waiting, still_waiting);
   b.set_next(so_far, result);
   b.pop(loop);
   return result;
}

Value identity(Builder& b, Op op, unsigned size)
{
   switch (op) {
   case Op::iadd:
   case Op::ior:
   case Op::ixor:
   case Op::umax:
   case Op::fadd: return b.imm(0, size);
   case Op::imul: return b.imm(1, size);
   case Op::iand:
   case Op::umin: return b.imm(bit_mask(size), size);
   case Op::imin: return b.imm(bit_mask(size - 1), size);
   case Op::imax: return b.imm(~bit_mask(size - 1), size);
   case Op::fmul: return b.imm_float(1, size);
   case Op::fmin: return b.imm_float(INFINITY, size);
   case Op::fmax: return b.imm_float(-INFINITY, size);
   default: fail("{} cannot combine the values of a subgroup", info(op).name);
   }
}

/// A value that leaves the other operand exactly as it is. The identity is not always that: adding
/// 0.0 changes -0.0, and a minimum with infinity changes a NaN.
Value neutral(Builder& b, Op op, unsigned size)
{
   if (op == Op::fadd)
      return b.imm_float(-0.0, size);
   return op == Op::fmin || op == Op::fmax ? b.imm_float(NAN, size) : identity(b, op, size);
}

Value is_last_active_of_group(Builder& b, Value invocation, uint32_t group_size)
{
   if (group_size == 1)
      return b.imm_bool(true);
   const Values active = b.ballot(b.imm_bool(true));
   const Value odd = b.ine(b.iand(invocation, b.imm(32)), b.imm(0));
   const Value upper = b.bcsel(odd, active[3], active[2]);
   const Value lower = b.bcsel(odd, active[1], active[0]);
   const Value word = b.bcsel(b.ult(invocation, b.imm(64)), lower, upper);
   const Value rest_of_group =
      b.ushr(b.imm(bit_mask(group_size)), b.iand(invocation, b.imm(group_size - 1)));
   return b.ieq(b.iand(b.ushr(word, invocation), rest_of_group), b.imm(1));
}

/// Combines the totals of the groups that count for each invocation: those of its cluster, or for a
/// scan those before its own.
Value combine_groups(Builder& b, const Instr& instr, Value inclusive, uint32_t group_size)
{
   const Value invocation = b.load_subgroup_invocation();
   const Value has_total = is_last_active_of_group(b, invocation, group_size);
   const Value group_start = b.iand(invocation, b.imm(~(group_size - 1)));

   const ConstructId loop = b.push_loop();
   const Value waiting = b.loop_phi(has_total);
   const Value so_far = b.loop_phi(neutral(b, instr.reduction(), instr.bit_size));
   const Value from = broadcast(b, invocation, waiting);
   Value counts = instr.op == Op::reduce ? b.imm_bool(true) : b.ult(from, group_start);
   if (instr.cluster_size())
      counts = b.iand(counts, b.ult(b.ixor(from, invocation), b.imm(instr.cluster_size())));
   const Value combined = b.alu(instr.reduction(), so_far, broadcast(b, inclusive, waiting));
   const Value result = b.bcsel(counts, combined, so_far);
   const Value still_waiting = b.iand(has_total, b.ult(from, invocation));
   b.break_if(b.inot(b.vote_any(still_waiting)), loop);
   b.set_next(waiting, still_waiting);
   b.set_next(so_far, result);
   b.pop(loop);
   return result;
}

Value combine(Builder& b, const Instr& instr)
{
   const Op op = instr.reduction();
   const unsigned size = instr.bit_size;
   Value inclusive = instr.source(0);
   if (instr.op == Op::reduce && !instr.cluster_size() && size == 1 && op != Op::ixor)
      return op == Op::iand ? b.vote_all(inclusive) : b.vote_any(inclusive);

   constexpr uint32_t widest_broadcast = 8;
   const uint32_t group_size = size != 16 && size != 32 ? 1
                               : instr.cluster_size()
                                  ? std::min(instr.cluster_size(), widest_broadcast)
                                  : widest_broadcast;
   Value exclusive = identity(b, op, size);
   for (uint32_t width = 2; width <= group_size; width *= 2) {
      const Value below = b.brcst_active_adreno(size, inclusive, neutral(b, op, size), {width});
      inclusive = b.alu(op, below, inclusive);
      exclusive = b.alu(op, below, exclusive);
   }
   const Value others = combine_groups(b, instr, inclusive, group_size);
   if (instr.op == Op::reduce)
      return others;
   return b.alu(op, others, instr.op == Op::inclusive_scan ? inclusive : exclusive);
}

/// The same operation on another value.
Value repeat_on(Builder& b, Instr instr, Value value)
{
   Values sources(instr.sources());
   sources[0] = value;
   instr.operands = sources.data();
   instr.bit_size = b.size_of(value);
   return b.add(instr);
}

Rewritten lower(Builder& b, Value, Instr& instr)
{
   if (!instr.is(Trait::Subgroup))
      return {};
   b.flags = {};
   switch (instr.op) {
   case Op::shuffle: return shuffle(b, instr.source(0), b.u2u(instr.source(1), 32));
   case Op::reduce:
   case Op::inclusive_scan:
   case Op::exclusive_scan: return combine(b, instr);
   default: break;
   }
   const bool moves_value = !instr.info().result.bit_size;
   if (!moves_value || instr.bit_size == 16 || instr.bit_size == 32)
      return {};
   return move_any_size(b, instr.source(0), [&](Value part) { return repeat_on(b, instr, part); });
}

} // namespace

bool lower_subgroups(Shader& shader)
{
   const auto is_subgroup = [](const Instr& instr) { return instr.is(Trait::Subgroup); };
   return any_instr(shader, is_subgroup) && rewrite(shader, lower);
}

} // namespace halfpipe::nir

// The hardware moves one value at a time across a wave, through a shared register. Shuffles and
// reductions are loops of such broadcasts, which all active invocations run together. A reduction
// takes its operands in lane order, so a float sum is the same in every invocation.

#include "compiler/nir/lower/lower.h"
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
   const Value lane = b.load_subgroup_invocation();
   if (b[index].is_constant())
      return broadcast(b, value, b.ieq(lane, index));

   const ConstructId loop = b.push_loop();
   const Value waiting = b.loop_phi(b.imm_bool(true));
   const Value so_far = b.loop_phi(value);
   const Value wanted = broadcast(b, index, waiting);
   const Value served = b.ieq(index, wanted);
   const Value result = b.bcsel(served, broadcast(b, value, b.ieq(lane, wanted)), so_far);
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

/// Whether the value of lane `from` counts towards the result in lane `lane`.
Value contributes(Builder& b, const Instr& instr, Value from, Value lane)
{
   const Value in_cluster = instr.cluster_size()
                               ? b.ult(b.ixor(from, lane), b.imm(instr.cluster_size()))
                               : b.imm_bool(true);
   if (instr.op == Op::reduce)
      return in_cluster;
   return b.iand(in_cluster,
                 instr.op == Op::inclusive_scan ? b.uge(lane, from) : b.ult(from, lane));
}

Value combine(Builder& b, const Instr& instr)
{
   const Value value = instr.source(0);
   const Op op = instr.reduction();
   if (instr.op == Op::reduce && !instr.cluster_size() && instr.bit_size == 1 && op != Op::ixor)
      return op == Op::iand ? b.vote_all(value) : b.vote_any(value);

   const Value lane = b.load_subgroup_invocation();
   const ConstructId loop = b.push_loop();
   const Value waiting = b.loop_phi(b.imm_bool(true));
   const Value so_far = b.loop_phi(identity(b, op, instr.bit_size));
   const Value has_any = b.loop_phi(b.imm_bool(false));
   const Value from = broadcast(b, lane, waiting);
   const Value operand = broadcast(b, value, waiting);
   // Zero is not quite the identity of a float sum, nor infinity of a minimum over NaNs.
   const bool is_float = info(op).result.base == BaseType::Float;
   const Value combined = b.alu(op, so_far, operand);
   const Value counts = contributes(b, instr, from, lane);
   const Value result =
      b.bcsel(counts, is_float ? b.bcsel(has_any, combined, operand) : combined, so_far);
   const Value still_waiting = b.ult(from, lane);
   b.set_next(has_any, b.ior(has_any, counts));
   b.break_if(b.inot(b.vote_any(still_waiting)), loop);
   b.set_next(waiting, still_waiting);
   b.set_next(so_far, result);
   b.pop(loop);
   return result;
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
   return rewrite(shader, lower);
}

} // namespace halfpipe::nir

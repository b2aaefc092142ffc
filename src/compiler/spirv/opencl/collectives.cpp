// OpenCL's sub_group_ and work_group_ functions that the whole group calls together.
//
// A workgroup function first does its work within each subgroup. Each subgroup then leaves its
// total in a slot of shared memory, and after a barrier every invocation combines the slots that it
// needs. A second barrier frees the slots for the next function.

#include "compiler/nir/derefs.h"
#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/opencl/opencl.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using spv::BuiltIn;
using spv::GroupOperation;

/// For the most invocations, 1,024, in the narrowest subgroups.
constexpr uint32_t max_subgroups = 16;

/// All the functions on values of one size share their slots.
Value slot(Context& c, unsigned bit_size, Value index)
{
   Builder& b = c.builder();
   const std::string name = fmt::format("subgroup totals {}", bit_size);
   for (const nir::VariableId id : c.shader.variables.keys()) {
      if (c.shader.variables[id].name == name)
         return b.deref_array(b.deref_var(id), index);
   }
   nir::Types& types = c.shader.types;
   const nir::TypeId type =
      types.array(types.scalar(nir::BaseType::Uint, bit_size), max_subgroups, bit_size / 8);
   return b.deref_array(b.deref_var(c.shader.variables.add({name, type, nir::Mode::Shared})),
                        index);
}

void wait_for_workgroup(Builder& b)
{
   b.barrier({.modes = nir::Mode::Shared, .waits = true, .workgroup_only = true});
}

/// Stores the value where the condition holds, for the whole workgroup to read.
void publish(Context& c, Value value, Value index, Value condition)
{
   Builder& b = c.builder();
   const nir::ConstructId branch = b.push_if(condition);
   b.store_deref(slot(c, b.size_of(value), index), {&value, 1});
   b.pop(branch);
   wait_for_workgroup(b);
}

/// Combines the slots below `end`, or gives the first if there is none.
Value combine_slots(Context& c, Op op, unsigned size, Value end)
{
   Builder& b = c.builder();
   const Value first = b.load_deref(slot(c, size, b.imm(0)))[0];
   const nir::ConstructId loop = b.push_loop();
   const Value i = b.loop_phi(b.imm(1));
   const Value total = b.loop_phi(first);
   b.break_if(b.uge(i, end), loop);
   b.set_next(total, b.alu(op, total, b.load_deref(slot(c, size, i))[0]));
   b.set_next(i, b.iadd(i, b.imm(1)));
   b.pop(loop);
   return total;
}

Value combine_subgroup(Builder& b, GroupOperation operation, Op op, Value value)
{
   const unsigned size = b.size_of(value);
   switch (operation) {
   case GroupOperation::Reduce: return b.reduce(size, value, {.reduction = op});
   case GroupOperation::InclusiveScan: return b.inclusive_scan(size, value, {.reduction = op});
   case GroupOperation::ExclusiveScan: return b.exclusive_scan(size, value, {.reduction = op});
   default: fail("the group operation must be a reduction or a scan");
   }
}

Value combine_workgroup(Context& c, GroupOperation operation, Op op, Value value)
{
   Builder& b = c.builder();
   const bool reduces = operation == GroupOperation::Reduce;
   const Value own = combine_subgroup(b, operation, op, value);
   const Value total = reduces ? own : combine_subgroup(b, GroupOperation::Reduce, op, value);
   const Value subgroup = system_value(c, BuiltIn::SubgroupId);
   publish(c, total, subgroup, b.elect());
   const Value end = reduces ? system_value(c, BuiltIn::NumSubgroups) : subgroup;
   const Value others = combine_slots(c, op, b.size_of(value), end);
   wait_for_workgroup(b);
   if (reduces)
      return others;
   const Value is_first = b.ieq(subgroup, b.imm(0));
   return b.bcsel(is_first, own, b.alu(op, others, own));
}

void read_combination(Context& c, bool in_workgroup, Scalar kind, Op op)
{
   const auto operation = c.in.as<GroupOperation>(0);
   ScalarList values(c.arg(1, kind, 0));
   for (Value& value : values) {
      value = in_workgroup ? combine_workgroup(c, operation, op, value)
                           : combine_subgroup(c.builder(), operation, op, value);
   }
   c.define(values);
}

void read_vote(Context& c, bool in_workgroup, Op op)
{
   Builder& b = c.builder();
   const Value condition = c.scalar_arg(0, Scalar::Bool);
   const Value vote = op == Op::iand ? b.vote_all(condition) : b.vote_any(condition);
   if (!in_workgroup)
      return c.define(vote);
   const Value subgroup = system_value(c, BuiltIn::SubgroupId);
   const Value number = b.b2i32(vote);
   publish(c, number, subgroup, b.elect());
   const Value votes = combine_slots(c, op, 32, system_value(c, BuiltIn::NumSubgroups));
   wait_for_workgroup(b);
   c.define(b.ine(votes, b.imm(0)));
}

/// The id has a component for each dimension. Those that it leaves out are 0.
Value has_local_id(Context& c, Scalars id)
{
   Builder& b = c.builder();
   Value matches = b.imm_bool(true);
   for (uint32_t axis = 0; axis < 3; ++axis) {
      const Value wanted = axis < id.size() ? b.u2u(id[axis], 32) : b.imm(0);
      matches = b.iand(matches, b.ieq(system_value(c, BuiltIn::LocalInvocationId, axis), wanted));
   }
   return matches;
}

void read_broadcast(Context& c, bool in_workgroup)
{
   Builder& b = c.builder();
   const Scalar kind = c.result_type().scalar == Scalar::Float ? Scalar::Float : Scalar::Int;
   const Scalars id = c.arg(1, Scalar::Int, in_workgroup ? 0 : 1);
   ScalarList values(c.arg(0, kind, 0));
   for (Value& value : values) {
      const unsigned size = b.size_of(value);
      if (in_workgroup) {
         publish(c, value, b.imm(0), has_local_id(c, id));
         value = b.load_deref(slot(c, size, b.imm(0)))[0];
         wait_for_workgroup(b);
      } else {
         value = b.shuffle(size, value, b.u2u(id[0], 32));
      }
   }
   c.define(values);
}

} // namespace

void read_collective(Context& c)
{
   using enum Scalar;
   c.require_kernel();
   const auto scope = static_cast<spv::Scope>(c.constant(c.in[0]));
   const bool in_workgroup = scope == spv::Scope::Workgroup;
   if (!in_workgroup && scope != spv::Scope::Subgroup)
      fail("the scope must be a subgroup or a workgroup");
   c.in = c.in.skip(1);
   switch (c.in.op()) {
   case OpGroupAll: return read_vote(c, in_workgroup, Op::iand);
   case OpGroupAny: return read_vote(c, in_workgroup, Op::ior);
   case OpGroupBroadcast: return read_broadcast(c, in_workgroup);
   case OpGroupIAdd: return read_combination(c, in_workgroup, Int, Op::iadd);
   case OpGroupFAdd: return read_combination(c, in_workgroup, Float, Op::fadd);
   case OpGroupFMin: return read_combination(c, in_workgroup, Float, Op::fmin);
   case OpGroupUMin: return read_combination(c, in_workgroup, Int, Op::umin);
   case OpGroupSMin: return read_combination(c, in_workgroup, Int, Op::imin);
   case OpGroupFMax: return read_combination(c, in_workgroup, Float, Op::fmax);
   case OpGroupUMax: return read_combination(c, in_workgroup, Int, Op::umax);
   case OpGroupSMax: return read_combination(c, in_workgroup, Int, Op::imax);
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv

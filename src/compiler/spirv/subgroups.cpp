#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/formulas.h"
#include "compiler/spirv/topics.h"

#include <bit>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using spv::BuiltIn;
using spv::GroupOperation;

constexpr uint32_t ballot_words = 4;

const Operand& numbers_arg(Context& c, uint32_t i)
{
   const Operand& operand = c.arg(i);
   if (!operand.type->is_scalar_or_vector())
      fail("%{} must be a scalar or a vector", c.in[i]);
   return operand;
}

Value index_arg(Context& c, uint32_t i)
{
   return c.builder().u2u(c.scalar_arg(i, Scalar::Int), 32);
}

Value own_index(Context& c)
{
   return system_value(c, BuiltIn::SubgroupLocalInvocationId);
}

/// A boolean crosses between invocations as a number.
template <typename Exchange>
Value across(Builder& b, Value value, Exchange exchange)
{
   if (b.size_of(value) != 1)
      return exchange(value, b.size_of(value));
   const Value number = exchange(b.b2i32(value), 32);
   return b.ine(number, b.imm(0));
}

template <typename Exchange>
void map_across(Context& c, uint32_t operand, Exchange exchange)
{
   ScalarList results;
   for (const Value value : c.scalars(numbers_arg(c, operand)))
      results.push_back(across(c.builder(), value, exchange));
   c.define(results);
}

void read_shuffle(Context& c, Value index)
{
   map_across(c, 0,
              [&](Value value, unsigned size) { return c.builder().shuffle(size, value, index); });
}

void read_all_equal(Context& c)
{
   Builder& b = c.builder();
   const Operand& operand = numbers_arg(c, 0);
   const Op equal = operand.type->scalar == Scalar::Float ? Op::feq : Op::ieq;
   Value all = b.imm_bool(true);
   for (const Value value : c.scalars(operand)) {
      const Value first = across(
         b, value, [&](Value own, unsigned size) { return b.read_first_invocation(size, own); });
      all = b.iand(all, b.alu(equal, value, first));
   }
   c.define(b.vote_all(all));
}

void read_quad_swap(Context& c)
{
   Builder& b = c.builder();
   const uint64_t direction = c.constant(c.in[1]);
   if (direction > 2)
      fail("a quad has no direction {}", direction);
   map_across(c, 0, [&](Value value, unsigned size) {
      return direction == 0   ? b.quad_swap_horizontal(size, value)
             : direction == 1 ? b.quad_swap_vertical(size, value)
                              : b.quad_swap_diagonal(size, value);
   });
}

void read_rotation(Context& c)
{
   Builder& b = c.builder();
   const Value size = c.in.num_operands() > 2 ? index_arg(c, 2) : b.load_subgroup_size();
   const Value mask = b.isub(size, b.imm(1));
   const Value own = own_index(c);
   const Value within = b.iand(b.iadd(own, index_arg(c, 1)), mask);
   read_shuffle(c, b.ior(within, b.iand(own, b.inot(mask))));
}

void read_reduction(Context& c, Scalar kind, Op op)
{
   Builder& b = c.builder();
   const auto operation = c.in.as<GroupOperation>(0);
   if (operation > GroupOperation::ClusteredReduce)
      c.refuse("partitioned subgroups");
   const uint64_t cluster = operation == GroupOperation::ClusteredReduce ? c.constant(c.in[2]) : 0;
   if (operation == GroupOperation::ClusteredReduce && !std::has_single_bit(cluster))
      fail("a cluster cannot have {} invocations", cluster);
   const auto cluster_size = static_cast<uint32_t>(cluster < 32 * ballot_words ? cluster : 0);

   c.arg(1, kind, 0);
   map_across(c, 1, [&](Value value, unsigned size) {
      switch (operation) {
      case GroupOperation::InclusiveScan: return b.inclusive_scan(size, value, {.reduction = op});
      case GroupOperation::ExclusiveScan: return b.exclusive_scan(size, value, {.reduction = op});
      default: return b.reduce(size, value, {.reduction = op, .cluster_size = cluster_size});
      }
   });
}

/// Only active invocations vote, so this cannot use quad swaps, which read inactive ones too.
void read_quad_vote(Context& c, Op op)
{
   c.scalar_arg(0, Scalar::Bool);
   map_across(c, 0, [&](Value value, unsigned size) {
      return c.builder().reduce(size, value, {.reduction = op, .cluster_size = 4});
   });
}

bool is_quad_vote(spv::Op op)
{
   return op == OpGroupNonUniformQuadAllKHR || op == OpGroupNonUniformQuadAnyKHR;
}

Value ballot_bit(Context& c, Value index)
{
   Builder& b = c.builder();
   const Value position = b.ushr(index, b.imm(5));
   const Value word = pick(b, c.arg(0, Scalar::Int, ballot_words, 32), position);
   return b.ine(b.iand(b.ushr(word, index), b.imm(1)), b.imm(0));
}

/// A ballot without the bits that stand for no invocation, or those that a scan leaves out.
nir::Values masked_ballot(Context& c, uint32_t operand, GroupOperation operation)
{
   Builder& b = c.builder();
   nir::Values words(c.arg(operand, Scalar::Int, ballot_words, 32));
   for (uint32_t i = 0; i < ballot_words; ++i) {
      if (operation == GroupOperation::Reduce) {
         const Value exists = b.ult(b.imm(uint64_t{32} * i), b.load_subgroup_size());
         words[i] = b.bcsel(exists, words[i], b.imm(0));
      } else {
         const bool with_own = operation == GroupOperation::InclusiveScan;
         words[i] = b.iand(
            words[i],
            system_value(c, with_own ? BuiltIn::SubgroupLeMask : BuiltIn::SubgroupLtMask, i));
      }
   }
   return words;
}

void define_count(Context& c, Value count)
{
   c.define(c.builder().u2u(count, c.result_type(Scalar::Int).bit_size));
}

void read_ballot_count(Context& c)
{
   Builder& b = c.builder();
   Value count = b.imm(0);
   for (const Value word : masked_ballot(c, 1, c.in.as<GroupOperation>(0)))
      count = b.iadd(count, b.bit_count(word));
   define_count(c, count);
}

void read_ballot_search(Context& c, Op search)
{
   Builder& b = c.builder();
   const nir::Values words = masked_ballot(c, 0, GroupOperation::Reduce);
   Value found = b.imm(~uint64_t{0});
   for (uint32_t step = 0; step < ballot_words; ++step) {
      const uint32_t i = search == Op::find_lsb ? ballot_words - 1 - step : step;
      const Value here = b.iadd(b.alu(search, words[i]), b.imm(uint64_t{32} * i));
      found = b.bcsel(b.ine(words[i], b.imm(0)), here, found);
   }
   define_count(c, found);
}

/// What the basic set of operations leaves out.
void read_exchange(Context& c)
{
   using enum Scalar;
   Builder& b = c.builder();
   // OpenCL has no quads, and a workgroup tells each invocation its index. The rest can be built.
   if (!c.shader.options.target.has_subgroups && !c.module.is_kernel())
      c.refuse("subgroup shuffles, quads or arithmetic");
   switch (c.in.op()) {
   case OpGroupNonUniformShuffle: return read_shuffle(c, index_arg(c, 1));
   case OpGroupNonUniformShuffleXor: {
      const Value own = own_index(c);
      return read_shuffle(c, b.ixor(own, index_arg(c, 1)));
   }
   case OpGroupNonUniformShuffleUp:
   case OpGroupNonUniformShuffleDown: {
      const Value own = own_index(c);
      const Op step = c.in.op() == OpGroupNonUniformShuffleUp ? Op::isub : Op::iadd;
      return read_shuffle(c, b.alu(step, own, index_arg(c, 1)));
   }
   case OpGroupNonUniformRotateKHR: return read_rotation(c);
   case OpGroupNonUniformQuadBroadcast:
      return map_across(c, 0, [&](Value value, unsigned size) {
         return b.quad_broadcast(size, value, index_arg(c, 1));
      });
   case OpGroupNonUniformQuadSwap: return read_quad_swap(c);
   case OpGroupNonUniformQuadAllKHR: return read_quad_vote(c, Op::iand);
   case OpGroupNonUniformQuadAnyKHR: return read_quad_vote(c, Op::ior);
   case OpGroupNonUniformIAdd: return read_reduction(c, Int, Op::iadd);
   case OpGroupNonUniformFAdd: return read_reduction(c, Float, Op::fadd);
   case OpGroupNonUniformIMul: return read_reduction(c, Int, Op::imul);
   case OpGroupNonUniformFMul: return read_reduction(c, Float, Op::fmul);
   case OpGroupNonUniformSMin: return read_reduction(c, Int, Op::imin);
   case OpGroupNonUniformUMin: return read_reduction(c, Int, Op::umin);
   case OpGroupNonUniformFMin: return read_reduction(c, Float, Op::fmin);
   case OpGroupNonUniformSMax: return read_reduction(c, Int, Op::imax);
   case OpGroupNonUniformUMax: return read_reduction(c, Int, Op::umax);
   case OpGroupNonUniformFMax: return read_reduction(c, Float, Op::fmax);
   case OpGroupNonUniformBitwiseAnd: return read_reduction(c, Int, Op::iand);
   case OpGroupNonUniformBitwiseOr: return read_reduction(c, Int, Op::ior);
   case OpGroupNonUniformBitwiseXor: return read_reduction(c, Int, Op::ixor);
   case OpGroupNonUniformLogicalAnd: return read_reduction(c, Bool, Op::iand);
   case OpGroupNonUniformLogicalOr: return read_reduction(c, Bool, Op::ior);
   case OpGroupNonUniformLogicalXor: return read_reduction(c, Bool, Op::ixor);
   default: c.refuse_opcode();
   }
}

} // namespace

void read_subgroup_operation(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   if (c.shader.info.stage == Stage::Fragment)
      c.shader.info.full_quads |= c.helpers_join_subgroups || is_quad_vote(c.in.op());
   const bool has_scope =
      c.in.op() < OpSubgroupBallotKHR || c.in.op() == OpGroupNonUniformRotateKHR;
   if (has_scope) {
      if (static_cast<spv::Scope>(c.constant(c.in[0])) != spv::Scope::Subgroup)
         unsupported("{} across more than a subgroup is not supported", name_of(c.in.op()));
      c.in = c.in.skip(1);
   }

   switch (c.in.op()) {
   case OpGroupNonUniformElect: return c.define(b.elect());
   case OpSubgroupAllKHR:
   case OpGroupNonUniformAll: return c.define(b.vote_all(c.scalar_arg(0, Scalar::Bool)));
   case OpSubgroupAnyKHR:
   case OpGroupNonUniformAny: return c.define(b.vote_any(c.scalar_arg(0, Scalar::Bool)));
   case OpSubgroupAllEqualKHR:
   case OpGroupNonUniformAllEqual: return read_all_equal(c);
   case OpSubgroupReadInvocationKHR:
   case OpGroupNonUniformBroadcast: return read_shuffle(c, index_arg(c, 1));
   case OpSubgroupFirstInvocationKHR:
   case OpGroupNonUniformBroadcastFirst:
      return map_across(
         c, 0, [&](Value value, unsigned size) { return b.read_first_invocation(size, value); });
   case OpSubgroupBallotKHR:
   case OpGroupNonUniformBallot: return c.define(b.ballot(c.scalar_arg(0, Scalar::Bool)));
   case OpGroupNonUniformInverseBallot: return c.define(ballot_bit(c, own_index(c)));
   case OpGroupNonUniformBallotBitExtract: return c.define(ballot_bit(c, index_arg(c, 1)));
   case OpGroupNonUniformBallotBitCount: return read_ballot_count(c);
   case OpGroupNonUniformBallotFindLSB: return read_ballot_search(c, Op::find_lsb);
   case OpGroupNonUniformBallotFindMSB: return read_ballot_search(c, Op::ufind_msb);
   default: return read_exchange(c);
   }
}

} // namespace halfpipe::spirv

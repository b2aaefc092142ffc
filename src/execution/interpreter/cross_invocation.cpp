// Derivatives, and quad and subgroup operations: the instructions that read other invocations'
// values. A value that is read from an inactive invocation is undefined.

#include "compiler/nir/evaluate.h"
#include "execution/interpreter/steps.h"
#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

using namespace nir;

namespace {

Scalar read_from(const Wave& wave, Register reg, uint64_t invocation)
{
   const bool is_active =
      invocation < device::max_batch_size && has_invocation(wave.active, invocation);
   return is_active ? wave.registers.read(reg, invocation) : undefined_scalar;
}

/// The lowest active invocation in which `condition` holds. Returns max_batch_size if there is
/// none, or if an undefined condition comes first.
unsigned first_where(const Wave& wave, Register condition)
{
   for (InvocationMask left = wave.active; left; left &= left - 1) {
      const Scalar holds = wave.registers.read(condition, lowest_invocation(left));
      if (holds.undefined)
         break;
      if (holds.bits)
         return lowest_invocation(left);
   }
   return device::max_batch_size;
}

Scalar apply(const Wave& wave, Op op, unsigned size, Scalar a, Scalar b)
{
   const uint64_t sources[OpInfo::max_alu_sources] = {a.bits, b.bits};
   return Scalar::of(evaluate(op, size, sources, wave.context.float_mode),
                     a.undefined | b.undefined);
}

/// If `invocation` is in the upper half of its cluster, the last active invocation of the lower
/// half.
std::optional<unsigned> last_active_below(const Wave& wave, unsigned invocation, unsigned cluster)
{
   const unsigned first = invocation & ~(cluster - 1);
   for (unsigned other = first + cluster / 2; invocation & cluster / 2 && other-- > first;) {
      if (has_invocation(wave.active, other))
         return other;
   }
   return std::nullopt;
}

uint64_t identity_of(Op op, unsigned size)
{
   const double infinity = std::numeric_limits<double>::infinity();
   switch (op) {
   case Op::imul: return 1;
   case Op::iand:
   case Op::umin: return bit_mask(size);
   case Op::imin: return bit_mask(size - 1);
   case Op::imax: return bit_mask(size - 1) + 1;
   case Op::fmul: return float_bits(1, size);
   case Op::fmin: return float_bits(infinity, size);
   case Op::fmax: return float_bits(-infinity, size);
   default: return 0;
   }
}

} // namespace

void execute_derivative(Wave& wave, const Step& step)
{
   const Op op = step.instr->op;
   const unsigned size = step.instr->bit_size;
   const unsigned distance = op == Op::ddx || op == Op::ddx_fine ? 1 : 2;
   const unsigned ignored = op == Op::ddx || op == Op::ddy ? 3 : distance;
   wave.write_each(step, false, [&](unsigned invocation, Scalar* result) {
      const unsigned near = invocation & ~ignored;
      Scalar negated = read_from(wave, step.sources[0], near);
      negated.bits ^= uint64_t{1} << (size - 1);
      *result =
         apply(wave, Op::fadd, size, read_from(wave, step.sources[0], near + distance), negated);
   });
}

void execute_vote(Wave& wave, const Step& step)
{
   const Op op = step.instr->op;
   if (op == Op::elect) {
      const unsigned first = lowest_invocation(wave.active);
      return wave.write_each(step, false, [&](unsigned invocation, Scalar* result) {
         *result = {invocation == first};
      });
   }

   const InvocationMask unknown = wave.undefined_sources(step);
   InvocationMask true_mask = 0;
   for_each_invocation(wave.active & ~unknown, [&](unsigned invocation) {
      true_mask |= InvocationMask{wave.registers.bits(step.sources[0], invocation)} << invocation;
   });
   const InvocationMask false_mask = wave.active & ~unknown & ~true_mask;
   wave.write_each(step, true, [&](unsigned, Scalar* results) {
      if (op == Op::vote_any)
         *results = Scalar::of(true_mask != 0, unknown && !true_mask);
      else if (op == Op::vote_all)
         *results = Scalar::of(false_mask == 0, unknown && !false_mask);
      for (unsigned i = 0; op == Op::ballot && i < 4; ++i)
         results[i] = Scalar::of(static_cast<uint32_t>(true_mask >> 32 * i), unknown != 0);
   });
}

void execute_shuffle(Wave& wave, const Step& step)
{
   const Op op = step.instr->op;
   const auto origin = [&](unsigned invocation) -> uint64_t {
      switch (op) {
      case Op::read_first_invocation: return invocation;
      case Op::read_first_where: return first_where(wave, step.sources[1]);
      case Op::quad_swap_horizontal: return invocation ^ 1;
      case Op::quad_swap_vertical: return invocation ^ 2;
      case Op::quad_swap_diagonal: return invocation ^ 3;
      default: break;
      }
      const Scalar index = wave.registers.read(step.sources[1], invocation);
      if (index.undefined || (op == Op::quad_broadcast && index.bits > 3))
         return device::max_batch_size;
      switch (op) {
      case Op::quad_broadcast: return (invocation & ~3u) + index.bits;
      case Op::shuffle_xor_adreno: return invocation ^ index.bits;
      case Op::shuffle_up_adreno: return (invocation - index.bits) % wave.context.wave_size;
      case Op::shuffle_down_adreno: return (invocation + index.bits) % wave.context.wave_size;
      default: return index.bits;
      }
   };
   wave.write_each(step, step.instr->is(Trait::Uniform), [&](unsigned invocation, Scalar* result) {
      *result = read_from(wave, step.sources[0], origin(invocation));
   });
}

void execute_broadcast_active(Wave& wave, const Step& step)
{
   wave.write_each(step, false, [&](unsigned invocation, Scalar* result) {
      const std::optional<unsigned> from =
         last_active_below(wave, invocation, step.instr->cluster_size());
      *result = wave.registers.read(step.sources[from ? 0 : 1], from.value_or(invocation));
   });
}

/// Combines the values in the order that intrinsics.py specifies, since float arithmetic is not
/// associative.
void execute_scan(Wave& wave, const Step& step)
{
   const Instr& scan = *step.instr;
   const unsigned cluster = scan.cluster_size()
                               ? std::min(scan.cluster_size(), device::max_batch_size)
                               : device::max_batch_size;
   const auto after = [&](Scalar earlier, Scalar own) {
      return apply(wave, scan.reduction(), scan.bit_size, earlier, own);
   };

   device::PerInvocation<Scalar> inclusive;
   device::PerInvocation<Scalar> exclusive;
   for_each_invocation(wave.active, [&](unsigned invocation) {
      inclusive[invocation] = wave.registers.read(step.sources[0], invocation);
      exclusive[invocation] = {identity_of(scan.reduction(), scan.bit_size)};
   });
   for (unsigned width = 2; width <= cluster; width *= 2) {
      for_each_invocation(wave.active, [&](unsigned invocation) {
         if (const std::optional<unsigned> from = last_active_below(wave, invocation, width)) {
            inclusive[invocation] = after(inclusive[*from], inclusive[invocation]);
            exclusive[invocation] = after(inclusive[*from], exclusive[invocation]);
         }
      });
   }

   device::PerInvocation<Scalar> totals;
   for_each_invocation(wave.active, [&](unsigned invocation) {
      totals[invocation / cluster] = inclusive[invocation];
   });
   wave.write_each(step, false, [&](unsigned invocation, Scalar* result) {
      *result = scan.op == Op::reduce           ? totals[invocation / cluster]
                : scan.op == Op::inclusive_scan ? inclusive[invocation]
                                                : exclusive[invocation];
   });
}

} // namespace halfpipe::interp

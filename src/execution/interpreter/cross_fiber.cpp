// Instructions by which fibers see each other. What comes from one that is not active is undefined.

#include "compiler/nir/evaluate.h"
#include "execution/interpreter/steps.h"
#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

using namespace nir;

namespace {

Scalar read_from(const Wave& wave, Slot slot, uint64_t fiber)
{
   const bool is_active = fiber < device::max_batch_size && has_invocation(wave.active, fiber);
   return is_active ? wave.registers.read(slot, fiber) : undefined_scalar;
}

/// Past the last fiber if there is none, or no telling which.
unsigned first_where(const Wave& wave, Slot condition)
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

/// If `fiber` is in the upper half of its cluster, the last active fiber of the lower half.
std::optional<unsigned> last_active_below(const Wave& wave, unsigned fiber, unsigned cluster)
{
   const unsigned first = fiber & ~(cluster - 1);
   for (unsigned other = first + cluster / 2; fiber & cluster / 2 && other-- > first;) {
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
   wave.write_each(step, false, [&](unsigned fiber, Scalar* result) {
      const unsigned near = fiber & ~ignored;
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
      return wave.write_each(step, false,
                             [&](unsigned fiber, Scalar* result) { *result = {fiber == first}; });
   }

   const InvocationMask unknown = wave.undefined_sources(step);
   InvocationMask ayes = 0;
   for_each_invocation(wave.active & ~unknown, [&](unsigned fiber) {
      ayes |= InvocationMask{wave.registers.bits(step.sources[0], fiber)} << fiber;
   });
   const InvocationMask noes = wave.active & ~unknown & ~ayes;
   wave.write_each(step, true, [&](unsigned, Scalar* results) {
      if (op == Op::vote_any)
         *results = Scalar::of(ayes != 0, unknown && !ayes);
      else if (op == Op::vote_all)
         *results = Scalar::of(noes == 0, unknown && !noes);
      for (unsigned i = 0; op == Op::ballot && i < 4; ++i)
         results[i] = Scalar::of(static_cast<uint32_t>(ayes >> 32 * i), unknown != 0);
   });
}

void execute_shuffle(Wave& wave, const Step& step)
{
   const Op op = step.instr->op;
   const auto origin = [&](unsigned fiber) -> uint64_t {
      switch (op) {
      case Op::read_first_invocation: return fiber;
      case Op::read_first_where: return first_where(wave, step.sources[1]);
      case Op::quad_swap_horizontal: return fiber ^ 1;
      case Op::quad_swap_vertical: return fiber ^ 2;
      case Op::quad_swap_diagonal: return fiber ^ 3;
      default: break;
      }
      const Scalar index = wave.registers.read(step.sources[1], fiber);
      if (index.undefined || (op == Op::quad_broadcast && index.bits > 3))
         return device::max_batch_size;
      return op == Op::shuffle ? index.bits : (fiber & ~3u) + index.bits;
   };
   wave.write_each(step, step.instr->is(Trait::Uniform), [&](unsigned fiber, Scalar* result) {
      *result = read_from(wave, step.sources[0], origin(fiber));
   });
}

void execute_broadcast_active(Wave& wave, const Step& step)
{
   wave.write_each(step, false, [&](unsigned fiber, Scalar* result) {
      const std::optional<unsigned> from =
         last_active_below(wave, fiber, step.instr->cluster_size());
      *result = wave.registers.read(step.sources[from ? 0 : 1], from.value_or(fiber));
   });
}

/// In the order that intrinsics.py gives, which matters for floats.
void execute_scan(Wave& wave, const Step& step)
{
   const Instr& scan = *step.instr;
   const unsigned cluster = scan.cluster_size() ? scan.cluster_size() : device::max_batch_size;
   const unsigned group = std::min(cluster, 8U);
   const auto after = [&](std::optional<Scalar> earlier, Scalar own) {
      return earlier ? apply(wave, scan.reduction(), scan.bit_size, *earlier, own) : own;
   };

   device::PerInvocation<Scalar> inclusive;
   device::PerInvocation<Scalar> exclusive;
   for_each_invocation(wave.active, [&](unsigned fiber) {
      inclusive[fiber] = wave.registers.read(step.sources[0], fiber);
      exclusive[fiber] = {identity_of(scan.reduction(), scan.bit_size)};
   });
   for (unsigned width = 2; width <= group; width *= 2) {
      for_each_invocation(wave.active, [&](unsigned fiber) {
         if (const std::optional<unsigned> from = last_active_below(wave, fiber, width)) {
            inclusive[fiber] = after(inclusive[*from], inclusive[fiber]);
            exclusive[fiber] = after(inclusive[*from], exclusive[fiber]);
         }
      });
   }

   device::PerInvocation<std::optional<Scalar>> totals;
   for (unsigned first = 0; first < device::max_batch_size; first += group) {
      const std::optional<Scalar> earlier = totals[first / cluster];
      for_each_invocation(
         wave.active & InvocationMask{bit_mask(group)} << first, [&](unsigned fiber) {
            totals[first / cluster] = inclusive[fiber] = after(earlier, inclusive[fiber]);
            exclusive[fiber] = after(earlier, exclusive[fiber]);
         });
   }
   wave.write_each(step, false, [&](unsigned fiber, Scalar* result) {
      *result = scan.op == Op::reduce           ? *totals[fiber / cluster]
                : scan.op == Op::inclusive_scan ? inclusive[fiber]
                                                : exclusive[fiber];
   });
}

} // namespace halfpipe::interp

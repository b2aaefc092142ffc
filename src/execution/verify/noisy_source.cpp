#include "execution/verify/noisy_source.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"
#include "execution/device/fault.h"

#include <cmath>

namespace halfpipe::verify {

using namespace nir;
using device::Fault;
using interp::Execution;

namespace {

constexpr size_t max_recorded_words = 1 << 23;

/// Which changes of an instruction's result are jumps.
enum class Jumps : uint8_t {
   Never,
   AtAnyChange,
   AtLargeChange, ///< Of more than a quarter of the value.
   /// Likewise, but a value near zero may change by a little more: it is no pole.
   AtLargeChangeAwayFromZero,
};

Jumps jumps_of(const Instr& instr)
{
   switch (instr.op) {
   case Op::bcsel: return Jumps::Never;
   case Op::ffloor:
   case Op::fceil:
   case Op::ftrunc:
   case Op::fround_even:
   case Op::fsign: return Jumps::AtAnyChange;
   case Op::frcp:
   case Op::frsq:
   case Op::fsqrt:
   case Op::fexp2:
   case Op::frexp_sig: return Jumps::AtLargeChange;
   case Op::flog2: return Jumps::AtLargeChangeAwayFromZero;
   default: break;
   }
   if (instr.is_alu())
      return instr.info().result.base == BaseType::Float ? Jumps::Never : Jumps::AtAnyChange;
   if (!instr.has_index(Index::base_type))
      return Jumps::Never;
   return instr.base_type() == BaseType::Float ? Jumps::AtLargeChangeAwayFromZero
                                               : Jumps::AtAnyChange;
}

bool has_jumped(const Instr& instr, uint64_t recorded, uint64_t noisy)
{
   const Jumps jumps = jumps_of(instr);
   if (recorded == noisy)
      return false;
   if (jumps == Jumps::AtAnyChange &&
       (!instr.is_alu() || instr.info().result.base != BaseType::Float))
      return true;
   const double x = float_value(recorded, instr.bit_size);
   const double y = float_value(noisy, instr.bit_size);
   const double allowed = jumps == Jumps::AtAnyChange     ? 0
                          : jumps == Jumps::AtLargeChange ? std::fabs(x) / 4
                                                          : (std::fabs(x) + 0.25) / 4;
   return std::isinf(x) || !(std::fabs(y - x) <= allowed);
}

/// Noise seldom makes two numbers equal, though rounding may. So an equality counts as changed
/// when its operands change places.
bool is_first_operand_less(const Execution& execution, const Instr& instr, unsigned fiber)
{
   const auto operand = [&](unsigned i) {
      const Value source = instr.source(i);
      return float_value(execution.row(source)[fiber], execution.shader()[source].bit_size);
   };
   return operand(0) < operand(1);
}

bool reaches_other_invocations(const Shader& shader, const Instr& instr)
{
   constexpr Modes own_modes = local_modes | Mode::Output;
   if (!instr.is(Trait::Writes))
      return instr.is(Trait::Subgroup);
   return !own_modes.has(instr.op == Op::copy_deref ? shader[instr.source(0)].mode()
                                                    : shader.accessed_modes(instr));
}

} // namespace

NoisySource::NoisySource(pipeline::Unit source, interp::Options options)
{
   for (Shader& shader : source.shaders) {
      expose_relaxed_copies(shader);
      are_isolated_ &= !any_instr(
         shader, [&](const Instr& instr) { return reaches_other_invocations(shader, instr); });
   }
   options.hook = this;
   engine_ = interp::make_engine(std::move(source), options);
}

void NoisySource::record(const Declarations& declarations, unsigned seed)
{
   seed_ = seed;
   noise_.reset();
   recording_.clear();
   unstable_vertices_ = unstable_fragments_ = 0;
   const Trial trial(declarations, seed, *engine_);
}

std::vector<Difference> NoisySource::run(unsigned number, const Trial& expected, Varyings varyings)
{
   noise_.emplace(number);
   next_ = 0;
   return differences(expected, Trial(expected.declarations, seed_, *engine_), varyings);
}

bool NoisySource::is_unstable(Place place) const
{
   if (place.is_of_vertex())
      return device::has_invocation(unstable_vertices_, place.owner);
   return place.is_of_fragment() &&
          (device::has_invocation(device::whole_quads(unstable_fragments_), place.owner) ||
           (unstable_vertices_ & Trial::vertices_of_fragment(place.owner)));
}

bool NoisySource::watches(const Shader& shader, Value value)
{
   const Instr& instr = shader[value];
   return may_have_noise(shader, instr) ||
          (instr.num_components && jumps_of(instr) != Jumps::Never);
}

void NoisySource::after(const Execution& execution)
{
   const Instr& instr = execution.shader()[execution.value()];
   if (noise_ && may_have_noise(execution.shader(), instr))
      noise_->add_to(execution);
   if (jumps_of(instr) == Jumps::Never)
      return;
   if (recorded(execution.value().index) != execution.value().index)
      fault(Fault::Cause::UndefinedBranch, "takes a path that depends on rounding");
   for (unsigned component = 0; component < instr.num_components; ++component)
      follow_recording(execution, component);
}

bool NoisySource::follows_undefined_bits(Stage stage, device::InvocationMask invocations)
{
   if (!are_isolated_)
      return false;
   if (noise_)
      (stage == Stage::Vertex ? unstable_vertices_ : unstable_fragments_) |= invocations;
   return true;
}

void NoisySource::follow_recording(const Execution& execution, unsigned component)
{
   const Instr& instr = execution.shader()[execution.value()];
   uint64_t* results = execution.result(component);
   device::for_each_invocation(execution.active(), [&](unsigned fiber) {
      const uint64_t result = recorded(results[fiber]);
      bool jumped = has_jumped(instr, result, results[fiber]);
      if (instr.op == Op::feq || instr.op == Op::fneu) {
         const bool is_less = is_first_operand_less(execution, instr, fiber);
         jumped |= recorded(is_less) != is_less;
      }
      if (jumped) {
         results[fiber] = result;
         execution.make_undefined(fiber, component);
      }
   });
}

/// Records the word, or in a noisy run returns the one that was recorded in its place.
uint64_t NoisySource::recorded(uint64_t word)
{
   if (noise_) {
      if (next_ == recording_.size())
         fault(Fault::Cause::UndefinedBranch, "takes a path that depends on rounding");
      return recording_[next_++];
   }
   if (recording_.size() == max_recorded_words)
      fault(Fault::Cause::Endless, "runs too long for its rounding errors to be followed");
   return recording_.emplace_back(word);
}

} // namespace halfpipe::verify

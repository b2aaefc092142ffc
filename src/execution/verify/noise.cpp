#include "execution/verify/noise.h"

#include "compiler/nir/arithmetic.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/rewrite.h"
#include "util/stage.h"

#include <algorithm>

namespace halfpipe::verify {

using namespace nir;
using interp::Execution;

namespace {

/// Relative errors. The first is four times the worst error of truncating to a half. The second is
/// eight times the worst error of rounding to the nearest float.
constexpr double half_error = 0x1p-8;
constexpr double float_error = 0x1p-21;

constexpr double smallest_half = 0x1p-14;
constexpr double largest_half = 65504;

bool is_relaxed_variable(const Shader& shader, Value deref)
{
   for (;; deref = shader[deref].source(0)) {
      const Instr& step = shader[deref];
      if (step.op == Op::deref_var)
         return shader.variables[step.variable()].relaxed;
      if (!step.is(Trait::Deref) || step.op == Op::deref_cast)
         return false;
      if (step.op == Op::deref_struct &&
          shader.types[shader[step.source(0)].type()].members[step.member()].relaxed)
         return true;
   }
}

bool accesses_deref(const Shader& shader, const Instr& instr)
{
   return !instr.is(Trait::Texture) && !instr.has_index(Index::dim) && instr.num_sources > 0 &&
          shader[instr.source(0)].is(Trait::Deref);
}

bool is_relaxed(const Shader& shader, const Instr& instr)
{
   return shader.options.mediump_16bit_alu &&
          (instr.flags.has(Flag::Relaxed) ||
           (instr.bit_size == 32 && accesses_deref(shader, instr) &&
            is_relaxed_variable(shader, instr.source(0))));
}

/// The type of a load's or a sample's result, where the IR records one.
std::optional<BaseType> result_type(const Shader& shader, const Instr& instr)
{
   if (instr.has_index(Index::base_type))
      return instr.base_type();
   if (accesses_deref(shader, instr))
      return shader.types[shader[instr.source(0)].type()].base;
   return std::nullopt;
}

/// The compiler need not interpolate a varying that is equal at all vertices. Interpolation would
/// have lost the sign of a zero, and turned an infinity into a NaN.
bool may_skip_interpolation(const Shader& shader, const Instr& instr)
{
   return input_source(shader.info.stage) == InputSource::Varyings &&
          accesses_deref(shader, instr) && shader[instr.source(0)].mode() == Mode::Input &&
          result_type(shader, instr) == BaseType::Float;
}

/// gl_FragCoord.w is infinite where w is zero, and the sign of that zero may have changed.
bool may_flip_infinity(const Instr& instr)
{
   return instr.op == Op::load_frag_coord;
}

/// The type whose 16-bit range an operand or a result must fit. The IR calls an integer unsigned
/// wherever its sign does not matter, so it is taken as unsigned only for opcodes that really are.
std::optional<BaseType> relaxed_type(Op op, BaseType declared)
{
   switch (op) {
   case Op::bcsel: return std::nullopt;
   case Op::ult:
   case Op::uge:
   case Op::umin:
   case Op::umax:
   case Op::ushr:
   case Op::udiv:
   case Op::umod:
   case Op::u2f32:
   case Op::f2u32: return declared;
   default: return declared == BaseType::Uint ? BaseType::Int : declared;
   }
}

bool is_product_or_special(Op op)
{
   return op == Op::fmul || op == Op::frcp || op == Op::frsq || op == Op::fsqrt ||
          op == Op::fexp2 || op == Op::flog2;
}

double unrounded(Op op, std::span<const double> sources)
{
   uint64_t words[OpInfo::max_alu_sources] = {};
   std::ranges::transform(sources, words, [](double x) { return std::bit_cast<uint64_t>(x); });
   return std::bit_cast<double>(evaluate(op, 64, words, FloatMode::ieee()));
}

/// An instruction of this type that returns its operand.
Value relaxed_copy(Builder& b, Value value, std::optional<BaseType> type)
{
   if (b.size_of(value) != 32)
      return value;
   b.flags = Flag::Relaxed;
   if (!type)
      return b.bcsel(b.imm_bool(true), value, value);
   return b.alu(type == BaseType::Float ? Op::fmin
                : type == BaseType::Int ? Op::imin
                                        : Op::umin,
                value, value);
}

} // namespace

void expose_relaxed_copies(Shader& shader)
{
   const auto expose_store = [&](Builder& b, Value, Instr& instr) -> Rewritten {
      if (instr.op == Op::store_deref && shader[instr.source(0)].mode() == Mode::Output &&
          is_relaxed_variable(shader, instr.source(0))) {
         for (Value& value : instr.sources().subspan(1))
            value = relaxed_copy(b, value, result_type(shader, instr));
      }
      return {};
   };
   rewrite(shader, expose_store, Builder::Style::Verbatim);

   Builder b(shader, Builder::Style::Verbatim);
   for (const BlockId block : all_blocks(shader)) {
      for (const Value phi : shader[block].phis) {
         Instr& instr = shader[phi];
         for (unsigned i = 0; i < instr.num_sources && instr.flags.has(Flag::Relaxed); ++i) {
            b.move_to(shader[block].predecessors[i]);
            instr.source(i) = relaxed_copy(b, instr.source(i), std::nullopt);
         }
      }
   }
}

bool may_have_noise(const Shader& shader, const Instr& instr)
{
   if (instr.num_components == 0)
      return false;
   return is_relaxed(shader, instr) || may_flip_infinity(instr) ||
          (instr.is_alu() ? instr.flags.has_any(float_freedoms)
                          : may_skip_interpolation(shader, instr));
}

Noise::Noise(unsigned run)
   : random_(run), bias_(run % 2   ? Bias::None
                         : run % 4 ? Bias::Downward
                                   : Bias::TowardZero),
     only_truncates_(run >= random_runs)
{
}

double Noise::scaled(double x, double relative_error)
{
   if (only_truncates_)
      return x;
   const double share = bias_ == Bias::None ? random_.real(-1, 1) : random_.real(-1, -0.5);
   return x + share * relative_error * (bias_ == Bias::Downward ? std::fabs(x) : x);
}

Noise::Result Noise::as_relaxed_float(uint64_t bits)
{
   constexpr uint64_t lost_bits = 0x1fff;
   const double x = float_value(bits, 32);
   if (x == 0 || !std::isfinite(x))
      return bits;
   if (std::fabs(x) > largest_half * (1 - half_error))
      return std::nullopt;
   if (std::fabs(x) < smallest_half) {
      const bool flushes = bias_ == Bias::TowardZero || random_.chance(30);
      return float_bits(flushes ? std::copysign(0.0, x) : x * random_.real(0, 4), 32);
   }
   if (only_truncates_)
      return truncates_ ? bits & ~lost_bits : bits;
   return bits & lost_bits ? float_bits(scaled(x, half_error), 32) : bits;
}

Noise::Result Noise::as_relaxed(uint64_t bits, std::optional<BaseType> type)
{
   const int64_t integer = sign_extend(bits, 32);
   const bool fits = integer <= INT16_MAX && integer >= (type == BaseType::Uint ? 0 : INT16_MIN);
   // Without a type, guess from the bits: read as floats, small integers are denormals or NaNs.
   const bool is_float = type ? type == BaseType::Float
                              : std::isnormal(std::bit_cast<float>(static_cast<uint32_t>(bits)));
   if (is_float)
      return as_relaxed_float(bits);
   return fits || type == BaseType::Bool ? Result(bits) : std::nullopt;
}

/// Adds noise to `sources` in place, evaluates the instruction on them, and adds noise to that.
Noise::Result Noise::relaxed_alu(const Instr& alu, unsigned size, std::span<uint64_t> sources)
{
   const OpInfo& info = alu.info();
   for (unsigned i = 0; i < sources.size(); ++i) {
      const AluType type = info.sources[i];
      // A select's operands need no noise, since the one that it takes gets noise as its result.
      if (alu.op == Op::bcsel || (type.bit_size ? type.bit_size : size) != 32)
         continue;
      const Result noisy = as_relaxed(sources[i], relaxed_type(alu.op, type.base));
      if (!noisy)
         return std::nullopt;
      sources[i] = *noisy;
   }
   const uint64_t result = evaluate(alu.op, size, sources.data(), mode_);
   return alu.bit_size == 32 ? as_relaxed(result, relaxed_type(alu.op, info.result.base)) : result;
}

/// A sum gets no error, since no rewrite may round it differently. Nor does an exact result.
Noise::Result Noise::inexact_alu(const Instr& alu, std::span<const double> sources, uint64_t result)
{
   if (alu.op != Op::fadd && !is_product_or_special(alu.op))
      return result;
   // pow(x, 2.0) is a NaN for a negative x, but it may become x * x, which is not.
   if (alu.op == Op::flog2 && sources[0] < 0)
      return std::nullopt;
   const bool is_half = alu.bit_size == 16;
   const double x = float_value(result, alu.bit_size);
   const double exact = unrounded(alu.op, sources);
   if (alu.op == Op::fmul && std::isinf(x) && std::isfinite(exact))
      return std::nullopt;
   if (x == 0 && exact != 0 && random_.chance(50))
      return float_bits(std::copysign(is_half ? smallest_half : 0x1p-126, exact), alu.bit_size);
   if (alu.op == Op::fadd || x == exact || !std::isfinite(x))
      return result;
   return float_bits(scaled(x, is_half ? half_error : float_error), alu.bit_size);
}

uint64_t Noise::with_any_zero_sign(uint64_t bits, unsigned size)
{
   const uint64_t sign = uint64_t{1} << (size - 1);
   return (bits & ~sign) == 0 && random_.chance(50) ? bits ^ sign : bits;
}

Noise::Result Noise::float_alu(const Instr& alu, unsigned size, std::span<const uint64_t> sources,
                               uint64_t result)
{
   const bool gives_float = alu.info().result.base == BaseType::Float;
   SmallVector<double, 4> floats; // The float sources, and last the result.
   for (unsigned i = 0; i < sources.size(); ++i) {
      if (const AluType type = alu.info().sources[i]; type.base == BaseType::Float)
         floats.push_back(read_float(sources[i], type.bit_size ? type.bit_size : size, mode_));
   }
   floats.push_back(gives_float ? float_value(result, alu.bit_size) : 0);

   for (const double x : floats) {
      if (alu.flags.has(Flag::NoNaN) && std::isnan(x))
         return std::nullopt;
      if (alu.flags.has(Flag::NoInf) && std::isinf(x))
         return std::nullopt;
   }
   if (alu.op == Op::fmul && alu.flags.has(Flag::AbsorbingZero) && std::isnan(floats.back()) &&
       (floats[0] == 0 || floats[1] == 0))
      return std::nullopt;
   if (alu.op == Op::ffma && alu.flags.has(Flag::Reassociate) && random_.chance(50))
      result = evaluate(Op::fmad, size, sources.data(), mode_);

   const Result noisy = alu.flags.has(Flag::Inexact)
                           ? inexact_alu(alu, std::span(floats).first(floats.size() - 1), result)
                           : result;
   if (noisy && gives_float && alu.flags.has(Flag::NoSignedZero))
      return with_any_zero_sign(*noisy, alu.bit_size);
   return noisy;
}

void Noise::add_to_alu(const Execution& execution)
{
   const Shader& shader = execution.shader();
   const Instr& alu = shader[execution.value()];
   const unsigned size = shader.operation_size(alu);
   const uint64_t* rows[OpInfo::max_alu_sources] = {};
   for (unsigned i = 0; i < alu.num_sources; ++i)
      rows[i] = execution.row(alu.source(i));
   uint64_t* results = execution.result();

   device::for_each_invocation(execution.active(), [&](unsigned invocation) {
      uint64_t words[OpInfo::max_alu_sources] = {};
      const std::span sources(words, alu.num_sources);
      for (unsigned i = 0; i < alu.num_sources; ++i)
         sources[i] = rows[i][invocation];
      Result noisy =
         is_relaxed(shader, alu) ? relaxed_alu(alu, size, sources) : results[invocation];
      if (noisy && alu.flags.has_any(float_freedoms))
         noisy = float_alu(alu, size, sources, *noisy);
      if (noisy)
         results[invocation] = *noisy;
      else
         execution.make_undefined(invocation);
   });
}

/// For every instruction that is not an ALU operation.
void Noise::add_to_load(const Execution& execution)
{
   const Shader& shader = execution.shader();
   const Instr& load = shader[execution.value()];
   const bool narrows = load.bit_size == 32 && is_relaxed(shader, load);
   const bool is_varying = may_skip_interpolation(shader, load);
   const std::optional<BaseType> type = result_type(shader, load);
   for (unsigned component = 0; component < load.num_components; ++component) {
      uint64_t* results = execution.result(component);
      device::for_each_invocation(execution.active(), [&](unsigned invocation) {
         const Result noisy = narrows ? as_relaxed(results[invocation], type) : results[invocation];
         const auto value = [&] { return float_value(*noisy, load.bit_size); };
         if (!noisy || (is_varying && std::isnan(value())) ||
             (may_flip_infinity(load) && std::isinf(value())))
            execution.make_undefined(invocation, component);
         else
            results[invocation] = is_varying ? with_any_zero_sign(*noisy, load.bit_size) : *noisy;
      });
   }
}

void Noise::add_to(const Execution& execution)
{
   mode_ = execution.shader().options.target.float_mode;
   truncates_ = only_truncates_ && random_.chance(50);
   if (execution.shader()[execution.value()].is_alu())
      add_to_alu(execution);
   else
      add_to_load(execution);
}

} // namespace halfpipe::verify

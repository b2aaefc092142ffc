// A product with zero is normally dropped. But `x * 0.0 == 0.0` is how shaders without isnan() ask
// whether x is finite, and `dot(v, vec3(0.0))` asks the same of a vector. The pass recognises such
// a test by what dropping the product would do: the compared value would depend on constants alone.

#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/freedoms/freedoms.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

bool is_zero(const Instr& instr)
{
   return instr.is_constant() && float_value(instr.bits(), instr.bit_size) == 0;
}

bool compares_floats(const Instr& instr)
{
   return instr.bit_size == 1 && instr.is_alu() && instr.info().sources[0].base == BaseType::Float;
}

class NanTests {
public:
   explicit NanTests(Shader& shader) : shader_(shader), vanishes_(shader.num_values()) {}

   bool keep_all()
   {
      bool progress = false;
      for_each_instr(shader_, [&](Value value, const Instr& instr) {
         const auto vanishes = [&](Value source) { return vanishes_[source]; };
         if (compares_floats(instr) && std::ranges::any_of(instr.sources(), vanishes)) {
            keep_products(instr.sources());
            progress = true;
         } else {
            vanishes_[value] = would_become_constant(instr);
         }
      });
      return progress;
   }

private:
   bool would_become_constant(const Instr& instr) const
   {
      // A zero that was in a variable may still be the first source.
      if (instr.op == Op::fmul &&
          (is_zero(shader_[instr.source(0)]) || is_zero(shader_[instr.source(1)])))
         return true;
      const bool passes_nans_on = instr.op == Op::fadd || instr.op == Op::fmul ||
                                  instr.op == Op::fneg || instr.op == Op::fabs;
      return passes_nans_on && std::ranges::all_of(instr.sources(), [&](Value source) {
                return vanishes_[source] || shader_[source].is_constant();
             });
   }

   void keep_products(std::span<const Value> operands)
   {
      for (Values pending(operands); !pending.empty();) {
         const Value value = pending.back();
         pending.pop_back();
         if (!std::exchange(vanishes_[value], false))
            continue;
         Instr& instr = shader_[value];
         instr.flags = instr.flags.without(Flag::AbsorbingZero);
         pending.append(instr.sources());
      }
   }

   Shader& shader_;
   IdVector<Value, uint8_t> vanishes_;
};

} // namespace

bool keep_nan_tests(Shader& shader)
{
   return NanTests(shader).keep_all();
}

} // namespace halfpipe::nir

// The rule check takes facts about ranges as given. Here they are held against the values of random
// expressions.

#include "compiler/nir/arithmetic.h"
#include "compiler/nir/builder.h"
#include "compiler/nir/rules/ranges.h"
#include "compiler/nir/tests/samples.h"
#include "compiler/nir/text/print.h"
#include "compiler/nir/validate_instr.h"

#include <gtest/gtest.h>

namespace halfpipe::nir {
namespace {

const std::vector<uint8_t> sizes = {1, 8, 16, 16, 32, 32, 64};

/// Those that make bounds, or pass them on, come up more often than the rest.
Op draw_op(Random& random)
{
   constexpr Op bounding[] = {Op::iand,  Op::ushr,  Op::ishr,  Op::iadd,   Op::imul,  Op::imin,
                              Op::imax,  Op::ishl,  Op::u2u32, Op::i2i32,  Op::fsat,  Op::fmin,
                              Op::fmax,  Op::fadd,  Op::fmul,  Op::ffloor, Op::bcsel, Op::f2i32,
                              Op::f2u32, Op::i2f32, Op::u2f32};
   return random.chance(65) ? random.pick(bounding) : static_cast<Op>(random.below(num_alu_ops));
}

/// Every instruction is a result.
Circuit draw_circuit(Random& random)
{
   Shader shader(Stage::Compute,
                 {.target = {.float_mode = random.chance(50) ? FloatMode{} : FloatMode::ieee()}});
   shader.functions[shader.entry_point].param_sizes = sizes;
   Builder b(shader, Builder::Style::Verbatim);
   b.move_to(shader.functions[shader.entry_point].first);
   std::vector<Value> by_size[65];
   for (unsigned i = 0; i < sizes.size(); ++i)
      by_size[sizes[i]].push_back(b.load_param(sizes[i], {.param = i}));

   for (unsigned count = 0; count < 60; ++count) {
      const Op op = draw_op(random);
      const unsigned shared = random.pick(sizes);
      Value sources[OpInfo::max_alu_sources];
      for (unsigned i = 0; i < info(op).num_sources; ++i) {
         const unsigned size = info(op).sources[i].bit_size ? info(op).sources[i].bit_size : shared;
         sources[i] =
            random.chance(30) ? b.imm(draw_value(random, size), size) : random.pick(by_size[size]);
      }
      const Value value = b.alu(op, sources[0], sources[1], sources[2], sources[3]);
      if (find_fault(shader, shader[value])) {
         shader[b.block()].instrs.pop_back();
         continue;
      }
      by_size[b.size_of(value)].push_back(value);
      b.store_preamble(value);
   }
   return Circuit(std::move(shader));
}

bool contains(IntegerRange range, uint64_t bits, unsigned size)
{
   const int64_t value = sign_extend(bits, size);
   return value >= range.min && value <= range.max && !(bits & ~range.bits) &&
          bits <= range.unsigned_max();
}

bool contains(FloatRange range, double value)
{
   if (std::isnan(value))
      return range.may_be_nan;
   return value >= range.min && value <= range.max &&
          (!range.is_integral || value == std::floor(value));
}

TEST(Ranges, HoldForRandomExpressions)
{
   Random random(1);
   unsigned bounded_integers = 0;
   unsigned bounded_floats = 0;
   for (unsigned trial = 0; trial < 4000; ++trial) {
      const Circuit circuit = draw_circuit(random);
      const Shader& shader = circuit.shader();
      const std::vector<Column> results = circuit.run(draw_inputs(random, sizes, 128));
      for (size_t i = 0; i < results.size(); ++i) {
         const Value value = circuit.results()[i];
         const unsigned size = shader[value].bit_size;
         const IntegerRange integers = integer_range(shader, value);
         const FloatRange floats = size >= 16 ? float_range(shader, value) : FloatRange{};
         bounded_integers += integers.min >= 0;
         bounded_floats += size >= 16 && floats.max < INFINITY;
         for (const uint64_t bits : results[i]) {
            const bool holds =
               contains(integers, bits, size) &&
               (size < 16 ||
                contains(floats, read_float(bits, size, shader.options.target.float_mode)));
            ASSERT_TRUE(holds) << "%" << i + sizes.size() << " is " << std::hex << bits << " in\n"
                               << print(shader);
         }
      }
   }
   EXPECT_GT(bounded_integers, 10'000U);
   EXPECT_GT(bounded_floats, 10'000U);
}

} // namespace
} // namespace halfpipe::nir

#include "compiler/nir/builder.h"
#include "compiler/nir/conversions/conversions.h"
#include "compiler/nir/rules/rules.h"
#include "compiler/nir/tests/exact.h"
#include "compiler/nir/tests/samples.h"
#include "compiler/nir/text/print.h"
#include "compiler/nir/validate.h"
#include "util/bits.h"
#include "util/format.h"

#include <gtest/gtest.h>

namespace halfpipe::nir {
namespace {

using enum BaseType;
using enum ConversionRounding;

constexpr AluType types[] = {{Uint, 8}, {Uint, 16}, {Uint, 32},  {Uint, 64},  {Int, 8},   {Int, 16},
                             {Int, 32}, {Int, 64},  {Float, 16}, {Float, 32}, {Float, 64}};
constexpr ConversionRounding roundings[] = {Undefined, NearestEven, TowardZero, Up, Down};

/// An empty function of one parameter.
class Subject {
public:
   Subject(unsigned size, FloatMode mode) : shader(Stage::Compute, {.target = {.float_mode = mode}})
   {
      shader.functions[shader.entry_point].param_sizes = {static_cast<uint8_t>(size)};
      b.move_to(shader.functions[shader.entry_point].first);
      input = b.load_param(size);
   }

   Shader shader;
   Builder b{shader, Builder::Style::Verbatim};
   Value input;
};

struct Case {
   AluType from;
   AluType to;
   ConversionRounding rounding = Undefined;
   bool saturate = false;
   FloatMode mode = FloatMode::ieee();

   /// Converts the parameter, or else each of the constants.
   Shader build(std::span<const uint64_t> constants = {}) const
   {
      Subject subject(from.bit_size, mode);
      Builder& b = subject.b;
      const auto convert = [&](Value value) {
         b.store_preamble(
            b.convert_alu_types(to.bit_size, value, {from.base, to.base, rounding, saturate}));
      };
      if (constants.empty())
         convert(subject.input);
      for (const uint64_t bits : constants)
         convert(b.imm(bits, from.bit_size));
      return std::move(subject.shader);
   }

   Rounding direction() const
   {
      if (rounding != Undefined)
         return static_cast<Rounding>(static_cast<int>(rounding) - 1);
      if (to.base != Float)
         return Rounding::TowardZero;
      return from.base == Float ? mode.narrowing : mode.int_to_float;
   }

   /// Where the mode flushes, so may either end of the conversion.
   bool allows(uint64_t source, uint64_t result) const
   {
      for (const FloatMode reading : {FloatMode::ieee(), mode}) {
         Exact value(source, from, reading);
         if (to.base == Float && mpfr_nan_p(value))
            return mpfr_nan_p(Exact(result, to, mode));
         if (to.base != Float && !saturate && !value.fits(to, direction())) {
            const uint64_t extended =
               from.base == Int ? sign_extend(source, from.bit_size) : source;
            return from.base == Float || result == (extended & bit_mask(to.bit_size));
         }
         if (result == value.to_bits(to, direction(), FloatMode::ieee()) ||
             result == value.to_bits(to, direction(), mode))
            return true;
      }
      return false;
   }
};

Column run(Shader shader, const Column& inputs)
{
   validate(shader);
   return Circuit(std::move(shader)).run({&inputs, 1})[0];
}

Column lowered(const Case& test, const Column& inputs)
{
   Shader shader = test.build();
   EXPECT_TRUE(lower_convert_alu_types(shader));
   return run(std::move(shader), inputs);
}

/// By way of all that the pipeline does to it.
Column simplified(const Case& test, const Column& inputs)
{
   Shader shader = test.build();
   opt_simplify_convert_alu_types(shader);
   lower_convert_alu_types(shader);
   lower_alu(shader);
   opt_algebraic(shader);
   opt_algebraic_late(shader);
   return run(std::move(shader), inputs);
}

Column folded(const Case& test, const Column& inputs)
{
   Shader shader = test.build(inputs);
   EXPECT_TRUE(lower_constant_convert_alu_types(shader));
   const Circuit circuit(std::move(shader));
   Column results;
   for (const Value value : circuit.results())
      results.push_back(circuit.shader().as_constant(value).value());
   return results;
}

Column inputs_of(AluType type)
{
   Random random(1);
   const std::span size(&type.bit_size, 1);
   return (type.bit_size <= 16 ? all_inputs(size) : draw_inputs(random, size, 20'000))[0];
}

void check(const Case& test, const Column& inputs)
{
   const Column results[] = {lowered(test, inputs), simplified(test, inputs), folded(test, inputs)};
   for (size_t row = 0; row < inputs.size(); ++row) {
      for (size_t way = 0; way < std::size(results); ++way) {
         const uint64_t result = results[way][row];
         if ((!way || result != results[0][row]) && !test.allows(inputs[row], result))
            FAIL() << fmt::format("lowered, simplified and folded, {:#x} gives {} in\n{}",
                                  inputs[row], describe_row(results, row), print(test.build()));
      }
   }
}

class ConversionFrom : public testing::TestWithParam<size_t> {};

TEST_P(ConversionFrom, EqualsExactArithmetic)
{
   const AluType from = types[GetParam()];
   const Column inputs = inputs_of(from);
   for (const AluType to : types) {
      for (const ConversionRounding rounding : roundings) {
         for (const bool saturate : {false, true}) {
            check({from, to, rounding, saturate}, inputs);
            if (from.base == Float || to.base == Float)
               check({from, to, rounding, saturate, FloatMode{}}, inputs);
         }
      }
   }
}

INSTANTIATE_TEST_SUITE_P(EveryType, ConversionFrom, testing::Range(size_t{0}, std::size(types)));

TEST(Conversions, KnownTraps)
{
   const std::tuple<Case, uint64_t, uint64_t> rows[] = {
      {{{Float, 64}, {Float, 32}, TowardZero}, 0x3fb999999999999a, 0x3dcccccc},
      {{{Float, 64}, {Float, 16}, TowardZero}, 0x3fb999999999999a, 0x2e66},
      {{{Uint, 32}, {Float, 16}, TowardZero}, 70000, 0x7bff},
      {{{Int, 32}, {Float, 16}, Up}, uint32_t(-70000), 0xfbff},
      {{{Uint, 16}, {Float, 16}, Up}, 65535, 0x7c00},
      {{{Float, 16}, {Int, 32}, Undefined, true}, 0x7c00, 0x7fffffff},
      {{{Float, 32}, {Int, 32}, Undefined, true}, 0x7fc00000, 0},
      // Just above a tie, and on it once rounded to 32 bits.
      {{{Float, 64}, {Float, 16}, NearestEven}, 0x3ff0020000000001, 0x3c01},
   };
   for (const auto& [test, source, result] : rows) {
      for (const auto way : {lowered, simplified, folded})
         EXPECT_EQ(way(test, {source}), Column{result}) << print(test.build({&source, 1}));
   }
}

TEST(Conversions, StoredHalvesKeepTheirDenormalsOnTheAdreno)
{
   const Column inputs = inputs_of({Float, 32});
   for (const ConversionRounding rounding : {NearestEven, TowardZero, Up, Down}) {
      Subject subject(32, {});
      subject.b.store_preamble(build_pack_half(subject.b, subject.input, rounding));
      lower_alu(subject.shader);
      opt_algebraic_late(subject.shader);
      const Column results = run(std::move(subject.shader), inputs);
      for (size_t row = 0; row < inputs.size(); ++row)
         ASSERT_TRUE((Case{{Float, 32}, {Float, 16}, rounding}.allows(inputs[row], results[row])))
            << std::hex << inputs[row] << " gives " << results[row];
   }
}

std::string after_simplifying(const Case& test)
{
   Shader shader = test.build();
   const bool progress = opt_simplify_convert_alu_types(shader);
   const std::string text = print(shader);
   const size_t begin = text.find(" = ", text.find("%1")) + 3;
   return progress ? text.substr(begin, text.find('\n', begin) - begin) : "no progress";
}

TEST(Conversions, SimplifyingDropsOnlyWhatCannotMatter)
{
   EXPECT_EQ(after_simplifying({{Int, 16}, {Float, 32}, Up}), "i2f32 %0");
   EXPECT_EQ(after_simplifying({{Uint, 8}, {Int, 16}, Down, true}), "u2u16 %0");
   EXPECT_EQ(
      after_simplifying({{Float, 32}, {Int, 32}, TowardZero, true}),
      "convert_alu_types %0 source_type=float base_type=int rounding=undefined saturate=true");
   EXPECT_EQ(after_simplifying({{Float, 32}, {Float, 16}, NearestEven}), "no progress");
   EXPECT_EQ(after_simplifying({{Int, 8}, {Uint, 32}, Undefined, true}), "no progress");
}

TEST(Conversions, LoweringTakesOnlyWhatIsPicked)
{
   Shader shader = Case{{Float, 32}, {Int, 32}, Up}.build();
   EXPECT_FALSE(lower_constant_convert_alu_types(shader));
   EXPECT_FALSE(lower_convert_alu_types(
      shader, [](const Shader&, const Instr& instr) { return instr.rounding() == Down; }));
   EXPECT_TRUE(lower_convert_alu_types(
      shader, [](const Shader&, const Instr& instr) { return instr.rounding() == Up; }));
}

} // namespace
} // namespace halfpipe::nir

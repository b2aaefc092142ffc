// The rule check trusts the evaluator, so here each opcode meets a second opinion: MPFR for floats,
// and Z3 for integers. That also tests the prover's account of the opcodes.

#include "compiler/nir/builder.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/rules/tests/prover.h"
#include "compiler/nir/tests/exact.h"
#include "compiler/nir/tests/samples.h"
#include "compiler/nir/validate_instr.h"
#include "util/format.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

namespace halfpipe::nir::rules {
namespace {

constexpr AluType half{BaseType::Float, 16};
constexpr AluType single{BaseType::Float, 32};

AluType sized(AluType type, unsigned size)
{
   return {type.base, static_cast<uint8_t>(type.bit_size ? type.bit_size : size)};
}

/// None if the opcode does not come in that size.
std::optional<Circuit> circuit_of(Op op, unsigned size, FloatMode mode)
{
   Shader shader(Stage::Compute, {.target = {.float_mode = mode}});
   Function& function = shader.functions[shader.entry_point];
   Builder b(shader, Builder::Style::Verbatim);
   b.move_to(function.first);
   Value sources[OpInfo::max_alu_sources];
   for (unsigned i = 0; i < info(op).num_sources; ++i) {
      function.param_sizes.push_back(sized(info(op).sources[i], size).bit_size);
      sources[i] = b.load_param(function.param_sizes[i], {.param = i});
   }
   const Value result = b.alu(op, sources[0], sources[1], sources[2], sources[3]);
   if (find_fault(shader, shader[result]) || shader.operation_size(shader[result]) != size)
      return std::nullopt;
   b.store_preamble(result);
   return Circuit(std::move(shader));
}

/// Returns whether the opcode is one of those that give a real number, which is then in `r`.
bool compute(Op op, Exact& r, std::deque<Exact>& s)
{
   constexpr mpfr_rnd_t n = MPFR_RNDN;
   mpfr_ptr a = s[0];
   mpfr_ptr b = s.back();
   const bool is_regular = mpfr_regular_p(a);
   switch (op) {
   case Op::fneg: mpfr_neg(r, a, n); break;
   case Op::fabs: mpfr_abs(r, a, n); break;
   case Op::fsat:
      mpfr_sgn(a) <= 0        ? mpfr_set_ui(r, 0, n)
      : mpfr_cmp_ui(a, 1) > 0 ? mpfr_set_ui(r, 1, n)
                              : mpfr_set(r, a, n);
      break;
   case Op::fsign: mpfr_zero_p(a) ? mpfr_set(r, a, n) : mpfr_set_si(r, mpfr_sgn(a), n); break;
   case Op::ffloor: mpfr_floor(r, a); break;
   case Op::fceil: mpfr_ceil(r, a); break;
   case Op::ftrunc: mpfr_trunc(r, a); break;
   case Op::fround_even: mpfr_roundeven(r, a); break;
   case Op::ffract: mpfr_floor(r, a), mpfr_sub(r, a, r, n); break;
   case Op::fadd: mpfr_add(r, a, b, n); break;
   case Op::fmul: mpfr_mul(r, a, b, n); break;
   case Op::fmin: mpfr_min(r, a, b, n); break;
   case Op::fmax: mpfr_max(r, a, b, n); break;
   case Op::fmad:
   case Op::ffma: mpfr_fma(r, a, s[1], s[2], n); break;
   case Op::frcp: mpfr_ui_div(r, 1, a, n); break;
   case Op::fsqrt: mpfr_sqrt(r, a, n); break;
   case Op::fdiv: mpfr_div(r, a, b, n); break;
   case Op::ldexp: mpfr_mul_2si(r, a, std::clamp(mpfr_get_si(b, n), -9999L, 9999L), n); break;
   case Op::frexp_sig: mpfr_mul_2si(r, a, is_regular ? -mpfr_get_exp(a) : 0, n); break;
   case Op::frexp_exp: mpfr_set_si(r, is_regular ? mpfr_get_exp(a) : 0, n); break;
   case Op::flt: mpfr_set_ui(r, mpfr_less_p(a, b) != 0, n); break;
   case Op::fge: mpfr_set_ui(r, mpfr_greaterequal_p(a, b) != 0, n); break;
   case Op::feq: mpfr_set_ui(r, mpfr_equal_p(a, b) != 0, n); break;
   case Op::fneu: mpfr_set_ui(r, !mpfr_equal_p(a, b), n); break;
   default: return false;
   }
   return true;
}

/// Likewise, for those that the host does not round correctly in 64 bits.
bool compute_special(Op op, Exact& r, std::deque<Exact>& s)
{
   mpfr_set_prec(r, 160);
   switch (op) {
   case Op::frsq: mpfr_sqrt(r, s[0], MPFR_RNDN), mpfr_ui_div(r, 1, r, MPFR_RNDN); break;
   case Op::fexp2: mpfr_exp2(r, s[0], MPFR_RNDN); break;
   case Op::flog2: mpfr_log2(r, s[0], MPFR_RNDN); break;
   case Op::fsin:
   case Op::fsin_adreno: mpfr_sin(r, s[0], MPFR_RNDN); break;
   case Op::fcos:
   case Op::fcos_adreno: mpfr_cos(r, s[0], MPFR_RNDN); break;
   case Op::fpow: mpfr_pow(r, s[0], s[1], MPFR_RNDN); break;
   default: return false;
   }
   return true;
}

struct Expected {
   uint64_t bits;
   unsigned ulps = 0;
};

Expected by_mpfr(Op op, unsigned size, std::span<const uint64_t> bits, FloatMode mode)
{
   constexpr Rounding nearest = Rounding::NearestEven;
   constexpr FloatMode ieee = FloatMode::ieee();
   const OpInfo& opcode = info(op);
   const AluType type = sized(opcode.result, size);
   std::deque<Exact> s;
   for (size_t i = 0; i < bits.size(); ++i)
      s.emplace_back(bits[i], sized(opcode.sources[i], size), mode);

   if (opcode.traits.has(Trait::Conversion))
      return {s[0].to_bits(
         type, type.base == BaseType::Float ? rounding_of(op, mode) : Rounding::TowardZero, mode)};
   if (op == Op::pack_half)
      return {s[0].to_bits(half, nearest, ieee)};
   if (op == Op::unpack_half)
      return {Exact(bits[0], half, ieee).to_bits(single, nearest, mode)};
   if (op == Op::fquantize2f16)
      return {Exact(s[0].to_bits(half, nearest, {}), half, {}).to_bits(single, nearest, mode)};
   if (op == Op::fmad && !mode.fused) {
      const uint64_t terms[] = {by_mpfr(Op::fmul, size, bits.first(2), mode).bits, bits[2]};
      return by_mpfr(Op::fadd, size, terms, mode);
   }
   Exact result;
   const bool is_basic = compute(op, result, s);
   EXPECT_TRUE(is_basic || compute_special(op, result, s)) << "MPFR lacks it";
   const AluType read_as = type.base == BaseType::Bool ? AluType{BaseType::Uint, 1} : type;
   return {result.to_bits(read_as, nearest, mode), size == 64 && !is_basic};
}

void check_floats(Op op, unsigned size, const Circuit& circuit)
{
   Random random(1);
   const std::vector<uint8_t>& sizes = circuit.input_sizes();
   const bool is_small = sizes.size() == 1 && sizes[0] <= 16;
   const auto inputs = is_small ? all_inputs(sizes) : draw_inputs(random, sizes, 20'000);
   const Column results = circuit.run(inputs)[0];
   for (size_t row = 0; row < results.size(); ++row) {
      std::vector<uint64_t> sources;
      sources.reserve(inputs.size());
      for (const Column& column : inputs)
         sources.push_back(column[row]);
      const auto [bits, ulps] =
         by_mpfr(op, size, sources, circuit.shader().options.target.float_mode);
      ASSERT_LE(results[row] - bits + ulps, 2 * ulps)
         << fmt::format("{} gives {:#x}, not {:#x}", describe_row(inputs, row), results[row], bits);
   }
}

/// Returns whether Z3 has the opcode.
bool check_theory(const Circuit& circuit)
{
   Random random(2);
   const auto inputs = draw_inputs(random, circuit.input_sizes(), 200);
   const std::optional<Column> expected = evaluate_in_theory(circuit, inputs);
   const Column results = circuit.run(inputs)[0];
   for (size_t row = 0; expected && row < results.size(); ++row)
      EXPECT_EQ(results[row], (*expected)[row]) << describe_row(inputs, row);
   return expected.has_value();
}

/// For each of these, the nearest double is a tie between two floats.
TEST(Evaluator, RoundsTheHardestCasesOnce)
{
   const std::pair<Op, float> cases[] = {{Op::fsin, 0x1.33333p+13F},
                                         {Op::fcos, 0x1.3170fp+63F},
                                         {Op::fcos, 0x1.2b9622p+67F},
                                         {Op::fexp2, 0x1.853a6ep-9F},
                                         {Op::fexp2, -0x1.e7526ep-6F}};
   for (const auto& [op, x] : cases) {
      const uint64_t sources[OpInfo::max_alu_sources] = {std::bit_cast<uint32_t>(x)};
      EXPECT_EQ(evaluate(op, 32, sources, {}), by_mpfr(op, 32, {sources, 1}, {}).bits) << x;
   }
}

class Opcode : public testing::TestWithParam<unsigned> {};

TEST_P(Opcode, HasASecondOpinion)
{
   const auto op = static_cast<Op>(GetParam());
   const bool is_float =
      info(op).result.base == BaseType::Float || info(op).sources[0].base == BaseType::Float;
   FloatMode fused_ieee = FloatMode::ieee();
   fused_ieee.fused = true;
   unsigned checked = 0;
   for (const unsigned size : {1, 8, 16, 32, 64}) {
      for (const FloatMode mode : {FloatMode{}, fused_ieee}) {
         SCOPED_TRACE(fmt::format("{} bits{}", size, mode.fused ? ", IEEE" : ""));
         const std::optional<Circuit> circuit = circuit_of(op, size, mode);
         if (!circuit || (mode.fused && !is_float))
            continue;
         if (is_float)
            check_floats(op, size, *circuit);
         checked += check_theory(*circuit) || is_float;
      }
   }
   EXPECT_GT(checked, 0U);
}

INSTANTIATE_TEST_SUITE_P(Evaluator, Opcode, testing::Range(0U, num_alu_ops), [](const auto& test) {
   return nir::info(static_cast<Op>(test.param)).name;
});

} // namespace
} // namespace halfpipe::nir::rules

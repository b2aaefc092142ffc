// Every integer opcode in the sizes that the hardware lacks, on boundary values, against the
// evaluator.

#include "compiler/nir/evaluate.h"
#include "execution/interpreter/engine.h"
#include "execution/simulator/runtime/engine.h"
#include "util/bits.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <cmath>

namespace halfpipe::pipeline {
namespace {

using nir::BaseType;
using nir::Op;

/// The sources, and then the result.
using Row = std::array<uint64_t, 5>;
constexpr uint32_t group_size = 64;

struct Case {
   Op op;
   unsigned size; ///< Of the opcode's unsized types.

   const nir::OpInfo& info() const { return nir::info(op); }
   unsigned size_of(nir::AluType type) const { return type.bit_size ? type.bit_size : size; }
   uint64_t result(const Row& row) const { return nir::evaluate(op, size, row.data(), {}); }
};

std::vector<Case> cases_of_size(unsigned size)
{
   std::vector<Case> cases;
   for (unsigned i = 0; i < nir::num_alu_ops; ++i) {
      const auto op = static_cast<Op>(i);
      const nir::OpInfo& info = nir::info(op);
      const bool reads_float = info.sources[0].base == BaseType::Float;
      const bool gives_float = info.result.base == BaseType::Float;
      if (std::string_view(info.name).ends_with("_adreno") ||
          (gives_float && info.result.bit_size == 64))
         continue;
      if (info.traits.has(nir::Trait::Conversion) && !gives_float && info.result.bit_size == size)
         cases.insert(cases.end(), {{op, 16}, {op, 32}});
      else if (!reads_float && !info.sources[info.num_sources - 1].bit_size)
         cases.push_back({op, size});
   }
   return cases;
}

std::vector<uint64_t> values_of(const Case& test, unsigned source)
{
   const nir::AluType type = test.info().sources[source];
   const unsigned size = test.size_of(type);
   std::vector<uint64_t> values;
   if (type.base == BaseType::Float) {
      for (const double value : {0.0, 0.75, 1.5, 100.25, 60000.0, 0x1p32, 0x1.fffffep40, 0x1p62})
         values.insert(values.end(), {nir::float_bits(value, size), nir::float_bits(-value, size)});
      return values;
   }
   const bool is_field =
      std::string_view(test.info().name).find("bitfield_") != std::string::npos && source > 0 &&
      source + 2 >= test.info().num_sources;
   if (is_field)
      return {0, 1, size / 2 - 1, size / 2, size / 2 + 1, size};
   for (const uint64_t value : {0UL, 1UL, 7UL, 33UL, 127UL, 0x7fffffffUL, 0x100000000UL,
                                0x100000100000001UL, 0x123456789abcdef0UL, 0x7fffffffffffffffUL})
      values.insert(values.end(), {value & bit_mask(size), ~value & bit_mask(size)});
   return values;
}

bool is_defined(const Case& test, const Row& row)
{
   switch (test.op) {
   case Op::udiv:
   case Op::umod:
   case Op::idiv:
   case Op::irem:
   case Op::imod: return row[1] != 0;
   case Op::ubitfield_extract:
   case Op::ibitfield_extract: return row[1] + row[2] <= test.size;
   case Op::bitfield_insert: return row[2] + row[3] <= test.size;
   default: break;
   }
   if (test.info().sources[0].base != BaseType::Float)
      return true;
   const double value = nir::float_value(row[0], test.size);
   const bool is_signed = test.info().result.base == BaseType::Int;
   const double limit = std::ldexp(1, test.info().result.bit_size - is_signed);
   return value < limit && value >= (is_signed ? -limit : 0);
}

std::vector<Row> rows_for(const Case& test)
{
   std::vector<Row> rows(1);
   for (unsigned source = 0; source < test.info().num_sources; ++source) {
      std::vector<Row> longer;
      for (const uint64_t value : values_of(test, source)) {
         for (const Row& row : rows)
            longer.emplace_back(row)[source] = value;
      }
      rows = std::move(longer);
   }
   std::erase_if(rows, [&](const Row& row) { return !is_defined(test, row); });
   rows.resize(align_up(rows.size(), group_size), rows.back());
   return rows;
}

/// With `constant`, the last source is that in every row.
Unit unit_for(const Case& test, std::optional<uint64_t> constant)
{
   std::string body;
   std::string sources;
   for (unsigned i = 0; i < test.info().num_sources; ++i) {
      const unsigned size = test.size_of(test.info().sources[i]);
      body += fmt::format("%p{0} = deref_array %row, {0}\n%wide{0}:64 = load_deref %p{0}\n", i);
      if (constant && i + 1 == test.info().num_sources)
         body += fmt::format("%s{} = ior {}:{}, 0:{}\n", i, *constant, size, size);
      else if (size == 1)
         body += fmt::format("%s{0} = ine %wide{0}, 0:64\n", i);
      else if (size == 64)
         body += fmt::format("%s{0} = ior %wide{0}, 0:64\n", i);
      else
         body += fmt::format("%s{0} = u2u{1} %wide{0}\n", i, size);
      sources += fmt::format("{}%s{}", i ? ", " : "", i);
   }
   const unsigned size = test.size_of(test.info().result);
   const std::string text = fmt::format(R"(shader compute workgroup_size=({}, 1, 1)
struct s0 block {{
  "rows" array(array(u64, 5), 0)
}}
var v0 ssbo s0
function f0 "main" entry {{
  %id = load_global_invocation_id
  %block = deref_var variable=v0
  %rows = deref_struct %block member=0
  %row = deref_array %rows, %id
  {}
  %result = {} {}
  %wide = {}
  %out = deref_array %row, 4
  store_deref %out, %wide
}}
)",
                                        group_size, body, test.info().name, sources,
                                        size == 1    ? "b2i64 %result"
                                        : size == 64 ? "ior %result, 0:64"
                                                     : "u2u64 %result");
   Unit unit = read_text(text, "test", {}, {.validate = true});
   run_passes(unit);
   return unit;
}

void expect_right(const Case& test, device::Engine& engine, std::vector<Row> rows)
{
   device::Bindings bindings;
   bindings.at(0, 0).buffer = {reinterpret_cast<uint8_t*>(rows.data()), rows.size() * sizeof(Row)};
   device::dispatch(engine, bindings, {.count = {div_round_up(rows.size(), group_size), 1, 1}});
   for (const Row& row : rows) {
      ASSERT_EQ(row[4], test.result(row))
         << fmt::format("{:#x}, {:#x}, {:#x}, {:#x}", row[0], row[1], row[2], row[3]);
   }
}

void check(const Case& test, const std::vector<Row>& rows, std::optional<uint64_t> constant = {})
{
   SCOPED_TRACE(fmt::format("{} in {} bits", test.info().name, test.size));
   const Unit unit = unit_for(test, constant);
   expect_right(test, *interp::make_engine(unit), rows);
   expect_right(test, *runtime::make_engine(generate_code(unit)), rows);
}

class Integers : public testing::TestWithParam<unsigned> {};

TEST_P(Integers, EveryOpcodeGivesWhatTheEvaluatorDoes)
{
   const std::vector<Case> cases = cases_of_size(GetParam());
   EXPECT_GT(cases.size(), 60U);
   for (const Case& test : cases)
      check(test, rows_for(test));
}

TEST_P(Integers, AConstantOperandChangesNothing)
{
   for (const Op op : {Op::ishl, Op::ishr, Op::ushr, Op::imul, Op::udiv, Op::irem, Op::ult}) {
      for (const uint64_t constant : {1, 5, 31, 32, 33, 64, 100}) {
         const Case test{op, GetParam()};
         std::vector<Row> rows = rows_for(test);
         for (Row& row : rows)
            row[1] = constant;
         check(test, rows, constant);
      }
   }
}

INSTANTIATE_TEST_SUITE_P(Sizes, Integers, testing::Values(8, 64));

} // namespace
} // namespace halfpipe::pipeline

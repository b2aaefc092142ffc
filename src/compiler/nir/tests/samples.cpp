#include "compiler/nir/tests/samples.h"

#include "compiler/nir/evaluate.h"
#include "util/bits.h"
#include "util/format.h"

#include <cmath>
#include <numeric>

namespace halfpipe::nir {
namespace {

uint64_t draw_integer(Random& random, unsigned size)
{
   const uint64_t power = uint64_t{1} << random.below(size);
   switch (random.below(5)) {
   case 0: return random.below(3);
   case 1: return random.below(size + 2);
   case 2: return power;
   // Halfway between two floats, or nearly.
   case 3: return ((random.next() & bit_mask(random.below(54))) | 1) * power;
   default: return random.next() >> (63 - random.below(size));
   }
}

uint64_t draw_float(Random& random, unsigned size)
{
   constexpr double landmarks[] = {0,        1,        0.5,      2,       1.5,      2.5,
                                   INFINITY, NAN,      65504,    65520,   0x1p-14,  0x1p-24,
                                   0x1p-25,  0x1p-126, 0x1p-149, 0x1p128, 0x1p-1022};
   const int exponent = static_cast<int>(random.below(96)) - 30;
   switch (random.below(5)) {
   case 0: return float_bits(random.pick(landmarks), size);
   case 1: return float_bits(std::ldexp(1, exponent), size);
   case 2: return float_bits(random.below(1 << random.below(18)) * 0.25, size);
   case 3: return float_bits(random.real(0, 4), size) ^ (size == 64 ? random.below(1 << 29) : 0);
   default: // With a short significand, which makes ties.
      return float_bits(std::ldexp(random.real(1, 2), exponent), size) &
             ~bit_mask(random.below(size * 3 / 4));
   }
}

uint64_t nudge(Random& random, uint64_t value)
{
   return random.chance(70) ? value : value + random.below(5) - 2;
}

uint64_t derive(Random& random, uint64_t x, uint64_t y, unsigned size)
{
   switch (random.below(size >= 16 ? 5 : 3)) {
   case 0: return x;
   case 1: return -x;
   case 2: return x ? (random.next() & bit_mask(size)) / x * x : 0;
   case 3: return float_bits(-float_value(x, size), size);
   default: return float_bits(-float_value(x, size) * float_value(y, size), size);
   }
}

} // namespace

uint64_t draw_value(Random& random, unsigned size)
{
   const bool negative = random.chance(35);
   uint64_t value = random.next();
   if (size >= 16 && random.chance(45))
      value = draw_float(random, size) ^ uint64_t { negative } << (size - 1);
   else if (size > 1 && random.chance(70))
      value = draw_integer(random, size) * (negative ? -1 : 1);
   return nudge(random, value) & bit_mask(size);
}

std::vector<Column> draw_inputs(Random& random, std::span<const uint8_t> sizes, size_t rows)
{
   std::vector<Column> columns(sizes.size(), Column(rows));
   for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < sizes.size(); ++i)
         columns[i][row] = draw_value(random, sizes[i]);
      if (sizes.size() < 2 || random.chance(65))
         continue;
      const size_t i = random.below(sizes.size());
      const unsigned size = sizes[i];
      const auto other = [&](size_t k) { return columns[k % sizes.size()][row] & bit_mask(size); };
      columns[i][row] =
         nudge(random, derive(random, other(i + 1), other(i + 2), size)) & bit_mask(size);
   }
   return columns;
}

std::vector<Column> all_inputs(std::span<const uint8_t> sizes)
{
   const size_t rows = size_t{1} << std::accumulate(sizes.begin(), sizes.end(), 0U);
   std::vector<Column> columns;
   unsigned shift = 0;
   for (const unsigned size : sizes) {
      Column& column = columns.emplace_back(rows);
      for (size_t row = 0; row < rows; ++row)
         column[row] = row >> shift & bit_mask(size);
      shift += size;
   }
   return columns;
}

std::string describe_row(std::span<const Column> columns, size_t row)
{
   std::string text;
   for (const Column& column : columns)
      text += fmt::format("{}{:#x}", text.empty() ? "" : ", ", column[row]);
   return text;
}

} // namespace halfpipe::nir

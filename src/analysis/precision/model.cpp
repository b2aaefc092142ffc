#include "analysis/precision/model.h"

#include "compiler/nir/arithmetic.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::precision {
namespace {

struct Word {
   std::string_view name;
   void (*apply)(Model& model);
};

constexpr Word words[] = {
   {"adreno", [](Model& m) { m = {}; }},
   {"adreno-gl", [](Model& m) { m = {.clamps_overflow = true}; }},
   {"ieee",
    [](Model& m) { m = {.conversions = Rounding::NearestEven, .flushes_denormals = false}; }},
   {"nearest", [](Model& m) { m.conversions = m.arithmetic = Rounding::NearestEven; }},
   {"toward-zero", [](Model& m) { m.conversions = m.arithmetic = Rounding::TowardZero; }},
   {"keep-denormals", [](Model& m) { m.flushes_denormals = false; }},
   {"flush-denormals", [](Model& m) { m.flushes_denormals = true; }},
   {"infinity", [](Model& m) { m.clamps_overflow = false; }},
   {"clamp", [](Model& m) { m.clamps_overflow = true; }},
};

const Word& word_named(std::string_view name)
{
   const Word* found = std::ranges::find(words, name, &Word::name);
   if (found != std::end(words))
      return *found;
   std::string known;
   for (const Word& word : words)
      known.append(known.empty() ? "" : ", ").append(word.name);
   fail("'{}' is none of {}", name, known);
}

} // namespace

Model Model::parse(std::string_view text)
{
   Model model;
   for (size_t start = 0; start <= text.size();) {
      const size_t end = std::min(text.find(',', start), text.size());
      word_named(text.substr(start, end - start)).apply(model);
      start = end + 1;
   }
   return model;
}

std::string Model::describe() const
{
   const auto way = [](Rounding rounding) {
      return rounding == Rounding::NearestEven ? "to nearest" : "toward zero";
   };
   return fmt::format("arithmetic rounds {}, conversions {}; denormals are {}; overflow gives {}",
                      way(arithmetic), way(conversions), flushes_denormals ? "flushed" : "kept",
                      clamps_overflow || arithmetic == Rounding::TowardZero ? "65504" : "infinity");
}

uint32_t Model::round_out_of_range(uint32_t bits, Rounding rounding) const
{
   if (!(bits << 1))
      return bits;
   const nir::FloatMode mode = {.flush_16 = flushes_denormals,
                                .clamp_half_overflow = clamps_overflow};
   const uint64_t half = nir::write_float(std::bit_cast<float>(bits), 16, rounding, mode);
   return std::bit_cast<uint32_t>(half_to_float(half));
}

} // namespace halfpipe::precision

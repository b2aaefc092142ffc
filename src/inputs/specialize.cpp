#include "inputs/specialize.h"

#include "compiler/spirv/reflect.h"
#include "util/bits.h"
#include "util/half.h"
#include "util/parse_whole.h"

#include <bit>

namespace halfpipe::inputs {
namespace {

using spirv::ScalarType;

std::optional<uint64_t> parse_integer(std::string_view text, uint32_t bits)
{
   const bool negative = text.starts_with('-');
   text.remove_prefix(negative);
   const auto magnitude = text.starts_with("0x") ? parse_whole<uint64_t>(text.substr(2), 16)
                                                 : parse_whole<uint64_t>(text);
   if (!magnitude || *magnitude > (negative ? bit_mask(bits) / 2 + 1 : bit_mask(bits)))
      return std::nullopt;
   return (negative ? -*magnitude : *magnitude) & bit_mask(bits);
}

std::optional<uint64_t> parse_float(std::string_view text, uint32_t bits)
{
   if (bits == 32) {
      const std::optional<float> value = parse_whole<float>(text);
      return value ? std::optional<uint64_t>(std::bit_cast<uint32_t>(*value)) : std::nullopt;
   }
   const std::optional<double> value = parse_whole<double>(text);
   if (!value)
      return std::nullopt;
   return bits == 16 ? to_half(*value) : std::bit_cast<uint64_t>(*value);
}

std::optional<uint64_t> parse_scalar(std::string_view text, ScalarType type)
{
   switch (type.kind) {
   case ScalarType::Kind::Integer: return parse_integer(text, type.bits);
   case ScalarType::Kind::Float: return parse_float(text, type.bits);
   case ScalarType::Kind::Bool: break;
   }
   if (text == "true" || text == "1")
      return 1;
   return text == "false" || text == "0" ? std::optional(0) : std::nullopt;
}

void set_constant(std::span<StageSource> stages, const SpecValue& value)
{
   bool found = false;
   for (StageSource& stage : stages) {
      const auto type = spirv::spec_constant_type(stage.spirv, value.id);
      if (!type)
         continue;
      const std::optional<uint64_t> bits = parse_scalar(value.text, *type);
      if (!bits)
         fail("'{}' is not a value of the type of specialization constant {}", value.text,
              value.id);
      std::erase_if(stage.specialization, [&](SpecConstant old) { return old.id == value.id; });
      stage.specialization.push_back({value.id, *bits});
      found = true;
   }
   if (!found)
      fail("no stage has a specialization constant with the id {}", value.id);
}

} // namespace

void specialize(std::span<StageSource> stages, std::span<const SpecValue> values)
{
   for (const SpecValue& value : values)
      set_constant(stages, value);
}

} // namespace halfpipe::inputs

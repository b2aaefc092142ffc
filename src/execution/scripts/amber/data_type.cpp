#include "execution/scripts/amber/data_type.h"

#include "util/bits.h"
#include "util/half.h"

namespace halfpipe::scripts::amber {
namespace {

using device::NumericType;

constexpr Keyword<Component> scalars[] = {
   {"int8", {0, 1, NumericType::Sint}},     {"uint8", {0, 1, NumericType::Uint}},
   {"int16", {0, 2, NumericType::Sint}},    {"uint16", {0, 2, NumericType::Uint}},
   {"int32", {0, 4, NumericType::Sint}},    {"uint32", {0, 4, NumericType::Uint}},
   {"int64", {0, 8, NumericType::Sint}},    {"uint64", {0, 8, NumericType::Uint}},
   {"float16", {0, 2, NumericType::Float}}, {"float", {0, 4, NumericType::Float}},
   {"double", {0, 8, NumericType::Float}},
};

DataType vector_type(Component scalar, uint32_t count)
{
   constexpr std::string_view encodings[] = {"SFLOAT", "UINT", "SINT"};
   DataType type;
   std::string format;
   for (uint32_t i = 0; i < count; ++i) {
      type.components.push_back({i * scalar.bytes, scalar.bytes, scalar.type});
      format += fmt::format("{}{}", "RGBA"[i], 8 * scalar.bytes);
   }
   type.bytes = count * scalar.bytes;
   type.alignment = std::bit_ceil(type.bytes);
   format += fmt::format("_{}", encodings[static_cast<size_t>(scalar.type)]);
   type.format = device::format_named(format).value_or(device::Format::UNDEFINED);
   return type;
}

DataType matrix_type(Component scalar, uint32_t columns, uint32_t rows, Layout layout)
{
   DataType type;
   for (uint32_t i = 0; i < columns; ++i)
      add_member(type, as_aggregate(vector_type(scalar, rows), layout));
   return type;
}

NumericType storage_of(device::Encoding encoding)
{
   using enum device::Encoding;
   if (encoding == Sfloat)
      return NumericType::Float;
   const bool is_signed = encoding == Snorm || encoding == Sscaled || encoding == Sint;
   return is_signed ? NumericType::Sint : NumericType::Uint;
}

std::optional<DataType> element_type(std::string_view name, Layout layout)
{
   for (const auto& [scalar_name, scalar] : scalars) {
      if (name == scalar_name)
         return vector_type(scalar, 1);
      if (!name.ends_with(fmt::format("<{}>", scalar_name)))
         continue;
      const std::string_view shape = name.substr(0, name.size() - scalar_name.size() - 2);
      for (uint32_t rows = 2; rows <= 4; ++rows) {
         if (shape == fmt::format("vec{}", rows))
            return vector_type(scalar, rows);
         for (uint32_t columns = 2; columns <= 4; ++columns) {
            if (shape == fmt::format("mat{}x{}", columns, rows))
               return matrix_type(scalar, columns, rows, layout);
         }
      }
   }
   const std::optional<device::Format> format = device::format_named(name);
   if (format && format != device::Format::UNDEFINED)
      return texel_type(*format);
   return std::nullopt;
}

} // namespace

uint64_t Component::encode(const Number& number) const
{
   if (type != NumericType::Float)
      return number.integer & bit_mask(8 * bytes);
   if (bytes == 2)
      return to_half(static_cast<float>(number.real), Rounding::TowardZero); // As Amber does.
   if (bytes == 4)
      return std::bit_cast<uint32_t>(static_cast<float>(number.real));
   return std::bit_cast<uint64_t>(number.real);
}

double Component::decode(uint64_t bits) const
{
   if (type == NumericType::Uint)
      return static_cast<double>(bits);
   if (type == NumericType::Sint)
      return static_cast<double>(sign_extend(bits, 8 * bytes));
   if (bytes == 2)
      return half_to_float(bits);
   return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                     : std::bit_cast<double>(bits);
}

DataType texel_type(device::Format format)
{
   const device::FormatInfo& info = device::format_info(format);
   DataType type{.bytes = info.bytes, .format = format};
   if (info.name.find("_PACK") != std::string_view::npos) {
      type.components = {{0, info.bytes, NumericType::Uint}};
   } else {
      for (const device::Channel& channel : info.channels) {
         if (channel.bits)
            type.components.push_back(
               {channel.offset / 8U, channel.bits / 8U, storage_of(channel.encoding)});
      }
      std::ranges::sort(type.components, {}, &Component::offset);
   }
   // Three channels are padded like a vec3.
   type.alignment = type.components.size() == 3 ? std::bit_ceil(type.bytes) : 1;
   return type;
}

std::optional<DataType> built_in_type(std::string_view name, Layout layout)
{
   if (!name.ends_with("[]"))
      return element_type(name, layout);
   const std::optional<DataType> element = element_type(name.substr(0, name.size() - 2), layout);
   return element ? std::optional(as_aggregate(*element, layout)) : std::nullopt;
}

void add_member(DataType& whole, const DataType& member, std::optional<uint32_t> offset)
{
   const uint32_t start = offset.value_or(align_up(whole.bytes, member.alignment));
   for (Component component : member.components) {
      component.offset += start;
      whole.components.push_back(component);
   }
   whole.bytes = std::max(whole.bytes, start + member.bytes);
   whole.alignment = std::max(whole.alignment, member.alignment);
}

DataType as_aggregate(DataType type, Layout layout)
{
   if (layout == Layout::Std140)
      type.alignment = std::max(type.alignment, 16U);
   type.bytes = align_up(type.bytes, type.alignment);
   return type;
}

} // namespace halfpipe::scripts::amber

// EXPECT: reading it, and checking it.

#include "execution/scripts/amber/reader.h"
#include "util/bits.h"

namespace halfpipe::scripts::amber {
namespace {

using device::CompareOp;

constexpr double default_pixel_tolerance = 0.002;

constexpr Keyword<CompareOp> comparisons[] = {
   {"EQ", CompareOp::Equal},       {"NE", CompareOp::NotEqual}, {"LT", CompareOp::Less},
   {"LE", CompareOp::LessOrEqual}, {"GT", CompareOp::Greater},  {"GE", CompareOp::GreaterOrEqual},
};

std::vector<Tolerance> read_tolerances(Scanner& in)
{
   std::vector<Tolerance> tolerances;
   if (!in.accept("TOLERANCE"))
      return tolerances;
   do {
      const std::optional<Number> number = parse_number(in.peek());
      if (!number || (!number->suffix.empty() && number->suffix != "%"))
         in.expected("a tolerance");
      in.word("a tolerance");
      tolerances.push_back({number->real, !number->suffix.empty() || in.accept("%")});
   } while (in.at_number());
   return tolerances;
}

ExpectPixels read_pixels(Scanner& in, Buffer& buffer, uint32_t x)
{
   static constexpr Keyword<unsigned> channel_counts[] = {{"EQ_RGB", 3}, {"EQ_RGBA", 4}};
   PixelProbe probe{
      {static_cast<int32_t>(x), static_cast<int32_t>(in.natural(max_image_size)), 1, 1}};
   if (in.accept("SIZE")) {
      probe.area.width = in.positive(max_image_size);
      probe.area.height = in.positive(max_image_size);
   }
   const unsigned channels = in.choose("EQ_RGB or EQ_RGBA", channel_counts);
   probe.channels = bit_mask(channels);
   for (unsigned c = 0; c < channels; ++c)
      probe.expected[c] = in.natural(255) / 255.0;

   const std::vector<Tolerance> tolerances = read_tolerances(in);
   for (unsigned c = 0; c < channels; ++c) {
      probe.tolerance[c] = tolerances.empty()
                              ? default_pixel_tolerance
                              : tolerances[c % tolerances.size()].around(probe.expected[c]);
   }
   return {&buffer, probe};
}

/// An expected value that does not fit would be truncated, and could then match by accident.
void check_fits(const Number& number, const Component& component, const Buffer& buffer)
{
   const int bits = 8 * static_cast<int>(component.bytes);
   const bool fits = number.real == std::floor(number.real) &&
                     number.real >= -std::ldexp(1, bits - 1) &&
                     (bits == 64 || number.real < std::ldexp(1, bits));
   if (!fits && component.type != device::NumericType::Float)
      fail("'{}' holds integers of {} bits, which {} is not", buffer.name, bits, number.real);
}

ExpectValues read_values(Scanner& in, Buffer& buffer, uint32_t offset)
{
   ExpectValues expect{&buffer, offset};
   expect.tolerances = read_tolerances(in);
   expect.comparison = in.choose("a comparison such as EQ", comparisons);
   if (!expect.tolerances.empty() && expect.comparison != CompareOp::Equal)
      fail("only EQ takes a TOLERANCE");
   const std::vector<Component>& components = buffer.type.components;
   do {
      const Component& component = components[expect.values.size() % components.size()];
      expect.values.push_back(in.number());
      expect.values.back().suffix = {};
      check_fits(expect.values.back(), component, buffer);
   } while (!in.peek().empty());
   return expect;
}

std::string describe(const Component& component, uint64_t bits)
{
   switch (component.type) {
   case device::NumericType::Uint: return std::to_string(bits);
   case device::NumericType::Sint: return std::to_string(sign_extend(bits, 8 * component.bytes));
   case device::NumericType::Float: break;
   }
   const double value = component.decode(bits);
   return component.bytes == 8 ? fmt::format("{}", value)
                               : fmt::format("{}", static_cast<float>(value));
}

std::string describe(const Component& component, device::Memory memory, uint64_t offset)
{
   return memory.is_undefined(offset, component.bytes)
             ? "undefined"
             : describe(component, memory.load(offset, component.bytes));
}

/// A half is compared with the float that the script wrote, not with the nearest half.
Component as_written(Component component)
{
   if (component.type == device::NumericType::Float)
      component.bytes = std::max(component.bytes, 4U);
   return component;
}

bool holds(const ExpectValues& expect, size_t index, const Component& component, uint64_t bits)
{
   const uint64_t wanted_bits = as_written(component).encode(expect.values[index]);
   const double wanted = as_written(component).decode(wanted_bits);
   const double got = component.decode(bits);
   if (expect.comparison == CompareOp::Equal && std::isnan(wanted))
      return std::isnan(got);
   if (!expect.tolerances.empty()) {
      const Tolerance& tolerance = expect.tolerances[index % expect.tolerances.size()];
      return got == wanted || std::abs(got - wanted) <= tolerance.around(wanted);
   }
   switch (component.type) {
   case device::NumericType::Uint: return device::compare(expect.comparison, bits, wanted_bits);
   case device::NumericType::Sint:
      return device::compare(expect.comparison, sign_extend(bits, 8 * component.bytes),
                             sign_extend(wanted_bits, 8 * component.bytes));
   case device::NumericType::Float: break;
   }
   return device::compare(expect.comparison, got, wanted);
}

} // namespace

void read_expect(Reader& reader)
{
   Scanner& in = reader.in;
   Command& command = reader.script.commands.emplace_back(in.line());
   Buffer& buffer = reader.buffer();
   if (in.accept("EQ_BUFFER")) {
      command.action = ExpectSame{&buffer, &reader.buffer()};
      return;
   }
   if (in.peek().ends_with("_BUFFER"))
      unsupported("the comparison {}", in.peek());

   in.expect("IDX");
   const uint32_t index = in.natural(std::numeric_limits<int32_t>::max());
   if (in.at_number())
      command.action = read_pixels(in, buffer, index);
   else
      command.action = read_values(in, buffer, index);
}

void check(const ExpectValues& expect)
{
   const DataType& type = expect.buffer->type;
   const device::Memory memory = expect.buffer->data.memory();
   for (size_t i = 0; i < expect.values.size(); ++i) {
      const Component& component = type.components[i % type.components.size()];
      const uint64_t offset =
         expect.offset + i / type.components.size() * type.bytes + component.offset;
      if (!memory.contains(offset, component.bytes))
         fail("byte {} is past the end of '{}', which has {}", offset, expect.buffer->name,
              memory.size);
      if (!memory.is_undefined(offset, component.bytes) &&
          holds(expect, i, component, memory.load(offset, component.bytes)))
         continue;

      const auto relation =
         std::ranges::find(comparisons, expect.comparison, &Keyword<CompareOp>::value);
      fail("byte {} of '{}': expected {}{}, got {}", offset, expect.buffer->name,
           expect.comparison == CompareOp::Equal ? "" : fmt::format("{} ", relation->word),
           describe(as_written(component), as_written(component).encode(expect.values[i])),
           describe(component, memory, offset));
   }
}

void check(const ExpectPixels& expect)
{
   // Amber compares only the channels that the format has.
   const device::ImageView view = expect.buffer->view();
   PixelProbe probe = expect.probe;
   for (unsigned c = 0; c < 4; ++c) {
      if (device::format_info(view.format).channels[c].bits == 0)
         probe.channels &= ~(1U << c);
   }
   check_pixels(view, probe);
}

void check(const ExpectSame& expect)
{
   const DataType& type = expect.buffer->type;
   const device::Memory got = expect.buffer->data.memory();
   const device::Memory wanted = expect.reference->data.memory();
   if (got.size != wanted.size) {
      fail("'{}' has {} bytes, but '{}' has {}", expect.buffer->name, got.size,
           expect.reference->name, wanted.size);
   }
   for (uint64_t element = 0; got.contains(element, type.bytes); element += type.bytes) {
      for (const Component& component : type.components) {
         const uint64_t offset = element + component.offset;
         if (got.is_undefined(offset, component.bytes) ||
             wanted.is_undefined(offset, component.bytes) ||
             got.load(offset, component.bytes) != wanted.load(offset, component.bytes)) {
            fail("byte {} of '{}': expected {} as in '{}', got {}", offset, expect.buffer->name,
                 describe(component, wanted, offset), expect.reference->name,
                 describe(component, got, offset));
         }
      }
   }
}

} // namespace halfpipe::scripts::amber

// STRUCT, BUFFER and IMAGE.

#include "execution/scripts/amber/reader.h"
#include "util/bits.h"
#include "util/file.h"

namespace halfpipe::scripts::amber {
namespace {

constexpr uint32_t max_struct_bytes = 1 << 20;
constexpr uint32_t max_struct_numbers = 4096;
constexpr uint32_t max_levels = 15;

DataType named_type(const Script& script, std::string_view name, Layout layout)
{
   if (const auto found = script.structs.find(name); found != script.structs.end())
      return found->second[static_cast<size_t>(layout)];
   if (std::optional<DataType> type = built_in_type(name, layout))
      return std::move(*type);
   fail("unknown data type '{}'", name);
}

void read_element_type(Reader& reader, Buffer& buffer)
{
   static constexpr Keyword<Layout> layouts[] = {{"STD140", Layout::Std140},
                                                 {"STD430", Layout::Std430}};
   if (reader.in.accept("FORMAT")) {
      buffer.type = texel_type(reader.format());
   } else if (reader.in.accept("DATA_TYPE")) {
      const std::string_view name = reader.in.word("a data type");
      buffer.type =
         named_type(reader.script, name, reader.in.accept(layouts).value_or(Layout::Std430));
   } else {
      reader.in.expected("DATA_TYPE or FORMAT");
   }
   buffer.type.bytes = align_up(buffer.type.bytes, buffer.type.alignment);
}

void allocate(Reader& reader, Buffer& buffer, uint64_t elements)
{
   buffer.data = reader.memory.allocate(elements * buffer.type.bytes);
}

/// Stores `value_at(i)` as the buffer's number i, for each i below `count`.
template <typename ValueAt>
void fill(Buffer& buffer, size_t count, ValueAt value_at)
{
   const std::vector<Component>& components = buffer.type.components;
   for (size_t i = 0; i < count; ++i) {
      const Component& component = components[i % components.size()];
      buffer.data.memory().store(i / components.size() * buffer.type.bytes + component.offset,
                                 component.bytes, component.encode(value_at(i)));
   }
}

/// Without `elements`, the values decide the size.
void set_values(Reader& reader, Buffer& buffer, const std::vector<Number>& values,
                std::optional<uint64_t> elements)
{
   const size_t per_element = buffer.type.components.size();
   if (values.size() % per_element)
      fail("'{}' needs {} numbers for each element, but has {} in all", buffer.name, per_element,
           values.size());
   if (elements && values.size() != *elements * per_element)
      fail("'{}' needs {} numbers, but has {}", buffer.name, *elements * per_element,
           values.size());
   allocate(reader, buffer, values.size() / per_element);
   fill(buffer, values.size(), [&](size_t i) { return values[i]; });
}

void read_data(Reader& reader, Buffer& buffer, std::optional<uint64_t> elements)
{
   std::vector<Number> values;
   while (reader.more_in_block())
      values.push_back(reader.in.number());
   set_values(reader, buffer, values, elements);
}

void load_text(Reader& reader, Buffer& buffer)
{
   const std::string path = reader.path();
   const std::string text = read_text_file(path);
   Scanner in(text, 1);
   std::vector<Number> values;
   with_position(path, in.line(), [&] {
      while (in.find_word())
         values.push_back(in.number());
   });
   set_values(reader, buffer, values, std::nullopt);
}

void load_binary(Reader& reader, Buffer& buffer)
{
   const std::string bytes = read_file(reader.path());
   allocate(reader, buffer, (bytes.size() + buffer.type.bytes - 1) / buffer.type.bytes);
   std::ranges::copy(bytes, buffer.data.memory().bytes);
}

/// Reads the contents that may follow a size. With a FILE, the file's length overrides the size.
void read_initializer(Reader& reader, Buffer& buffer, uint64_t elements)
{
   Scanner& in = reader.in;
   allocate(reader, buffer, elements);
   const size_t count = elements * buffer.type.components.size();
   if (in.accept("FILL")) {
      fill(buffer, count, [value = in.number()](size_t) { return value; });
   } else if (in.accept("SERIES_FROM")) {
      const Number first = in.number();
      in.expect("INC_BY");
      const Number step = in.number();
      fill(buffer, count, [&](size_t i) {
         return Number{first.real + static_cast<double>(i) * step.real,
                       first.integer + i * step.integer};
      });
   } else if (in.accept("DATA")) {
      read_data(reader, buffer, elements);
   } else if (in.accept("FILE TEXT")) {
      load_text(reader, buffer);
   } else if (in.accept("FILE BINARY")) {
      load_binary(reader, buffer);
   } else if (in.accept("FILE")) {
      unsupported("FILE {}", in.word("TEXT or BINARY"));
   }
}

/// A struct of two structs doubles the size, so a few lines can ask for a huge type. Members that
/// overlap add numbers without adding bytes, so both have a limit.
void check_size(const DataType& type)
{
   if (type.bytes > max_struct_bytes || type.components.size() > max_struct_numbers)
      unsupported("a STRUCT of more than {} bytes or {} numbers", max_struct_bytes,
                  max_struct_numbers);
   if (type.components.size() > type.bytes)
      fail("the members of the STRUCT overlap");
}

Buffer& start_buffer(Reader& reader)
{
   auto& [name, buffer] = reader.define(reader.script.buffers, "buffer");
   buffer.name = name;
   read_element_type(reader, buffer);
   return buffer;
}

/// Returns whether it found one.
bool read_image_option(Reader& reader, Buffer& buffer, device::Extent& extent)
{
   static constexpr Keyword<device::ViewType> dimensions[] = {{"DIM_1D", device::ViewType::Dim1D},
                                                              {"DIM_2D", device::ViewType::Dim2D},
                                                              {"DIM_3D", device::ViewType::Dim3D}};
   static constexpr Keyword<uint32_t> sample_counts[] = {{"1", 1}, {"2", 2}, {"4", 4}};
   Scanner& in = reader.in;
   if (const std::optional<device::ViewType> type = in.accept(dimensions))
      buffer.view_type = *type;
   else if (in.accept("WIDTH"))
      extent.width = in.positive(max_image_size);
   else if (in.accept("HEIGHT"))
      extent.height = in.positive(max_image_size);
   else if (in.accept("DEPTH"))
      extent.depth = in.positive(max_image_size);
   else if (in.accept("MIP_LEVELS"))
      buffer.levels = in.positive(max_levels);
   else if (in.accept("SAMPLES"))
      buffer.samples = in.choose("1, 2 or 4 samples", sample_counts);
   else
      return false;
   return true;
}

} // namespace

void read_struct(Reader& reader)
{
   Scanner& in = reader.in;
   Scanner at_name = in;
   in.word("a name for the struct");
   const std::optional<uint32_t> stride =
      in.accept("STRIDE") ? std::optional(in.natural(max_struct_bytes)) : std::nullopt;
   in.end_line();

   std::array<DataType, 2> layouts;
   while (reader.more_in_block()) {
      const std::string_view type = in.word("a type");
      if (in.word("a name for the member").ends_with(']') || type.ends_with(']'))
         unsupported("arrays in a STRUCT");
      const std::optional<uint32_t> offset =
         in.accept("OFFSET") ? std::optional(in.natural(max_struct_bytes)) : std::nullopt;
      for (const Layout layout : {Layout::Std430, Layout::Std140})
         add_member(layouts[static_cast<size_t>(layout)], named_type(reader.script, type, layout),
                    offset);
      std::ranges::for_each(layouts, check_size);
      in.end_line();
   }
   if (layouts[0].components.empty())
      fail("a STRUCT needs a member");

   for (const Layout layout : {Layout::Std430, Layout::Std140}) {
      DataType& type = layouts[static_cast<size_t>(layout)];
      type.bytes = std::max(type.bytes, stride.value_or(0));
      type = as_aggregate(std::move(type), layout);
   }
   // Defined last, so that it cannot hold itself.
   if (!reader.script.structs.emplace(at_name.peek(), std::move(layouts)).second)
      fail("there is already a struct called '{}'", at_name.peek());
}

void read_buffer(Reader& reader)
{
   Buffer& buffer = start_buffer(reader);
   if (reader.in.accept("DATA"))
      return read_data(reader, buffer, std::nullopt);
   if (reader.in.accept("SIZE"))
      return read_initializer(reader, buffer, reader.in.natural());

   const bool has_size = reader.in.peek() == "WIDTH";
   device::Extent extent;
   while (read_image_option(reader, buffer, extent)) {
   }
   read_initializer(reader, buffer, has_size ? uint64_t{extent.width} * extent.height : 0);
   if (has_size)
      buffer.set_extent(extent, reader.memory);
}

void read_image(Reader& reader)
{
   Buffer& buffer = start_buffer(reader);
   device::Extent extent;
   while (read_image_option(reader, buffer, extent)) {
   }
   read_initializer(reader, buffer, uint64_t{extent.width} * extent.height * extent.depth);
   buffer.set_extent(extent, reader.memory);
}

} // namespace halfpipe::scripts::amber

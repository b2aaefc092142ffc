#include "execution/scripts/piglit/vertices.h"

#include "execution/scripts/piglit/syntax.h"

namespace halfpipe::scripts::piglit {
namespace {

std::optional<uint32_t> find_input(const glsl::ProgramInterface& program,
                                   std::initializer_list<std::string_view> names)
{
   for (const glsl::VertexInput& input : program.vertex_inputs) {
      if (std::ranges::find(names, input.name) != names.end())
         return input.location;
   }
   return std::nullopt;
}

device::Format format_of(glsl::Scalar type, uint32_t count)
{
   constexpr std::string_view channels = "R32G32B32A32";
   constexpr std::string_view encodings[] = {"SFLOAT", "SINT", "UINT"};
   return *device::format_named(
      fmt::format("{}_{}", channels.substr(0, 3 * count), encodings[static_cast<size_t>(type)]));
}

} // namespace

VertexTable::Columns VertexTable::parse_heading(std::string_view heading,
                                                const glsl::ProgramInterface& program)
{
   Scanner parts(heading, 0, {.separators = "/"});
   const std::string_view name = parts.word("NAME/TYPE/COUNT");
   const std::optional<uint32_t> location = find_input(program, {name});
   if (!location)
      fail("the program has no vertex input '{}'", name);

   Columns columns{*location, parts.choose("float, int or uint", scalar_types), parts.positive(4)};
   if (parts.at_number())
      columns.location += parts.natural(3);
   parts.end_line();
   return columns;
}

void VertexTable::add(Columns columns)
{
   columns_.push_back(columns);
   row_words_ += columns.count;
}

VertexTable VertexTable::read(const inputs::ShaderTest& test, const glsl::ProgramInterface& program)
{
   VertexTable table;
   Scanner in = scan(test.vertex_data);
   with_position(test.file, in.line(), [&] {
      in.find_word();
      while (!in.peek().empty())
         table.add(parse_heading(in.word("a heading"), program));
      while (in.find_word()) {
         for (const Columns& columns : table.columns_) {
            for (uint32_t i = 0; i < columns.count; ++i)
               table.words_.push_back(read_bits(in, columns.type));
         }
         in.end_line();
      }
   });
   return table;
}

VertexTable VertexTable::rectangle(const std::array<float, 4>& position,
                                   const std::optional<std::array<float, 4>>& texture,
                                   const glsl::ProgramInterface& program)
{
   VertexTable table;
   std::vector<std::array<float, 4>> boxes = {position};
   table.add(
      {find_input(program, {"gl_Vertex", "piglit_vertex"}).value_or(0), glsl::Scalar::Float, 2});
   if (const auto location = find_input(program, {"gl_MultiTexCoord0", "piglit_texcoord"});
       location && texture) {
      boxes.push_back(*texture);
      table.add({*location, glsl::Scalar::Float, 2});
   }
   for (unsigned corner = 0; corner < 4; ++corner) {
      for (const auto [x, y, width, height] : boxes) {
         table.words_.push_back(std::bit_cast<uint32_t>(corner & 1 ? x + width : x));
         table.words_.push_back(std::bit_cast<uint32_t>(corner & 2 ? y + height : y));
      }
   }
   return table;
}

std::vector<device::VertexAttribute> VertexTable::attributes()
{
   const device::Memory memory{reinterpret_cast<uint8_t*>(words_.data()), 4 * words_.size()};
   std::vector<device::VertexAttribute> result;
   uint32_t offset = 0;
   for (const auto [location, type, count] : columns_) {
      result.push_back({location, format_of(type, count), memory.slice(offset), 4 * row_words_});
      offset += 4 * count;
   }
   return result;
}

} // namespace halfpipe::scripts::piglit

// The vertex attributes of a draw: a rectangle, or the [vertex data] table.

#pragma once

#include "execution/device/state.h"
#include "inputs/shader_test.h"

namespace halfpipe::scripts::piglit {

/// Rows of 32-bit numbers, some columns for each attribute.
class VertexTable {
public:
   /// Empty if the test has no such section. Throws an Error with the file and line.
   static VertexTable read(const inputs::ShaderTest& test, const glsl::ProgramInterface& program);

   /// Each is x, y, width and height. The four vertices form a strip.
   static VertexTable rectangle(const std::array<float, 4>& position,
                                const std::optional<std::array<float, 4>>& texture,
                                const glsl::ProgramInterface& program);

   bool empty() const { return columns_.empty(); }
   uint32_t rows() const { return empty() ? 0 : words_.size() / row_words_; }
   /// They point into the table.
   std::vector<device::VertexAttribute> attributes();

private:
   struct Columns {
      uint32_t location = 0;
      glsl::Scalar type = glsl::Scalar::Float;
      uint32_t count = 0;
   };

   static Columns parse_heading(std::string_view heading, const glsl::ProgramInterface& program);
   void add(Columns columns);

   std::vector<Columns> columns_;
   uint32_t row_words_ = 0;
   std::vector<uint32_t> words_;
};

} // namespace halfpipe::scripts::piglit

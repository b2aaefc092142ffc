#include "execution/verify/random_shader/tree.h"

#include <sstream>

namespace halfpipe::verify::random_shader {
namespace {

struct BaseInfo {
   const char* scalar;
   const char* vector;
   unsigned bits;
};

constexpr BaseInfo base_info[] = {
   {"float", "vec", 32},      {"float16_t", "f16vec", 16}, {"int", "ivec", 32},
   {"uint", "uvec", 32},      {"int16_t", "i16vec", 16},   {"uint16_t", "u16vec", 16},
   {"int64_t", "i64vec", 64}, {"uint64_t", "u64vec", 64},  {"int8_t", "i8vec", 8},
   {"uint8_t", "u8vec", 8},   {"bool", "bvec", 1},
};

void append(std::string& text, const Node& node)
{
   auto child = node.children.begin();
   for (const char letter : node.text) {
      if (letter == '$')
         append(text, *child++);
      else
         text += letter;
   }
}

} // namespace

std::string Type::name() const
{
   const BaseInfo& info = base_info[static_cast<size_t>(base)];
   return width == 1 ? info.scalar : info.vector + std::to_string(width);
}

unsigned Type::bits() const
{
   return base_info[static_cast<size_t>(base)].bits;
}

bool Type::is_unsigned() const
{
   return *base_info[static_cast<size_t>(base)].scalar == 'u';
}

Node sequence(std::vector<Node> statements)
{
   std::string text(statements.size(), '$');
   return {{}, std::move(text), std::move(statements)};
}

std::string Shader::text() const
{
   std::string flat;
   append(flat, root);

   std::string indented;
   std::istringstream lines(flat);
   size_t depth = 0;
   for (std::string line; std::getline(lines, line);) {
      depth -= line.starts_with('}');
      indented += std::string(3 * depth, ' ') + line + '\n';
      depth += line.ends_with('{');
   }
   return indented;
}

} // namespace halfpipe::verify::random_shader

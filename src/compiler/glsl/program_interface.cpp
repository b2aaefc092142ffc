#include "compiler/glsl/program_interface.h"

#include <charconv>

namespace halfpipe::glsl {
namespace {

/// Removes "[N]" from the front of `path` and returns N.
std::optional<uint32_t> take_index(std::string_view& path)
{
   uint32_t index = 0;
   const char* last = path.data() + path.size();
   const auto [end, error] = std::from_chars(path.data() + 1, last, index);
   if (error != std::errc() || end == last || *end != ']')
      return std::nullopt;
   path.remove_prefix(end + 1 - path.data());
   return index;
}

void collect_leaves(const Field& field, size_t depth, uint32_t offset, std::vector<Leaf>& leaves)
{
   if (depth < field.dimensions.size()) {
      const Dimension& dimension = field.dimensions[depth];
      for (uint32_t i = 0; i < dimension.length; ++i)
         collect_leaves(field, depth + 1, offset + i * dimension.stride, leaves);
   } else if (field.members.empty()) {
      leaves.push_back({&field, offset});
   } else {
      for (const Field& member : field.members)
         collect_leaves(member, 0, offset + member.offset, leaves);
   }
}

} // namespace

std::optional<Leaf> find_leaf(const Field& field, std::string_view path)
{
   if (path.substr(0, path.find_first_of(".[")) != field.name)
      return std::nullopt;
   path.remove_prefix(field.name.size());

   uint32_t offset = field.offset;
   for (const Dimension& dimension : field.dimensions) {
      if (!path.starts_with('['))
         break;
      const std::optional<uint32_t> index = take_index(path);
      if (!index || (dimension.length && *index >= dimension.length))
         return std::nullopt;
      offset += *index * dimension.stride;
   }

   if (path.empty() && field.members.empty())
      return Leaf{&field, offset};
   if (!path.starts_with('.'))
      return std::nullopt;
   for (const Field& member : field.members) {
      if (const std::optional<Leaf> leaf = find_leaf(member, path.substr(1)))
         return Leaf{leaf->field, offset + leaf->offset};
   }
   return std::nullopt;
}

std::vector<Leaf> all_leaves(const Field& field)
{
   std::vector<Leaf> leaves;
   collect_leaves(field, 0, field.offset, leaves);
   return leaves;
}

} // namespace halfpipe::glsl

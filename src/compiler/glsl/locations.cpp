// OpenGL matches inputs and outputs by name, and has built-in ones that SPIR-V does not know.
// Both become plain locations here.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/link.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t max_varying_locations = 64;
constexpr uint32_t max_attribute_locations = 32;
constexpr uint32_t max_color_locations = 8;

/// One end of a connection: a variable, or a member of a built-in block.
struct Port {
   Editor* module = nullptr;
   Target target;
   std::string_view name;
   uint32_t size = 0; ///< In locations.
   std::optional<uint32_t> location;
};

/// An array counts as no more than is too many, so that nothing overflows.
uint32_t count_locations(const Editor& module, uint32_t type)
{
   const Instruction declaration = module.definition(type);
   switch (declaration.op()) {
   case Op::OpTypeArray: {
      const uint64_t length = module.array_length(type);
      return std::min<uint64_t>(length * count_locations(module, declaration[0]),
                                max_varying_locations + 1);
   }
   case Op::OpTypeMatrix: return declaration[1];
   case Op::OpTypeStruct: {
      uint32_t sum = 0;
      for (uint32_t i = 0; i < declaration.num_operands(); ++i)
         sum += count_locations(module, declaration[i]);
      return sum;
   }
   default: return 1;
   }
}

/// The name by which the vertex stage knows a fragment input.
std::string_view as_written(std::string_view input)
{
   if (input == "gl_Color")
      return "gl_FrontColor";
   return input == "gl_SecondaryColor" ? "gl_FrontSecondaryColor" : input;
}

bool is_clamped(std::string_view output)
{
   return output == "gl_FrontColor" || output == "gl_FrontSecondaryColor";
}

void add_port(Editor& module, Target target, std::string_view name, uint32_t type,
              std::vector<Port>& ports)
{
   if (module.decoration(target, Decoration::BuiltIn))
      return;
   ports.push_back({&module, target, module.stage() == Stage::Fragment ? as_written(name) : name,
                    count_locations(module, type),
                    module.decoration(target, Decoration::Location)});
}

void add_ports(Editor& module, StorageClass storage, std::vector<Port>& ports)
{
   for (const Editor::Variable& variable : module.variables()) {
      if (variable.storage != storage)
         continue;
      const uint32_t block = module.without_arrays(variable.type);
      const std::string_view block_name = module.name({block});
      if (!module.decoration({block}, Decoration::Block)) {
         add_port(module, {variable.id}, module.name({variable.id}), variable.type, ports);
      } else if (block_name.starts_with("gl_") ||
                 module.decoration({block, 0}, Decoration::Location)) {
         const Instruction members = module.definition(block);
         for (uint32_t i = 0; i < members.num_operands(); ++i)
            add_port(module, {block, i}, module.name({block, i}), members[i], ports);
      } else {
         add_port(module, {variable.id}, block_name, variable.type, ports);
      }
   }
}

class Locations {
public:
   Locations(uint32_t limit, std::string_view what) : limit_(limit), what_(what) {}

   uint32_t reserve(uint32_t first, uint32_t size)
   {
      if (size > limit_ || first > limit_ - size)
         unsupported("the {} need more than {} locations", what_, limit_);
      used_ |= bit_mask(size) << first;
      return first;
   }

   uint32_t allocate(uint32_t size)
   {
      uint32_t first = 0;
      while (first < limit_ && used_ >> first & bit_mask(size))
         ++first;
      return reserve(first, size);
   }

private:
   uint64_t used_ = 0;
   uint32_t limit_;
   std::string_view what_;
};

/// Ports of one name share a location: one that the source gives, or else the lowest free one.
void assign(std::vector<Port>& ports, Locations locations)
{
   for (const Port& port : ports) {
      if (port.location)
         locations.reserve(*port.location, port.size);
   }
   for (Port& port : ports) {
      if (port.location)
         continue;
      const auto peer = std::ranges::find_if(
         ports, [&](const Port& other) { return &other != &port && other.name == port.name; });
      const bool has_peer = peer != ports.end();
      port.location = has_peer && peer->location
                         ? *peer->location
                         : locations.allocate(std::max(port.size, has_peer ? peer->size : 0));
      port.module->decorate(port.target, Decoration::Location, port.location);
      if (has_peer) {
         if (const auto component = peer->module->decoration(peer->target, Decoration::Component))
            port.module->decorate(port.target, Decoration::Component, component);
      }
   }
}

void assign_attributes(Editor& module, Reflection& reflection)
{
   std::vector<Port> ports;
   add_ports(module, StorageClass::Input, ports);
   std::ranges::stable_partition(ports, [](const Port& port) { return port.name == "gl_Vertex"; });
   assign(ports, {max_attribute_locations, "vertex inputs"});
   for (const Port& port : ports)
      reflection.vertex_inputs.push_back({std::string(port.name), *port.location});
}

void assign_varyings(std::span<Editor> modules, PipelineKey& key)
{
   std::vector<Port> ports;
   for (Editor& module : modules) {
      add_ports(module,
                module.stage() == Stage::Vertex ? StorageClass::Output : StorageClass::Input,
                ports);
   }
   // The key has bits only for the low locations.
   std::ranges::stable_partition(ports, [](const Port& port) { return is_clamped(port.name); });
   assign(ports, {max_varying_locations, "varyings"});
   for (const Port& port : ports) {
      if (!is_clamped(port.name) || port.module->stage() != Stage::Vertex)
         continue;
      if (*port.location >= 32)
         unsupported("{} beside varyings that fill locations 0 to 31", port.name);
      key.clamped_outputs |= 1U << *port.location;
   }
}

/// SPIR-V has the variables in the order of their first use.
void sort_as_declared(std::vector<Port>& ports, std::span<Unit> units)
{
   std::vector<std::string> order;
   for (Unit& unit : units) {
      if (unit.source.stage != Stage::Fragment)
         continue;
      for (const GlobalVariable& variable : global_variables(unit.expanded_code()))
         order.emplace_back(own_spelling(variable.name));
   }
   std::ranges::stable_sort(ports, {}, [&](const Port& port) {
      return std::ranges::find(order, port.name) - order.begin();
   });
}

void assign_colors(Editor& module, std::span<Unit> units, PipelineKey& key)
{
   std::vector<Port> ports;
   add_ports(module, StorageClass::Output, ports);
   if (std::ranges::count_if(ports, [](const Port& port) { return !port.location; }) > 1)
      sort_as_declared(ports, units);
   for (Port& port : ports) {
      // Both stand for attachment 0, and a shader may mention both as long as it writes one.
      if (port.name == "gl_FragColor" || port.name == "gl_FragData") {
         port.location = 0;
         module.decorate(port.target, Decoration::Location, 0);
      }
      key.broadcast_color |= port.name == "gl_FragColor";
   }
   assign(ports, {max_color_locations, "fragment outputs"});
}

} // namespace

void assign_locations(std::span<Editor> modules, std::span<Unit> units, Program& program)
{
   assign_varyings(modules, program.key);
   for (Editor& module : modules) {
      if (module.stage() == Stage::Vertex)
         assign_attributes(module, program.reflection);
      else if (module.stage() == Stage::Fragment)
         assign_colors(module, units, program.key);
   }
}

} // namespace halfpipe::glsl

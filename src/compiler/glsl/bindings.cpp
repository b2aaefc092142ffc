// OpenGL's units and binding points can change after linking and overlap between kinds, so every
// resource gets a descriptor of its own, and the ProgramInterface keeps the source's number.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/layout.h"
#include "compiler/glsl/link.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;
using Kind = Resource::Kind;

constexpr uint32_t max_descriptors = 1 << 16;

std::optional<Resource> classify(const Editor& module, StorageClass storage, uint32_t type)
{
   if (storage == StorageClass::AtomicCounter)
      return Resource{Kind::AtomicCounters, {storage_set}};
   if (storage == StorageClass::StorageBuffer ||
       (storage == StorageClass::Uniform && module.decoration({type}, Decoration::BufferBlock)))
      return Resource{Kind::StorageBlock, {storage_set}};
   if (storage == StorageClass::Uniform)
      return Resource{Kind::UniformBlock, {uniform_set}};
   if (module.opcode(type) == Op::OpTypeImage)
      return Resource{Kind::Image, {image_set}};
   if (module.opcode(type) != Op::OpTypeSampledImage)
      return std::nullopt;
   const Instruction image = module.definition(module.definition(type)[0]);
   return Resource{.kind = Kind::Sampler,
                   .descriptor = {sampler_set},
                   .is_rectangle = image.as<spv::Dim>(1) == spv::Dim::Rect};
}

/// Records the dimensions of an array of descriptors, and returns their number.
uint32_t count_descriptors(const Editor& module, uint32_t type, std::vector<Dimension>& dimensions)
{
   if (module.opcode(type) != Op::OpTypeArray)
      return 1;
   const uint32_t stride = count_descriptors(module, module.definition(type)[0], dimensions);
   if (uint64_t{module.array_length(type)} * stride > max_descriptors)
      unsupported("an array of more than {} samplers, images or blocks", max_descriptors);
   dimensions.insert(dimensions.begin(), {module.array_length(type), stride});
   return module.array_length(type) * stride;
}

Resource describe(Editor& module, const Editor::Variable& variable)
{
   uint32_t type = module.without_arrays(variable.type);
   Resource resource = *classify(module, variable.storage, type);

   resource.gl_binding = module.decoration({variable.id}, Decoration::Binding);
   if (resource.kind == Kind::AtomicCounters)
      return resource;
   Field& field = resource.field;
   field.name = module.name({variable.id});
   if (module.opcode(type) == Op::OpTypeStruct) {
      resource.has_instance_name = !field.name.empty();
      field.name = module.name({type});
      resource.bytes = lay_out(module, type, field).bytes;
   }
   resource.descriptor.count = count_descriptors(module, variable.type, field.dimensions);
   return resource;
}

/// Counters of one binding point share a buffer; the rest is the same if it has the same name.
bool is_same(const Resource& a, const Resource& b)
{
   if (a.kind != b.kind)
      return false;
   if (a.kind == Kind::AtomicCounters)
      return a.gl_binding == b.gl_binding;
   return !a.field.name.empty() && a.field.name == b.field.name;
}

const Resource& add_or_merge(Resource resource, std::vector<Resource>& resources)
{
   uint32_t binding = resource.descriptor.set == uniform_set ? default_uniform_binding + 1 : 0;
   for (Resource& other : resources) {
      if (is_same(other, resource)) {
         // An array with no declared size is as long as each stage needs it.
         if (resource.descriptor.count > other.descriptor.count) {
            other.descriptor.count = resource.descriptor.count;
            other.field.dimensions = resource.field.dimensions;
         }
         if (other.gl_binding.value_or(0) == 0)
            other.gl_binding = resource.gl_binding;
         return other;
      }
      binding += other.descriptor.set == resource.descriptor.set;
   }
   resource.descriptor.binding = binding;
   return resources.emplace_back(std::move(resource));
}

/// A copy of `type` whose counters lie side by side, and its size.
std::pair<uint32_t, uint32_t> packed_counters(Editor& module, uint32_t type)
{
   const Instruction array = module.definition(type);
   if (array.op() != Op::OpTypeArray)
      return {type, 4};
   const auto [element, stride] = packed_counters(module, array[0]);
   const uint32_t copy = module.define(array, Op::OpTypeArray, {element, array[1]});
   module.decorate({copy}, Decoration::ArrayStride, stride);
   return {copy, stride * module.array_length(type)};
}

/// glslang gives an array of counters the type of any other array of uint, whose stride differs.
void lay_out_counters(Editor& module, const Editor::Variable& variable)
{
   if (!module.decoration({variable.id}, Decoration::Offset))
      module.decorate({variable.id}, Decoration::Offset, 0);
   module.retype(variable, packed_counters(module, variable.type).first);
}

/// The elements of an array with `binding = 0` are on units 0, 1, 2 and so on, and those of one
/// with no binding are all on unit 0. glslang writes the same SPIR-V for both.
bool counts_up_from_zero(const Resource& resource, std::span<Unit> units)
{
   const auto binds_it = [&](const GlobalVariable& variable) {
      return variable.has_binding && own_spelling(variable.name) == resource.field.name;
   };
   return resource.descriptor.count > 1 && std::ranges::any_of(units, [&](Unit& unit) {
             return unit.may_mention("binding") &&
                    std::ranges::any_of(global_variables(unit.expanded_code()), binds_it);
          });
}

} // namespace

uint32_t bind_variable(Editor& module, const Editor::Variable& variable,
                       ProgramInterface& interface)
{
   Resource resource = describe(module, variable);
   if (resource.kind == Kind::AtomicCounters)
      lay_out_counters(module, variable);
   const DescriptorRange descriptor =
      add_or_merge(std::move(resource), interface.resources).descriptor;
   module.remove_decoration({variable.id}, Decoration::Location);
   module.decorate({variable.id}, Decoration::DescriptorSet, descriptor.set);
   module.decorate({variable.id}, Decoration::Binding, descriptor.binding);
   return descriptor.binding;
}

void assign_bindings(std::span<Editor> modules, std::span<Unit> units, ProgramInterface& interface)
{
   for (Editor& module : modules) {
      for (const Editor::Variable& variable : module.variables()) {
         if (classify(module, variable.storage, module.without_arrays(variable.type)))
            bind_variable(module, variable, interface);
      }
   }
   for (Resource& resource : interface.resources) {
      const bool has_units = resource.kind == Kind::Sampler || resource.kind == Kind::Image;
      if (has_units && resource.gl_binding == 0 && !counts_up_from_zero(resource, units))
         resource.gl_binding.reset();
   }
}

} // namespace halfpipe::glsl

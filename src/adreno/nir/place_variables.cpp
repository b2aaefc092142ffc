#include "adreno/nir/place_variables.h"

#include "adreno/nir/array_budget.h"
#include "compiler/nir/derefs.h"
#include "compiler/nir/initializer.h"
#include "compiler/nir/varyings.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr uint32_t max_array_bits = 64 * 32;

/// The constant file and uniform buffers are read a vec4 at a time.
constexpr uint32_t constant_alignment = 16;

enum class Use : uint8_t { None, Accessed, Escapes };

IdVector<VariableId, Use> find_uses(const Shader& shader)
{
   IdVector<VariableId, Use> uses(shader.variables.size());
   for_each_deref_use(shader, [&](const Instr& user, unsigned source, Value deref) {
      if (const VariableId variable = shader.root_variable(deref)) {
         const bool accesses =
            source == 0 && (user.has_index(Index::access) || user.op == Op::deref_array_length);
         uses[variable] = std::max(uses[variable], accesses ? Use::Accessed : Use::Escapes);
      }
   });
   return uses;
}

/// The size of the registers that can hold each scalar of a type, or 64 if there is none.
unsigned register_size(const Types& types, TypeId id)
{
   const Type& type = types[id];
   if (type.kind == Type::Kind::Scalar)
      return type.bit_size == 1 ? 32 : std::max<unsigned>(type.bit_size, 16);
   if (type.is_opaque())
      unsupported("an image or a sampler in a local variable");
   if (!type.is_struct())
      return register_size(types, type.element);
   unsigned size = 16;
   for (const Member& member : type.members)
      size = std::max(size, register_size(types, member.type));
   return size;
}

/// Arrays in registers cannot be spilled, so they get half of what the outputs leave. A
/// 16-bit element counts like a 32-bit one, since half registers reach only half of the file.
ArrayBudget array_budget(const Shader& shader, uint32_t registers)
{
   const uint32_t outputs =
      std::ranges::count(shader[output_block(shader)].instrs, Op::store_output,
                         [&](Value value) { return shader[value].op; });
   const auto local_of = [&](const Instr& instr) -> std::optional<uint32_t> {
      if (!instr.num_sources || selects_part(instr) || !shader[instr.source(0)].is(Trait::Deref))
         return std::nullopt;
      const VariableId variable = shader.root_variable(instr.source(0));
      if (!variable || !local_modes.has(shader.variables[variable].mode))
         return std::nullopt;
      return variable.index;
   };
   return {shader, shader.variables.size(), local_of,
           (registers - std::min(outputs, registers)) / 2};
}

bool holds(DescriptorType descriptor, Mode mode, const Type& type)
{
   using enum DescriptorType;
   const bool is_ubo = descriptor == UniformBuffer || descriptor == DynamicUniformBuffer;
   const bool is_ssbo = descriptor == StorageBuffer || descriptor == DynamicStorageBuffer;
   if (mode != Mode::Image)
      return mode == Mode::Ubo ? is_ubo : is_ssbo;
   if (type.kind == Type::Kind::Sampler)
      return descriptor == Sampler || descriptor == CombinedImageSampler;
   if (type.kind == Type::Kind::SampledImage && type.dim != ImageDim::Buffer)
      return descriptor == CombinedImageSampler;
   return !is_ubo && !is_ssbo && descriptor != Sampler;
}

class Placer {
public:
   Placer(Shader& shader, std::span<const DescriptorSlot> descriptors, uint32_t registers)
      : shader_(shader), descriptors_(descriptors), registers_(registers)
   {
   }

   Address place(VariableId id, Use use)
   {
      Address address = address_of(id, use);
      address.access = shader_.variables[id].access;
      return address;
   }

private:
   Address address_of(VariableId id, Use use)
   {
      const Variable& variable = shader_.variables[id];
      switch (variable.mode) {
      case Mode::Function:
      case Mode::Private: return place_local(id, use);
      case Mode::Shared: return place_shared(variable);
      case Mode::Constant: return place_constant(variable);
      case Mode::PushConstant: return {.space = Space::PushConstant, .base = variable.offset};
      case Mode::Ubo: return place_resource(variable, Space::Ubo);
      case Mode::Ssbo: return place_resource(variable, Space::Ssbo);
      case Mode::Image: return place_resource(variable, Space::Image);
      default: fail("'{}' has no address; inputs and outputs need lower_io", variable.name);
      }
   }

   uint32_t allocate(uint32_t& used, const Variable& variable, uint32_t at_least) const
   {
      const Type& type = shader_.types[variable.type];
      const uint32_t offset = align_up(at_least, std::max(type.alignment, variable.alignment));
      if (uint64_t{offset} + type.size > Types::max_type_bytes)
         unsupported("variables of more than {} bytes", Types::max_type_bytes);
      used = std::max(used, offset + type.size);
      return offset;
   }

   Address place_local(VariableId id, Use use)
   {
      const Variable& variable = shader_.variables[id];
      const Type& type = shader_.types[variable.type];
      const uint32_t length = type.num_scalars;
      if (use == Use::Escapes || length > registers_)
         return place_in_scratch(variable);
      shader_.spend(type.num_parts);
      const unsigned size = register_size(shader_.types, variable.type);
      if (size == 64 || length * size > max_array_bits)
         return place_in_scratch(variable);
      if (!arrays_)
         arrays_ = array_budget(shader_, registers_);
      if (!arrays_->take(id.index, length))
         return place_in_scratch(variable);
      return {.space = Space::Registers,
              .array = shader_.arrays.add({length, static_cast<uint8_t>(size)})};
   }

   Address place_in_scratch(const Variable& variable)
   {
      uint32_t& used = shader_.info.scratch_bytes;
      return {.space = Space::Scratch, .base = allocate(used, variable, align_up(used, 16))};
   }

   /// Shared variables that are blocks have an explicit layout, and all alias.
   Address place_shared(const Variable& variable)
   {
      uint32_t& used = shader_.info.shared_bytes;
      const bool aliases = shader_.types[variable.type].is_block;
      return {.space = Space::Shared,
              .base = allocate(used, variable, aliases ? 0 : align_up(used, 16))};
   }

   Address place_constant(const Variable& variable)
   {
      const Type& type = shader_.types[variable.type];
      shader_.spend(uint64_t{type.size} + type.num_parts + tables_.size());
      std::vector<uint8_t> bytes = initial_bytes(shader_, variable);
      bytes.resize(align_up(type.size, constant_alignment));

      // Inlining repeats a function's tables.
      std::vector<uint8_t>& data = shader_.constant_data;
      const uint32_t alignment = std::max(constant_alignment, variable.alignment);
      for (const uint32_t offset : tables_) {
         if (offset % alignment == 0 && offset + bytes.size() <= data.size() &&
             std::equal(bytes.begin(), bytes.end(), data.begin() + offset))
            return {.space = Space::ConstantData, .base = offset};
      }
      shader_.spend(alignment);
      data.resize(align_up(data.size(), alignment));
      tables_.push_back(data.size());
      data.insert(data.end(), bytes.begin(), bytes.end());
      return {.space = Space::ConstantData, .base = tables_.back()};
   }

   Address place_resource(const Variable& variable, Space space)
   {
      const Type& inner = shader_.types[shader_.types.innermost(variable.type)];
      const auto found =
         std::ranges::equal_range(descriptors_, std::pair(variable.set, variable.binding), {},
                                  [](const DescriptorSlot& slot) {
                                     return std::pair(slot.binding.set, slot.binding.binding);
                                  });
      const auto slot = found.begin();
      // A binding with no elements only reserves its number.
      const bool is_missing = found.empty() || !slot->binding.count;
      if (is_missing || !holds(slot->binding.type, variable.mode, inner)) {
         fail("the layout has {} at set {}, binding {}, where the shader has '{}'",
              is_missing ? "nothing" : "another kind of descriptor", variable.set, variable.binding,
              variable.name);
      }
      return {.space = space,
              .handle = shader_.constant(slot->first, 32),
              .table = slot->table,
              .descriptor_stride = inner.is_block || inner.is_opaque() ? slot->stride : 0,
              .has_sampler_after = slot->binding.type == DescriptorType::CombinedImageSampler,
              .base = variable.offset};
   }

   Shader& shader_;
   std::span<const DescriptorSlot> descriptors_;
   uint32_t registers_;
   std::optional<ArrayBudget> arrays_; ///< Made for the first array.
   std::vector<uint32_t> tables_;      ///< Their offsets in constant_data.
};

} // namespace

Placement place_variables(Shader& shader, std::span<const DescriptorSlot> descriptors,
                          uint32_t registers)
{
   const IdVector<VariableId, Use> uses = find_uses(shader);
   Placer placer(shader, descriptors, registers);
   Placement placement;
   placement.variables.resize(uses.size());
   for (const VariableId id : uses.keys()) {
      if (uses[id] == Use::None)
         continue;
      const Address& address = placement.variables[id] = placer.place(id, uses[id]);
      if (uses[id] == Use::Escapes && (address.space == Space::Ubo || address.space == Space::Ssbo))
         placement.escaping_tables |= 1U << address.table;
   }
   return placement;
}

} // namespace halfpipe::nir

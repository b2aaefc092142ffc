// A kernel's arguments become push constants and descriptors, so that a kernel is launched like any
// other compute shader.

#include "compiler/spirv/entry_point.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using Kind = KernelArgument::Kind;
using nir::Mode;

/// The least that OpenCL lets a device offer.
constexpr uint32_t max_argument_bytes = 1024;
constexpr uint32_t max_argument_alignment = 16;

struct Parameter {
   const Type* type;
   const Type* stored; ///< The value that the host gives, for Kind::Value.
   KernelArgument argument;
   std::string_view name;
};

Kind kind_of(const Type& type, bool is_by_value)
{
   using enum spv::StorageClass;
   if (type.kind == Type::Kind::Image || type.kind == Type::Kind::Sampler)
      return type.kind == Type::Kind::Image ? Kind::Image : Kind::Sampler;
   if (type.kind != Type::Kind::Pointer || (is_by_value && type.storage == Function))
      return Kind::Value;
   if (type.storage != CrossWorkgroup && type.storage != UniformConstant &&
       type.storage != Workgroup)
      fail("a kernel's argument cannot point to the storage class {}", name_of(type.storage));
   return type.storage == Workgroup ? Kind::Local : Kind::Buffer;
}

std::vector<Parameter> parameters_of(Context& c, uint32_t function_id)
{
   std::vector<Parameter> parameters;
   uint32_t end = sizeof(LaunchHeader);
   for_each_parameter(c.module.functions[c.module.function_index(function_id)], [&](
                                                                                   Instruction in) {
      c.in = in;
      const Type& type = c.result_type();
      const Kind kind = kind_of(type, decorations_of(c.module, in.result_id()).is_by_value);
      const Type& stored =
         kind == Kind::Value && type.kind == Type::Kind::Pointer ? c.pointee(type) : type;
      if (kind == Kind::Value && (stored.has_handles || !stored.kernel_size))
         fail("a kernel's argument cannot have type %{}", stored.id);
      const uint32_t size = kind == Kind::Sampler ? 0
                            : kind == Kind::Value ? stored.kernel_size
                                                  : 8;
      const uint32_t offset =
         align_up(end, std::min(stored.kernel_alignment, max_argument_alignment));
      if (size > max_argument_bytes || offset + size > sizeof(LaunchHeader) + max_argument_bytes)
         unsupported("the kernel's arguments pass the limit of {} bytes", max_argument_bytes);
      end = offset + size;
      parameters.push_back({&type, &stored, {kind, offset, size}, c.module.name(in.result_id())});
   });
   return parameters;
}

uint32_t push_constant_bytes(std::span<const Parameter> parameters)
{
   return parameters.empty()
             ? sizeof(LaunchHeader)
             : align_up(parameters.back().argument.offset + parameters.back().argument.size, 4);
}

DescriptorType image_descriptor(const Type& image)
{
   using enum DescriptorType;
   const bool is_read_only = image.image_access.has(nir::AccessFlag::NonWritable);
   if (image.dim == spv::Dim::Buffer)
      return is_read_only ? UniformTexelBuffer : StorageTexelBuffer;
   return is_read_only ? SampledImage : StorageImage;
}

KernelSampler sampler_of(Instruction constant)
{
   if (constant[0] > static_cast<uint32_t>(KernelSampler::Addressing::MirroredRepeat))
      fail("there is no addressing mode {}", constant[0]);
   return {constant.as<KernelSampler::Addressing>(0), constant[1] != 0, constant[2] != 0};
}

/// OpenCL forbids a kernel to write an image that it also has as a read-only one.
Value bind(Context& c, const Parameter& parameter, uint32_t number)
{
   const nir::Access access = parameter.type->image_access;
   const bool is_read_only = access.has(nir::AccessFlag::NonWritable);
   return c.builder().deref_var(c.shader.variables.add({
      .name = std::string(parameter.name),
      .type = memory_type(c, *parameter.type, Layout::Descriptor),
      .mode = Mode::Image,
      .access = is_read_only ? access | nir::AccessFlag::Restrict : access,
      .set = argument_set,
      .binding = number,
   }));
}

/// The header is member 0, and each argument that takes room there has a member after it.
void declare_push_constants(Context& c, std::span<const Parameter> parameters)
{
   nir::Types& types = c.shader.types;
   const nir::TypeId word = types.scalar(nir::BaseType::Uint, 32);
   std::vector<nir::Member> members{{"launch", types.vector(word, sizeof(LaunchHeader) / 4)}};
   for (const auto& [type, stored, argument, name] : parameters) {
      if (argument.kind == Kind::Sampler)
         continue;
      members.push_back({std::string(name),
                         argument.kind == Kind::Value ? memory_type(c, *stored, Layout::Explicit)
                                                      : types.scalar(nir::BaseType::Uint, 64),
                         argument.offset});
   }
   c.push_constants = c.shader.variables.add({.name = "arguments",
                                              .type = types.structure(std::move(members), true),
                                              .mode = Mode::PushConstant});
}

void fetch(Context& c, const Parameter& parameter, Value member, ScalarList& out)
{
   Builder& b = c.builder();
   const Type& type = *parameter.type;
   if (parameter.argument.kind != Kind::Value) {
      const Value bits = b.load_deref(member)[0];
      // The cast distinguishes a constant pointer that the host gives from a pointer into the
      // kernel's own constant tables.
      out.push_back(parameter.argument.kind != Kind::Buffer
                       ? bits
                       : cast_to(c, bits, c.pointee(type), Mode::Global));
   } else if (parameter.stored == &type) {
      load_scalars(c, member, type, {}, out);
   } else {
      out.push_back(temporary(c, *parameter.stored, parameter.name));
      copy_object(c, out.back(), member, *parameter.stored);
   }
}

} // namespace

void call_kernel(Context& c, Functions& functions, uint32_t function_id)
{
   Builder& b = c.builder();
   const std::vector<Parameter> parameters = parameters_of(c, function_id);
   declare_push_constants(c, parameters);
   c.function = c.shader.entry_point;

   ScalarList arguments;
   uint32_t member = 1;
   for (uint32_t i = 0; i < parameters.size(); ++i) {
      const Kind kind = parameters[i].argument.kind;
      if (kind == Kind::Image || kind == Kind::Sampler)
         arguments.push_back(bind(c, parameters[i], i));
      if (kind != Kind::Sampler)
         fetch(c, parameters[i], b.deref_struct(b.deref_var(c.push_constants), member++),
               arguments);
   }
   const uint32_t index = c.module.function_index(function_id);
   c.in = c.module.functions[index].declaration;
   if (c.result_type().kind != Type::Kind::Void)
      fail("a kernel cannot have a result");
   b.call(arguments, {.callee = functions.declare(index)});
}

Value launch_word(Context& c, uint32_t word)
{
   Builder& b = c.builder();
   if (!c.push_constants)
      fail("only a kernel has this built-in");
   return b.load_deref(b.deref_child(b.deref_struct(b.deref_var(c.push_constants), 0), word))[0];
}

void read_constant_sampler(Context& c)
{
   const Type& type = c.result_type();
   if (type.kind != Type::Kind::Sampler || !c.module.is_kernel())
      fail("the result must be a kernel's sampler");
   const nir::VariableId variable =
      c.shader.variables.add({.type = memory_type(c, type, Layout::Descriptor),
                              .mode = Mode::Image,
                              .set = constant_sampler_set,
                              .binding = sampler_of(c.in).binding()});
   c.define(Operand{.detail = variable.index, .form = Operand::Form::Global});
}

KernelInterface interface_of_kernel(Context& c, uint32_t function_id)
{
   const std::vector<Parameter> parameters = parameters_of(c, function_id);
   KernelInterface interface {
      .layout = {.push_constant_bytes = push_constant_bytes(parameters) }
   };
   std::vector<DescriptorBinding>& bindings = interface.layout.bindings;
   for (const Parameter& parameter : parameters) {
      const auto number = static_cast<uint32_t>(interface.arguments.size());
      interface.arguments.push_back(parameter.argument);
      if (parameter.argument.kind == Kind::Image)
         bindings.push_back({argument_set, number, image_descriptor(*parameter.type)});
      if (parameter.argument.kind == Kind::Sampler)
         bindings.push_back({argument_set, number, DescriptorType::Sampler});
   }

   uint32_t samplers = 0;
   for (const Instruction constant : c.module.constant_samplers) {
      c.in = constant;
      samplers |= 1U << sampler_of(constant).binding();
   }
   for_each_bit(samplers, [&](unsigned binding) {
      bindings.push_back({constant_sampler_set, binding, DescriptorType::Sampler});
   });
   return interface;
}

} // namespace halfpipe::spirv

// Framebuffer fetch, in the SPIR-V. The shader starts by reading input attachments into its fetched
// variables. The optimiser later drops the reads that nothing uses.

#include "compiler/glsl/phone_extensions.h"
#include "compiler/glsl/rewriting.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;

/// The first instruction of main after its local variables.
Instruction start_of_main(const Editor& module)
{
   const uint32_t main = module.parsed().entry_points.front()[1];
   const spirv::Instructions rest = {module.definition(main).begin(), module.code().last};
   for (const Instruction in : rest) {
      const Op op = in.op();
      if (op != Op::OpFunction && op != Op::OpLabel && op != Op::OpVariable && op != Op::OpLine)
         return in;
   }
   fail("main has no body");
}

/// A bit for each element of the array that the code may read.
uint32_t used_elements(const Editor& module, const Editor::Variable& array)
{
   const uint32_t all = bit_mask(std::min(module.array_length(array.type), depth_attachment));
   if (array.storage == spv::StorageClass::Output)
      return all; // What the shader does not write keeps its value.
   uint32_t used = 0;
   for (const Instruction in : module.code()) {
      if ((in.op() != Op::OpAccessChain && in.op() != Op::OpLoad) || in[0] != array.id)
         continue;
      if (in.op() == Op::OpLoad || module.opcode(in[1]) != Op::OpConstant)
         return all;
      used |= 1U << module.constant_value(in[1]) % 32;
   }
   return used & all;
}

std::string attachment_name(uint32_t attachment)
{
   if (attachment < depth_attachment)
      return fmt::format("color_attachment_{}", attachment);
   return attachment == depth_attachment ? "depth_attachment" : "stencil_attachment";
}

class AttachmentReader {
public:
   AttachmentReader(Editor& module, ProgramInterface& interface)
      : module_(module), interface_(interface), start_(start_of_main(module))
   {
   }

   void fill(const Editor::Variable& variable, const FetchedVariable& fetched)
   {
      const uint32_t first = fetched.attachment
                                ? *fetched.attachment
                                : module_.decoration({variable.id}, Decoration::Location).value();
      const auto fill_one = [&](uint32_t pointer, uint32_t type, uint32_t attachment) {
         add_resource(attachment, fetched.is_coherent);
         module_.insert(start_, Op::OpStore, {pointer, read(variable, type, attachment)});
      };
      if (module_.opcode(variable.type) != Op::OpTypeArray)
         return fill_one(variable.id, variable.type, first);
      for_each_bit(used_elements(module_, variable), [&](uint32_t i) {
         fill_one(element_pointer(module_, start_, variable, i),
                  module_.definition(variable.type)[0], first + i);
      });
   }

private:
   /// The value for `variable`, or for an element of it, which has `type`.
   uint32_t read(const Editor::Variable& variable, uint32_t type, uint32_t attachment)
   {
      const bool is_vector = module_.opcode(type) == Op::OpTypeVector;
      const uint32_t scalar = is_vector ? module_.definition(type)[0] : type;
      const Instruction definition = module_.definition(scalar);
      if ((definition.op() != Op::OpTypeFloat && definition.op() != Op::OpTypeInt) ||
          definition[0] != 32)
         unsupported("fetching '{}', which is not of a 32-bit type", module_.name({variable.id}));

      const uint32_t texel = read_texel(scalar, attachment);
      const uint32_t first = module_.decoration({variable.id}, Decoration::Component).value_or(0);
      if (module_.decoration({variable.id}, Decoration::RelaxedPrecision))
         module_.decorate({texel}, Decoration::RelaxedPrecision);
      return some_components(module_, start_, texel, type, first);
   }

   uint32_t read_texel(uint32_t scalar, uint32_t attachment)
   {
      constexpr uint32_t without_sampler = 2;
      const uint32_t image_type = module_.type(
         Op::OpTypeImage, {scalar, static_cast<uint32_t>(spv::Dim::SubpassData), 0, 0, 0,
                           without_sampler, static_cast<uint32_t>(spv::ImageFormat::Unknown)});
      const uint32_t variable = declare_attachment(image_type, attachment);
      const uint32_t image = module_.define(start_, Op::OpLoad, {image_type, variable});
      const uint32_t pair = module_.type(Op::OpTypeVector, {module_.uint_type(), 2});
      const uint32_t no_offset = module_.declare(Op::OpConstantNull, {pair});
      return module_.define(start_, Op::OpImageRead,
                            {module_.type(Op::OpTypeVector, {scalar, 4}), image, no_offset});
   }

   uint32_t declare_attachment(uint32_t image_type, uint32_t attachment)
   {
      uint32_t& variable = variables_[{image_type, attachment}];
      if (variable)
         return variable;
      constexpr spv::StorageClass storage = spv::StorageClass::UniformConstant;
      variable = module_.declare(Op::OpVariable, {module_.pointer_type(storage, image_type),
                                                  static_cast<uint32_t>(storage)});
      module_.decorate({variable}, Decoration::DescriptorSet, image_set);
      module_.decorate({variable}, Decoration::Binding, first_attachment_binding + attachment);
      module_.decorate({variable}, Decoration::InputAttachmentIndex, attachment);
      for (const Instruction in : module_.declarations()) {
         if (in.op() == Op::OpName) {
            module_.insert(in, Op::OpName, with_string({variable}, attachment_name(attachment)));
            break;
         }
      }
      return variable;
   }

   void add_resource(uint32_t attachment, bool is_coherent)
   {
      const uint32_t binding = first_attachment_binding + attachment;
      for (Resource& known : interface_.resources) {
         if (known.descriptor.set != image_set || known.descriptor.binding != binding)
            continue;
         if (known.kind != Resource::Kind::Attachment)
            unsupported("framebuffer fetch beside {} images", first_attachment_binding);
         known.is_coherent |= is_coherent;
         return;
      }
      interface_.resources.push_back({.kind = Resource::Kind::Attachment,
                                      .descriptor = {image_set, binding},
                                      .field = {.name = attachment_name(attachment)},
                                      .attachment = attachment,
                                      .is_coherent = is_coherent});
   }

   Editor& module_;
   ProgramInterface& interface_;
   Instruction start_;
   std::map<std::pair<uint32_t, uint32_t>, uint32_t> variables_; ///< By type and attachment.
};

} // namespace

void read_attachments(std::span<const FetchedVariable> fetched, Editor& module,
                      ProgramInterface& interface)
{
   AttachmentReader reader(module, interface);
   for (const FetchedVariable& each : fetched) {
      if (const std::optional<Editor::Variable> variable = find_variable(module, each.name))
         reader.fill(*variable, each);
   }
}

} // namespace halfpipe::glsl

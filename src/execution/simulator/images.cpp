// Typed loads and stores, and the size of an image or a storage buffer (docs/adreno/semantics.md
// section 8).

#include "execution/simulator/addressing.h"
#include "execution/simulator/texels.h"

namespace halfpipe::sim {
namespace {

device::Texel size_of(const Descriptor& descriptor, const GpuFeatures& gpu)
{
   if (descriptor.kind != Descriptor::Kind::Image) {
      const bool counts_bytes = descriptor.kind == Descriptor::Kind::ByteBuffer;
      const unsigned element = counts_bytes ? 1 : gpu.buffers_16_bit ? 2 : 4;
      const uint64_t bytes = descriptor.resource->buffer.size;
      return {{static_cast<uint32_t>((bytes + element - 1) / element)}, 0xe};
   }
   // A storage cube is a 2D array, so each face counts as a layer.
   const device::ImageView& view = descriptor.resource->image;
   const device::Extent extent = view.extent();
   if (view.type == device::ViewType::Array1D)
      return {{extent.width, view.layers}, 0xc};
   return {{extent.width, extent.height,
            view.type == device::ViewType::Dim3D ? extent.depth : view.layers}};
}

} // namespace

void execute_image_load(Wave& wave, const Step& step)
{
   const Addressing addressing(wave, step.in);
   TexelResults results(step.in.type, bit_mask(step.in.count));
   for_each_invocation(wave.active(), [&](unsigned fiber) {
      const auto [view, position] =
         has_invocation(addressing.fibers(), fiber) ? addressing.texel(fiber) : Addressing::Texel{};
      results.set(fiber, view ? device::load_texel(*view, position) : undefined_texel);
   });
   results.write(wave.registers, cell_of(step.in.dst));
}

void execute_image_store(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const Addressing addressing(wave, in);
   for_each_invocation(wave.active_covered(), [&](unsigned fiber) {
      device::Texel texel = undefined_texel;
      for (unsigned i = 0; i < in.count; ++i) {
         const Cell cell = cell_of(in.src[1]) + i;
         texel.bits[i] = widened(wave.registers.read(cell, fiber), in.type);
         if (!has_invocation(wave.registers.undefined(cell).any(), fiber))
            texel.undefined &= ~(1 << i);
      }
      const auto [view, position] = addressing.texel(fiber);
      if (!view)
         return;
      device::store_texel(*view, position, texel);
      if (wave.executable.logs_stores) {
         const device::Memory memory = device::texel_memory(*view, position);
         wave.resources.stores.add(memory.bytes, memory.size);
      }
   });
}

void execute_resource_size(Wave& wave, const Step& step)
{
   const DescriptorRef resource = DescriptorRef::of_memory_access(wave, step.in);
   TexelResults results(isa::Type::U32, 0x7);
   for_each_invocation(wave.active(), [&](unsigned fiber) {
      using enum Descriptor::Kind;
      const Descriptor* descriptor = resource.find(
         fiber, resource.kind(fiber) == ByteBuffer ? ByteBuffer : StorageBuffer, Image);
      device::Texel size = descriptor ? size_of(*descriptor, wave.executable.gpu) : undefined_texel;
      // All three registers are written, but only as many as it has dimensions mean anything.
      size.undefined |= 0xf & ~bit_mask(step.in.dimensions);
      results.set(fiber, size);
   });
   results.write(wave.registers, cell_of(step.in.dst));
}

} // namespace halfpipe::sim

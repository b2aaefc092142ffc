// An AmberScript buffer seen as an image.

#include "execution/scripts/amber/script.h"

namespace halfpipe::scripts::amber {

device::Format Buffer::format() const
{
   if (type.format == device::Format::UNDEFINED)
      fail("the elements of '{}' have no texel format", name);
   return type.format;
}

void Buffer::set_extent(device::Extent size, MemoryBudget& memory)
{
   extent = size;
   const uint64_t bytes = device::Image{format(), size, levels, 1, samples}.byte_size();
   if (bytes > data.memory().size) {
      device::Allocation larger = memory.allocate(bytes);
      device::copy(larger.memory(), data.memory());
      data = std::move(larger);
   }
}

device::ImageView Buffer::view(uint32_t base_level)
{
   if (!extent)
      fail("'{}' has no size in pixels: make it an IMAGE or an attachment", name);
   if (base_level >= levels)
      fail("'{}' has no level {}", name, base_level);
   device::ImageView result =
      device::ImageView::of({format(), *extent, levels, 1, samples, data.memory()}, view_type);
   result.base_level = base_level;
   result.levels -= base_level;
   return result;
}

} // namespace halfpipe::scripts::amber

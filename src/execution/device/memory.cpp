#include "execution/device/memory.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::device {

void copy(Memory to, Memory from)
{
   const uint64_t count = std::min(to.size, from.size);
   if (count == 0)
      return;
   std::memmove(to.bytes, from.bytes, count);
   if (to.shadow && from.shadow)
      std::memmove(to.shadow, from.shadow, count);
   else if (to.shadow)
      std::memset(to.shadow, 0, count);
}

uint64_t AddressSpace::map(Memory memory)
{
   // A buffer starts a page below a multiple of 4 GiB, so that 64-bit address arithmetic that loses
   // a carry or the high word goes out of range.
   constexpr uint64_t stride = uint64_t{1} << 32;
   constexpr uint64_t page = 4096;
   // Once half of the space is gone, the rest is handed out by pages.
   const uint64_t address =
      next_ < limit / 2 ? (next_ / stride + 2) * stride - page : (next_ / page + 2) * page;
   assert(mappings_.empty() || mappings_.back().address < address);
   mappings_.push_back({address, memory});
   next_ = address + memory.size;
   return address;
}

void AddressSpace::unmap(uint64_t address)
{
   std::erase_if(mappings_, [&](const Mapping& mapping) { return mapping.address == address; });
}

Memory AddressSpace::find(uint64_t address) const
{
   auto after = std::ranges::upper_bound(mappings_, address, {}, &Mapping::address);
   if (after == mappings_.begin())
      return {};
   const Mapping& mapping = *--after;
   return mapping.memory.slice(address - mapping.address);
}

} // namespace halfpipe::device

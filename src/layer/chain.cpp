#include "layer/chain.h"

#include "util/bits.h"

#include <cstring>

namespace halfpipe::layer {

const VkBaseInStructure* find_structure(const void* chain, VkStructureType type)
{
   const auto* structure = static_cast<const VkBaseInStructure*>(chain);
   while (structure && structure->sType != type)
      structure = structure->pNext;
   return structure;
}

void* make_writable(const void*& chain, VkStructureType type, Arena& arena)
{
   VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
   for (VkBaseInStructure* last = &head; last->pNext;) {
      const size_t size = structure_size(last->pNext->sType);
      if (!size)
         break;
      void* const storage = arena.allocate_array<uint64_t>(div_round_up(size, sizeof(uint64_t)));
      auto* const copy = static_cast<VkBaseInStructure*>(std::memcpy(storage, last->pNext, size));
      last->pNext = copy;
      last = copy;
      if (copy->sType == type) {
         chain = head.pNext;
         return copy;
      }
   }
   return nullptr;
}

} // namespace halfpipe::layer

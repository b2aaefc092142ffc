#include "execution/device/bindings.h"

namespace halfpipe::device {

Descriptor& Bindings::at(uint32_t set, uint32_t binding, uint32_t element)
{
   auto found = std::ranges::find_if(bindings_, [&](const Binding& other) {
      return other.set == set && other.binding == binding;
   });
   std::vector<Descriptor>& elements =
      found != bindings_.end() ? found->elements
                               : bindings_.emplace_back(Binding{set, binding, {}}).elements;
   if (element >= elements.size())
      elements.resize(element + size_t{1});
   return elements[element];
}

void Bindings::borrow(uint32_t set, uint32_t binding, std::span<const Descriptor> elements)
{
   assert(array(set, binding).empty());
   bindings_.push_back({set, binding, {}, elements});
}

std::span<const Descriptor> Bindings::array(uint32_t set, uint32_t binding) const
{
   for (const Binding& other : bindings_) {
      if (other.set == set && other.binding == binding)
         return other.borrowed.empty() ? other.elements : other.borrowed;
   }
   return {};
}

} // namespace halfpipe::device

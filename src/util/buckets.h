#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

namespace halfpipe {

template <typename T>
struct Keyed {
   uint32_t key = 0;
   T item;
};

/// A list of items for each small integer, in two allocations. A counting sort builds it, so the
/// items of one key keep their order.
template <typename T>
class Buckets {
public:
   Buckets() = default;
   Buckets(const std::vector<Keyed<T>>& entries, uint32_t num_keys)
      : first_(num_keys + 2), items_(entries.size())
   {
      for (const Keyed<T>& entry : entries) {
         assert(entry.key < num_keys);
         ++first_[entry.key + 2];
      }
      for (uint32_t key = 2; key < first_.size(); ++key)
         first_[key] += first_[key - 1];
      for (const Keyed<T>& entry : entries)
         items_[first_[entry.key + 1]++] = entry.item;
   }

   std::span<const T> operator[](uint32_t key) const
   {
      assert(size_t{key} + 2 < first_.size());
      return {items_.data() + first_[key], first_[key + 1] - first_[key]};
   }

private:
   /// Where each key's items start. The constructor counts two places ahead and then uses the
   /// place one ahead as the key's cursor, which leaves each start at its own key.
   std::vector<uint32_t> first_;
   std::vector<T> items_;
};

} // namespace halfpipe

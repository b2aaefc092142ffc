// Vulkan's declarations, and helpers for its calling conventions.

#pragma once

#include "vulkan/entry_points.h"

#include <vulkan/vk_icd.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace halfpipe::vulkan {

/// The base of an object whose first word the loader overwrites with its dispatch table.
struct Dispatchable {
   uintptr_t loader_data = ICD_LOADER_MAGIC;
};

/// The base of everything that has a handle.
struct Object {
   /// By PrivateDataSlot::id. Guarded by the device's monitor.
   std::vector<std::pair<uint64_t, uint64_t>> private_data;
};

/// Thrown to make the running command return `result`.
struct Failure {
   VkResult result;
};

/// Keeps the addresses of a VkDeviceMemory readable. The compiler hoists loads out of branches, so
/// code may read through a partially bound descriptor whose memory the application has freed.
using Mapping = std::shared_ptr<void>;

/// Prints a line on standard error. A VkResult has no room for a cause.
void report(std::string_view message);

/// The structure of this type in a pNext chain, or null.
template <typename T>
T* find_chained(void* chain)
{
   auto* link = static_cast<VkBaseOutStructure*>(chain);
   while (link && link->sType != structure_type<T>)
      link = link->pNext;
   return reinterpret_cast<T*>(link);
}

template <typename T>
const T* find_chained(const void* chain)
{
   return find_chained<T>(const_cast<void*>(chain));
}

/// Answers a query that is called first for the count and then for the items.
template <typename Items, typename Out, typename Fill>
VkResult enumerate(const Items& items, uint32_t* count, Out* out, Fill fill)
{
   const uint32_t available = std::size(items);
   *count = out ? std::min(*count, available) : available;
   for (uint32_t i = 0; out && i < *count; ++i)
      fill(out[i], items[i]);
   return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

template <typename Items, typename Out>
VkResult enumerate(const Items& items, uint32_t* count, Out* out)
{
   return enumerate(items, count, out, [](Out& to, const Out& from) { to = from; });
}

/// Copies as much of `text` as fits before a terminator.
inline void set_string(std::span<char> to, std::string_view text)
{
   to[text.copy(to.data(), to.size() - 1)] = '\0';
}

/// An application's array lives only during the call.
template <typename T>
std::vector<T> copy_of(const T* items, size_t count)
{
   return std::vector<T>(items, items + count);
}

/// Objects that are freed one by one, or together with their pool.
template <typename T>
class Pool {
public:
   /// Fills `out` with `make(i)`, or with nulls if that throws.
   template <typename Make>
   void allocate(std::span<T*> out, Make make)
   {
      std::ranges::fill(out, nullptr);
      try {
         for (size_t i = 0; i < out.size(); ++i) {
            std::unique_ptr<T> object = make(i);
            out[i] = object.get();
            objects_[out[i]] = std::move(object);
         }
      } catch (...) {
         free(out);
         std::ranges::fill(out, nullptr);
         throw;
      }
   }

   void free(std::span<T* const> objects)
   {
      for (T* object : objects)
         objects_.erase(object);
   }

   void clear() { objects_.clear(); }
   auto begin() const { return objects_.begin(); }
   auto end() const { return objects_.end(); }

private:
   std::unordered_map<T*, std::unique_ptr<T>> objects_;
};

} // namespace halfpipe::vulkan

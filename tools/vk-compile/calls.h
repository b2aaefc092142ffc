// Small helpers for calling Vulkan.

#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace vk_compile {

inline void check(VkResult result, const char* what)
{
   if (result != VK_SUCCESS)
      throw std::runtime_error(std::string(what) + " returned " + std::to_string(result));
}

uint32_t count(const auto& container)
{
   return static_cast<uint32_t>(container.size());
}

/// Vulkan's two-call enumeration; `blank` carries the sType where one is needed.
template <class T>
std::vector<T> enumerate(auto query, T blank = {})
{
   uint32_t n = 0;
   query(&n, static_cast<T*>(nullptr));
   std::vector<T> items(n, blank);
   query(&n, items.data());
   return items;
}

/// Runs the registered actions, last first, at the end of a scope.
class Cleanup {
public:
   Cleanup() = default;
   Cleanup(const Cleanup&) = delete;
   ~Cleanup()
   {
      for (auto it = actions_.rbegin(); it != actions_.rend(); ++it)
         (*it)();
   }
   void add(std::function<void()> action) { actions_.push_back(std::move(action)); }

private:
   std::vector<std::function<void()>> actions_;
};

} // namespace vk_compile

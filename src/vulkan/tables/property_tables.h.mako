#pragma once

#include "vulkan/api.h"

#include <cstring>

namespace halfpipe::vulkan {

/// The members of all the structures that extend VkPhysicalDeviceProperties2. Most stand in two of
/// those, and once here.
struct Properties {
<% types = {p: f"{name}::{m}" for name, members in registry.properties.items() for m, p in members.items()} %>\
% for name, member in types.items():
   decltype(${member}) ${name}{};
% endfor
};

/// Fills one structure of a chain, if it is of an advertised type.
inline void write_properties(const Properties& from, VkBaseOutStructure& link)
{
   const auto copy = []<typename T>(T& to, const T& value) { std::memcpy(&to, &value, sizeof to); };
   switch (static_cast<int32_t>(link.sType)) {
% for name, members in registry.properties.items():
   case structure_type<${name}>: {
      auto& to = reinterpret_cast<${name}&>(link);
% for member, source in members.items():
      copy(to.${member}, from.${source});
% endfor
      break;
   }
% endfor
   default: break;
   }
}

} // namespace halfpipe::vulkan

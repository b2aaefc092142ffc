// JSON from a file, with the two checks that the library leaves out. It recurses without a bound
// when it copies or prints a value, and it converts any number to any arithmetic type.

#pragma once

#include "util/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace halfpipe {

inline bool nests_deeper_than(const nlohmann::json& value, unsigned levels)
{
   const auto too_deep = [&](const auto& part) { return nests_deeper_than(part, levels - 1); };
   return value.is_structured() &&
          (levels == 0 || std::any_of(value.begin(), value.end(), too_deep));
}

/// Throws an Error, or one of the library's exceptions.
inline nlohmann::json parse_json(std::string_view text)
{
   constexpr unsigned max_levels = 32;
   nlohmann::json value = nlohmann::json::parse(text);
   if (nests_deeper_than(value, max_levels))
      fail("the JSON nests more than {} levels deep", max_levels);
   return value;
}

/// `what` names it in the Error if it is anything else.
inline uint32_t whole_number(const nlohmann::json& value, std::string_view what, uint32_t least = 0,
                             uint32_t greatest = UINT32_MAX)
{
   if (!value.is_number_unsigned() || value.get<uint64_t>() < least ||
       value.get<uint64_t>() > greatest)
      fail("{} is {}, but must be from {} to {}", what, value.dump(), least, greatest);
   return value.get<uint32_t>();
}

inline uint32_t whole_field(const nlohmann::json& object, const char* key, uint32_t least = 0,
                            uint32_t greatest = UINT32_MAX)
{
   return whole_number(object.at(key), key, least, greatest);
}

/// The elements of an array, or none if there is no such member.
inline const nlohmann::json::array_t& optional_list(const nlohmann::json& object, const char* key)
{
   static const nlohmann::json::array_t none;
   if (!object.contains(key))
      return none;
   if (!object[key].is_array())
      fail("{} must be an array", key);
   return object[key].get_ref<const nlohmann::json::array_t&>();
}

} // namespace halfpipe

// For the few files that write JSON. Slow to compile: include it in no header.

#pragma once

#include <nlohmann/json.hpp>

namespace halfpipe::tools {

using Json = nlohmann::ordered_json;

/// With a last newline. A file's name need not be UTF-8, so bytes that are not are replaced.
inline std::string json_text(const Json& json)
{
   return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace halfpipe::tools

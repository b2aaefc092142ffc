// Finds the Vulkan objects that a pipeline refers to. Each is JSON that mirrors its create-info.

#pragma once

#include "inputs/fossilize/archive.h"
#include "util/checked_json.h"

namespace halfpipe::fossilize {

using Json = nlohmann::json;

/// The hash of VK_NULL_HANDLE.
constexpr const char* null_hash = "0000000000000000";

/// A member that Fossilize leaves out when it is empty.
const Json& optional(const Json& object, const char* key);

/// Zero if there is no such member.
uint32_t optional_number(const Json& object, const char* key);

/// The structure of this VkStructureType in the object's pNext chain, or null.
const Json* chained(const Json& object, uint32_t type);

Json object_in(const Record& record);

class Objects {
public:
   Objects(const Archive& home, const Database& others) : home_(home), others_(others) {}

   Json get(Tag tag, const std::string& hash) const;
   std::vector<uint32_t> shader_module(const std::string& hash) const;

   /// Whether the device that made the pipelines had robustBufferAccess.
   bool is_device_robust() const;

private:
   const Record& find(Tag tag, const std::string& hash) const;

   const Archive& home_;
   const Database& others_;
};

} // namespace halfpipe::fossilize

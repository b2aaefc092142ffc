#include "inputs/fossilize/objects.h"

namespace halfpipe::fossilize {
namespace {

// Many objects may name one record, so this bounds the work that a small archive can ask for.
constexpr size_t max_json_bytes = 1 << 20;

/// A shader module's record has its code after the JSON and a zero byte.
Json json_of(std::string_view payload)
{
   const std::string_view text = payload.substr(0, payload.find('\0'));
   if (text.size() > max_json_bytes)
      fail("a record has {} bytes of JSON, and the limit is {}", text.size(), max_json_bytes);
   return parse_json(text);
}

/// Old recorders wrote a module's code into its JSON.
std::vector<uint32_t> words_in_base64(const std::string& text)
{
   const std::vector<uint8_t> bytes = decode_base64(text);
   std::vector<uint32_t> words(bytes.size() / 4);
   std::copy_n(bytes.begin(), 4 * words.size(), reinterpret_cast<uint8_t*>(words.data()));
   return words;
}

std::vector<uint32_t> words_after_json(std::string_view payload, const Json& info)
{
   const std::string_view code = payload.substr(payload.find('\0') + 1);
   const size_t offset = whole_field(info, "varintOffset", 0, code.size());
   return decode_varints(code.substr(offset, whole_field(info, "varintSize")));
}

bool is_robust(const Record* application)
{
   const Json record = json_of(application->payload());
   return optional_number(optional(record, "physicalDeviceFeatures"), "robustBufferAccess");
}

} // namespace

const Json& optional(const Json& object, const char* key)
{
   static const Json absent;
   return object.contains(key) ? object[key] : absent;
}

uint32_t optional_number(const Json& object, const char* key)
{
   return object.contains(key) ? whole_field(object, key) : 0;
}

const Json* chained(const Json& object, uint32_t type)
{
   for (const Json& link : optional_list(object, "pNext")) {
      if (whole_field(link, "sType") == type)
         return &link;
   }
   return nullptr;
}

Json object_in(const Record& record)
{
   Json json = json_of(record.payload());
   // vkCreateRenderPass2's objects share their tag with vkCreateRenderPass's.
   const char* section = json.contains("renderPasses2") ? "renderPasses2" : section_of(record.tag);
   return std::move(json.at(section).at(record.hash));
}

Json Objects::get(Tag tag, const std::string& hash) const
{
   return object_in(find(tag, hash));
}

std::vector<uint32_t> Objects::shader_module(const std::string& hash) const
{
   const std::string payload = find(Tag::ShaderModule, hash).payload();
   const Json json = json_of(payload);
   const Json& info = json.at(section_of(Tag::ShaderModule)).at(hash);
   std::vector<uint32_t> words =
      info.contains("code") ? words_in_base64(info["code"]) : words_after_json(payload, info);
   if (const size_t size = whole_field(info, "codeSize"); size != 4 * words.size())
      fail("shader module {} has {} bytes instead of {}", hash, 4 * words.size(), size);
   return words;
}

bool Objects::is_device_robust() const
{
   // A later session does not record its application again, unless that has changed.
   std::vector<const Record*> applications = home_.records(Tag::Application);
   for (auto other = others_.begin(); applications.empty() && other != others_.end(); ++other)
      applications = other->records(Tag::Application);
   // Robust code is right for all of them.
   return std::ranges::any_of(applications, is_robust);
}

const Record& Objects::find(Tag tag, const std::string& hash) const
{
   const Record* record = home_.find(tag, hash);
   for (auto other = others_.begin(); !record && other != others_.end(); ++other)
      record = other->find(tag, hash);
   if (!record)
      fail("{} is not among the archive's {}", hash, section_of(tag));
   return *record;
}

} // namespace halfpipe::fossilize

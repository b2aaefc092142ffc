#include "inputs/fossilize/archive.h"

#include "inputs/fossilize/graphics_state.h"

namespace halfpipe::fossilize {
namespace {

bool has_code_to_compile(const Record& record)
try {
   if (record.tag != Tag::GraphicsPipeline)
      return record.tag == Tag::ComputePipeline || record.tag == Tag::RayTracingPipeline;
   const Json info = object_in(record);
   return !is_library(info) || !optional_list(info, "stages").empty();
} catch (const std::exception&) {
   return true; // Loading it says what is wrong.
}

} // namespace

Archive::Archive(std::string bytes) : bytes_(std::move(bytes))
{
   Records split = split_records(bytes_);
   cut_short_ = split.cut_short;
   for (Record& record : split.records) {
      if (index_.emplace(std::pair(record.tag, record.hash), records_.size()).second)
         records_.push_back(std::move(record));
   }
}

std::vector<const Record*> Archive::records(Tag tag) const
{
   std::vector<const Record*> found;
   for (auto entry = index_.lower_bound({tag, ""});
        entry != index_.end() && entry->first.first == tag; ++entry)
      found.push_back(&records_[entry->second]);
   return found;
}

std::vector<const Record*> Archive::pipelines() const
{
   std::vector<const Record*> found;
   for (const Record& record : records_) {
      if (has_code_to_compile(record))
         found.push_back(&record);
   }
   return found;
}

const Record* Archive::find(Tag tag, const std::string& hash) const
{
   const auto found = index_.find({tag, hash});
   return found == index_.end() ? nullptr : &records_[found->second];
}

} // namespace halfpipe::fossilize

// Reads the pipelines of a Fossilize archive.

#pragma once

#include "halfpipe/pipeline.h"
#include "vulkan/fossilize/records.h"

#include <map>

namespace halfpipe::fossilize {

using Modules = std::vector<std::vector<uint32_t>>;

/// Only the index is read at first, so a damaged record costs just the pipelines that need it.
class Archive {
public:
   /// Throws an Error if these are not the bytes of an archive.
   explicit Archive(std::string bytes);
   Archive(const Archive&) = delete;

   /// The hashes of its pipelines, in the order of the file.
   const std::vector<std::string>& pipelines() const { return pipelines_; }

   /// Whether the file ends inside a record, which is then left out.
   bool is_cut_short() const { return cut_short_; }

   /// The stages point into `modules`, to which it adds.
   /// Throws an Error, or Unsupported for a stage that the compiler lacks. Threads may share it.
   Pipeline load(const std::string& hash, Modules& modules) const;

   /// Null if there is none.
   const Record* find(Tag tag, const std::string& hash) const;

private:
   const std::string bytes_;
   std::map<std::pair<Tag, std::string>, Record> records_;
   std::vector<std::string> pipelines_;
   bool cut_short_ = false;
};

} // namespace halfpipe::fossilize

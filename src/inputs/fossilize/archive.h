// Reads the pipelines of a Fossilize database: one archive, or several whose records refer to each
// other, as Fossilize leaves them after several sessions.

#pragma once

#include "halfpipe/pipeline.h"
#include "inputs/fossilize/records.h"

#include <deque>
#include <map>

namespace halfpipe::fossilize {

using Modules = std::vector<std::vector<uint32_t>>;

/// Only the index is read at first, so a damaged record costs just the pipelines that need it.
class Archive {
public:
   /// Throws an Error if these are not the bytes of an archive.
   explicit Archive(std::string bytes);
   Archive(const Archive&) = delete;

   /// All that have this tag.
   std::vector<const Record*> records(Tag tag) const;

   /// Its pipelines of all kinds, in the order of the file. A library with no shader is left out.
   std::vector<const Record*> pipelines() const;

   /// Whether the file ends inside a record, which is then left out.
   bool is_cut_short() const { return cut_short_; }

   /// Null if there is none.
   const Record* find(Tag tag, const std::string& hash) const;

private:
   const std::string bytes_;
   std::vector<Record> records_;
   std::map<std::pair<Tag, std::string>, size_t> index_;
   bool cut_short_ = false;
};

using Database = std::deque<Archive>;

/// Reads one of the pipelines of `home`. What it refers to is looked for there, and then in
/// `others`. The stages point into `modules`, to which it adds. Throws an Error, or Unsupported for
/// a stage or a state that the compiler lacks. Threads may share the archives.
Pipeline load(const Record& pipeline, Modules& modules, const Archive& home,
              const Database& others = {});

} // namespace halfpipe::fossilize

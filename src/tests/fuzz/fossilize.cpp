#include "inputs/fossilize/archive.h"
#include "tests/fuzz/target.h"
#include "util/error.h"

namespace halfpipe::fuzz {
namespace {

std::string archive_of(std::string_view records)
{
   std::string archive = fossilize::file_header();
   while (records.starts_with(record_mark)) {
      records.remove_prefix(record_mark.size());
      const std::string_view record = records.substr(0, records.find(record_mark));
      records.remove_prefix(record.size());
      if (record.size() > hash_digits) {
         archive += make_record(static_cast<fossilize::Tag>(record[0] & 0xf),
                                record.substr(1, hash_digits), record.substr(1 + hash_digits));
      }
   }
   return archive;
}

} // namespace

bool try_input(std::string_view bytes)
{
   const fossilize::Archive archive(bytes.starts_with(record_mark) ? archive_of(bytes)
                                                                   : std::string(bytes));
   const std::vector<const fossilize::Record*> pipelines = archive.pipelines();
   for (const fossilize::Record* pipeline : pipelines) {
      fossilize::Modules modules;
      load(*pipeline, modules, archive);
   }
   return !pipelines.empty();
}

} // namespace halfpipe::fuzz

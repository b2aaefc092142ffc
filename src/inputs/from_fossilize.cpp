#include "inputs/fossilize/archive.h"
#include "inputs/languages.h"
#include "util/error.h"

#include <memory>
#include <set>

namespace halfpipe::inputs {
namespace {

const fossilize::Archive& add_archive(fossilize::Database& database, const SourceFile& source,
                                      const WarningHandler& warn)
try {
   const fossilize::Archive& archive = database.emplace_back(source.content);
   if (archive.is_cut_short())
      warn({.file = source.path, .message = "its last record is cut short, and left out"});
   return archive;
} catch (Error& error) {
   error.file = source.path;
   throw;
}

} // namespace

std::vector<PipelineInput> archived_pipelines(std::span<const SourceFile> sources,
                                              const WarningHandler& warn)
{
   const auto database = std::make_shared<fossilize::Database>();
   std::set<std::pair<fossilize::Tag, std::string>> seen;
   std::vector<PipelineInput> inputs;
   for (const SourceFile& source : sources) {
      // A recording that ended before its first record leaves an empty file beside the others.
      if (source.content.empty() && sources.size() > 1)
         continue;
      const fossilize::Archive* archive = &add_archive(*database, source, warn);
      for (const fossilize::Record* record : archive->pipelines()) {
         const auto load = [database, archive, record] {
            LoadedPipeline loaded;
            loaded.pipeline = fossilize::load(*record, loaded.modules, *archive, *database);
            return loaded;
         };
         if (seen.emplace(record->tag, record->hash).second)
            inputs.push_back({source.path + ':' + record->hash, load});
      }
   }
   if (inputs.empty())
      fail("the archive holds no pipeline");
   return inputs;
}

} // namespace halfpipe::inputs

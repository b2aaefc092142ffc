#include "tools/common/named_input.h"

#include "tools/common/console.h"
#include "tools/common/crash.h"
#include "util/error.h"

namespace halfpipe::tools {

std::vector<inputs::SourceFile> read_sources(std::span<const std::string> paths,
                                             const inputs::SourceOptions& options)
try {
   std::vector<inputs::SourceFile> sources;
   for (const std::string& path : paths)
      inputs::add_source(sources, input_name(path), read_input(path), options);
   return sources;
} catch (const inputs::UnknownLanguage& error) {
   throw Error(fmt::format("{}, or give GLSL's --stage", error.what()), error.file);
}

NamedInput::NamedInput(std::span<const std::string> paths, inputs::SourceOptions options)
   : name_(input_name(inputs::group_into_pipelines(paths).front().name)),
     options_(std::move(options)), sources_(read_sources(paths, options_))
{
   blame_crashes_on(paths);
}

void NamedInput::for_each(
   const std::function<void(const std::string& name, const inputs::LoadedPipeline&)>& visit) const
try {
   for (const inputs::PipelineInput& input :
        inputs::pipelines_in(name_, sources_, options_, print_warning))
      visit(input.name, input.load());
} catch (Error& error) {
   if (error.file.empty())
      error.file = name_;
   throw;
}

} // namespace halfpipe::tools

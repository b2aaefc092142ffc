// Reads the shaders that a command line names.

#pragma once

#include "inputs/inputs.h"

namespace halfpipe::tools {

/// The files of one input, where "-" is standard input. Throws an Error that names the file.
std::vector<inputs::SourceFile> read_sources(std::span<const std::string> paths,
                                             const inputs::SourceOptions& options);

/// The pipelines in the files of a command that takes one input, as `compile` does.
class NamedInput {
public:
   /// Throws an Error.
   NamedInput(std::span<const std::string> paths, inputs::SourceOptions options);
   NamedInput(const NamedInput&) = delete;
   NamedInput& operator=(const NamedInput&) = delete;

   const std::string& name() const { return name_; }

   /// An Error that knows no file gets the input's name.
   void for_each(const std::function<void(const std::string& name, const inputs::LoadedPipeline&)>&
                    visit) const;

private:
   std::string name_;
   inputs::SourceOptions options_;
   std::vector<inputs::SourceFile> sources_;
};

} // namespace halfpipe::tools

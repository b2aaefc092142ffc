// From sources in memory to machine code: the steps that the compiling commands share.

#pragma once

#include "tools/load.h"

namespace halfpipe::tools {

/// The pipelines in the files of a command that takes one input, as `compile` does.
class NamedInput {
public:
   /// Throws an Error.
   NamedInput(std::span<const std::string> paths, SourceOptions options);
   NamedInput(const NamedInput&) = delete;
   NamedInput& operator=(const NamedInput&) = delete;

   const std::string& name() const { return name_; }

   /// An Error that knows no file gets the input's name.
   void
   for_each(const std::function<void(const std::string& name, const LoadedPipeline&)>& visit) const;

private:
   std::string name_;
   SourceOptions options_;
   std::vector<SourceFile> sources_;
};

/// The text form of every stage.
std::string ir_text(const pipeline::Unit& unit);

/// A line for each program, and a listing of each.
std::string shader_db_lines(const std::string& name, const CompiledPipeline& compiled);
std::string listings(const std::string& name, const CompiledPipeline& compiled);

} // namespace halfpipe::tools

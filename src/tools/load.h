// Makes of some files what a driver would hand to the compiler.

#pragma once

#include "compiler/clc/version.h"
#include "compiler/glsl/glsl.h"
#include "pipeline/pipeline.h"
#include "tools/command.h"
#include "tools/inputs.h"

#include <functional>

namespace halfpipe::tools {

struct SourceFile {
   std::string path;
   Language language = Language::Glsl;
   std::string content;
};

struct SpecValue {
   uint32_t id = 0;
   std::string text; ///< Read once the module has told its type.
};

struct SourceOptions {
   std::vector<std::string> defines;
   std::vector<std::string> include_folders;
   glsl::Dialect dialect = glsl::Dialect::Detect;
   std::optional<Stage> stage;
   std::string entry_point;
   std::vector<SpecValue> specialization;
   std::optional<clc::Version> opencl_version;
};

/// The value of --cl-std, or nothing if it is empty. Throws a UsageError.
std::optional<clc::Version> opencl_version(const std::string& flag);

/// -D, -I, --dialect, --stage, --entry, --spec and --cl-std.
class SourceFlags {
public:
   void add_to(std::vector<Flag>& flags);
   /// Throws a UsageError.
   SourceOptions options() const;

private:
   SourceOptions options_;
   std::string dialect_;
   std::string stage_;
   std::vector<std::string> specs_;
   std::string opencl_version_;
};

/// It cannot be copied, since `pipeline` points into the rest.
struct LoadedPipeline {
   LoadedPipeline() = default;
   LoadedPipeline(LoadedPipeline&&) = default;
   LoadedPipeline& operator=(LoadedPipeline&&) = default;

   /// The IR before any pass. Throws an Error.
   pipeline::Unit read(const Options& options,
                       pipeline::Fidelity fidelity = pipeline::Fidelity::Fast) const;
   /// A line for each of the front end's.
   std::string warnings() const;

   Pipeline pipeline;
   std::optional<SourceFile> ir_text; ///< If set, it stands for the stages of `pipeline`.
   glsl::Program glsl;
   std::vector<std::vector<uint32_t>> modules;
};

/// Throws an Error that names the file.
std::vector<SourceFile> read_sources(std::span<const std::string> paths,
                                     const SourceOptions& options);

/// One pipeline of an input. Each loads by itself, so that a fault in one spares the others.
struct PipelineInput {
   std::string name;
   /// Runs the front end that it needs, and finds a layout by reflection. Throws an Error.
   std::function<LoadedPipeline()> load;
};

/// The pipelines that the sources hold. `sources` and `options` must outlive them. Throws an Error.
std::vector<PipelineInput> pipelines_in(const std::string& name,
                                        std::span<const SourceFile> sources,
                                        const SourceOptions& options);

} // namespace halfpipe::tools

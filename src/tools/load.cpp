#include "tools/load.h"

#include "compiler/clc/clc.h"
#include "compiler/glsl/assemble.h"
#include "compiler/nir/text/parse.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/reflect.h"
#include "execution/scripts/shader_test.h"
#include "pipeline/layout.h"
#include "tools/console.h"
#include "tools/load_archive.h"
#include "tools/other_languages.h"
#include "tools/spec_value.h"
#include "util/error.h"
#include "util/file.h"
#include "util/stage.h"

#include <algorithm>
#include <charconv>
#include <memory>

namespace halfpipe::tools {
namespace {

bool has_spirv_magic(std::string_view bytes)
{
   return bytes.starts_with("\x03\x02\x23\x07");
}

SourceFile read_source(const std::string& path, const SourceOptions& options)
{
   std::string bytes = read_input(path);
   std::optional<Language> language = language_of(path);
   if (has_spirv_magic(bytes) || language == Language::SpirvBinary)
      return {input_name(path), Language::SpirvBinary, std::move(bytes)};
   if (language == Language::Fossilize)
      return {input_name(path), *language, std::move(bytes)};

   std::string text = normalize_text(std::move(bytes), input_name(path));
   if (!language && text.starts_with("; SPIR-V"))
      language = Language::SpirvText;
   if (!language && !options.stage && !stage_of(path)) {
      throw Error(
         advice_on_other_language(path, text)
            .value_or(
               "its name does not say what it is: end it in .vert, .frag, .comp, .spv, .spvasm, "
               ".shader_test, .cl or .nir, or give GLSL's --stage"),
         input_name(path));
   }
   return {input_name(path), language.value_or(Language::Glsl), std::move(text)};
}

bool is_spirv(const SourceFile& source)
{
   return source.language == Language::SpirvBinary || source.language == Language::SpirvText;
}

/// Called while `error` is being handled.
[[noreturn]] void rethrow_with_advice(const Error& error, std::span<const SourceFile> sources)
{
   for (const SourceFile& source : sources) {
      if (const auto advice = advice_on_other_language(source.path, source.content))
         throw Error(fmt::format("{}; {}", error.what(), *advice), error.file, error.line);
   }
   throw;
}

bool can_join(const SourceFile& source, const SourceFile& first)
{
   if (is_spirv(first))
      return is_spirv(source);
   return source.language == first.language &&
          (first.language == Language::Glsl || first.language == Language::Fossilize);
}

glsl::Program compile_glsl(std::span<const SourceFile> sources, const SourceOptions& options)
{
   const glsl::Options glsl_options = {.dialect = options.dialect,
                                       .defines = options.defines,
                                       .include_folders = options.include_folders};
   if (sources[0].language == Language::ShaderTest) {
      return scripts::compile_shader_test(
         scripts::parse_shader_test(sources[0].content, sources[0].path), glsl_options);
   }
   std::vector<glsl::Source> units;
   for (const SourceFile& source : sources) {
      const std::optional<Stage> named = stage_of(source.path);
      units.push_back({named ? *named : options.stage.value(), source.content, source.path});
   }
   try {
      return glsl::compile(units, glsl_options);
   } catch (const Error& error) {
      rethrow_with_advice(error, sources);
   }
}

/// The first entry point that the options allow, and the first of each stage that goes with it.
std::vector<StageSource> choose_stages(std::span<const uint32_t> words, const std::string& path,
                                       const SourceOptions& options)
{
   const std::optional<Stage> wanted = options.stage ? options.stage : stage_of(path);
   std::vector<StageSource> stages;
   for (const spirv::EntryPoint& entry : spirv::entry_points(words)) {
      if ((wanted && entry.stage != wanted) ||
          (!options.entry_point.empty() && entry.name != options.entry_point))
         continue;
      const bool is_graphics = !stages.empty() && stages[0].stage != Stage::Compute;
      if (!entry.stage && !stages.empty() && !(is_graphics && entry.follows_vertex_stage()))
         continue;
      const Stage stage = entry.required_stage();
      const auto excludes_it = [&](const StageSource& chosen) {
         return chosen.stage == stage || chosen.stage == Stage::Compute || stage == Stage::Compute;
      };
      if (std::ranges::none_of(stages, excludes_it))
         stages.push_back({stage, words, entry.name, {}, path});
   }
   if (stages.empty()) {
      fail("the module has no {}entry point{}",
           wanted ? stage_name(*wanted) + std::string(" ") : "",
           options.entry_point.empty() ? "" : fmt::format(" named '{}'", options.entry_point));
   }
   return stages;
}

std::vector<uint32_t> words_of(const SourceFile& source)
{
   const std::string& bytes = source.content;
   if (source.language == Language::SpirvText)
      return glsl::assemble_spirv(bytes, source.path);
   if (!has_spirv_magic(bytes))
      fail("it is not a SPIR-V module: it does not start with the magic number");
   if (bytes.size() % sizeof(uint32_t) != 0)
      fail("the module is cut off: {} bytes are not a whole number of words", bytes.size());
   std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
   bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
   return words;
}

void add_module(LoadedPipeline& loaded, const SourceFile& source, const SourceOptions& options)
try {
   const std::vector<uint32_t>& words = loaded.modules.emplace_back(words_of(source));
   for (StageSource& stage : choose_stages(words, source.path, options))
      loaded.pipeline.stages.push_back(std::move(stage));
} catch (Error& error) {
   if (error.file.empty())
      error.file = source.path;
   throw;
}

void specialize(std::span<StageSource> stages, const SpecValue& value)
{
   bool found = false;
   for (StageSource& stage : stages) {
      const auto type = spirv::spec_constant_type(stage.spirv, value.id);
      if (!type)
         continue;
      const std::optional<uint64_t> bits = parse_scalar(value.text, *type);
      if (!bits)
         fail("'{}' is not a value of the type of specialization constant {}", value.text,
              value.id);
      std::erase_if(stage.specialization, [&](SpecConstant old) { return old.id == value.id; });
      stage.specialization.push_back({value.id, *bits});
      found = true;
   }
   if (!found)
      fail("no stage has a specialization constant with the id {}", value.id);
}

LoadedPipeline load_pipeline(std::span<const SourceFile> sources, const SourceOptions& options)
{
   LoadedPipeline loaded;
   Pipeline& pipeline = loaded.pipeline;
   if (sources[0].language == Language::Nir) {
      loaded.ir_text = sources[0];
   } else if (is_spirv(sources[0])) {
      for (const SourceFile& source : sources)
         add_module(loaded, source, options);
      std::ranges::stable_sort(pipeline.stages, {}, &StageSource::stage);
   } else {
      if (!options.entry_point.empty() && options.entry_point != "main")
         fail("GLSL's entry point is 'main', not '{}'", options.entry_point);
      loaded.glsl = compile_glsl(sources, options);
      pipeline = loaded.glsl.pipeline();
   }
   for (const SpecValue& value : options.specialization)
      specialize(pipeline.stages, value);
   if (pipeline.key.conventions == Conventions::Vulkan && !loaded.ir_text)
      pipeline.layout = pipeline::declared_layout(pipeline.stages);
   return loaded;
}

/// The module of a source that holds OpenCL kernels, or nothing.
std::vector<uint32_t> kernel_module(const SourceFile& source, const SourceOptions& options)
{
   if (source.language == Language::OpenCl)
      return clc::compile(source.content, source.path,
                          {options.defines, options.include_folders, options.opencl_version});
   if (!is_spirv(source) || stage_of(source.path))
      return {};
   std::vector<uint32_t> words = words_of(source);
   return spirv::is_kernel_module(words) ? words : std::vector<uint32_t>();
}

/// A pipeline for each, named FILE:kernel.
std::vector<PipelineInput> kernels_in(const std::string& name, std::vector<uint32_t> words,
                                      const SourceOptions& options)
{
   const auto module = std::make_shared<const std::vector<uint32_t>>(std::move(words));
   std::vector<PipelineInput> kernels;
   for (const spirv::EntryPoint& entry : spirv::entry_points(*module)) {
      const auto load = [module, name, entry, &options] {
         LoadedPipeline loaded;
         loaded.pipeline.stages = {
            {Stage::Compute, loaded.modules.emplace_back(*module), entry.name, {}, name}};
         for (const SpecValue& value : options.specialization)
            specialize(loaded.pipeline.stages, value);
         loaded.pipeline.layout = pipeline::declared_layout(loaded.pipeline.stages);
         return loaded;
      };
      if (options.entry_point.empty() || options.entry_point == entry.name)
         kernels.push_back({name + ':' + entry.name, load});
   }
   if (kernels.empty())
      fail("it has no kernel named '{}'", options.entry_point);
   return kernels;
}

} // namespace

std::optional<clc::Version> opencl_version(const std::string& flag)
try {
   return flag.empty() ? std::nullopt : std::optional(clc::version_named(flag));
} catch (const Error& error) {
   throw UsageError(fmt::format("--cl-std: {}", error.what()));
}

void SourceFlags::add_to(std::vector<Flag>& flags)
{
   flags.insert(
      flags.end(),
      {
         {"-D", &options_.defines, "Define a macro", "NAME[=VALUE]"},
         {"-I", &options_.include_folders, "Look here for included files", "FOLDER"},
         {"--dialect",
          &dialect_,
          "The dialect of GLSL; guessed by default",
          "NAME",
          {"vulkan", "gl", "gles"}},
         {"--stage", &stage_, "vert, frag or comp, where the file's name does not say", "STAGE"},
         {"--entry", &options_.entry_point, "The entry point; the first by default", "NAME"},
         {"--spec", &specs_, "Set a specialization constant", "ID=VALUE"},
         {"--cl-std", &opencl_version_, "The version of OpenCL C; CL3.0 by default", "VERSION"},
      });
}

SourceOptions SourceFlags::options() const
{
   SourceOptions options = options_;
   options.opencl_version = opencl_version(opencl_version_);
   if (!dialect_.empty()) {
      using enum glsl::Dialect;
      options.dialect = dialect_ == "vulkan" ? Vulkan : dialect_ == "gl" ? OpenGl : OpenGlEs;
   }
   if (!stage_.empty()) {
      options.stage = stage_named(stage_);
      if (!options.stage)
         throw UsageError(fmt::format("--stage: '{}' is none of vert, frag and comp", stage_));
   }
   for (const std::string& spec : specs_) {
      uint32_t id = 0;
      const auto [equals, error] = std::from_chars(spec.data(), spec.data() + spec.size(), id);
      if (error != std::errc() || *equals != '=')
         throw UsageError(fmt::format("--spec: '{}' is not ID=VALUE", spec));
      options.specialization.push_back({id, equals + 1});
   }
   return options;
}

std::vector<SourceFile> read_sources(std::span<const std::string> paths,
                                     const SourceOptions& options)
{
   std::vector<SourceFile> sources;
   for (const std::string& path : paths) {
      const SourceFile& source = sources.emplace_back(read_source(path, options));
      const SourceFile& first = sources.front();
      if (sources.size() > 1 && !can_join(source, first)) {
         throw Error(fmt::format("it cannot join {}: a pipeline of several files is all GLSL or "
                                 "all SPIR-V",
                                 first.path),
                     source.path);
      }
   }
   return sources;
}

std::vector<PipelineInput> pipelines_in(const std::string& name,
                                        std::span<const SourceFile> sources,
                                        const SourceOptions& options)
{
   if (sources[0].language == Language::Fossilize)
      return archived_pipelines(sources);
   if (sources.size() == 1) {
      if (std::vector<uint32_t> module = kernel_module(sources[0], options); !module.empty())
         return kernels_in(name, std::move(module), options);
   }
   return {{name, [sources, &options] { return load_pipeline(sources, options); }}};
}

std::string LoadedPipeline::warnings() const
{
   std::string text;
   for (const Diagnostic& warning : glsl.warnings)
      text += to_text(warning, "warning");
   return text;
}

pipeline::Unit LoadedPipeline::read(const Options& options, pipeline::Fidelity fidelity) const
{
   if (!ir_text)
      return pipeline::read(pipeline, options, fidelity);
   return pipeline::adopt(
      nir::parse(ir_text->content, ir_text->path, pipeline::nir_options(options)), pipeline.key,
      options, fidelity);
}

} // namespace halfpipe::tools

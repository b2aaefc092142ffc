// glslang refuses to target SPIR-V from the older versions of GLSL, but its back end translates
// their trees all the same. So OpenGL's sources are parsed with no target.

#include "compiler/glsl/translate.h"

#include "compiler/glsl/dialect.h"
#include "compiler/glsl/positions.h"
#include "compiler/glsl/tree.h"
#include "util/error.h"
#include "util/file.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <filesystem>

namespace halfpipe::glsl {
namespace {

EShLanguage language_of(Stage stage)
{
   constexpr EShLanguage languages[] = {EShLangVertex, EShLangFragment, EShLangCompute};
   return languages[static_cast<size_t>(stage)];
}

/// Starts glslang on the first call, and returns the values of gl_Max*.
const TBuiltInResource& start_glslang()
{
   static const TBuiltInResource limits = [] {
      glslang::InitializeProcess();
      TBuiltInResource result = *GetDefaultResources();
      result.maxDrawBuffers = 8;
      result.maxTextureCoords = 8;
      result.maxVertexAttribs = 32;
      result.maxAtomicCounterBindings = 8;
      return result;
   }();
   return limits;
}

class Includer : public glslang::TShader::Includer {
public:
   Includer(const Source& source, std::span<const std::string> folders, Labels& labels)
      : source_(source), folders_(folders), labels_(labels)
   {
   }

   IncludeResult* includeLocal(const char* header, const char* includer, size_t depth) override
   {
      const Labels::Origin* origin = labels_.find(includer);
      const std::filesystem::path file = origin ? origin->file : source_.file;
      return open(file.parent_path() / header, depth);
   }

   IncludeResult* includeSystem(const char* header, const char*, size_t depth) override
   {
      for (const std::string& folder : folders_) {
         if (IncludeResult* result = open(std::filesystem::path(folder) / header, depth))
            return result;
      }
      return nullptr;
   }

   void releaseInclude(IncludeResult*) override {}

   /// Why a file could not be read. An exception must not pass through glslang.
   std::optional<Error> failure;

private:
   IncludeResult* open(const std::filesystem::path& path, size_t depth)
   try {
      constexpr size_t max_depth = 64; // Ends a file that includes itself.
      if (std::error_code ignored; failure || !std::filesystem::is_regular_file(path, ignored))
         return nullptr;
      if (depth > max_depth)
         throw Error(fmt::format("includes nest more than {} deep", max_depth), path);
      const std::string& text = texts_.emplace_back(read_text_file(path));
      return &results_.emplace_back(labels_.label_for({path}), text.data(), text.size(), nullptr);
   } catch (const Error& error) {
      failure = error;
      return nullptr;
   }

   const Source& source_;
   std::span<const std::string> folders_;
   Labels& labels_;
   std::deque<std::string> texts_;
   std::deque<IncludeResult> results_;
};

/// Only what this source needs, since glslang reads the preamble anew for each.
std::string preamble_for(const Source& source, Dialect dialect, const Options& options)
{
   std::string preamble;
   for (const std::string& define : options.defines) {
      const size_t equals = define.find('=');
      preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                              equals == std::string::npos ? "1" : define.substr(equals + 1));
   }
   if (mentions(source.text, "include"))
      preamble += "#extension GL_GOOGLE_include_directive : enable\n";
   if (dialect == Dialect::OpenGl && mentions(source.text, "ftransform"))
      preamble += "#define ftransform() (gl_ModelViewProjectionMatrix * gl_Vertex)\n";
   // This extension is on unless a shader turns it off.
   if (dialect == Dialect::OpenGl && source.text.find("2DRect") != std::string::npos)
      preamble += "#ifndef GL_ES\n#extension GL_ARB_texture_rectangle : enable\n#endif\n";
   return preamble;
}

/// For a source that is parsed as another version than its own.
std::string with_version_macro(std::string text, unsigned version)
{
   constexpr std::string_view macro = "__VERSION__";
   for (size_t at = 0; (at = text.find(macro, at)) != std::string::npos;)
      text.replace(at, macro.size(), std::to_string(version));
   return text;
}

EProfile profile_of(Version version)
{
   if (version.number < 150)
      return ENoProfile;
   return version.es ? EEsProfile : ECompatibilityProfile;
}

void target_vulkan(glslang::TShader& shader, unsigned spirv_minor)
{
   using namespace glslang;
   const EShTargetClientVersion client = spirv_minor == 0   ? EShTargetVulkan_1_0
                                         : spirv_minor <= 3 ? EShTargetVulkan_1_1
                                         : spirv_minor <= 5 ? EShTargetVulkan_1_2
                                                            : EShTargetVulkan_1_3;
   shader.setEnvInput(EShSourceGlsl, shader.getStage(), EShClientVulkan, 100);
   shader.setEnvClient(EShClientVulkan, client);
   shader.setEnvTarget(EShTargetSpv,
                       static_cast<EShTargetLanguageVersion>(EShTargetSpv_1_0 | spirv_minor << 8));
}

bool may_compare_depths(const Source& source)
{
   return source.text.find("shadow") != std::string::npos || mentions(source.text, "include");
}

class Translator {
public:
   Translator(std::span<const Source> sources, Dialect dialect, const Options& options)
      : sources_(sources), dialect_(dialect), options_(options),
        messages_(static_cast<EShMessages>(
           EShMsgSuppressWarnings |
           (dialect == Dialect::Vulkan ? EShMsgSpvRules | EShMsgVulkanRules : 0)))
   {
   }

   Translation run()
   {
      for (const Source& source : sources_)
         parse(source);
      if (!program_.link(messages_))
         throw_first_error(program_.getInfoLog(), sources_.front(), labels_);
      for (const Stage stage : {Stage::Vertex, Stage::Fragment, Stage::Compute}) {
         const auto unit = std::ranges::find(sources_, stage, &Source::stage);
         if (unit != sources_.end())
            emit(*unit);
      }
      return std::move(result_);
   }

private:
   void parse(const Source& source)
   {
      const TBuiltInResource& limits = start_glslang();
      glslang::TShader& shader = shaders_.emplace_back(language_of(source.stage));

      const std::optional<Version> declared = declared_version(source.text);
      const Version own = declared.value_or(options_.default_version);
      const Version version =
         dialect_ == Dialect::OpenGl ? version_for_glslang(source.text, own) : own;
      const bool raised = version.number != own.number;
      const std::string edited = raised ? with_version_macro(source.text, own.number) : "";

      // __FILE__ is a number, and glslang refuses it in a string that has a name.
      const std::string label = labels_.label_for({source.file, source.first_line});
      const char* name = mentions(source.text, "__FILE__") ? nullptr : label.c_str();
      const char* text = (raised ? edited : source.text).data();
      const int length = (raised ? edited : source.text).size();
      const std::string preamble = preamble_for(source, dialect_, options_);
      shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
      shader.setPreamble(preamble.c_str());
      if (dialect_ == Dialect::Vulkan)
         target_vulkan(shader, options_.vulkan_spirv_minor);

      Includer includer(source, options_.include_folders, labels_);
      const bool force_version = raised || !declared;
      const bool parsed = shader.parse(&limits, version.number, profile_of(version), force_version,
                                       false, messages_, includer);
      if (includer.failure)
         throw Error(*includer.failure);
      if (!parsed)
         throw_first_error(shader.getInfoLog(), source, labels_);
      program_.addShader(&shader);
   }

   /// `unit` is the first of its stage.
   void emit(const Source& unit)
   {
      glslang::TIntermediate& tree = *program_.getIntermediate(language_of(unit.stage));
      result_.es = tree.getProfile() == EEsProfile;
      result_.has_overlapping_bindings |= has_overlapping_bindings(tree);
      if (dialect_ == Dialect::OpenGl) {
         give_blocks_a_layout(tree);
         add_bound_globals(tree, result_.bound_globals);
         if (std::ranges::any_of(sources_, may_compare_depths))
            apply_depth_mode(tree, options_.depth_mode);
         if (unit.stage == Stage::Fragment)
            result_.fragment_globals = declared_globals(tree);
      }

      CompiledStage& stage = result_.stages.emplace_back();
      stage.stage = unit.stage;
      stage.name = unit.file;
      tree.setSourceFile(labels_.label_for({unit.file, unit.first_line}).c_str());
      glslang::SpvOptions spirv_options{.generateDebugInfo = true};
      spv::SpvBuildLogger logger;
      glslang::GlslangToSpv(tree, stage.spirv, &logger, &spirv_options);
      if (const std::string log = logger.getAllMessages(); log.find("Missing") != std::string::npos)
         throw Unsupported("glslang: " + log.substr(0, log.find('\n')), unit.file);
      translate_positions(stage.spirv, labels_);
   }

   std::span<const Source> sources_;
   Dialect dialect_;
   const Options& options_;
   EShMessages messages_;
   Labels labels_;
   std::deque<glslang::TShader> shaders_;
   glslang::TProgram program_; // After the shaders, since it must go before them.
   Translation result_;
};

} // namespace

Translation translate(std::span<const Source> sources, Dialect dialect, const Options& options)
{
   return Translator(sources, dialect, options).run();
}

} // namespace halfpipe::glsl

// `halfpipe precision`: finds where 16 bits go wrong.

#include "tools/commands.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "tools/common/crash.h"
#include "tools/common/named_input.h"
#include "tools/common/source_flags.h"
#include "tools/reports/precision_report.h"
#include "util/file.h"

#include <png.h>

#include <charconv>
#include <cmath>

namespace halfpipe::tools {
namespace {

using precision::Settings;

constexpr uint32_t max_side = 4096;

/// The argument of one flag.
class Argument {
public:
   Argument(const char* flag, const char* form, std::string_view text)
      : flag_(flag), form_(form), whole_(text), rest_(text)
   {
   }

   std::string name()
   {
      const size_t equals = rest_.find('=');
      require(equals != 0 && equals != std::string_view::npos);
      return std::string(std::exchange(rest_, rest_.substr(equals + 1)).substr(0, equals));
   }

   template <typename Number>
   Number number()
   {
      for (const std::string_view word : {"false", "true"}) {
         if (accept(word))
            return word == "true";
      }
      Number value{};
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
      require(error == std::errc() && std::isfinite(value));
      rest_.remove_prefix(end - rest_.data());
      return value;
   }

   bool accept(std::string_view sign)
   {
      if (!rest_.starts_with(sign))
         return false;
      rest_.remove_prefix(std::min(rest_.find_first_not_of(' ', sign.size()), rest_.size()));
      return true;
   }

   std::string_view rest() const { return rest_; }

   void require(bool holds) const
   {
      if (!holds)
         throw UsageError(fmt::format("{}: '{}' is not {}", flag_, whole_, form_));
   }

private:
   const char* flag_;
   const char* form_;
   std::string_view whole_;
   std::string_view rest_;
};

Settings::Value parse_value(const std::string& text)
{
   Argument in("--set", "NAME=VALUE, with commas between numbers", text);
   Settings::Value value = {in.name()};
   do
      value.numbers.push_back(in.number<double>());
   while (in.accept(","));
   in.require(in.rest().empty());
   return value;
}

Settings::Range parse_range(const std::string& text)
{
   Argument in("--range", "NAME=LO:HI, with LO below HI", text);
   Settings::Range range = {in.name(), in.number<double>()};
   in.require(in.accept(":"));
   range.high = in.number<double>();
   in.require(in.rest().empty() && range.low < range.high);
   return range;
}

std::array<uint32_t, 2> parse_size(const std::string& text)
{
   Argument in("--size", "WxH, each from 1 to 4096", text);
   const auto width = in.number<uint32_t>();
   in.require(in.accept("x"));
   const auto height = in.number<uint32_t>();
   in.require(in.rest().empty() && width && height && std::max(width, height) <= max_side);
   return {width, height};
}

device::Picture read_png(const std::string& path)
{
   const std::string bytes = read_file(path);
   png_image image = {.version = PNG_IMAGE_VERSION};
   if (!png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()))
      throw Error(fmt::format("cannot read it as a PNG: {}", image.message), path);
   if (std::max(image.width, image.height) > max_side) {
      png_image_free(&image);
      throw Error(fmt::format("a texture may have at most {} texels a side", max_side), path);
   }
   image.format = PNG_FORMAT_RGBA;
   device::Picture picture = {image.width, image.height,
                              std::vector<uint8_t>(PNG_IMAGE_SIZE(image))};
   if (!png_image_finish_read(&image, nullptr, picture.rgba.data(), 0, nullptr))
      throw Error(fmt::format("cannot read it as a PNG: {}", image.message), path);
   return picture;
}

Settings::Texture parse_texture(const std::string& text)
{
   Argument in("--texture", "NAME=FILE.png", text);
   Settings::Texture texture = {in.name(), std::string(in.rest())};
   in.require(!texture.path.empty());
   texture.picture = read_png(texture.path);
   return texture;
}

class Precision final : public Command {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "FILE",
          .target = &paths_,
          .help = "A .shader_test or .amber script, or the stages of a pipeline",
          .required = true},
         {"--set", &values_, "Set a uniform or an input", "NAME=VALUE"},
         {"--range", &ranges_, "Let an input vary, or find where a uniform is safe", "NAME=LO:HI"},
         {"--texture", &textures_, "Bind a picture", "NAME=FILE.png"},
         {"--size", &size_, "The size of the picture; 128x128 by default", "WxH"},
         {"--model", &model_,
          "How 16 bits behave, with commas between: adreno, adreno-gl, ieee, nearest, toward-zero, "
          "keep-denormals, flush-denormals, infinity, clamp",
          "WORDS"},
         {"--suggest", &suggest_, "Find the declarations to change"},
         {"-o,--output", &output_, "With --suggest, write the source as mended", "FILE"},
         {"--json", &json_, "Print JSON"},
         {"--html", &html_, "Write a page with the pictures and the findings", "FILE"},
         gpu_.flag("whose costs --suggest gives"),
      };
      source_flags_.add_to(flags);
      return flags;
   }

   ExitStatus run() override
   {
      if (!output_.empty() && (!suggest_ || paths_.size() > 1))
         throw UsageError("--output needs --suggest, and one FILE");
      blame_crashes_on(paths_);
      const precision::Request request = {model(), suggest_, !html_.empty()};
      const precision::Workload workload = read_workload();
      const precision::Report report = examine(workload, request);

      const PrecisionReport shown = {workload.sources, request.model, report};
      print(json_ ? shown.as_json() : shown.as_text());
      if (!html_.empty())
         write_file(html_, shown.as_html());
      if (!output_.empty()) {
         if (!report.advice->is_mended)
            throw Error("not written, since no edit mends the shader", output_);
         write_file(output_, report.advice->mended_sources[0].text);
      }
      return report.findings.empty() ? ExitStatus::Success : ExitStatus::Failure;
   }

private:
   precision::Model model() const
   try {
      return precision::Model::parse(model_);
   } catch (const Error& error) {
      throw UsageError(fmt::format("--model: {}", error.what()));
   }

   static precision::Report examine(const precision::Workload& workload,
                                    const precision::Request& request)
   try {
      return precision::examine(workload, request);
   } catch (const precision::BadSetting& error) {
      throw UsageError(error.what());
   } catch (Error& error) {
      if (error.file.empty())
         error.file = workload.sources[0].path;
      throw;
   }

   Settings settings() const
   {
      Settings settings;
      std::ranges::transform(values_, std::back_inserter(settings.values), parse_value);
      std::ranges::transform(ranges_, std::back_inserter(settings.ranges), parse_range);
      std::ranges::transform(textures_, std::back_inserter(settings.textures), parse_texture);
      if (!size_.empty())
         settings.size = parse_size(size_);
      return settings;
   }

   precision::Workload read_workload() const
   {
      precision::Workload workload = {.settings = settings(), .options = {gpu_.gpu()}};
      if (paths_.size() == 1 && has_extension(paths_[0], ".amber")) {
         workload.sources = {{paths_[0], read_text_file(paths_[0])}};
         return workload;
      }

      const inputs::SourceOptions options = source_flags_.options();
      const std::vector<inputs::SourceFile> files = read_sources(paths_, options);
      for (const inputs::SourceFile& file : files) {
         if (file.language != inputs::Language::Glsl &&
             file.language != inputs::Language::ShaderTest) {
            if (!is_spirv(file.language))
               throw Error("precision takes GLSL, SPIR-V and test scripts", file.path);
            if (suggest_)
               throw UsageError("--suggest edits GLSL, and cannot edit SPIR-V");
         }
         workload.sources.push_back({file.path, file.content});
      }
      workload.load = [files, options](std::span<const precision::Source> sources,
                                       const auto& visit) {
         std::vector<inputs::SourceFile> edited = files;
         for (size_t i = 0; i < edited.size(); ++i)
            edited[i].content = sources[i].text;
         visit(inputs::pipelines_in(edited[0].path, edited, options).at(0).load().pipeline);
      };
      return workload;
   }

   std::vector<std::string> paths_;
   std::vector<std::string> values_;
   std::vector<std::string> ranges_;
   std::vector<std::string> textures_;
   std::string size_;
   std::string model_ = "adreno";
   GpuFlag gpu_;
   bool suggest_ = false;
   bool json_ = false;
   std::string html_;
   std::string output_;
   SourceFlags source_flags_;
};

} // namespace

std::unique_ptr<Command> make_precision_command()
{
   return std::make_unique<Precision>();
}

} // namespace halfpipe::tools

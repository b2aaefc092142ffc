#include "execution/scripts/opencl/program_test.h"

#include "compiler/clc/extensions.h"
#include "execution/scripts/budget.h"
#include "execution/scripts/scanner.h"

#include <algorithm>
#include <charconv>

namespace halfpipe::scripts::opencl {
namespace {

using Addressing = spirv::KernelSampler::Addressing;
using device::ViewType;

constexpr uint32_t max_elements = 1 << 24;

struct ChannelOrder {
   uint32_t number;
   std::string_view channels;
};

struct ChannelType {
   uint32_t number;
   unsigned bits;
   std::string_view encoding;
};

constexpr Keyword<ChannelOrder> channel_orders[] = {
   {"R", {0, "R"}}, {"RG", {2, "RG"}}, {"RGBA", {5, "RGBA"}}, {"BGRA", {6, "BGRA"}}};

constexpr Keyword<ChannelType> channel_types[] = {
   {"SNORM_INT8", {0, 8, "SNORM"}},      {"SNORM_INT16", {1, 16, "SNORM"}},
   {"UNORM_INT8", {2, 8, "UNORM"}},      {"UNORM_INT16", {3, 16, "UNORM"}},
   {"SIGNED_INT8", {7, 8, "SINT"}},      {"SIGNED_INT16", {8, 16, "SINT"}},
   {"SIGNED_INT32", {9, 32, "SINT"}},    {"UNSIGNED_INT8", {10, 8, "UINT"}},
   {"UNSIGNED_INT16", {11, 16, "UINT"}}, {"UNSIGNED_INT32", {12, 32, "UINT"}},
   {"HALF_FLOAT", {13, 16, "SFLOAT"}},   {"FLOAT", {14, 32, "SFLOAT"}},
};

constexpr Keyword<ViewType> image_types[] = {
   {"1d", ViewType::Dim1D}, {"1d_buffer", ViewType::Buffer}, {"1d_array", ViewType::Array1D},
   {"2d", ViewType::Dim2D}, {"2d_array", ViewType::Array2D}, {"3d", ViewType::Dim3D},
};

constexpr Keyword<Addressing> addressing_modes[] = {
   {"NONE", Addressing::None},
   {"CLAMP_TO_EDGE", Addressing::ClampToEdge},
   {"CLAMP", Addressing::Clamp},
   {"REPEAT", Addressing::Repeat},
   {"MIRRORED_REPEAT", Addressing::MirroredRepeat},
};

constexpr Keyword<bool> filters[] = {{"NEAREST", false}, {"LINEAR", true}};

device::Format format_of(const ChannelOrder& order, const ChannelType& type)
{
   std::string name;
   for (const char channel : order.channels)
      name += fmt::format("{}{}", channel, type.bits);
   name += fmt::format("_{}", type.encoding);
   const std::optional<device::Format> format = device::format_named(name);
   if (!format)
      unsupported("the image format {}", name);
   return *format;
}

/// A comment may follow the backslash that continues a line.
std::string without_comments(std::string_view header)
{
   std::string text;
   bool in_comment = false;
   for (const char c : header) {
      in_comment = c != '\n' && (in_comment || c == '#');
      if (!in_comment)
         text += c;
   }
   return text;
}

class Parser {
public:
   Parser(std::string_view header, unsigned first_line)
      : in_(header, first_line, {.separators = ":"})
   {
   }

   ProgramTest parse(const std::string& file)
   {
      with_position(file, in_.line(), [&] {
         while (in_.find_word()) {
            read_line();
            in_.end_line();
         }
      });
      return std::move(test_);
   }

private:
   Case& current() { return test_.cases.empty() ? defaults_ : test_.cases.back(); }

   void read_line()
   {
      if (in_.accept("[config]")) {
         if (!test_.cases.empty())
            fail("[config] must come before the tests");
      } else if (in_.accept("[test]")) {
         test_.cases.push_back(defaults_);
         current().line = in_.line();
      } else if (in_.accept("arg_in")) {
         current().inputs.push_back(read_argument());
      } else if (in_.accept("arg_out")) {
         current().outputs.push_back(read_argument());
      } else if (in_.accept("build_options")) {
         test_.options = clc::parse_build_options(rest_of_line());
      } else if (!read_launch_key() && !read_requirement()) {
         in_.expected("a key, such as kernel_name or arg_in");
      }
   }

   bool read_launch_key()
   {
      if (in_.accept("name"))
         current().name = rest_of_line();
      else if (in_.accept("kernel_name"))
         current().kernel = in_.word("a kernel's name");
      else if (in_.accept("dimensions"))
         current().dimensions = in_.positive(3);
      else if (in_.accept("global_size"))
         current().global_size = read_triple();
      else if (in_.accept("local_size"))
         current().local_size = in_.accept("NULL") ? device::Uvec3{} : read_triple();
      else if (in_.accept("global_offset"))
         current().global_offset = in_.accept("NULL") ? device::Uvec3{} : read_triple();
      else
         return false;
      return true;
   }

   bool read_requirement()
   {
      const bool names_features = in_.accept("require_device_features");
      if (names_features || in_.accept("require_device_extensions") ||
          in_.accept("device_extensions")) {
         while (!in_.peek().empty()) {
            const std::string_view name = in_.word("a name");
            if (!clc::has_extension(fmt::format("{}{}", names_features ? "__opencl_c_" : "", name)))
               unsupported("the test requires {}", name);
         }
      } else if (in_.accept("clc_version_min")) {
         const uint32_t version = in_.natural();
         if (version > 12 && version != 30)
            unsupported("the test requires OpenCL C {}.{}", version / 10, version % 10);
         test_.least_version = version == 30 ? clc::Version::CL3_0 : clc::Version::CL1_0;
      } else if (in_.accept("need_image_support")) {
         in_.word("true or false");
      } else {
         return false;
      }
      return true;
   }

   std::string rest_of_line()
   {
      std::string words;
      while (!in_.peek().empty())
         words += fmt::format("{}{}", words.empty() ? "" : " ", in_.word("a word"));
      return words;
   }

   device::Uvec3 read_triple()
   {
      device::Uvec3 triple{in_.natural()};
      for (unsigned i = 1; i < 3 && in_.at_number(); ++i)
         triple[i] = in_.natural();
      return triple;
   }

   Argument read_argument()
   {
      Argument argument{.line = in_.line(), .index = in_.natural()};
      if (in_.accept("sampler")) {
         argument.kind = Argument::Kind::Sampler;
         read_sampler(argument.sampler);
         return argument;
      }
      argument.kind = in_.accept("buffer")  ? Argument::Kind::Buffer
                      : in_.accept("image") ? Argument::Kind::Image
                                            : Argument::Kind::Value;
      read_type(argument);
      const bool has_data = !in_.accept("NULL");
      const bool repeats = has_data && in_.accept("repeat");
      while (const std::optional<uint64_t> bits = parse_value(in_.peek(), argument.type)) {
         argument.scalars.push_back(*bits);
         in_.word("a number");
      }
      if (argument.kind == Argument::Kind::Image)
         read_image(argument);
      if (in_.accept("tolerance"))
         argument.tolerance = {in_.real(), in_.accept("ulp")};
      in_.end_line();

      const size_t given = argument.scalars.size();
      if (has_data && (repeats ? given == 0 : given != argument.num_scalars()))
         fail("argument {} needs {} numbers, and has {}", argument.index, argument.num_scalars(),
              given);
      return argument;
   }

   void read_type(Argument& argument)
   {
      const std::string_view word = in_.peek();
      const size_t bracket = argument.kind == Argument::Kind::Buffer ? word.find('[') : word.size();
      const std::optional<ValueType> type = value_type_named(word.substr(0, bracket));
      if (!type)
         in_.expected("a type, such as int or float4");
      argument.type = *type;
      if (argument.kind == Argument::Kind::Buffer) {
         const std::string_view length = word.substr(std::min(bracket, word.size() - 1) + 1);
         const auto [end, error] = std::from_chars(length.begin(), length.end(), argument.length);
         if (error != std::errc() || std::string_view(end, length.end()) != "]" ||
             argument.length > max_elements)
            in_.expected(
               fmt::format("a type and a length of at most {}, such as int[4]", max_elements));
      }
      in_.word("a type");
   }

   void read_image(Argument& argument)
   {
      ImageShape& image = argument.image;
      std::optional<ChannelOrder> order;
      std::optional<ChannelType> type;
      for (;;) {
         if (in_.accept("image_type"))
            image.type = in_.choose("a kind of image, such as 2d", image_types);
         else if (in_.accept("image_width"))
            image.extent.width = in_.positive(max_elements);
         else if (in_.accept("image_height"))
            image.extent.height = in_.positive(max_image_size);
         else if (in_.accept("image_depth"))
            image.extent.depth = in_.positive(max_image_size);
         else if (in_.accept("image_array_size"))
            image.layers = in_.positive(max_image_size);
         else if (in_.accept("image_channel_order"))
            order = in_.choose("R, RG, RGBA or BGRA", channel_orders);
         else if (in_.accept("image_channel_data_type"))
            type = in_.choose("a channel type, such as FLOAT", channel_types);
         else
            break;
      }
      if (!order || !type)
         in_.expected("image_channel_order and image_channel_data_type");
      image.format = format_of(*order, *type);
      image.channel_order = order->number;
      image.channel_type = type->number;
      if (argument.type.bytes() != device::format_info(image.format).bytes)
         fail("the type of the numbers does not have the size of a texel");

      const double texels =
         1.0 * image.extent.width * image.extent.height * image.extent.depth * image.layers;
      if (texels > max_elements)
         fail("the image passes the limit of {} texels", max_elements);
      argument.length = static_cast<uint32_t>(texels);
   }

   void read_sampler(spirv::KernelSampler& sampler)
   {
      for (;;) {
         if (in_.accept("normalized_coords"))
            sampler.is_normalized = in_.natural(1);
         else if (in_.accept("addressing_mode"))
            sampler.addressing = in_.choose("an addressing mode, such as CLAMP", addressing_modes);
         else if (in_.accept("filter_mode"))
            sampler.is_linear = in_.choose("NEAREST or LINEAR", filters);
         else
            return;
      }
   }

   Scanner in_;
   Case defaults_;
   ProgramTest test_;
};

} // namespace

ProgramTest parse_program_test(std::string_view text, const std::string& file)
{
   constexpr std::string_view opening = "/*!";
   const size_t begin = text.find(opening);
   if (begin == std::string_view::npos)
      throw Unsupported("it has no comment that starts with /*! to say how to run it", file);
   const unsigned line = 1 + std::ranges::count(text.substr(0, begin), '\n');
   const std::string_view rest = text.substr(begin + opening.size());
   const size_t end = rest.find("!*/");
   if (end == std::string_view::npos)
      throw Error("the comment that starts with /*! does not end with !*/", file, line);
   return Parser(without_comments(rest.substr(0, end)), line).parse(file);
}

} // namespace halfpipe::scripts::opencl

// The top level of AmberScript.

#include "execution/scripts/amber/reader.h"

#include <filesystem>
#include <utility>

namespace halfpipe::scripts::amber {
namespace {

/// Extensions are not checked here. The compiler refuses a feature when a shader uses it.
void read_requirement(Reader& reader)
{
   reader.in.word("a name");
}

/// Later extensions spell it as Robustness2Features.robustBufferAccess2.
void read_feature(Reader& reader)
{
   const std::string_view name = reader.in.word("a name");
   reader.script.robust_buffer_access |= name.find("robustBufferAccess") != name.npos;
}

void read_clear_color(Reader& reader)
{
   device::Texel& color = reader.clear_values[&reader.pipeline()].color;
   for (unsigned c = 0; c < 4; ++c)
      color.set_float(c, reader.in.natural(255) / 255.0F);
}

void read_clear_depth(Reader& reader)
{
   ClearValues& values = reader.clear_values[&reader.pipeline()];
   values.depth = reader.in.real();
}

void read_clear_stencil(Reader& reader)
{
   ClearValues& values = reader.clear_values[&reader.pipeline()];
   values.stencil = reader.in.natural(255);
}

void read_clear(Reader& reader)
{
   const PipelineSetup& pipeline = reader.pipeline();
   if (pipeline.is_compute)
      fail("CLEAR needs a graphics pipeline");
   reader.script.commands.push_back(
      {reader.in.line(), Clear{&pipeline, reader.clear_values[&pipeline]}});
}

/// A destination with no size yet takes the source's.
void read_copy(Reader& reader)
{
   Buffer& from = reader.buffer();
   reader.in.expect("TO");
   Buffer& to = reader.buffer();
   if (&from == &to)
      fail("'{}' cannot be copied to itself", from.name);
   if (from.type.components != to.type.components || from.type.format != to.type.format)
      fail("'{}' and '{}' differ in type", from.name, to.name);
   const uint64_t bytes = from.data.memory().size;
   if (to.data.memory().size == 0) {
      to = {to.name,     to.type,     reader.memory.allocate(bytes), from.extent, from.view_type,
            from.levels, from.samples};
   }
   if (to.data.memory().size != bytes)
      fail("'{}' has {} bytes, but '{}' has {}", from.name, bytes, to.name, to.data.memory().size);
   reader.script.commands.push_back({reader.in.line(), Copy{&from, &to}});
}

/// Those that may stand in a REPEAT.
constexpr Keyword<void (*)(Reader&)> actions[] = {
   {"CLEAR_COLOR", read_clear_color},
   {"CLEAR_DEPTH", read_clear_depth},
   {"CLEAR_STENCIL", read_clear_stencil},
   {"CLEAR", read_clear},
   {"COPY", read_copy},
   {"RUN", read_run},
   {"EXPECT", read_expect},
};

void read_actions(Reader& reader)
{
   for (reader.in.end_line(); reader.more_in_block(); reader.in.end_line())
      reader.in.choose("CLEAR, COPY, EXPECT, RUN or END", actions)(reader);
}

/// The block is read twice, since later rounds start with the clear values that the first has set.
void read_repeat(Reader& reader)
{
   constexpr uint32_t max_rounds = 65535;
   const uint32_t rounds = reader.in.positive(max_rounds);
   const Scanner start = reader.in;
   read_actions(reader);

   reader.in = start;
   std::vector<Command>& commands = reader.script.commands;
   std::vector<Command> before = std::exchange(commands, {});
   read_actions(reader);
   Repeat later{rounds - 1, std::exchange(commands, std::move(before))};
   if (!later.commands.empty())
      commands.push_back({start.line(), std::move(later)});
}

void read_command(Reader& reader)
{
   static constexpr Keyword<void (*)(Reader&)> commands[] = {
      {"SHADER", read_shader},
      {"STRUCT", read_struct},
      {"BUFFER", read_buffer},
      {"IMAGE", read_image},
      {"SAMPLER", read_sampler},
      {"PIPELINE", read_pipeline},
      {"DERIVE_PIPELINE", read_derived_pipeline},
      {"DEVICE_FEATURE", read_feature},
      {"DEVICE_EXTENSION", read_requirement},
      {"INSTANCE_EXTENSION", read_requirement},
      {"REPEAT", read_repeat},
   };
   for (const std::string_view lacking :
        {"ACCELERATION_STRUCTURE", "DEVICE_PROPERTY", "SET", "VIRTUAL_FILE"}) {
      if (reader.in.accept(lacking))
         unsupported("the command {}", lacking);
   }
   const auto action = reader.in.accept(actions);
   (action ? *action : reader.in.choose("a command", commands))(reader);
   reader.in.end_line();
}

} // namespace

bool Reader::more_in_block()
{
   if (!in.find_word())
      fail("the file ends before END");
   return !in.accept("END");
}

std::string Reader::path()
{
   const std::filesystem::path path =
      std::filesystem::path(script.file).parent_path() / in.word_or_quoted("the name of a file");
   // Reading a device or a pipe might never end. Any other problem is reported when the file is
   // read.
   if (std::error_code ignored; std::filesystem::is_other(path, ignored))
      fail("{} is not a plain file", path.string());
   return path;
}

device::Format Reader::format()
{
   const std::string_view name = in.word("a format");
   const std::optional<device::Format> format = device::format_named(name);
   if (!format || format == device::Format::UNDEFINED)
      unsupported("the format {}", name);
   return *format;
}

Script read_script(std::string_view text, const std::string& file, uint64_t memory_limit)
{
   Reader reader{Scanner(text, 1), {file}, MemoryBudget(memory_limit)};
   with_position(file, reader.in.line(), [&] {
      while (reader.in.find_word())
         read_command(reader);
   });
   return std::move(reader.script);
}

} // namespace halfpipe::scripts::amber

// `halfpipe asm`: assembly text to machine code.

#include "adreno/isa/assemble.h"
#include "adreno/isa/gpu.h"
#include "tools/commands.h"
#include "tools/common/binary.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// The lines of one program. Each has labels of its own.
struct Section {
   std::string stage;
   std::string text;
   unsigned lines_before = 0;
};

std::vector<Section> split_at_headers(std::string_view text)
{
   std::vector<Section> sections(1);
   unsigned lines_before = 0;
   for (const std::string_view line : split_lines(text)) {
      if (line.starts_with("; shader ")) {
         const std::string_view title = trimmed(line);
         sections.push_back({std::string(title.substr(title.rfind(' ') + 1)), "", lines_before});
      }
      sections.back().text.append(line).push_back('\n');
      ++lines_before;
   }
   return sections;
}

std::vector<StoredProgram> assemble_listing(std::string_view text, const std::string& file,
                                            isa::Generation generation)
{
   std::vector<StoredProgram> programs;
   for (const Section& section : split_at_headers(text)) {
      try {
         programs.push_back({section.stage, isa::assemble(section.text, file, generation)});
      } catch (Error& error) {
         error.line += section.lines_before;
         throw;
      }
   }
   if (programs.size() > 1 && programs[0].code.empty())
      programs.erase(programs.begin());
   return programs;
}

std::string to_hex(std::span<const StoredProgram> programs)
{
   std::string text;
   for (const StoredProgram& program : programs) {
      for (const uint64_t word : program.code)
         text += fmt::format("{:016x}\n", word);
   }
   return text;
}

class Asm final : public Command {
public:
   std::vector<Flag> flags() override
   {
      return {
         {"FILE", &input_, "The text; standard input by default"},
         {"-o,--output", &output_, "Where to write; standard output by default", "FILE"},
         {"--hex", &hex_, "Write a 16-digit word a line"},
         gpu_.flag("that the code is for"),
      };
   }

   ExitStatus run() override
   {
      const isa::Generation generation = isa::gpu_info(gpu_.gpu()).generation;
      if (!hex_ && output_.empty() && isatty(STDOUT_FILENO))
         throw UsageError("a binary is of no use on a terminal: give -o FILE or --hex");
      const std::string text = tabs_as_spaces(read_text_input(input_));
      const auto programs = assemble_listing(text, input_name(input_), generation);
      const std::string bytes = hex_ ? to_hex(programs) : write_binary(programs);
      if (output_.empty())
         print(bytes);
      else
         write_file(output_, bytes);
      return ExitStatus::Success;
   }

private:
   std::string input_ = "-";
   std::string output_;
   bool hex_ = false;
   GpuFlag gpu_;
};

} // namespace

std::unique_ptr<Command> make_asm_command()
{
   return std::make_unique<Asm>();
}

} // namespace halfpipe::tools

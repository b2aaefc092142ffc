// `halfpipe disasm`: machine code to assembly text.

#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/gpu.h"
#include "tools/commands.h"
#include "tools/common/binary.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "util/error.h"
#include "util/parse_whole.h"
#include "util/text.h"

#include <algorithm>

namespace halfpipe::tools {
namespace {

std::optional<uint64_t> parse_word(std::string_view text)
{
   if (text.starts_with("0x"))
      text.remove_prefix(2);
   return text.size() == 16 ? parse_whole<uint64_t>(text, 16) : std::nullopt;
}

/// Each word stands alone, so a branch shows its offset.
ExitStatus disassemble_hex(std::string_view text, const std::string& file,
                           isa::Generation generation)
{
   ExitStatus status = ExitStatus::Success;
   std::string out;
   uint32_t number = 0;
   for (const std::string_view line : split_lines(text)) {
      ++number;
      if (trimmed(line).empty())
         continue;
      const std::optional<uint64_t> word = parse_word(trimmed(line));
      if (!word)
         throw Error("expected a word of 16 hexadecimal digits", file, number);
      if (const std::optional<std::string> instruction = isa::disassemble_word(*word, generation)) {
         out += *instruction + '\n';
      } else {
         out += isa::disassemble({&*word, 1}, generation);
         print_diagnostic({file, number, fmt::format("{:016x} is not an instruction", *word)});
         status = ExitStatus::Failure;
      }
   }
   print(out);
   return status;
}

ExitStatus disassemble_binary(std::string_view bytes, const std::string& file,
                              isa::Generation generation)
{
   size_t invalid = 0;
   for (const StoredProgram& program : read_binary(bytes, file)) {
      if (!program.stage.empty())
         print(fmt::format("; shader {} {}\n", file, program.stage));
      print(isa::disassemble(program.code, generation));
      invalid += std::ranges::count_if(
         program.code, [&](uint64_t word) { return !isa::decode(word, generation); });
   }
   if (invalid)
      throw Error(fmt::format("words that are not instructions, shown as 'raw': {}", invalid),
                  file);
   return ExitStatus::Success;
}

class Disasm final : public Command {
public:
   std::vector<Flag> flags() override
   {
      return {
         {"FILE", &input_, "A binary from 'compile -o' or 'asm'; standard input by default"},
         {"--hex", &hex_, "Read a 16-digit word a line"},
         gpu_.flag("that the code is for"),
      };
   }

   ExitStatus run() override
   {
      const isa::Generation generation = isa::gpu_info(gpu_.gpu()).generation;
      return hex_ ? disassemble_hex(read_text_input(input_), input_name(input_), generation)
                  : disassemble_binary(read_input(input_), input_name(input_), generation);
   }

private:
   std::string input_ = "-";
   bool hex_ = false;
   GpuFlag gpu_;
};

} // namespace

std::unique_ptr<Command> make_disasm_command()
{
   return std::make_unique<Disasm>();
}

} // namespace halfpipe::tools

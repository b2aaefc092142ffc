// A job as text that computerator's parser takes, and assembles to the job's own words.

#include "adreno/isa/decode.h"
#include "adreno/isa/disassemble.h"
#include "adreno/isa/opcode_info.h"
#include "adreno/isa/printer.h"
#include "execution/computerator/job.h"
#include "util/bits.h"
#include "util/format.h"
#include "util/text.h"

namespace halfpipe::computerator {
namespace {

using isa::Operand;

/// Computerator passes the size on unrounded, to a field that counts these.
constexpr uint32_t private_granule = 512;
constexpr size_t words_per_line = 8;

std::string text_of(const Operand& operand)
{
   std::string text;
   isa::print_operand(text, operand);
   return text;
}

std::string list_of(std::span<const uint32_t> words)
{
   std::string text;
   for (size_t i = 0; i < words.size(); ++i) {
      if (i)
         text += i % words_per_line ? ", " : ",\n   ";
      text += words[i] ? fmt::format("{:#010x}", words[i]) : "0";
   }
   return text;
}

std::string launch_directives(const Program& program)
{
   const auto [x, y, z] = program.workgroup_size;
   std::string text = fmt::format("@localsize {}, {}, {}\n", x, y, z);
   for (const Preload& preload : program.preloads) {
      text +=
         fmt::format("@{}({})\n", preload.kind == Preload::Kind::LocalId ? "invocationid" : "wgid",
                     text_of(Operand::reg(preload.reg.number)));
   }
   if (program.branch_stack)
      text += fmt::format("@branchstack {}\n", program.branch_stack);
   if (program.private_bytes)
      text += fmt::format("@pvtmem {}\n", align_up(program.private_bytes, private_granule));
   if (program.shared_bytes)
      text += fmt::format("@localmem {}\n", program.shared_bytes);
   if (program.early_preamble)
      text += "@earlypreamble\n";
   return text;
}

/// Computerator clears only a buffer that has a value.
std::string buffer_directive(const Buffer& buffer)
{
   return fmt::format("@{} {} ; {}\n   {}\n", buffer.kind == BufferKind::Storage ? "buf" : "ubo",
                      buffer.words, buffer.comment,
                      buffer.contents.empty() ? "0" : list_of(buffer.contents));
}

std::string constant_directives(const Job& job)
{
   std::string text;
   if (job.group_counts)
      text += fmt::format("@numwg(c{}.x)\n", *job.group_counts);
   for (const auto& [vec4, constant] : job.constants) {
      if (vec4 != job.group_counts) {
         text += fmt::format("@const(c{}.x) {}{}{}\n", vec4, list_of(constant.words),
                             constant.comment.empty() ? "" : " ; ", constant.comment);
      }
   }
   return text;
}

/// Whether computerator's parser would refuse our text, or make another word of it.
bool must_be_raw(const isa::Instruction& in, std::string_view text)
{
   // Its floats are digits and a point.
   const bool is_float = in.src_type == isa::Type::F16 || in.src_type == isa::Type::F32;
   if (isa::category(in.opcode) == isa::cat::move && is_float &&
       in.src[0].kind == Operand::Kind::Immediate) {
      const std::string_view number = text.substr(text.rfind('('));
      return number.find_first_not_of("(-.0123456789)") != std::string_view::npos ||
             number.find('.') == std::string_view::npos;
   }
   return false;
}

std::string code_lines(std::span<const uint64_t> code, isa::Generation generation)
{
   const std::string listing = isa::disassemble(code, generation);
   std::string text;
   size_t index = 0;
   for (const std::string_view line : split_lines(listing)) {
      if (!line.ends_with(':')) {
         const uint64_t word = code[index++];
         const std::optional<isa::Instruction> in = isa::decode(word, generation);
         if (in && must_be_raw(*in, line))
            text += fmt::format("raw {:#018x} ; ", word);
      }
      text.append(line).push_back('\n');
   }
   return text;
}

/// Computerator sizes both files by the operands that the text names. That misses the rest of a
/// vector, whatever a0.x reaches, and what a preamble writes.
std::string size_declaration(const Program& program)
{
   const auto last_of = [](uint32_t vec4s) { return static_cast<int32_t>(4 * vec4s - 1); };
   const Operand last_register =
      Operand::reg(program.footprint ? last_of(program.footprint) : isa::reg::first_shared);
   const Operand last_constant = program.const_length
                                    ? Operand::constant(last_of(program.const_length))
                                    : Operand::immediate(0);
   return fmt::format("mov.u32u32 {}, {} ; Never runs. It declares the registers and constants.\n",
                      text_of(last_register), text_of(last_constant));
}

} // namespace

std::string write_job(const Job& job, std::string_view name)
{
   const isa::GpuInfo& gpu = isa::gpu_info(job.gpu);
   std::string text = fmt::format("; {}, for the {}\n", name.substr(0, name.find_first_of("\r\n")),
                                  gpu.product_name);
   text += launch_directives(job.program);
   for (const Buffer& buffer : job.buffers)
      text += buffer_directive(buffer);
   return text + constant_directives(job) + code_lines(job.program.code, gpu.generation) +
          size_declaration(job.program);
}

} // namespace halfpipe::computerator

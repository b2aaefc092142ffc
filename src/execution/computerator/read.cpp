// Reads a file as computerator does: directives first, and then code. What a file cannot state is
// derived as computerator derives it, so that the simulator faults where the GPU would be told too
// little.

#include "adreno/isa/assemble.h"
#include "adreno/isa/decode.h"
#include "adreno/isa/scanner.h"
#include "execution/computerator/job.h"
#include "util/bits.h"
#include "util/error.h"
#include "util/text.h"

#include <algorithm>

namespace halfpipe::computerator {
namespace {

using isa::Operand;
using isa::Scanner;

constexpr uint32_t max_buffer_words = 1 << 24;

struct Directive {
   std::string text; ///< Without the @ and the comments, on one line.
   unsigned line = 0;
};

struct Parts {
   std::vector<Directive> directives;
   std::string code; ///< With every line where it was.
};

/// A list of values may run over several lines. No instruction starts as a value does.
Parts split(std::string_view text, const std::string& file)
{
   Parts parts;
   bool in_code = false;
   unsigned number = 0;
   for (std::string_view line : split_lines(text)) {
      ++number;
      line = trimmed(line.substr(0, line.find(';')));
      if (line.starts_with('@')) {
         if (in_code)
            throw Error("a directive must come before the code", file, number);
         parts.directives.push_back({std::string(line.substr(1)), number});
      } else if (!in_code && !parts.directives.empty() && line.find_first_of("-,0123456789") == 0) {
         parts.directives.back().text.append(" ").append(line);
      } else {
         in_code |= !line.empty();
         parts.code += line;
      }
      parts.code += '\n';
   }
   return parts;
}

/// An integer, or the bits of a float.
uint32_t read_value(Scanner& scanner)
{
   Scanner as_float = scanner;
   const std::optional<int64_t> integer = scanner.integer();
   if (integer && scanner.rest().starts_with('.') && !as_float.accept("-")) {
      if (const std::optional<float> real = as_float.real<float>()) {
         scanner = as_float;
         return std::bit_cast<uint32_t>(*real);
      }
   }
   if (!integer || *integer < INT32_MIN || *integer > UINT32_MAX)
      fail("expected a 32-bit value");
   return static_cast<uint32_t>(*integer);
}

std::vector<uint32_t> read_values(Scanner& scanner)
{
   std::vector<uint32_t> values;
   while (!scanner.rest().empty() && (values.empty() || scanner.accept(",")))
      values.push_back(read_value(scanner));
   return values;
}

template <size_t Count>
std::array<uint32_t, Count> read_array(Scanner& scanner)
{
   const std::vector<uint32_t> values = read_values(scanner);
   if (values.size() != Count)
      fail("expected {} values, not {}", Count, values.size());
   std::array<uint32_t, Count> result{};
   std::ranges::copy(values, result.begin());
   return result;
}

/// "(r1.y)" is 5, if `file` is "r".
uint32_t read_operand(Scanner& scanner, std::string_view file, uint32_t vec4s)
{
   const std::optional<uint64_t> index =
      scanner.accept("(") && scanner.accept(file) ? scanner.unsigned_integer() : std::nullopt;
   if (index && *index < vec4s && scanner.accept(".")) {
      const std::string_view letter = scanner.identifier();
      const size_t component = std::string_view("xyzw").find(letter);
      if (letter.size() == 1 && component < 4 && scanner.accept(")"))
         return 4 * *index + component;
   }
   fail("expected one of ({0}0.x) to ({0}{1}.w)", file, vec4s - 1);
}

uint32_t read_vec4(Scanner& scanner, Gpu gpu)
{
   const uint32_t word = read_operand(scanner, "c", isa::gpu_info(gpu).max_graphics_constants);
   if (word % 4)
      fail("a constant must start at x");
   return word / 4;
}

Preload read_preload(Scanner& scanner, Preload::Kind kind)
{
   return {kind, {static_cast<uint8_t>(read_operand(scanner, "r", isa::reg::end_of_shared / 4))}};
}

void add_buffer(Scanner& scanner, BufferKind kind, Job& job)
{
   if (job.buffers.size() == max_buffers)
      fail("computerator has only {} buffers", max_buffers);
   Buffer buffer = {.kind = kind, .words = read_value(scanner)};
   if (buffer.words == 0 || buffer.words > max_buffer_words)
      fail("a buffer must have 1 to {} words", max_buffer_words);
   if (scanner.accept("("))
      unsupported("the address of a buffer is not simulated");
   buffer.contents = read_values(scanner);
   if (buffer.contents.size() > buffer.words)
      fail("{} values do not fit a buffer of {} words", buffer.contents.size(), buffer.words);
   job.buffers.push_back(std::move(buffer));
}

void read_directive(std::string_view directive, Job& job)
{
   Program& program = job.program;
   Scanner scanner(directive);
   const std::string_view name = scanner.identifier();
   if (name == "localsize") {
      program.workgroup_size = read_array<3>(scanner);
   } else if (name == "buf" || name == "ubo") {
      add_buffer(scanner, name == "buf" ? BufferKind::Storage : BufferKind::Uniform, job);
   } else if (name == "const") {
      Constant& constant = job.constants[read_vec4(scanner, job.gpu)];
      constant.words = read_array<4>(scanner);
   } else if (name == "numwg") {
      job.group_counts = read_vec4(scanner, job.gpu);
      job.constants[*job.group_counts] = {};
   } else if (name == "invocationid") {
      program.preloads.push_back(read_preload(scanner, Preload::Kind::LocalId));
   } else if (name == "wgid") {
      program.preloads.push_back(read_preload(scanner, Preload::Kind::WorkgroupId));
   } else if (name == "branchstack") {
      program.branch_stack = read_value(scanner);
   } else if (name == "pvtmem") {
      program.private_bytes = read_value(scanner);
   } else if (name == "localmem") {
      program.shared_bytes = read_value(scanner);
   } else if (name == "earlypreamble") {
      program.early_preamble = true;
   } else {
      unsupported("the directive @{} is not simulated", name);
   }
   if (!scanner.rest().empty())
      fail("unexpected '{}'", scanner.rest());
}

void count_operand(const Operand& operand, Program& program)
{
   const auto number = static_cast<uint32_t>(operand.value);
   if (operand.kind == Operand::Kind::Const)
      program.const_length = std::max(program.const_length, number / 4 + 1);
   if (operand.kind == Operand::Kind::Register && operand.value < isa::reg::first_shared)
      program.footprint = std::max(program.footprint, number / (operand.half ? 8 : 4) + 1);
}

/// The footprint and the const length reach as far as the operands that are named.
void measure(Program& program, const isa::GpuInfo& gpu)
{
   for (const Preload& preload : program.preloads)
      count_operand(Operand::reg(preload.reg.number + 2), program);
   std::vector<Operand> aliases; // Names that stand for no register until the next sample.
   for (const uint64_t word : program.code) {
      const isa::Instruction in = isa::decode(word, gpu.generation).value_or(isa::Instruction{});
      for (const Operand& source : in.src) {
         if (!std::ranges::count(aliases, source))
            count_operand(source, program);
      }
      if (in.opcode == isa::Opcode::alias_tex) {
         aliases.push_back(in.dst);
         continue;
      }
      aliases.clear();
      if (in.dst.kind != Operand::Kind::Const)
         count_operand(in.dst, program);
   }
   program.const_length = align_up(program.const_length, gpu.constant_granularity);
}

void drop_words_after_end(std::vector<uint64_t>& code, isa::Generation generation)
{
   const auto last = std::find_if(code.rbegin(), code.rend(), [&](uint64_t word) {
      return isa::decode(word, generation).value_or(isa::Instruction{}).opcode == isa::Opcode::end;
   });
   code.erase(last.base(), code.end());
}

} // namespace

Job read_job(std::string_view text, const std::string& file, Gpu gpu)
{
   Job job = {.gpu = gpu};
   Program& program = job.program;
   program.stage = Stage::Compute;
   program.workgroup_size = {1, 1, 1};

   const Parts parts = split(text, file);
   for (const Directive& directive : parts.directives) {
      try {
         read_directive(directive.text, job);
      } catch (Error& error) {
         error.file = file;
         error.line = directive.line;
         throw;
      }
   }

   const isa::GpuInfo& info = isa::gpu_info(gpu);
   program.code = isa::assemble(parts.code, file, info.generation);
   measure(program, info);
   drop_words_after_end(program.code, info.generation);
   if (program.code.empty())
      throw Error("the code has no 'end'", file);
   program.wave_size = wave_size_of(job);
   return job;
}

} // namespace halfpipe::computerator

// The aliases of the 7xx (docs/adreno/a7xx.md section 6).
//
// A sample takes its operands from consecutive registers. alias.tex spares the moves that would
// gather them: it makes a register name stand for another register, a constant or an immediate. A
// run of aliases is a group, and the instruction of category 5 after it is its user.
//
//    alias.tex.b32.1 r40.x, r3.y             one more follows
//    alias.tex.b32.0 r40.y, c4.x
//    sam (f32)(x)r0.x, r40.x, s#0, t#0       samples at (r3.y, c4.x); r40 need not exist
//
// An alias writes nothing, and the user reads the values at its own time. So the simulator does
// nothing at an alias. Just before the user runs, it copies the operands to spare rows of the
// register file, and the user is changed to read those.
//
// alias.rt gives a component of a colour output one value for the whole draw.

#include "execution/simulator/wave.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::sim {
namespace {

using enum Opcode;
using Kind = Operand::Kind;

/// The hardware fetches this many instructions at once.
constexpr size_t instruction_line = 16;

bool can_use_aliases(const Instruction& in, const GpuFeatures& gpu)
{
   const Opcode op = in.opcode;
   return isa::category(op) == 5 && op != brcst_active && !is_quad_shuffle(op) &&
          !is_descriptor_prefetch(in, gpu) && !(op == isam && in.offset);
}

void check_value(const Operand& value)
{
   require(value.kind != Kind::Register || is_ordinary_register(value),
           "the value of an alias cannot be a shared or special register");
   require(value.kind != Kind::Const || !value.half,
           "the value of an alias cannot be a half constant");
}

/// Checks the group whose first alias is at `first`.
void check_group(const Executable& executable, size_t first, const std::vector<bool>& is_target)
{
   const std::span<const Step> steps = executable.steps;
   const size_t user = first + steps[first].in.count + 1;
   for (size_t i = first + 1; i <= user; ++i) {
      const bool is_alias = i < steps.size() && steps[i].in.opcode == alias_tex;
      require(i < steps.size() && is_alias == (i < user),
              "the group does not have as many aliases as its first one says");
      require(!is_alias || steps[i].in.count == 0, "only the first alias of a group has a count");
      require(!is_target[i] && !steps[i].in.jp, "a branch lands inside the group");
   }
   require(can_use_aliases(steps[user].in, executable.gpu),
           "the group is not followed by an instruction that can use it");
   require(first / instruction_line == user / instruction_line,
           "the group and its user must lie in one line of 16 instructions (erratum 1 of the 7xx)");
   require(first == 0 || steps[first - 1].in.opcode != alias_rt,
           "alias.tex hangs straight after alias.rt (erratum 2 of the 7xx)");

   const std::vector<Alias> aliases = aliases_before(steps, user);
   for (const Alias& alias : aliases) {
      require(is_ordinary_register(alias.name), "the name of an alias must be r0.x to r47.w");
      require(find_alias(aliases, alias.name, 0) == &alias, "the group gives one name twice");
   }
}

void check_color_alias(const Executable& executable, const Step& step)
{
   const Instruction& in = step.in;
   require(step.in_preamble, "is allowed only in a preamble");
   require(in.count == 0, "alias.rt forms no group");
   require(in.src[0].kind != Kind::Register, "alias.rt takes only a constant or an immediate");
   require(executable.program.aliased_colors >> in.offset & 1,
           "the component is not declared as aliased");
   for (const Output& output : executable.program.outputs) {
      if (output.kind == Output::Kind::Color && output.index == in.offset / 4)
         require(output.reg.half == isa::is_half(in.type),
                 "the alias lacks the width of its output");
   }
}

/// Every fiber's value, since a derivative reads those of inactive neighbours too.
Values values_of(const Wave& wave, const Operand& operand)
{
   Values values{};
   switch (operand.kind) {
   case Kind::Register:
      for (unsigned fiber = 0; fiber < wave.registers.lanes(); ++fiber)
         values.lanes[fiber] = wave.registers.read(cell_of(operand), fiber);
      values.undefined = wave.registers.undefined(cell_of(operand));
      break;
   case Kind::Const: {
      const ConstantFile::Entry& entry = wave.constant(operand.value);
      values.lanes.fill(entry.bits);
      values.undefined = {entry.low_undefined ? ~Mask{0} : 0, entry.high_undefined ? ~Mask{0} : 0};
      break;
   }
   case Kind::Immediate: values.lanes.fill(operand.value); break;
   default: values.undefined = Undefined::in(~Mask{0}); break;
   }
   return values;
}

} // namespace

void check_aliases(const Executable& executable)
{
   if (!executable.gpu.is_7xx())
      return;
   const std::span<const Step> steps = executable.steps;
   const std::vector<bool> is_target = branch_targets(steps);
   executable.for_each_step([&](size_t index) {
      const Instruction& in = steps[index].in;
      if (!is_one_of(in.opcode, alias_tex, alias_rt))
         return;
      check_gpu_has(in, executable.gpu);
      check_value(in.src[0]);
      if (in.opcode == alias_rt)
         check_color_alias(executable, steps[index]);
      else if (index == 0 || steps[index - 1].in.opcode != alias_tex)
         check_group(executable, index, is_target);
   });
}

std::vector<Alias> aliases_before(std::span<const Step> steps, size_t user)
{
   std::vector<Alias> aliases;
   if (isa::category(steps[user].in.opcode) != 5)
      return aliases;
   for (size_t i = user; i > 0 && steps[i - 1].in.opcode == alias_tex; --i)
      aliases.push_back({steps[i - 1].in.dst, steps[i - 1].in.src[0]});
   return aliases;
}

void redirect_sources(Step& step, std::span<const Alias> aliases, unsigned footprint)
{
   const Instruction original = step.in;
   unsigned next_row = row::first_aliased;
   for (unsigned index = 0; index < 3; ++index) {
      const Operand& source = original.src[index];
      const unsigned size = texture_source_size(original, index);
      for (unsigned i = 0; i < size; ++i) {
         const int number = source.value + static_cast<int>(i);
         Operand value; // Only padding can be neither a name nor a register that exists.
         if (const Alias* alias = find_alias(aliases, source, i))
            value = alias->value;
         else if (in_footprint(number, source.half, footprint))
            value = Operand::reg(number, source.half);
         step.aliased.push_back({Cell::of(next_row, source.half) + i, value});
      }
      if (size)
         step.in.src[index].value = static_cast<int32_t>(next_row);
      next_row += size;
   }
   assert(next_row <= row::a0);
}

void gather_aliased_sources(Wave& wave, const Step& step)
{
   for (const auto& [cell, value] : step.aliased)
      wave.registers.write_all(cell, values_of(wave, value));
}

void execute_color_alias(Wave& wave, const Step& step)
{
   const Values values = values_of(wave, step.in.src[0]);
   wave.resources.aliased_colors[step.in.offset] = {values.lanes[0], values.undefined.any() != 0};
}

} // namespace halfpipe::sim

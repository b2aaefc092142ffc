#include "analysis/precision/wording.h"

#include "util/format.h"

#include <cmath>

namespace halfpipe::precision {

using nir::Op;
using Kind = Finding::Kind;
using Role = Site::Role;

namespace {

const char* infix_of(Op op)
{
   switch (op) {
   case Op::fadd:
   case Op::iadd: return "+";
   case Op::isub: return "-";
   case Op::fmul:
   case Op::imul: return "*";
   case Op::fdiv:
   case Op::idiv:
   case Op::udiv: return "/";
   case Op::imod:
   case Op::irem:
   case Op::umod: return "%";
   case Op::ishl: return "<<";
   case Op::ishr:
   case Op::ushr: return ">>";
   case Op::flt: return "<";
   case Op::fge: return ">=";
   case Op::feq: return "==";
   case Op::fneu: return "!=";
   default: return nullptr;
   }
}

/// As GLSL calls it, where that has it.
std::string function_of(const nir::Instr& alu)
{
   if (alu.is(nir::Trait::Conversion)) {
      constexpr const char* types[] = {"uint", "int", "float", "bool"};
      return types[unsigned(alu.info().result.base)];
   }
   switch (alu.op) {
   case Op::fneg:
   case Op::ineg: return "-";
   case Op::frcp: return "1 / ";
   case Op::frsq: return "inversesqrt";
   case Op::fsat: return "saturate";
   case Op::ldexp: return "ldexp";
   default: return alu.info().name + 1;
   }
}

std::string quoted(const std::string& variable, const char* otherwise)
{
   return variable.empty() ? otherwise : fmt::format("'{}'", variable);
}

std::string operation_of(const Specimen& specimen, const Site& site, const Sample& sample)
{
   const auto& operands = sample.operands;
   switch (site.role) {
   case Role::Store:
      // glslang passes each argument through a variable of this name.
      if (site.variable == "param" || site.variable.starts_with("param."))
         return "an argument";
      return site.variable.empty() ? "the result"
                                   : fmt::format("the value stored in '{}'", site.variable);
   case Role::Load: return "the value of " + quoted(site.variable, "an input");
   case Role::Texel: return "the texel of " + quoted(site.variable, "a texture");
   case Role::Conversion: return "the value converted to 16 bits";
   default: break;
   }
   const nir::Instr& alu = specimen.instr(site);
   if (alu.op == Op::fadd && operands[1] < 0)
      return fmt::format("{} - {}", spell(operands[0]), spell(-operands[1]));
   if (const char* infix = infix_of(alu.op))
      return fmt::format("{} {} {}", spell(operands[0]), infix, spell(operands[1]));
   std::string list;
   for (const double operand : operands)
      list += (list.empty() ? "" : ", ") + spell(operand);
   return fmt::format("{}({})", function_of(alu), list);
}

/// The distance between the halves around a number.
double spacing(double number)
{
   return std::ldexp(1.0, std::max(std::ilogb(number), -14) - 10);
}

std::string resolution_message(const nir::Instr& instr, const Site& site, const Sample& sample,
                               const std::string& subject)
{
   double largest = std::fabs(sample.victim.value_or(sample.wide));
   if (site.role == Role::Operation && instr.op == Op::fadd) {
      const auto [small, large] =
         std::minmax(sample.operands[0], sample.operands[1],
                     [](double a, double b) { return std::fabs(a) < std::fabs(b); });
      if (sample.narrow == large) {
         return fmt::format("adding {} to {} changes nothing: 16-bit numbers there are {} apart",
                            spell(small), spell(large), spell(spacing(large)));
      }
      if (8 * std::fabs(sample.wide) < std::fabs(large)) {
         return fmt::format("{} cancels, and leaves only the rounding of numbers that are {} apart",
                            subject, spell(spacing(large)));
      }
   }
   return fmt::format("{} needs more digits: near {}, 16-bit numbers are {} apart", subject,
                      spell(static_cast<float>(largest)), spell(spacing(largest)));
}

const char* spell(Outcome::End end)
{
   switch (end) {
   case Outcome::End::Discarded: return "is discarded";
   case Outcome::End::Endless: return "loops without end";
   case Outcome::End::Faulted: return "indexes out of range";
   case Outcome::End::Normal: break;
   }
   return "runs to its end";
}

/// The results that belong with one: the channels of its colour, or both coordinates.
std::string spell_group(std::span<const Result> results, const Result& one)
{
   const bool is_colour = one.kind == Result::Kind::Colour;
   const auto belongs = [&](const Result& other) {
      if (other.site != one.site || other.kind != one.kind)
         return false;
      if (one.site != Result::no_site)
         return other.place == one.place;
      return one.kind == Result::Kind::Pixels ? other.place / 2 == one.place / 2
                                              : other.place / 4 == one.place / 4;
   };
   std::string list;
   unsigned count = 0;
   for (const Result& result : results) {
      if (belongs(result)) {
         list += count++ ? ", " : "";
         list += is_colour ? fmt::format("{:.3f}", result.value) : precision::spell(result.value);
      }
   }
   return count > 1 ? "(" + list + ")" : list;
}

std::string name_of(const Specimen& specimen, const Result& result)
{
   if (result.site != Result::no_site)
      return "the value written to " + quoted(specimen.sites[result.site].variable, "memory");
   if (result.kind == Result::Kind::Pixels)
      return result.place < 2 ? "the position" : "the point size";
   if (result.kind == Result::Kind::Depth)
      return "the depth";
   return result.place < 4 ? "the colour" : fmt::format("colour {}", result.place / 4);
}

void set_example(const Specimen& specimen, const Site& site, const Sample& sample, Finding& finding)
{
   finding.example.operation = operation_of(specimen, site, sample);
   finding.example.operands.assign(sample.operands.begin(), sample.operands.end());
   finding.example.wide = sample.wide;
   finding.example.narrow = sample.narrow;
}

} // namespace

const char* name_of(Finding::Kind kind)
{
   constexpr const char* names[] = {"overflow", "underflow", "nan", "resolution", "integer-wrap"};
   return names[unsigned(kind)];
}

std::string spell(double number)
{
   if (!std::isfinite(number))
      return std::isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf";
   const bool is_whole = number == std::trunc(number) && std::fabs(number) < 1e10;
   return is_whole ? fmt::format("{:.0f}", number) : fmt::format("{:.7g}", number);
}

void describe_loss(const Specimen& specimen, const Site& site, const Sample& sample,
                   Finding& finding)
{
   set_example(specimen, site, sample, finding);
   const nir::Instr& instr = specimen.instr(site);
   const std::string& operation = finding.example.operation;
   const std::string subject = sample.victim ? "an operand of " + operation : operation;
   const std::string value = spell(sample.victim.value_or(sample.wide));
   const nir::BaseType type = sample.victim ? instr.info().sources[0].base : site.type;

   if (type != nir::BaseType::Float) {
      finding.kind = Kind::IntegerWrap;
      finding.message = fmt::format("{} is {}, and 16 bits hold only {}", subject, value,
                                    type == nir::BaseType::Int ? "-32768 to 32767" : "0 to 65535");
   } else if (sample.loss == Loss::Overflowed) {
      finding.kind = Kind::Overflow;
      finding.message =
         fmt::format("{} is {}, and 16 bits reach only {}", subject, value, largest_half);
   } else if (sample.loss == Loss::Underflowed) {
      finding.kind = Kind::Underflow;
      finding.message = fmt::format("{} is {}, and 16 bits are only sure to keep {:.2g} or more",
                                    subject, value, smallest_normal_half);
   } else {
      finding.kind = Kind::Resolution;
      finding.message = resolution_message(instr, site, sample, subject);
   }
}

void describe_nan(const Specimen& specimen, const Site& site, const Sample& wide,
                  const Sample& narrow, Finding& finding)
{
   const Location origin = std::exchange(finding.location, specimen.location(site));
   set_example(specimen, site, narrow, finding);
   finding.kind = Kind::NaN;
   finding.stage = site.stage;
   finding.example.wide = wide.narrow;
   finding.message =
      fmt::format("{} has no value; without the rounding{} it is {}", finding.example.operation,
                  origin == finding.location ? "" : fmt::format(" on line {}", origin.line),
                  operation_of(specimen, site, wide));
}

void describe_invocation(const Recording& recording, const Invocation& invocation, Finding& finding)
{
   const RecordedLaunch& launch = recording.launches[invocation.task.launch];
   std::string& text = finding.example.invocation;
   if (invocation.task.kind == Task::Kind::Vertex) {
      finding.counted = "vertices";
      text = fmt::format("vertex {}", launch.vertices[invocation.task.index].vertex_index);
   } else if (invocation.task.kind == Task::Kind::Quad) {
      const auto [x, y] = pixel_of(recording, invocation);
      text = fmt::format("pixel ({}, {})", x, y);
   } else {
      const device::Uvec3& group = launch.workgroups[invocation.task.index];
      const auto [x, y, z] = recording.specimen.unit.shaders[0].info.workgroup_size;
      const uint32_t local = invocation.fiber;
      finding.counted = "invocations";
      text = fmt::format("invocation ({}, {}, {})", group[0] * x + local % x,
                         group[1] * y + local / x % y, group[2] * z + local / x / y);
   }
   if (recording.launches.size() > 1) {
      text += fmt::format(" of {} {}", launch.workgroups.empty() ? "draw" : "dispatch",
                          invocation.task.launch + 1);
   }
}

void describe_output(const Specimen& specimen, const Yardstick& yardstick, const Outcome& wide,
                     const Outcome& narrow, size_t entry, Finding& finding)
{
   Finding::Example& example = finding.example;
   if (const Yardstick::Difference worst = yardstick.measure(wide, narrow, entry); worst.wide) {
      example.output = name_of(specimen, *worst.wide);
      example.wide_output = spell_group(wide.results_of(entry), *worst.wide);
      example.narrow_output = spell_group(narrow.results_of(entry), *worst.narrow);
      return;
   }
   example.output = "the invocation";
   example.wide_output = spell(wide.entries[entry].end);
   example.narrow_output = wide.entries[entry].end == narrow.entries[entry].end
                              ? "writes to other places"
                              : spell(narrow.entries[entry].end);
}

void describe_error(const Yardstick& yardstick, const Yardstick::Difference& difference,
                    Finding& finding)
{
   if (!difference.wide)
      return;
   const double error = std::fabs(difference.wide->value - difference.narrow->value);
   const auto set = [&](double amount, const char* unit) {
      finding.error = std::isnan(amount) ? INFINITY : amount;
      finding.error_unit = unit;
   };
   switch (difference.wide->kind) {
   case Result::Kind::Colour: return set(255 * error, "8-bit colour steps");
   case Result::Kind::Pixels: return set(error, "pixels");
   case Result::Kind::Depth: return set(100 * error, "percent of the depth range");
   case Result::Kind::Number:
      return set(100 * error / yardstick.scale_of(*difference.wide), "percent");
   case Result::Kind::Integer: return set(error, "units");
   }
}

} // namespace halfpipe::precision

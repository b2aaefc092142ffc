#include "analysis/precision/narrower.h"

#include "compiler/nir/evaluate.h"
#include "execution/device/fault.h"

#include <cassert>
#include <cmath>

namespace halfpipe::precision {

using namespace nir;
using device::for_each_invocation;
using interp::Execution;
using Role = Site::Role;

namespace {

constexpr size_t max_evaluations = 1 << 14;

double number(uint64_t bits, BaseType type, unsigned size = 32)
{
   if (type == BaseType::Float)
      return float_value(bits, size);
   return type == BaseType::Int ? static_cast<double>(sign_extend(bits, size))
                                : static_cast<double>(bits);
}

Loss loss_of(uint64_t before, uint64_t after, BaseType type)
{
   if (type != BaseType::Float)
      return before == after ? Loss::None : Loss::Overflowed;
   const double magnitude = std::fabs(number(before, type));
   if (before == after || !std::isfinite(magnitude))
      return Loss::None;
   constexpr double rounds_to_infinity = 65520;
   return magnitude >= rounds_to_infinity    ? Loss::Overflowed
          : magnitude < smallest_normal_half ? Loss::Underflowed
                                             : Loss::Rounded;
}

uint64_t mix(uint64_t hash, uint64_t word)
{
   hash = (hash ^ word) * 0x9e3779b97f4a7c15;
   return hash ^ hash >> 29;
}

} // namespace

Narrower::Narrower(const InstrumentedPipeline& instrumented, const Model& model)
   : widths(instrumented.sites.size(), Width::Narrow), instrumented_(instrumented), model_(model)
{
   for (uint32_t i = 0; i < instrumented.sites.size(); ++i)
      numbers_[instrumented.sites[i].stage].at_or_grow(instrumented.sites[i].value) = i + 1;
}

bool Narrower::watches(const Shader& shader, Value value)
{
   return numbers_[shader.info.stage].at_or_grow(value);
}

void Narrower::after(const Execution& execution)
{
   assert(widths.size() == instrumented_.sites.size());
   if (++executions > execution_limit)
      fault(device::Fault::Cause::Endless, "a loop does not end");
   const uint32_t index = numbers_[execution.shader().info.stage][execution.value()] - 1;
   const Site& site = instrumented_.sites[index];
   if (site.role == Role::Write) {
      if (writes)
         log_write(execution, index);
   } else if (trace || (site.narrows() && widths[index] != Width::Wide)) {
      if (site.role == Role::Operation || site.role == Role::WideOperation)
         narrow_operation(execution, index);
      else if (site.role == Role::Coordinates)
         trace_coordinates(execution, index);
      else
         narrow_results(execution, index);
   }
}

inline uint64_t Narrower::round(uint64_t bits, BaseType type, Rounding rounding, Width width) const
{
   if (width == Width::Wide || type == BaseType::Bool)
      return bits;
   if (type != BaseType::Float)
      return type == BaseType::Int ? static_cast<uint32_t>(sign_extend(bits, 16)) : bits & 0xffff;
   if (width == Width::NarrowWithoutUnderflow && std::fabs(number(bits, type)) < 1)
      return Model::round_significand(bits, rounding);
   return model_.round(bits, rounding);
}

bool Narrower::is_traced(const Execution& execution, uint32_t index, unsigned invocation) const
{
   return traced[execution.base_invocation() + invocation] &&
          trace->evaluations[index].size() < max_evaluations;
}

void Narrower::narrow_operation(const Execution& execution, uint32_t index)
{
   const Site& site = instrumented_.sites[index];
   const Shader& shader = execution.shader();
   const Instr& alu = shader[site.value];
   const Width width = site.narrows() ? widths[index] : Width::Wide;
   const unsigned count = alu.num_sources;
   const bool any_sign = ignores_sign(alu);
   // A conversion reads its operand at whatever width that has. If the sign does not matter,
   // wrapping the result is the same as wrapping the operands first.
   const bool keeps_operands = any_sign || alu.is(Trait::Conversion);

   const uint64_t* rows[OpInfo::max_alu_sources] = {};
   BaseType types[OpInfo::max_alu_sources] = {};
   for (unsigned i = 0; i < count; ++i) {
      rows[i] = execution.row(alu.source(i));
      types[i] = any_sign ? site.type : alu.info().sources[i].base;
   }
   uint64_t* results = execution.result();

   for_each_invocation(execution.active(), [&](unsigned invocation) {
      uint64_t words[OpInfo::max_alu_sources] = {};
      bool changed = false;
      for (unsigned i = 0; i < count; ++i) {
         words[i] = round(rows[i][invocation], types[i], model_.conversions,
                          keeps_operands ? Width::Wide : width);
         changed |= words[i] != rows[i][invocation];
      }
      const uint64_t wide = results[invocation];
      const uint64_t unrounded = changed ? evaluate(alu.op, 32, words, FloatMode::ieee()) : wide;
      results[invocation] = round(unrounded, site.type, model_.arithmetic, width);
      if (!trace)
         return;

      for (unsigned i = 0; i < count; ++i)
         trace->checksums[index] += mix(i, rows[i][invocation]);
      if (!is_traced(execution, index, invocation))
         return;
      Evaluation evaluation = {.wide = number(wide, site.type),
                               .narrow = number(results[invocation], site.type),
                               .loss = loss_of(unrounded, results[invocation], site.type)};
      for (unsigned i = 0; i < count; ++i) {
         evaluation.operands.push_back(
            number(rows[i][invocation], types[i], shader[alu.source(i)].bit_size));
         const Loss loss = loss_of(rows[i][invocation], words[i], types[i]);
         if (loss > evaluation.loss || (loss == evaluation.loss && loss > Loss::Rounded)) {
            evaluation.loss = loss;
            evaluation.lossy_operand = evaluation.operands.back();
         }
      }
      trace->evaluations[index].push_back(std::move(evaluation));
   });
}

void Narrower::narrow_results(const Execution& execution, uint32_t index)
{
   const Site& site = instrumented_.sites[index];
   for (unsigned i = 0; i < execution.shader()[site.value].num_components; ++i) {
      uint64_t* results = execution.result(i);
      for_each_invocation(execution.active(), [&](unsigned invocation) {
         const uint64_t wide = results[invocation];
         results[invocation] = round(wide, site.type, model_.conversions, widths[index]);
         if (!trace)
            return;
         trace->checksums[index] += mix(i, wide);
         if (is_traced(execution, index, invocation)) {
            trace->evaluations[index].push_back(
               {.operands = {number(wide, site.type)},
                .wide = number(wide, site.type),
                .narrow = number(results[invocation], site.type),
                .loss = loss_of(wide, results[invocation], site.type)});
         }
      });
   }
}

/// Traces the sample's position, in texels, as the operands of an evaluation.
void Narrower::trace_coordinates(const Execution& execution, uint32_t index)
{
   const Values& operands = instrumented_.sites[index].operands;
   for_each_invocation(execution.active(), [&](unsigned invocation) {
      if (!is_traced(execution, index, invocation))
         return;
      Evaluation& evaluation = trace->evaluations[index].emplace_back();
      for (uint32_t i = 0; i < operands.size(); i += 2) {
         evaluation.operands.push_back(
            number(execution.row(operands[i])[invocation], BaseType::Float) *
            number(execution.row(operands[i + 1])[invocation], BaseType::Uint));
      }
   });
}

void Narrower::log_write(const Execution& execution, uint32_t index)
{
   const Site& site = instrumented_.sites[index];
   const Shader& shader = execution.shader();
   const Instr& write = shader[site.value];
   const bool is_image = write.has_index(Index::dim);
   const unsigned stride = is_image ? 1 : shader.types[shader[write.source(0)].type()].stride;
   for_each_invocation(execution.active() & ~execution.helpers(), [&](unsigned invocation) {
      uint64_t address = execution.row(site.address[0])[invocation];
      for (const Value coordinate : std::span(site.address).subspan(1))
         address = mix(address, execution.row(coordinate)[invocation]);
      for (const Value value : site.operands) {
         writes->push_back(
            {execution.base_invocation() + invocation, index, address,
             number(execution.row(value)[invocation], site.type, shader[value].bit_size)});
         address += stride;
      }
   });
}

} // namespace halfpipe::precision

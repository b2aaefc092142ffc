#include "analysis/precision/narrower.h"

#include "compiler/nir/evaluate.h"
#include "execution/device/fault.h"

#include <cmath>

namespace halfpipe::precision {

using namespace nir;
using device::for_each_invocation;
using interp::Execution;
using Role = Site::Role;

namespace {

constexpr size_t max_samples = 1 << 14;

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

Narrower::Narrower(const Specimen& specimen, const Model& model)
   : policy(specimen.sites.size(), Treatment::Narrow), specimen_(specimen), model_(model)
{
   for (uint32_t i = 0; i < specimen.sites.size(); ++i)
      numbers_[unsigned(specimen.sites[i].stage)].at_or_grow(specimen.sites[i].value) = i + 1;
}

bool Narrower::watches(const Shader& shader, Value value)
{
   return numbers_[unsigned(shader.info.stage)].at_or_grow(value);
}

void Narrower::after(const Execution& execution)
{
   if (++executions > budget)
      fault(device::Fault::Cause::Endless, "a loop does not end");
   const uint32_t index = numbers_[unsigned(execution.shader().info.stage)][execution.value()] - 1;
   const Site& site = specimen_.sites[index];
   if (site.role == Role::Write) {
      if (writes)
         log_write(execution, index);
   } else if (trace || (site.narrows() && policy[index] != Treatment::Wide)) {
      if (site.role == Role::Operation || site.role == Role::WideOperation)
         narrow_operation(execution, index);
      else if (site.role == Role::Coordinates)
         trace_coordinates(execution, index);
      else
         narrow_results(execution, index);
   }
}

inline uint64_t Narrower::round(uint64_t bits, BaseType type, Rounding rounding,
                                Treatment treatment) const
{
   if (treatment == Treatment::Wide || type == BaseType::Bool)
      return bits;
   if (type != BaseType::Float)
      return type == BaseType::Int ? static_cast<uint32_t>(sign_extend(bits, 16)) : bits & 0xffff;
   if (treatment == Treatment::NarrowWithoutUnderflow && std::fabs(number(bits, type)) < 1)
      return Model::round_significand(bits, rounding);
   return model_.round(bits, rounding);
}

bool Narrower::witnesses_at(const Execution& execution, uint32_t index, unsigned fiber) const
{
   return witnesses[execution.first_fiber() + fiber] && trace->samples[index].size() < max_samples;
}

void Narrower::narrow_operation(const Execution& execution, uint32_t index)
{
   const Site& site = specimen_.sites[index];
   const Shader& shader = execution.shader();
   const Instr& alu = shader[site.value];
   const Treatment treatment = site.narrows() ? policy[index] : Treatment::Wide;
   const unsigned count = alu.num_sources;
   const bool any_sign = ignores_sign(alu);
   // A conversion reads its operand at whatever width that has.
   const bool keeps_operands = any_sign || alu.is(Trait::Conversion);

   const uint64_t* rows[OpInfo::max_alu_sources] = {};
   BaseType types[OpInfo::max_alu_sources] = {};
   for (unsigned i = 0; i < count; ++i) {
      rows[i] = execution.row(alu.source(i));
      types[i] = any_sign ? site.type : alu.info().sources[i].base;
   }
   uint64_t* results = execution.result();

   for_each_invocation(execution.active(), [&](unsigned fiber) {
      uint64_t words[OpInfo::max_alu_sources] = {};
      bool changed = false;
      for (unsigned i = 0; i < count; ++i) {
         words[i] = round(rows[i][fiber], types[i], model_.conversions,
                          keeps_operands ? Treatment::Wide : treatment);
         changed |= words[i] != rows[i][fiber];
      }
      const uint64_t wide = results[fiber];
      const uint64_t unrounded = changed ? evaluate(alu.op, 32, words, FloatMode::ieee()) : wide;
      results[fiber] = round(unrounded, site.type, model_.arithmetic, treatment);
      if (!trace)
         return;

      for (unsigned i = 0; i < count; ++i)
         trace->checksums[index] += mix(i, rows[i][fiber]);
      if (!witnesses_at(execution, index, fiber))
         return;
      Sample sample = {.wide = number(wide, site.type),
                       .narrow = number(results[fiber], site.type),
                       .loss = loss_of(unrounded, results[fiber], site.type)};
      for (unsigned i = 0; i < count; ++i) {
         sample.operands.push_back(
            number(rows[i][fiber], types[i], shader[alu.source(i)].bit_size));
         const Loss loss = loss_of(rows[i][fiber], words[i], types[i]);
         if (loss > sample.loss || (loss == sample.loss && loss > Loss::Rounded)) {
            sample.loss = loss;
            sample.victim = sample.operands.back();
         }
      }
      trace->samples[index].push_back(std::move(sample));
   });
}

void Narrower::narrow_results(const Execution& execution, uint32_t index)
{
   const Site& site = specimen_.sites[index];
   for (unsigned i = 0; i < execution.shader()[site.value].num_components; ++i) {
      uint64_t* results = execution.result(i);
      for_each_invocation(execution.active(), [&](unsigned fiber) {
         const uint64_t wide = results[fiber];
         results[fiber] = round(wide, site.type, model_.conversions, policy[index]);
         if (!trace)
            return;
         trace->checksums[index] += mix(i, wide);
         if (witnesses_at(execution, index, fiber)) {
            trace->samples[index].push_back({.operands = {number(wide, site.type)},
                                             .wide = number(wide, site.type),
                                             .narrow = number(results[fiber], site.type),
                                             .loss = loss_of(wide, results[fiber], site.type)});
         }
      });
   }
}

/// The operands of the sample are the place in texels.
void Narrower::trace_coordinates(const Execution& execution, uint32_t index)
{
   const Values& operands = specimen_.sites[index].operands;
   for_each_invocation(execution.active(), [&](unsigned fiber) {
      if (!witnesses_at(execution, index, fiber))
         return;
      Sample& sample = trace->samples[index].emplace_back();
      for (uint32_t i = 0; i < operands.size(); i += 2) {
         sample.operands.push_back(number(execution.row(operands[i])[fiber], BaseType::Float) *
                                   number(execution.row(operands[i + 1])[fiber], BaseType::Uint));
      }
   });
}

void Narrower::log_write(const Execution& execution, uint32_t index)
{
   const Site& site = specimen_.sites[index];
   const Shader& shader = execution.shader();
   const Instr& write = shader[site.value];
   const bool is_image = write.has_index(Index::dim);
   const unsigned stride = is_image ? 1 : shader.types[shader[write.source(0)].type()].stride;
   for_each_invocation(execution.active() & ~execution.helpers(), [&](unsigned fiber) {
      uint64_t address = execution.row(site.address[0])[fiber];
      for (const Value coordinate : std::span(site.address).subspan(1))
         address = mix(address, execution.row(coordinate)[fiber]);
      for (const Value value : site.operands) {
         writes->push_back(
            {execution.first_fiber() + fiber, index, address,
             number(execution.row(value)[fiber], site.type, shader[value].bit_size)});
         address += stride;
      }
   });
}

} // namespace halfpipe::precision

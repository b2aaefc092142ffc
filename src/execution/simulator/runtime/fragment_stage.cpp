#include "execution/simulator/runtime/fragment_stage.h"

#include "execution/simulator/floats.h"
#include "util/half.h"

namespace halfpipe::runtime {
namespace {

using device::NumericType;
using device::QuadOutputs;
using sim::Cell;
using sim::Mask;

QuadOutputs::Values& place_of(QuadOutputs& outputs, const Output& output, unsigned component)
{
   if (output.kind == Output::Kind::Color && output.index < outputs.colors.size() && component < 4)
      return outputs.colors[output.index][component];
   if (output.kind == Output::Kind::Depth)
      return outputs.depth;
   if (output.kind == Output::Kind::SampleMask)
      return outputs.sample_mask;
   if (output.kind == Output::Kind::StencilReference)
      return outputs.stencil_reference;
   sim::illegal("a fragment program declares an output that a fragment does not have");
}

/// No ALU does this, so a denormal is kept.
uint32_t widened(uint32_t half, NumericType type)
{
   if (type != NumericType::Float)
      return type == NumericType::Sint ? static_cast<int16_t>(half) : half;
   return half == sim::F16::flushed(half) ? sim::widen_float(half)
                                          : std::bit_cast<uint32_t>(half_to_float(half));
}

} // namespace

void FragmentStage::shade(const device::QuadBatch& batch, QuadOutputs& outputs,
                          const device::Launch& launch)
{
   outputs.killed = 0;
   for (first_ = 0; first_ < batch.size(); first_ += program.wave_size) {
      count_ = std::min(program.wave_size, batch.size() - first_);
      Mask covered = 0;
      for (unsigned fiber = count_; fiber--;)
         covered = covered << 1 | (batch.coverage[first_ + fiber] != 0);

      wave_.start_quads(std::span(batch.primitives).subspan(first_ / 4, count_ / 4), covered);
      for (const Preload& value : program.preloads)
         preload(value, batch);
      wave_.run();

      outputs.killed |= wave_.killed << first_;
      for (const Output& output : program.outputs) {
         for_each_bit(output.mask, [&](unsigned component) {
            read_output(output, component,
                        output.reg.half ? launch.color_types[output.index] : NumericType::Uint,
                        place_of(outputs, output, component));
         });
      }
   }
}

void FragmentStage::preload(const Preload& preload, const device::QuadBatch& batch)
{
   Cell cell = Cell::of(preload.reg.number, preload.reg.half);
   sim::Values values;
   const auto per_fiber = [&](const auto& words) {
      std::memcpy(values.lanes.data(), &words[first_], count_ * sizeof(uint32_t));
      wave_.registers.write(std::exchange(cell, cell + 1), values);
   };
   const auto frag_coord = [&](unsigned component, const auto& words) {
      const bool is_supplied = program.frag_coord_mask >> component & 1;
      values.undefined = sim::Undefined::in(is_supplied ? 0 : ~Mask{0});
      per_fiber(words);
   };
   const auto per_quad = [&](auto value_of) {
      for (unsigned fiber = 0; fiber < count_; ++fiber)
         values.set(fiber, value_of((first_ + fiber) / 4));
      wave_.registers.write(cell, values);
   };

   using enum Preload::Kind;
   switch (preload.kind) {
   case CenterW: return per_fiber(batch.center_w);
   case FragCoordXy: frag_coord(0, batch.x); return frag_coord(1, batch.y);
   case FragCoordZw: frag_coord(2, batch.z); return frag_coord(3, batch.rcp_w);
   case SampleMask: return per_fiber(batch.coverage);
   case SampleId: return per_quad([&](unsigned quad) { return batch.sample_ids[quad]; });
   case Face:
      return per_quad([&](unsigned quad) { return batch.primitives[quad]->front_facing ? 0 : -1; });
   default: break;
   }
   const auto& weights = batch.barycentrics[unsigned(preload.kind) - unsigned(PerspPixel)];
   per_fiber(weights.i);
   per_fiber(weights.j);
}

void FragmentStage::read_output(const Output& output, unsigned component, NumericType type,
                                QuadOutputs::Values& values) const
{
   const auto set_undefined = [&](Mask undefined) {
      const Mask fibers = sim::first_invocations(count_) << first_;
      values.undefined ^= (values.undefined ^ undefined << first_) & fibers;
   };
   values.were_halves = type == NumericType::Float;
   if (executable.aliased_components(output) >> component & 1) {
      const device::Word word = resources.aliased_colors[4 * output.index + component];
      set_undefined(word.undefined ? ~Mask{0} : 0);
      std::fill_n(&values.bits[first_], count_,
                  output.reg.half ? widened(word.bits, type) : word.bits);
      return;
   }

   const sim::RegisterFile& registers = wave_.registers;
   const Cell cell = Cell::of(output.reg.number + component, output.reg.half);
   set_undefined(registers.undefined(cell).any());
   if (!cell.half) {
      std::copy_n(registers.row(cell), count_, &values.bits[first_]);
      return;
   }
   for (unsigned fiber = 0; fiber < count_; ++fiber)
      values.bits[first_ + fiber] = widened(registers.read(cell, fiber), type);
}

} // namespace halfpipe::runtime

// Runs a launch file on the simulator, and compares the results.

#include "execution/scripts/launch_file.h"
#include "execution/simulator/workgroup.h"
#include "util/half.h"

#include <cmath>

namespace halfpipe::scripts {
namespace {

using Kind = sim::Descriptor::Kind;
using Rule = LaunchFile::Rule;
using sim::Cell;

bool close_enough(const Rule& rule, double expected, double got)
{
   if (std::isnan(expected) || std::isnan(got))
      return std::isnan(expected) && std::isnan(got);
   if (got == expected)
      return !rule.zero_sign || std::signbit(got) == std::signbit(expected);
   return std::isfinite(expected) &&
          std::fabs(got - expected) <= rule.absolute + rule.relative * std::fabs(expected);
}

bool matches(const Rule& rule, uint32_t expected, uint32_t got)
{
   if (rule.type == Rule::Type::Bits)
      return got == expected;
   if (rule.type == Rule::Type::F32)
      return close_enough(rule, std::bit_cast<float>(expected), std::bit_cast<float>(got));
   return close_enough(rule, half_to_float(expected), half_to_float(got)) &&
          close_enough(rule, half_to_float(expected >> 16), half_to_float(got >> 16));
}

std::string describe(const Rule& rule, uint32_t word)
{
   if (rule.type == Rule::Type::Bits)
      return fmt::format("{:08x}", word);
   if (rule.type == Rule::Type::F32)
      return fmt::format("{:08x} ({})", word, std::bit_cast<float>(word));
   return fmt::format("{:08x} ({}, {})", word, half_to_float(word), half_to_float(word >> 16));
}

template <typename Where>
void expect(const Rule& rule, uint32_t expected, device::Word got, Where where)
{
   if (got.undefined || !matches(rule, expected, got.bits)) {
      fail("{}: expected {}, got {}", where(), describe(rule, expected),
           got.undefined ? "an undefined value" : describe(rule, got.bits));
   }
}

class Run : private sim::GlobalMemory {
public:
   Run(const LaunchFile& file, Gpu gpu, uint64_t step_limit)
      : file_(file), executable_(file.program, gpu), descriptors_(file.descriptors.size())
   {
      resources_.global_memory = this;
      resources_.step_limit = step_limit;
      for (const LaunchFile::Constants& range : file.constants) {
         for (size_t i = 0; i < range.words.size(); ++i)
            resources_.constants.set(range.first_word + i, {range.words[i], false, false});
      }
      resources_.push_constants = allocate(file.push_constants);
      for (const LaunchFile::Block& block : file.blocks)
         blocks_.push_back(allocate(block.words));
      for (size_t i = 0; i < descriptors_.size(); ++i)
         bind(file.descriptors[i], descriptors_[i]);
   }

   sim::Counts run()
   {
      switch (file_.program.stage) {
      case Stage::Vertex: run_wave(&Run::start_vertices); break;
      case Stage::Fragment: run_wave(&Run::start_fragments); break;
      case Stage::Compute: dispatch(); break;
      }
      check_memory();
      return resources_.counts;
   }

private:
   device::Memory allocate(const LaunchFile::Words& words)
   {
      const device::Memory memory = allocations_.emplace_back(4 * words.size()).memory();
      for (size_t i = 0; i < words.size(); ++i)
         memory.store(4 * i, 4, words[i]);
      return memory;
   }

   device::Memory at(uint64_t address) const override
   {
      for (size_t i = 0; i < blocks_.size(); ++i) {
         const std::optional<uint64_t> base = file_.blocks[i].address;
         if (base && address - *base < blocks_[i].size)
            return blocks_[i].slice(address - *base);
      }
      return {};
   }

   void bind(const LaunchFile::Descriptor& from, device::Descriptor& resource)
   {
      resource.sampler = from.sampler;
      if (from.kind == Kind::Image) {
         device::Image image = from.image;
         image.memory = blocks_[from.block];
         resource.image = device::ImageView::of(image, from.view);
      } else if (from.kind != Kind::Sampler) {
         resource.buffer = blocks_[from.block];
      }

      const auto put = [&](sim::DescriptorTable& table) {
         table.resize(std::max<size_t>(table.size(), from.index + 1));
         table[from.index] = {from.kind, &resource};
      };
      if (from.set)
         return put(resources_.bindless[*from.set]);
      if (from.kind == Kind::Sampler)
         return put(resources_.bound_samplers);
      if (from.kind == Kind::UniformBuffer)
         return put(resources_.bound_uniform_buffers);
      put(resources_.bound_textures);
      put(resources_.bound_storage);
   }

   void dispatch()
   {
      sim::Workgroup workgroup(executable_, resources_, file_.program.workgroup_size);
      for (uint32_t z = 0; z < file_.groups[2]; ++z) {
         for (uint32_t y = 0; y < file_.groups[1]; ++y) {
            for (uint32_t x = 0; x < file_.groups[0]; ++x)
               workgroup.run({x, y, z});
         }
      }
   }

   void start_vertices(sim::Wave& wave) { wave.start(file_.fibers); }

   void start_fragments(sim::Wave& wave)
   {
      for (size_t i = 0; i < vertices_.size(); ++i) {
         vertices_[i].varyings.resize(file_.program.flat_slots.size());
         for (const LaunchFile::Varying& varying : file_.varyings)
            vertices_[i].varyings[varying.slot] = device::Word::of(varying.vertices[i]);
      }
      triangle_ = {{&vertices_[0], &vertices_[1], &vertices_[2]}, &vertices_[0]};
      quads_.assign(file_.fibers / 4, &triangle_);

      sim::Mask covered = 0;
      for (unsigned fiber = 0; fiber < file_.fibers; ++fiber)
         covered |= sim::Mask{file_.covered[fiber]} << fiber;
      wave.start_quads(quads_, covered);
   }

   void preload(sim::Wave& wave, const LaunchFile::Registers& preload) const
   {
      const size_t count = std::ranges::max(preload.fibers, {}, &LaunchFile::Words::size).size();
      for (size_t i = 0; i < count; ++i) {
         sim::Values values{};
         for (unsigned fiber = 0; fiber < file_.fibers; ++fiber) {
            const LaunchFile::Words& words = preload.fibers[fiber];
            values.set(fiber, i < words.size() ? words[i] : 0, i >= words.size());
         }
         wave.registers.write(Cell::of(preload.first.number + i, preload.first.half), values);
      }
   }

   void run_wave(void (Run::*start)(sim::Wave&))
   {
      const auto wave = std::make_unique<sim::Wave>(executable_, resources_);
      (this->*start)(*wave);
      for (const LaunchFile::Registers& registers : file_.preloads)
         preload(*wave, registers);
      wave->run();

      for (unsigned fiber = 0; fiber < file_.expected_written.size(); ++fiber) {
         const bool written = sim::has_invocation(wave->running & ~wave->helpers, fiber);
         if (written != file_.expected_written[fiber])
            fail("fiber {}: expected it {}to be written", fiber, written ? "not " : "");
      }
      for (const LaunchFile::ExpectedOutput& output : file_.expected_outputs)
         check_output(wave->registers, output);
   }

   void check_output(const sim::RegisterFile& file, const LaunchFile::ExpectedOutput& output) const
   {
      const LaunchFile::Registers& expected = output.registers;
      const bool widens = expected.first.half && output.rule.type == Rule::Type::F32;
      const unsigned aliased = executable_.aliased_components(output.output);
      for (unsigned fiber = 0; fiber < expected.fibers.size(); ++fiber) {
         for (unsigned i = 0; i < expected.fibers[fiber].size(); ++i) {
            const bool is_aliased = aliased >> i & 1;
            const Cell cell = Cell::of(expected.first.number + i, expected.first.half);
            device::Word got =
               is_aliased ? resources_.aliased_colors[4 * output.output.index + i]
                          : device::Word{file.read(cell, fiber),
                                         sim::has_invocation(file.undefined(cell).any(), fiber)};
            if (widens)
               got.bits = std::bit_cast<uint32_t>(half_to_float(got.bits));
            expect(output.rule, expected.fibers[fiber][i], got, [&] {
               return fmt::format("{} of fiber {}, in {}", expected.name, fiber,
                                  is_aliased ? fmt::format("its alias .{}", "xyzw"[i])
                                             : cell.name());
            });
         }
      }
   }

   void check_memory() const
   {
      for (const LaunchFile::ExpectedBlock& expected : file_.expected_blocks) {
         const device::Memory memory = blocks_[expected.block];
         const size_t columns = expected.rules.size();
         for (size_t i = 0; i < expected.words.size(); ++i) {
            const device::Word got = {static_cast<uint32_t>(memory.load(4 * i, 4)),
                                      memory.is_undefined(4 * i, 4)};
            expect(expected.rules[i % columns], expected.words[i], got, [&] {
               return fmt::format("word {} of '{}' (row {}, column {})", i,
                                  file_.blocks[expected.block].name, i / columns, i % columns);
            });
         }
      }
   }

   const LaunchFile& file_;
   sim::Executable executable_;
   sim::Resources resources_;
   std::vector<device::Allocation> allocations_;
   std::vector<device::Memory> blocks_;
   std::vector<device::Descriptor> descriptors_;
   std::array<device::Vertex, 3> vertices_;
   device::Primitive triangle_;
   std::vector<const device::Primitive*> quads_;
};

} // namespace

sim::Counts run_launch_file(const LaunchFile& file, Gpu gpu, uint64_t step_limit)
{
   return Run(file, file.gpu.value_or(gpu), step_limit).run();
}

} // namespace halfpipe::scripts

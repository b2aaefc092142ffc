// One wave with a few resources bound, for running assembly text.

#pragma once

#include "adreno/isa/assemble.h"
#include "execution/simulator/workgroup.h"
#include "util/stage.h"

namespace halfpipe::sim {

/// r0.x holds the fiber's number; in a fragment program, r0.z and r0.w hold barycentrics. Table 0
/// has a storage buffer whose word i is i, the same as a uniform buffer, a 2x2 float image of two
/// levels, a sampler, and the buffer's 8-bit and 32-bit descriptors. The buffer is also at global
/// address 0x1000, and is the push constants. Word i of c0 and c1 is i.
class Machine : private GlobalMemory {
public:
   static constexpr uint64_t buffer_address = 0x1000;

   explicit Machine(Stage stage = Stage::Compute, Gpu gpu = Gpu::A660) : gpu(gpu)
   {
      program = {.stage = stage,
                 .footprint = 8,
                 .const_length = 8,
                 .branch_stack = 2,
                 .private_bytes = 16,
                 .shared_bytes = 1024,
                 .helpers = Program::Helpers::All};
      program.flat_slots[1] = true;
      const device::Memory buffer = words.memory();
      for (uint32_t i = 0; i < buffer.size / 4; ++i)
         buffer.store(4 * i, 4, i);
      for (uint32_t i = 0; i < 8; ++i)
         resources.constants.set(i, {i, false, false});
      for (uint32_t i = 0; i < 5; ++i)
         texels_.memory().store(4 * i, 4, std::bit_cast<uint32_t>(static_cast<float>(10 + i)));

      const device::Image image = {device::Format::R32_SFLOAT, {2, 2}, 2, 1, 1, texels_.memory()};
      descriptor_ = {.buffer = buffer, .image = device::ImageView::of(image)};
      using enum Descriptor::Kind;
      for (const Descriptor::Kind kind :
           {StorageBuffer, UniformBuffer, Image, Sampler, ByteBuffer, WordBuffer})
         resources.bindless[0].push_back({kind, &descriptor_});
      resources.push_constants = buffer;
      resources.global_memory = this;
      resources.step_limit = 1000;
   }

   /// Semicolons separate the instructions, and `end` is added.
   const Executable& load(std::string text)
   {
      std::ranges::replace(text, ';', '\n');
      program.code = isa::assemble(text + (text.ends_with("end") ? "" : "\nend"), "",
                                   features_of(gpu).generation);
      return executable_.emplace(program, gpu);
   }

   void run(const std::string& text)
   {
      wave = std::make_unique<Wave>(load(text), resources);
      wave->shared_memory = shared_.memory();
      if (input_source(program.stage) == InputSource::Varyings)
         start_fragments();
      else
         wave->start(fibers);
      preload(0, [](unsigned fiber) { return fiber; });
      while (wave->run() != Wave::State::Ended) {
      }
   }

   /// The message of the Fault, or "" if the program runs.
   std::string failure(const std::string& text)
   {
      try {
         run(text);
      } catch (const Fault& fault) {
         return fault.what();
      }
      return "";
   }

   /// Nothing if any of it is undefined.
   std::optional<uint32_t> value(unsigned number, unsigned fiber = 0, bool half = false) const
   {
      const Cell cell = Cell::of(number, half);
      if (has_invocation(wave->registers.undefined(cell).any(), fiber))
         return std::nullopt;
      return wave->registers.read(cell, fiber);
   }

   device::ImageView& image() { return descriptor_.image; }
   device::Sampler& sampler() { return descriptor_.sampler; }

   Program program;
   Gpu gpu;
   unsigned fibers = 16;
   Mask covered = ~Mask{0};
   Resources resources;
   device::Allocation words{1024};
   std::unique_ptr<Wave> wave;

private:
   device::Memory at(uint64_t address) const override
   {
      return descriptor_.buffer.slice(address - buffer_address);
   }

   template <typename Function>
   void preload(unsigned number, Function value_of)
   {
      Values values{};
      for (unsigned fiber = 0; fiber < max_fibers; ++fiber)
         values.set(fiber, std::bit_cast<uint32_t>(value_of(fiber)));
      wave->registers.write(Cell::of(number, false), values);
   }

   /// Slot 0 is 1 + x + 2y within each quad, and slot 1 is flat.
   void start_fragments()
   {
      for (unsigned i = 0; i < vertices_.size(); ++i)
         vertices_[i].varyings = {device::Word::of_float(1 + i), device::Word::of(70 + i)};
      triangle_ = {{&vertices_[0], &vertices_[1], &vertices_[2]}, &vertices_[0]};
      quads_.assign(fibers / 4, &triangle_);
      wave->start_quads(quads_, covered);
      preload(2, [](unsigned fiber) { return static_cast<float>(fiber & 1); });
      preload(3, [](unsigned fiber) { return static_cast<float>(fiber >> 1 & 1); });
   }

   std::optional<Executable> executable_;
   device::Allocation shared_{1024, device::Allocation::Contents::Undefined};
   device::Allocation texels_{20};
   device::Descriptor descriptor_;
   std::array<device::Vertex, 3> vertices_;
   device::Primitive triangle_;
   std::vector<const device::Primitive*> quads_;
};

} // namespace halfpipe::sim

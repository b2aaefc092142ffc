// One stage's share of the constant file. In order, it holds the ranges of uniform memory that the
// driver loads, the driver's own values, the preamble's results and the immediates.

#pragma once

#include "adreno/isa/gpu.h"
#include "compiler/nir/shader.h"
#include "halfpipe/program.h"

namespace halfpipe::adreno {

/// Whether the instruction reads memory that the constant file can hold.
bool reads_uniform_memory(const nir::Instr& instr);
/// The offset source of such a load.
nir::Value uniform_offset(const nir::Instr& load);
/// The value that a system value reads, if the driver supplies it.
std::optional<DriverValue> driver_value_of(const nir::Instr& instr);

/// The vec4s that a stage can count on, whatever the pipeline's other stage wants.
uint32_t assured_constants(const isa::GpuInfo& gpu, Stage stage);

class ConstantFile {
public:
   /// Finds what the shader would like to have. Nothing has a place until allocate().
   explicit ConstantFile(const nir::Shader& shader);

   /// The vec4s that would hold it all, with some room for immediates.
   uint32_t demand() const;
   /// Places what fits in `size` vec4s. Throws if what cannot be read any other way does not.
   void allocate(uint32_t size);
   /// The words that a preamble could take, beyond the room that immediates are likely to need.
   uint32_t spare_words() const;

   /// Where byte 0 of the memory that `load` reads would lie, in words, if all that it can reach is
   /// in the file. That may be negative.
   std::optional<int32_t> origin(const nir::Instr& load) const;
   uint32_t word(DriverValue value) const;
   uint32_t preamble_word(uint32_t slot) const { return first_preamble_word_ + slot; }

   std::optional<uint32_t> find_immediate(uint32_t bits) const;
   /// Nothing if the file is full.
   std::optional<uint32_t> add_immediate(uint32_t bits);

   /// Sets the program's constant loads, immediates, constant data and length.
   void describe(Program& program, const isa::GpuInfo& gpu) const;

private:
   /// Some vec4s of one piece of memory.
   struct Range {
      ConstantLoad::Source source{};
      uint32_t table = 0;
      uint32_t entry = 0;
      uint32_t begin = 0;
      uint32_t end = 0;
      bool indexed = false;
      std::optional<uint32_t> place;

      uint32_t size() const { return end - begin; }
      bool same_memory(const Range& other) const
      {
         return source == other.source && table == other.table && entry == other.entry;
      }
      /// Push constants and driver values lie in no buffer that ldc could read.
      bool is_required() const
      {
         return source == ConstantLoad::Source::PushConstants ||
                source == ConstantLoad::Source::DriverValues;
      }
   };

   std::optional<Range> range_of(const nir::Instr& instr) const;
   void want(const Range& range);
   void merge_neighbours();
   const Range* holder(const Range& range) const;

   const nir::Shader& shader_;
   std::vector<Range> ranges_;
   uint32_t preamble_slots_ = 0;
   uint32_t size_ = 0;
   uint32_t first_preamble_word_ = 0;
   uint32_t first_immediate_word_ = 0;
   std::vector<uint32_t> immediates_;
};

/// Divides the constant file among the stages of a pipeline.
std::vector<ConstantFile> allocate_constants(std::span<const nir::Shader> stages,
                                             const isa::GpuInfo& gpu);

} // namespace halfpipe::adreno

// All that a shader can point to. A pointer's high word numbers a region and its low word is an
// offset into it, except that the lowest pointers are device addresses. Each variable is a region,
// or a run of them if it is an array of descriptors, and so is each thing that lowering puts in the
// place of variables. A lowered descriptor is the number of its region.

#pragma once

#include "compiler/nir/shader.h"
#include "execution/device/bindings.h"
#include "halfpipe/program.h"

namespace halfpipe::interp {

struct Region {
   device::Memory memory;
   uint32_t fiber_bytes = 0; ///< If not 0, each fiber has a part of `memory` of this size.
   const device::Descriptor* descriptor = nullptr;
   nir::Mode mode = nir::Mode::Function;
   nir::VariableId variable;

   device::Memory of_fiber(uint32_t fiber) const
   {
      return fiber_bytes ? memory.slice(uint64_t{fiber} * fiber_bytes, fiber_bytes) : memory;
   }
};

class Regions {
public:
   /// Regions with consecutive numbers.
   struct Run {
      uint32_t first = 0;
      uint32_t count = 0;
   };

   static constexpr uint32_t first_number = device::AddressSpace::limit >> 32;
   static constexpr uint32_t nowhere = first_number;
   static constexpr uint32_t push_constants = first_number + 1;
   static constexpr uint32_t constant_data = first_number + 2;
   static constexpr uint32_t shared = first_number + 3;
   static constexpr uint32_t scratch = first_number + 4;

   Regions(const nir::Shader& shader, std::span<const DescriptorSlot> descriptors);

   uint32_t of(nir::VariableId variable) const { return variables_[variable]; }
   uint32_t of(nir::ArrayId array) const { return scratch + 1 + array.index; }
   Run table(uint32_t table) const { return table < tables_.size() ? tables_[table] : Run{}; }

   /// A number that is no region's gives an empty one.
   const Region& operator[](uint32_t number) const
   {
      const uint32_t index = number - first_number;
      return regions_[index < regions_.size() ? index : 0];
   }

   /// Makes room for the variables of this many fibers at once.
   void reserve(uint32_t fibers, uint32_t extra_shared_bytes);
   void bind(const device::Bindings& bindings);

   // These give memory its initial contents, which for most of it are undefined.
   void reset_shared();
   void reset_fibers(uint32_t first, uint32_t count);
   void reset_function(nir::FunctionId function, uint32_t first_fiber, uint32_t fibers);

private:
   enum class Lifetime : uint8_t { Engine, Workgroup, Fiber };

   struct Storage {
      uint32_t region = 0;
      uint32_t bytes = 0;
      Lifetime lifetime = Lifetime::Fiber;
      std::vector<uint8_t> initial; ///< Empty if it starts undefined.
   };

   struct Bound {
      uint32_t region = 0;
      uint32_t set = 0;
      uint32_t binding = 0;
      uint32_t element = 0;
      uint32_t offset = 0;
   };

   Region& at(uint32_t number) { return regions_[number - first_number]; }
   uint32_t next_number() const { return first_number + regions_.size(); }
   uint32_t add(nir::Mode mode, nir::VariableId variable = {});
   void add_storage(nir::Mode mode, uint32_t bytes, std::vector<uint8_t> initial = {},
                    nir::VariableId variable = {});
   void add_variable(nir::VariableId id, std::span<const DescriptorSlot> descriptors);
   void add_shared_block(nir::VariableId id);
   void add_table(uint32_t table, std::span<const DescriptorSlot> descriptors);
   void reset(const Storage& storage, uint32_t first_fiber = 0, uint32_t fibers = 1);

   const nir::Shader& shader_;
   std::vector<Region> regions_;
   IdVector<nir::VariableId, uint32_t> variables_;
   std::array<Run, dynamic_buffer_table + 1> tables_;
   std::vector<Storage> storage_;
   IdVector<nir::FunctionId, std::vector<uint32_t>> locals_; ///< Indices into `storage_`.
   std::optional<size_t> shared_blocks_;                     ///< Likewise.
   std::vector<Bound> bound_;
   device::Allocation allocation_;
   uint32_t reserved_fibers_ = 0;
};

/// How many descriptors a value of this type holds, with an unsized array taken as one element
/// long.
uint32_t count_descriptors(const nir::Types& types, nir::TypeId type);

/// The bytes that a scalar of this many bits takes in memory.
constexpr unsigned memory_bytes(unsigned bit_size)
{
   return bit_size == 1 ? 4 : bit_size / 8;
}

} // namespace halfpipe::interp

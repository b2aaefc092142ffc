// What the passes ask of pointers, loads and stores.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

inline bool is_volatile(const Instr& instr)
{
   return instr.has_index(Index::access) && instr.access().has(AccessFlag::Volatile);
}

/// Whether it loads or stores consecutive scalars, `base` bytes past what its sources say.
inline bool is_offset_access(const Instr& instr)
{
   return instr.has_index(Index::base) && instr.has_index(Index::align);
}

inline bool is_offset_load(const Instr& instr)
{
   return instr.num_components && is_offset_access(instr);
}

/// Whether a deref_cast says nothing that its source does not. An image's type is that of its
/// variable, whatever a cast calls it.
inline bool is_redundant_cast(const Shader& shader, const Instr& cast)
{
   const Instr& pointer = shader[cast.source(0)];
   return pointer.is(Trait::Deref) && pointer.mode() == cast.mode() &&
          (pointer.type() == cast.type() || cast.mode() == Mode::Image);
}

/// Whether it may run where the program would not have run it. A load of uniforms may not if its
/// offset or its descriptor is computed: a branch may be what keeps those in range.
bool can_speculate(const Shader& shader, const Instr& instr);

/// With the other modes through which the same bytes may be reached.
Modes overlapping_modes(Modes modes);

/// The memory that an instruction touches: `count` scalars that begin `begin` bytes past the
/// address in `first` and `second`, or with a count of 0, anything in its modes.
struct MemoryRange {
   Modes modes;
   Value first;
   Value second;
   uint32_t begin = 0;
   uint32_t count = 0;
   uint8_t bit_size = 0;
   bool is_restrict = false;

   static MemoryRange of(const Shader& shader, const Instr& instr);

   uint32_t scalar_bytes() const { return bit_size / 8; }
   uint32_t bytes() const { return count * scalar_bytes(); }
   uint32_t index_of(const MemoryRange& part) const
   {
      return (part.begin - begin) / scalar_bytes();
   }
   MemoryRange scalar(uint32_t index) const
   {
      return {modes, first, second, begin + index * scalar_bytes(), 1, bit_size, is_restrict};
   }

   bool has_origin_of(const MemoryRange& other) const
   {
      return modes == other.modes && first == other.first && second == other.second;
   }
   bool may_overlap(const Shader& shader, const MemoryRange& other) const;
};

} // namespace halfpipe::nir

// What the waves of one stage share during a draw or a dispatch: the constant file, the descriptor
// tables and global memory. A driver fills them in.

#pragma once

#include "execution/device/bindings.h"
#include "execution/device/fault.h"
#include "execution/device/stage_io.h"

namespace halfpipe::sim {

class ConstantFile {
public:
   static constexpr unsigned words = 2048;
   /// On the 6xx, c504 to c511 are shared by the stages, and lie outside any program's const
   /// length.
   static constexpr unsigned first_shared_word = 2016;

   /// The flag that must pass before a word which the preamble has written can be read.
   enum class Wait : uint8_t { None, Ss, Sy };

   struct Entry {
      uint32_t bits = 0;
      bool low_undefined = true;
      bool high_undefined = true;
      Wait wait = Wait::None;
   };

   const Entry& operator[](unsigned word) const { return entries_[word]; }

   void set(unsigned word, const Entry& entry)
   {
      entries_[word] = entry;
      unsigned& end = word < first_shared_word ? used_ : shared_used_;
      end = std::max(end, word + 1);
   }

   /// Takes word `word` from byte `offset` of `memory`, which reads as zeros past its end.
   void load(unsigned word, const device::Memory& memory, uint64_t offset, Wait wait = Wait::None);

   /// Makes the words readable that wait for this flag.
   void publish(Wait flag);
   /// Makes every word undefined.
   void clear();

private:
   template <typename Visit>
   void for_each_used(Visit visit);

   std::array<Entry, words> entries_;
   // Most programs use few words, and a draw should not pay for the rest.
   unsigned used_ = 0;
   unsigned shared_used_ = first_shared_word;
};

/// An entry of a descriptor table. Using it as another kind fails the run.
struct Descriptor {
   enum class Kind : uint8_t {
      None,
      Sampler,
      Image,
      UniformBuffer,
      StorageBuffer,
      ByteBuffer, ///< The second descriptor of a storage buffer on the 7xx, of 8-bit format.
      WordBuffer, ///< The second on the a650, of 32-bit format.
   };

   Kind kind = Kind::None;
   const device::Descriptor* resource = nullptr;
};

using DescriptorTable = std::vector<Descriptor>;

/// Remembers which bytes a launch has stored to, because the texture cache does not see them.
class StoreLog {
public:
   void add(const uint8_t* bytes, unsigned count);
   bool contains(const uint8_t* bytes, unsigned count) const;
   void clear() { pages_.clear(); }

private:
   static constexpr unsigned page_bytes = 4096;

   struct Page {
      uintptr_t number;
      std::vector<bool> stored;
   };

   std::vector<Page> pages_; ///< By rising number.
};

struct Counts {
   uint64_t instructions = 0;       ///< Issued by waves. A repetition counts; a nop does not.
   uint64_t fiber_instructions = 0; ///< The same, times the fibers that were active.

   Counts& operator+=(const Counts& other)
   {
      instructions += other.instructions;
      fiber_instructions += other.fiber_instructions;
      return *this;
   }
};

/// Finds the bytes from a global address to the end of its block; empty if it lies in none.
class GlobalMemory {
public:
   virtual ~GlobalMemory() = default;
   virtual device::Memory at(uint64_t address) const = 0;
};

class Wave;

class Watcher {
public:
   virtual ~Watcher() = default;
   /// `wave` has just executed the instruction at `address`.
   virtual void after(const Wave& wave, uint32_t address) = 0;
};

struct Resources {
   static constexpr uint64_t default_step_limit = 20'000'000;

   ConstantFile constants;

   device::Memory push_constants; ///< What stsc copies from.

   std::array<DescriptorTable, 8> bindless; ///< The 6xx has only the first five.
   DescriptorTable bound_textures;
   DescriptorTable bound_samplers;
   DescriptorTable bound_uniform_buffers;
   DescriptorTable bound_storage; ///< Storage buffers and images.

   const GlobalMemory* global_memory = nullptr;
   uint32_t samples = 1; ///< Of the framebuffer.

   /// A wave that executes more words than this is taken to be endless.
   uint64_t step_limit = default_step_limit;
   Watcher* watcher = nullptr;
   device::Warnings* warnings = nullptr; ///< Null if every fault stops the run.

   // The rest belongs to the simulator.
   bool preamble_done = false;
   /// What alias.rt has given each colour component, at 4 * attachment + component.
   std::array<device::Word, 4 * size_t{device::max_color_attachments}> aliased_colors;
   StoreLog stores;
   std::vector<bool> has_warned; ///< By address, in all launches so far.
   Counts counts;                ///< Of all launches so far.

   /// Starts a draw or a dispatch, with an undefined constant file.
   void begin()
   {
      constants.clear();
      stores.clear();
      preamble_done = false;
      aliased_colors = {};
   }
};

} // namespace halfpipe::sim

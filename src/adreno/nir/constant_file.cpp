#include "adreno/nir/constant_file.h"

#include "compiler/nir/control_flow.h"
#include "util/bits.h"
#include "util/error.h"
#include "util/stage.h"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace halfpipe::adreno {
namespace {

using nir::Op;
using Source = ConstantLoad::Source;

constexpr uint32_t vec4_bytes = 16;
/// Ranges this close merge. Loading a few unused vec4s costs the driver less than a second load.
constexpr uint32_t max_unused_vec4s = 2;
/// The vec4s that are kept for immediates, whose number is not known until selection.
constexpr uint32_t immediate_reserve = 16;
/// What an index of unknown range may reach in the push constants.
constexpr uint32_t max_push_constant_bytes = 256;

DriverValue along(DriverValue x, uint32_t axis)
{
   return static_cast<DriverValue>(static_cast<uint32_t>(x) + axis);
}

} // namespace

bool reads_uniform_memory(const nir::Instr& instr)
{
   return instr.op == Op::load_ubo || instr.op == Op::load_push_constant ||
          instr.op == Op::load_constant;
}

nir::Value uniform_offset(const nir::Instr& load)
{
   return load.sources().back();
}

std::optional<DriverValue> driver_value_of(const nir::Instr& instr)
{
   switch (instr.op) {
   case Op::load_num_workgroups: return along(DriverValue::GroupCountX, instr.component());
   case Op::load_base_workgroup: return along(DriverValue::BaseGroupX, instr.component());
   case Op::load_workgroup_size: return along(DriverValue::WorkgroupSizeX, instr.component());
   case Op::load_draw_id: return DriverValue::DrawId;
   case Op::load_base_vertex: return DriverValue::BaseVertex;
   case Op::load_base_instance: return DriverValue::BaseInstance;
   case Op::load_framebuffer_height: return DriverValue::FramebufferHeight;
   default: return std::nullopt;
   }
}

ConstantFile::ConstantFile(const nir::Shader& shader, const isa::GpuInfo& gpu)
   : shader_(shader), gpu_(gpu), alignment_(gpu.preamble_loads_constants ? copy_alignment : 1)
{
   nir::for_each_instr(shader, [&](nir::Value, const nir::Instr& instr) {
      if (instr.is_alu())
         return;
      if (instr.op == Op::store_preamble)
         preamble_slots_ = std::max(preamble_slots_, instr.slot() + 1);
      else if (const std::optional<Range> range = range_of(instr))
         add_range(*range);
   });
   merge_neighbours();
}

std::optional<ConstantFile::Range> ConstantFile::range_of(const nir::Instr& instr) const
{
   if (!reads_uniform_memory(instr)) {
      // The local index takes the width and the height of the workgroup, which share a vec4.
      const bool needs_size =
         instr.op == Op::load_local_invocation_index && !shader_.info.workgroup_size[0];
      const std::optional<DriverValue> value =
         needs_size ? DriverValue::WorkgroupSizeX : driver_value_of(instr);
      if (!value)
         return std::nullopt;
      const uint32_t vec4 = static_cast<uint32_t>(*value) / 4;
      return Range{.source = Source::DriverValues, .begin = vec4, .end = vec4 + 1};
   }

   Range range;
   uint64_t begin = instr.range_begin();
   uint64_t end = instr.range_end();
   if (instr.op == Op::load_ubo) {
      const nir::Instr& descriptor = shader_[instr.source(0)];
      if (descriptor.op != Op::descriptor || !shader_[descriptor.source(0)].is_constant())
         return std::nullopt;
      range.source = Source::UniformBuffer;
      range.table = descriptor.table();
      range.entry = shader_[descriptor.source(0)].bits();
   } else if (instr.op == Op::load_constant) {
      range.source = Source::ConstantData;
      end = end ? end : shader_.constant_data.size();
   } else {
      end = end ? end : max_push_constant_bytes;
   }

   if (const std::optional<uint64_t> offset = shader_.as_constant(uniform_offset(instr))) {
      begin = static_cast<uint32_t>(*offset + instr.base());
      end = begin + instr.num_components * instr.bit_size / 8;
   } else {
      range.indexed = true;
   }
   if (end <= begin || end > INT32_MAX)
      return std::nullopt;
   range.begin = begin / vec4_bytes;
   range.end = div_round_up(end, vec4_bytes);
   return range;
}

void ConstantFile::add_range(Range range)
{
   range.begin -= range.begin % alignment_;
   range.end = align_up(range.end, alignment_);
   // Successive loads often read neighbouring memory. Merging those at once keeps the list short.
   if (!ranges_.empty()) {
      Range& last = ranges_.back();
      if (last.same_memory(range) && last.indexed == range.indexed && range.begin >= last.begin &&
          range.begin <= last.end) {
         last.end = std::max(last.end, range.end);
         return;
      }
   }
   ranges_.push_back(range);
}

/// An indexed range never merges with a plain one. Otherwise a large array that does not fit would
/// keep the uniforms beside it out of the file too.
void ConstantFile::merge_neighbours()
{
   std::ranges::sort(ranges_, {}, [](const Range& range) {
      return std::tuple(range.source, range.table, range.entry, range.indexed, range.begin);
   });
   size_t kept = 0;
   for (const Range& range : ranges_) {
      Range* last = kept ? &ranges_[kept - 1] : nullptr;
      if (last && last->same_memory(range) && last->indexed == range.indexed &&
          range.begin <= last->end + (range.indexed ? 0 : max_unused_vec4s))
         last->end = std::max(last->end, range.end);
      else
         ranges_[kept++] = range;
   }
   ranges_.resize(kept);
}

uint32_t ConstantFile::demand() const
{
   uint32_t total = align_up(div_round_up(preamble_slots_, 4), alignment_) + immediate_reserve;
   for (const Range& range : ranges_)
      total += range.size();
   return total;
}

void ConstantFile::allocate(uint32_t size)
{
   size_ = size;
   std::ranges::stable_sort(ranges_, {}, [](const Range& range) {
      return std::tuple(!range.is_required(), range.indexed, range.indexed ? range.size() : 0);
   });

   const uint32_t preamble = align_up(div_round_up(preamble_slots_, 4), alignment_);
   uint32_t next = 0;
   for (Range& range : ranges_) {
      const uint32_t reserve = preamble + (range.is_required() ? 0 : immediate_reserve);
      if (next + range.size() + reserve <= size) {
         range.first_vec4 = next;
         next += range.size();
      } else if (range.is_required()) {
         unsupported("the push constants do not fit the {} bytes of the constant file",
                     size * vec4_bytes);
      }
   }
   first_preamble_word_ = 4 * next;
   first_immediate_word_ = 4 * (next + preamble);
}

uint32_t ConstantFile::spare_words() const
{
   const uint32_t taken = first_immediate_word_ + 4 * immediate_reserve;
   return 4 * size_ - std::min(taken, 4 * size_);
}

const ConstantFile::Range* ConstantFile::range_containing(const Range& range) const
{
   const auto found = std::ranges::find_if(ranges_, [&](const Range& own) {
      return own.first_vec4 && own.same_memory(range) && own.begin <= range.begin &&
             range.end <= own.end;
   });
   return found == ranges_.end() ? nullptr : &*found;
}

std::optional<int32_t> ConstantFile::origin(const nir::Instr& load) const
{
   const std::optional<Range> range = range_of(load);
   const Range* own = range ? range_containing(*range) : nullptr;
   if (!own)
      return std::nullopt;
   return 4 * static_cast<int32_t>(*own->first_vec4 - own->begin);
}

uint32_t ConstantFile::word(DriverValue value) const
{
   const auto number = static_cast<uint32_t>(value);
   const Range* own = range_containing(
      {.source = Source::DriverValues, .begin = number / 4, .end = number / 4 + 1});
   assert(own && "driver values are required ranges");
   return 4 * (*own->first_vec4 - own->begin) + number;
}

std::optional<uint32_t> ConstantFile::find_immediate(uint32_t bits) const
{
   const auto found = std::ranges::find(immediates_, bits);
   if (found == immediates_.end())
      return std::nullopt;
   return first_immediate_word_ + (found - immediates_.begin());
}

std::optional<uint32_t> ConstantFile::add_immediate(uint32_t bits)
{
   if (const std::optional<uint32_t> known = find_immediate(bits))
      return known;
   const uint32_t next = first_immediate_word_ + immediates_.size();
   if (next >= 4 * size_)
      return std::nullopt;
   immediates_.push_back(bits);
   return next;
}

uint32_t ConstantFile::length() const
{
   const uint32_t used = div_round_up(first_immediate_word_ + immediates_.size(), 4);
   const bool is_fragment = shader_.info.stage == Stage::Fragment;
   return std::max(align_up(used, gpu_.constant_granularity),
                   is_fragment ? gpu_.errata.min_fragment_constants : 0);
}

void ConstantFile::describe_loads(Program& program) const
{
   for (const Range& range : ranges_) {
      if (range.first_vec4) {
         program.constant_loads.push_back({range.source, range.table, range.entry,
                                           range.begin * vec4_bytes, 4 * *range.first_vec4,
                                           4 * range.size()});
      }
   }
   const uint32_t words = align_up(immediates_.size(), 4);
   program.immediates = immediates_;
   program.immediates.resize(words);
   if (words) {
      program.constant_loads.push_back(
         {.source = Source::Immediates, .first_word = first_immediate_word_, .words = words});
   }
   program.constant_data = shader_.constant_data;
}

uint32_t assured_constants(const isa::GpuInfo& gpu, Stage stage)
{
   switch (stage) {
   case Stage::Vertex:
   case Stage::Fragment: return gpu.max_pipeline_constants / 2;
   case Stage::Compute: break;
   }
   return gpu.max_compute_constants;
}

std::vector<ConstantFile> allocate_constants(std::span<const nir::Shader> stages,
                                             const isa::GpuInfo& gpu)
{
   std::vector<ConstantFile> files;
   std::vector<uint32_t> sizes;
   for (const nir::Shader& shader : stages) {
      files.emplace_back(shader, gpu);
      sizes.push_back(assured_constants(gpu, shader.info.stage));
   }
   // A stage that wants more than it is assured of borrows what the others do not need. A stage
   // that is compiled alone may be paired with any other later, so it has nobody to borrow from.
   for (size_t borrower = 0; borrower < files.size(); ++borrower) {
      for (size_t lender = 0; lender < files.size(); ++lender) {
         const uint32_t needed = align_up(files[lender].demand(), gpu.constant_granularity);
         if (files[borrower].demand() <= sizes[borrower] || needed >= sizes[lender])
            continue;
         const uint32_t lent =
            std::min(sizes[lender] - needed, gpu.max_graphics_constants - sizes[borrower]);
         sizes[borrower] += lent;
         sizes[lender] -= lent;
      }
   }
   for (size_t i = 0; i < files.size(); ++i)
      files[i].allocate(sizes[i]);
   return files;
}

} // namespace halfpipe::adreno

#include "pipeline/library/tests/peer.h"

#include "pipeline/library/c_result.h"
#include "pipeline/library/tests/samples.h"

#include <deque>
#include <random>

namespace halfpipe::library {
namespace {

const Pipeline& sample_number(unsigned index)
{
   static const pipeline::GlslPipeline samples[PEER_SAMPLES] = {graphics_sample(),
                                                                compute_sample()};
   return samples[index];
}

/// Lists the fields of a result. With a seed, it first overwrites each.
class Lister {
public:
   explicit Lister(std::optional<unsigned> seed = {})
   {
      if (seed)
         random_.emplace(*seed);
   }

   const uint64_t* list(CompiledPipeline& compiled)
   {
      field(compiled.gpu);
      length_of(compiled.programs);
      for (Program& program : compiled.programs)
         list(&program, &program.statistics);
      length_of(compiled.descriptors);
      for (auto& [binding, table, first, stride] : compiled.descriptors)
         fields(binding.set, binding.binding, binding.type, binding.count, table, first, stride);
      values_.push_back(PEER_END);

      static std::deque<std::vector<uint64_t>> lists;
      return lists.emplace_back(std::move(values_)).data();
   }

private:
   template <typename T>
   void field(T& value)
   {
      if (random_)
         value = static_cast<T>((*random_)() >> (std::is_same_v<T, bool> ? 63 : 0));
      values_.push_back(static_cast<uint64_t>(value));
   }

   void fields(auto&... values) { (field(values), ...); }

   size_t length_of(auto& list)
   {
      if (random_)
         list.resize((*random_)() % 4 + 1);
      return values_.emplace_back(list.size());
   }

   void flat_slot(Program& program, size_t slot)
   {
      bool is_flat = program.flat_slots[slot];
      field(is_flat);
      program.flat_slots[slot] = is_flat;
   }

   void list(Program* p, Statistics* statistics)
   {
#define FIELD(value) field(value)
#define LENGTH(list) length_of(p->list)
#define FLAT_SLOT(slot) flat_slot(*p, slot)
#include "pipeline/library/tests/fields.inc"
      values_.push_back(p->ir.size());
      values_.insert(values_.end(), p->ir.begin(), p->ir.end());
   }

   std::optional<std::mt19937_64> random_;
   std::vector<uint64_t> values_;
};

} // namespace
} // namespace halfpipe::library

using namespace halfpipe;
using namespace halfpipe::library;

size_t peer_stages(unsigned sample, halfpipe_stage_source* stages)
{
   for (const StageSource& source : sample_number(sample).stages) {
      halfpipe_stage_source_init(stages);
      stages->stage = static_cast<uint8_t>(source.stage);
      stages->spirv = source.spirv.data();
      stages->num_spirv_words = source.spirv.size();
      ++stages;
   }
   return sample_number(sample).stages.size();
}

const uint64_t* peer_compile(unsigned sample)
{
   Result<CompiledPipeline> result =
      compile(sample_number(sample), {.gpu = Gpu::A630, .keep_ir = KeepIr::Final});
   return Lister().list(result.value.value());
}

const uint64_t* peer_invent(unsigned seed, halfpipe_result** result)
{
   CompiledPipeline compiled;
   const uint64_t* expected = Lister(seed).list(compiled);
   *result = to_c(Result<CompiledPipeline>{std::move(compiled)});
   return expected;
}

#include "pipeline/library/tests/peer.h"

#include "pipeline/fields.h"
#include "pipeline/library/c_result.h"
#include "pipeline/library/tests/samples.h"

#include <deque>
#include <random>
#include <ranges>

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
      add(compiled);
      values_.push_back(PEER_END);
      static std::deque<std::vector<uint64_t>> lists;
      return lists.emplace_back(std::move(values_)).data();
   }

private:
   template <typename T>
   void add(T& value)
   {
      if constexpr (pipeline::HasFields<T>) {
         pipeline::for_each_field(value, [this](const char*, auto& field) { this->add(field); });
      } else if constexpr (std::ranges::range<T>) {
         if constexpr (requires { value.resize(0); }) {
            if (random_)
               value.resize((*random_)() % 4 + 1);
            values_.push_back(value.size());
         }
         for (auto& element : value)
            add(element);
      } else {
         if (random_)
            value = invent<T>();
         values_.push_back(static_cast<uint64_t>(value));
      }
   }

   template <size_t size>
   void add(std::bitset<size>& bits)
   {
      for (size_t i = 0; i < size; ++i) {
         bool bit = bits[i];
         add(bit);
         bits[i] = bit;
      }
   }

   template <typename T>
   T invent()
   {
      const uint64_t number = (*random_)();
      if constexpr (std::is_enum_v<T>)
         return pipeline::is_enumerator(static_cast<T>(number)) ? static_cast<T>(number)
                                                                : invent<T>();
      else if constexpr (std::is_same_v<T, char>)
         return static_cast<char>('a' + number % 26);
      else
         return static_cast<T>(std::is_same_v<T, bool> ? number % 2 : number);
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

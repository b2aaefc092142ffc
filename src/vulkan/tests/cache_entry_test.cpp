#include "halfpipe/cache.h"
#include "util/deflate.h"
#include "vulkan/cache_entry.h"

#include <gtest/gtest.h>

namespace halfpipe::vulkan {
namespace {

const CompiledPipeline example = {
   .programs = {{.stage = Stage::Fragment,
                 .code = {1, 2},
                 .preloads = {{Preload::Kind::SampleMask, {4, true}}},
                 .outputs = {{Output::Kind::StencilReference}},
                 .kills = true,
                 .ir = "text"}},
   .descriptors = {{.binding = {.type = DescriptorType::InputAttachment}}}};
const Digest key = {1};

TEST(CacheEntry, OpensOnlyWholeAndWithItsKey)
{
   const std::string entry = make_entry(example, key);
   EXPECT_EQ(serialize(open_entry(entry, key).value()).value, serialize(example).value.value());
   EXPECT_FALSE(open_entry(entry, {2}));
   for (size_t i = 0; i < entry.size(); ++i) {
      std::string damaged = entry;
      damaged[i] ^= 1;
      EXPECT_FALSE(open_entry(damaged, key)) << i;
      EXPECT_FALSE(open_entry(entry.substr(0, i), key)) << i;
   }
}

TEST(CacheEntry, InflatesNoMoreThanTheLimit)
{
   const std::string stream = deflate(std::string(max_inflated_bytes + 1, 0));
   EXPECT_FALSE(inflate(stream, max_inflated_bytes + 1));
}

} // namespace
} // namespace halfpipe::vulkan

#include "pipeline/pipeline.h"

#include <gtest/gtest.h>

namespace halfpipe::pipeline {
namespace {

DescriptorType descriptor_for(const std::string& type)
{
   const std::string text =
      "shader fragment\nvar v image " + type + "\nfunction main \"main\" entry {\n}\n";
   return read_text(text, "test").descriptors.at(0).binding.type;
}

TEST(Adopt, FindsTheDescriptorOfEachKindOfImage)
{
   using enum DescriptorType;
   EXPECT_EQ(descriptor_for("sampled_image(base=float bits=32 dim=1d)"), CombinedImageSampler);
   EXPECT_EQ(descriptor_for("image(base=float bits=32)"), SampledImage);
   EXPECT_EQ(descriptor_for("image(base=float bits=32 storage)"), StorageImage);
   EXPECT_EQ(descriptor_for("image(base=float bits=32 dim=buffer)"), UniformTexelBuffer);
   EXPECT_EQ(descriptor_for("image(base=float bits=32 dim=buffer storage)"), StorageTexelBuffer);
}

} // namespace
} // namespace halfpipe::pipeline

// Bytes that have passed the checksum are still checked.

#include "pipeline/encoding.h"
#include "util/error.h"

#include <gtest/gtest.h>

namespace halfpipe::pipeline {
namespace {

Bytes example()
{
   Bytes bytes;
   encode(CompiledPipeline{.programs = {{.stage = Stage::Fragment, .code = {1, 2}, .ir = "text"}}},
          bytes);
   return bytes;
}

TEST(Encoding, RefusesKindsFlagsAndLengthsOutOfRange)
{
   EXPECT_EQ(decode(example()).programs.at(0).ir, "text");
   // The GPU, the top byte of the number of programs, the first one's stage, a flag of its, and the
   // top byte of the length of its code.
   for (const size_t offset : {0, 8, 9, 10, 19}) {
      Bytes bytes = example();
      bytes[offset] = 0x7f;
      EXPECT_THROW(decode(bytes), Error) << offset;
   }
}

TEST(Encoding, RefusesTooFewBytesAndTooMany)
{
   Bytes bytes = example();
   for (size_t size = 0; size < bytes.size(); ++size)
      EXPECT_THROW(decode(std::span(bytes).first(size)), Error) << size;
   bytes.push_back(0);
   EXPECT_THROW(decode(bytes), Error);
}

} // namespace
} // namespace halfpipe::pipeline

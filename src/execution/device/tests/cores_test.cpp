// Sharing work among threads.

#include "execution/device/cores.h"
#include "execution/device/thread_pool.h"
#include "util/error.h"

#include <gtest/gtest.h>

#include <latch>
#include <set>

namespace halfpipe::device {
namespace {

TEST(ThreadPool, RunsEachJobOnce)
{
   ThreadPool threads(3);
   for (const uint64_t count : {0, 1, 2, 1000}) {
      std::vector<int> runs(count);
      threads.run(count, [&](unsigned, uint64_t index) { ++runs[index]; });
      EXPECT_EQ(runs, std::vector<int>(count, 1));
   }
}

TEST(ThreadPool, ThrowsWhatTheLowestJobThrewAndGoesOn)
{
   ThreadPool threads(3);
   std::latch all_started(3);
   try {
      threads.run(3, [&](unsigned, uint64_t index) {
         all_started.arrive_and_wait();
         if (index)
            fail("job {}", index);
      });
      FAIL();
   } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "job 1");
   }
   std::atomic<int> runs = 0;
   threads.run(5, [&](unsigned, uint64_t) { ++runs; });
   EXPECT_EQ(runs, 5);
}

/// Notes its workgroups. Each engine's first one waits until all the engines have one.
class Recorder : public Engine {
public:
   explicit Recorder(std::latch& all_started) : all_started_(all_started) {}

   const ShaderInterface& interface() const override { return shaders_; }
   void begin(const Launch&) override { ++launches; }
   void shade_vertices(std::span<const VertexInput>, std::span<Vertex>) override { FAIL(); }
   void shade_quads(const QuadBatch&, QuadOutputs&) override { FAIL(); }

   void run_workgroup(const Uvec3& id) override
   {
      if (ids.empty())
         all_started_.arrive_and_wait();
      ids.insert(id);
   }

   int launches = 0;
   std::multiset<Uvec3> ids;

private:
   ShaderInterface shaders_;
   std::latch& all_started_;
};

TEST(Cores, ShareTheWorkgroupsOfADispatch)
{
   std::latch all_started(2);
   Recorder engines[] = {Recorder(all_started), Recorder(all_started)};
   ThreadPool threads(2);
   Cores cores(threads, [&](unsigned core) -> Engine& { return engines[core]; });
   dispatch(cores, {}, {.count = {2, 3, 4}});

   EXPECT_EQ(engines[0].launches, 1);
   EXPECT_EQ(engines[1].launches, 1);
   std::multiset<Uvec3> expected;
   for (uint32_t n = 0; n < 24; ++n)
      expected.insert({n % 2, n % 3, n / 6});
   engines[0].ids.merge(engines[1].ids);
   EXPECT_EQ(engines[0].ids, expected);
}

} // namespace
} // namespace halfpipe::device

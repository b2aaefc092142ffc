// What surrounds the compiler: caches, threads, executable properties, switches and captures.

#include "halfpipe/compiler.h"
#include "inputs/fossilize/archive.h"
#include "util/file.h"
#include "vulkan/tests/client.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

namespace halfpipe::test {
namespace {

/// A device with a shader that stores its specialization constant.
class Application : public Client {
public:
   /// What the pipeline stores.
   uint32_t run_with(uint32_t constant, VkPipelineCache cache = nullptr)
   {
      const Buffer out = buffer({0});
      const Layout bound = layout_for(out);
      const VkPipeline pipeline = compute_pipeline(code, bound, {cache, 0, constant});
      run([&](VkCommandBuffer commands) { dispatch(commands, pipeline, bound); });
      return out.words[0];
   }

   VkPipeline create(const ComputeOptions& options)
   {
      return compute_pipeline(code, layout_for(buffer({0})), options);
   }

   bool is_cached(uint32_t constant, VkPipelineCache cache = nullptr)
   {
      return create({cache, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, constant});
   }

   VkPipelineCache cache(const std::string& data = {})
   {
      return make(
         vkCreatePipelineCache, vkDestroyPipelineCache,
         {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(), data.data()});
   }

   std::string data_of(VkPipelineCache cache)
   {
      size_t size = 0;
      EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, nullptr), VK_SUCCESS);
      std::string data(size, '\0');
      EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, data.data()), VK_SUCCESS);
      return data;
   }

   const Words code = spirv(Stage::Compute, R"(
      layout(constant_id = 0) const uint value = 0;
      layout(binding = 0) buffer Out { uint word; };
      void main() { word = value; })");

private:
   Layout layout_for(const Buffer& out)
   {
      return layout({{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {out.handle, 0, VK_WHOLE_SIZE}}});
   }
};

/// Has an empty folder for the disk cache.
class Pipelines : public testing::Test {
protected:
   ~Pipelines() override { std::filesystem::remove_all(folder); }

   static std::vector<std::string> files_in(const std::string& path)
   {
      std::vector<std::string> files;
      for (const auto& entry : std::filesystem::directory_iterator(path))
         files.push_back(entry.path());
      return files;
   }

   const std::string folder = testing::TempDir() + "halfpipe cache " + std::to_string(getpid());
   const Variable cache_variable{"HALFPIPE_CACHE", folder};
   const Variable debug_variable{"HALFPIPE_DEBUG", ""};
};

TEST_F(Pipelines, CacheDataServesAnotherDevice)
{
   const Variable no_disk("HALFPIPE_CACHE", "/dev/null/unusable");
   Application first;
   const VkPipelineCache caches[] = {first.cache(), first.cache()};
   EXPECT_FALSE(first.is_cached(1, caches[0]));
   first.create({caches[0], 0, 1});
   first.create({caches[1], 0, 2});
   vkMergePipelineCaches(first.device, caches[0], 1, &caches[1]);

   Application second;
   const VkPipelineCache restored = second.cache(first.data_of(caches[0]));
   EXPECT_TRUE(second.is_cached(1, restored));
   EXPECT_TRUE(second.is_cached(2, restored));
   EXPECT_FALSE(second.is_cached(3, restored));
   EXPECT_EQ(second.run_with(2, restored), 2u);
}

TEST_F(Pipelines, DamagedOrForeignCacheDataIsDropped)
{
   Application application;
   const VkPipelineCache cache = application.cache();
   const std::string empty = application.data_of(cache);
   application.create({cache});
   const std::string data = application.data_of(cache);
   ASSERT_GT(data.size(), empty.size());
   for (size_t i = 0; i < data.size(); ++i) {
      std::string damaged = data;
      damaged[i] ^= 0x10;
      EXPECT_EQ(application.data_of(application.cache(damaged)), empty) << "byte " << i;
      EXPECT_EQ(application.data_of(application.cache(data.substr(0, i))), empty) << "size " << i;
   }

   std::string room(data.size() - 1, '\0');
   size_t size = room.size();
   EXPECT_EQ(vkGetPipelineCacheData(application.device, cache, &size, room.data()), VK_INCOMPLETE);
   EXPECT_EQ(room.substr(0, size), empty);
}

TEST_F(Pipelines, DiskCacheMissesOnABadFileAndMendsIt)
{
   Application application;
   application.create({.constant = 1});
   EXPECT_TRUE(Application().is_cached(1));
   const std::string path = files_in(folder).at(0);
   const std::string of_another_pipeline = read_file(path);
   std::filesystem::remove(path);

   application.create({.constant = 2});
   const std::string own_path = files_in(folder).at(0);
   std::string damaged = read_file(own_path);
   damaged.back() ^= 1;
   for (const std::string& bad : {of_another_pipeline, damaged, std::string()}) {
      write_file(own_path, bad);
      EXPECT_FALSE(application.is_cached(2));
      EXPECT_EQ(application.run_with(2), 2u);
      EXPECT_TRUE(application.is_cached(2));
   }

   const Variable other_options("HALFPIPE_DEBUG", "no-preamble");
   EXPECT_FALSE(Application().is_cached(2));
}

TEST_F(Pipelines, DiskCacheSaysOnceWhyItCannotWrite)
{
   const Variable no_disk("HALFPIPE_CACHE", "/dev/null/unusable");
   Application application;
   testing::internal::CaptureStderr();
   EXPECT_EQ(application.run_with(1), 1u);
   EXPECT_EQ(application.run_with(2), 2u);
   const std::string printed = testing::internal::GetCapturedStderr();
   EXPECT_PRED_FORMAT2(testing::IsSubstring, "Not a directory", printed);
   EXPECT_EQ(std::ranges::count(printed, '\n'), 1);
}

TEST_F(Pipelines, QueueLeavesSignalsToTheApplication)
{
   Application application;
   application.create({}); // A submission would start a thread of the validation layer's.
   sigset_t user;
   sigemptyset(&user);
   sigaddset(&user, SIGUSR1);
   pthread_sigmask(SIG_BLOCK, &user, nullptr);
   kill(getpid(), SIGUSR1);
   int taken = 0;
   sigwait(&user, &taken);
   pthread_sigmask(SIG_UNBLOCK, &user, nullptr);
   EXPECT_EQ(taken, SIGUSR1);
}

TEST_F(Pipelines, TwoProcessesShareTheDiskCache)
{
   const pid_t child = fork();
   ASSERT_GE(child, 0);
   {
      Application application;
      for (uint32_t constant = 1; constant <= 20; ++constant)
         EXPECT_EQ(application.run_with(constant), constant);
   }
   int status = 0;
   if (child == 0)
      _exit(HasFailure());
   waitpid(child, &status, 0);
   EXPECT_EQ(status, 0);
   EXPECT_LE(files_in(folder).size(), 20u);
   EXPECT_TRUE(Application().is_cached(20));
}

TEST_F(Pipelines, TwoThreadsShareADeviceAndACache)
{
   Application application;
   const VkPipelineCache cache = application.cache();
   const auto work = [&](uint32_t first) {
      for (uint32_t constant = first; constant < first + 20; ++constant)
         EXPECT_EQ(application.run_with(constant, cache), constant);
   };
   std::thread other(work, 1);
   work(5);
   other.join();
}

TEST_F(Pipelines, ExecutablesShowStatisticsIrAndAssembly)
{
   Application application;
   const VkDevice device = application.device;
   application.create({}); // A cached pipeline has no IR, and must not be taken.
   const VkPipelineExecutableInfoKHR info = {
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
      application.create({.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                   VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR})};

   uint32_t count = 1;
   VkPipelineExecutableStatisticKHR first = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
   EXPECT_EQ(EXTENSION_COMMAND(application, vkGetPipelineExecutableStatisticsKHR)(device, &info,
                                                                                  &count, &first),
             VK_INCOMPLETE);
   EXPECT_STREQ(first.name, "inst");
   EXPECT_GT(first.value.u64, 1u);

   char texts[2][4096];
   VkPipelineExecutableInternalRepresentationKHR forms[2];
   for (count = 0; count < 2; ++count) {
      forms[count] = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR,
                      .dataSize = sizeof texts[count],
                      .pData = texts[count]};
   }
   const auto get =
      EXTENSION_COMMAND(application, vkGetPipelineExecutableInternalRepresentationsKHR);
   ASSERT_EQ(get(device, &info, &count, forms), VK_SUCCESS);
   EXPECT_PRED_FORMAT2(testing::IsSubstring, "store_ssbo", texts[0]);
   EXPECT_PRED_FORMAT2(testing::IsSubstring, "stib", texts[1]);
   forms[1].dataSize = 4;
   EXPECT_EQ(get(device, &info, &count, forms), VK_INCOMPLETE);
   EXPECT_EQ(std::string(texts[1]).size(), 3u);
}

TEST_F(Pipelines, TheDriverCanBeAnyGpu)
{
   for (const auto& [name, product, sets, has_16bit_storage, has_64bit_atomics] :
        {std::tuple("a618", "Adreno 618", 4U, false, false),
         std::tuple("a650", "Adreno 650", 4U, true, false),
         std::tuple("A750", "Adreno 750", 7U, true, true),
         std::tuple("x1-45", "Adreno X1-85", 7U, true, true)}) {
      const Variable gpu("HALFPIPE_GPU", name);
      Application application;
      EXPECT_EQ(application.run_with(5), 5u);
      EXPECT_FALSE(application.is_cached(6)) << "another GPU's code was used";

      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties(application.physical_device, &properties);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, product, properties.deviceName);
      EXPECT_EQ(properties.limits.maxBoundDescriptorSets, sets);

      VkPhysicalDeviceShaderAtomicInt64Features atomics = {
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES};
      VkPhysicalDevice8BitStorageFeatures bytes = {
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, &atomics};
      VkPhysicalDevice16BitStorageFeatures storage = {
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, &bytes};
      VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &storage};
      vkGetPhysicalDeviceFeatures2(application.physical_device, &features);
      EXPECT_EQ(bool(storage.storageBuffer16BitAccess), has_16bit_storage);
      EXPECT_TRUE(bytes.storageBuffer8BitAccess);
      EXPECT_EQ(bool(atomics.shaderBufferInt64Atomics), has_64bit_atomics);
      EXPECT_FALSE(atomics.shaderSharedInt64Atomics);
   }
}

TEST_F(Pipelines, DebugSwitchesPrint)
{
   const Variable debug("HALFPIPE_DEBUG",
                        "shader-db,asm, passes,validate,spill-everything,no-cache");
   testing::internal::CaptureStderr();
   const uint32_t stored = Application().run_with(7);
   const std::string printed = testing::internal::GetCapturedStderr();
   EXPECT_EQ(stored, 7u);
   for (const char* text : {" - CL shader: ", "; shader ", "after "})
      EXPECT_PRED_FORMAT2(testing::IsSubstring, text, printed);
   EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST_F(Pipelines, CaptureHoldsWhatTheCompilerWasGiven)
{
   const Variable capture("HALFPIPE_CAPTURE", folder + "/captured");
   Application application;
   application.create({.constant = 77});
   const fossilize::Archive archive(read_file(files_in(folder + "/captured").at(0)));
   fossilize::Modules modules;
   const Pipeline pipeline = load(*archive.pipelines().at(0), modules, archive);
   EXPECT_EQ(modules.at(0), application.code);
   EXPECT_EQ(pipeline.stages.at(0).specialization.at(0).bits, 77u);
   EXPECT_TRUE(pipeline.key.robust_buffer_access);
   EXPECT_TRUE(compile(pipeline).value);
}

TEST_F(Pipelines, TheCompilerIsToldOfUpdateAfterBind)
{
   const Variable capture("HALFPIPE_CAPTURE", folder + "/captured");
   Client client;
   const Layout layout = client.layout({{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                         {client.buffer({0}).handle, 0, VK_WHOLE_SIZE},
                                         {},
                                         1,
                                         VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT}});
   client.compute_pipeline(spirv(Stage::Compute, "void main() {}"), layout);
   const fossilize::Archive archive(read_file(files_in(folder + "/captured").at(0)));
   fossilize::Modules modules;
   EXPECT_EQ(load(*archive.pipelines().at(0), modules, archive).key.update_after_bind_sets, 1);
}

} // namespace
} // namespace halfpipe::test

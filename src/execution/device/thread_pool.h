// Threads that share out the jobs of one caller at a time.

#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace halfpipe::device {

class ThreadPool {
public:
   using Job = std::function<void(unsigned thread, uint64_t index)>;

   /// The caller of `run` counts as thread 0. The others start at the first run that needs them,
   /// and inherit that caller's signal mask and floating-point environment.
   explicit ThreadPool(unsigned size) : size_(size) {}
   ~ThreadPool();

   unsigned size() const { return size_; }

   /// Calls `job` for each index below `count`. Jobs start in rising order, so one may wait for an
   /// earlier one. If any throws, no more are started, and this throws what the lowest threw.
   void run(uint64_t count, const Job& job);

private:
   void serve(unsigned thread);
   void take_jobs(unsigned thread);

   const unsigned size_;
   std::vector<std::thread> helpers_;
   std::atomic<uint64_t> next_ = 0;

   std::mutex mutex_; ///< Guards the rest.
   std::condition_variable has_work_;
   std::condition_variable is_idle_;
   const Job* job_ = nullptr;
   uint64_t count_ = 0;
   unsigned wanted_ = 0; ///< How many more helpers may join this run.
   unsigned busy_ = 0;
   bool is_ending_ = false;
   std::exception_ptr failure_;
   uint64_t failed_index_ = 0;
};

} // namespace halfpipe::device

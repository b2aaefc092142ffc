#include "execution/device/thread_pool.h"

#include <algorithm>
#include <utility>

namespace halfpipe::device {

ThreadPool::~ThreadPool()
{
   std::unique_lock lock(mutex_);
   is_ending_ = true;
   lock.unlock();
   has_work_.notify_all();
   for (std::thread& helper : helpers_)
      helper.join();
}

void ThreadPool::run(uint64_t count, const Job& job)
{
   if (count == 0)
      return;
   const unsigned helpers = std::min<uint64_t>(size_, count) - 1;
   while (helpers_.size() < helpers)
      helpers_.emplace_back(&ThreadPool::serve, this, helpers_.size() + 1);

   std::unique_lock lock(mutex_);
   job_ = &job;
   count_ = count;
   next_ = 0;
   wanted_ = helpers;
   lock.unlock();
   for (unsigned n = 0; n < helpers; ++n)
      has_work_.notify_one();

   take_jobs(0);

   lock.lock();
   wanted_ = 0; // A helper that has not woken yet is not waited for.
   is_idle_.wait(lock, [&] { return busy_ == 0; });
   if (failure_)
      std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(unsigned thread)
{
   std::unique_lock lock(mutex_);
   while (true) {
      has_work_.wait(lock, [&] { return wanted_ || is_ending_; });
      if (is_ending_)
         return;
      --wanted_;
      ++busy_;
      lock.unlock();
      take_jobs(thread);
      lock.lock();
      if (--busy_ == 0)
         is_idle_.notify_one();
   }
}

void ThreadPool::take_jobs(unsigned thread)
{
   for (uint64_t index = next_++; index < count_; index = next_++) {
      try {
         (*job_)(thread, index);
      } catch (...) {
         next_ = count_;
         const std::lock_guard lock(mutex_);
         if (!failure_ || index < failed_index_) {
            failure_ = std::current_exception();
            failed_index_ = index;
         }
      }
   }
}

} // namespace halfpipe::device

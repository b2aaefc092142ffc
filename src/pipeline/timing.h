#pragma once

#include "pipeline/pipeline.h"

#include <algorithm>
#include <chrono>

namespace halfpipe::pipeline {

inline void add_time(std::vector<PassTime>& times, std::string_view name, double seconds)
{
   const auto entry = std::ranges::find(times, name, &PassTime::pass);
   (entry != times.end() ? *entry : times.emplace_back(PassTime{name})).seconds += seconds;
}

/// Returns what `step` returns. Unless `times` is null, the time that it took goes under `name`.
template <typename Step>
auto timed(std::vector<PassTime>* times, std::string_view name, const Step& step)
{
   if (!times)
      return step();
   const auto start = std::chrono::steady_clock::now();
   auto result = step();
   add_time(*times, name,
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
   return result;
}

} // namespace halfpipe::pipeline

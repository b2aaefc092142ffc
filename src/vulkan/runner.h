// Runs the machine code of one pipeline on the device's cores, for the queue's thread.

#pragma once

#include "execution/device/cores.h"
#include "execution/device/draw.h"
#include "execution/device/fault.h"
#include "vulkan/api.h"

#include <mutex>
#include <set>

namespace halfpipe::vulkan {

/// Its warnings, and the Faults that it throws, name the pipeline.
class Runner final : private device::Warnings {
public:
   Runner(Device& device, const Pipeline& pipeline);

   device::DrawCounts draw(const device::Bindings& bindings, const device::GraphicsState& state,
                           const device::Framebuffer& targets, const device::Draw& call);
   /// Returns the number of invocations.
   uint64_t dispatch(const device::Bindings& bindings, const device::Grid& grid);

private:
   device::Cores cores();
   device::Engine& engine(unsigned core);
   void warn(std::string_view place, std::string_view message) override;
   [[noreturn]] void blame(const device::Fault& fault) const;

   Device& device_;
   const Pipeline& pipeline_;
   /// For each core. An engine is made at its first use, which many pipelines never see.
   std::vector<std::unique_ptr<device::Engine>> engines_;
   std::mutex mutex_;
   std::set<std::string> warned_places_; ///< Guarded by the mutex.
};

} // namespace halfpipe::vulkan

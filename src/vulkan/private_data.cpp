#include "vulkan/private_data.h"

#include "util/error.h"
#include "vulkan/device.h"
#include "vulkan/dispatch.h"

namespace halfpipe::vulkan {
namespace {

/// Adds a 0 if the object has nothing in the slot.
uint64_t& value_in(VkObjectType type, uint64_t handle, const PrivateDataSlot& slot)
{
   Object* object = object_of(type, handle);
   if (!object)
      fail("an object of VkObjectType {} can have no private data", static_cast<int>(type));
   for (auto& [id, value] : object->private_data) {
      if (id == slot.id)
         return value;
   }
   return object->private_data.emplace_back(slot.id, 0).second;
}

} // namespace

PrivateDataSlot::PrivateDataSlot(Device& device, const VkPrivateDataSlotCreateInfo&)
   : id(device.private_data_slots++)
{
}

VkResult SetPrivateData(VkDevice device, VkObjectType type, uint64_t handle, VkPrivateDataSlot slot,
                        uint64_t data)
{
   device->monitor.change([&] { value_in(type, handle, *slot) = data; });
   return VK_SUCCESS;
}

void GetPrivateData(VkDevice device, VkObjectType type, uint64_t handle, VkPrivateDataSlot slot,
                    uint64_t* data)
{
   device->monitor.change([&] { *data = value_in(type, handle, *slot); });
}

} // namespace halfpipe::vulkan

// Windows of an X server. Frames go there by PutImage, which any server has, and which takes far
// less time than drawing them does.

#include "vulkan/window/surface.h"

#include <cstdlib>

namespace halfpipe::vulkan {
namespace {

/// Waits for the reply to a request about a window. Throws a Failure if there is none.
template <typename T, typename Cookie>
auto await(T* (*get)(xcb_connection_t*, Cookie, xcb_generic_error_t**),
           xcb_connection_t* connection, Cookie cookie)
{
   xcb_generic_error_t* error = nullptr;
   const std::unique_ptr<T, void (*)(void*)> reply(get(connection, cookie, &error), std::free);
   std::free(error);
   if (!reply)
      throw Failure{VK_ERROR_SURFACE_LOST_KHR};
   return *reply;
}

/// Whether the pixels of a visual are laid out as ours.
bool is_bgra(xcb_connection_t* connection, xcb_visualid_t id)
{
   const xcb_setup_t* setup = xcb_get_setup(connection);
   for (auto screen = xcb_setup_roots_iterator(setup); screen.rem; xcb_screen_next(&screen)) {
      for (auto depth = xcb_screen_allowed_depths_iterator(screen.data); depth.rem;
           xcb_depth_next(&depth)) {
         const std::span visuals(xcb_depth_visuals(depth.data), depth.data->visuals_len);
         const auto visual = std::ranges::find(visuals, id, &xcb_visualtype_t::visual_id);
         if (visual != visuals.end()) {
            return setup->image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST &&
                   visual->red_mask == 0xff0000 && visual->blue_mask == 0xff;
         }
      }
   }
   return false;
}

class XcbSurface final : public Surface {
public:
   explicit XcbSurface(const VkXcbSurfaceCreateInfoKHR& info)
      : connection_(info.connection), window_(info.window)
   {
   }

   bool is_supported() const override
   {
      const auto request = xcb_get_window_attributes(connection_, window_);
      return is_bgra(connection_,
                     await(xcb_get_window_attributes_reply, connection_, request).visual);
   }

   std::optional<VkExtent2D> extent() const override
   {
      const xcb_get_geometry_reply_t window = geometry();
      return VkExtent2D{window.width, window.height};
   }

   void show(const device::Image& frame) const override
   {
      const uint8_t depth = geometry().depth;
      const xcb_gcontext_t context = xcb_generate_id(connection_);
      ignore_errors(xcb_create_gc_checked(connection_, context, window_, 0, nullptr));

      // A pixel is one word, and a long request has a second word for its length.
      const auto [width, height, slices] = frame.extent;
      constexpr uint32_t header_words = sizeof(xcb_put_image_request_t) / 4 + 1;
      const uint32_t most_rows =
         std::max((xcb_get_maximum_request_length(connection_) - header_words) / width, 1u);
      for (uint32_t y = 0; y < height; y += most_rows) {
         const uint32_t rows = std::min(most_rows, height - y);
         ignore_errors(xcb_put_image_checked(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, window_,
                                             context, width, rows, 0, y, 0, depth, 4 * width * rows,
                                             frame.memory.bytes + size_t{4} * width * y));
      }
      ignore_errors(xcb_free_gc_checked(connection_, context));
      xcb_flush(connection_);
   }

private:
   xcb_get_geometry_reply_t geometry() const
   {
      return await(xcb_get_geometry_reply, connection_, xcb_get_geometry(connection_, window_));
   }

   /// The window may go at any time. The error must not reach the application's queue of events.
   void ignore_errors(xcb_void_cookie_t request) const
   {
      xcb_discard_reply(connection_, request.sequence);
   }

   xcb_connection_t* connection_;
   xcb_window_t window_;
};

} // namespace

VkResult CreateXcbSurfaceKHR(VkInstance, const VkXcbSurfaceCreateInfoKHR* info, VkSurfaceKHR* out)
{
   *out = new XcbSurface(*info);
   return VK_SUCCESS;
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, uint32_t,
                                                    xcb_connection_t* connection,
                                                    xcb_visualid_t visual)
{
   return is_bgra(connection, visual);
}

} // namespace halfpipe::vulkan

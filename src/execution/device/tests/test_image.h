#pragma once

#include "execution/device/image.h"

namespace halfpipe::device {

/// An image with memory of its own, undefined at first.
struct TestImage {
   explicit TestImage(Image image, ViewType type = ViewType::Dim2D)
      : storage(image.byte_size(), Allocation::Contents::Undefined)
   {
      image.memory = storage.memory();
      view = ImageView::of(image, type);
   }

   void set(const TexelPosition& at, float red) const
   {
      store_texel(view, at, Texel::from_floats({red}));
   }
   float get(const TexelPosition& at, unsigned channel = 0) const
   {
      return load_texel(view, at).as_float(channel);
   }

   Allocation storage;
   ImageView view;
};

} // namespace halfpipe::device

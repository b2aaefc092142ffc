#include "execution/device/engine.h"

namespace halfpipe::device {

void dispatch(Engine& engine, const Bindings& bindings, const Grid& grid)
{
   engine.begin({.bindings = &bindings, .grid = grid});
   for (uint32_t z = 0; z < grid.count[2]; ++z) {
      for (uint32_t y = 0; y < grid.count[1]; ++y) {
         for (uint32_t x = 0; x < grid.count[0]; ++x)
            engine.run_workgroup({x, y, z});
      }
   }
}

} // namespace halfpipe::device

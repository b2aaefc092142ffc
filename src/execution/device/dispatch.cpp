#include "execution/device/cores.h"

namespace halfpipe::device {

void dispatch(Cores& cores, const Bindings& bindings, const Grid& grid)
{
   cores.begin({.bindings = &bindings, .grid = grid});
   const uint64_t row = grid.count[0];
   const uint64_t plane = row * grid.count[1];
   cores.share(plane * grid.count[2], [&](unsigned, Engine& engine, uint64_t index) {
      engine.run_workgroup({static_cast<uint32_t>(index % row),
                            static_cast<uint32_t>(index % plane / row),
                            static_cast<uint32_t>(index / plane)});
   });
}

void dispatch(Engine& engine, const Bindings& bindings, const Grid& grid)
{
   Cores one(engine);
   dispatch(one, bindings, grid);
}

} // namespace halfpipe::device

// Gathers covered quads into batches, has the engine shade them, and writes the results in the
// order in which the quads came.

#pragma once

#include "execution/device/draw.h"
#include "execution/device/scan.h"

namespace halfpipe::device {

/// What the quads of one shape share. It must stay in place until the next flush.
struct Surface {
   Shape shape;
   Primitive primitive;
   uint32_t layer = 0;
   float min_depth = 0; ///< Depths are clamped to this range.
   float max_depth = 1;
};

class FragmentStage {
public:
   FragmentStage(Engine& engine, const GraphicsState& state, const Framebuffer& framebuffer,
                 Warnings* warnings);

   /// (x, y) is the quad's first pixel.
   void add_quad(const Surface& surface, int32_t x, int32_t y, QuadCoverage coverage);
   void flush();
   /// Adds what it has counted since the last call.
   void move_counts_to(DrawCounts& total);

private:
   struct Quad {
      const Surface* surface;
      int32_t x;
      int32_t y;
      QuadCoverage live_samples; ///< The covered samples that have passed every test so far.
   };

   /// An attachment, with its layout worked out once.
   struct Target {
      Target() = default;
      explicit Target(const ImageView& view);
      Memory texel(const Quad& quad, unsigned pixel, unsigned sample) const;

      const FormatInfo* format = nullptr; ///< Null if it is unused.
      Memory memory;
      uint64_t pixel_bytes = 0;
      uint64_t row_bytes = 0;
      uint64_t layer_bytes = 0;
   };

   void enqueue(const Quad& quad, const QuadCoverage& covered, std::optional<unsigned> sample);
   bool overlaps_batch(const Quad& quad) const;
   void set_up_invocation(unsigned invocation, std::optional<unsigned> sample);
   uint8_t test_samples(const Quad& quad, unsigned pixel, std::optional<float> depth,
                        std::optional<uint8_t> stencil_reference) const;
   uint32_t defined(Word word, const char* what) const;
   uint8_t surviving_samples(unsigned invocation) const;
   Texel color(unsigned attachment, unsigned invocation) const;
   bool is_plain_write(unsigned attachment) const;
   void write_plain_colors(unsigned attachment);
   void write_colors(unsigned attachment);

   Engine& engine_;
   const ShaderInterface& shaders_;
   const GraphicsState& state_;
   Warnings* warnings_;
   DrawCounts counts_;
   unsigned samples_;
   std::array<Target, max_color_attachments> colors_;
   Target depth_stencil_;
   bool tests_early_;

   std::array<Quad, max_batch_quads> quads_{};
   QuadBatch batch_{};
   QuadOutputs outputs_;
};

} // namespace halfpipe::device

#include "analysis/precision/bare_scene.h"

#include "analysis/precision/bare_images.h"
#include "analysis/precision/recording.h"
#include "analysis/precision/uniforms.h"
#include "analysis/precision/wording.h"
#include "execution/device/draw.h"
#include "execution/device/fault.h"
#include "execution/interpreter/interface.h"
#include "execution/interpreter/regions.h"

#include <cmath>

namespace halfpipe::precision {

using namespace device;
using nir::BaseType;
using nir::Mode;

namespace {

constexpr std::array<uint32_t, 2> default_size = {128, 128};
constexpr uint32_t grid_cells = 8;
constexpr uint32_t list_length = 8;
/// Unequal, so that differences are not zero, and no half holds any of them exactly.
constexpr double default_floats[] = {0.7, 0.4, 0.3, 0.9};

/// One scalar of an attribute or a varying: a plane over the picture.
struct Ramp {
   uint32_t slot = 0;
   BaseType type = BaseType::Float;
   double at_origin = 0;
   double across = 0;
   double along = 0;

   uint32_t at(double x, double y) const
   {
      return bits_of(at_origin + across * x + along * y, type, 32);
   }
};

/// Feeds the ramps to the first stage that there is, and pins the vertices to the grid.
class OnGrid final : public ForwardingEngine {
public:
   OnGrid(std::unique_ptr<Engine> inner, std::vector<Ramp> ramps, bool has_vertex_shader)
      : ForwardingEngine(std::move(inner)), ramps_(std::move(ramps)),
        has_vertex_shader_(has_vertex_shader), interface_(ForwardingEngine::interface())
   {
      interface_.clip_distances = interface_.cull_distances = 0;
   }

   const ShaderInterface& interface() const override { return interface_; }

   void shade_vertices(std::span<const VertexInput> given, std::span<Vertex> outputs) override
   {
      std::vector<VertexInput> inputs(given.begin(), given.end());
      for (size_t i = 0; i < inputs.size(); ++i) {
         const auto [x, y] = place_of(inputs[i]);
         for (const Ramp& ramp : ramps_) {
            if (has_vertex_shader_)
               inputs[i].attributes[ramp.slot / 4].bits[ramp.slot % 4] = ramp.at(x, y);
            else
               outputs[i].varyings[ramp.slot] = Word::of(ramp.at(x, y));
         }
      }
      if (has_vertex_shader_)
         ForwardingEngine::shade_vertices(inputs, outputs);
      for (size_t i = 0; i < inputs.size(); ++i) {
         const auto [x, y] = place_of(inputs[i]);
         outputs[i] = {.position = {Word::of_float(2 * x - 1), Word::of_float(2 * y - 1),
                                    Word::of_float(0.5), Word::of_float(1)},
                       .varyings = std::move(outputs[i].varyings)};
      }
   }

private:
   static std::array<float, 2> place_of(const VertexInput& vertex)
   {
      const uint32_t column = vertex.vertex_index % (grid_cells + 1);
      const uint32_t row = vertex.vertex_index / (grid_cells + 1);
      return {static_cast<float>(column) / grid_cells, static_cast<float>(row) / grid_cells};
   }

   std::vector<Ramp> ramps_;
   bool has_vertex_shader_;
   ShaderInterface interface_;
};

std::string spell_all(std::span<const double> numbers)
{
   std::string text;
   for (const double number : numbers)
      text += (text.empty() ? "" : ", ") + spell(number);
   return text;
}

class BareScene {
public:
   BareScene(const Pipeline& pipeline, const Subject& subject)
      : settings_(subject.settings), size_(settings_.size.value_or(default_size)),
        unit_(read_verbatim(pipeline, subject.options)), first_(unit_.shaders[0])
   {
      note("size", fmt::format("{}x{}", size_[0], size_[1]), !settings_.size);
      for (const nir::Shader& shader : unit_.shaders) {
         for (const nir::Variable& variable : shader.variables) {
            if (variable.mode == Mode::Image && !variable.removed)
               bind_images(shader.types, variable);
         }
      }
      fill_buffers();
   }

   Performance play(std::unique_ptr<Engine> engine)
   {
      if (first_.info.stage != Stage::Compute)
         return draw_grid(std::move(engine));
      const auto [x, y, z] = first_.info.workgroup_size;
      if (!x)
         unsupported("kernels, whose arguments have no defaults");
      // A shader with flat workgroups most likely walks along one array.
      dispatch(*engine, bindings_,
               {y > 1 || shown_ ? Uvec3{div_round_up(size_[0], x), div_round_up(size_[1], y), 1}
                                : Uvec3{div_round_up(size_[0] * size_[1], x), 1, 1}});
      return {scripts::take_picture(shown_, false), std::move(inputs_)};
   }

private:
   void note(const std::string& name, std::string value, bool is_default)
   {
      if (!std::ranges::count(inputs_, name, &Input::name))
         inputs_.push_back({name, std::move(value), is_default});
   }

   template <typename Setting, typename Matches>
   static const Setting* last_of(const std::vector<Setting>& settings, Matches matches)
   {
      const auto found =
         std::find_if(settings.rbegin(), settings.rend(),
                      [&](const Setting& setting) { return matches(setting.name); });
      return found == settings.rend() ? nullptr : &*found;
   }

   /// A shader that draws is likely to loop over its buffers, and another to take an element each.
   uint32_t unsized_length() const
   {
      return first_.info.stage == Stage::Compute && !shown_ ? size_[0] * size_[1] : list_length;
   }

   void fill_buffers()
   {
      const std::vector<Uniform> uniforms = list_uniforms(unit_, unsized_length());
      for (const Uniform& uniform : uniforms) {
         if (uniform.variable->mode != Mode::PushConstant) {
            uint64_t& bytes = buffer_of(uniform).size;
            bytes = std::max<uint64_t>(bytes, uniform.end());
         }
      }
      for (const Uniform& uniform : uniforms) {
         if (uniform.variable->mode != Mode::PushConstant && !buffer_of(uniform).bytes)
            buffer_of(uniform) = memory_.emplace_back(buffer_of(uniform).size).memory();
         fill_uniform(uniform);
      }
      for (const Settings::Value& value : settings_.values)
         set_uniforms(uniforms, value, bindings_);
   }

   Memory& buffer_of(const Uniform& uniform)
   {
      return bindings_.at(uniform.variable->set, uniform.variable->binding, uniform.descriptor)
         .buffer;
   }

   void fill_uniform(const Uniform& uniform)
   {
      const nir::Type& type = uniform.shape();
      const auto is_called = [&](const std::string& name) { return uniform.is_called(name); };
      const Settings::Value* value = last_of(settings_.values, is_called);
      if (value)
         note(value->name, spell_all(value->numbers), false);
      const auto note_unless_set = [&](std::string text, bool is_default) {
         if (!value)
            note(uniform.name, std::move(text), is_default);
      };

      if (uniform.is_in_storage()) {
         const Settings::Range* range = last_of(settings_.ranges, is_called);
         const Settings::Range used =
            range ? *range : Settings::Range{.high = type.base == BaseType::Float ? 1.0 : 100};
         uniform.write(bindings_, std::array{std::lerp(used.low, used.high, uniform.along)});
         note_unless_set(
            fmt::format("{} to {} along the buffer", spell(used.low), spell(used.high)), !range);
         return;
      }
      std::vector<double> numbers = {type.base == BaseType::Uint ? 0.0 : 1.0};
      const bool is_matrix = type.kind == nir::Type::Kind::Matrix;
      for (uint32_t i = 0; type.base == BaseType::Float && !is_matrix && i < type.num_scalars;
           ++i) {
         numbers.resize(i + 1);
         numbers[i] = default_floats[i % 4];
      }
      uniform.write(bindings_, numbers);
      note_unless_set(is_matrix ? "identity" : spell_all(numbers), true);
   }

   void bind_images(const nir::Types& types, const nir::Variable& variable)
   {
      const nir::Type& type = types[types.innermost(variable.type)];
      const Settings::Texture* texture = last_of(
         settings_.textures, [&](const std::string& name) { return name == variable.name; });
      Descriptor descriptor = {.sampler = default_sampler(type)};
      if (type.kind != nir::Type::Kind::Sampler) {
         descriptor.image = texture ? make_image(type, texture->picture, memory_.emplace_back())
                                    : make_pattern(type, size_, memory_.emplace_back());
         const Extent extent = descriptor.image.extent();
         note(variable.name,
              fmt::format("{}, {}x{}", texture ? texture->path : "a smooth pattern", extent.width,
                          extent.height),
              !texture);
      }
      if (type.is_storage_image && !variable.access.has(nir::AccessFlag::NonWritable))
         shown_ = descriptor.image;
      for (uint32_t i = 0; i < interp::count_descriptors(types, variable.type); ++i)
         bindings_.at(variable.set, variable.binding, i) = descriptor;
   }

   Ramp ramp_for(const interp::InterfaceField& field, uint32_t scalar)
   {
      const nir::Variable& variable = first_.variables[field.variable];
      const auto is_called = [&](const std::string& name) { return name == variable.name; };
      Ramp ramp = {field.slot, first_.types[field.type].base};
      if (const Settings::Value* value = last_of(settings_.values, is_called)) {
         const uint32_t count = first_.types[variable.type].num_scalars;
         if (value->numbers.size() != 1 && value->numbers.size() != count)
            throw BadSetting(fmt::format("'{}' takes 1 or {} numbers", variable.name, count));
         note(variable.name, spell_all(value->numbers), false);
         ramp.at_origin = value->numbers[scalar % value->numbers.size()];
         return ramp;
      }

      const Settings::Range* range = last_of(settings_.ranges, is_called);
      const auto [name, low, high] = range ? *range : Settings::Range{};
      note(variable.name, fmt::format("{} to {} over the picture", spell(low), spell(high)),
           !range);
      const unsigned axis = field.slot % 4 - field.interface.component;
      // No vector of three is near zero, since many are normalized.
      ramp.at_origin = axis == 3 ? high : axis == 2 ? (low + high) / 2 : low;
      ramp.across = (high - low) * (axis == 0 ? 1 : axis == 2 ? 0.25 : 0);
      ramp.along = (high - low) * (axis == 1 ? 1 : axis == 2 ? 0.25 : 0);
      return ramp;
   }

   std::vector<Ramp> make_ramps()
   {
      std::vector<Ramp> ramps;
      nir::VariableId variable;
      uint32_t scalar = 0;
      for (const interp::InterfaceField& field : interp::interface_fields(first_, Mode::Input)) {
         scalar = std::exchange(variable, field.variable) == field.variable ? scalar + 1 : 0;
         if (field.interface.kind == nir::OutputKind::Generic)
            ramps.push_back(ramp_for(field, scalar));
      }
      return ramps;
   }

   Framebuffer make_framebuffer()
   {
      Framebuffer framebuffer = {size_[0], size_[1]};
      const nir::Shader& last = unit_.shaders.back();
      if (last.info.stage != Stage::Fragment)
         return framebuffer;
      for (const interp::InterfaceField& field : interp::interface_fields(last, Mode::Output)) {
         const uint32_t location = field.slot / 4;
         if (field.interface.kind != nir::OutputKind::Generic ||
             location >= max_color_attachments || framebuffer.colors[location])
            continue;
         const BaseType base = last.types[field.type].base;
         Image image = {base == BaseType::Float ? Format::R8G8B8A8_UNORM : word_format(base),
                        {size_[0], size_[1]}};
         image.memory = memory_.emplace_back(image.byte_size()).memory();
         framebuffer.colors[location] = ImageView::of(image);
      }
      return framebuffer;
   }

   Performance draw_grid(std::unique_ptr<Engine> engine)
   {
      std::vector<uint32_t> indices;
      for (uint32_t cell = 0; cell < grid_cells * grid_cells; ++cell) {
         const uint32_t low = cell + cell / grid_cells;
         const uint32_t high = low + grid_cells + 1;
         indices.insert(indices.end(), {low, low + 1, high, high, low + 1, high + 1});
      }
      const Memory index_memory = {reinterpret_cast<uint8_t*>(indices.data()), 4 * indices.size()};

      const bool is_gl = unit_.key.conventions == Conventions::OpenGl;
      GraphicsState state = {.raster = is_gl ? RasterState::open_gl() : RasterState{}};
      state.raster.front_face = is_gl ? FrontFace::CounterClockwise : FrontFace::Clockwise;
      state.raster.discard = !engine->interface().has_fragment_shader;
      const Framebuffer framebuffer = make_framebuffer();
      OnGrid on_grid(std::move(engine), make_ramps(), first_.info.stage == Stage::Vertex);
      draw(on_grid, bindings_, state, framebuffer,
           {.count = static_cast<uint32_t>(indices.size()), .indices = IndexBuffer{index_memory}});
      return {scripts::take_picture(framebuffer.colors[0], is_gl), std::move(inputs_)};
   }

   const Settings& settings_;
   std::array<uint32_t, 2> size_;
   pipeline::Unit unit_;
   const nir::Shader& first_;
   Bindings bindings_;
   std::vector<Allocation> memory_;
   ImageView shown_; ///< What a compute shader draws on.
   std::vector<Input> inputs_;
};

} // namespace

Performance play_bare(const Pipeline& pipeline, const Subject& subject,
                      std::unique_ptr<Engine> engine)
try {
   return BareScene(pipeline, subject).play(std::move(engine));
} catch (const Fault& fault) {
   throw Fault(fault.cause, fmt::format("{}. The inputs are made up: --set and --range change them",
                                        fault.what()));
}

} // namespace halfpipe::precision

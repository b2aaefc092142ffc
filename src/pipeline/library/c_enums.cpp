// The C API passes enumerators through as they are, so each must equal its C++ twin.

#include "halfpipe/compiler.h"
#include "halfpipe/halfpipe.h"

namespace halfpipe {

static_assert(HALFPIPE_GPU_A618 == int(Gpu::A618));
static_assert(HALFPIPE_GPU_A630 == int(Gpu::A630));
static_assert(HALFPIPE_GPU_A660 == int(Gpu::A660));
static_assert(HALFPIPE_GPU_A650 == int(Gpu::A650));
static_assert(HALFPIPE_GPU_A690 == int(Gpu::A690));
static_assert(HALFPIPE_GPU_A730 == int(Gpu::A730));
static_assert(HALFPIPE_GPU_A740 == int(Gpu::A740));
static_assert(HALFPIPE_GPU_A750 == int(Gpu::A750));
static_assert(HALFPIPE_GPU_X1_85 == int(Gpu::X1_85));

static_assert(HALFPIPE_STAGE_VERTEX == int(Stage::Vertex));
static_assert(HALFPIPE_STAGE_FRAGMENT == int(Stage::Fragment));
static_assert(HALFPIPE_STAGE_COMPUTE == int(Stage::Compute));

static_assert(HALFPIPE_DESCRIPTOR_SAMPLER == int(DescriptorType::Sampler));
static_assert(HALFPIPE_DESCRIPTOR_COMBINED_IMAGE_SAMPLER ==
              int(DescriptorType::CombinedImageSampler));
static_assert(HALFPIPE_DESCRIPTOR_SAMPLED_IMAGE == int(DescriptorType::SampledImage));
static_assert(HALFPIPE_DESCRIPTOR_STORAGE_IMAGE == int(DescriptorType::StorageImage));
static_assert(HALFPIPE_DESCRIPTOR_UNIFORM_TEXEL_BUFFER == int(DescriptorType::UniformTexelBuffer));
static_assert(HALFPIPE_DESCRIPTOR_STORAGE_TEXEL_BUFFER == int(DescriptorType::StorageTexelBuffer));
static_assert(HALFPIPE_DESCRIPTOR_UNIFORM_BUFFER == int(DescriptorType::UniformBuffer));
static_assert(HALFPIPE_DESCRIPTOR_STORAGE_BUFFER == int(DescriptorType::StorageBuffer));
static_assert(HALFPIPE_DESCRIPTOR_DYNAMIC_UNIFORM_BUFFER ==
              int(DescriptorType::DynamicUniformBuffer));
static_assert(HALFPIPE_DESCRIPTOR_DYNAMIC_STORAGE_BUFFER ==
              int(DescriptorType::DynamicStorageBuffer));
static_assert(HALFPIPE_DESCRIPTOR_INPUT_ATTACHMENT == int(DescriptorType::InputAttachment));

static_assert(HALFPIPE_CONVENTIONS_VULKAN == int(Conventions::Vulkan));
static_assert(HALFPIPE_CONVENTIONS_OPENGL == int(Conventions::OpenGl));

static_assert(HALFPIPE_KEEP_IR_NONE == int(KeepIr::None));
static_assert(HALFPIPE_KEEP_IR_FINAL == int(KeepIr::Final));
static_assert(HALFPIPE_KEEP_IR_EVERY_PASS == int(KeepIr::EveryPass));

static_assert(HALFPIPE_PRELOAD_LOCAL_ID == int(Preload::Kind::LocalId));
static_assert(HALFPIPE_PRELOAD_LOCAL_INDEX == int(Preload::Kind::LocalIndex));
static_assert(HALFPIPE_PRELOAD_WORKGROUP_ID == int(Preload::Kind::WorkgroupId));
static_assert(HALFPIPE_PRELOAD_VERTEX_ID == int(Preload::Kind::VertexId));
static_assert(HALFPIPE_PRELOAD_INSTANCE_ID == int(Preload::Kind::InstanceId));
static_assert(HALFPIPE_PRELOAD_VIEW_INDEX == int(Preload::Kind::ViewIndex));
static_assert(HALFPIPE_PRELOAD_PERSP_PIXEL == int(Preload::Kind::PerspPixel));
static_assert(HALFPIPE_PRELOAD_PERSP_CENTROID == int(Preload::Kind::PerspCentroid));
static_assert(HALFPIPE_PRELOAD_PERSP_SAMPLE == int(Preload::Kind::PerspSample));
static_assert(HALFPIPE_PRELOAD_LINEAR_PIXEL == int(Preload::Kind::LinearPixel));
static_assert(HALFPIPE_PRELOAD_LINEAR_CENTROID == int(Preload::Kind::LinearCentroid));
static_assert(HALFPIPE_PRELOAD_LINEAR_SAMPLE == int(Preload::Kind::LinearSample));
static_assert(HALFPIPE_PRELOAD_CENTER_W == int(Preload::Kind::CenterW));
static_assert(HALFPIPE_PRELOAD_FRAG_COORD_XY == int(Preload::Kind::FragCoordXy));
static_assert(HALFPIPE_PRELOAD_FRAG_COORD_ZW == int(Preload::Kind::FragCoordZw));
static_assert(HALFPIPE_PRELOAD_FACE == int(Preload::Kind::Face));
static_assert(HALFPIPE_PRELOAD_SAMPLE_ID == int(Preload::Kind::SampleId));
static_assert(HALFPIPE_PRELOAD_SAMPLE_MASK == int(Preload::Kind::SampleMask));

static_assert(HALFPIPE_OUTPUT_POSITION == int(Output::Kind::Position));
static_assert(HALFPIPE_OUTPUT_POINT_SIZE == int(Output::Kind::PointSize));
static_assert(HALFPIPE_OUTPUT_LAYER == int(Output::Kind::Layer));
static_assert(HALFPIPE_OUTPUT_VIEWPORT_INDEX == int(Output::Kind::ViewportIndex));
static_assert(HALFPIPE_OUTPUT_CLIP_DISTANCE == int(Output::Kind::ClipDistance));
static_assert(HALFPIPE_OUTPUT_CULL_DISTANCE == int(Output::Kind::CullDistance));
static_assert(HALFPIPE_OUTPUT_VARYING == int(Output::Kind::Varying));
static_assert(HALFPIPE_OUTPUT_COLOR == int(Output::Kind::Color));
static_assert(HALFPIPE_OUTPUT_DEPTH == int(Output::Kind::Depth));
static_assert(HALFPIPE_OUTPUT_SAMPLE_MASK == int(Output::Kind::SampleMask));
static_assert(HALFPIPE_OUTPUT_STENCIL_REFERENCE == int(Output::Kind::StencilReference));

static_assert(HALFPIPE_GENERATED_POINT_COORD_X == int(GeneratedVarying::Kind::PointCoordX));
static_assert(HALFPIPE_GENERATED_POINT_COORD_Y == int(GeneratedVarying::Kind::PointCoordY));
static_assert(HALFPIPE_GENERATED_PRIMITIVE_ID == int(GeneratedVarying::Kind::PrimitiveId));
static_assert(HALFPIPE_GENERATED_LAYER == int(GeneratedVarying::Kind::Layer));
static_assert(HALFPIPE_GENERATED_VIEWPORT_INDEX == int(GeneratedVarying::Kind::ViewportIndex));
static_assert(HALFPIPE_GENERATED_VIEW_INDEX == int(GeneratedVarying::Kind::ViewIndex));

static_assert(HALFPIPE_DRIVER_GROUP_COUNT_X == int(DriverValue::GroupCountX));
static_assert(HALFPIPE_DRIVER_GROUP_COUNT_Y == int(DriverValue::GroupCountY));
static_assert(HALFPIPE_DRIVER_GROUP_COUNT_Z == int(DriverValue::GroupCountZ));
static_assert(HALFPIPE_DRIVER_BASE_GROUP_X == int(DriverValue::BaseGroupX));
static_assert(HALFPIPE_DRIVER_BASE_GROUP_Y == int(DriverValue::BaseGroupY));
static_assert(HALFPIPE_DRIVER_BASE_GROUP_Z == int(DriverValue::BaseGroupZ));
static_assert(HALFPIPE_DRIVER_WORKGROUP_SIZE_X == int(DriverValue::WorkgroupSizeX));
static_assert(HALFPIPE_DRIVER_WORKGROUP_SIZE_Y == int(DriverValue::WorkgroupSizeY));
static_assert(HALFPIPE_DRIVER_WORKGROUP_SIZE_Z == int(DriverValue::WorkgroupSizeZ));
static_assert(HALFPIPE_DRIVER_DRAW_ID == int(DriverValue::DrawId));
static_assert(HALFPIPE_DRIVER_BASE_VERTEX == int(DriverValue::BaseVertex));
static_assert(HALFPIPE_DRIVER_BASE_INSTANCE == int(DriverValue::BaseInstance));
static_assert(HALFPIPE_DRIVER_FRAMEBUFFER_HEIGHT == int(DriverValue::FramebufferHeight));

static_assert(HALFPIPE_LOAD_PUSH_CONSTANTS == int(ConstantLoad::Source::PushConstants));
static_assert(HALFPIPE_LOAD_UNIFORM_BUFFER == int(ConstantLoad::Source::UniformBuffer));
static_assert(HALFPIPE_LOAD_CONSTANT_DATA == int(ConstantLoad::Source::ConstantData));
static_assert(HALFPIPE_LOAD_IMMEDIATES == int(ConstantLoad::Source::Immediates));
static_assert(HALFPIPE_LOAD_DRIVER_VALUES == int(ConstantLoad::Source::DriverValues));

static_assert(HALFPIPE_HELPERS_NONE == int(Program::Helpers::None));
static_assert(HALFPIPE_HELPERS_COARSE == int(Program::Helpers::Coarse));
static_assert(HALFPIPE_HELPERS_ALL == int(Program::Helpers::All));

static_assert(HALFPIPE_DYNAMIC_BUFFER_TABLE == dynamic_buffer_table);

} // namespace halfpipe

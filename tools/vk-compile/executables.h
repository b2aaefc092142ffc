#pragma once

#include "pipeline.h"

namespace vk_compile {

/// Compiles the pipeline once more, and prints the driver's statistics for each of its executables.
/// Their assembly is added to the file `listings`, unless that name is empty.
void report_executables(VkDevice device, const PreparedPipeline& prepared, const std::string& name,
                        const std::string& listings);

} // namespace vk_compile

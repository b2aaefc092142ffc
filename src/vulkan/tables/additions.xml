<?xml version="1.0" encoding="UTF-8"?>
<!-- What the driver has of extensions that are newer than the oldest vk.xml that it builds with,
     in the same form. An extension here is used only if vk.xml lacks it. -->
<registry>
  <types>
    <type category="struct" name="VkPhysicalDeviceMaintenance5FeaturesKHR"
          structextends="VkPhysicalDeviceFeatures2">
      <member values="VkStructureType(1000470000)"><type>VkStructureType</type> <name>sType</name></member>
      <member><type>void</type>* <name>pNext</name></member>
      <member><type>VkBool32</type> <name>maintenance5</name></member>
    </type>
    <type category="struct" name="VkPhysicalDeviceMaintenance5PropertiesKHR"
          structextends="VkPhysicalDeviceProperties2">
      <member values="VkStructureType(1000470001)"><type>VkStructureType</type> <name>sType</name></member>
      <member><type>void</type>* <name>pNext</name></member>
      <member><type>VkBool32</type> <name>earlyFragmentMultisampleCoverageAfterSampleCounting</name></member>
      <member><type>VkBool32</type> <name>earlyFragmentSampleMaskTestBeforeSampleCounting</name></member>
      <member><type>VkBool32</type> <name>depthStencilSwizzleOneSupport</name></member>
      <member><type>VkBool32</type> <name>polygonModePointSize</name></member>
      <member><type>VkBool32</type> <name>nonStrictSinglePixelWideLinesUseParallelogram</name></member>
      <member><type>VkBool32</type> <name>nonStrictWideLinesUseParallelogram</name></member>
    </type>
    <type category="struct" name="VkRenderingAreaInfoKHR">
      <member values="VkStructureType(1000470003)"><type>VkStructureType</type> <name>sType</name></member>
      <member>const <type>void</type>* <name>pNext</name></member>
      <member><type>uint32_t</type> <name>viewMask</name></member>
      <member><type>uint32_t</type> <name>colorAttachmentCount</name></member>
      <member>const <type>VkFormat</type>* <name>pColorAttachmentFormats</name></member>
      <member><type>VkFormat</type> <name>depthAttachmentFormat</name></member>
      <member><type>VkFormat</type> <name>stencilAttachmentFormat</name></member>
    </type>
    <type category="struct" name="VkDeviceImageSubresourceInfoKHR">
      <member values="VkStructureType(1000470004)"><type>VkStructureType</type> <name>sType</name></member>
      <member>const <type>void</type>* <name>pNext</name></member>
      <member>const <type>VkImageCreateInfo</type>* <name>pCreateInfo</name></member>
      <member>const <type>VkImageSubresource2EXT</type>* <name>pSubresource</name></member>
    </type>
    <type category="struct" name="VkPipelineCreateFlags2CreateInfoKHR">
      <member values="VkStructureType(1000470005)"><type>VkStructureType</type> <name>sType</name></member>
      <member>const <type>void</type>* <name>pNext</name></member>
      <member><type>VkFlags64</type> <name>flags</name></member>
    </type>
  </types>
  <commands>
    <command>
      <proto><type>void</type> <name>vkCmdBindIndexBuffer2KHR</name></proto>
      <param><type>VkCommandBuffer</type> <name>commandBuffer</name></param>
      <param><type>VkBuffer</type> <name>buffer</name></param>
      <param><type>VkDeviceSize</type> <name>offset</name></param>
      <param><type>VkDeviceSize</type> <name>size</name></param>
      <param><type>VkIndexType</type> <name>indexType</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkGetRenderingAreaGranularityKHR</name></proto>
      <param><type>VkDevice</type> <name>device</name></param>
      <param>const <type>VkRenderingAreaInfoKHR</type>* <name>pRenderingAreaInfo</name></param>
      <param><type>VkExtent2D</type>* <name>pGranularity</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkGetDeviceImageSubresourceLayoutKHR</name></proto>
      <param><type>VkDevice</type> <name>device</name></param>
      <param>const <type>VkDeviceImageSubresourceInfoKHR</type>* <name>pInfo</name></param>
      <param><type>VkSubresourceLayout2EXT</type>* <name>pLayout</name></param>
    </command>
    <command>
      <proto><type>void</type> <name>vkGetImageSubresourceLayout2KHR</name></proto>
      <param><type>VkDevice</type> <name>device</name></param>
      <param><type>VkImage</type> <name>image</name></param>
      <param>const <type>VkImageSubresource2EXT</type>* <name>pSubresource</name></param>
      <param><type>VkSubresourceLayout2EXT</type>* <name>pLayout</name></param>
    </command>
  </commands>
  <extensions>
    <extension name="VK_KHR_maintenance5" type="device">
      <require>
        <enum value="1" name="VK_KHR_MAINTENANCE_5_SPEC_VERSION"/>
        <type name="VkPhysicalDeviceMaintenance5FeaturesKHR"/>
        <type name="VkPhysicalDeviceMaintenance5PropertiesKHR"/>
        <type name="VkRenderingAreaInfoKHR"/>
        <type name="VkDeviceImageSubresourceInfoKHR"/>
        <type name="VkPipelineCreateFlags2CreateInfoKHR"/>
        <command name="vkCmdBindIndexBuffer2KHR"/>
        <command name="vkGetRenderingAreaGranularityKHR"/>
        <command name="vkGetDeviceImageSubresourceLayoutKHR"/>
        <command name="vkGetImageSubresourceLayout2KHR"/>
      </require>
    </extension>
  </extensions>
</registry>

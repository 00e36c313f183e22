// The parts of the specification that rules cite.
#pragma once

#include "harness/testing/scenario.hpp"

namespace svmcheck::section {

#define SVMCHECK_SPECS "https://registry.khronos.org/OpenCL/"
#define SVMCHECK_API(title, anchor) \
  Section { "OpenCL API, \"" title "\"", SVMCHECK_SPECS "specs/3.0-unified/html/OpenCL_API.html#" anchor }

inline constexpr Section creating_buffers = SVMCHECK_API("Creating Buffer Objects", "clCreateBuffer");
inline constexpr Section sub_buffers = SVMCHECK_API("Creating Buffer Objects", "clCreateSubBuffer");
inline constexpr Section transfers = SVMCHECK_API("Reading, Writing and Copying Buffer Objects", "clEnqueueReadBuffer");
inline constexpr Section rectangles =
    SVMCHECK_API("Reading, Writing and Copying Buffer Objects", "clEnqueueReadBufferRect");
inline constexpr Section copying = SVMCHECK_API("Reading, Writing and Copying Buffer Objects", "clEnqueueCopyBuffer");
inline constexpr Section copying_rectangles =
    SVMCHECK_API("Reading, Writing and Copying Buffer Objects", "clEnqueueCopyBufferRect");
inline constexpr Section filling = SVMCHECK_API("Filling Buffer Objects", "clEnqueueFillBuffer");
inline constexpr Section mapping = SVMCHECK_API("Mapping Buffer Objects", "clEnqueueMapBuffer");
inline constexpr Section image_descriptor = SVMCHECK_API("Image Descriptor", "_image_descriptor");
inline constexpr Section image_transfers =
    SVMCHECK_API("Reading, Writing and Copying Image Objects", "clEnqueueReadImage");
inline constexpr Section copying_images =
    SVMCHECK_API("Reading, Writing and Copying Image Objects", "clEnqueueCopyImage");
inline constexpr Section filling_images = SVMCHECK_API("Filling Image Objects", "clEnqueueFillImage");
inline constexpr Section images_and_buffers =
    SVMCHECK_API("Copying Between Image and Buffer Objects", "clEnqueueCopyImageToBuffer");
inline constexpr Section mapping_images = SVMCHECK_API("Mapping Image Objects", "clEnqueueMapImage");
inline constexpr Section releasing = SVMCHECK_API("Retaining and Releasing Memory Objects", "clReleaseMemObject");
inline constexpr Section destructors =
    SVMCHECK_API("Retaining and Releasing Memory Objects", "clSetMemObjectDestructorCallback");
inline constexpr Section unmapping = SVMCHECK_API("Unmapping Mapped Memory Objects", "unmapping-mapped-memory");
inline constexpr Section mapped_regions =
    SVMCHECK_API("Accessing Mapped Regions of a Memory Object", "accessing-mapped-regions");
inline constexpr Section migrating = SVMCHECK_API("Migrating Memory Objects", "clEnqueueMigrateMemObjects");
inline constexpr Section memory_queries = SVMCHECK_API("Memory Object Queries", "memory-object-queries");
inline constexpr Section svm = SVMCHECK_API("Shared Virtual Memory", "shared-virtual-memory");
inline constexpr Section svm_alloc = SVMCHECK_API("Shared Virtual Memory", "clSVMAlloc");
inline constexpr Section svm_free = SVMCHECK_API("Shared Virtual Memory", "clSVMFree");
inline constexpr Section svm_enqueued_free = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMFree");
inline constexpr Section svm_memcpy = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMMemcpy");
inline constexpr Section svm_fill = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMMemFill");
inline constexpr Section svm_map = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMMap");
inline constexpr Section svm_unmap = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMUnmap");
inline constexpr Section svm_migrate = SVMCHECK_API("Shared Virtual Memory", "clEnqueueSVMMigrateMem");
inline constexpr Section arguments = SVMCHECK_API("Setting Kernel Arguments", "clSetKernelArg");
inline constexpr Section svm_arguments = SVMCHECK_API("Setting Kernel Arguments", "clSetKernelArgSVMPointer");
inline constexpr Section exec_info = SVMCHECK_API("Setting Kernel Arguments", "clSetKernelExecInfo");
inline constexpr Section cloning = SVMCHECK_API("Copying Kernel Objects", "clCloneKernel");
inline constexpr Section launching = SVMCHECK_API("Executing Kernels", "clEnqueueNDRangeKernel");
inline constexpr Section events = SVMCHECK_API("Event Objects", "event-objects");
inline constexpr Section barriers =
    SVMCHECK_API("Markers, Barriers and Waiting for Events", "markers-barriers-waiting-for-events");
inline constexpr Section memory_order = SVMCHECK_API("Memory Ordering Rules", "memory-ordering-rules");
inline constexpr Section alignment = SVMCHECK_API("Alignment of Application Data Types", "alignment-app-data-types");
inline constexpr Section device_queries = SVMCHECK_API("Querying Devices", "clGetDeviceInfo");
inline constexpr Section several_queues = SVMCHECK_API("Shared OpenCL Objects", "shared-opencl-objects");
inline constexpr Section threads = SVMCHECK_API("Multiple Host Threads", "_multiple_host_threads");
inline constexpr Section optional_features =
    SVMCHECK_API("OpenCL 3.0 Backwards Compatibility", "opencl-3.0-backwards-compatibility");
inline constexpr Section device_address{"OpenCL API, \"cl_ext_buffer_device_address\"",
                                        SVMCHECK_SPECS
                                        "specs/3.0-unified/html/OpenCL_API.html#cl_ext_buffer_device_address",
                                        "cl_ext_buffer_device_address"};
inline constexpr Section immutable{"OpenCL API, \"cl_ext_immutable_memory_objects\"",
                                   SVMCHECK_SPECS
                                   "specs/3.0-unified/html/OpenCL_API.html#cl_ext_immutable_memory_objects",
                                   "cl_ext_immutable_memory_objects"};
inline constexpr Section atomics{"OpenCL C, \"Atomic Functions\"",
                                 SVMCHECK_SPECS "specs/3.0-unified/html/OpenCL_C.html#atomic-functions"};
inline constexpr Section usm{"cl_intel_unified_shared_memory",
                             SVMCHECK_SPECS "extensions/intel/cl_intel_unified_shared_memory.html",
                             "cl_intel_unified_shared_memory"};
inline constexpr Section arm_svm{"cl_arm_shared_virtual_memory",
                                 SVMCHECK_SPECS "extensions/arm/cl_arm_shared_virtual_memory.txt",
                                 "cl_arm_shared_virtual_memory"};

#undef SVMCHECK_API
#undef SVMCHECK_SPECS

}  // namespace svmcheck::section

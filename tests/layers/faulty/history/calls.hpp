// The further calls that a model of the driver has to follow: images, and the lives of queues, kernels and contexts.
#pragma once

#include "tests/layers/faulty/extension_calls.hpp"

#define FAULTY_HANDLE_CALL(Name, Handle, function) \
  struct Name {                                    \
    Handle handle;                                 \
    FAULTY_CALL(function, handle)                  \
  };

namespace faulty::history {

FAULTY_HANDLE_CALL(RetainContext, cl_context, clRetainContext)
FAULTY_HANDLE_CALL(ReleaseContext, cl_context, clReleaseContext)
FAULTY_HANDLE_CALL(RetainQueue, cl_command_queue, clRetainCommandQueue)
FAULTY_HANDLE_CALL(ReleaseQueue, cl_command_queue, clReleaseCommandQueue)
FAULTY_HANDLE_CALL(Flush, cl_command_queue, clFlush)
FAULTY_HANDLE_CALL(RetainKernel, cl_kernel, clRetainKernel)
FAULTY_HANDLE_CALL(ReleaseKernel, cl_kernel, clReleaseKernel)

struct CreateQueue {
  cl_context context;
  cl_device_id device;
  cl_command_queue_properties properties;
  FAULTY_CREATION(cl_command_queue, clCreateCommandQueue, context, device, properties)
};

struct CreateQueueWithProperties {
  cl_context context;
  cl_device_id device;
  const cl_queue_properties* properties;
  FAULTY_CREATION(cl_command_queue, clCreateCommandQueueWithProperties, context, device, properties)
};

struct CreateImageWithProperties {
  cl_context context;
  const cl_mem_properties* properties;
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* shape;
  void* host;
  FAULTY_CREATION(cl_mem, clCreateImageWithProperties, context, properties, flags, format, shape, host)
};

struct ReadImage {
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  const size_t *origin, *region;
  size_t row_pitch, slice_pitch;
  void* host;
  FAULTY_COMMAND(clEnqueueReadImage, image, blocking, origin, region, row_pitch, slice_pitch, host)
};

struct WriteImage {
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  const size_t *origin, *region;
  size_t row_pitch, slice_pitch;
  const void* host;
  FAULTY_COMMAND(clEnqueueWriteImage, image, blocking, origin, region, row_pitch, slice_pitch, host)
};

struct FillImage {
  cl_command_queue queue;
  cl_mem image;
  const void* colour;
  const size_t *origin, *region;
  FAULTY_COMMAND(clEnqueueFillImage, image, colour, origin, region)
};

struct CopyImage {
  cl_command_queue queue;
  cl_mem source, target;
  const size_t *source_origin, *target_origin, *region;
  FAULTY_COMMAND(clEnqueueCopyImage, source, target, source_origin, target_origin, region)
};

struct CopyImageToBuffer {
  cl_command_queue queue;
  cl_mem image, buffer;
  const size_t *origin, *region;
  size_t offset;
  FAULTY_COMMAND(clEnqueueCopyImageToBuffer, image, buffer, origin, region, offset)
};

struct CopyBufferToImage {
  cl_command_queue queue;
  cl_mem buffer, image;
  size_t offset;
  const size_t *origin, *region;
  FAULTY_COMMAND(clEnqueueCopyBufferToImage, buffer, image, offset, origin, region)
};

}  // namespace faulty::history

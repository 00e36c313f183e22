// A context with its devices, and the programs built for it so far.
#pragma once

#include <exception>
#include <memory>
#include <mutex>

#include "harness/cl/capabilities.hpp"
#include "harness/cl/handles.hpp"

namespace svmcheck::cl {

enum class Order { in_order, out_of_order, in_order_profiled };

// Whether Context::pair() has a second device for this one.
bool can_pair(cl_device_id device, const Capabilities& claims);

class Context {
 public:
  // Its capabilities are those that all the devices have.
  explicit Context(std::vector<cl_device_id> devices);

  cl_context get() const { return context_.get(); }
  cl_platform_id platform() const { return platform_; }
  cl_device_id device() const { return devices_.front(); }
  const std::vector<cl_device_id>& devices() const { return devices_; }
  // While arm_svm is in use, what the devices offer through it.
  const Capabilities& capabilities() const;

  // Another context on the same device. Like the next, it is made once, since a GPU takes long over a context.
  Context& sibling();
  // A context with two devices: this one and another of its platform, or two parts of this one.
  Context& pair();

  Queue make_queue(Order order = Order::in_order, std::size_t device_index = 0) const;
  // Builds `source` on first use; a build that failed is not tried again. The source must outlive the context.
  Kernel make_kernel(std::string_view source, const char* name);
  // One work-group size for all launches, since a CPU driver compiles a kernel anew for each.
  std::size_t group_size(cl_kernel kernel) const;

 private:
  struct Build {
    Program program;
    std::exception_ptr failure;
  };

  Program build(std::string_view source) const;
  Program compile(std::string_view source, const std::string& options) const;
  // Null where the driver will not split the device.
  std::unique_ptr<Context> of_two_halves();

  std::vector<cl_device_id> devices_;
  cl_device_id whole_;  // The one device, or the one that they are parts of. Null for two devices.
  cl_platform_id platform_;
  Capabilities capabilities_;
  Capabilities arm_capabilities_;
  Handle<cl_context, api::clReleaseContext> context_;
  std::mutex builds_mutex_;
  std::map<const char*, Build> builds_;
  std::vector<SubDevice> sub_devices_;
  std::unique_ptr<Context> sibling_;
  std::unique_ptr<Context> pair_;
};

}  // namespace svmcheck::cl

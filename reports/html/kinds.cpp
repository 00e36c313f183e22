#include "reports/html/kinds.hpp"

namespace svmcheck::html {

std::vector<KindGroup> kind_groups(const std::vector<Column>& columns) {
  std::vector<KindGroup> groups{
      {"",
       {{"svm_coarse", "Coarse-grain SVM", "svm_coarse"},
        {"svm_coarse_buffer", "Coarse SVM as a cl_mem", "svm_coarse"},
        {"svm_fine", "Fine-grain buffer SVM", "svm_fine"},
        {"svm_atomics", "SVM atomics", "svm_atomics"},
        {"svm_system", "System SVM", "svm_system"}}},
      {"Host pointers",
       {{"use_host_ptr", "USE_HOST_PTR"},
        {"use_host_ptr_unaligned", "USE_HOST_PTR, unaligned"},
        {"sub_buffer_use_host_ptr", "USE_HOST_PTR sub-buffer"},
        {"alloc_host_ptr", "ALLOC_HOST_PTR"},
        {"alloc_copy_host_ptr", "ALLOC and COPY_HOST_PTR"},
        {"sub_buffer_alloc_host_ptr", "ALLOC_HOST_PTR sub-buffer"}}},
      {"Buffers", {{"buffer", "Plain buffer"}, {"copy_host_ptr", "COPY_HOST_PTR"}, {"sub_buffer", "Sub-buffer"}}},
      {"Intel USM",
       {{"usm_host", "USM host", "usm_host"},
        {"usm_device", "USM device", "usm_device"},
        {"usm_shared", "USM shared", "usm_shared"}}},
      {"", {{"device_address", "Buffer device address", "device_address"}}},
  };
  std::set<std::string> unknown;
  for (const Column& column : columns) {
    for (const Result& result : column.device->results) unknown.insert(result.kind);
  }
  for (const KindGroup& group : groups) {
    for (const KindRow& row : group.rows) unknown.erase(row.kind);
  }
  const bool kindless = unknown.erase("") > 0;
  std::vector<KindRow>& last = groups.back().rows;
  for (const std::string& kind : unknown) last.push_back({kind, kind, kind});
  if (kindless) last.push_back({"", "Not tied to one kind"});
  return groups;
}

}  // namespace svmcheck::html

// Each of these is defined by the file of its name, and puts that file's calls into the dispatch table.
#pragma once

#include <CL/cl_icd.h>

namespace strict {

void hook_objects(cl_icd_dispatch& table);
void hook_memory(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);
void hook_maps(cl_icd_dispatch& table);
void hook_svm(cl_icd_dispatch& table);
void hook_kernels(cl_icd_dispatch& table);
void hook_extensions(cl_icd_dispatch& table);

}  // namespace strict

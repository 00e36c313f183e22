// Each of these is defined by the file of its name, and puts that file's calls into the dispatch table.
#pragma once

#include <CL/cl_icd.h>

namespace checker {

void track_objects(cl_icd_dispatch& table);
void track_memory(cl_icd_dispatch& table);
void track_events(cl_icd_dispatch& table);
void track_transfers(cl_icd_dispatch& table);
void track_maps(cl_icd_dispatch& table);
void track_allocations(cl_icd_dispatch& table);
void track_kernels(cl_icd_dispatch& table);
void track_extensions(cl_icd_dispatch& table);

}  // namespace checker

// The classes into which traits sort the memory kinds, for a scenario that takes only some: `any::plain_buffer |
// any::fine_svm`. A new kind joins the class whose traits it has.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck::any {

inline const Kinds plain_buffer = kinds_with(
    trait::buffer_calls, trait::copied | trait::host_allocated | trait::host_ptr | trait::view | trait::pointers);
inline const Kinds copied_buffer = kinds_with(trait::buffer_calls | trait::copied, trait::host_allocated | trait::view);
inline const Kinds pinned_buffer = kinds_with(trait::buffer_calls | trait::host_allocated, trait::copied | trait::view);
inline const Kinds host_ptr_buffer = kinds_with(trait::buffer_calls | trait::host_ptr, trait::unaligned | trait::view);
inline const Kinds plain_sub_buffer = kinds_with(trait::sub_buffer, trait::host_allocated | trait::host_ptr);
inline const Kinds buffer_over_svm = kinds_with(trait::buffer_calls | trait::pointers | trait::view);
inline const Kinds addressed_buffer = kinds_with(trait::buffer_calls | trait::pointers, trait::view);
inline const Kinds coarse_svm = kinds_with(trait::svm_calls, trait::direct);
inline const Kinds fine_svm = kinds_with(trait::svm_calls | trait::direct, trait::system);
inline const Kinds system_svm = kinds_with(trait::system);
inline const Kinds host_usm = kinds_with(trait::usm_calls, trait::one_device);
inline const Kinds device_usm = kinds_with(trait::usm_calls, trait::direct);
inline const Kinds shared_usm = kinds_with(trait::usm_calls | trait::direct | trait::one_device);

// A buffer in each place where its bytes may lie.
inline const Kinds buffer_storage = plain_buffer | pinned_buffer | host_ptr_buffer;
inline const Kinds allocated_svm = coarse_svm | fine_svm;
inline const Kinds svm = allocated_svm | system_svm;
// A class for each path that a transfer can take through a driver.
inline const Kinds transfer_path = plain_buffer | host_ptr_buffer | allocated_svm | device_usm;

}  // namespace svmcheck::any
